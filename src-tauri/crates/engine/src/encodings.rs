//! The encoding of a workspace's files, as the user sees and sets it.

use belay_base::Result;
use belay_workspace::{FileEncoding, encoding_name, slashed};

use crate::Workspace;

impl Workspace {
    /// How a text file of up to 10 MB is read, and why.
    pub async fn encoding(&self, path: &str) -> Result<FileEncoding> {
        self.with_path(path, |files, path| files.encoding(path)).await
    }

    /// Says which encoding one file has; None takes that back. It changes the user's settings, never the file.
    pub fn set_file_encoding(&self, path: &str, encoding: Option<&str>) -> Result<()> {
        let file = self.checkout.files.resolve(path)?;
        let name = slashed(file.strip_prefix(self.path()).unwrap_or(&file));
        self.set_here(&["fileEncodings", &name], encoding)
    }

    /// Sets `defaultEncoding` for this workspace; None takes that back.
    pub fn set_default_encoding(&self, encoding: Option<&str>) -> Result<()> {
        self.set_here(&["defaultEncoding"], encoding)
    }

    fn set_here(&self, keys: &[&str], encoding: Option<&str>) -> Result<()> {
        let name = encoding.map(encoding_name).transpose()?;
        let project = self.project();
        self.engine.edit_settings(|edit| edit.set(&[&["workspaces", project], keys].concat(), name))
    }
}
