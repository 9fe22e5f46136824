//! Noticing that a database is damaged, and setting it aside.
//!
//! Checking a whole file takes too long for every start, so it is done only after a statement has met damage.

use std::fs;
use std::path::{Path, PathBuf};

use belay_base::{Error, ErrorCode, Result, now_ms};
use rusqlite::Connection;
use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase};

use crate::Lock;

pub(crate) fn is_shown_by(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(DatabaseCorrupt | NotADatabase))
}

/// SQLite would take an emptied file for a new one, and delete its log.
pub(crate) fn has_only_its_log(path: &Path) -> bool {
    let size = |path: &Path| fs::metadata(path).ok().map(|file| file.len());
    size(path) == Some(0) && size(&with_suffix(path, "-wal")) > Some(0)
}

pub(crate) fn suspect(path: &Path) -> Error {
    // Without the mark, the next start only meets the damage again.
    let _ = fs::write(mark(path), "");
    let message = format!("{} is damaged. Start Belay again, and it will set that file aside.", path.display());
    Error::new(ErrorCode::Storage, message)
}

pub(crate) fn is_confirmed(path: &Path, connection: &Connection) -> rusqlite::Result<bool> {
    if !mark(path).exists() {
        return Ok(false);
    }
    let is_sound = connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0))? == "ok";
    if is_sound {
        let _ = fs::remove_file(mark(path));
    }
    Ok(!is_sound)
}

/// Gives the report for the user.
pub(crate) fn set_aside(path: &Path) -> Error {
    let outcome = match move_away(path) {
        Ok(Some(kept)) => format!("It is kept as {}. Try again to go on with an empty one.", kept.display()),
        Ok(None) => "Close the other Belay that has it open, then try again.".into(),
        Err(error) => format!("It could not be set aside: {error}"),
    };
    Error::new(ErrorCode::Storage, format!("{} is damaged. {outcome}", path.display()))
}

/// None if it is in use.
fn move_away(path: &Path) -> Result<Option<PathBuf>> {
    let Some(_alone) = Lock::try_take(&use_lock(path))? else { return Ok(None) };
    let kept = path.with_extension(format!("damaged-{}.db", now_ms()));
    // The log goes first: left behind by a kill, it would be dropped as belonging to no database.
    for suffix in ["-wal", "-shm", ""] {
        let file = with_suffix(path, suffix);
        if file.exists() {
            fs::rename(&file, with_suffix(&kept, suffix)).map_err(|error| Error::io(file.display(), &error))?;
        }
    }
    let _ = fs::remove_file(mark(path));
    Ok(Some(kept))
}

pub(crate) fn use_lock(database: &Path) -> PathBuf {
    database.with_extension("use-lock")
}

fn mark(path: &Path) -> PathBuf {
    path.with_extension("suspect")
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
