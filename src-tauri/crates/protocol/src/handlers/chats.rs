use belay_engine::{Chat, ChatHit, ChatSummary, Engine, JobInfo, Result, Stats, Workspace};

use crate::table::*;

pub(crate) fn chat_list(workspace: Workspace, _: ChatList) -> Result<Vec<ChatSummary>> {
    workspace.chats()
}

pub(crate) fn chat_list_active(engine: Engine, _: ChatListActive) -> Result<Vec<ChatSummary>> {
    engine.active_chats()
}

pub(crate) fn chat_list_deleted(engine: Engine, _: ChatListDeleted) -> Result<Vec<ChatSummary>> {
    engine.deleted_chats()
}

pub(crate) async fn chat_search(engine: Engine, ChatSearch { query }: ChatSearch) -> Result<Vec<ChatHit>> {
    engine.search_chats(&query).await
}

pub(crate) fn chat_rename(chat: Chat, ChatRename { title }: ChatRename) -> Result<()> {
    chat.rename(&title)
}

pub(crate) fn chat_set_pinned(chat: Chat, ChatSetPinned { pinned }: ChatSetPinned) -> Result<()> {
    chat.set_pinned(pinned)
}

pub(crate) fn chat_set_unread(chat: Chat, ChatSetUnread { unread }: ChatSetUnread) -> Result<()> {
    chat.set_unread(unread)
}

pub(crate) fn chat_set_deleted(chat: Chat, ChatSetDeleted { deleted }: ChatSetDeleted) -> Result<()> {
    chat.set_deleted(deleted)
}

pub(crate) async fn chat_erase(chat: Chat, _: ChatErase) -> Result<()> {
    chat.erase().await
}

pub(crate) async fn chat_jobs(chat: Chat, _: ChatJobs) -> Result<Vec<JobInfo>> {
    chat.jobs().await
}

pub(crate) async fn chat_stats(chat: Chat, _: ChatStats) -> Result<Stats> {
    chat.stats().await
}
