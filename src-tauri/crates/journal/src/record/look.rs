//! Bringing the snapshot up to date, and finding the changes in that.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use belay_base::{Result, now_ms};
use belay_workspace::Footprint;
use belay_workspace::tree::{Node, Scan, Scanner, Sight, Stat, View};

use super::{Author, NEW_FOLDER_MODE};
use crate::copies::Copied;
use crate::journal::{LockedJournal, Memory};
use crate::state::{Change, Inode, Known, State, path_bytes};

/// Why the journal looks, which decides what it may copy and prune.
#[derive(Clone)]
pub(crate) struct Look {
    pub purpose: Purpose,
    /// What the command that is about to run would destroy.
    pub named: BTreeSet<PathBuf>,
    /// It would destroy more, which its text does not tell.
    pub is_sweeping: bool,
    pub turn_id: Option<String>,
    pub starts_command: bool,
    /// When it was asked for. The wait for the lock is no part of a command's time.
    pub at: i64,
    /// The copies of what a moved folder has replaced. Nothing that is stored names them until the look is over.
    pub replaced: HashSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// To answer a question. It uses only the room that is free.
    Looking,
    /// Around a command. Only this prunes.
    Recording,
    /// Before Belay writes over these very paths, or after. No file is too large.
    Saving,
}

impl Look {
    pub fn looking() -> Self {
        Self::new(Purpose::Looking)
    }

    pub fn before(author: &Author, footprint: &Footprint) -> Self {
        let named = footprint.destroys.clone();
        let is_sweeping = footprint.is_sweeping;
        Self {
            named,
            is_sweeping,
            turn_id: author.turn_id.clone(),
            starts_command: true,
            ..Self::new(Purpose::Recording)
        }
    }

    pub fn after_command() -> Self {
        Self::new(Purpose::Recording)
    }

    fn new(purpose: Purpose) -> Self {
        Self {
            purpose,
            named: BTreeSet::new(),
            is_sweeping: false,
            turn_id: None,
            starts_command: false,
            at: now_ms() as i64,
            replaced: HashSet::new(),
        }
    }
}

pub(crate) fn is_under(path: &Path, roots: &BTreeSet<PathBuf>) -> bool {
    !roots.is_empty() && path.ancestors().any(|above| roots.contains(above))
}

impl LockedJournal<'_> {
    /// If the transaction around this fails, the caller must reset `scanner`.
    pub fn look(&mut self, scanner: &mut Scanner, look: &Look) -> Result<()> {
        let mut named = self.named_by_running_commands()?;
        named.extend(look.named.iter().cloned());
        // What was covered when a turn began stays covered until the next one.
        let earlier = "SELECT count(*) FROM actions WHERE is_open OR (turn_id = ? AND command NOT NULL)";
        let starts_turn = look.starts_command && self.store().number(earlier, [&look.turn_id])? == 0;
        let snapshot = &self.memory.snapshot;
        let is_open = |path: &Path| snapshot.get(path).is_some_and(|known| matches!(known.state, State::Folder { .. }));
        let sight =
            Sight { named: &named, keeps_open: if starts_turn { None } else { Some(&is_open) }, is_stopped: &|| false };
        let mut scan = scanner.scan(self.files, &sight)?;
        if look.purpose == Purpose::Recording {
            self.memory.postponed.add_to(&mut scan, starts_turn || look.is_sweeping);
        }
        self.take_in(scan, look)
    }

    pub fn take_in(&mut self, scan: Scan, look: &Look) -> Result<()> {
        let mut changes = self.follow_moves(&scan)?;
        let gone = self.gone(&scan);
        let replaced = changes.iter().filter_map(|change| change.before.hash()).map(String::from).collect();
        changes.extend(self.absorb(&scan.nodes, gone, &Look { replaced, ..look.clone() })?);
        self.attribute(changes, &scan.nodes, look.at)?;
        let Memory { snapshot, postponed, .. } = &mut *self.memory;
        postponed.note(&scan, snapshot, look.purpose == Purpose::Looking);
        self.close_dead_commands()
    }

    /// Looks at these paths alone, and saves what is there.
    pub fn look_at<'p>(&mut self, paths: impl Iterator<Item = &'p PathBuf>) -> Result<()> {
        let changes = self.absorb_paths(paths)?;
        self.attribute(changes, &[], now_ms() as i64)
    }

    /// Takes what is at these paths into the snapshot, as nobody's doing, and gives the differences.
    pub fn absorb_paths<'p>(&mut self, paths: impl Iterator<Item = &'p PathBuf>) -> Result<Vec<Change>> {
        let (mut nodes, mut gone) = (Vec::new(), Vec::new());
        for path in paths.collect::<BTreeSet<_>>() {
            match self.files.node(path) {
                Some(Node::Folder { .. }) if self.state(path).is_closed() => {}
                Some(Node::Folder { mode, identity, .. }) if path.ends_with(".git") => {
                    nodes.push((path.clone(), Node::Folder { mode, identity, view: View::Closed }));
                }
                Some(node) => nodes.push((path.clone(), node)),
                None => gone.extend(self.memory.snapshot.contains_key(path).then(|| path.clone())),
            }
        }
        self.absorb(&nodes, gone, &Look::new(Purpose::Saving))
    }

    pub(super) fn named_by_running_commands(&self) -> Result<BTreeSet<PathBuf>> {
        Ok(self.store().open_actions()?.into_iter().flat_map(|action| action.footprint.destroys).collect())
    }

    /// What a scan could not look into is not gone: its entries stay as they were last seen.
    fn gone(&self, scan: &Scan) -> Vec<PathBuf> {
        let present: HashSet<_> = scan.nodes.iter().map(|(path, _)| path.as_path()).collect();
        let is_unseen = |node: &Node| matches!(node, Node::Unknown | Node::Folder { view: View::Unreadable, .. });
        let unseen: BTreeSet<_> =
            scan.nodes.iter().filter(|(_, node)| is_unseen(node)).map(|(path, _)| path.clone()).collect();
        let known = scan.roots.iter().flat_map(|root| self.known_under(root)).map(|(path, _)| path);
        known.filter(|path| !present.contains(path.as_path()) && !is_under(path, &unseen)).cloned().collect()
    }

    /// `nodes` are sorted by path.
    pub(super) fn absorb(&mut self, nodes: &[(PathBuf, Node)], gone: Vec<PathBuf>, look: &Look) -> Result<Vec<Change>> {
        let copied = self.copy(self.wanted(nodes, look), look)?;
        self.root.expect()?;
        let snapshot = &self.memory.snapshot;
        let mut updates = Vec::new();
        for (path, node) in nodes {
            let now = known(node, snapshot.get(path), copied.get(path));
            // A mere look that makes no copy can't tell whether the file has changed. The next recording will.
            let had_copy = snapshot.get(path).is_some_and(|known| known.state.hash().is_some());
            let waits = had_copy && matches!(now.state, State::Uncopied { .. }) && look.purpose == Purpose::Looking;
            let is_known = snapshot.get(path).is_some_and(|old| *old == now && old.state.inode() == now.state.inode());
            if !is_known && (!waits || is_under(path, &look.named)) {
                updates.push((path.clone(), Some(now)));
            }
        }
        updates.extend(gone.into_iter().map(|path| (path, None)));
        if updates.is_empty() {
            return Ok(Vec::new());
        }

        let is_closed = |known: Option<&Known>| known.is_some_and(|known| known.state.is_closed());
        let closing: HashSet<_> =
            updates.iter().filter(|(_, now)| is_closed(now.as_ref())).map(|(path, _)| path.as_path()).collect();
        let watched = self.named_by_running_commands()?;
        let identity = |known: Option<&Known>| known.and_then(|known| known.identity);
        let replaced = updates.iter().filter(|(path, now)| identity(snapshot.get(path)) != identity(now.as_ref()));
        let replaced: HashSet<_> = replaced.map(|(path, _)| path.as_path()).collect();
        let mut changes = Vec::new();
        for (path, now) in &updates {
            let closed_above =
                path.ancestors().skip(1).find(|above| closing.contains(above) || is_closed(snapshot.get(*above)));
            let [before, mut after] =
                [snapshot.get(path), now.as_ref()].map(|known| known.map_or(State::Absent, |it| it.state.clone()));
            // In a cache, only a named file was looked at.
            let mut is_watched = watched.contains(path);
            if let Some(git) = path
                .ancestors()
                .filter(|above| {
                    above.ends_with(".git") && snapshot.get(*above).is_some_and(|known| known.state.is_folder())
                })
                .last()
            {
                // What git does in its folder is never taken back. A path in it that a command names is, and so is its end.
                let is_gone = is_under(git, &watched) && replaced.contains(git);
                is_watched =
                    is_gone || path.ancestors().take_while(|above| *above != git).any(|above| watched.contains(above));
                if is_gone && (path != git || after.is_folder()) {
                    after = State::Absent;
                }
            }
            let stat = match nodes.binary_search_by_key(&path, |(path, _)| path).map(|at| &nodes[at].1) {
                Ok(Node::File { stat, .. }) => Some(*stat),
                _ => None,
            };
            if stat.is_some_and(|stat| before == State::Uncopied { stat }) {
                self.store().correct_result(path, &before, &after)?;
            } else if (closed_above.is_none() || is_watched)
                && let Some(change) = difference(path, before, after, is_watched)
            {
                let written = |stat: Stat| stat.modified_ns / 1_000_000;
                let before_at = snapshot.get(path).and_then(|known| known.stat).map(written);
                changes.push(Change { before_at, after_at: stat.map(written), ..change });
            }
        }
        self.update_snapshot(updates)?;
        Ok(changes)
    }
}

fn known(node: &Node, old: Option<&Known>, copied: Option<&Copied>) -> Known {
    let plain = |state| Known { state, stat: None, identity: None };
    match node {
        Node::File { stat, mode, .. } => match (copied, old.filter(|old| old.stat == Some(*stat))) {
            (Some(copied), _) => {
                let state = State::File { hash: copied.hash.clone(), mode: *mode, inode: Inode(stat.inode) };
                Known { stat: copied.stat, ..plain(state) }
            }
            (None, Some(old)) => Known { stat: old.stat, ..plain(old.state.with_mode(Some(*mode))) },
            (None, None) => Known { stat: Some(*stat), ..plain(State::Uncopied { stat: *stat }) },
        },
        Node::Folder { mode, identity, view } => {
            let was_open = old.is_some_and(|old| matches!(old.state, State::Folder { .. }));
            let state = match view {
                View::Open => State::Folder { mode: *mode },
                View::Unreadable if was_open => State::Folder { mode: *mode },
                View::Unreadable | View::Closed => State::Closed,
                View::Cache => State::Cache,
            };
            Known { identity: Some(*identity), ..plain(state) }
        }
        Node::Link { target } => plain(State::Link { target: path_bytes(target).into() }),
        Node::Unknown => old.cloned().unwrap_or(plain(State::Closed)),
    }
}

/// None where only the journal's view of the path has changed.
pub(super) fn difference(path: &Path, before: State, after: State, is_watched: bool) -> Option<Change> {
    let plain_folder = State::Folder { mode: NEW_FOLDER_MODE };
    let (before, after) = match (before, after) {
        (before, after) if before == after => return None,
        (before, after) if after.is_closed() && (before.is_folder() || before == State::Absent) => return None,
        (State::Cache, State::Absent) | (State::Closed | State::Cache, State::Folder { .. }) => return None,
        // The sandbox puts an empty one there while a command runs.
        (State::Absent, State::Folder { .. }) | (State::Folder { .. }, State::Absent)
            if path == Path::new(".belay") =>
        {
            return None;
        }
        (State::Cache, after) => (State::Absent, after),
        (State::Closed, after) if is_watched && path.ends_with(".git") => (plain_folder, after),
        // It could not be looked at before.
        (State::Closed, after) if after != State::Absent => return None,
        (before, after) if after.is_closed() => (before, plain_folder),
        changed => changed,
    };
    Some(Change::new(path.into(), before, after))
}
