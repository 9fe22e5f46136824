//! A write belongs to the folder that it began in. While a clone has that folder's path, the write waits.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use belay_base::{Error, Result};
use belay_workspace::tree::Identity;
use rusqlite::params;

use crate::Author;
use crate::journal::{Journal, LockedJournal};
use crate::steps::Step;
use crate::store::{Kind, OpenAction, Store, json};

const WAITING_STEPS: &str = "steps.db";

impl Journal {
    /// Where the steps are that wait for `folder`. They are out of the journal, so no other folder's undo sees them.
    pub(crate) fn waiting_for(&self, folder: Identity) -> PathBuf {
        self.folder.join(format!("waiting-{}-{}", folder.inode, folder.born_ns))
    }
}

impl LockedJournal<'_> {
    /// Opens an action of a kind that writes.
    pub fn open_write(&self, kind: Kind, author: &Author) -> Result<i64> {
        self.note_folder()?;
        self.store().open_action(kind, author, self.files.git_branch())
    }

    /// The folder of the open write, unless that is this one. A journal of an older version has no note.
    pub fn other_folder(&self) -> Result<Option<Identity>> {
        let here = self.root.identity()?;
        Ok(self.noted_folder().filter(|noted| *noted != here))
    }

    /// Closes an action that began in another `folder`, and writes nothing. An edit keeps its `steps`, so that it can
    /// be undone. Those of any other write wait for that folder.
    pub fn put_off(&mut self, action: &OpenAction, steps: &[Step], folder: Identity) -> Result<()> {
        let steps = if action.kind == Kind::Edit { &[] } else { steps };
        if !steps.is_empty() {
            let place = self.journal.waiting_for(folder);
            let _ = fs::remove_dir_all(&place);
            let waiting = Store::open(&place.join(WAITING_STEPS))?;
            waiting.begin(true)?;
            let sql = "INSERT INTO actions (id, kind, at) VALUES (?, ? ->> '$', ?)";
            waiting.execute(sql, params![action.id, json(&action.kind), action.at])?;
            steps.iter().try_for_each(|step| waiting.add_change(action.id, &step.change))?;
            waiting.end(true)?;
        }
        self.transaction(true, |locked| {
            // So the history keeps the versions that they may have replaced.
            locked.look_at(steps.iter().map(|step| &step.change.path))?;
            steps.iter().try_for_each(|step| locked.store().remove_change(step.id))?;
            locked.store().close_action(action.id)
        })
    }

    /// Opens the write again that has waited for this folder, if there is one.
    pub fn take_up(&mut self) -> Result<()> {
        let Ok(here) = self.root.identity() else { return Ok(()) };
        let place = self.journal.waiting_for(here);
        if !place.exists() {
            return Ok(());
        }
        let steps = Store::open(&place.join(WAITING_STEPS))?.steps("TRUE", [])?;
        // After a kill, the steps may be in both places.
        let is_open = self.store().open_actions()?.iter().any(|action| action.kind.writes());
        if let Some(first) = steps.first().filter(|_| !is_open) {
            if self.can_still_make(&steps)? {
                self.transaction(true, |locked| locked.open_again(first.action, &steps))?;
            } else {
                tracing::warn!(kind = ?first.kind, "dropping a write whose copies are gone");
            }
        }
        fs::remove_dir_all(&place).map_err(|error| Error::io(place.display(), &error))
    }

    /// The budget may have dropped copies meanwhile, or a damaged journal may have started afresh.
    fn can_still_make(&self, steps: &[Step]) -> Result<bool> {
        let changes = steps.iter().map(|step| &step.change).filter(|change| change.before != change.after);
        for hash in changes.flat_map(|change| [change.before.hash(), change.after.hash()]).flatten() {
            if !self.store().has_copy(hash)? {
                return Ok(false);
            }
        }
        let sql = "SELECT count(*) FROM actions WHERE id = ? AND at = ?";
        Ok(self.store().number(sql, [steps[0].action, steps[0].at])? > 0)
    }

    fn open_again(&self, action: i64, steps: &[Step]) -> Result<()> {
        self.note_folder()?;
        let sql = "UPDATE actions SET is_open = 1, settled_to = (SELECT max(id) FROM changes) WHERE id = ?";
        self.store().execute(sql, [action])?;
        steps.iter().try_for_each(|step| self.store().add_change(action, &step.change))
    }

    /// While the action waited, the user may have asked for it again in the other folder. No step counts twice.
    pub fn drop_repeated_steps(&self, action: i64) -> Result<()> {
        let sql = "DELETE FROM changes AS step WHERE action = ?1 AND EXISTS (
                       SELECT * FROM changes AS again JOIN actions ON actions.id = again.action
                       WHERE again.path = step.path AND again.action > ?1 AND again.id < step.id AND NOT again.taken_back
                       AND (kind, chat_id) = (SELECT kind, chat_id FROM actions WHERE id = ?1)
                       AND again.moved_from IS step.moved_from
                       AND json_remove(again.after, '$.inode') = json_remove(step.after, '$.inode'))";
        self.store().execute(sql, [action])
    }

    fn note_folder(&self) -> Result<()> {
        let (here, path) = (self.root.identity()?, self.note_of_folder());
        if self.noted_folder() == Some(here) {
            return Ok(());
        }
        let noted = File::create(&path)
            .and_then(|mut note| note.write_all(json(&here).as_bytes()).and_then(|()| note.sync_all()));
        noted.map_err(|error| Error::io(path.display(), &error))
    }

    fn noted_folder(&self) -> Option<Identity> {
        serde_json::from_slice(&fs::read(self.note_of_folder()).ok()?).ok()
    }

    fn note_of_folder(&self) -> PathBuf {
        self.journal.folder.join("writing-in")
    }
}

/// The report of a write whose folder is `gone`. Its action stays open for that folder's return.
pub(crate) fn broken_off(gone: Error) -> Error {
    let message = format!("{gone} Belay then finishes what it had begun, or puts it back if you had stopped it.");
    Error::new(gone.code, message)
}
