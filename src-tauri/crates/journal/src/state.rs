//! What can be at a path. These are stored as JSON that every later release must read.

use std::ops::Range;
use std::path::{Path, PathBuf};

use belay_workspace::tree::{Identity, Stat};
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
    /// A folder that a build makes anew. Only the snapshot has this: its coming and going is no change.
    Cache,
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

    pub fn hash(&self) -> Option<&str> {
        if let Self::File { hash, .. } = self { Some(hash) } else { None }
    }

    pub fn mode(&self) -> Option<u32> {
        if let Self::File { mode, .. } | Self::Folder { mode } = self { Some(*mode) } else { None }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. } | Self::Closed | Self::Cache)
    }

    /// What is in this folder is not known.
    pub fn is_closed(&self) -> bool {
        matches!(self, Self::Closed | Self::Cache)
    }

    /// Equal, but perhaps for the mode.
    pub fn has_content_of(&self, other: &Self) -> bool {
        self.with_mode(Some(0)) == other.with_mode(Some(0))
    }

    pub fn is_file(&self) -> bool {
        matches!(self, Self::File { .. } | Self::Uncopied { .. })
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
    /// Of a folder.
    pub identity: Option<Identity>,
}

#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub path: PathBuf,
    pub before: State,
    pub after: State,
    /// The whole of what is at `path` came from here. What is in a folder then has no change of its own.
    pub moved_from: Option<PathBuf>,
    pub uncertain: bool,
    pub turn_id: Option<String>,
    pub takes_back: Marks,
    /// The changes of an undo that this one, a redo over a conflict, stands in for.
    pub replaces: Vec<i64>,
    /// When each side was written, in milliseconds since the Unix epoch.
    pub before_at: Option<i64>,
    pub after_at: Option<i64>,
}

/// Some changes to one path, whole or in part.
#[derive(Clone, Debug, Default)]
pub(crate) struct Marks {
    pub whole: Vec<i64>,
    pub parts: Vec<Part>,
}

impl Marks {
    /// All or some of that change is among them.
    pub fn touches(&self, change: i64) -> bool {
        self.whole.contains(&change) || self.parts.iter().any(|part| (part.first..=part.last).contains(&change))
    }

    pub fn is_empty(&self) -> bool {
        self.whole.is_empty() && self.parts.is_empty()
    }
}

/// One place that the changes `first` to `last`, which follow each other with nothing between, changed together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Part {
    pub first: i64,
    pub last: i64,
    /// Line numbers before and after the changes. Line 0 stands for the file itself. Both are empty for the mode.
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Change {
    pub fn new(path: PathBuf, before: State, after: State) -> Self {
        Self {
            path,
            before,
            after,
            moved_from: None,
            uncertain: false,
            turn_id: None,
            takes_back: Marks::default(),
            replaces: Vec::new(),
            before_at: None,
            after_at: None,
        }
    }

    pub fn is_of_files(&self) -> bool {
        let is_file = |state: &State| !state.is_folder() && *state != State::Absent;
        self.moved_from.is_some() || is_file(&self.before) || is_file(&self.after)
    }
}

/// `path`, which is at or under `from`, at the same place under `to`.
pub(crate) fn rebased(path: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    let rest = path.strip_prefix(from).ok()?;
    Some(if rest.as_os_str().is_empty() { to.into() } else { to.join(rest) })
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
