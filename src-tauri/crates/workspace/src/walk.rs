//! The one parallel walker. It works on directory handles, and follows no link.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;

use cap_fs_ext::DirExt;
use cap_std::fs::{Dir, FileType};
use rayon::prelude::*;

use crate::ignoring::Rules;

const MAX_DEPTH: usize = 100;

pub(crate) struct Entry<'a> {
    /// Relative to the walk's base.
    pub path: &'a Path,
    pub full: &'a Path,
    pub name: &'a OsStr,
    pub kind: FileType,
    pub folder: &'a Dir,
    pub rules: &'a Rules,
}

pub(crate) trait Visitor: Sync {
    /// True to walk into this entry, if it is a folder.
    fn visit(&self, entry: &Entry) -> bool;

    /// A folder could not be listed.
    fn failed(&self, path: &Path);

    /// The same, for a visitor to which the cause matters.
    fn failed_with(&self, path: &Path, _: &io::Error) {
        self.failed(path);
    }
}

pub(crate) struct Walk<'a, V> {
    pub base: &'a Path,
    /// Belay's own data, which is never part of a workspace.
    pub home: &'a Path,
    pub visitor: &'a V,
}

impl<V: Visitor> Walk<'_, V> {
    /// Visits what is under the folder `path`, which `folder` is a handle of.
    pub fn run(&self, folder: &Dir, path: &Path) {
        self.descend(Ok(folder), path, &Rules::above(&self.base.join(path)));
    }

    /// Visits one entry of a folder whose rules are known, and what is under it.
    pub fn run_entry(&self, folder: &Dir, parent: &Path, name: &OsStr, kind: FileType, rules: &Rules) {
        let path = parent.join(name);
        let full = self.base.join(&path);
        if full == self.home {
            return;
        }
        if self.visitor.visit(&Entry { path: &path, full: &full, name, kind, folder, rules }) && kind.is_dir() {
            self.descend(folder.open_dir_nofollow(name).as_ref(), &path, rules);
        }
    }

    fn descend(&self, folder: Result<&Dir, &io::Error>, path: &Path, above: &Rules) {
        if path.components().count() >= MAX_DEPTH {
            return self.visitor.failed(path);
        }
        let folder = match folder {
            Ok(folder) => folder,
            Err(error) => return self.visitor.failed_with(path, error),
        };
        let entries = match list(folder) {
            Ok(entries) => entries,
            Err(error) => return self.visitor.failed_with(path, &error),
        };
        let rules = above.entering(&self.base.join(path), |wanted| entries.iter().any(|(name, _)| name == wanted));
        entries.par_iter().for_each(|(name, kind)| self.run_entry(folder, path, name, *kind, &rules));
    }
}

fn list(folder: &Dir) -> io::Result<Vec<(OsString, FileType)>> {
    let mut entries = Vec::new();
    for entry in folder.entries()? {
        let entry = entry?;
        // Some file systems leave the type out of a listing.
        let listed = entry.file_type().ok().filter(|kind| *kind != FileType::unknown());
        if let Some(kind) = listed.or_else(|| Some(entry.metadata().ok()?.file_type())) {
            entries.push((entry.file_name(), kind));
        }
    }
    Ok(entries)
}
