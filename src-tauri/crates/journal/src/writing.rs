//! Putting paths into stored states. Each step checks what it finds, so it can be repeated.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use belay_base::{Error, ErrorCode, Result};
use belay_workspace::tree::{Batch, Node, Replacement, Root};
use belay_workspace::{FileSystemService, slashed};

use crate::peek::found;
use crate::plan::database_of;
use crate::progress::Meter;
use crate::restore::Failures;
use crate::state::{Change, State, path_from};
use crate::store::Store;

const OPEN_TO_OWNER: u32 = 0o700;
const DATABASE_HEADER: &[u8] = b"SQLite format 3\0";

pub(crate) struct Writer<'a> {
    pub files: &'a FileSystemService,
    pub root: &'a Root,
    pub store: &'a Store,
}

/// What came of one run through some changes.
#[derive(Default)]
pub(crate) struct Made {
    pub failures: Failures,
    /// The paths that were written or removed, or were found to need no write.
    pub reached: HashSet<PathBuf>,
}

struct Work<'a> {
    root: &'a Root,
    batch: Batch<'a>,
    meter: &'a Meter,
    made: Made,
    /// The files of a batch that could not be written.
    unwritten: Failures,
}

impl Work<'_> {
    /// Whether the step was taken. A change whose earlier step has failed is left alone.
    fn attempt(&mut self, change: &Change, step: impl FnOnce(&mut Self) -> Result<()>) -> bool {
        if self.made.failures.contains_key(&change.path) || self.meter.stop.is_cancelled() {
            return false;
        }
        let taken = self.root.expect().and_then(|()| step(self));
        taken.map_err(|error| self.made.failures.insert(change.path.clone(), error)).is_ok()
    }

    fn write_waiting(&mut self) {
        for (path, error) in self.batch.write_waiting() {
            self.made.reached.remove(&path);
            self.unwritten.insert(path, error);
        }
    }

    /// A program may open a database as soon as it is written, and one that was swapped under it would be ruined.
    /// A file that is too large to hold may be one, so `sides` lacks its bytes.
    fn go_past_stopping_at_a_database(&self, path: &Path, sides: [Option<&[u8]>; 2]) -> Result<()> {
        let may_be_one = |side: &Option<&[u8]>| side.is_none_or(|bytes| bytes.starts_with(DATABASE_HEADER));
        if database_of(path) != path || sides.iter().any(may_be_one) { self.meter.go_past_stopping() } else { Ok(()) }
    }
}

impl Writer<'_> {
    /// If `meter` is stopped, this leaves off wherever it is.
    pub fn make<'c>(&self, changes: impl Iterator<Item = &'c Change>, meter: &Meter) -> Made {
        let (moves, mut changes): (Vec<_>, Vec<_>) = changes.partition(|change| change.moved_from.is_some());
        changes.retain(|change| change.before != change.after);
        changes.sort_by_key(|change| &change.path);
        let batch = Batch::new(self.files, self.root);
        let mut work = Work { root: self.root, batch, meter, made: Made::default(), unwritten: Failures::new() };
        for change in moves {
            work.attempt(change, |_| self.rename(change));
        }
        // A folder's mode may forbid the writes in it.
        for change in changes.iter().filter(|change| change.before.is_folder()) {
            work.attempt(change, |_| self.open_folder(change));
        }
        let mut cleared = Vec::new();
        for change in changes.iter().rev().filter(|change| needs_clearing(change)) {
            if work.attempt(change, |work| self.clear(change, work)) && change.before != State::Absent {
                cleared.push(change.path.clone());
                meter.count(usize::from(change.after == State::Absent));
            }
        }
        for change in changes.iter().filter(|change| change.after != State::Absent) {
            self.attempt_put(change, &mut work);
            meter.count(usize::from(!meter.stop.is_cancelled()));
            if work.batch.is_full() {
                work.write_waiting();
            }
        }
        work.write_waiting();
        // Alone, a file needs less room and fewer descriptors, and finds what was written through its other name.
        let unwritten = std::mem::take(&mut work.unwritten);
        for change in changes.iter().filter(|change| unwritten.contains_key(&change.path)) {
            self.attempt_put(change, &mut work);
            work.write_waiting();
        }
        work.made.failures.append(&mut work.unwritten);
        work.made.reached.extend(cleared);
        work.batch.flush();
        for change in changes.iter().rev().filter(|change| change.after.is_folder()) {
            work.attempt(change, |_| self.set_folder_mode(change));
        }
        work.made
    }

    /// Puts back whatever of `changes` was made. None of them is a move.
    pub fn unmake<'c>(&self, changes: impl Iterator<Item = &'c Change>) -> Failures {
        let backwards = |change: &Change| Change::new(change.path.clone(), change.after.clone(), change.before.clone());
        self.make(changes.map(backwards).collect::<Vec<_>>().iter(), &Meter::default()).failures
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
            None => self.root.expect(),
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

    fn clear(&self, Change { path, before, after, .. }: &Change, work: &mut Work) -> Result<()> {
        let stat = self.files.stat(path);
        let (now, bytes) = found(self.files, path);
        match (before, bytes, stat) {
            _ if now == State::Absent || now.has_content_of(after) => self.root.expect(),
            _ if !now.has_content_of(before) => Err(changed_meanwhile(path)),
            (State::Folder { .. }, ..) => work.batch.remove_folder(path),
            (State::Link { .. }, ..) => self.files.remove_link(path),
            (_, bytes, stat) => {
                work.go_past_stopping_at_a_database(path, [bytes.as_deref(); 2])?;
                match (bytes, stat) {
                    (None, Some(stat)) => self.files.remove_large(path, stat),
                    (bytes, _) => work.batch.remove_file(path, bytes.as_deref()),
                }
            }
        }
    }

    fn attempt_put(&self, change: &Change, work: &mut Work) {
        if work.attempt(change, |work| self.put(change, work)) {
            work.made.reached.insert(change.path.clone());
        }
    }

    /// A small file is only added to the batch.
    fn put(&self, change: &Change, work: &mut Work) -> Result<()> {
        let Change { path, before, after, .. } = change;
        let stat = self.files.stat(path);
        let (now, bytes) = found(self.files, path);
        let is_cleared = now == State::Absent && (before.hash().is_none() || after.hash().is_none());
        // A mode belongs to all names of a file, so one that is to part from them is written anew.
        let parts = now == *before && now.inode() != after.inode() && self.files.has_other_names(path);
        let has_content = now.has_content_of(after) && !parts;
        match after {
            State::Absent | State::Closed | State::Cache | State::Uncopied { .. } => Ok(()),
            State::File { mode, .. } if has_content && now != *after => self.files.put_mode(path, *mode),
            _ if has_content => self.root.expect(),
            _ if !is_cleared && !now.has_content_of(before) && !self.is_torn(change) => Err(changed_meanwhile(path)),
            State::Folder { .. } => work.batch.put_folder(path),
            State::Link { target } => self.files.put_link(path, &path_from(target.clone())),
            State::File { hash, mode, inode } => {
                let new = self.store.bytes(hash)?;
                let old = if now.is_file() { bytes.as_deref() } else { Some(&[][..]) };
                work.go_past_stopping_at_a_database(path, [old, new.as_deref()])?;
                match new {
                    Some(new) if old.is_some() => {
                        // If another file has taken the name, its hard links have nothing to do with this change.
                        let keeps_links = now.inode() == Some(inode.0);
                        work.batch.add(Replacement { path: path.clone(), old: bytes, new, mode: *mode, keeps_links });
                        Ok(())
                    }
                    held => {
                        // After a kill, a written file stands for all before it.
                        work.write_waiting();
                        match held {
                            Some(new) => self.files.put_large(path, stat, &*new, *mode),
                            None => {
                                let content = self.store.large_content(hash).ok_or_else(|| damaged(path))?;
                                self.files.put_large(path, stat, content, *mode)
                            }
                        }
                    }
                }
            }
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

/// Whether what is there can't simply be written over.
fn needs_clearing(Change { before, after, .. }: &Change) -> bool {
    let keeps_its_kind = (before.is_file() && after.is_file()) || (before.is_folder() && after.is_folder());
    !keeps_its_kind
}

fn damaged(path: &Path) -> Error {
    let message = format!("The copy of {} is damaged. The file's history may hold another version.", slashed(path));
    Error::new(ErrorCode::Storage, message)
}

pub(crate) fn changed_meanwhile(path: &Path) -> Error {
    Error::new(ErrorCode::StaleFile, format!("{} changed meanwhile, and was left as it is. Try again.", slashed(path)))
}
