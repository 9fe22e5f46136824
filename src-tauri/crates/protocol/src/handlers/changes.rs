use belay_engine::{
    BudgetPreview, Changes, Chat, ChatBranch, Engine, FileReview, FileVersion, HistoryFile, JournalStatus, Result,
    UndoOutcome, UndoPreview, Workspace, WriteProgress,
};

use crate::table::*;

pub(crate) async fn changes_list(chat: Chat, ChangesList { span }: ChangesList) -> Result<Changes> {
    chat.changes(span).await
}

pub(crate) async fn changes_review(chat: Chat, ChangesReview { span, path }: ChangesReview) -> Result<FileReview> {
    chat.review(span, &path).await
}

pub(crate) async fn changes_keep(chat: Chat, ChangesKeep { span, path, hunk }: ChangesKeep) -> Result<()> {
    chat.keep(span, path, hunk).await
}

pub(crate) async fn changes_revert(
    chat: Chat,
    ChangesRevert { span, path, hunk }: ChangesRevert,
) -> Result<UndoOutcome> {
    chat.revert(span, path, hunk).await
}

pub(crate) async fn undo_preview(chat: Chat, PreviewUndo { span, choices }: PreviewUndo) -> Result<UndoPreview> {
    chat.preview_undo(span, choices.unwrap_or_default()).await
}

pub(crate) async fn undo_apply(chat: Chat, UndoApply { span, choices }: UndoApply) -> Result<UndoOutcome> {
    chat.undo(span, choices.unwrap_or_default()).await
}

pub(crate) async fn redo_preview(chat: Chat, RedoPreview { choices }: RedoPreview) -> Result<UndoPreview> {
    chat.preview_redo(choices.unwrap_or_default()).await
}

pub(crate) async fn redo_review(chat: Chat, RedoReview { path }: RedoReview) -> Result<FileReview> {
    chat.review_redo(&path).await
}

pub(crate) async fn undo_redo(chat: Chat, UndoRedo { choices }: UndoRedo) -> Result<UndoOutcome> {
    chat.redo(choices.unwrap_or_default()).await
}

pub(crate) async fn chat_rewind(chat: Chat, ChatRewind { turn, files }: ChatRewind) -> Result<UndoOutcome> {
    chat.rewind(turn, files).await
}

pub(crate) async fn write_progress(chat: Chat, _: GetWriteProgress) -> Result<Option<WriteProgress>> {
    Ok(chat.write_progress().await)
}

pub(crate) async fn write_stop(chat: Chat, _: WriteStop) -> Result<()> {
    chat.stop_writing().await;
    Ok(())
}

pub(crate) fn chat_branches(chat: Chat, _: ChatBranches) -> Result<Vec<ChatBranch>> {
    chat.branches()
}

pub(crate) fn chat_open_branch(chat: Chat, ChatOpenBranch { id }: ChatOpenBranch) -> Result<()> {
    chat.open_branch(id)
}

pub(crate) fn journal_status(workspace: Workspace, _: GetJournalStatus) -> Result<JournalStatus> {
    Ok(workspace.journal_status())
}

pub(crate) async fn history_files(workspace: Workspace, _: HistoryFiles) -> Result<Vec<HistoryFile>> {
    workspace.files_with_history().await
}

pub(crate) async fn history_list(workspace: Workspace, HistoryList { path }: HistoryList) -> Result<Vec<FileVersion>> {
    workspace.history(&path).await
}

pub(crate) async fn history_review(
    workspace: Workspace,
    HistoryReview { path, version, base }: HistoryReview,
) -> Result<FileReview> {
    workspace.review_version(&path, &version, base).await
}

pub(crate) async fn history_restore(
    workspace: Workspace,
    HistoryRestore { path, version }: HistoryRestore,
) -> Result<()> {
    workspace.restore_version(&path, &version).await
}

pub(crate) async fn undo_budget_preview(
    engine: Engine,
    UndoBudgetPreview { megabytes }: UndoBudgetPreview,
) -> Result<BudgetPreview> {
    engine.preview_undo_budget(megabytes).await
}
