use belay_engine::{Access, Answer, Approval, ChatSummary, Mode, Request, Result, Transcript};
use serde_json::{Value, json};

use super::Engine;

#[tauri::command]
pub async fn chat_list(engine: Engine<'_>) -> Result<Vec<ChatSummary>> {
    engine.shown()?.chats()
}

#[tauri::command]
pub async fn chat_open(engine: Engine<'_>, chat_id: String) -> Result<Transcript> {
    engine.chat(&chat_id)?.transcript().await
}

/// Without a `chat_id`, starts a chat in the workspace that the window shows.
#[tauri::command]
pub async fn chat_send(engine: Engine<'_>, chat_id: Option<String>, text: String, mode: Option<Mode>) -> Result<Value> {
    let mut request = Request::new(text);
    request.mode = mode;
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
