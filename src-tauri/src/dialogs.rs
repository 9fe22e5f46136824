//! The system's own file dialogs.

use std::path::PathBuf;

use belay_engine::{Error, ExportFormat, Result};
use tauri::Window;
use tauri_plugin_dialog::DialogExt;
use tokio::sync::oneshot;

/// Leaves room under every system's limit of 255 bytes.
const NAME_CHARACTERS: usize = 50;

pub async fn pick_folder(window: &Window) -> Option<PathBuf> {
    let (sender, picked) = oneshot::channel();
    window.dialog().file().set_parent(window).pick_folder(|folder| drop(sender.send(folder)));
    picked.await.ok()??.into_path().ok()
}

pub async fn export(window: &Window, title: &str, document: &str, format: ExportFormat) -> Result<()> {
    let stem = title.replace(|character: char| !character.is_alphanumeric(), " ");
    let stem = stem.split_whitespace().chain(["chat"]).collect::<Vec<_>>().join("-");
    let extension = if format == ExportFormat::Json { "json" } else { "md" };
    let (sender, picked) = oneshot::channel();
    let dialog = window.dialog().file().set_parent(window);
    dialog.set_file_name(format!("{stem:.NAME_CHARACTERS$}.{extension}")).save_file(|file| drop(sender.send(file)));
    let Some(path) = picked.await.ok().flatten().and_then(|file| file.into_path().ok()) else { return Ok(()) };
    tokio::fs::write(&path, document).await.map_err(|error| Error::io(path.display(), &error))
}
