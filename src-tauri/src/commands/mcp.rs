use belay_engine::{McpPrompt, McpResource, McpServer, Result};
use tauri::AppHandle;

use super::Engine;
use super::workspace::link_open;

#[tauri::command]
pub async fn mcp_list(engine: Engine<'_>) -> Result<Vec<McpServer>> {
    engine.shown()?.mcp_servers().await
}

#[tauri::command]
pub async fn mcp_log(engine: Engine<'_>, server: String) -> Result<Vec<String>> {
    engine.shown()?.mcp_log(&server)
}

#[tauri::command]
pub async fn mcp_add(engine: Engine<'_>, pasted: String, name: Option<String>) -> Result<Vec<String>> {
    engine.shown()?.add_mcp_servers(&pasted, name.as_deref())
}

#[tauri::command]
pub async fn mcp_remove(engine: Engine<'_>, server: String) -> Result<()> {
    engine.shown()?.remove_mcp_server(&server).await
}

#[tauri::command]
pub async fn mcp_restart(engine: Engine<'_>, server: String) -> Result<()> {
    engine.shown()?.restart_mcp_server(&server)
}

#[tauri::command]
pub async fn mcp_set_enabled(engine: Engine<'_>, server: String, enabled: bool) -> Result<()> {
    engine.shown()?.set_mcp_server_enabled(&server, enabled)
}

#[tauri::command]
pub async fn mcp_set_tool_enabled(engine: Engine<'_>, tool: String, enabled: bool) -> Result<()> {
    engine.shown()?.set_mcp_tool_enabled(&tool, enabled)
}

#[tauri::command]
pub async fn mcp_sign_in(engine: Engine<'_>, app: AppHandle, server: String) -> Result<()> {
    link_open(app, engine.shown()?.mcp_sign_in(&server).await?).await
}

#[tauri::command]
pub async fn mcp_sign_out(engine: Engine<'_>, server: String) -> Result<()> {
    engine.shown()?.mcp_sign_out(&server).await
}

#[tauri::command]
pub async fn mcp_resources(engine: Engine<'_>) -> Result<Vec<McpResource>> {
    engine.shown()?.mcp_resources()
}

#[tauri::command]
pub async fn mcp_prompts(engine: Engine<'_>) -> Result<Vec<McpPrompt>> {
    engine.shown()?.mcp_prompts()
}
