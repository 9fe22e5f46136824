//! A workspace, and what the user does in it with their own hands.

use std::path::Path;
use std::sync::Arc;

use belay_agent::{ChatPlace, Checkout, run_for_user};
use belay_base::{Error, ErrorCode, ProjectId, Result, blocking, text};
use belay_shell::{Ending, JobInfo, JobOutput};
use belay_tools::CommandPlan;
use belay_workspace::{FileEntry, FileSystemService};
use serde::Serialize;
use ts_rs::TS;

use crate::checkouts::OpenCheckout;
use crate::engine::real_folder;
use crate::settings::Directory;
use crate::{ChatSummary, Engine};

const EXEC_SECONDS: u64 = 30;
/// How much of a timed-out command's output its error quotes, from each stream.
const QUOTED_OUTPUT_BYTES: usize = 20_000;

/// A project, in one of its checkouts. Chats, trust and rules are the project's; files, jobs and history are the
/// checkout's. Paths are relative to the checkout, or absolute and inside it.
#[derive(Clone)]
pub struct Workspace {
    pub(crate) engine: Engine,
    pub(crate) open: Arc<OpenCheckout>,
    pub(crate) checkout: Arc<Checkout>,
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
        self.checkout.files.root()
    }

    pub fn info(&self) -> WorkspaceInfo {
        WorkspaceInfo::new(self.path(), self.checkout.files.git_branch())
    }

    /// The same project, with its files in another folder, such as a git worktree.
    pub async fn in_checkout(&self, path: impl AsRef<Path>) -> Result<Self> {
        let checkout = real_folder(path.as_ref()).await?;
        self.engine.open_place(ChatPlace { project: self.project().clone(), checkout }).await
    }

    /// For when the user turns to it. It joins the recent ones, takes in settings that were edited by hand unless
    /// a turn runs in it, and starts its servers and the journal's first look.
    pub async fn visit(&self) -> Result<()> {
        if *self.path() == *self.project().as_str() {
            let workspace = self.clone();
            tokio::spawn(async move { workspace.clear_left_worktrees().await });
        }
        self.blocking(|workspace| {
            let engine = &workspace.engine;
            let is_latest =
                engine.catalogue().recent_projects()?.first().is_some_and(|path| *path == **workspace.project());
            if !is_latest && !engine.is_tour(workspace.path()) {
                engine.catalogue().remember(workspace.project())?;
            }
            if workspace.is_busy() || workspace.take_configuration().is_ok() {
                workspace.open.mcp.wake();
                workspace.checkout.start_first_look();
            }
            Ok(())
        })
        .await
    }

    /// Of the whole project, newest first.
    pub fn chats(&self) -> Result<Vec<ChatSummary>> {
        self.engine.catalogue().of_project(self.project())
    }

    /// A text file of up to 10 MB, in any encoding.
    pub async fn read_file(&self, path: &str) -> Result<String> {
        self.with_path(path, |files, path| files.read_text(path)).await
    }

    /// Creates or overwrites a file. The journal keeps a copy of what was there.
    pub async fn write_file(&self, path: &str, content: &str) -> Result<()> {
        let (path, content) = (path.to_owned(), content.to_owned());
        self.blocking(move |workspace| workspace.checkout.write_for_user(&path, &content)).await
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
        let (command, cwd) = (command.to_owned(), cwd.map(String::from));
        let prepare = move |workspace: &Self| {
            let configuration = workspace.load_configuration()?;
            if !workspace.is_busy() {
                workspace.apply(&configuration)?;
            }
            let plan = CommandPlan::new(&command, cwd.as_deref(), &workspace.checkout.files)?;
            Ok((CommandPlan { timeout_seconds: Some(EXEC_SECONDS), ..plan }, configuration.local.permissions))
        };
        let (plan, permissions) = self.blocking(prepare).await?;
        let shared = &self.engine.0;
        let ran = run_for_user(plan, &self.checkout, permissions, &shared.chats.bus, &shared.closing).await?;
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
        self.checkout.shell.jobs.list_with_ports()
    }

    pub fn job_output(&self, id: &str) -> Result<JobOutput> {
        self.checkout.shell.jobs.output(id)
    }

    pub async fn stop_job(&self, id: &str) -> Result<()> {
        self.checkout.shell.jobs.stop(id).await
    }

    /// The address at which the user's browser reaches one of a job's `ports`, for as long as the job runs.
    pub async fn open_job_port(&self, id: &str, port: u16) -> Result<String> {
        Ok(format!("http://localhost:{}/", self.checkout.shell.open_port(id, port).await?))
    }

    /// The `additionalDirectories` in the user's settings that apply here, as they are written.
    pub fn directories(&self) -> Result<Vec<String>> {
        let settings = self.engine.0.settings.read()?;
        let local = settings.everywhere().and(settings.only_in(self.project()));
        Ok(local.additional_directories.into_iter().map(|directory| directory.path).collect())
    }

    /// Lets the model read a folder outside, from this workspace only.
    pub fn add_directory(&self, path: &str) -> Result<()> {
        let directory = Directory { path: path.into(), commands_write: false };
        if path.trim().is_empty() || !directory.resolve(self.path()).is_dir() {
            return Err(Error::new(ErrorCode::FileNotFound, format!("{path} is not a folder. Check the path.")));
        }
        let project = self.project();
        self.engine.edit_settings(|edit| edit.add(&["workspaces", project, "additionalDirectories"], directory))
    }

    pub fn remove_directory(&self, path: &str) -> Result<()> {
        let project = self.project();
        self.engine.edit_settings(|edit| {
            for list in [&["additionalDirectories"][..], &["workspaces", project, "additionalDirectories"]] {
                edit.remove_where(list, |directory: Directory| directory.path == path);
            }
        })
    }

    pub(crate) fn project(&self) -> &ProjectId {
        &self.open.project
    }

    pub(crate) fn place(&self) -> ChatPlace {
        ChatPlace { project: self.project().clone(), checkout: self.path().into() }
    }

    /// A turn runs in the checkout, so only the user's own changes to the settings may reach it.
    pub(crate) fn is_busy(&self) -> bool {
        self.engine.0.chats.runs_in(&self.checkout)
    }

    /// Runs `work`, which may block, off the async threads.
    pub(crate) async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let workspace = self.clone();
        blocking(move || work(&workspace)).await
    }

    pub(crate) async fn with_path<T: Send + 'static>(
        &self,
        path: &str,
        work: impl FnOnce(&FileSystemService, &str) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (files, path) = (self.checkout.files.clone(), path.to_owned());
        blocking(move || work(&files, &path)).await
    }
}
