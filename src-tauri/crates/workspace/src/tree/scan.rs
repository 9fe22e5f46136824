//! Looking at a whole workspace, or at just what the kernel says has changed since the last look.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use belay_base::{Error, Result};
use cap_std::fs::Dir;
use parking_lot::Mutex;

use super::watch::Watch;
use super::{Node, has_other_names, node_in};
use crate::FileSystemService;
use crate::ignoring::Rules;
use crate::walk::{Entry, Visitor, Walk};

/// Folders that come after this many entries stay closed.
const MAX_ENTRIES: usize = 1_000_000;

#[derive(Default)]
pub struct Scanner {
    watch: Option<Watch>,
    /// A write through a file's other name is not reported for this one, so these are looked at every time.
    hard_linked: BTreeSet<PathBuf>,
}

pub struct Scan {
    /// What was looked at, each with all under it. The empty path is the whole workspace.
    pub roots: Vec<PathBuf>,
    /// What is there, sorted by path.
    pub nodes: Vec<(PathBuf, Node)>,
}

struct Scanning<'a> {
    watch: Option<&'a Watch>,
    is_stopped: &'a (dyn Fn() -> bool + Sync),
    count: AtomicUsize,
    nodes: Mutex<Vec<(PathBuf, Node)>>,
    hard_linked: Mutex<Vec<PathBuf>>,
    unlisted: Mutex<BTreeSet<PathBuf>>,
}

impl Scanner {
    /// Makes the next scan a whole one. A caller that drops a scan's result must call this.
    pub fn reset(&mut self) {
        *self = Self::default();
    }

    pub fn scan(&mut self, files: &FileSystemService, is_stopped: &(dyn Fn() -> bool + Sync)) -> Result<Scan> {
        let root = files.root();
        let folder = Dir::open_ambient_dir(root, cap_std::ambient_authority())
            .map_err(|error| Error::io(root.display(), &error))?;
        let changed = self.watch.as_ref().and_then(Watch::changed);
        let changed =
            changed.filter(|paths| !paths.iter().any(|path| path.ends_with(".gitignore") || path.ends_with(".git")));
        let roots = match changed {
            Some(paths) => outermost(paths.into_iter().chain(self.hard_linked.clone()).collect()),
            None => {
                *self = Self { watch: Watch::new(root), hard_linked: BTreeSet::new() };
                vec![PathBuf::new()]
            }
        };
        let was_hard_linked = std::mem::take(&mut self.hard_linked);
        let (count, nodes, hard_linked, unlisted) = Default::default();
        let scanning = Scanning { watch: self.watch.as_ref(), is_stopped, count, nodes, hard_linked, unlisted };
        let walk = Walk { base: root, home: &files.home, visitor: &scanning };
        let mut rules: Option<(&Path, Rules)> = None;
        for path in &roots {
            let Some(parent) = path.parent() else {
                walk.run(&folder, path);
                continue;
            };
            let Ok((folder, name)) = files.parent(path, false) else { continue };
            let Ok(metadata) = folder.symlink_metadata(name) else { continue };
            rules.take_if(|(known, _)| *known != parent);
            let (_, rules) = rules.get_or_insert_with(|| {
                let full = root.join(parent);
                (parent, Rules::above(&full).entering(&full, |name| full.join(name).exists()))
            });
            walk.run_entry(&folder, parent, name.as_os_str(), metadata.file_type(), rules);
        }
        let (mut nodes, unlisted) = (scanning.nodes.into_inner(), scanning.unlisted.into_inner());
        self.hard_linked.extend(scanning.hard_linked.into_inner());
        // A new link's other name may be anywhere, and gets no event of its own.
        if roots != [PathBuf::new()] && !self.hard_linked.is_subset(&was_hard_linked) {
            self.reset();
            return self.scan(files, is_stopped);
        }
        if is_stopped() || unlisted.contains(Path::new("")) {
            self.reset();
            let denied = || Error::io(root.display(), &std::io::ErrorKind::PermissionDenied.into());
            return Err(if is_stopped() { Error::cancelled() } else { denied() });
        }
        nodes.iter_mut().filter(|(path, _)| unlisted.contains(path)).for_each(|(_, node)| *node = Node::Closed);
        nodes.sort_unstable_by(|one, other| one.0.cmp(&other.0));
        Ok(Scan { roots, nodes })
    }
}

fn outermost(paths: BTreeSet<PathBuf>) -> Vec<PathBuf> {
    let mut paths: Vec<_> = paths.into_iter().collect();
    paths.dedup_by(|inner, outer| inner.starts_with(outer));
    paths
}

impl Visitor for Scanning<'_> {
    fn visit(&self, entry: &Entry) -> bool {
        let Ok(metadata) = entry.folder.symlink_metadata(entry.name) else {
            // Unless it has just gone, its folder lets names be listed but not looked at.
            if entry.full.try_exists().is_err() {
                self.nodes.lock().push((entry.path.into(), Node::Closed));
            }
            return false;
        };
        let too_many = self.count.fetch_add(1, Relaxed) > MAX_ENTRIES && metadata.is_dir();
        let ignored = too_many || entry.rules.ignores(entry.full, metadata.is_dir());
        let node = if entry.name == ".git" {
            Some(Node::Closed)
        } else {
            node_in(entry.folder, entry.name.as_ref(), &metadata, ignored)
        };
        let descends = matches!(node, Some(Node::Folder { .. })) && !(self.is_stopped)();
        // Watched before it is listed, so that nothing falls between the two.
        if let Some(watch) = self.watch.filter(|_| descends) {
            watch.add(entry.path);
        }
        if has_other_names(&metadata) {
            self.hard_linked.lock().push(entry.path.into());
        }
        self.nodes.lock().extend(node.map(|node| (entry.path.into(), node)));
        descends
    }

    fn failed(&self, path: &Path) {
        self.unlisted.lock().insert(path.into());
    }
}
