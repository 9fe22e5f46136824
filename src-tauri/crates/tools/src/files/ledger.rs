//! What a chat's model knows of each file, and whether that is still true.

use std::collections::BTreeMap;
use std::path::Path;

use belay_workspace::tree::Stat;
use belay_workspace::{FileSystemService, Place};
use parking_lot::Mutex;

use super::seen::{Extent, Seen};

/// Rebuilt from the chat's log by [`Ledger::note`]. Only hashes decide; a stat just spares taking one.
#[derive(Default)]
pub struct Ledger {
    files: Mutex<BTreeMap<String, Known>>,
    /// Apart from the reads: a search touches hundreds of files, whose later changes are no news to the model.
    searched: Mutex<BTreeMap<String, Seen>>,
}

#[derive(Clone)]
struct Known {
    seen: Seen,
    /// The content of which the model last heard: by a read, or by being told that the file changed.
    heard: Option<String>,
    /// The file's hash when it had this stat.
    looked: Option<(Stat, Option<String>)>,
}

/// The files that were as the model knew them, at one moment.
pub struct Fresh(Vec<Seen>);

impl Ledger {
    pub fn note(&self, seen: &[Seen]) {
        let mut files = self.files.lock();
        for mut seen in seen.iter().cloned() {
            if seen.extent.is_searched() {
                self.note_search(seen);
                continue;
            }
            if let Some(Known { seen: earlier, .. }) = files.remove(&seen.path)
                && (&earlier.hash, &earlier.encoding) == (&seen.hash, &seen.encoding)
            {
                seen.extent = earlier.extent.and(&seen.extent);
                seen.is_settled |= earlier.is_settled;
            }
            if seen.hash.is_some() {
                files.insert(seen.path.clone(), Known { heard: seen.hash.clone(), looked: None, seen });
            }
        }
    }

    fn note_search(&self, mut seen: Seen) {
        let mut searched = self.searched.lock();
        if let Some(earlier) = searched.remove(&seen.path).filter(|earlier| earlier.hash == seen.hash) {
            seen.extent = earlier.extent.and(&seen.extent);
            seen.encoding = seen.encoding.or(earlier.encoding);
            seen.is_settled |= earlier.is_settled;
        }
        searched.insert(seen.path.clone(), seen);
    }

    /// Taken before a command, for [`Self::changed_since`].
    pub fn fresh(&self, files: &FileSystemService) -> Fresh {
        Fresh(self.all().into_iter().filter(|seen| self.hash_now(files, &seen.path) == seen.hash).collect())
    }

    /// What a command rewrote. Edits that match exactly still apply to these files; an overwrite needs a new read.
    pub fn changed_since(&self, files: &FileSystemService, fresh: Fresh) -> Vec<Seen> {
        let rewritten = |seen: Seen| {
            let hash = Some(self.hash_now(files, &seen.path)).filter(|hash| *hash != seen.hash)?;
            let encoding =
                place(files, &seen.path).and_then(|place| files.encoding_now(&place, seen.encoding.as_ref()?));
            let is_settled = seen.is_settled && encoding == seen.encoding.as_deref();
            Some(Seen {
                path: seen.path,
                hash,
                extent: Extent::Rewritten,
                encoding: encoding.map(Into::into),
                is_settled,
            })
        };
        fresh.0.into_iter().filter_map(rewritten).collect()
    }

    /// The files that someone else changed since they were read. Each change is given once.
    pub fn newly_stale(&self, files: &FileSystemService) -> Vec<String> {
        let is_news = |seen: &Seen| {
            let now = self.hash_now(files, &seen.path);
            let heard = self.files.lock().get_mut(&seen.path).map(|it| std::mem::replace(&mut it.heard, now.clone()));
            now != seen.hash && heard.is_some_and(|heard| heard != now)
        };
        self.maybe_changed(files).into_iter().filter(is_news).map(|seen| seen.path).collect()
    }

    /// What the model now knows of these files' changes, to be logged.
    pub fn heard(&self, paths: &[String]) -> Vec<(String, Option<String>)> {
        let files = self.files.lock();
        paths.iter().filter_map(|path| Some((path.clone(), files.get(path)?.heard.clone()))).collect()
    }

    pub fn note_heard(&self, heard: Vec<(String, Option<String>)>) {
        for (path, hash) in heard {
            self.files.lock().entry(path).and_modify(|known| known.heard = hash);
        }
    }

    /// For when the files' text has left the model's window: edits still apply, an overwrite needs a new read.
    pub fn forget_whole(&self) {
        for known in self.files.lock().values_mut().filter(|known| known.seen.extent != Extent::Rewritten) {
            known.seen.extent = Extent::SOME;
        }
    }

    /// The model has all of this file, as it is now.
    pub fn has_whole(&self, files: &FileSystemService, path: &str) -> bool {
        self.get(path).is_some_and(|seen| seen.extent.is_whole() && seen.hash == self.hash_now(files, path))
    }

    pub(super) fn get(&self, path: &str) -> Option<Seen> {
        self.files.lock().get(path).map(|known| known.seen.clone())
    }

    /// The file's last read, unless only a search has shown it as it is now. `hash_now` is called only if that matters.
    pub(super) fn read_or_searched(&self, path: &str, hash_now: impl FnOnce() -> Option<String>) -> Option<Seen> {
        let read = self.get(path);
        let Some(searched) = self.searched.lock().get(path).cloned() else { return read };
        let is_newer = read.as_ref().is_none_or(|read| read.hash != searched.hash) && searched.hash == hash_now();
        if is_newer { Some(searched) } else { read }
    }

    /// This comes before every request, so a file that is as the model last heard costs one stat and no copy.
    fn maybe_changed(&self, files: &FileSystemService) -> Vec<Seen> {
        let is_as_heard = |known: &Known| match &known.looked {
            Some((stat, hash)) => *hash == known.heard && files.stat(Path::new(&known.seen.path)) == Some(*stat),
            None => false,
        };
        self.files.lock().values().filter(|known| !is_as_heard(known)).map(|known| known.seen.clone()).collect()
    }

    fn all(&self) -> Vec<Seen> {
        self.files.lock().values().map(|known| known.seen.clone()).collect()
    }

    fn hash_now(&self, files: &FileSystemService, path: &str) -> Option<String> {
        let stat = files.stat(Path::new(path))?;
        let looked = self.files.lock().get(path).and_then(|known| known.looked.clone());
        if let Some((_, hash)) = looked.filter(|(earlier, _)| *earlier == stat) {
            return hash;
        }
        let settled = !stat.is_recent();
        let hash = place(files, path).and_then(|place| files.hash_of(&place));
        if let Some(known) = self.files.lock().get_mut(path) {
            known.looked = settled.then(|| (stat, hash.clone()));
        }
        hash
    }
}

/// None if the name has become a link: what it leads to was never read.
fn place(files: &FileSystemService, path: &str) -> Option<Place> {
    files.readable(&format!("./{path}")).ok().filter(|place| place.name() == path)
}
