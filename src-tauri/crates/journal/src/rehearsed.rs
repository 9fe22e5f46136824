//! What a command changed in an overlay of the workspace, as changes that can be applied to it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_base::{Error, ErrorCode, Result, now_ms};
use belay_workspace::tree::{Layer, Node};
use belay_workspace::{FileSystemService, Footprint};
use tokio_util::sync::CancellationToken;

use crate::arrival::{Arrival, Incoming, Way};
use crate::peek::found;
use crate::plan::database_of;
use crate::record::Look;
use crate::state::{Known, State};
use crate::{Author, Choices, Journal, Merge};

/// The workspace as a rehearsal began. An overlay is no snapshot, so only this tells what was saved meanwhile.
pub struct Outset {
    snapshot: BTreeMap<PathBuf, Known>,
    at_ms: i64,
}

pub struct Rehearsed {
    arrival: Arrival,
    began_ms: i64,
    /// It changed a file that has several names, outside a cache.
    pub parts_hard_links: bool,
    /// It made a pipe or a socket, which is not applied.
    pub has_special_files: bool,
}

impl Journal {
    pub fn outset(&self, cancel: &CancellationToken) -> Result<Outset> {
        self.wait_for_first_look(cancel)?;
        let at_ms = now_ms() as i64;
        self.after_look(&Look::looking(), cancel, |locked| {
            Ok(Outset { snapshot: locked.memory.snapshot.clone(), at_ms })
        })
    }

    /// `upper` is the overlay's upper folder, and must stay until the result is dropped.
    pub fn rehearsed(
        &self,
        outset: &Outset,
        upper: &Path,
        footprint: &Footprint,
        forbidden: &[PathBuf],
    ) -> Result<Rehearsed> {
        let layer = Layer::read(upper, &self.files).map_err(|error| Error::io("The rehearsal's files", &error))?;
        // It lies in Belay's home, and has nothing to hide.
        let source = Arc::new(FileSystemService::open(upper, &upper.with_file_name("work"))?);
        let mut sorter = Sorter { outset, source: &source, layer: &layer, footprint, caches: HashMap::new() };
        let changed = || layer.written.keys().chain(&layer.removed);
        let paths: BTreeSet<_> = changed().cloned().chain(changed().map(|path| database_of(path))).collect();
        let mut entries = Vec::new();
        for path in paths {
            let is_removed = layer.removed.contains(&path);
            let base = outset.state(&self.files, &path, is_removed);
            let theirs = match layer.written.get(&path) {
                Some(mode) => found(&source, &path).0.with_mode(Some(*mode)),
                None if is_removed => State::Absent,
                None => base.clone(),
            };
            let (mut way, bulk) = sorter.way_of(&path);
            if forbidden.iter().any(|closed| self.files.root().join(&path).starts_with(closed)) {
                way = Way::Forbidden;
            }
            entries.push(Incoming { way, bulk, ..Incoming::new(path, base, theirs) });
        }
        let parts_hard_links = layer.hard_linked.iter().any(|path| sorter.way_of(path).1.is_none());
        let arrival = Arrival { source: source.clone(), entries, keeps_hard_links: false };
        Ok(Rehearsed { arrival, began_ms: outset.at_ms, parts_hard_links, has_special_files: layer.has_special_files })
    }
}

impl Rehearsed {
    pub fn preview(&self, journal: &Journal) -> Result<Merge> {
        self.arrival.preview(journal, &Choices::default())
    }

    pub fn apply(&self, journal: &Journal, author: &Author, command: &str) -> Result<Merge> {
        let mut unmerged = Vec::new();
        let merge = self.arrival.bring(journal, &Choices::default(), author, Some(command), |all, _| {
            self.check_git(&journal.files)?;
            let is_theirs = |it: &&crate::arrival::Weighed| it.result.is_file() && it.result == it.incoming.theirs;
            unmerged.extend(all.iter().filter(is_theirs).map(|it| it.path().to_owned()));
            Ok(())
        })?;
        // Otherwise a build's output would look newer than a source that was saved after the rehearsal.
        for path in unmerged {
            let _ = journal.files.put_time_of(&self.arrival.source, &path);
        }
        Ok(merge)
    }

    /// Git decided by its branches as they were: that one can be deleted, or that an object is unused. No undo would
    /// bring those back.
    fn check_git(&self, files: &FileSystemService) -> Result<()> {
        const BRANCHES: [&str; 3] = ["refs/heads", "packed-refs", "HEAD"];
        const OTHER_USERS: [&str; 4] = ["refs", "logs", "worktrees", "index"];
        let mut relied_on = BTreeSet::new();
        for incoming in self.arrival.entries.iter().filter(|it| it.way == Way::Lasting && it.theirs != it.base) {
            let Some(git) = &incoming.bulk else { continue };
            let is_in = |name: &&str| incoming.path.starts_with(git.join(name));
            let prunes = incoming.theirs == State::Absent && is_in(&"objects");
            if prunes || BRANCHES.iter().any(is_in) {
                relied_on
                    .extend(BRANCHES.iter().chain(OTHER_USERS.iter().filter(|_| prunes)).map(|name| git.join(name)));
            }
        }
        while let Some(path) = relied_on.pop_last() {
            if files.stat(&path).is_some_and(|stat| stat.changed_ns / 1_000_000 > self.began_ms) {
                let message = "Nothing was applied: it changes git's branches or removes its objects, and the \
                               repository has changed since the rehearsal. Run the command again.";
                return Err(Error::new(ErrorCode::Conflict, message));
            }
            if matches!(files.node(&path), Some(Node::Folder { .. })) {
                relied_on.extend(files.entries(&path).unwrap_or_default());
            }
        }
        Ok(())
    }
}

impl Outset {
    /// A file that only has to go is not read.
    fn state(&self, files: &FileSystemService, path: &Path, is_removed: bool) -> State {
        let is_closed = |above: &Path| self.snapshot.get(above).is_some_and(|known| known.state.is_closed());
        let known = self.snapshot.get(path).filter(|_| !path.ancestors().any(is_closed));
        if let Some(known) = known.filter(|known| !matches!(known.state, State::Uncopied { .. })) {
            // A mere look leaves the entry of a file that it has no room for as it was.
            let is_outdated =
                files.stat(path).is_some_and(|now| self.is_before(now.changed_ns) && known.stat != Some(now));
            if known.state.hash().is_none() || known.stat.is_none() || !is_outdated {
                return known.state.clone();
            }
        } else if known.is_none() && !path.ancestors().any(is_closed) {
            return State::Absent;
        }
        match files.node(path) {
            Some(Node::File { stat, .. }) if !self.is_before(stat.changed_ns) => State::Closed,
            Some(Node::File { stat, .. }) if is_removed => State::Uncopied { stat },
            None if known.is_some() => State::Closed,
            _ => found(files, path).0,
        }
    }

    fn is_before(&self, time_ns: i64) -> bool {
        time_ns / 1_000_000 <= self.at_ms
    }
}

/// Gives each change the cover that it would have had in a real run.
struct Sorter<'a> {
    outset: &'a Outset,
    source: &'a FileSystemService,
    layer: &'a Layer,
    footprint: &'a Footprint,
    caches: HashMap<PathBuf, bool>,
}

impl Sorter<'_> {
    fn way_of(&mut self, path: &Path) -> (Way, Option<PathBuf>) {
        let mut outermost_first: Vec<_> = path.ancestors().filter(|above| *above != Path::new("")).collect();
        outermost_first.reverse();
        for above in outermost_first {
            if above.ends_with(".git") && (above != path || self.is_folder(above)) {
                let is_named = path.ancestors().any(|named| self.footprint.destroys.contains(named));
                let way = if is_named || self.layer.removed.contains(above) { Way::Undoable } else { Way::Lasting };
                return (way, Some(above.into()));
            }
            if self.is_cache(above) {
                let is_named = self.footprint.destroys.contains(path) && !self.is_folder(path);
                return if is_named { (Way::Undoable, None) } else { (Way::Direct, Some(above.into())) };
            }
        }
        (Way::Undoable, None)
    }

    fn is_folder(&self, path: &Path) -> bool {
        let was_folder = self.outset.snapshot.get(path).is_some_and(|known| known.state.is_folder());
        let holds_removed =
            self.layer.removed.range(path.to_owned()..).nth(1).is_some_and(|next| next.starts_with(path));
        was_folder || holds_removed || matches!(self.source.node(path), Some(Node::Folder { .. }))
    }

    fn is_cache(&mut self, path: &Path) -> bool {
        if let Some(known) = self.outset.snapshot.get(path) {
            return known.state == State::Cache;
        }
        let is_new_cache = || matches!(self.source.node(path), Some(Node::Folder { .. })) && self.source.is_cache(path);
        *self.caches.entry(path.into()).or_insert_with(is_new_cache)
    }
}
