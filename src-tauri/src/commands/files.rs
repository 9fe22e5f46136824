use belay_engine::Result;
use serde_json::{Value, json};

use super::{Engine, Success, success};

#[tauri::command]
pub async fn fs_read_file(engine: Engine<'_>, path: String) -> Result<Value> {
    Ok(json!({ "content": engine.shown()?.read_file(&path).await? }))
}

#[tauri::command]
pub async fn fs_write_file(engine: Engine<'_>, path: String, content: String) -> Result<Success> {
    success(engine.shown()?.write_file(&path, &content).await)
}

#[tauri::command]
pub async fn fs_list_files(engine: Engine<'_>, path: String, pattern: Option<String>) -> Result<Value> {
    Ok(json!({ "files": engine.shown()?.list_files(&path, pattern.as_deref()).await? }))
}

#[tauri::command]
pub async fn fs_exists(engine: Engine<'_>, path: String) -> Result<Value> {
    Ok(json!({ "exists": engine.shown()?.exists(&path).await? }))
}

#[tauri::command]
pub async fn fs_mkdir(engine: Engine<'_>, path: String) -> Result<Success> {
    success(engine.shown()?.make_dir(&path).await)
}
