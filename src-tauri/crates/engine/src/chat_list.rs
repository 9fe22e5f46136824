//! Keeping chats in order, across workspaces.

use belay_agent::ChatStatus;
use belay_base::{Error, ErrorCode, Result, blocking};

use crate::{Chat, ChatHit, ChatSummary, Engine};

const MAX_TITLE_CHARACTERS: usize = 200;
const MAX_QUERY_CHARACTERS: usize = 200;

impl Engine {
    /// The chats of all workspaces, newest first.
    pub fn chats(&self) -> Result<Vec<ChatSummary>> {
        self.catalogue().all(false)
    }

    /// The chats of all workspaces that run, wait or are unread, newest first.
    pub fn active_chats(&self) -> Result<Vec<ChatSummary>> {
        let chats = self.catalogue().all(false)?.into_iter();
        Ok(chats.filter(|chat| chat.unread || chat.status != ChatStatus::Idle).collect())
    }

    /// Of all workspaces, newest first.
    pub fn deleted_chats(&self) -> Result<Vec<ChatSummary>> {
        self.catalogue().all(true)
    }

    /// The 100 newest chats, of any workspace, whose title and messages hold each word of `query`.
    pub async fn search_chats(&self, query: &str) -> Result<Vec<ChatHit>> {
        if query.chars().count() > MAX_QUERY_CHARACTERS {
            return Err(Error::new(ErrorCode::InvalidArguments, "A search has up to 200 characters. Shorten it."));
        }
        let (engine, query) = (self.clone(), query.to_owned());
        blocking(move || engine.catalogue().search(&query)).await
    }
}

impl Chat {
    /// As the lists have it. None for a sub-task or a deleted chat.
    pub fn summary(&self) -> Result<Option<ChatSummary>> {
        self.engine.catalogue().summary(&self.id)
    }

    pub fn title(&self) -> Result<String> {
        self.engine.catalogue().title(&self.id)
    }

    pub fn rename(&self, title: &str) -> Result<()> {
        let title = title.split_whitespace().collect::<Vec<_>>().join(" ");
        if !(1..=MAX_TITLE_CHARACTERS).contains(&title.chars().count()) {
            return Err(Error::new(ErrorCode::InvalidArguments, "A title has 1 to 200 characters. Type another."));
        }
        self.engine.catalogue().set_title(&self.id, &title)
    }

    pub fn set_pinned(&self, pinned: bool) -> Result<()> {
        self.engine.catalogue().set_pinned(&self.id, pinned)
    }

    /// Only a host knows what the user has seen, so the engine never sets this by itself.
    pub fn set_unread(&self, unread: bool) -> Result<()> {
        self.engine.catalogue().set_unread(&self.id, unread)
    }

    /// A deleted chat is out of lists and searches, and otherwise whole. Deleting fails with `chat_busy` during a turn.
    pub fn set_deleted(&self, deleted: bool) -> Result<()> {
        self.engine.catalogue().set_deleted(&self.id, deleted)?;
        if deleted {
            // No job wakes it now.
            self.stop();
        }
        Ok(())
    }

    /// Removes the chat and its sub-tasks for good. The journal keeps its copies of files, and gets those of its worktree.
    pub async fn erase(self) -> Result<()> {
        self.remove_its_worktree().await?;
        blocking(move || self.engine.catalogue().erase(&self.id).map(|()| self.engine.0.chats.forget_session(&self.id)))
            .await
    }
}
