use belay_engine::{Changes, ChatBranch, Choices, FileReview, JournalStatus, Result, Span, UndoOutcome, UndoPreview};

use super::Engine;

#[tauri::command]
pub async fn changes_list(engine: Engine<'_>, chat_id: String, span: Span) -> Result<Changes> {
    engine.chat(&chat_id)?.changes(span).await
}

#[tauri::command]
pub async fn changes_review(engine: Engine<'_>, chat_id: String, span: Span, path: String) -> Result<FileReview> {
    engine.chat(&chat_id)?.review(span, &path).await
}

#[tauri::command]
pub async fn changes_keep(
    engine: Engine<'_>,
    chat_id: String,
    span: Span,
    path: Option<String>,
    hunk: Option<String>,
) -> Result<()> {
    engine.chat(&chat_id)?.keep(span, path, hunk).await
}

#[tauri::command]
pub async fn changes_revert(
    engine: Engine<'_>,
    chat_id: String,
    span: Span,
    path: Option<String>,
    hunk: Option<String>,
) -> Result<UndoOutcome> {
    engine.chat(&chat_id)?.revert(span, path, hunk).await
}

#[tauri::command]
pub async fn undo_preview(
    engine: Engine<'_>,
    chat_id: String,
    span: Span,
    choices: Option<Choices>,
) -> Result<UndoPreview> {
    engine.chat(&chat_id)?.preview_undo(span, choices.unwrap_or_default()).await
}

#[tauri::command]
pub async fn undo_apply(
    engine: Engine<'_>,
    chat_id: String,
    span: Span,
    choices: Option<Choices>,
) -> Result<UndoOutcome> {
    engine.chat(&chat_id)?.undo(span, choices.unwrap_or_default()).await
}

#[tauri::command]
pub async fn redo_preview(engine: Engine<'_>, chat_id: String, choices: Option<Choices>) -> Result<UndoPreview> {
    engine.chat(&chat_id)?.preview_redo(choices.unwrap_or_default()).await
}

#[tauri::command]
pub async fn redo_review(engine: Engine<'_>, chat_id: String, path: String) -> Result<FileReview> {
    engine.chat(&chat_id)?.review_redo(&path).await
}

#[tauri::command]
pub async fn undo_redo(engine: Engine<'_>, chat_id: String, choices: Option<Choices>) -> Result<UndoOutcome> {
    engine.chat(&chat_id)?.redo(choices.unwrap_or_default()).await
}

/// With `files`, the files go back too. Editing an earlier message is this, then `chat_send`.
#[tauri::command]
pub async fn chat_rewind(
    engine: Engine<'_>,
    chat_id: String,
    turn: u32,
    files: Option<Choices>,
) -> Result<UndoOutcome> {
    engine.chat(&chat_id)?.rewind(turn, files).await
}

#[tauri::command]
pub async fn chat_branches(engine: Engine<'_>, chat_id: String) -> Result<Vec<ChatBranch>> {
    engine.chat(&chat_id)?.branches()
}

#[tauri::command]
pub async fn chat_open_branch(engine: Engine<'_>, chat_id: String, id: i64) -> Result<()> {
    engine.chat(&chat_id)?.open_branch(id)
}

#[tauri::command]
pub async fn journal_status(engine: Engine<'_>) -> Result<JournalStatus> {
    Ok(engine.shown()?.journal_status())
}
