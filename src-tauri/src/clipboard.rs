use std::path::PathBuf;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use belay_engine::{Error, Result};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use tauri::AppHandle;
use tauri::async_runtime::spawn_blocking;
use tauri_plugin_clipboard_manager::ClipboardExt;

/// The clipboard's image as a PNG in base64, or null if it holds none. WebKitGTK's paste event does not carry images.
pub async fn image(app: AppHandle) -> Result<Option<String>> {
    let read = move || {
        let Ok(image) = app.clipboard().read_image() else { return Ok(None) };
        let mut png = Vec::new();
        PngEncoder::new(&mut png)
            .write_image(image.rgba(), image.width(), image.height(), ExtendedColorType::Rgba8)
            .map_err(Error::internal)?;
        Ok(Some(BASE64_STANDARD.encode(png)))
    };
    spawn_blocking(read).await.map_err(Error::internal)?
}

/// Those that were copied in a file manager. The page names none of them.
pub async fn files() -> Result<Vec<PathBuf>> {
    let copied = spawn_blocking(|| arboard::Clipboard::new()?.get().file_list()).await.map_err(Error::internal)?;
    Ok(copied.unwrap_or_default())
}
