//! A file that stands while a chat's undo, redo or merge runs, so that the user hears of one that a kill cut short.

use std::fs;
use std::path::PathBuf;

/// Dropping it removes the file. Only the holder of the chat's lock may have one.
pub struct WritingMark(PathBuf);

impl WritingMark {
    /// A full disk must not stand between the user and an undo, so the file may be missing.
    pub(crate) fn make(path: PathBuf) -> Self {
        let _ = fs::write(&path, "");
        Self(path)
    }

    /// The one that a killed process left.
    pub(super) fn take_over(path: PathBuf) -> Option<Self> {
        path.exists().then(|| Self(path))
    }
}

impl Drop for WritingMark {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}
