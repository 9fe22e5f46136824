//! Finding the workspace and the chat that a command is about.

use std::path::{Component, Path, PathBuf};

use belay_engine::{Chat, Engine, Error, ErrorCode, Result, Span, Workspace};

use crate::args::{Chosen, Place, WhichChat};
use crate::print::remark;
use crate::{moved_folders, shown};

impl WhichChat {
    pub async fn open(&self, engine: &Engine) -> Result<Chat> {
        self.place.chat(engine, self.chat.as_deref()).await
    }

    /// The named chat, or else the latest that has a worktree.
    pub async fn in_a_worktree(&self, engine: &Engine) -> Result<Chat> {
        if self.chat.is_some() {
            return self.place.find(engine, self.chat.as_deref()).await;
        }
        let latest = self.place.open(engine).await?.chats()?.into_iter().find(|chat| chat.checkout.is_some());
        let none = || Error::new(ErrorCode::NotFound, "No chat here has a worktree. `belay run --worktree` makes one.");
        engine.chat(&latest.ok_or_else(none)?.id)
    }

    /// Undo after undo goes back through the merges, whichever chats they came from.
    pub async fn to_undo(&self, engine: &Engine, turn: Option<u32>, merge: bool) -> Result<(Chat, Span)> {
        if let Some(turn) = turn {
            return Ok((self.open(engine).await?, Span::Since(turn)));
        }
        let chat = self.place.find(engine, self.chat.as_deref()).await?;
        if merge || chat.last_step().await? == Span::Merge {
            return Ok((chat, Span::Merge));
        }
        match chat.merged_before().await?.filter(|other| self.chat.is_none() || other.id() == chat.id()) {
            Some(other) => Ok((other, Span::Merge)),
            None => Ok((self.open(engine).await?, Span::LastTurn)),
        }
    }

    /// Redo after redo goes forward through them again.
    pub async fn to_redo(&self, engine: &Engine) -> Result<Chat> {
        let chat = self.open(engine).await?;
        let Some(other) = chat.merged_after().await?.filter(|_| self.chat.is_none()) else { return Ok(chat) };
        let own = chat.preview_redo(Default::default()).await?;
        Ok(if own.turns == 0 && own.files.is_empty() { other } else { chat })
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
        self.start_here(engine, [only, leave, include, overwrite]);
        chosen
    }

    pub fn start_here<const N: usize>(&self, engine: &Engine, typed: [&mut Vec<String>; N]) {
        for path in typed.into_iter().flatten() {
            *path = self.path(engine, path);
        }
    }

    /// The chat with this id, or else the workspace's latest. It says so if that works elsewhere.
    pub async fn chat(&self, engine: &Engine, id: Option<&str>) -> Result<Chat> {
        let chat = self.find(engine, id).await?;
        let own = chat.workspace().await?;
        if own.path() != self.open(engine).await?.path() {
            remark(format!("That chat works in the checkout {}.", shown(&own)));
        }
        Ok(chat)
    }

    async fn find(&self, engine: &Engine, id: Option<&str>) -> Result<Chat> {
        let workspace = self.open(engine).await?;
        let listed = workspace.chats()?;
        let id = id.or(listed.first().map(|latest| &*latest.id)).ok_or_else(|| {
            let (folder, moved) = (shown(&workspace), moved_folders(engine));
            Error::new(ErrorCode::NotFound, format!("{folder} has no chat yet. Start one with `belay run`.{moved}"))
        })?;
        let chat = engine.chat(id)?;
        let has_its_worktree = workspace.worktrees()?.iter().any(|it| it.chat_id.as_deref() == Some(id));
        if !has_its_worktree && !listed.iter().any(|summary| &*summary.id == id) {
            let own = chat.workspace().await?;
            if own.path() != workspace.path() {
                let folder = chat.summary()?.map_or(own.info().path, |summary| summary.workspace);
                let message = format!("That chat belongs to {folder}. Pass --workspace {folder}");
                return Err(Error::new(ErrorCode::InvalidArguments, message));
            }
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
