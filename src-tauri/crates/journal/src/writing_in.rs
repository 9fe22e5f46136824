//! A write belongs to the folder that it began in, and never goes on in a clone that takes that folder's path.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use belay_base::{Error, Result};
use belay_workspace::tree::Identity;

use crate::Author;
use crate::journal::LockedJournal;
use crate::state::{Change, Known, State};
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

    /// Closes an action whose folder has just gone, without a look. Of its `steps`, only those that were `made` stay.
    pub fn close_unseen(&mut self, action: i64, steps: &[Step], made: impl Fn(&Step) -> bool) -> Result<()> {
        let (made, unmade): (Vec<_>, Vec<_>) = steps.iter().partition(|step| made(step));
        self.transaction(true, |locked| {
            unmade.iter().try_for_each(|step| locked.store().remove_change(step.id))?;
            let mut updates = Vec::new();
            for step in made {
                locked.store().mark_made(step)?;
                let Change { path, moved_from, before, after, .. } = &step.change;
                if let Some(from) = moved_from {
                    locked.move_in_snapshot(from, path)?;
                } else if before != after {
                    let known = Known { state: after.clone(), stat: None, identity: None };
                    updates.push((path.clone(), (*after != State::Absent).then_some(known)));
                }
            }
            locked.update_snapshot(updates)?;
            locked.store().close_action(action)
        })?;
        let _ = fs::remove_file(self.stopped_mark(action));
        Ok(())
    }

    /// Closes an action that was cut short in another folder, at a point that is not known. Should that folder come
    /// back, an edit can still be undone, and any other write can be asked for again.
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

/// Adds to the error of a folder that went away.
pub(crate) fn partly_written(error: Error) -> Error {
    Error::new(error.code, format!("{error} Only some files may have been written, so then ask for this again."))
}
