//! Whether a program works in a folder.

use std::fs;
use std::path::{Path, PathBuf};

/// The name and id of one that has `folder`, or one in it, as its own, or has a file there open. Only Linux tells.
pub(super) fn program_in(folder: &Path) -> Option<String> {
    let is_inside = |link: PathBuf| link.read_link().is_ok_and(|target| target.starts_with(folder));
    let mut processes = fs::read_dir("/proc").ok()?.flatten();
    processes.find_map(|process| {
        let id: u32 = process.file_name().to_str()?.parse().ok().filter(|id| *id != std::process::id())?;
        let mut open = process.path().join("fd").read_dir().into_iter().flatten().flatten();
        if !is_inside(process.path().join("cwd")) && !open.any(|file| is_inside(file.path())) {
            return None;
        }
        Some(format!("{} (process {id})", fs::read_to_string(process.path().join("comm")).ok()?.trim()))
    })
}
