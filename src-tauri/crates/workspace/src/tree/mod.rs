//! The workspace as the journal sees it: every entry by its own name, with no link followed.

mod batch;
#[cfg_attr(not(target_os = "linux"), path = "no_layer.rs")]
mod layer;
mod put;
mod remade;
mod root;
mod scan;
mod scratch;
mod seeds;
mod survey;
mod tracked;
mod volume;
#[cfg_attr(not(target_os = "linux"), path = "unwatched.rs")]
mod watch;
#[cfg(target_os = "linux")]
mod watch_budget;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use cap_fs_ext::MetadataExt;
use cap_std::fs::{Dir, Metadata};
use serde::{Deserialize, Serialize};

pub use batch::{Batch, Replacement};
pub use root::{Root, workspace_failure};
pub use scan::{Scan, Scanner, Sight};
pub use scratch::{disk_use, move_entry, remove_tree};
pub use seeds::{Seed, SeedKind, Seeds};
pub use tracked::tracks_any;
#[cfg(target_os = "linux")]
pub use watch_budget::{WatchBudget, WatchNeed};

use crate::place::open_regular;
use crate::{FileSystemService, platform};

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    File {
        stat: Stat,
        mode: u32,
        rank: Rank,
    },
    Folder {
        mode: u32,
        identity: Identity,
        view: View,
    },
    Link {
        target: PathBuf,
    },
    /// A pipe, socket or device, or an entry that can't be looked at.
    Unknown,
}

/// How much a file matters, most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// Git is asked only about files that are large or ignored.
    Tracked,
    Plain,
    Ignored,
}

/// Whether a scan knows what is in a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Open,
    /// A build makes it anew.
    Cache,
    /// `.git`, or past the limit for entries.
    Closed,
    Unreadable,
}

/// What a folder keeps when it is moved. An inode alone would not do: a new folder often gets one just freed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Identity {
    pub inode: u64,
    /// 0 where the file system does not tell.
    pub born_ns: i64,
}

/// What changes whenever a file's content does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stat {
    pub size: u64,
    pub modified_ns: i64,
    /// The inode's change time, which no program can set. The same as `modified_ns` on Windows.
    pub changed_ns: i64,
    pub inode: u64,
}

/// What a command did in an overlay of the workspace.
#[derive(Default)]
pub struct Layer {
    /// What the upper folder holds, each with the mode that the command left it.
    pub written: BTreeMap<PathBuf, u32>,
    /// Of the workspace, with all that is in a removed folder.
    pub removed: BTreeSet<PathBuf>,
    /// Files among both that have other names, which an overlay parts.
    pub hard_linked: Vec<PathBuf>,
    /// It made a pipe or a socket.
    pub has_special_files: bool,
}

impl Identity {
    fn of(metadata: &Metadata) -> Self {
        Self { inode: Stat::of(metadata).inode, born_ns: epoch_ns(metadata.created()) }
    }
}

impl Stat {
    pub fn of_file(file: &std::fs::File) -> io::Result<Self> {
        Ok(Self::of(&Metadata::from_just_metadata(file.metadata()?)))
    }

    fn of(metadata: &Metadata) -> Self {
        let modified_ns = epoch_ns(metadata.modified());
        #[cfg(unix)]
        let (changed_ns, inode) = {
            use cap_std::fs::MetadataExt as Unix;
            (
                Unix::ctime(metadata).saturating_mul(1_000_000_000).saturating_add(Unix::ctime_nsec(metadata)),
                Unix::ino(metadata),
            )
        };
        #[cfg(windows)]
        let (changed_ns, inode) = (modified_ns, 0);
        Self { size: metadata.len(), modified_ns, changed_ns, inode }
    }

    /// Whether a write just now could leave this stat as it is, because file times move in steps.
    pub fn is_recent(&self) -> bool {
        let step_ms = if self.changed_ns % 1_000_000_000 == 0 { 2_000 } else { 20 };
        self.changed_ns / 1_000_000 + step_ms >= belay_base::now_ms() as i64
    }
}

fn epoch_ns(time: io::Result<cap_std::time::SystemTime>) -> i64 {
    let since_epoch = time.ok().and_then(|time| time.into_std().duration_since(std::time::UNIX_EPOCH).ok());
    since_epoch.map_or(0, |time| time.as_nanos() as i64)
}

/// None for a pipe, socket or device.
fn node_in(folder: &Dir, name: &Path, metadata: &Metadata) -> Option<Node> {
    let (mode, stat) = (platform::mode(metadata), Stat::of(metadata));
    match metadata.file_type() {
        kind if kind.is_file() => Some(Node::File { stat, mode, rank: Rank::Plain }),
        kind if kind.is_dir() => Some(Node::Folder { mode, identity: Identity::of(metadata), view: View::Open }),
        kind if kind.is_symlink() => folder.read_link_contents(name).ok().map(|target| Node::Link { target }),
        _ => None,
    }
}

fn has_other_names(metadata: &Metadata) -> bool {
    cfg!(unix) && metadata.is_file() && MetadataExt::nlink(metadata) > 1
}

impl FileSystemService {
    /// What is at `path` now, whatever the ignore rules say.
    pub fn node(&self, path: &Path) -> Option<Node> {
        // Undo asks about thousands of paths that are gone, and this is one call.
        if self.root().join(path).symlink_metadata().is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
            return None;
        }
        let behind_link = || path.ancestors().skip(1).any(|above| self.root().join(above).is_symlink());
        let found = self
            .parent(path, false)
            .and_then(|(folder, name)| Ok(node_in(&folder, name, &folder.symlink_metadata(name)?)));
        // Where case is ignored, `Foo` finds `foo`, which is another entry to the journal.
        let is_spelled_otherwise =
            || dunce::canonicalize(self.root().join(path)).is_ok_and(|real| !real.ends_with(path));
        match found {
            Ok(Some(Node::File { .. } | Node::Folder { .. }))
                if !cfg!(target_os = "linux") && is_spelled_otherwise() =>
            {
                None
            }
            Ok(node) => Some(node.unwrap_or(Node::Unknown)),
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => None,
            Err(_) => (!behind_link()).then_some(Node::Unknown),
        }
    }

    /// A quick look at a file, for noticing that it changed.
    pub fn stat(&self, path: &Path) -> Option<Stat> {
        Some(Stat::of(&Metadata::from_just_metadata(std::fs::metadata(self.root().join(path)).ok()?)))
    }

    /// Whether the file has hard links. Windows does not tell.
    pub fn has_other_names(&self, path: &Path) -> bool {
        let metadata = std::fs::symlink_metadata(self.root().join(path));
        metadata.is_ok_and(|metadata| has_other_names(&Metadata::from_just_metadata(metadata)))
    }

    /// When a file with no other name came to be, in milliseconds since the Unix epoch. A move does not change that.
    pub fn born_ms(&self, path: &Path) -> Option<i64> {
        let metadata = std::fs::symlink_metadata(self.root().join(path)).ok()?;
        let born = metadata.created().or_else(|_| metadata.modified()).ok()?;
        let is_alone = metadata.is_file() && !has_other_names(&Metadata::from_just_metadata(metadata));
        is_alone.then(|| belay_base::epoch_ms(born) as i64)
    }

    /// A regular file, and its size.
    pub fn open_file(&self, path: &Path) -> io::Result<(std::fs::File, u64)> {
        let (folder, name) = self.parent(path, false)?;
        open_regular(&folder, name)
    }

    /// Whether this user may make and remove entries in a folder.
    pub fn can_write_in(&self, folder: &Path) -> bool {
        cfg_select! {
            unix => rustix::fs::access(self.root().join(folder), rustix::fs::Access::WRITE_OK) != Err(rustix::io::Errno::ACCESS),
            _ => !self.root().join(folder).is_file(),
        }
    }

    /// Whether another process holds a lock on the file, as one does that has a database open.
    pub fn is_locked(&self, path: &Path) -> bool {
        self.open_file(path).is_ok_and(|(file, _)| platform::is_locked(&file))
    }

    /// The paths in a folder, whatever the ignore rules say. None if it can't be listed.
    pub fn entries(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        let entries = self.root().join(folder).read_dir().ok()?;
        entries.map(|entry| Some(folder.join(entry.ok()?.file_name()))).collect()
    }

    /// None if the file can't be read, or is larger than `limit`.
    pub fn content(&self, path: &Path, limit: u64) -> Option<Vec<u8>> {
        let (file, size) = self.open_file(path).ok().filter(|(_, size)| *size <= limit)?;
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(limit + 1).read_to_end(&mut bytes).ok().filter(|read| *read as u64 <= limit).map(|_| bytes)
    }

    /// The files beside `path` that are named as a staged write is, by a UUID. A kill can leave one behind.
    pub fn staged_beside(&self, path: &Path) -> Vec<PathBuf> {
        let entries = self.parent(path, false).and_then(|(folder, _)| folder.entries()).into_iter().flatten().flatten();
        let is_uuid = |name: &str| name.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
        let names = entries.map(|entry| entry.file_name()).filter(|name| name.to_str().is_some_and(is_uuid));
        names.map(|name| path.with_file_name(name)).collect()
    }
}
