//! The writes that undo needs besides swapping a file's bytes.

use std::io::{self, Read};
use std::path::Path;

use belay_base::{Error, Platform, Result};
use cap_std::fs::{Dir, OpenOptions};
use cap_tempfile::TempFile;

use super::{Node, Stat};
use crate::retry::while_held;
use crate::write::{stale, sync};
use crate::{FileSystemService, platform, slashed};

impl FileSystemService {
    pub fn put_link(&self, path: &Path, target: &Path) -> Result<()> {
        #[cfg(unix)]
        return self.in_parent(path, |folder, name| folder.symlink_contents(target, name));
        #[cfg(windows)]
        return self.in_parent(path, |folder, name| cap_fs_ext::DirExt::symlink(folder, target, name));
    }

    pub fn put_mode(&self, path: &Path, mode: u32) -> Result<()> {
        self.in_parent(path, |folder, name| {
            folder.set_permissions(name, platform::permissions(&folder.symlink_metadata(name)?, mode))
        })
    }

    /// For content that is too large to hold in memory. `old` is the file that it replaces, if any.
    pub fn put_large(&self, path: &Path, old: Option<Stat>, mut content: impl Read, mode: u32) -> Result<()> {
        let failed = |error| Error::io(slashed(path), &error);
        let (folder, name) = self.parent(path, true).map_err(failed)?;
        let mut staged = TempFile::new(&folder).map_err(failed)?;
        platform::set_mode(staged.as_file(), mode).map_err(failed)?;
        io::copy(&mut content, &mut staged).map_err(failed)?;
        staged.as_file().sync_all().map_err(failed)?;
        self.expect_stat(path, old)?;
        staged.replace(name).map(|()| sync(&folder)).map_err(failed)
    }

    pub fn remove_large(&self, path: &Path, old: Stat) -> Result<()> {
        self.expect_stat(path, Some(old))?;
        self.in_parent(path, |folder, name| folder.remove_file(name))
    }

    pub fn remove_link(&self, path: &Path) -> Result<()> {
        self.in_parent(path, |folder, name| cap_fs_ext::DirExt::remove_file_or_symlink(folder, name))
    }

    /// Fails if something is at `to`.
    pub fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        let (source, old_name) = self.parent(from, false).map_err(|error| Error::io(slashed(from), &error))?;
        while_held(Platform::HERE, || {
            if self.node(to).is_some() {
                return Err(stale(&slashed(to)));
            }
            self.in_parent(to, |folder, name| source.rename(old_name, folder, name))
        })?;
        sync(&source);
        Ok(())
    }

    /// Gives the file the time at which its namesake in `source` was written, so that builds judge it as they did that.
    pub fn put_time_of(&self, source: &Self, path: &Path) -> io::Result<()> {
        self.open_file(path)?.0.set_modified(source.open_file(path)?.0.metadata()?.modified()?)
    }

    /// For a cache, which a build can make anew: nothing is checked or flushed. A folder must be empty.
    pub fn remove_from_cache(&self, path: &Path) -> io::Result<()> {
        let (folder, name) = self.parent(path, false)?;
        if folder.symlink_metadata(name)?.is_dir() { folder.remove_dir(name) } else { folder.remove_file(name) }
    }

    /// The same, for making `path` what it is in `source`. No file may be there.
    pub fn copy_into_cache(&self, source: &Self, path: &Path, mode: u32) -> Result<()> {
        if let Some(Node::Link { target }) = source.node(path) {
            return self.put_link(path, &target);
        }
        let copy = || {
            let (folder, name) = self.parent(path, true)?;
            if source.root().join(path).is_dir() {
                folder.create_dir_all(name)?;
                return folder.set_permissions(name, platform::permissions(&folder.symlink_metadata(name)?, mode));
            }
            let file = folder.open_with(name, OpenOptions::new().write(true).create_new(true))?;
            platform::set_mode(&file, mode)?;
            let (mut original, mut file) = (source.open_file(path)?.0, file.into_std());
            io::copy(&mut original, &mut file)?;
            file.set_modified(original.metadata()?.modified()?)
        };
        copy().map_err(|error| Error::io(slashed(path), &error))
    }

    fn expect_stat(&self, path: &Path, wanted: Option<Stat>) -> Result<()> {
        if self.stat(path) == wanted { Ok(()) } else { Err(stale(&slashed(path))) }
    }

    fn in_parent(&self, path: &Path, act: impl FnOnce(&Dir, &Path) -> io::Result<()>) -> Result<()> {
        let acted = self.parent(path, true).and_then(|(folder, name)| act(&folder, name).map(|()| sync(&folder)));
        acted.map_err(|error| Error::io(slashed(path), &error))
    }
}
