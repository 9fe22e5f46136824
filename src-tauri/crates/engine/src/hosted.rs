//! A chat inside another program, such as an editor, which brings servers of its own and has files open.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_agent::EditGuard;
use belay_base::{Error, ErrorCode, Result};
use belay_mcp::{McpPrompt, ServerConfig, Servers};
use belay_tools::ToolSource;
use belay_workspace::FileChange;
use serde_json::Value;

use crate::{Chat, Mode, ModelChoice, Request, Workspace};

/// What the host brings holds only for the turns that this handle starts, and is never stored.
/// [`HostedChat::close`] ends it.
pub struct HostedChat {
    chat: Chat,
    workspace: Workspace,
    servers: Arc<Servers>,
}

/// A file that an edit is about to create, change or delete. A move is a deletion and a creation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlannedWrite {
    /// Relative to the workspace, with links resolved.
    pub path: PathBuf,
    /// The link through which the model named it.
    pub link: Option<PathBuf>,
    /// What the edit expects to find. None stands for no file.
    pub before: Option<Vec<u8>>,
    /// The name of the encoding in which Belay reads it.
    pub encoding: &'static str,
}

impl Chat {
    /// `mcp_servers` has entries as in the settings, but a `$` in them is plain text. They start with the first turn,
    /// and hide the workspace's servers of the same names.
    pub async fn host(&self, mcp_servers: BTreeMap<String, Value>) -> Result<HostedChat> {
        let mut configs = BTreeMap::new();
        for (name, entry) in mcp_servers {
            let wrong = |cause: String| {
                Error::new(ErrorCode::InvalidArguments, format!("In the MCP server `{name}`, {cause}. Correct it."))
            };
            let mut config: ServerConfig = serde_json::from_value(entry).map_err(|error| wrong(error.to_string()))?;
            config.check().map_err(wrong)?;
            config.is_literal = true;
            configs.insert(name, config);
        }
        let workspace = self.workspace().await?;
        let servers = Arc::new(workspace.open.mcp.for_one_chat());
        servers.configure(configs);
        Ok(HostedChat { chat: self.clone(), workspace, servers })
    }
}

impl HostedChat {
    /// Like [`Chat::send`], but all that the message causes is one turn: it waits for the jobs that would wake it,
    /// leaves the queue alone, and rehearses nothing unasked.
    ///
    /// In every mode, `guard` sees each edit just before it is written. If it fails, no file is written, and the
    /// model gets its message.
    pub async fn send<F>(
        &self,
        mut request: Request,
        guard: impl Fn(Vec<PlannedWrite>) -> F + Send + Sync + 'static,
    ) -> Result<()>
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        request.check()?;
        request.leaves_queue = true;
        let chat_id = Some(self.chat.id.clone());
        let mut options = self.workspace.turn_options(chat_id.clone(), &request).await?;
        options.outlasts_jobs = true;
        options.leaves_jobs = true;
        options.rehearses = false;

        let guard: EditGuard = Arc::new(move |changes| Box::pin(guard(changes.iter().map(planned).collect())));
        let extensions = Arc::make_mut(&mut options.extensions);
        extensions.edit_guard = Some(guard);
        for source in &mut extensions.sources {
            if std::ptr::addr_eq(Arc::as_ptr(source), Arc::as_ptr(&self.workspace.open.mcp)) {
                *source = self.servers.clone();
            }
        }
        self.workspace.send_with(options, chat_id, request, None).await.map(drop)
    }

    /// What [`Chat::set_model`] last gave the chat, also one without a message. It blocks.
    pub fn model_and_effort(&self) -> Result<(Option<ModelChoice>, Option<String>)> {
        self.chat.engine.catalogue().model(&self.chat.id)
    }

    /// The stored one, which another process may have set. It blocks.
    pub fn mode(&self) -> Result<Mode> {
        self.chat.engine.0.chats.store.mode(&self.chat.id)
    }

    /// The workspace's symbolic links outside ignored folders, each with its real, absolute target.
    /// It blocks, for a walk of about 2 s at most.
    pub fn links(&self) -> Vec<(PathBuf, PathBuf)> {
        self.workspace.checkout.files.links()
    }

    /// For the guard: whether the history of a [`PlannedWrite::path`] has a content that `fits`. It blocks.
    pub fn history_holds(&self, path: &Path, fits: impl Fn(&[u8]) -> bool) -> Result<bool> {
        self.workspace.checkout.journal.holds_version(path, fits)
    }

    /// Of the host's servers and the workspace's, as far as they are ready. It starts none.
    pub fn mcp_prompts(&self) -> Vec<McpPrompt> {
        let catalogues = self.servers.all().into_iter().filter_map(|server| server.catalogue());
        catalogues.flat_map(|catalogue| catalogue.prompts.clone()).collect()
    }

    /// Stops the chat's turn and jobs and the host's servers, and waits for them.
    pub async fn close(&self) {
        self.chat.engine.0.chats.stop_and_wait(Some(&self.chat.id)).await;
        tokio::join!(self.workspace.checkout.shell.stop_jobs_of(&self.chat.id), self.servers.shut_down());
    }
}

fn planned(change: &FileChange) -> PlannedWrite {
    let FileChange { path, alias, before, encoding, .. } = change;
    PlannedWrite { path: path.clone(), link: alias.clone(), before: before.clone(), encoding }
}
