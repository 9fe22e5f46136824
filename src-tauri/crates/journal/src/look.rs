//! Bringing the snapshot up to date, and deciding whose doing each difference is.

use std::collections::{HashMap, HashSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use belay_base::Result;
use belay_workspace::tree::{Node, Scan, Scanner};

use crate::copies::{Copied, Wanted, next_batch, read_batch};
use crate::database::Lock;
use crate::journal::Session;
use crate::state::{Change, Inode, Known, State, path_bytes};
use crate::store::Kind;

/// Ignored files up to this size are covered, for the likes of `.env`.
const MAX_IGNORED_FILE_BYTES: u64 = 1_000_000;
const FILE_CLOCK_LAG_MS: i64 = 20;

impl Session<'_> {
    /// If the transaction around this fails, the caller must reset `scanner`.
    pub fn look(&mut self, scanner: &mut Scanner) -> Result<()> {
        let scan = scanner.scan(self.files, &|| false)?;
        self.take_in(scan)
    }

    pub fn take_in(&mut self, scan: Scan) -> Result<()> {
        let present: HashSet<_> = scan.nodes.iter().map(|(path, _)| path.as_path()).collect();
        let under = |root: &PathBuf| {
            let from_root = self.memory.snapshot.range::<Path, _>((Bound::Included(root.as_path()), Bound::Unbounded));
            from_root.map(|(path, _)| path).take_while(|path| path.starts_with(root)).collect::<Vec<_>>()
        };
        let gone =
            scan.roots.iter().flat_map(under).filter(|path| !present.contains(path.as_path())).cloned().collect();
        let changes = self.absorb(&scan.nodes, gone)?;
        self.attribute(changes, true)
    }

    /// Looks at these paths alone.
    pub fn look_at<'p>(&mut self, paths: impl Iterator<Item = &'p PathBuf>) -> Result<()> {
        let changes = self.absorb_paths(paths)?;
        self.attribute(changes, false)
    }

    /// Takes what is at these paths into the snapshot, as nobody's doing, and gives the differences.
    pub fn absorb_paths<'p>(&mut self, paths: impl Iterator<Item = &'p PathBuf>) -> Result<Vec<Change>> {
        let (mut nodes, mut gone) = (Vec::new(), Vec::new());
        for path in paths.collect::<std::collections::BTreeSet<_>>() {
            match self.files.node(path) {
                Some(Node::Folder { .. }) if self.state(path) == State::Closed => {}
                Some(node) => nodes.push((path.clone(), node)),
                None => gone.extend(self.memory.snapshot.contains_key(path).then(|| path.clone())),
            }
        }
        self.absorb(&nodes, gone)
    }

    /// As of the last look.
    pub fn state(&self, path: &Path) -> State {
        self.memory.snapshot.get(path).map_or(State::Absent, |known| known.state.clone())
    }

    /// The files among `nodes` that should be copied, smallest first.
    pub fn wanted(&self, nodes: &[(PathBuf, Node)]) -> Vec<Wanted> {
        let wanted = nodes.iter().filter_map(|(path, node)| {
            let Node::File { stat, ignored, .. } = node else { return None };
            let limit = self.limits.max_file_bytes.min(if *ignored { MAX_IGNORED_FILE_BYTES } else { u64::MAX });
            let known = self.memory.snapshot.get(path).filter(|known| known.stat == Some(*stat));
            let lacks_copy = known.is_none_or(|known| known.state.hash().is_none());
            (lacks_copy && stat.size <= limit).then(|| Wanted { path: path.clone(), stat: *stat })
        });
        let mut wanted: Vec<_> = wanted.collect();
        wanted.sort_by_key(|file| file.stat.size);
        wanted
    }

    /// `nodes` are sorted by path.
    fn absorb(&mut self, nodes: &[(PathBuf, Node)], gone: Vec<PathBuf>) -> Result<Vec<Change>> {
        let copied = self.copy(self.wanted(nodes))?;
        let snapshot = &self.memory.snapshot;
        let now = nodes.iter().map(|(path, node)| (path, known(node, snapshot.get(path), copied.get(path))));
        let differing =
            now.filter(|(path, now)| snapshot.get(*path) != Some(now)).map(|(path, now)| (path.clone(), Some(now)));
        let updates: Vec<_> = differing.chain(gone.into_iter().map(|path| (path, None))).collect();
        if updates.is_empty() {
            return Ok(Vec::new());
        }
        let is_closed = |known: Option<&Known>| known.is_some_and(|known| known.state == State::Closed);
        let closing: HashSet<_> =
            updates.iter().filter(|(_, now)| is_closed(now.as_ref())).map(|(path, _)| path.as_path()).collect();
        let in_view = |path: &Path| {
            !path.ancestors().skip(1).any(|above| closing.contains(above) || is_closed(snapshot.get(above)))
        };
        let node = |path| nodes.binary_search_by_key(&path, |(path, _)| path).ok().map(|at| &nodes[at].1);
        let changes = updates.iter().filter(|(path, _)| in_view(path));
        let changes =
            changes.filter_map(|(path, now)| difference(path, snapshot.get(path), now.as_ref(), node(path))).collect();

        self.memory.generation = Some(self.store().update_snapshot(&updates)?);
        for (path, now) in updates {
            let uncovered = |known: &Option<Known>| {
                known.as_ref().is_some_and(|known| matches!(known.state, State::Closed | State::Uncopied { .. }))
            };
            self.memory.coverage_changed |= uncovered(&now);
            let old = match now {
                Some(now) => self.memory.snapshot.insert(path, now),
                None => self.memory.snapshot.remove(&path),
            };
            self.memory.coverage_changed |= uncovered(&old);
        }
        Ok(changes)
    }

    fn copy(&mut self, wanted: Vec<Wanted>) -> Result<HashMap<PathBuf, Copied>> {
        let (mut copied, mut left) = (HashMap::new(), Vec::new());
        let is_news =
            |file: &Wanted| self.memory.snapshot.get(&file.path).is_none_or(|known| known.stat != Some(file.stat));
        let ready_made =
            |file: &Wanted| self.memory.ready_made.get(&file.path).filter(|made| made.stat == Some(file.stat));
        for file in wanted {
            match ready_made(&file) {
                Some(made) if self.store().has_copy(&made.hash)? => drop(copied.insert(file.path, made.clone())),
                _ => left.push(file),
            }
        }
        let size = |files: &mut dyn Iterator<Item = &Wanted>| files.map(|file| file.stat.size).sum::<u64>();
        let (all, news) = (size(&mut left.iter()), size(&mut left.iter().filter(|file| is_news(file))));
        let (budget, mut left) = (self.room_for(all, news, !copied.is_empty())?, left.as_slice());
        while let batch @ [_, ..] = next_batch(&mut left, budget.saturating_sub(self.store().used_bytes()?)) {
            for (path, made, copy) in read_batch(self.files, batch, self.limits.max_file_bytes) {
                self.store().add_copy(&copy)?;
                copied.insert(path, made);
            }
        }
        Ok(copied)
    }

    /// Makes room for files of `all` bytes, of which `news` have just changed, and gives the use to stay under.
    /// History gives way to them, but not to a folder that is too large as a whole.
    fn room_for(&self, all: u64, news: u64, has_ready_made: bool) -> Result<u64> {
        let (store, budget, share) = (self.store(), self.limits.budget_bytes, self.limits.for_snapshot());
        let used = store.used_bytes()?;
        if all == 0 || used + all <= share {
            return Ok(budget);
        }
        // Ready-made copies are in no snapshot yet, so pruning would take them first.
        let pinned = if has_ready_made { used } else { store.snapshot_bytes()? };
        let allowed = share.saturating_sub(pinned).max(news.min(budget / 8));
        if !has_ready_made && allowed > 0 {
            store.make_room(allowed.min(all), budget)?;
        }
        Ok(budget.min(store.used_bytes()? + allowed))
    }

    /// Changes are a command's if it alone was running, uncertain if more was, and else the user's.
    /// After a `whole` look, nothing more can be the doing of a command whose process has died.
    fn attribute(&mut self, mut changes: Vec<Change>, whole: bool) -> Result<()> {
        let running: Vec<_> = self.store().open_actions()?.into_iter().filter(|action| !action.kind.writes()).collect();
        let saved = changes.iter().filter(|change| change.before.hash().is_some() && !running.is_empty());
        let (hashes, inodes): (HashSet<_>, HashSet<_>) = saved
            .map(|change| (change.before.hash().map(String::from), change.before.inode().filter(|inode| *inode > 0)))
            .unzip();
        let is_from_elsewhere = |Change { before, after, .. }: &Change| {
            before.inode() != after.inode()
                && !hashes.contains(&after.hash().map(String::from))
                && !inodes.contains(&after.inode())
        };
        for action in &running {
            let mark = self.journal.running_mark(action.id);
            let is_dead = Lock::try_take(&mark)?.is_some();
            let alone = running.len() == 1 && action.kind == Kind::Command && !is_dead;
            for change in &mut changes {
                // A file that is new here but older than the command was moved in from where the journal has no copy.
                // Undo could not move it back, only remove it.
                let is_old =
                    || self.files.born_ms(&change.path).is_some_and(|born| born + FILE_CLOCK_LAG_MS < action.at);
                change.uncertain = !alone || (is_from_elsewhere(change) && is_old());
                change.turn_id.clone_from(&action.turn_id);
                self.store().add_change(action.id, change)?;
            }
            if is_dead && whole {
                self.store().close_action(action.id)?;
                let _ = std::fs::remove_file(mark);
            }
        }
        Ok(())
    }
}

fn known(node: &Node, old: Option<&Known>, copied: Option<&Copied>) -> Known {
    let state = match node {
        Node::File { stat, mode, .. } => {
            return match (copied, old.filter(|old| old.stat == Some(*stat))) {
                (Some(copied), _) => Known {
                    state: State::File { hash: copied.hash.clone(), mode: *mode, inode: Inode(stat.inode) },
                    stat: copied.stat,
                },
                (None, Some(old)) => Known { state: old.state.with_mode(Some(*mode)), stat: old.stat },
                (None, None) => Known { state: State::Uncopied { stat: *stat }, stat: Some(*stat) },
            };
        }
        Node::Folder { mode } => State::Folder { mode: *mode },
        Node::Link { target } => State::Link { target: path_bytes(target).into() },
        Node::Closed => State::Closed,
    };
    Known { state, stat: None }
}

/// None where only the journal's view of the path has changed.
fn difference(path: &Path, old: Option<&Known>, now: Option<&Known>, node: Option<&Node>) -> Option<Change> {
    let [before, after] = [old, now].map(|known| known.map_or(State::Absent, |known| known.state.clone()));
    let is_none = match (&before, &after) {
        (State::Absent | State::Folder { .. }, State::Closed) | (State::Closed, State::Folder { .. }) => true,
        // The sandbox puts an empty one there while a command runs.
        (State::Absent, State::Folder { .. }) | (State::Folder { .. }, State::Absent) => path == Path::new(".belay"),
        (State::Uncopied { stat }, _) => matches!(node, Some(Node::File { stat: now, .. }) if now == stat),
        _ => before == after,
    };
    (!is_none).then(|| Change::new(path.into(), before, after))
}
