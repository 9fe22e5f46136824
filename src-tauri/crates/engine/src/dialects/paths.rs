//! The paths in Claude Code's rules, as Belay's globs.

use std::path::{Component, Path};

use belay_base::text::fits_wildcards;
use belay_workspace::slashed;

/// People deny reading these to save tokens. Without them, no build or test would run.
const FOR_BUILDS: &str = "node_modules dist build out target vendor coverage .git .venv venv .next .nuxt .turbo .cache \
    .gradle __pycache__ Pods obj bin *.lock *-lock.json *-lock.yaml *.lockb go.sum *.min.js *.map *.pyc *.log";

/// With `is_generous`, for rules that restrict, `src/**` is any folder of that name.
pub(super) fn globs(path: &str, root: &Path, is_generous: bool) -> Vec<String> {
    let in_home = || Some(format!("{}/{}", slashed(&std::env::home_dir()?), path.strip_prefix("~/")?));
    if let Some(absolute) = path.strip_prefix("//").map(String::from).or_else(in_home) {
        let pieces: Vec<_> = absolute.split('/').filter(|piece| !piece.is_empty()).collect();
        // Paths outside the workspace are judged whole.
        return [format!("**/{}", pieces.join("/"))].into_iter().chain(inside(&pieces, root)).collect();
    }
    if path.starts_with("../") {
        let mut pieces: Vec<_> = slashed(root).split('/').map(String::from).collect();
        for piece in path.split('/') {
            if piece == ".." { drop(pieces.pop()) } else { pieces.push(piece.into()) }
        }
        return globs(&format!("//{}", pieces.join("/")), root, is_generous);
    }
    let mut globs = vec![match path.strip_suffix("/**") {
        _ if path.starts_with('/') => format!(".{path}"),
        Some(folder) if is_generous && !folder.contains('/') && !matches!(folder, "." | "**") => format!("**/{path}"),
        _ => path.into(),
    }];
    // One slash is the project's folder, but many write a full path so.
    if is_generous && Path::new(path).starts_with(root) {
        globs.extend(self::globs(&format!("/{path}"), root, true));
    }
    globs
}

/// What a glob comes to in the subfolder `below`. None if it is about other folders.
pub(crate) fn glob_below(glob: &str, below: &Path) -> Option<String> {
    if !glob.trim_end_matches('/').contains('/') {
        return Some(glob.into());
    }
    inside(&glob.trim_start_matches("./").split('/').collect::<Vec<_>>(), below)
}

pub(super) fn is_for_builds(glob: &str) -> bool {
    let name = glob.split('/').rfind(|piece| !piece.trim_matches('*').is_empty()).unwrap_or_default();
    FOR_BUILDS.split_whitespace().any(|known| fits_wildcards(known, name))
}

/// The part of an absolute glob that is about the workspace's own files, if any is.
fn inside(mut pieces: &[&str], root: &Path) -> Option<String> {
    for folder in root.components() {
        let name = match folder {
            Component::Normal(name) => name.to_string_lossy().into_owned(),
            Component::Prefix(drive) => drive.as_os_str().to_string_lossy().trim_end_matches(':').to_lowercase(),
            _ => continue,
        };
        match pieces.split_first() {
            Some((&"**", _)) | None => break,
            Some((piece, rest)) if fits_wildcards(piece, &name) => pieces = rest,
            Some(_) => return None,
        }
    }
    Some(if pieces.is_empty() { "**".into() } else { format!("./{}", pieces.join("/")) })
}
