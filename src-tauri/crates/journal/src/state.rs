//! What can be at a path. These are stored as JSON that every later release must read.

use std::path::{Path, PathBuf};

use belay_workspace::tree::Stat;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum State {
    Absent,
    File {
        hash: String,
        mode: u32,
        inode: Inode,
    },
    Folder {
        mode: u32,
    },
    Link {
        target: Vec<u8>,
    },
    /// A file that was too large, or unreadable, or did not fit in the budget.
    Uncopied {
        stat: Stat,
    },
    /// A folder that the journal does not look into.
    Closed,
}

/// Which file held a content. It is no part of the state, so any two are equal.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Inode(pub u64);

impl PartialEq for Inode {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl State {
    pub fn inode(&self) -> Option<u64> {
        match self {
            Self::File { inode, .. } => Some(inode.0),
            Self::Uncopied { stat } => Some(stat.inode),
            _ => None,
        }
    }

    /// The same file with other content.
    pub fn with_hash(&self, wanted: String) -> Self {
        let mut state = self.clone();
        if let Self::File { hash, .. } = &mut state {
            *hash = wanted;
        }
        state
    }

    pub fn hash(&self) -> Option<&str> {
        if let Self::File { hash, .. } = self { Some(hash) } else { None }
    }

    pub fn mode(&self) -> Option<u32> {
        if let Self::File { mode, .. } | Self::Folder { mode } = self { Some(*mode) } else { None }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. } | Self::Closed)
    }

    /// Equal, but perhaps for the mode.
    pub fn has_content_of(&self, other: &Self) -> bool {
        self.with_mode(Some(0)) == other.with_mode(Some(0))
    }

    pub fn with_mode(&self, wanted: Option<u32>) -> Self {
        let mut state = self.clone();
        if let (Self::File { mode, .. } | Self::Folder { mode }, Some(wanted)) = (&mut state, wanted) {
            *mode = wanted;
        }
        state
    }
}

/// A snapshot's entry.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Known {
    pub state: State,
    /// While a file has this stat, it has this state. None if it was too recent to vouch for that.
    pub stat: Option<Stat>,
}

#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub path: PathBuf,
    pub before: State,
    pub after: State,
    pub uncertain: bool,
    pub turn_id: Option<String>,
    pub takes_back: Vec<i64>,
}

impl Change {
    pub fn new(path: PathBuf, before: State, after: State) -> Self {
        Self { path, before, after, uncertain: false, turn_id: None, takes_back: Vec::new() }
    }
}

/// File names need not be Unicode.
pub(crate) fn path_bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

pub(crate) fn path_from(bytes: Vec<u8>) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into();
    #[cfg(windows)]
    return String::from_utf8_lossy(&bytes).into_owned().into();
}
