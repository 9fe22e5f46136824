//! Handing a file, a folder or a link to another program.

use std::path::Path;

use belay_engine::{Error, ErrorCode, Result};
use tauri::{AppHandle, Url};
use tauri_plugin_opener::OpenerExt;

/// On Windows and macOS, a script's default program may be one that runs it.
const EDITOR: Option<&str> = if cfg!(windows) {
    Some("notepad")
} else if cfg!(target_os = "macos") {
    Some("TextEdit")
} else {
    None
};

pub fn in_editor(app: &AppHandle, file: &Path) -> Result<()> {
    app.opener().open_path(file.to_string_lossy(), EDITOR).map_err(|error| {
        Error::new(ErrorCode::Io, format!("The editor did not start: {error}. Open {} yourself.", file.display()))
    })
}

/// Other schemes could start a program.
pub fn in_browser(app: &AppHandle, url: &str) -> Result<()> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        Error::new(ErrorCode::InvalidArguments, "Only http and https links open. Copy this one if you trust it.")
    })?;
    app.opener().open_url(url, None::<&str>).map_err(|error| {
        Error::new(ErrorCode::Io, format!("The browser did not start: {error}. Copy the link instead."))
    })
}

pub fn logs(app: &AppHandle, folder: &Path) -> Result<()> {
    let folder = folder.display().to_string();
    app.opener().open_path(&folder, None::<&str>).map_err(|error| {
        Error::new(ErrorCode::Io, format!("The file manager did not start: {error}. The logs are in {folder}."))
    })
}
