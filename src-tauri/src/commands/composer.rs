//! What the composer needs: paths to mention, and files that were dropped or pasted.
//! The page names none of these files, so it can't use them to read outside the workspace.

use std::path::PathBuf;
use std::sync::Arc;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use belay_engine::{Attachment, Error, ErrorCode, Paths, Result};
use tauri::async_runtime::{Mutex, spawn, spawn_blocking};
use tauri::ipc::Channel;
use tauri::{AppHandle, DragDropEvent, Manager, State, WebviewWindow, WindowEvent};

use super::Engine;

const MAX_MENTIONS: usize = 30;

#[derive(Default)]
pub struct Composer {
    paths: Mutex<Option<Arc<Paths>>>,
    drops: Mutex<Option<Channel<Vec<Attachment>>>>,
}

/// Walks the workspace again. Meanwhile `mention_find` answers from the last walk.
#[tauri::command]
pub async fn mention_index(engine: Engine<'_>, composer: State<'_, Composer>) -> Result<()> {
    let paths = engine.shown()?.paths().await?;
    *composer.paths.lock().await = Some(Arc::new(paths));
    Ok(())
}

/// Null until `mention_index` has walked this workspace.
#[tauri::command]
pub async fn mention_find(
    engine: Engine<'_>,
    composer: State<'_, Composer>,
    query: String,
) -> Result<Option<Vec<String>>> {
    let shown = engine.shown()?;
    let paths = composer.paths.lock().await.clone().filter(|paths| paths.root() == shown.path());
    spawn_blocking(move || Some(paths?.find(&query, MAX_MENTIONS))).await.map_err(Error::internal)
}

/// A reloaded page replaces the channel.
#[tauri::command]
pub async fn drops_subscribe(
    composer: State<'_, Composer>,
    window: WebviewWindow,
    channel: Channel<Vec<Attachment>>,
) -> Result<()> {
    if composer.drops.lock().await.replace(channel).is_none() {
        let app = window.app_handle().clone();
        window.on_window_event(move |event| {
            if let WindowEvent::DragDrop(DragDropEvent::Drop { paths, .. }) = event {
                spawn(hand_over(app.clone(), paths.clone()));
            }
        });
    }
    Ok(())
}

async fn hand_over(app: AppHandle, paths: Vec<PathBuf>) -> Option<()> {
    let workspace = app.state::<belay_engine::Engine>().shown().ok()?;
    let attachments = workspace.attach(paths).await.ok()?;
    let channel = app.state::<Composer>().drops.lock().await.clone()?;
    channel.send(attachments).ok()
}

/// The files that were copied in a file manager, if any.
#[tauri::command]
pub async fn clipboard_files(engine: Engine<'_>) -> Result<Vec<Attachment>> {
    let copied = spawn_blocking(|| arboard::Clipboard::new()?.get().file_list()).await.map_err(Error::internal)?;
    engine.shown()?.attach(copied.unwrap_or_default()).await
}

pub(super) fn decode(data_url: &str) -> Result<Vec<u8>> {
    let bytes = data_url.split_once(";base64,").and_then(|(_, data)| BASE64_STANDARD.decode(data).ok());
    bytes.ok_or_else(|| Error::new(ErrorCode::InvalidArguments, "An image is no base64 `data:` URL. Attach it again."))
}
