//! What the `git` level opens in a repository, and what stays closed there because git would later run it.

use std::fs;
use std::path::{Path, PathBuf};

use belay_workspace::{AGENT_IGNORE_FILES, FileSystemService, real_path};

/// Only what exists can be made read-only, so a missing one is made. Git takes an empty one for none.
const CLOSED_FOLDERS: [&str; 3] = ["hooks", "modules", "worktrees"];
/// The last two lead git to other configuration, and can't be made in advance.
const CLOSED_FILES: [&str; 4] = ["config", "gitdir", "config.worktree", "commondir"];

/// Belay reads rules and hooks there.
pub(super) const OTHER_AGENTS_SETTINGS: [&str; 5] =
    [".claude/settings.json", ".claude/settings.local.json", ".claude/hooks", ".gemini/settings.json", ".gemini/hooks"];

/// The workspace's files that configure agents. They are read-only at every level but `full`.
pub(super) fn configuration() -> impl Iterator<Item = &'static str> {
    [".belay", ".mcp.json"].into_iter().chain(OTHER_AGENTS_SETTINGS).chain(AGENT_IGNORE_FILES)
}

/// In the reflog's message for each commit that a command line's own `git` has made.
pub const REFLOG_STAMP: &str = "(Belay)";

/// The definition of the function `git`, for a command that may commit.
pub(crate) fn git_stamp() -> String {
    include_str!("git_stamp.sh").replace("@STAMP@", REFLOG_STAMP)
}

/// The definition of the function `git`, for a command at the `git` level.
pub(crate) fn git_guard() -> String {
    let kept: Vec<_> = configuration().map(|name| format!(":/{name}")).collect();
    git_stamp() + &include_str!("git_guard.sh").replace("@KEPT@", &kept.join(" "))
}

/// Sets aside the closed files that a command has made, once it is dropped.
#[derive(Default)]
pub(super) struct Watch(Vec<PathBuf>);

/// Of the workspace's own repository. None if its `.git` is a pointer that a command could have made.
pub(super) fn own_folders(files: &FileSystemService) -> Vec<PathBuf> {
    let (root, folders) = (files.root(), files.git_folders());
    let leads_out = files.repository_root() == Some(root) && folders.iter().any(|folder| !folder.starts_with(root));
    if leads_out && !folders.last().is_some_and(|own| belongs_to(own, root)) { Vec::new() } else { folders }
}

/// A worktree's folder names its checkout, and a submodule's is in a repository above.
fn belongs_to(folder: &Path, root: &Path) -> bool {
    let named = fs::read_to_string(folder.join("gitdir")).and_then(|path| real_path(&folder.join(path.trim())));
    let is_module = root.ancestors().skip(1).any(|above| folder.starts_with(above.join(".git/modules")));
    !folder.starts_with(root) && (is_module || named.is_ok_and(|named| named == root.join(".git")))
}

/// The paths in a git folder that stay read-only.
pub(super) fn closed_in(folder: &Path) -> Vec<PathBuf> {
    CLOSED_FOLDERS.iter().chain(&CLOSED_FILES).map(|name| folder.join(name)).collect()
}

pub(super) fn guard_what_is_missing(folder: &Path, watch: &mut Watch) {
    // A worktree's folder has these in the one that it shares.
    if !folder.join("commondir").exists() {
        CLOSED_FOLDERS.iter().for_each(|name| drop(fs::create_dir(folder.join(name))));
    }
    let is_missing = |path: &PathBuf| path.symlink_metadata().is_err();
    watch.0.extend(CLOSED_FILES.iter().map(|name| folder.join(name)).filter(is_missing));
}

/// A link among the closed paths could be replaced, whatever protects its target.
pub(super) fn can_be_closed(folder: &Path) -> bool {
    folder.is_dir() && CLOSED_FOLDERS.iter().chain(&CLOSED_FILES).all(|name| !folder.join(name).is_symlink())
}

impl Drop for Watch {
    fn drop(&mut self) {
        for made in self.0.iter().filter(|path| path.symlink_metadata().is_ok()) {
            let _ = fs::rename(made, made.with_added_extension(format!("refused-{}", belay_base::new_id())));
        }
    }
}
