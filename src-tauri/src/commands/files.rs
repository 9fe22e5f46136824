use std::time::Duration;

use belay_engine::{Error, ErrorCode, FileEncoding, Result};
use serde_json::{Value, json};
use tauri::async_runtime::{JoinHandle, Mutex, spawn};
use tauri::ipc::Channel;
use tauri::{AppHandle, State};
use tauri_plugin_opener::OpenerExt;

use super::{Engine, Success, success};

/// A build can change thousands of files a second, and the page hears of it this often.
const WATCH_INTERVAL: Duration = Duration::from_millis(250);
/// On Windows and macOS, a script's default program may be one that runs it.
const EDITOR: Option<&str> = if cfg!(windows) {
    Some("notepad")
} else if cfg!(target_os = "macos") {
    Some("TextEdit")
} else {
    None
};

/// The task that tells the Files panel of changes.
#[derive(Default)]
pub struct Watcher(Mutex<Option<JoinHandle<()>>>);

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

#[tauri::command]
pub async fn fs_read_image(engine: Engine<'_>, path: String) -> Result<Value> {
    Ok(json!({ "url": engine.shown()?.read_image(&path).await? }))
}

#[tauri::command]
pub async fn fs_encoding_get(engine: Engine<'_>, path: String) -> Result<FileEncoding> {
    engine.shown()?.encoding(&path).await
}

#[tauri::command]
pub async fn fs_encoding_set(engine: Engine<'_>, path: String, encoding: Option<String>) -> Result<()> {
    engine.shown()?.set_file_encoding(&path, encoding.as_deref())
}

#[tauri::command]
pub async fn fs_default_encoding_set(engine: Engine<'_>, encoding: Option<String>) -> Result<()> {
    engine.shown()?.set_default_encoding(encoding.as_deref())
}

/// Replaces the earlier call's folders.
#[tauri::command]
pub async fn fs_watch(
    engine: Engine<'_>,
    watcher: State<'_, Watcher>,
    folders: Vec<String>,
    channel: Channel<()>,
) -> Result<()> {
    let mut task = watcher.0.lock().await;
    task.take().inspect(|old| old.abort());
    if !folders.is_empty() {
        let mut watch = engine.shown()?.watch(folders).await?;
        *task = Some(spawn(async move {
            while watch.changed().await.is_some() && channel.send(()).is_ok() {
                tokio::time::sleep(WATCH_INTERVAL).await;
            }
        }));
    }
    Ok(())
}

#[tauri::command]
pub async fn fs_open(engine: Engine<'_>, app: AppHandle, path: String) -> Result<()> {
    let file = engine.shown()?.editable(&path).await?;
    app.opener().open_path(file.to_string_lossy(), EDITOR).map_err(|error| {
        Error::new(ErrorCode::Io, format!("The editor did not start: {error}. Open {} yourself.", file.display()))
    })
}
