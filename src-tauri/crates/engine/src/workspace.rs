//! A workspace, and what the user does in it with their own hands.

use std::path::Path;
use std::sync::Arc;

use belay_agent::{ChatSummary, Site};
use belay_base::{Error, ErrorCode, Result, text};
use belay_shell::{Ending, JobInfo, JobOutput};
use belay_tools::{Discovered, blocking};
use belay_workspace::{FileEntry, FileSystemService};
use parking_lot::Mutex;
use serde::Serialize;
use ts_rs::TS;

use crate::Engine;
use crate::settings::Directory;

const EXEC_SECONDS: u64 = 30;
/// How much of a timed-out command's output its error quotes, from each stream.
const QUOTED_OUTPUT_BYTES: usize = 20_000;

/// An open folder. Paths are relative to it, or absolute and inside it.
#[derive(Clone)]
pub struct Workspace {
    pub(crate) engine: Engine,
    pub(crate) site: Arc<Site>,
    pub(crate) extras: Arc<Extras>,
}

/// What the engine keeps for an open workspace, besides its site.
#[derive(Default)]
pub(crate) struct Extras {
    pub discovered: Mutex<Option<Arc<Discovered>>>,
    pub mcp: crate::mcp::State,
    pub web: crate::web::State,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct WorkspaceInfo {
    pub path: String,
    pub name: String,
    pub branch: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CommandOutput {
    /// Standard output.
    pub output: String,
    /// Standard error, if there was any.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub error: Option<String>,
    pub exit_code: i32,
}

impl WorkspaceInfo {
    pub(crate) fn new(root: &Path, branch: Option<String>) -> Self {
        let name = root.file_name().unwrap_or(root.as_os_str()).display().to_string();
        Self { path: root.display().to_string(), name, branch }
    }
}

impl Workspace {
    pub fn path(&self) -> &Path {
        self.site.files.root()
    }

    pub fn info(&self) -> WorkspaceInfo {
        WorkspaceInfo::new(self.path(), self.site.files.git_branch())
    }

    /// Newest first.
    pub fn chats(&self) -> Result<Vec<ChatSummary>> {
        self.engine.0.chats.list(self.path())
    }

    /// A text file of up to 10 MB, in any encoding.
    pub async fn read_file(&self, path: &str) -> Result<String> {
        self.with_path(path, |files, path| files.read_text(path)).await
    }

    /// Creates or overwrites a file. The journal keeps a copy of what was there.
    pub async fn write_file(&self, path: &str, content: &str) -> Result<()> {
        let (site, path, content) = (self.site.clone(), path.to_owned(), content.to_owned());
        blocking(move || site.write_for_user(&path, &content)).await
    }

    /// One level, hiding nothing. `pattern` is a glob, or else part of the name.
    pub async fn list_files(&self, path: &str, pattern: Option<&str>) -> Result<Vec<FileEntry>> {
        let pattern = pattern.map(str::to_owned);
        self.with_path(path, move |files, path| files.list(path, pattern.as_deref())).await
    }

    pub async fn exists(&self, path: &str) -> Result<bool> {
        self.with_path(path, |files, path| files.exists(path)).await
    }

    /// Makes missing parents too.
    pub async fn make_dir(&self, path: &str) -> Result<()> {
        self.with_path(path, |files, path| files.make_dir(path)).await
    }

    /// Runs a command outside any chat. It asks for approval unless a rule allows it, and is ended after 30 s.
    pub async fn exec(&self, command: &str, cwd: Option<&str>) -> Result<CommandOutput> {
        self.configure()?;
        let shared = &self.engine.0;
        let ran = self.site.run_for_user(&shared.chats.bus, command, cwd, EXEC_SECONDS, &shared.closing).await?;
        match ran.ending {
            Ending::Exited { code } => {
                let error = Some(ran.stderr).filter(|text| !text.is_empty());
                Ok(CommandOutput { output: ran.stdout, error, exit_code: code })
            }
            Ending::TimedOut { seconds } => {
                let [output, error] = [&ran.stdout, &ran.stderr].map(|stream| text::tail(stream, QUOTED_OUTPUT_BYTES));
                let message = format!(
                    "The command was ended after {seconds} s. Run it in a terminal if it needs longer. \
                     Its output so far:\n{output}{error}"
                );
                Err(Error::new(ErrorCode::Timeout, message))
            }
            _ => Err(Error::cancelled()),
        }
    }

    pub fn jobs(&self) -> Vec<JobInfo> {
        self.site.shell.jobs()
    }

    pub fn job_output(&self, id: &str) -> Result<JobOutput> {
        self.site.shell.job_output(id)
    }

    pub async fn stop_job(&self, id: &str) -> Result<()> {
        self.site.shell.stop_job(id).await
    }

    /// The `additionalDirectories` in the user's settings that apply here, as they are written.
    pub fn directories(&self) -> Result<Vec<String>> {
        let settings = self.engine.0.settings.read()?;
        let local = settings.everywhere().and(settings.only_in(self.path()));
        Ok(local.additional_directories.into_iter().map(|directory| directory.path).collect())
    }

    /// Lets the model read a folder outside, from this workspace only.
    pub fn add_directory(&self, path: &str) -> Result<()> {
        let directory = Directory { path: path.into(), commands_write: false };
        if path.trim().is_empty() || !directory.resolve(self.path()).is_dir() {
            return Err(Error::new(ErrorCode::FileNotFound, format!("{path} is not a folder. Check the path.")));
        }
        let root = self.path().to_string_lossy();
        self.engine.edit_settings(|edit| edit.add(&["workspaces", &root, "additionalDirectories"], directory))
    }

    pub fn remove_directory(&self, path: &str) -> Result<()> {
        let root = self.path().to_string_lossy();
        self.engine.edit_settings(|edit| {
            for list in [&["additionalDirectories"][..], &["workspaces", &root, "additionalDirectories"]] {
                edit.remove_where(list, |directory: Directory| directory.path == path);
            }
        })
    }

    pub(crate) async fn with_path<T: Send + 'static>(
        &self,
        path: &str,
        work: impl FnOnce(&FileSystemService, &str) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (files, path) = (self.site.files.clone(), path.to_owned());
        blocking(move || work(&files, &path)).await
    }
}
