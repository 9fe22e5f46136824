//! The tools that run commands and manage jobs.

use std::path::PathBuf;
use std::sync::Arc;

use belay_shell::{Access, Analysis};

use crate::Tool;

pub(crate) fn tools() -> Vec<Arc<dyn Tool>> {
    Vec::new()
}

/// A command that is about to run.
pub struct CommandPlan {
    pub command: String,
    pub description: Option<String>,
    /// Absolute, and inside the workspace.
    pub cwd: PathBuf,
    /// Ends the command. Without it, a command that runs long becomes a job.
    pub timeout_seconds: Option<u64>,
    pub background: bool,
    /// The level that the caller asked for.
    pub access: Option<Access>,
    pub analysis: Analysis,
}
