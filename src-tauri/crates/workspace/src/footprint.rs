//! The paths that a command's text says it will change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// A folder stands for all in it. The journal stores this as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Footprint {
    /// What it deletes, moves or overwrites.
    pub destroys: BTreeSet<PathBuf>,
    /// What it changes once, as `sed -i` does.
    pub changes: BTreeSet<PathBuf>,
    /// What it may write for as long as it runs: a log, a lockfile.
    pub outputs: BTreeSet<PathBuf>,
    /// It also destroys paths that are known only when it runs, as `rm $file` does.
    pub is_sweeping: bool,
    /// It changes nothing else.
    pub is_complete: bool,
}

impl Footprint {
    /// Of absolute paths, those in the workspace at `root`, relative to it.
    pub fn within(&self, root: &Path) -> Self {
        let inside = |paths: &BTreeSet<PathBuf>| {
            let relative = paths.iter().filter_map(|path| path.strip_prefix(root).ok());
            // JSON holds no name that is not Unicode.
            relative.filter(|path| path.to_str().is_some_and(|name| !name.is_empty())).map(Into::into).collect()
        };
        let names_all = self.changes.iter().any(|path| root.starts_with(path));
        let has_odd_name = self.changes.iter().chain(&self.outputs).any(|path| path.to_str().is_none());
        Self {
            destroys: inside(&self.destroys),
            changes: inside(&self.changes),
            outputs: inside(&self.outputs),
            is_sweeping: self.is_sweeping || self.destroys.iter().any(|path| root.starts_with(path)),
            is_complete: self.is_complete && !names_all && !has_odd_name,
        }
    }
}
