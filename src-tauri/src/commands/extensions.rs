use belay_engine::{Plugin, Result, SkillInfo, SlashCommand, Stats, TelemetrySettings, Trust, WebInfo, WebSettings};
use tauri::WebviewWindow;

use super::Engine;
use super::workspace::pick_folder;

#[tauri::command]
pub async fn trust_get(engine: Engine<'_>) -> Result<Option<Trust>> {
    engine.shown()?.trust()
}

#[tauri::command]
pub async fn trust_set(engine: Engine<'_>, fingerprint: Option<String>) -> Result<()> {
    engine.shown()?.set_trusted(fingerprint.as_deref())
}

#[tauri::command]
pub async fn skill_list(engine: Engine<'_>) -> Result<Vec<SkillInfo>> {
    engine.shown()?.skills()
}

#[tauri::command]
pub async fn slash_command_list(engine: Engine<'_>) -> Result<Vec<SlashCommand>> {
    engine.shown()?.commands()
}

#[tauri::command]
pub async fn plugin_list(engine: Engine<'_>) -> Result<Vec<Plugin>> {
    engine.plugins()
}

/// Null if the user closes the dialog.
#[tauri::command]
pub async fn plugin_pick(engine: Engine<'_>, window: WebviewWindow) -> Result<Option<Plugin>> {
    pick_folder(&window).await.map(|folder| engine.add_plugin(&folder.to_string_lossy())).transpose()
}

#[tauri::command]
pub async fn plugin_set_enabled(engine: Engine<'_>, path: String, enabled: bool) -> Result<()> {
    engine.set_plugin_enabled(&path, enabled)
}

#[tauri::command]
pub async fn plugin_remove(engine: Engine<'_>, path: String) -> Result<()> {
    engine.remove_plugin(&path)
}

#[tauri::command]
pub async fn web_get(engine: Engine<'_>) -> Result<WebInfo> {
    engine.web().await
}

#[tauri::command]
pub async fn web_set(engine: Engine<'_>, settings: WebSettings, key: Option<String>) -> Result<WebInfo> {
    engine.set_web(&settings, key.as_deref()).await
}

#[tauri::command]
pub async fn telemetry_get(engine: Engine<'_>) -> Result<TelemetrySettings> {
    engine.telemetry()
}

#[tauri::command]
pub async fn telemetry_set(engine: Engine<'_>, settings: TelemetrySettings) -> Result<()> {
    engine.set_telemetry(&settings)
}

#[tauri::command]
pub async fn chat_stats(engine: Engine<'_>, chat_id: String) -> Result<Stats> {
    engine.chat(&chat_id)?.stats().await
}
