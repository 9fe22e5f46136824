//! Putting paths into stored states. Each step checks what it finds, so it can be repeated.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use belay_base::{Error, ErrorCode, Result};
use belay_workspace::tree::{Batch, Node, Replacement};
use belay_workspace::{FileSystemService, slashed};

use crate::peek::found;
use crate::progress::Meter;
use crate::restore::Failures;
use crate::state::{Change, State, path_from};
use crate::store::Store;

const OPEN_TO_OWNER: u32 = 0o700;

pub(crate) struct Writer<'a> {
    pub files: &'a FileSystemService,
    pub store: &'a Store,
}

/// One run through some changes.
struct Work<'a> {
    batch: Batch<'a>,
    failures: Failures,
    meter: &'a Meter,
}

impl Work<'_> {
    /// A change whose earlier step has failed is left alone.
    fn attempt(&mut self, change: &Change, step: impl FnOnce(&mut Batch) -> Result<()>) {
        if !self.failures.contains_key(&change.path)
            && !self.meter.stop.is_cancelled()
            && let Err(error) = step(&mut self.batch)
        {
            self.failures.insert(change.path.clone(), error);
        }
    }

    fn count_if(&self, is_done: bool) {
        if is_done && !self.meter.stop.is_cancelled() {
            self.meter.count_one();
        }
    }
}

impl Writer<'_> {
    /// If `meter` is stopped, this leaves off wherever it is.
    pub fn make<'c>(&self, changes: impl Iterator<Item = &'c Change>, meter: &Meter) -> Failures {
        let (moves, mut changes): (Vec<_>, Vec<_>) = changes.partition(|change| change.moved_from.is_some());
        changes.retain(|change| change.before != change.after);
        changes.sort_by_key(|change| &change.path);
        let mut work = Work { batch: Batch::new(self.files), failures: Failures::new(), meter };
        for change in moves {
            work.attempt(change, |_| self.rename(change));
        }
        // A folder's mode may forbid the writes in it.
        for change in changes.iter().filter(|change| change.before.is_folder()) {
            work.attempt(change, |_| self.open_folder(change));
        }
        for change in changes.iter().rev() {
            work.attempt(change, |batch| self.clear(change, batch));
            work.count_if(change.after == State::Absent);
        }
        let mut unwritten = Vec::new();
        for change in changes.iter().filter(|change| change.after != State::Absent) {
            work.attempt(change, |batch| self.put(change, batch, &mut unwritten));
            work.count_if(true);
            if work.batch.is_full() {
                unwritten.extend(work.batch.write_waiting());
            }
        }
        unwritten.extend(work.batch.write_waiting());
        // Alone, a file needs less room and fewer descriptors, and finds what was written through its other name.
        let unwritten: HashSet<_> = unwritten.into_iter().map(|(path, _)| path).collect();
        for change in changes.iter().filter(|change| unwritten.contains(&change.path)) {
            work.attempt(change, |batch| self.put(change, batch, &mut Vec::new()));
            work.failures.extend(work.batch.write_waiting());
        }
        work.batch.flush();
        for change in changes.iter().rev().filter(|change| change.after.is_folder()) {
            work.attempt(change, |_| self.set_folder_mode(change));
        }
        work.failures
    }

    /// Puts back whatever of `changes` was made. None of them is a move.
    pub fn unmake<'c>(&self, changes: impl Iterator<Item = &'c Change>) -> Failures {
        let backwards = |change: &Change| Change::new(change.path.clone(), change.after.clone(), change.before.clone());
        self.make(changes.map(backwards).collect::<Vec<_>>().iter(), &Meter::default())
    }

    /// Removes each staged file that `is_new` and holds nothing but the start of what was being written.
    pub fn remove_staged(&self, changes: &[&Change], is_new: impl Fn(&Path) -> bool) {
        let mut by_folder: BTreeMap<_, Vec<_>> = BTreeMap::new();
        changes.iter().for_each(|change| by_folder.entry(change.path.parent()).or_default().push(*change));
        for changes in by_folder.into_values() {
            let sides = changes.iter().flat_map(|change| [&change.before, &change.after]);
            let hashes: HashSet<_> = sides.filter_map(State::hash).collect();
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
    fn clear(&self, Change { path, before, after, .. }: &Change, batch: &mut Batch) -> Result<()> {
        if (before.is_file() && after.is_file()) || (before.is_folder() && after.is_folder()) {
            return Ok(());
        }
        let stat = self.files.stat(path);
        let (now, bytes) = found(self.files, path);
        match (before, bytes, stat) {
            _ if now == State::Absent || now.has_content_of(after) => Ok(()),
            _ if !now.has_content_of(before) => Err(changed_meanwhile(path)),
            (State::Folder { .. }, ..) => batch.remove_folder(path),
            (State::Link { .. }, ..) => self.files.remove_link(path),
            (_, None, Some(stat)) => self.files.remove_large(path, stat),
            (_, bytes, _) => batch.remove_file(path, bytes.as_deref()),
        }
    }

    /// A small file is only added to `batch`. `unwritten` gets the files of the batch that this finds to fail.
    fn put(&self, change: &Change, batch: &mut Batch, unwritten: &mut Vec<(PathBuf, Error)>) -> Result<()> {
        let Change { path, before, after, .. } = change;
        let stat = self.files.stat(path);
        let (now, bytes) = found(self.files, path);
        let is_cleared = now == State::Absent && (before.hash().is_none() || after.hash().is_none());
        match after {
            State::Absent | State::Closed | State::Cache | State::Uncopied { .. } => Ok(()),
            State::File { mode, .. } if now.has_content_of(after) && now != *after => self.files.put_mode(path, *mode),
            _ if now.has_content_of(after) => Ok(()),
            _ if !is_cleared && !now.has_content_of(before) && !self.is_torn(change) => Err(changed_meanwhile(path)),
            State::Folder { .. } => batch.put_folder(path),
            State::Link { target } => self.files.put_link(path, &path_from(target.clone())),
            State::File { hash, mode, inode } => match self.store.bytes(hash)? {
                Some(new) if bytes.is_some() || !now.is_file() => {
                    // If another file has taken the name, its hard links have nothing to do with this change.
                    let keeps_links = now.inode() == Some(inode.0);
                    batch.add(Replacement { path: path.clone(), old: bytes, new, mode: *mode, keeps_links });
                    Ok(())
                }
                held => {
                    // After a kill, a written file stands for all before it.
                    unwritten.extend(batch.write_waiting());
                    match held {
                        Some(new) => self.files.put_large(path, stat, &*new, *mode),
                        None => {
                            let content = self.store.large_content(hash).ok_or_else(|| damaged(path))?;
                            self.files.put_large(path, stat, content, *mode)
                        }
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
