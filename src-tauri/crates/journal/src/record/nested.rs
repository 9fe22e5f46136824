//! Other workspaces that hold some of the same files: a folder above this one, or one inside it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags};

use crate::Journal;
use crate::journal::folder_of;

pub(super) struct Neighbours<'a> {
    journal: &'a Journal,
    /// When the command started.
    since: i64,
    /// By absolute folder.
    is_busy: HashMap<PathBuf, bool>,
}

impl<'a> Neighbours<'a> {
    pub fn new(journal: &'a Journal, since: i64) -> Self {
        Self { journal, since, is_busy: HashMap::new() }
    }

    /// Whether a chat of another workspace could have changed `path` while the command ran.
    pub fn could_have_changed(&mut self, path: &Path) -> bool {
        let root = self.journal.files.root();
        let full = root.join(path);
        full.ancestors().skip(1).filter(|folder| *folder != root).any(|folder| {
            if let Some(is_busy) = self.is_busy.get(folder) {
                return *is_busy;
            }
            let is_busy = has_acted(&folder_of(&self.journal.home, folder).join("journal.db"), self.since);
            self.is_busy.insert(folder.into(), is_busy);
            is_busy
        })
    }
}

fn has_acted(database: &Path, since: i64) -> bool {
    let sql = "SELECT count(*) FROM actions WHERE kind != 'user' AND (at >= ? OR (is_open AND kind = 'command'))";
    let count = || {
        let connection = Connection::open_with_flags(database, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        connection.query_row(sql, [since], |row| row.get::<_, i64>(0))
    };
    database.exists() && count().is_ok_and(|count| count > 0)
}
