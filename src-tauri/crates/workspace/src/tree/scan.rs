//! Looking at a whole workspace, or at just what the kernel says has changed since the last look.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use belay_base::{Error, Result};

use super::survey::{Folders, Survey};
use super::watch::InotifyQueue;
use super::{Identity, Node, View};
use crate::FileSystemService;
use crate::ignoring::Rules;
use crate::walk::Walk;

/// Each try takes watches from other programs for a moment.
const WATCH_AGAIN_AFTER: Duration = Duration::from_secs(600);

#[derive(Default)]
pub struct Scanner {
    watch: Option<InotifyQueue>,
    /// No watch tells when a folder above is moved, and another tree takes the path.
    watched_root: Option<Identity>,
    ran_out_of_watches: Option<Instant>,
    folders: Folders,
    /// A write through a file's other name is not reported for this one, so these are looked at every time.
    hard_linked: BTreeSet<PathBuf>,
    /// Folders that would be closed, were they not kept open.
    kept_open: BTreeSet<PathBuf>,
    /// What was only peeked at, and so is still news.
    peeked: Vec<PathBuf>,
}

/// What a scan sees besides the usual.
pub struct Sight<'a> {
    /// These are looked at, even in `.git`. In a cache, only files are.
    pub named: &'a BTreeSet<PathBuf>,
    /// Whether a folder stays open though it has become a cache. None closes all that have.
    pub keeps_open: Option<&'a (dyn Fn(&Path) -> bool + Sync)>,
    pub is_stopped: &'a (dyn Fn() -> bool + Sync),
}

pub struct Scan {
    /// What was looked at, each with all under it. The empty path is the whole workspace.
    pub roots: Vec<PathBuf>,
    /// What is there, sorted by path.
    pub nodes: Vec<(PathBuf, Node)>,
}

impl Scanner {
    /// Makes the next scan a whole one. A caller that drops a scan's result must call this.
    pub fn reset(&mut self) {
        let has_run_out = self.watch.as_ref().is_some_and(InotifyQueue::has_run_out);
        let lately = self.ran_out_of_watches.filter(|at| at.elapsed() < WATCH_AGAIN_AFTER);
        *self = Self { ran_out_of_watches: has_run_out.then(Instant::now).or(lately), ..Self::default() };
    }

    /// Fails rather than pass over a folder, unless it is one that the user may not list.
    pub fn scan(&mut self, files: &FileSystemService, sight: &Sight) -> Result<Scan> {
        let scan = self.try_scan(files, sight);
        if scan.is_err() {
            self.reset();
        }
        scan
    }

    /// A scan whose result may be dropped, since the next one covers the same paths.
    pub fn peek(&mut self, files: &FileSystemService, sight: &Sight) -> Result<Scan> {
        let scan = self.scan(files, sight)?;
        self.peeked.clone_from(&scan.roots);
        Ok(scan)
    }

    fn try_scan(&mut self, files: &FileSystemService, sight: &Sight) -> Result<Scan> {
        let root = files.root();
        let held = files.hold_root();
        let (folder, identity) = held.held()?;
        if self.watched_root != Some(*identity) {
            self.reset();
        }
        let roots = self.roots(root, sight);
        self.watched_root = Some(*identity);
        let is_whole = roots == [PathBuf::new()];
        let was_hard_linked = std::mem::take(&mut self.hard_linked);
        let survey = Survey::new(files, self.watch.as_ref(), &self.folders, sight);
        let walk = Walk { base: root, home: &files.home, visitor: &survey };
        if is_whole {
            walk.run(folder, Path::new(""));
        } else {
            visit(files, &walk, roots.iter().filter(|path| !survey.is_hidden(path)));
        }
        visit(files, &walk, survey.named_but_unseen().iter());

        let found = survey.finish()?;
        self.kept_open.extend(found.kept_open);
        self.hard_linked.extend(found.hard_linked);
        // A new link's other name may be anywhere, and gets no event of its own.
        if !is_whole && !self.hard_linked.is_subset(&was_hard_linked) {
            self.reset();
            return self.try_scan(files, sight);
        }
        if (sight.is_stopped)() {
            return Err(Error::cancelled());
        }
        if found.unlisted.contains(Path::new("")) {
            return Err(Error::io(root.display(), &std::io::ErrorKind::PermissionDenied.into()));
        }
        let mut nodes = found.nodes;
        for (path, node) in &mut nodes {
            if let Node::Folder { view, .. } = node
                && found.unlisted.contains(path)
            {
                *view = View::Unreadable;
            }
        }
        nodes.sort_unstable_by(|one, other| one.0.cmp(&other.0));
        nodes.dedup_by(|one, other| one.0 == other.0);
        Ok(Scan { roots, nodes })
    }

    fn roots(&mut self, root: &Path, sight: &Sight) -> Vec<PathBuf> {
        let changes_rules = |path: &PathBuf| path.ends_with(".gitignore") || path.ends_with(".git");
        let changed =
            self.watch.as_ref().and_then(InotifyQueue::changed).filter(|paths| !paths.iter().any(changes_rules));
        let changed = changed.filter(|_| self.peeked != [PathBuf::new()]);
        let Some(mut paths) = changed else {
            self.reset();
            if self.ran_out_of_watches.is_none() {
                self.watch = InotifyQueue::new(root);
            }
            return vec![PathBuf::new()];
        };
        paths.extend(self.hard_linked.iter().chain(sight.named).cloned());
        paths.extend(self.peeked.drain(..));
        if sight.keeps_open.is_none() {
            paths.append(&mut self.kept_open);
        }
        let mut outermost: Vec<_> = paths.into_iter().collect();
        outermost.dedup_by(|inner, outer| inner.starts_with(outer));
        outermost
    }
}

/// Visits each path, and what is under it.
fn visit<'p>(files: &FileSystemService, walk: &Walk<Survey>, paths: impl Iterator<Item = &'p PathBuf>) {
    let mut rules: Option<(&Path, Rules)> = None;
    for path in paths {
        let parent = path.parent().unwrap_or(Path::new(""));
        let found = files.parent(path, false).and_then(|(folder, name)| {
            let metadata = folder.symlink_metadata(name)?;
            Ok((folder, name, metadata))
        });
        let (folder, name, metadata) = match found {
            Ok(found) => found,
            Err(error) => {
                walk.visitor.missed(path, &error);
                continue;
            }
        };
        rules.take_if(|(known, _)| *known != parent);
        let (_, rules) = rules.get_or_insert_with(|| {
            let full = files.root().join(parent);
            (parent, Rules::above(&full).entering(&full, |name| full.join(name).exists()))
        });
        walk.run_entry(&folder, parent, name.as_os_str(), metadata.file_type(), rules);
    }
}
