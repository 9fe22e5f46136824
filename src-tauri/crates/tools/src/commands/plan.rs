use std::path::PathBuf;
use std::sync::Arc;

use belay_base::Result;
use belay_shell::{Access, Analysis, Captured, Launch, Shell};
use belay_workspace::FileSystemService;
use tokio_util::sync::CancellationToken;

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

impl CommandPlan {
    pub fn new(command: &str, cwd: Option<&str>, files: &FileSystemService) -> Result<Self> {
        let cwd = files.resolve_dir(cwd.unwrap_or("."))?;
        Ok(Self {
            command: command.into(),
            description: None,
            analysis: Analysis::new(command, &cwd, files.root())?,
            cwd,
            timeout_seconds: None,
            background: false,
            access: None,
        })
    }

    /// Runs it to its end, outside any chat.
    pub async fn capture(
        &self,
        shell: &Shell,
        files: &Arc<FileSystemService>,
        access: Access,
        cancel: CancellationToken,
    ) -> Result<Captured> {
        shell.capture(self.launch(files, access), &cancel).await
    }

    pub(super) fn launch(&self, files: &Arc<FileSystemService>, access: Access) -> Launch {
        Launch {
            command: self.command.clone(),
            cwd: self.cwd.clone(),
            access,
            needs: self.analysis.needs(),
            timeout_seconds: self.timeout_seconds,
            files: files.clone(),
        }
    }
}
