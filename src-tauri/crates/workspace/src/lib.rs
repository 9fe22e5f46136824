//! Confined access to a workspace's files. Internal to Belay.

mod diff;

pub use diff::{ChangeKind, DiffLine, FileDiff, Hunk, LineKind};

pub struct FileSystemService;

/// A planned change to one file: its bytes before and after.
pub struct FileChange {
    /// Relative to the workspace, with links resolved.
    pub path: std::path::PathBuf,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
    pub diff: FileDiff,
}
