use belay_engine::{AppState, CommandOutput, Error, ErrorCode, JobInfo, JobOutput, Result};
use serde_json::{Value, json};
use tauri::{AppHandle, Url, WebviewWindow};
use tauri_plugin_dialog::DialogExt;
use tauri_plugin_opener::OpenerExt;

use super::{Engine, Success, success};

#[tauri::command]
pub async fn app_state(engine: Engine<'_>) -> Result<AppState> {
    engine.state().await
}

#[tauri::command]
pub async fn workspace_get(engine: Engine<'_>) -> Result<Value> {
    Ok(json!({ "path": engine.shown().ok().map(|workspace| workspace.info().path) }))
}

#[tauri::command]
pub async fn workspace_set(engine: Engine<'_>, path: String) -> Result<Success> {
    success(engine.show(path).await)
}

/// The path is null if the user closes the dialog.
#[tauri::command]
pub async fn workspace_pick(engine: Engine<'_>, window: WebviewWindow) -> Result<Value> {
    let Some(folder) = pick_folder(&window).await else {
        return Ok(json!({ "path": null }));
    };
    Ok(json!({ "path": engine.show(folder).await?.info().path }))
}

pub(super) async fn pick_folder(window: &WebviewWindow) -> Option<std::path::PathBuf> {
    let (sender, picked) = tokio::sync::oneshot::channel();
    window.dialog().file().set_parent(window).pick_folder(|folder| drop(sender.send(folder)));
    picked.await.ok()??.into_path().ok()
}

#[tauri::command]
pub async fn exec_command(engine: Engine<'_>, command: String, cwd: Option<String>) -> Result<CommandOutput> {
    engine.shown()?.exec(&command, cwd.as_deref()).await
}

#[tauri::command]
pub async fn job_list(engine: Engine<'_>) -> Result<Vec<JobInfo>> {
    Ok(engine.shown()?.jobs())
}

#[tauri::command]
pub async fn job_read(engine: Engine<'_>, id: String) -> Result<JobOutput> {
    engine.shown()?.job_output(&id)
}

#[tauri::command]
pub async fn job_stop(engine: Engine<'_>, id: String) -> Result<()> {
    engine.shown()?.stop_job(&id).await
}

/// Other schemes could start a program.
#[tauri::command]
pub async fn link_open(app: AppHandle, url: String) -> Result<()> {
    let url = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        Error::new(ErrorCode::InvalidArguments, "Only http and https links open. Copy this one if you trust it.")
    })?;
    app.opener().open_url(url, None::<&str>).map_err(|error| {
        Error::new(ErrorCode::Io, format!("The browser did not start: {error}. Copy the link instead."))
    })
}
