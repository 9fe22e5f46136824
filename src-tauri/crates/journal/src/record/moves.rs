//! Finding the folders and huge files that were moved. Each becomes one change, which undo takes back by a move,
//! so that what the journal has no copy of goes along.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use belay_base::Result;
use belay_workspace::tree::{Identity, Node, Scan, Stat, View};

use super::look::difference;
use crate::copies::MAX_HELD_BYTES;
use crate::journal::LockedJournal;
use crate::plan::parking_place;
use crate::state::{Change, Known, State, rebased};

struct Move {
    from: PathBuf,
    to: PathBuf,
}

impl LockedJournal<'_> {
    /// Makes the snapshot follow the moves in `scan`. Gives them, each after the removal of what was in its way.
    pub(super) fn follow_moves(&mut self, scan: &Scan) -> Result<Vec<Change>> {
        let mut pending = self.find_moves(scan);
        let mut changes = Vec::new();
        let mut parked = Vec::new();
        while !pending.is_empty() {
            if let Some(at) = (0..pending.len()).find(|at| has_arrived(&pending, *at)) {
                pending.remove(at);
                continue;
            }
            let Move { from, to } = match (0..pending.len()).find(|at| can_be_next(&pending, *at)) {
                Some(at) => pending.remove(at),
                // Where moves wait for each other, as in a swap, one is taken to have stepped aside.
                None => {
                    let Some(waiting) = pending.iter().rfind(|other| !parked.contains(&other.from)) else { break };
                    let is_taken =
                        |path: &Path| self.memory.snapshot.contains_key(path) || self.files.node(path).is_some();
                    let to = parking_place(is_taken);
                    parked.push(to.clone());
                    Move { from: waiting.from.clone(), to }
                }
            };
            for (path, known) in self.known_under(&to) {
                changes.extend(difference(
                    path,
                    known.state.clone(),
                    State::Absent,
                    path.ends_with(".git") && self.known_under(path).count() > 1,
                ));
            }
            let state = self.state(&from);
            let born_ns =
                self.memory.snapshot.get(&from).and_then(|known| known.identity).map(|identity| identity.born_ns);
            self.move_in_snapshot(&from, &to)?;
            for other in &mut pending {
                other.from = rebased(&other.from, &from, &to).unwrap_or(other.from.clone());
            }
            let before_at = born_ns.map(|born| born / 1_000_000);
            changes.push(Change { moved_from: Some(from), before_at, ..Change::new(to, state.clone(), state) });
        }
        Ok(changes)
    }

    pub fn move_in_snapshot(&mut self, from: &Path, to: &Path) -> Result<()> {
        let old = self.known_under(to).chain(self.known_under(from));
        let mut updates: Vec<_> = old.map(|(path, _)| (path.clone(), None)).collect();
        for (path, known) in self.known_under(from) {
            let mut known = known.clone();
            // A move changes a file's change time, and nothing else of it.
            let now = self
                .files
                .stat(to)
                .filter(|now| path == from && file_identity(*now) == known.stat.and_then(file_identity));
            if let Some(stat) = now.filter(|_| known.stat.is_some()) {
                known.stat = Some(stat);
                if let State::Uncopied { stat: uncopied } = &mut known.state {
                    *uncopied = stat;
                }
            }
            updates.extend(rebased(path, from, to).map(|path| (path, Some(known))));
        }
        self.update_snapshot(updates)
    }

    /// Sorted by where they lead, without those that only came along with a folder.
    fn find_moves(&self, scan: &Scan) -> Vec<Move> {
        let node_at =
            |path: &PathBuf| Some(&scan.nodes[scan.nodes.binary_search_by_key(&path, |(path, _)| path).ok()?].1);
        let mut left: HashMap<Identity, Vec<&PathBuf>> = HashMap::new();
        let mut replaced = HashSet::new();
        for (path, known) in scan.roots.iter().flat_map(|root| self.known_under(root)) {
            let Some(identity) = old_identity(known) else { continue };
            // What is still at its path has moved too, if the folder around it is another one.
            let is_in_other_folder = path.parent().is_some_and(|parent| replaced.contains(parent));
            if is_in_other_folder || node_at(path).and_then(identity_of) != Some(identity) {
                replaced.insert(path.as_path());
                left.entry(identity).or_default().push(path);
            }
        }
        let mut moves = Vec::new();
        let mut found = HashSet::new();
        for (to, node) in scan.nodes.iter().filter(|_| !left.is_empty()) {
            let Some(identity) = identity_of(node) else { continue };
            let Some([from]) = left.get(&identity).map(Vec::as_slice) else { continue };
            let was_there = *from != to && self.memory.snapshot.get(to).and_then(old_identity) == Some(identity);
            let is_cache = self.state(from) == State::Cache && matches!(node, Node::Folder { view: View::Cache, .. });
            if was_there || is_cache || !found.insert((from.as_path(), to.as_path())) {
                continue;
            }
            let parents = from.parent().zip(to.parent());
            let came_along =
                from.file_name() == to.file_name() && parents.is_some_and(|parents| found.contains(&parents));
            if !came_along {
                moves.push(Move { from: (*from).clone(), to: to.clone() });
            }
        }
        moves
    }
}

/// It is where it belongs, and no folder above it has yet to move away or to arrive.
fn has_arrived(pending: &[Move], at: usize) -> bool {
    let Move { from, to } = &pending[at];
    let is_above = |path: &PathBuf| path != to && to.starts_with(path);
    from == to && !pending.iter().any(|other| is_above(&other.from) || is_above(&other.to))
}

/// Not while its target, or a folder above or in that, has yet to move away or to arrive.
fn can_be_next(pending: &[Move], at: usize) -> bool {
    let to = &pending[at].to;
    let is_in_the_way = |other: &Move| other.from.starts_with(to) || to.starts_with(&other.from);
    let is_awaited = |other: &Move| other.to != *to && to.starts_with(&other.to);
    !pending.iter().any(|other| is_in_the_way(other) || is_awaited(other))
}

fn old_identity(known: &Known) -> Option<Identity> {
    match known.stat {
        Some(stat) if stat.size > MAX_HELD_BYTES || known.state.hash().is_none() => file_identity(stat),
        _ => known.identity.filter(|identity| identity.born_ns != 0),
    }
}

fn identity_of(node: &Node) -> Option<Identity> {
    match node {
        Node::Folder { identity, .. } => Some(*identity),
        Node::File { stat, .. } => file_identity(*stat),
        _ => None,
    }
}

/// A file that was written since is another one.
fn file_identity(stat: Stat) -> Option<Identity> {
    (stat.inode != 0).then_some(Identity { inode: stat.inode, born_ns: stat.modified_ns ^ stat.size as i64 })
}
