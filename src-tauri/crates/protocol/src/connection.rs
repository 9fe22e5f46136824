//! One client of the engine, and what each of its requests acts on.

use std::path::Path;
use std::sync::Arc;

use belay_base::blocking;
use belay_engine::{Chat, Engine, Error, ErrorCode, Paths, Result, Workspace};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;

use crate::request::parse;

/// Clones share it.
#[derive(Clone)]
pub struct Connection {
    pub engine: Engine,
    /// For the requests that name no workspace.
    shown: Arc<Mutex<Option<Workspace>>>,
    /// Of the last `mention_index`.
    paths: Arc<Mutex<Option<Arc<Paths>>>>,
}

/// The client that sent a request, with the workspace and the chat that the request names.
pub struct Caller {
    pub connection: Connection,
    names: Names,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Names {
    workspace: Option<String>,
    checkout: Option<String>,
    chat_id: Option<String>,
}

/// Any request may have these.
pub(crate) const TARGET_NAMES: [&str; 3] = ["workspace", "checkout", "chatId"];

impl Connection {
    pub fn new(engine: Engine) -> Self {
        Self { engine, shown: Arc::default(), paths: Arc::default() }
    }

    pub fn caller(&self, request: &str, arguments: &Value) -> Result<Caller> {
        let names = TARGET_NAMES.iter().filter_map(|name| Some((*name, arguments.get(name)?.clone()))).collect();
        Ok(Caller { connection: self.clone(), names: parse(request, names)? })
    }

    /// The one before it is closed, unless a turn or a job still uses it.
    pub async fn show(&self, path: impl AsRef<Path>) -> Result<Workspace> {
        let workspace = self.engine.workspace(path).await?;
        workspace.visit().await?;
        *self.shown.lock() = Some(workspace.clone());
        self.paths.lock().take_if(|paths| paths.root() != workspace.path());
        self.engine.close_unused_workspaces();
        Ok(workspace)
    }

    /// For a client that turns to a folder on another machine.
    pub fn show_none(&self) {
        *self.shown.lock() = None;
        *self.paths.lock() = None;
        self.engine.close_unused_workspaces();
    }

    pub fn shown(&self) -> Option<Workspace> {
        self.shown.lock().clone()
    }

    pub(crate) fn forget_if_gone(&self) {
        self.shown.lock().take_if(|shown| !shown.path().exists());
    }

    pub(crate) fn keep_paths(&self, paths: Paths) {
        *self.paths.lock() = Some(paths.into());
    }

    pub(crate) fn paths_of(&self, workspace: &Workspace) -> Option<Arc<Paths>> {
        self.paths.lock().clone().filter(|paths| paths.root() == workspace.path())
    }
}

impl Caller {
    pub fn engine(&self) -> &Engine {
        &self.connection.engine
    }

    pub async fn workspace(&self) -> Result<Workspace> {
        let none = || Error::new(ErrorCode::NoWorkspace, "No folder is open. Open one, or name it as `workspace`.");
        self.workspace_if_any().await?.ok_or_else(none)
    }

    pub(crate) async fn workspace_if_any(&self) -> Result<Option<Workspace>> {
        if self.names.chat_id.is_some() {
            return self.chat().await?.workspace().await.map(Some);
        }
        let shown = self.connection.shown();
        let workspace = match self.names.workspace.as_deref().map(absolute).transpose()? {
            Some(path) if shown.as_ref().is_none_or(|shown| shown.path() != path) => {
                Some(self.engine().workspace(path).await?)
            }
            _ => shown,
        };
        match (workspace, &self.names.checkout) {
            (Some(workspace), Some(checkout)) => workspace.in_checkout(absolute(checkout)?).await.map(Some),
            (workspace, _) => Ok(workspace),
        }
    }

    pub async fn chat(&self) -> Result<Chat> {
        let missing = || Error::new(ErrorCode::InvalidArguments, "This request needs a `chatId`. Add it.");
        let (engine, id) = (self.engine().clone(), self.names.chat_id.clone().ok_or_else(missing)?);
        blocking(move || engine.chat(&id)).await
    }
}

fn absolute(path: &str) -> Result<&Path> {
    Some(Path::new(path)).filter(|path| path.is_absolute()).ok_or_else(|| {
        Error::new(ErrorCode::InvalidArguments, format!("{path:?} is no absolute path. Name the folder in full."))
    })
}

/// What a handler can ask to be given.
pub(crate) trait Target: Sized {
    #[cfg(test)]
    const IS_CHAT: bool = false;

    async fn find(caller: Caller) -> Result<Self>;
}

impl Target for Caller {
    async fn find(caller: Caller) -> Result<Self> {
        Ok(caller)
    }
}

impl Target for Engine {
    async fn find(caller: Caller) -> Result<Self> {
        Ok(caller.connection.engine)
    }
}

impl Target for Workspace {
    async fn find(caller: Caller) -> Result<Self> {
        caller.workspace().await
    }
}

impl Target for Chat {
    #[cfg(test)]
    const IS_CHAT: bool = true;

    async fn find(caller: Caller) -> Result<Self> {
        caller.chat().await
    }
}
