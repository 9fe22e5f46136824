//! A rename can give a path to another file. Lines of the one must not be merged into the other.

use belay_base::Result;
use belay_workspace::content_hash;
use rusqlite::params;

use crate::journal::LockedJournal;
use crate::record::FILE_CLOCK_LAG_MS;
use crate::state::{State, path_bytes};
use crate::steps::Step;

impl LockedJournal<'_> {
    /// The step gave its path what another path held until that same action.
    pub(super) fn brought_another_file(&self, step: &Step) -> Result<bool> {
        let Some(hash) = step.change.after.hash().filter(|hash| *hash != content_hash(&[])) else { return Ok(false) };
        if step.change.before.has_content_of(&step.change.after) {
            return Ok(false);
        }
        let sql = "SELECT count(*) FROM changes
                   WHERE action = ?1 AND path != ?2 AND before ->> 'hash' = ?3 AND after ->> 'hash' IS NOT ?3";
        Ok(self.store().number(sql, params![step.action, path_bytes(&step.change.path), hash])? > 0)
    }

    /// What is at `path` now is not the file that `last` left there, and was made before that change.
    /// An editor's save makes a new file or none, so it never looks like this.
    pub(super) fn holds_another_file(&self, path: &std::path::Path, now: &State, last: &Step) -> bool {
        let left = &last.change.after;
        now.is_file()
            && left.is_file()
            && !now.has_content_of(left)
            && now.inode() != left.inode()
            && self.files.born_ms(path).is_some_and(|born| born + FILE_CLOCK_LAG_MS < last.at)
    }
}
