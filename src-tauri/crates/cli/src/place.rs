//! Finding the workspace and the chat that a command is about.

use std::path::{Component, Path, PathBuf};

use belay_engine::{Chat, Engine, Error, ErrorCode, Result, Workspace};

use crate::args::{Chosen, Place, WhichChat};
use crate::print::remark;
use crate::{moved_folders, shown};

impl WhichChat {
    pub async fn open(&self, engine: &Engine) -> Result<Chat> {
        self.place.chat(engine, self.chat.as_deref()).await
    }
}

impl Place {
    pub async fn open(&self, engine: &Engine) -> Result<Workspace> {
        match &self.workspace {
            Some(named) => engine.workspace(named).await,
            None => engine.workspace(engine.project_around(".".as_ref())?).await,
        }
    }

    /// The way from a workspace that was found above the current folder down to that folder.
    pub fn subfolder(&self, engine: &Engine) -> Option<PathBuf> {
        let root = engine.project_around(".".as_ref()).ok().filter(|_| self.workspace.is_none())?;
        let inner = std::fs::canonicalize(".").ok()?.strip_prefix(std::fs::canonicalize(root).ok()?).ok()?.to_owned();
        Some(inner).filter(|inner| inner.components().next().is_some())
    }

    /// A path that was typed in a subfolder starts there.
    pub fn path(&self, engine: &Engine, typed: &str) -> String {
        let Some(subfolder) = self.subfolder(engine) else { return typed.into() };
        let path = without_dots(&subfolder.join(typed)).display().to_string();
        if path.is_empty() { ".".into() } else { path }
    }

    pub fn paths(&self, engine: &Engine, mut chosen: Chosen) -> Chosen {
        let Chosen { only, leave, include, overwrite, .. } = &mut chosen;
        for path in [only, leave, include, overwrite].into_iter().flatten() {
            *path = self.path(engine, path);
        }
        chosen
    }

    /// The chat with this id, or else the workspace's latest.
    pub async fn chat(&self, engine: &Engine, id: Option<&str>) -> Result<Chat> {
        let workspace = self.open(engine).await?;
        let listed = workspace.chats()?;
        let id = id.or(listed.first().map(|latest| &*latest.id)).ok_or_else(|| {
            let (folder, moved) = (shown(&workspace), moved_folders(engine));
            Error::new(ErrorCode::NotFound, format!("{folder} has no chat yet. Start one with `belay run`.{moved}"))
        })?;
        let chat = engine.chat(id)?;
        let own = chat.workspace().await?;
        if own.path() != workspace.path() {
            if !listed.iter().any(|summary| &*summary.id == id) {
                let message = format!("That chat belongs to {0}. Pass --workspace {0}", own.path().display());
                return Err(Error::new(ErrorCode::InvalidArguments, message));
            }
            remark(format!("That chat works in the checkout {}.", shown(&own)));
        }
        Ok(chat)
    }
}

/// Follows the words alone, since the path may be gone.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir && plain.file_name().is_some() {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}
