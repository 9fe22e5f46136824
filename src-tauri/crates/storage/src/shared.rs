//! One database for many threads. Reads have a connection of their own, so they never wait behind a write.

use std::path::Path;

use belay_base::Result;
use parking_lot::Mutex;
use rusqlite::{Connection, Params, Row};

use crate::Database;

pub struct SharedDatabase {
    // The writer closes last, since the last connection is the one that empties the write-ahead log.
    reader: Mutex<Database>,
    writer: Mutex<Database>,
}

impl SharedDatabase {
    pub fn open(path: &Path, migrations: &[&str]) -> Result<Self> {
        let writer = Database::open(path, migrations)?;
        // From the start: a page that is split keeps a stale copy of its rows, which a later delete would not reach.
        writer.pragma_update(None, "secure_delete", true).map_err(|error| writer.failure(error))?;
        Ok(Self { reader: Database::open(path, migrations)?.into(), writer: writer.into() })
    }

    pub fn query<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let reader = self.reader.lock();
        let rows = reader.prepare_cached(sql).and_then(|mut query| query.query_map(params, read)?.collect());
        rows.map_err(|error| reader.failure(error))
    }

    /// Waits for the disk, and counts the rows that changed.
    pub fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.write(true, |connection| connection.execute(sql, params))
    }

    /// Every write survives a kill. A `flushed` one, and all before it, also survive a power cut.
    pub fn write<T>(&self, flushed: bool, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        let mut writer = self.writer.lock();
        let synchronous = if flushed { "FULL" } else { "NORMAL" };
        let written = writer.pragma_update(None, "synchronous", synchronous).and_then(|()| work(&mut writer));
        written.map_err(|error| writer.failure(error))
    }
}
