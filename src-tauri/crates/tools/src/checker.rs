//! Something that looks over a turn's edits, and tells the model what they broke.

use std::path::PathBuf;

use async_trait::async_trait;
use belay_workspace::FileChange;

/// The one editing tool whose arguments don't name each file that it changes.
pub const RENAME_SYMBOL: &str = "rename_symbol";

/// Its futures end within seconds, and may be dropped.
#[async_trait]
pub trait Checker: Send + Sync {
    /// The model reads these, so this is the time to get ready.
    fn expect_edits(&self, paths: &[PathBuf]);

    async fn before_edit(&self, changes: &[FileChange]);

    /// After all the calls of a reply. None if there is nothing to say.
    async fn after_reply(&self) -> Option<Verdict>;
}

pub struct Verdict {
    pub text: String,
    pub has_new_errors: bool,
}
