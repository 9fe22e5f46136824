//! The workspace's own folder, which people move, delete and clone again, also while Belay works in it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use belay_base::{Error, ErrorCode, Result};
use cap_std::fs::{Dir, Metadata};

use super::{Identity, volume};
use crate::FileSystemService;

/// The folder that was at the workspace's path when a piece of work began.
pub struct Root {
    path: PathBuf,
    /// While it is open, no other folder can get its inode.
    held: io::Result<(Dir, Identity)>,
    was_away: AtomicBool,
}

impl FileSystemService {
    /// A folder that is missing is an error only once the work needs it.
    pub fn hold_root(&self) -> Root {
        Root { path: self.root().into(), held: hold(self.root()), was_away: AtomicBool::new(false) }
    }
}

fn hold(path: &Path) -> io::Result<(Dir, Identity)> {
    let folder = Dir::open_ambient_dir(path, cap_std::ambient_authority())?;
    let mut identity = Identity::of(&folder.dir_metadata()?);
    if !volume::keeps_birth_times(&folder) {
        identity.born_ns = 0;
    }
    Ok((folder, identity))
}

impl Root {
    pub fn identity(&self) -> Result<Identity> {
        self.held().map(|(_, identity)| *identity)
    }

    /// Fails unless the path still leads to this folder, and from then on for good. Ask before a write, which would
    /// go to another folder, and after a look, whose files would only seem to be deleted.
    pub fn expect(&self) -> Result<()> {
        let inode = self.identity()?.inode;
        let is_there = std::fs::metadata(&self.path)
            .is_ok_and(|metadata| Identity::of(&Metadata::from_just_metadata(metadata)).inode == inode);
        if is_there && !self.was_away.load(Relaxed) {
            return Ok(());
        }
        self.was_away.store(true, Relaxed);
        let message = format!("{} was moved, replaced or deleted just now. Put it back to go on.", self.path.display());
        Err(Error::new(ErrorCode::FileNotFound, message))
    }

    pub(super) fn held(&self) -> Result<&(Dir, Identity)> {
        self.held.as_ref().map_err(|error| workspace_failure(&self.path, error))
    }
}

/// Why the folder at `path` can't be opened as a workspace.
pub fn workspace_failure(path: &Path, error: &io::Error) -> Error {
    let mut failure = Error::io(path.display(), error);
    if error.kind() == io::ErrorKind::NotFound {
        failure.message += " If the folder was moved, put it back or relink it. \
            If it was deleted, make it again to reach its chats and history.";
    }
    failure
}
