use belay_engine::{ChatHit, ChatSummary, Error, ExportFormat, Result};
use tauri::WebviewWindow;
use tauri_plugin_dialog::DialogExt;

use super::Engine;

/// Leaves room under every system's limit of 255 bytes.
const NAME_CHARACTERS: usize = 50;

#[tauri::command]
pub async fn chat_list_active(engine: Engine<'_>) -> Result<Vec<ChatSummary>> {
    engine.active_chats()
}

#[tauri::command]
pub async fn chat_list_deleted(engine: Engine<'_>) -> Result<Vec<ChatSummary>> {
    engine.deleted_chats()
}

#[tauri::command]
pub async fn chat_search(engine: Engine<'_>, query: String) -> Result<Vec<ChatHit>> {
    engine.search_chats(&query).await
}

#[tauri::command]
pub async fn chat_rename(engine: Engine<'_>, chat_id: String, title: String) -> Result<()> {
    engine.chat(&chat_id)?.rename(&title)
}

#[tauri::command]
pub async fn chat_set_pinned(engine: Engine<'_>, chat_id: String, pinned: bool) -> Result<()> {
    engine.chat(&chat_id)?.set_pinned(pinned)
}

#[tauri::command]
pub async fn chat_set_unread(engine: Engine<'_>, chat_id: String, unread: bool) -> Result<()> {
    engine.chat(&chat_id)?.set_unread(unread)
}

#[tauri::command]
pub async fn chat_set_deleted(engine: Engine<'_>, chat_id: String, deleted: bool) -> Result<()> {
    engine.chat(&chat_id)?.set_deleted(deleted)
}

#[tauri::command]
pub async fn chat_erase(engine: Engine<'_>, chat_id: String) -> Result<()> {
    engine.chat(&chat_id)?.erase().await
}

/// Saves where the user says in the system's dialog, so the page never names a path.
#[tauri::command]
pub async fn chat_export(
    engine: Engine<'_>,
    window: WebviewWindow,
    chat_id: String,
    format: ExportFormat,
) -> Result<()> {
    let chat = engine.chat(&chat_id)?;
    let stem = chat.title()?.replace(|character: char| !character.is_alphanumeric(), " ");
    let stem = stem.split_whitespace().chain(["chat"]).collect::<Vec<_>>().join("-");
    let extension = if format == ExportFormat::Json { "json" } else { "md" };
    let (sender, picked) = tokio::sync::oneshot::channel();
    let dialog = window.dialog().file().set_parent(&window);
    dialog.set_file_name(format!("{stem:.NAME_CHARACTERS$}.{extension}")).save_file(|file| drop(sender.send(file)));
    let Some(path) = picked.await.ok().flatten().and_then(|file| file.into_path().ok()) else { return Ok(()) };
    tokio::fs::write(&path, chat.export(format).await?).await.map_err(|error| Error::io(path.display(), &error))
}

/// Gives the workspace in view what belonged to the folder that was at `old`.
#[tauri::command]
pub async fn workspace_relink(engine: Engine<'_>, old: String) -> Result<()> {
    engine.shown()?.relink(old).await
}

#[tauri::command]
pub async fn tour_start(engine: Engine<'_>) -> Result<()> {
    engine.start_tour().await.map(drop)
}

#[tauri::command]
pub async fn tour_end(engine: Engine<'_>) -> Result<()> {
    engine.end_tour().await
}
