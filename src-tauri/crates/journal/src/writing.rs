//! Putting paths into stored states. Each step checks what it finds, so it can be repeated.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use belay_base::{Error, ErrorCode, Result};
use belay_workspace::tree::Node;
use belay_workspace::{FileSystemService, slashed};

use crate::peek::found;
use crate::restore::Failures;
use crate::state::{Change, State, path_from};
use crate::store::Store;

const OPEN_TO_OWNER: u32 = 0o700;

pub(crate) struct Writer<'a> {
    pub files: &'a FileSystemService,
    pub store: &'a Store,
}

impl Writer<'_> {
    pub fn make<'c>(&self, changes: impl Iterator<Item = &'c Change>) -> Failures {
        let (moves, mut changes): (Vec<_>, Vec<_>) = changes.partition(|change| change.moved_from.is_some());
        changes.retain(|change| change.before != change.after);
        changes.sort_by_key(|change| &change.path);
        let mut failures = Failures::new();
        let mut attempt = |change: &Change, step: fn(&Self, &Change) -> Result<()>| {
            if !failures.contains_key(&change.path) {
                failures.extend(step(self, change).err().map(|error| (change.path.clone(), error)));
            }
        };
        moves.iter().for_each(|change| attempt(change, Self::rename));
        // A folder's mode may forbid the writes in it.
        changes.iter().for_each(|change| attempt(change, Self::open_folder));
        changes.iter().rev().for_each(|change| attempt(change, Self::clear));
        changes.iter().for_each(|change| attempt(change, Self::put));
        changes.iter().rev().for_each(|change| attempt(change, Self::set_folder_mode));
        failures
    }

    /// Removes each staged file that `is_new` and holds nothing but the start of what was being written.
    pub fn remove_staged(&self, changes: &[&Change], is_new: impl Fn(&Path) -> bool) {
        let mut by_folder: BTreeMap<_, Vec<_>> = BTreeMap::new();
        changes.iter().for_each(|change| by_folder.entry(change.path.parent()).or_default().push(*change));
        for changes in by_folder.into_values() {
            let hashes: HashSet<_> = changes.iter().filter_map(|change| change.after.hash()).collect();
            for path in self.files.staged_beside(&changes[0].path).into_iter().filter(|path| is_new(path)) {
                let Some(staged) = found(self.files, &path).1 else { continue };
                let is_start_of =
                    |hash: &&str| self.store.bytes(hash).ok().flatten().is_some_and(|bytes| bytes.starts_with(&staged));
                if hashes.iter().any(is_start_of) {
                    let _ = self.files.swap(&path, Some(&staged), None, None);
                }
            }
        }
    }

    pub fn is_untouched(&self, change: &Change) -> bool {
        let now = found(self.files, &change.path).0;
        if change.before.has_content_of(&change.after) {
            now == change.before
        } else {
            now.has_content_of(&change.before)
        }
    }

    /// Whether the file is what a write in place leaves when it is cut short: one version's start on the other's rest.
    pub fn is_torn(&self, change: &Change) -> bool {
        let version = |state: &State| self.store.bytes(state.hash()?).ok().flatten();
        let (Some(now), Some(one), Some(other)) =
            (found(self.files, &change.path).1, version(&change.before), version(&change.after))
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

    /// What is gone was moved already, or was deleted and comes back file by file.
    fn rename(&self, Change { path, moved_from, .. }: &Change) -> Result<()> {
        match moved_from.as_deref().filter(|from| self.files.node(from).is_some()) {
            Some(from) => self.files.rename(from, path),
            None => Ok(()),
        }
    }

    fn open_folder(&self, Change { path, before, .. }: &Change) -> Result<()> {
        match self.files.node(path) {
            Some(Node::Folder { mode, .. }) if before.is_folder() && mode & OPEN_TO_OWNER != OPEN_TO_OWNER => {
                self.files.put_mode(path, mode | OPEN_TO_OWNER)
            }
            _ => Ok(()),
        }
    }

    /// Removes what can't simply be written over.
    fn clear(&self, Change { path, before, after, .. }: &Change) -> Result<()> {
        if (before.is_file() && after.is_file()) || (before.is_folder() && after.is_folder()) {
            return Ok(());
        }
        let stat = self.files.stat(path);
        let (now, bytes) = found(self.files, path);
        match (before, bytes, stat) {
            _ if now == State::Absent || now.has_content_of(after) => Ok(()),
            _ if !now.has_content_of(before) => Err(changed_meanwhile(path)),
            (State::Folder { .. }, ..) => self.files.remove_folder(path),
            (State::Link { .. }, ..) => self.files.remove_link(path),
            (_, None, Some(stat)) => self.files.remove_large(path, stat),
            (_, bytes, _) => self.files.swap(path, bytes.as_deref(), None, None),
        }
    }

    fn put(&self, change: &Change) -> Result<()> {
        let Change { path, before, after, .. } = change;
        let stat = self.files.stat(path);
        let (now, bytes) = found(self.files, path);
        let is_cleared = now == State::Absent && (before.hash().is_none() || after.hash().is_none());
        match after {
            State::Absent | State::Closed | State::Cache | State::Uncopied { .. } => Ok(()),
            State::File { mode, .. } if now.has_content_of(after) && now != *after => self.files.put_mode(path, *mode),
            _ if now.has_content_of(after) => Ok(()),
            _ if !is_cleared && !now.has_content_of(before) && !self.is_torn(change) => Err(changed_meanwhile(path)),
            State::Folder { .. } => self.files.put_folder(path),
            State::Link { target } => self.files.put_link(path, &path_from(target.clone())),
            State::File { hash, mode, inode } => match self.store.bytes(hash)? {
                None => self.files.put_large(
                    path,
                    stat,
                    self.store.large_content(hash).ok_or_else(|| damaged(path))?,
                    *mode,
                ),
                Some(wanted) if bytes.is_none() && now.is_file() => self.files.put_large(path, stat, &*wanted, *mode),
                // If another file has taken the name, its hard links have nothing to do with this change.
                Some(wanted) if now.inode() != Some(inode.0) => {
                    self.files.swap_this_name(path, bytes.as_deref(), &wanted, *mode)
                }
                Some(wanted) => {
                    self.files.swap(path, bytes.as_deref(), Some(&wanted), Some(*mode))?;
                    // A file that is written in place keeps its mode.
                    match self.files.node(path) {
                        Some(Node::File { mode: now, .. }) if now != *mode => self.files.put_mode(path, *mode),
                        _ => Ok(()),
                    }
                }
            },
        }
    }

    fn set_folder_mode(&self, Change { path, after, .. }: &Change) -> Result<()> {
        match (self.files.node(path), after) {
            (Some(Node::Folder { mode: now, .. }), State::Folder { mode }) if now != *mode => {
                self.files.put_mode(path, *mode)
            }
            _ => Ok(()),
        }
    }
}

fn damaged(path: &Path) -> Error {
    let message = format!("The copy of {} is damaged. The file's history may hold another version.", slashed(path));
    Error::new(ErrorCode::Storage, message)
}

fn changed_meanwhile(path: &Path) -> Error {
    Error::new(ErrorCode::StaleFile, format!("{} changed meanwhile, and was left as it is. Try again.", slashed(path)))
}
