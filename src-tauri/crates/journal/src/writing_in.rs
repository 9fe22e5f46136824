//! A write belongs to the folder that it began in, and never goes on in a clone that takes that folder's path.

use std::collections::HashSet;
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

    /// The folder is `gone`, and the action stays open for its return. Gives the report.
    pub fn break_off<'s>(&self, action: i64, made: impl Iterator<Item = &'s Step>, gone: Error) -> Error {
        // Without this note, it is as after a kill.
        let _ = fs::write(self.note_of_made(action), json(&made.map(|step| step.id).collect::<Vec<_>>()));
        let message = format!("{gone} Belay then finishes what it had begun, or puts it back if you had stopped it.");
        Error::new(gone.code, message)
    }

    /// The ids of the steps that were made when the action broke off. After a kill none is known.
    pub fn take_made(&self, action: i64) -> HashSet<i64> {
        let path = self.note_of_made(action);
        let made = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let _ = fs::remove_file(path);
        made.unwrap_or_default()
    }

    /// Closes an action that began in another folder, and writes nothing. Should that folder come back, an edit can
    /// still be undone. Any other write keeps the steps that were `made`, and the rest can be asked for again.
    pub fn abandon(&mut self, action: &OpenAction, steps: &[Step], made: &HashSet<i64>) -> Result<()> {
        self.transaction(true, |locked| {
            if action.kind != Kind::Edit {
                let (made, others): (Vec<_>, Vec<_>) = steps.iter().partition(|step| made.contains(&step.id));
                locked.settle_unseen(&made)?;
                // So the history keeps the versions that they may have replaced.
                locked.look_at(others.iter().map(|step| &step.change.path))?;
                others.iter().try_for_each(|step| locked.store().remove_change(step.id))?;
            }
            locked.store().close_action(action.id)
        })?;
        let _ = fs::remove_file(self.stopped_mark(action.id));
        Ok(())
    }

    fn settle_unseen(&mut self, made: &[&Step]) -> Result<()> {
        let mut updates = Vec::new();
        for step in made {
            self.store().mark_made(step)?;
            let Change { path, moved_from, before, after, .. } = &step.change;
            if let Some(from) = moved_from {
                self.move_in_snapshot(from, path)?;
            } else if before != after {
                let known = Known { state: after.clone(), stat: None, identity: None };
                updates.push((path.clone(), (*after != State::Absent).then_some(known)));
            }
        }
        self.update_snapshot(updates)
    }

    fn noted_folder(&self) -> Option<Identity> {
        serde_json::from_slice(&fs::read(self.note_of_folder()).ok()?).ok()
    }

    fn note_of_folder(&self) -> PathBuf {
        self.journal.folder.join("writing-in")
    }

    fn note_of_made(&self, action: i64) -> PathBuf {
        self.journal.folder.join(format!("made-{action}"))
    }
}
