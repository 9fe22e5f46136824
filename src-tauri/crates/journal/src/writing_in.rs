//! Which folder the last write began in. One that was cut short is finished only there, never in a fresh clone.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use belay_base::{Error, Result};
use belay_workspace::tree::Identity;

use crate::Author;
use crate::journal::LockedJournal;
use crate::steps::Step;
use crate::store::{Kind, OpenAction, json};

impl LockedJournal<'_> {
    /// Opens an action of a kind that writes.
    pub fn open_write(&self, kind: Kind, author: &Author) -> Result<i64> {
        let here = self.root.identity()?;
        if self.noted_folder() != Some(here) {
            let path = self.note_of_folder();
            let noted = File::create(&path)
                .and_then(|mut note| note.write_all(json(&here).as_bytes()).and_then(|()| note.sync_all()));
            noted.map_err(|error| Error::io(path.display(), &error))?;
        }
        self.store().open_action(kind, author, self.files.git_branch())
    }

    /// A journal of an older version has no note.
    pub fn is_in_another_folder(&self) -> Result<bool> {
        let here = self.root.identity()?;
        Ok(self.noted_folder().is_some_and(|noted| noted != here))
    }

    /// Closes an action whose folder is gone, and writes nothing. Should that folder come back, an edit can still
    /// be undone, and any other write can be asked for again.
    pub fn abandon(&mut self, action: &OpenAction, steps: &[Step]) -> Result<()> {
        self.transaction(true, |locked| {
            if action.kind != Kind::Edit {
                // So the history keeps the versions that the steps may have replaced.
                locked.look_at(steps.iter().map(|step| &step.change.path))?;
                locked.settle(steps, |_| true)?;
            }
            locked.store().close_action(action.id)
        })?;
        let _ = fs::remove_file(self.stopped_mark(action.id));
        Ok(())
    }

    fn noted_folder(&self) -> Option<Identity> {
        serde_json::from_slice(&fs::read(self.note_of_folder()).ok()?).ok()
    }

    fn note_of_folder(&self) -> PathBuf {
        self.journal.folder.join("writing-in")
    }
}
