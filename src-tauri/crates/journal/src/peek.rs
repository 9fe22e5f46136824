//! What is at a path right now. Nothing is copied or stored for this.

use std::path::Path;

use belay_base::Result;
use belay_workspace::tree::Node;
use belay_workspace::{FileSystemService, content_hash};

use crate::copies::{MAX_HELD_BYTES, hash_of};
use crate::journal::LockedJournal;
use crate::state::{Inode, State, path_bytes};

impl LockedJournal<'_> {
    /// A file is read only if that could tell it from `recorded`, what the last change left there.
    pub fn peek(&self, path: &Path, recorded: Option<&State>) -> State {
        let known = self.memory.snapshot.get(path);
        match self.files.node(path) {
            Some(Node::File { stat, mode, .. }) => {
                let vouched = known.filter(|known| known.stat == Some(stat) && known.state.hash().is_some());
                let is_large = stat.size > MAX_HELD_BYTES && recorded.and_then(State::hash).is_none();
                match vouched {
                    _ if recorded == Some(&State::Uncopied { stat }) => State::Uncopied { stat },
                    Some(known) => known.state.with_mode(Some(mode)),
                    None if is_large => State::Uncopied { stat },
                    None => found(self.files, path).0,
                }
            }
            Some(Node::Unknown) => known.map_or(State::Closed, |known| known.state.clone()),
            _ => found(self.files, path).0,
        }
    }

    /// Whether `state` could be put back.
    pub fn is_at_hand(&self, state: &State) -> Result<bool> {
        match state {
            State::File { hash, .. } => self.store().has_copy(hash),
            other => Ok(!matches!(other, State::Uncopied { .. } | State::Closed | State::Cache)),
        }
    }
}

/// With a file's bytes, unless it is too large to hold.
pub(crate) fn found(files: &FileSystemService, path: &Path) -> (State, Option<Vec<u8>>) {
    match files.node(path) {
        None => (State::Absent, None),
        Some(Node::Folder { mode, .. }) => (State::Folder { mode }, None),
        Some(Node::Link { target }) => (State::Link { target: path_bytes(&target).into() }, None),
        Some(Node::Unknown) => (State::Closed, None),
        Some(Node::File { stat, mode, .. }) => {
            let bytes = files.content(path, MAX_HELD_BYTES);
            let streamed = || files.open_file(path).and_then(|(file, _)| hash_of(file)).ok();
            match bytes.as_deref().map(content_hash).or_else(streamed) {
                Some(hash) => (State::File { hash, mode, inode: Inode(stat.inode) }, bytes),
                None => (State::Uncopied { stat }, None),
            }
        }
    }
}
