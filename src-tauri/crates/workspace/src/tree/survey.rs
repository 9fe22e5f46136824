//! What a scan makes of each entry: how much a file matters, and whether a folder is looked into.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use belay_base::{Error, ErrorCode, Result};
use parking_lot::{Mutex, RwLock};

use super::tracked::Tracked;
use super::watch::InotifyQueue;
use super::{Node, Rank, Sight, View, has_other_names, node_in, remade};
use crate::walk::{Entry, Visitor};
use crate::{FileSystemService, slashed};

/// Folders that come after this many entries stay closed. Ignored entries are counted apart.
const MAX_ENTRIES: usize = 1_000_000;
const MAX_IGNORED_ENTRIES: usize = 200_000;
/// No setting leaves a smaller file uncovered, so git need not be asked about it.
const SMALL_FILE_BYTES: u64 = 1_000_000;

/// What earlier scans learned of the folders.
#[derive(Default)]
pub(super) struct Folders {
    known: RwLock<HashMap<PathBuf, Folder>>,
    tracked: Tracked,
}

#[derive(Clone, Default)]
struct Folder {
    is_ignored: bool,
    /// It is open only for what git tracks in it.
    is_cache: bool,
    is_closed: bool,
    /// The nearest folder that holds `.git`.
    repository: Option<PathBuf>,
}

pub(super) struct Survey<'a> {
    files: &'a FileSystemService,
    watch: Option<&'a InotifyQueue>,
    folders: &'a Folders,
    sight: &'a Sight<'a>,
    entries: AtomicUsize,
    ignored_entries: AtomicUsize,
    found: Mutex<Found>,
}

#[derive(Default)]
pub(super) struct Found {
    pub nodes: Vec<(PathBuf, Node)>,
    pub hard_linked: Vec<PathBuf>,
    pub kept_open: Vec<PathBuf>,
    pub unlisted: BTreeSet<PathBuf>,
    failure: Option<Error>,
}

impl<'a> Survey<'a> {
    pub fn new(
        files: &'a FileSystemService,
        watch: Option<&'a InotifyQueue>,
        folders: &'a Folders,
        sight: &'a Sight,
    ) -> Self {
        folders.tracked.doubt();
        let root = Folder { repository: files.repository_root().map(Into::into), ..Folder::default() };
        folders.known.write().insert(PathBuf::new(), root);
        let (entries, ignored_entries, found) = Default::default();
        Self { files, watch, folders, sight, entries, ignored_entries, found }
    }

    pub fn finish(self) -> Result<Found> {
        let mut found = self.found.into_inner();
        found.failure.take().map_or(Ok(found), Err)
    }

    /// Whether `path` is in a folder that is not looked into.
    pub fn is_hidden(&self, path: &Path) -> bool {
        let known = self.folders.known.read();
        path.ancestors().skip(1).any(|above| known.get(above).is_some_and(|folder| folder.is_closed))
    }

    /// The named paths that a closed folder has hidden, other than the folders of a cache.
    pub fn named_but_unseen(&self) -> Vec<PathBuf> {
        let hidden: Vec<_> = self.sight.named.iter().filter(|path| self.is_hidden(path)).collect();
        if hidden.is_empty() {
            return Vec::new();
        }
        let found = self.found.lock();
        let seen: HashSet<_> = found.nodes.iter().map(|(path, _)| path).collect();
        let is_wanted = |path: &Path| is_in_git(path) || !self.files.root().join(path).is_dir();
        hidden.into_iter().filter(|path| !seen.contains(path) && is_wanted(path)).cloned().collect()
    }

    /// `path` could not be looked at. Where the user may not, that is the state of its folder, and no failure.
    pub fn missed(&self, path: &Path, error: &io::Error) {
        let is_behind_link = || path.ancestors().any(|above| self.files.root().join(above).is_symlink());
        match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => {}
            ErrorKind::PermissionDenied => self.found.lock().nodes.push((path.into(), Node::Unknown)),
            _ if is_behind_link() => {}
            _ => {
                let message = format!(
                    "Undo can't look at {}: {error}. Nothing runs without it. Mend that, then try again.",
                    slashed(path)
                );
                self.found.lock().failure = Some(Error::new(ErrorCode::Io, message));
            }
        }
    }

    fn is_tracked(&self, parent: &Folder, entry: &Entry) -> bool {
        parent.repository.as_ref().is_some_and(|holder| self.folders.tracked.has(holder, entry.full))
    }

    fn is_named(&self, path: &Path) -> bool {
        !self.sight.named.is_empty() && path.ancestors().any(|above| self.sight.named.contains(above))
    }

    /// Gives how the folder is seen, and whether to walk into it.
    fn enter(&self, entry: &Entry, parent: &Folder, is_ignored: bool, is_past_limit: bool) -> (View, bool) {
        let in_git = is_in_git(entry.path);
        let is_cache = !in_git && (parent.is_cache || remade::is_cache(entry.full));
        let mut view = match entry.name {
            name if name == ".git" => View::Closed,
            _ if is_cache && !self.is_tracked(parent, entry) => View::Cache,
            _ if is_past_limit && !self.is_named(entry.path) => View::Closed,
            _ => View::Open,
        };
        let is_kept_open =
            view != View::Open && !in_git && self.sight.keeps_open.is_some_and(|keeps_open| keeps_open(entry.path));
        if is_kept_open {
            self.found.lock().kept_open.push(entry.path.into());
            view = View::Open;
        }
        let descends = (view == View::Open || (in_git && self.is_named(entry.path))) && !(self.sight.is_stopped)();
        let has_repository = descends && entry.full.join(".git").symlink_metadata().is_ok();
        let folder = Folder {
            is_ignored,
            is_cache: is_cache && !is_kept_open,
            is_closed: view != View::Open,
            repository: if has_repository { Some(entry.full.into()) } else { parent.repository.clone() },
        };
        self.folders.known.write().insert(entry.path.into(), folder);
        // Watched before it is listed, so that nothing falls between the two.
        if let Some(watch) = self.watch.filter(|_| descends && !in_git) {
            watch.add(entry.path);
        }
        (view, descends)
    }
}

impl Visitor for Survey<'_> {
    fn visit(&self, entry: &Entry) -> bool {
        let metadata = match entry.folder.symlink_metadata(entry.name) {
            Ok(metadata) => metadata,
            Err(error) => {
                self.missed(entry.path, &error);
                return false;
            }
        };
        let parent = entry.path.parent().and_then(|parent| self.folders.known.read().get(parent).cloned());
        let parent = parent.unwrap_or_default();
        let is_ignored = parent.is_ignored || parent.is_cache || entry.rules.ignores(entry.full, metadata.is_dir());
        let is_past_limit = match is_ignored {
            true => self.ignored_entries.fetch_add(1, Relaxed) > MAX_IGNORED_ENTRIES,
            false => self.entries.fetch_add(1, Relaxed) > MAX_ENTRIES,
        };
        let Some(mut node) = node_in(entry.folder, entry.name.as_ref(), &metadata) else { return false };
        let mut descends = false;
        match &mut node {
            Node::Folder { view, .. } => (*view, descends) = self.enter(entry, &parent, is_ignored, is_past_limit),
            Node::File { stat, rank, .. } if is_ignored || stat.size > SMALL_FILE_BYTES => {
                if self.is_tracked(&parent, entry) {
                    *rank = Rank::Tracked;
                } else if is_ignored {
                    *rank = Rank::Ignored;
                }
            }
            _ => {}
        }
        let mut found = self.found.lock();
        if has_other_names(&metadata) && !is_in_git(entry.path) {
            found.hard_linked.push(entry.path.into());
        }
        found.nodes.push((entry.path.into(), node));
        descends
    }

    fn failed(&self, path: &Path) {
        self.found.lock().unlisted.insert(path.into());
    }

    fn failed_with(&self, path: &Path, error: &io::Error) {
        if error.kind() == ErrorKind::PermissionDenied { self.failed(path) } else { self.missed(path, error) }
    }
}

fn is_in_git(path: &Path) -> bool {
    path.iter().any(|name| name == ".git")
}
