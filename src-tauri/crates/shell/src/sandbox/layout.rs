//! What a confined command may reach, whichever system enforces it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use belay_base::{Error, ErrorCode, Result};
use belay_workspace::{FileSystemService, real_path};

use super::{Grant, Sandbox, git, places};
use crate::Access;
use crate::process::Variables;

/// Each is a mount, and bubblewrap takes 9,000 arguments.
const MAX_HIDDEN: usize = 1_000;
const MAX_SUBFOLDERS: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Write,
    Read,
    Hidden,
}

pub(super) struct Layout {
    /// Real paths, each after those that hold it and overriding them. Any other path can only be read.
    pub paths: BTreeMap<PathBuf, Reach>,
    /// Writable folders that must not be renamed, since a hidden or protected path would move with them.
    pub pinned: Vec<PathBuf>,
    pub network: bool,
}

impl Layout {
    pub fn new(
        sandbox: &Sandbox,
        files: &FileSystemService,
        grant: &Grant,
        variables: &Variables,
        watch: &mut git::Watch,
    ) -> Result<Self> {
        let (root, hidden, access) = (files.root(), files.hidden_from_commands(), grant.access);
        if hidden.len() > MAX_HIDDEN {
            let message = "`.belayignore` and `deny` rules hide over 1,000 separate paths, which is more than the \
                sandbox can cover. Ask the user to name whole folders there.";
            return Err(Error::new(ErrorCode::LimitReached, message));
        }
        let mut layout = Self { paths: BTreeMap::new(), pinned: Vec::new(), network: access >= Access::Network };
        layout.set(Reach::Read, files.repository_root().map(Into::into));
        let mut own = sandbox.writable.lock().clone();
        // A build folder may not exist yet, and the build could not make it. If this fails, the command says so.
        let may_make = access != Access::ReadOnly && grant.overlay.is_none();
        own.iter().filter(|_| may_make).for_each(|folder| drop(std::fs::create_dir(folder)));
        own.push(root.into());
        layout.set(if access == Access::ReadOnly { Reach::Read } else { Reach::Write }, own);
        // A command has a `/tmp` of its own, in which a plugin's or a skill's folder would be missing.
        let mut in_temp = files.readable_folders();
        in_temp.retain(|folder| {
            folder.parent().is_some_and(|above| above.starts_with("/tmp")) && layout.reach(folder).is_none()
        });
        layout.set(Reach::Read, in_temp.into_iter().filter(|folder| !folder.starts_with(&sandbox.home)));
        if grant.caches {
            layout.set(Reach::Write, places::caches(variables));
        }
        let hidden = hidden.into_iter().chain(places::credentials(variables)).chain([sandbox.home.clone()]);
        layout.set(Reach::Hidden, hidden.filter(|path| real_path(path).is_ok_and(|real| real != root)));
        layout.set(
            Reach::Read,
            [sandbox.spill.clone(), sandbox.home.join("skills"), crate::functions::folder(&sandbox.home)]
                .into_iter()
                .filter(|folder| folder.exists()),
        );

        // An earlier command may have made these as links, so protecting them must not reveal what they lead to.
        let configuration = git::configuration().chain([".git"]);
        let protected = configuration.map(|name| root.join(name)).chain(repositories_in(root));
        let mut protected: Vec<_> = protected.filter_map(|path| real_path(&path).ok()).collect();
        protected.retain(|path| layout.reach(path) == Some(Reach::Write));
        protected.extend(files.git_folders().into_iter().filter(|git| layout.reach(git) != Some(Reach::Hidden)));
        layout.set(Reach::Read, protected);
        if access == Access::Git {
            let folders: Vec<_> = git::own_folders(files).into_iter().chain(repositories_in(root)).collect();
            for folder in folders.into_iter().filter(|folder| git::can_be_closed(folder)) {
                if layout.reach(&folder) != Some(Reach::Hidden) {
                    let closed = git::closed_in(&folder);
                    match &grant.overlay {
                        Some(overlay) => overlay.forbidden.lock().extend(closed.clone()),
                        None => git::guard_what_is_missing(&folder, watch),
                    }
                    layout.set(Reach::Read, closed);
                    layout.set(Reach::Write, [folder]);
                }
            }
        }

        if grant.overlay.is_some() {
            layout.leave_writes_to_the_overlay(root);
            return Ok(layout);
        }

        let hidden = layout.paths.iter().filter(|(path, reach)| **reach == Reach::Hidden && path.exists());
        let settings = git::OTHER_AGENTS_SETTINGS.map(|name| root.join(name));
        let kept = hidden.map(|(path, _)| path).chain(settings.iter().filter(|path| path.exists()));
        let above = kept.flat_map(|path| path.ancestors().skip(1));
        let movable =
            above.filter(|folder| !layout.paths.contains_key(*folder) && layout.reach(folder) == Some(Reach::Write));
        layout.pinned = movable.map(Into::into).collect();
        Ok(layout)
    }

    /// Any other writable mount would be the real folder.
    fn leave_writes_to_the_overlay(&mut self, root: &Path) {
        self.paths.retain(|path, reach| *reach != Reach::Write || path == root || !path.starts_with(root));
        for (_, reach) in self.paths.iter_mut().filter(|(path, reach)| **reach == Reach::Write && *path != root) {
            *reach = Reach::Read;
        }
    }

    fn set(&mut self, reach: Reach, paths: impl IntoIterator<Item = PathBuf>) {
        self.paths.extend(paths.into_iter().filter_map(|path| Some((real_path(&path).ok()?, reach))));
    }

    /// None if nothing is said of `path` or a folder above it.
    pub fn reach(&self, path: &Path) -> Option<Reach> {
        path.ancestors().find_map(|path| self.paths.get(path).copied())
    }
}

/// A workspace may be a folder of several projects.
fn repositories_in(root: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = root.read_dir().into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).take(MAX_SUBFOLDERS);
    folders.map(|folder| folder.path().join(".git")).filter(|git| git.exists() && !git.is_symlink())
}
