//! Files that a look did not copy. A scan that goes by events would not come to them again until they change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use belay_workspace::tree::{Node, Scan};

use super::look::is_under;
use crate::state::{Known, State};

type Snapshot = BTreeMap<PathBuf, Known>;

#[derive(Default)]
pub(crate) struct Postponed {
    files: BTreeMap<PathBuf, Node>,
    /// Some were passed over by a look that may not prune, so the next command may find room for them.
    are_due: bool,
}

impl Postponed {
    pub fn note(&mut self, scan: &Scan, snapshot: &Snapshot, was_only_looking: bool) {
        for (path, node) in scan.nodes.iter().filter(|(path, node)| is_uncopied(snapshot.get(path), node)) {
            self.files.insert(path.clone(), node.clone());
            self.are_due |= was_only_looking;
        }
    }

    /// Those that found no room before are tried once a turn.
    pub fn add_to(&mut self, scan: &mut Scan, snapshot: &Snapshot, starts_turn: bool) {
        if !std::mem::take(&mut self.are_due) && !starts_turn {
            return;
        }
        let scanned: BTreeSet<_> = scan.roots.iter().cloned().collect();
        let mut files = std::mem::take(&mut self.files);
        files.retain(|path, node| is_uncopied(snapshot.get(path), node) && !is_under(path, &scanned));
        if !files.is_empty() {
            files.extend(scan.nodes.drain(..));
            scan.nodes.extend(files);
        }
    }
}

fn is_uncopied(known: Option<&Known>, node: &Node) -> bool {
    matches!(node, Node::File { stat, .. } if known.is_some_and(|known| known.state == State::Uncopied { stat: *stat }))
}
