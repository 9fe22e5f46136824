use std::path::PathBuf;
use std::sync::Arc;

use belay_base::Result;
use belay_shell::{Access, Analysis, Captured, Hosts, Launch, Shell};
use belay_workspace::FileSystemService;
use belay_workspace::tree::tracks_any;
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
    /// The user keeps some of the workspace from commands, which only the sandbox can enforce.
    pub has_hidden_files: bool,
}

impl CommandPlan {
    pub fn new(command: &str, cwd: Option<&str>, files: &FileSystemService) -> Result<Self> {
        let cwd = files.resolve_dir(cwd.unwrap_or("."))?;
        let mut analysis = Analysis::new(command, &cwd, files.root())?;
        let may_matter = analysis.parts.len() > 1 || analysis.needs() == Access::Git;
        let hidden = if may_matter { files.hidden_from_commands() } else { Vec::new() };
        // Git would commit a hidden file as deleted, and could not write the files above the workspace.
        if let Some(repository) = files.repository_root() {
            let hides_tracked = tracks_any(repository, &hidden);
            if hides_tracked || repository != files.root() {
                analysis.take_git_out_of_the_sandbox(hides_tracked);
            }
        }
        Ok(Self {
            command: command.into(),
            description: None,
            analysis,
            has_hidden_files: !hidden.is_empty(),
            cwd,
            timeout_seconds: None,
            background: false,
            access: None,
        })
    }

    /// Runs it to its end, outside any chat.
    pub async fn capture(
        &self,
        shell: &Arc<Shell>,
        files: &Arc<FileSystemService>,
        access: Access,
        hosts: Arc<dyn Hosts>,
        cancel: CancellationToken,
    ) -> Result<Captured> {
        shell.capture(Launch { hosts: Some(hosts), ..self.launch(files, access, "") }, &cancel).await
    }

    pub fn launch(&self, files: &Arc<FileSystemService>, access: Access, chat_id: &str) -> Launch {
        let launch =
            Launch::new(self.command.clone(), self.cwd.clone(), access, self.analysis.clone(), files.clone(), chat_id);
        Launch { timeout_seconds: self.timeout_seconds, takes_input: self.background, ..launch }
    }
}
