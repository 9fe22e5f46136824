//! Compressed copies of files, each stored once, within a budget.

use std::path::PathBuf;

use belay_base::{Error, Result};
use belay_workspace::tree::Stat;
use belay_workspace::{FileSystemService, content_hash};
use rayon::prelude::*;
use rusqlite::params;

use crate::store::Store;

const ZSTD_LEVEL: i32 = 1;
/// Files are read side by side, up to this much at a time.
const BATCH: (usize, u64) = (2_000, 16_000_000);

pub(crate) struct Copy {
    pub hash: String,
    data: Vec<u8>,
}

/// A file that a look has no copy of.
#[derive(Clone)]
pub(crate) struct Wanted {
    pub path: PathBuf,
    pub stat: Stat,
}

/// A file as it was copied.
#[derive(Clone)]
pub(crate) struct Copied {
    pub hash: String,
    /// None if a write could have followed without changing the stat.
    pub stat: Option<Stat>,
}

impl Copy {
    pub fn of(bytes: &[u8]) -> Result<Self> {
        Ok(Self { hash: content_hash(bytes), data: zstd::bulk::compress(bytes, ZSTD_LEVEL).map_err(Error::internal)? })
    }
}

/// Takes the next files from `wanted`, which has the smallest first, as long as they fit in `room`.
pub(crate) fn next_batch<'a>(wanted: &mut &'a [Wanted], room: u64) -> &'a [Wanted] {
    let mut total = 0;
    let fits = |(at, file): &(usize, &Wanted)| {
        total += file.stat.size;
        total <= room && (*at == 0 || total <= BATCH.1)
    };
    let (batch, rest) = wanted.split_at(wanted.iter().take(BATCH.0).enumerate().take_while(fits).count());
    *wanted = rest;
    batch
}

/// Leaves out what can't be read.
pub(crate) fn read_batch(files: &FileSystemService, batch: &[Wanted], limit: u64) -> Vec<(PathBuf, Copied, Copy)> {
    let read = |file: &Wanted| {
        let stat = (!file.stat.is_recent()).then_some(file.stat);
        let copy = Copy::of(&files.content(&file.path, limit)?).ok()?;
        Some((file.path.clone(), Copied { hash: copy.hash.clone(), stat }, copy))
    };
    batch.par_iter().filter_map(read).collect()
}

impl Store {
    pub fn used_bytes(&self) -> Result<u64> {
        Ok(self.number("SELECT used_bytes FROM meta", [])? as u64)
    }

    /// What can't be pruned.
    pub fn snapshot_bytes(&self) -> Result<u64> {
        let sql =
            "SELECT coalesce(sum(length(data)), 0) FROM copies WHERE hash IN (SELECT state ->> 'hash' FROM snapshot)";
        Ok(self.number(sql, [])? as u64)
    }

    pub fn add_copy(&self, copy: &Copy) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO copies VALUES (?, ?)", params![copy.hash, copy.data])
    }

    /// Gives the hash.
    pub fn add_bytes(&self, bytes: &[u8]) -> Result<String> {
        let copy = Copy::of(bytes)?;
        self.add_copy(&copy).map(|()| copy.hash)
    }

    pub fn has_copy(&self, hash: &str) -> Result<bool> {
        Ok(self.number("SELECT count(*) FROM copies WHERE hash = ?", [hash])? > 0)
    }

    /// None if the copy was pruned, or is damaged.
    pub fn bytes(&self, hash: &str) -> Result<Option<Vec<u8>>> {
        let data = self.query("SELECT data FROM copies WHERE hash = ?", [hash], |row| row.get::<_, Vec<u8>>(0))?;
        Ok(data
            .first()
            .and_then(|data| zstd::decode_all(data.as_slice()).ok())
            .filter(|bytes| content_hash(bytes) == hash))
    }

    /// Makes room for `needed` bytes under `budget`, if that can be done: first by dropping copies that no change
    /// names, then those of the oldest changes. The snapshot's copies and those of running calls stay.
    pub fn make_room(&self, needed: u64, budget: u64) -> Result<()> {
        let mut used = self.used_bytes()?;
        if used + needed <= budget {
            return Ok(());
        }
        let sql = "WITH uses (hash, action) AS (
                       SELECT before ->> 'hash', action FROM changes UNION ALL SELECT after ->> 'hash', action FROM changes
                   ), last_use AS (
                       SELECT hash, max(action) AS action, max(is_open) AS is_open
                       FROM uses JOIN actions ON actions.id = action GROUP BY hash
                   )
                   SELECT hash, length(data) FROM copies LEFT JOIN last_use USING (hash)
                   WHERE is_open IS NOT 1
                     AND hash NOT IN (SELECT state ->> 'hash' FROM snapshot WHERE state ->> 'hash' NOT NULL)
                   ORDER BY action NULLS FIRST";
        // Some more than is needed, so that the next calls need not do this again.
        let goal = (budget - budget / 10).saturating_sub(needed);
        for (hash, size) in self.query(sql, [], |row| Ok((row.get::<_, String>(0)?, row.get::<_, i64>(1)?)))? {
            if used <= goal {
                break;
            }
            self.execute("DELETE FROM copies WHERE hash = ?", [hash])?;
            used = used.saturating_sub(size as u64);
        }
        Ok(())
    }
}
