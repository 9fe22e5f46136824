//! Finding the user's browser.

use std::env;
use std::path::{Path, PathBuf};

const NAMES: [&str; 8] = [
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "microsoft-edge-stable",
    "chrome",
    "msedge",
];
const MAC_APPS: [&str; 3] = ["Google Chrome", "Chromium", "Microsoft Edge"];
const WINDOWS_PROGRAMS: [&str; 3] = [
    r"Google\Chrome\Application\chrome.exe",
    r"Chromium\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
];

/// The program that `setting` names, by its path or on the PATH. Without one, any Chrome, Chromium or Edge.
pub fn find_browser(setting: Option<&str>) -> Option<PathBuf> {
    let candidates = match setting {
        Some(path) if Path::new(path).is_absolute() => vec![path.into()],
        Some(name) => on_path(name),
        None => NAMES.into_iter().flat_map(on_path).chain(usual_places()).collect(),
    };
    // A relative entry of the PATH could lead into the workspace.
    candidates.into_iter().find(|path| path.is_absolute() && path.is_file())
}

fn on_path(name: &str) -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).map(|folder| folder.join(format!("{name}{}", env::consts::EXE_SUFFIX))).collect()
}

fn usual_places() -> Vec<PathBuf> {
    if cfg!(target_os = "macos") {
        let in_app =
            |root: PathBuf| MAC_APPS.map(|app| root.join(format!("Applications/{app}.app/Contents/MacOS/{app}")));
        [PathBuf::from("/")].into_iter().chain(env::home_dir()).flat_map(in_app).collect()
    } else if cfg!(windows) {
        let roots = ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"].into_iter().filter_map(env::var_os);
        roots.flat_map(|root| WINDOWS_PROGRAMS.map(|program| Path::new(&root).join(program))).collect()
    } else {
        ["/opt/google/chrome/chrome", "/opt/microsoft/msedge/msedge", "/snap/bin/chromium"].map(Into::into).into()
    }
}
