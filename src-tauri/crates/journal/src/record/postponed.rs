//! Files that a look did not copy. A scan that goes by events would not come to them again until they change.

use std::collections::BTreeMap;
use std::path::PathBuf;

use belay_workspace::tree::{Node, Scan};

use crate::state::Known;

#[derive(Default)]
pub(crate) struct Postponed {
    files: BTreeMap<PathBuf, Node>,
    /// Some were passed over by a look that may not prune, so the next recording may find room for them.
    are_due: bool,
}

impl Postponed {
    pub fn note(&mut self, scan: &Scan, snapshot: &BTreeMap<PathBuf, Known>, was_only_looking: bool) {
        self.forget_scanned(scan);
        for (path, node) in &scan.nodes {
            let (Node::File { stat, .. }, Some(known)) = (node, snapshot.get(path)) else { continue };
            if known.state.hash().is_none() || (was_only_looking && known.stat != Some(*stat)) {
                self.files.insert(path.clone(), node.clone());
                self.are_due |= was_only_looking;
            }
        }
    }

    /// Those that found no room before are tried again only for a reason, such as a new turn.
    pub fn add_to(&mut self, scan: &mut Scan, has_reason: bool) {
        if std::mem::take(&mut self.are_due) || has_reason {
            self.forget_scanned(scan);
            if !self.files.is_empty() {
                self.files.extend(scan.nodes.drain(..));
                scan.nodes.extend(std::mem::take(&mut self.files));
            }
        }
    }

    fn forget_scanned(&mut self, scan: &Scan) {
        for root in &scan.roots {
            let under =
                self.files.range(root.clone()..).map(|(path, _)| path).take_while(|path| path.starts_with(root));
            for path in under.cloned().collect::<Vec<_>>() {
                self.files.remove(&path);
            }
        }
    }
}
