//! The outline of the workspace: its top level, then what its folders hold, then its dot-folders.

use belay_workspace::{FileSystemService, Listed, Query};

use super::listing::within;

const MAX_ENTRIES: usize = 2_000;
const MAX_OPENED_FOLDERS: usize = 50;
const SOURCE_FOLDERS: [&str; 10] =
    ["src", "lib", "app", "apps", "packages", "crates", "cmd", "internal", "pkg", "source"];

/// Empty if there is nothing to see.
pub(super) fn outline(files: &FileSystemService, max_bytes: usize) -> String {
    let (dot_folders, top): (Vec<_>, Vec<_>) = entries(files, "").into_iter().partition(|path| is_dot_folder(path));
    let folders = top.iter().filter(|path| path.ends_with('/')).take(MAX_OPENED_FOLDERS);
    let second = folders.flat_map(|folder| entries(files, folder));
    let in_dot_folders = dot_folders.iter().take(MAX_OPENED_FOLDERS).flat_map(|folder| entries(files, folder));
    let all = top.iter().cloned().chain(second).chain(dot_folders.iter().cloned()).chain(in_dot_folders);
    within(all.map(|path| path.escape_debug().to_string()), max_bytes)
}

/// A folder's path ends in `/`.
fn entries(files: &FileSystemService, folder: &str) -> Vec<String> {
    let Ok(place) = files.readable(&format!("./{folder}")) else { return Vec::new() };
    let query = Query { place: &place, include_ignored: false, max_files: MAX_ENTRIES, is_stopped: &|| false };
    let mut entries = files.list_for_model(query, None, 1).map(|found| found.files).unwrap_or_default();
    entries.sort_by_key(|(path, kind)| {
        let name = path.rsplit('/').next().unwrap_or_default();
        (name.starts_with('.'), *kind != Listed::Folder, !SOURCE_FOLDERS.contains(&name))
    });
    entries.into_iter().map(|(path, kind)| if kind == Listed::Folder { path + "/" } else { path }).collect()
}

fn is_dot_folder(path: &str) -> bool {
    path.starts_with('.') && path.ends_with('/')
}
