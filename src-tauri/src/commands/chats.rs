use belay_engine::{Access, Answer, Approval, ChatSummary, Event, Mode, Page, Request, Result, Transcript};
use serde_json::{Value, json};

use super::Engine;

#[tauri::command]
pub async fn chat_list(engine: Engine<'_>) -> Result<Vec<ChatSummary>> {
    engine.shown()?.chats()
}

#[tauri::command]
pub async fn chat_open(engine: Engine<'_>, chat_id: String, paged: Option<bool>) -> Result<Transcript> {
    let chat = engine.chat(&chat_id)?;
    if paged == Some(true) { chat.last_page().await } else { chat.transcript().await }
}

#[tauri::command]
pub async fn chat_page(engine: Engine<'_>, chat_id: String, end: i64) -> Result<Page> {
    engine.chat(&chat_id)?.page(end).await
}

#[tauri::command]
pub async fn chat_totals(engine: Engine<'_>, chat_id: String, end: i64) -> Result<Vec<Event>> {
    engine.chat(&chat_id)?.totals(end).await
}

/// Without a `chat_id`, starts a chat in the workspace that the window shows.
#[tauri::command]
pub async fn chat_send(
    engine: Engine<'_>,
    chat_id: Option<String>,
    text: String,
    mode: Option<Mode>,
    images: Option<Vec<String>>,
) -> Result<Value> {
    let mut request = Request::new(text);
    request.mode = mode;
    request.images = images.iter().flatten().map(|url| super::composer::decode(url)).collect::<Result<_>>()?;
    let id = match chat_id {
        Some(id) => engine.chat(&id)?.send(request).await.map(|()| id)?,
        None => engine.shown()?.start_chat(request).await?.id().into(),
    };
    Ok(json!({ "chatId": id }))
}

#[tauri::command]
pub async fn chat_enqueue(engine: Engine<'_>, chat_id: String, text: String, steers: bool) -> Result<()> {
    engine.chat(&chat_id)?.enqueue(&text, steers).await
}

#[tauri::command]
pub async fn chat_send_queued(engine: Engine<'_>, chat_id: String) -> Result<()> {
    engine.chat(&chat_id)?.send_queued().await
}

#[tauri::command]
pub async fn chat_dequeue(engine: Engine<'_>, chat_id: String, id: String) -> Result<()> {
    engine.chat(&chat_id)?.dequeue(&id)
}

#[tauri::command]
pub async fn chat_stop(engine: Engine<'_>, chat_id: String) -> Result<()> {
    engine.chat(&chat_id).map(|chat| chat.stop())
}

#[tauri::command]
pub async fn chat_set_mode(engine: Engine<'_>, chat_id: String, mode: Mode) -> Result<()> {
    engine.chat(&chat_id)?.set_mode(mode)
}

#[tauri::command]
pub async fn chat_rerun(engine: Engine<'_>, chat_id: String, call_id: String, access: Access) -> Result<()> {
    engine.chat(&chat_id)?.rerun(&call_id, access).await
}

#[tauri::command]
pub async fn approval_list(engine: Engine<'_>) -> Result<Vec<Approval>> {
    Ok(engine.approvals())
}

#[tauri::command]
pub async fn approval_answer(engine: Engine<'_>, id: String, answer: Answer) -> Result<()> {
    engine.answer(&id, answer)
}
