//! Opening one database, and explaining its failures.

use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::time::Duration;

use belay_base::{Error, ErrorCode, Result};
use rusqlite::Connection;
use rusqlite::config::DbConfig::{SQLITE_DBCONFIG_ENABLE_QPSG, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE};
use rusqlite_migration::{M, Migrations};

use crate::Lock;
use crate::damage::{self, use_lock};

/// How long a process waits for another one to finish a write or a migration.
const BUSY_LIMIT: Duration = Duration::from_secs(30);

pub struct Database {
    connection: Connection,
    path: PathBuf,
    /// Keeps other processes from setting the files aside.
    _in_use: Option<Lock>,
}

impl Database {
    /// Opens the database at `path`, creating it and applying the `migrations` (SQL, oldest first) that it lacks.
    /// A damaged one is set aside, and this fails to say so. The next attempt starts afresh.
    pub fn open(path: &Path, migrations: &[&str]) -> Result<Self> {
        let failed = |cause: &dyn std::fmt::Display| {
            let advice = "Check the disk's free space and the file's permissions";
            Error::new(ErrorCode::Storage, format!("{} can't be opened: {cause}. {advice}.", path.display()))
        };
        // Switching to WAL does not honour the busy timeout, so it happens under the lock too.
        let _lock = Lock::wait(&path.with_extension("migration-lock"), BUSY_LIMIT)?;
        let mut connection = match connect(path, migrations.len()) {
            Ok(Found::Usable(connection)) => connection,
            Ok(Found::Newer) => {
                let message = format!("{} was written by a newer Belay. Update Belay to open it.", path.display());
                return Err(Error::new(ErrorCode::Storage, message));
            }
            Ok(Found::Damaged) => return Err(damage::set_aside(path)),
            Err(error) if damage::is_shown_by(&error) => return Err(damage::set_aside(path)),
            Err(error) => return Err(failed(&error)),
        };
        Migrations::new(migrations.iter().map(|sql| M::up(sql)).collect())
            .to_latest(&mut connection)
            .map_err(|error| failed(&error))?;
        Ok(Self { connection, path: path.into(), _in_use: Lock::try_share(&use_lock(path))? })
    }

    /// Explains a failed statement. If it met damage, the next opening checks the whole file.
    pub fn failure(&self, error: rusqlite::Error) -> Error {
        if damage::is_shown_by(&error) { damage::suspect(&self.path) } else { failure(error) }
    }
}

enum Found {
    Usable(Connection),
    Newer,
    Damaged,
}

/// Writes nothing unless the database is usable.
fn connect(path: &Path, known_version: usize) -> rusqlite::Result<Found> {
    if damage::has_only_its_log(path) {
        return Ok(Found::Damaged);
    }
    let connection = Connection::open(path)?;
    connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    // Otherwise SQLite may parse and plan a kept statement again for each value that it is given.
    connection.set_db_config(SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection.busy_timeout(BUSY_LIMIT)?;
    if connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize > known_version {
        return Ok(Found::Newer);
    }
    if damage::is_confirmed(path, &connection)? {
        return Ok(Found::Damaged);
    }
    connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;")?;
    connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    Ok(Found::Usable(connection))
}

/// Explains a failed statement.
pub fn failure(error: rusqlite::Error) -> Error {
    if error.sqlite_error_code() == Some(rusqlite::ErrorCode::DiskFull) {
        return Error::new(ErrorCode::DiskFull, "The disk with Belay's data is full. Free some space, then try again.");
    }
    Error::new(ErrorCode::Storage, format!("Belay's data can't be read or written: {error}. Check the disk."))
}

impl Deref for Database {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}

impl DerefMut for Database {
    fn deref_mut(&mut self) -> &mut Connection {
        &mut self.connection
    }
}
