//! SQLite databases and file locks in a home that several processes share.

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use belay_base::{Error, ErrorCode, Result};
use rusqlite::Connection;
use rusqlite_migration::{M, Migrations};
use tokio_util::sync::CancellationToken;

/// How long a process waits for another one to finish a write or a migration.
const BUSY_LIMIT: Duration = Duration::from_secs(30);

/// Opens the database at `path`, creating it and applying the `migrations` (SQL, oldest first) that it lacks.
pub fn open(path: &Path, migrations: &[&str]) -> Result<Connection> {
    let failed = |cause: &dyn std::fmt::Display| {
        let advice = "Check the disk and the file's permissions, or move the file aside to start afresh";
        Error::new(ErrorCode::Storage, format!("{} can't be opened: {cause}. {advice}.", path.display()))
    };
    // Switching to WAL does not honour the busy timeout, so it happens under the lock too.
    let _lock = Lock::wait(&path.with_extension("migration-lock"), BUSY_LIMIT)?;
    let mut connection = Connection::open(path).map_err(|error| failed(&error))?;
    connection.busy_timeout(BUSY_LIMIT).map_err(|error| failed(&error))?;
    let version: u32 =
        connection.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(|error| failed(&error))?;
    if version as usize > migrations.len() {
        let message = format!("{} was written by a newer Belay. Update Belay to open it.", path.display());
        return Err(Error::new(ErrorCode::Storage, message));
    }
    connection
        .execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;")
        .map_err(|error| failed(&error))?;
    Migrations::new(migrations.iter().map(|sql| M::up(sql)).collect())
        .to_latest(&mut connection)
        .map_err(|error| failed(&error))?;
    Ok(connection)
}

/// Explains a failed statement.
pub fn failure(error: rusqlite::Error) -> Error {
    if error.sqlite_error_code() == Some(rusqlite::ErrorCode::DiskFull) {
        return Error::new(ErrorCode::DiskFull, "The disk with Belay's data is full. Free some space, then try again.");
    }
    Error::new(ErrorCode::Storage, format!("Belay's data can't be read or written: {error}. Check the disk."))
}

/// An OS lock on a file. It ends when dropped, or when its process dies.
#[derive(Debug)]
pub struct Lock(File);

impl Lock {
    /// Takes the lock, or gives None if someone holds it.
    pub fn try_take(path: &Path) -> Result<Option<Self>> {
        let failed = |error| Error::io(path.display(), &error);
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder).map_err(failed)?;
        }
        let file = File::options().create(true).truncate(false).write(true).open(path).map_err(failed)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(failed(error)),
        }
    }

    pub fn wait(path: &Path, limit: Duration) -> Result<Self> {
        Self::wait_unless(path, limit, &CancellationToken::new())
    }

    pub fn wait_unless(path: &Path, limit: Duration, cancel: &CancellationToken) -> Result<Self> {
        let started = Instant::now();
        loop {
            if cancel.is_cancelled() {
                return Err(Error::cancelled());
            }
            if let Some(lock) = Self::try_take(path)? {
                return Ok(lock);
            }
            if started.elapsed() > limit {
                let message = format!("Another Belay process holds {}. Try again when it is done.", path.display());
                return Err(Error::new(ErrorCode::Timeout, message));
            }
            sleep(Duration::from_millis(2));
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A child process shares the descriptor between fork and exec, so closing alone may not release it.
        let _ = self.0.unlock();
    }
}
