//! Putting paths into stored states. The intent is on disk first, and each step checks what it finds,
//! so the same code finishes the work after a kill.

use std::collections::HashSet;
use std::path::Path;

use belay_base::{Error, ErrorCode, Result};
use belay_workspace::tree::Node;
use belay_workspace::{content_hash, slashed};

use crate::Author;
use crate::journal::Session;
use crate::state::{Change, Inode, State, path_bytes, path_from};
use crate::store::{Kind, Step};

/// Belay never writes a larger file, whatever the limit for copies is.
const MAX_WRITTEN_BYTES: u64 = 1_000_000_000;

impl Session<'_> {
    /// Makes `changes`, and gives the paths at which that failed, with the reason.
    pub fn restore(&mut self, kind: Kind, chat_id: &str, changes: &[Change]) -> Result<Vec<(String, Error)>> {
        if changes.is_empty() {
            return Ok(Vec::new());
        }
        let author = Author { chat_id: Some(chat_id.into()), ..Author::default() };
        let action = self.transaction(true, |session| {
            let action = session.store().open_action(kind, &author, None, None)?;
            changes.iter().try_for_each(|change| session.store().add_change(action, change)).map(|()| action)
        })?;
        let failures = self.perform(changes);
        self.transaction(true, |session| session.close_write(action, |path| has(&failures, path)))?;
        Ok(failures)
    }

    /// An undo or redo that was cut short is finished. An edit is taken back, unless all of it was written.
    pub fn recover(&mut self) -> Result<()> {
        for action in self.store().open_actions()?.into_iter().filter(|action| action.kind.writes()) {
            let changes: Vec<_> = self.store().steps_of(action.id)?.into_iter().map(|step| step.change).collect();
            changes.iter().for_each(|change| self.remove_staged(change));
            let is_whole = changes.iter().all(|change| !self.is_untouched(change) && !self.is_torn(change));
            let backwards =
                |change: &Change| Change::new(change.path.clone(), change.after.clone(), change.before.clone());
            let failures = match action.kind {
                Kind::Edit if is_whole => Vec::new(),
                Kind::Edit => self.perform(&changes.iter().map(backwards).collect::<Vec<_>>()),
                _ => self.perform(&changes),
            };
            tracing::warn!(kind = ?action.kind, left = failures.len(), "settled a write that was cut short");
            self.transaction(true, |session| {
                session.close_write(action.id, |path| action.kind != Kind::Edit && has(&failures, path))
            })?;
        }
        Ok(())
    }

    /// Keeps those of an action's planned changes that were really made. None was, at a path that `failed`.
    pub fn close_write(&mut self, action: i64, failed: impl Fn(&Path) -> bool) -> Result<()> {
        let steps = self.store().steps_of(action)?;
        let unmade: HashSet<_> =
            steps.iter().filter(|step| self.is_untouched(&step.change)).map(|step| step.id).collect();
        for Step { id, change, .. } in &steps {
            if failed(&change.path)
                || (unmade.contains(id) && (change.before != change.after || change.takes_back.is_empty()))
            {
                self.store().remove_change(*id)?;
            } else {
                change.takes_back.iter().try_for_each(|id| self.store().mark_taken_back(*id))?;
            }
        }
        self.absorb_paths(steps.iter().map(|step| &step.change.path))?;
        self.store().close_action(action)
    }

    fn perform(&self, changes: &[Change]) -> Vec<(String, Error)> {
        let mut changes: Vec<_> = changes.iter().filter(|change| change.before != change.after).collect();
        changes.sort_by_key(|change| &change.path);
        let mut failures: Vec<(String, Error)> = Vec::new();
        let mut attempt = |change: &Change, step: fn(&Self, &Change) -> Result<()>| {
            if !has(&failures, &change.path) {
                failures.extend(step(self, change).err().map(|error| (slashed(&change.path), error)));
            }
        };
        changes.iter().rev().for_each(|change| attempt(change, Self::clear));
        changes.iter().for_each(|change| attempt(change, Self::put));
        // Last, since a folder's mode may forbid the writes in it.
        changes.iter().rev().for_each(|change| attempt(change, Self::set_folder_mode));
        failures
    }

    /// Removes what can't simply be written over.
    fn clear(&self, Change { path, before, after, .. }: &Change) -> Result<()> {
        let (now, bytes) = self.found(path);
        match (before, after) {
            (State::File { .. }, State::File { .. }) | (State::Folder { .. }, State::Folder { .. }) => Ok(()),
            _ if now == State::Absent || now.has_content_of(after) => Ok(()),
            _ if !now.has_content_of(before) => Err(changed_meanwhile(path)),
            // A folder that the user has put something in stays, and that is no failure.
            (State::Folder { .. }, State::Absent) => self.files.remove_folder(path).or(Ok(())),
            (State::Folder { .. }, _) => self.files.remove_folder(path),
            (State::Link { .. }, _) => self.files.remove_link(path),
            _ => self.files.swap(path, bytes.as_deref(), None, None),
        }
    }

    fn put(&self, change: &Change) -> Result<()> {
        let Change { path, before, after, .. } = change;
        let (now, bytes) = self.found(path);
        let is_cleared = now == State::Absent && (before.hash().is_none() || after.hash().is_none());
        match after {
            State::Absent | State::Closed | State::Uncopied { .. } => Ok(()),
            State::File { mode, .. } if now.has_content_of(after) && now != *after => self.files.put_mode(path, *mode),
            _ if now.has_content_of(after) => Ok(()),
            _ if !is_cleared && !now.has_content_of(before) && !self.is_torn(change) => Err(changed_meanwhile(path)),
            State::Folder { .. } => self.files.put_folder(path),
            State::Link { target } => self.files.put_link(path, &path_from(target.clone())),
            State::File { hash, mode, inode } => {
                let missing = || Error::new(ErrorCode::Storage, format!("The copy of {} is damaged.", slashed(path)));
                let wanted = self.store().bytes(hash)?.ok_or_else(missing)?;
                // If another file has taken the name, its hard links have nothing to do with this change.
                if now.inode() != Some(inode.0) {
                    return self.files.swap_this_name(path, bytes.as_deref(), &wanted, *mode);
                }
                self.files.swap(path, bytes.as_deref(), Some(&wanted), Some(*mode))?;
                // A file that is written in place keeps its mode.
                if matches!(self.files.node(path), Some(Node::File { mode: now, .. }) if now != *mode) {
                    self.files.put_mode(path, *mode)?;
                }
                Ok(())
            }
        }
    }

    fn set_folder_mode(&self, Change { path, after, .. }: &Change) -> Result<()> {
        match (self.files.node(path), after) {
            (Some(Node::Folder { mode: now }), State::Folder { mode }) if now != *mode => {
                self.files.put_mode(path, *mode)
            }
            _ => Ok(()),
        }
    }

    /// Removes a staged file that holds nothing but the start of what was being written.
    fn remove_staged(&self, change: &Change) {
        let staged = self.files.staged_beside(&change.path).into_iter();
        for path in staged.filter(|path| self.state(path) == State::Absent) {
            let versions = self.found(&path).1.zip(self.bytes(&change.after).ok().flatten());
            if let Some((found, _)) = versions.filter(|(found, wanted)| wanted.starts_with(found)) {
                let _ = self.files.swap(&path, Some(&found), None, None);
            }
        }
    }

    fn is_untouched(&self, change: &Change) -> bool {
        let now = self.found(&change.path).0;
        if change.before.has_content_of(&change.after) {
            now == change.before
        } else {
            now.has_content_of(&change.before)
        }
    }

    /// Whether the file is what a write in place leaves when it is cut short: one version's start on the other's rest.
    fn is_torn(&self, change: &Change) -> bool {
        let version = |state: &State| self.store().bytes(state.hash()?).ok().flatten();
        let (Some(now), Some(one), Some(other)) =
            (self.found(&change.path).1, version(&change.before), version(&change.after))
        else {
            return false;
        };
        let is_cut = |old: &[u8], new: &[u8]| {
            let (over, beyond) = now.split_at(now.len().min(old.len()));
            let written = over.iter().zip(new).take_while(|(found, wanted)| found == wanted).count();
            over[written..] == old[written..] && new.get(old.len()..).unwrap_or_default().starts_with(beyond)
        };
        now != one && now != other && (is_cut(&one, &other) || is_cut(&other, &one))
    }

    /// What is at `path` right now, with a file's bytes.
    fn found(&self, path: &Path) -> (State, Option<Vec<u8>>) {
        let state = match self.files.node(path) {
            None => State::Absent,
            Some(Node::Folder { mode }) => State::Folder { mode },
            Some(Node::Link { target }) => State::Link { target: path_bytes(&target).into() },
            Some(Node::Closed) => State::Closed,
            Some(Node::File { stat, mode, .. }) => match self.files.content(path, MAX_WRITTEN_BYTES) {
                Some(bytes) => {
                    return (State::File { hash: content_hash(&bytes), mode, inode: Inode(stat.inode) }, Some(bytes));
                }
                None => State::Uncopied { stat },
            },
        };
        (state, None)
    }
}

fn has(failures: &[(String, Error)], path: &Path) -> bool {
    failures.iter().any(|(failed, _)| Path::new(failed) == path)
}

fn changed_meanwhile(path: &Path) -> Error {
    Error::new(ErrorCode::StaleFile, format!("{} changed meanwhile, and was left as it is. Try again.", slashed(path)))
}
