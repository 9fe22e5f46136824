//! One running window for each home folder.

use std::path::Path;

use belay_protocol::Signal;
use belay_remote::is_address;
use tauri::plugin::TauriPlugin;
use tauri::{AppHandle, Context, Wry};

use crate::signals::signal;

/// Makes a second start with the same home hand over its arguments and exit. Without a session bus on Linux, both run.
pub fn plugin(context: &mut Context, home: Option<&Path>) -> TauriPlugin<Wry> {
    let mut id = context.config().identifier.clone();
    if let Some(home) = home {
        let home = std::path::absolute(home).unwrap_or_else(|_| home.into());
        let spelled_plainly: std::path::PathBuf = home.components().collect();
        id = format!("{id}.h{:.16}", blake3::hash(spelled_plainly.as_os_str().as_encoded_bytes()).to_hex().as_str());
    }
    // Elsewhere the plugin knows instances only by the app's identifier.
    if !cfg!(target_os = "linux") {
        context.config_mut().identifier.clone_from(&id);
    }
    tauri_plugin_single_instance::Builder::new().dbus_id(id).callback(started_again).build()
}

fn started_again(app: &AppHandle, arguments: Vec<String>, cwd: String) {
    if let Some(folder) = arguments.get(1) {
        let path = if is_address(folder) { folder.clone() } else { Path::new(&cwd).join(folder).display().to_string() };
        signal(app, Signal::Folder { path });
    }
    crate::window::raise(app);
}

/// macOS hands a folder over as an event, and not as an argument.
#[cfg(target_os = "macos")]
pub fn opened_from_finder(app: &AppHandle, urls: &[tauri::Url]) {
    if let Some(folder) = urls.iter().find_map(|url| url.to_file_path().ok()) {
        signal(app, Signal::Folder { path: folder.display().to_string() });
        crate::window::raise(app);
    }
}
