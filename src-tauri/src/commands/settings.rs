use belay_engine::{Error, ErrorCode, Preferences, Result, SavedRule};
use tauri::{AppHandle, WebviewWindow};
use tauri_plugin_opener::OpenerExt;

use super::Engine;

#[tauri::command]
pub async fn preferences_get(engine: Engine<'_>) -> Result<Preferences> {
    engine.preferences()
}

#[tauri::command]
pub async fn preferences_set(engine: Engine<'_>, preferences: Preferences) -> Result<()> {
    engine.set_preferences(&preferences)
}

#[tauri::command]
pub async fn logs_open(engine: Engine<'_>, app: AppHandle) -> Result<()> {
    let folder = engine.logs_folder().display().to_string();
    app.opener().open_path(&folder, None::<&str>).map_err(|error| {
        Error::new(ErrorCode::Io, format!("The file manager did not start: {error}. The logs are in {folder}."))
    })
}

#[tauri::command]
pub async fn zoom_set(window: WebviewWindow, factor: f64) -> Result<()> {
    window.set_zoom(factor.clamp(0.5, 3.0)).map_err(Error::internal)
}

#[tauri::command]
pub async fn rule_list(engine: Engine<'_>, chat_id: Option<String>) -> Result<Vec<SavedRule>> {
    engine.shown()?.rules(chat_id.as_deref())
}

#[tauri::command]
pub async fn rule_remove(engine: Engine<'_>, chat_id: Option<String>, rule: SavedRule) -> Result<()> {
    engine.shown()?.remove_rule(chat_id.as_deref(), &rule)
}

#[tauri::command]
pub async fn directory_list(engine: Engine<'_>) -> Result<Vec<String>> {
    engine.shown()?.directories()
}

#[tauri::command]
pub async fn directory_add(engine: Engine<'_>, path: String) -> Result<()> {
    engine.shown()?.add_directory(&path)
}

#[tauri::command]
pub async fn directory_remove(engine: Engine<'_>, path: String) -> Result<()> {
    engine.shown()?.remove_directory(&path)
}
