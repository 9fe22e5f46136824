//! Whole folders that Belay has made for itself.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

/// Also where a folder in it is read-only. It follows no link, and one that is gone already is no failure.
pub fn remove_tree(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            open_folders(folder);
            fs::remove_dir_all(folder)
        }
        removed => removed,
    }
}

fn open_folders(folder: &Path) {
    #[cfg(unix)]
    let _ = fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700));
    for (path, _) in entries(folder).iter().filter(|(_, entry)| entry.is_dir()) {
        open_folders(path);
    }
}

/// The sizes of all files in it. Clones count in full.
pub fn disk_use(folder: &Path) -> u64 {
    entries(folder).par_iter().map(|(path, entry)| if entry.is_dir() { disk_use(path) } else { entry.len() }).sum()
}

fn entries(folder: &Path) -> Vec<(PathBuf, fs::Metadata)> {
    let listed = folder.read_dir().into_iter().flatten().flatten();
    listed.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?))).collect()
}

/// Renames an entry of a tree that is about to go, even if it or the folder that holds it is closed to writing.
pub fn move_entry(from: &Path, to: &Path) -> io::Result<()> {
    #[cfg(unix)]
    for folder in from.ancestors().take(2).collect::<Vec<_>>().into_iter().rev() {
        use std::os::unix::fs::PermissionsExt;
        let metadata = folder.symlink_metadata()?;
        if metadata.is_dir() && metadata.permissions().mode() & 0o700 != 0o700 {
            fs::set_permissions(folder, fs::Permissions::from_mode(metadata.permissions().mode() | 0o700))?;
        }
    }
    fs::rename(from, to)
}
