//! Putting planned changes on disk: all of them or none, and never over something that changed meanwhile.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use belay_base::{Error, ErrorCode, Platform, Result};
use cap_fs_ext::{DirExt, FollowSymlinks, MetadataExt, OpenOptionsFollowExt};
use cap_std::fs::{Dir, File, OpenOptions};
use cap_tempfile::TempFile;

use crate::place::open_regular;
use crate::retry::while_held;
use crate::tree::Root;
use crate::{FileDiff, FileSystemService, platform, slashed, windows_paths};

/// A planned change to one file: its bytes before and after. None stands for no file.
#[derive(Clone, Debug)]
pub struct FileChange {
    /// Relative to the workspace, with links resolved.
    pub path: PathBuf,
    /// The link through which the file was named.
    pub alias: Option<PathBuf>,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
    /// The mode of a file that is deleted, or that is created by a move.
    pub mode: Option<u32>,
    /// The file whose owner and attributes this one gets.
    pub moved_from: Option<PathBuf>,
    /// The encoding in which the text was edited.
    pub encoding: &'static str,
    pub diff: FileDiff,
}

/// One file's way from `old` to `new`.
#[derive(Clone, Copy)]
pub(crate) struct Put<'a> {
    pub path: &'a Path,
    pub old: Option<&'a [u8]>,
    pub new: &'a [u8],
    pub mode: Option<u32>,
    pub moved_from: Option<&'a Path>,
    /// The file's other names get the new bytes too.
    pub keeps_links: bool,
}

impl FileSystemService {
    /// The caller has made a durable copy of each `before`: a file with hard links or another owner is written in place.
    pub fn apply(&self, changes: &[FileChange]) -> Result<()> {
        let root = self.hold_root();
        for change in changes {
            self.expect(&change.path, change.before.as_deref())?;
        }
        for (done, change) in changes.iter().enumerate() {
            let FileChange { path, before, after, mode, moved_from, .. } = change;
            let put = || self.put(&root, path, before.as_deref(), after.as_deref(), *mode, moved_from.as_deref());
            if let Err(error) = root.expect().and_then(|()| put()) {
                // The journal takes the rest back once the folder is here again.
                root.expect()?;
                for FileChange { path, before, after, mode, .. } in changes[..done].iter().rev() {
                    // If this fails too, the journal has the copy.
                    let _ = self.swap(path, after.as_deref(), before.as_deref(), *mode);
                }
                return Err(error);
            }
        }
        Ok(())
    }

    /// Makes the file at `path` go from `old` to `new`. Without a `mode`, it keeps its own.
    pub fn swap(&self, path: &Path, old: Option<&[u8]>, new: Option<&[u8]>, mode: Option<u32>) -> Result<()> {
        self.put(&self.hold_root(), path, old, new, mode, None)
    }

    fn put(
        &self,
        root: &Root,
        path: &Path,
        old: Option<&[u8]>,
        new: Option<&[u8]>,
        mode: Option<u32>,
        moved_from: Option<&Path>,
    ) -> Result<()> {
        let failed = |error| Error::io(slashed(path), &error);
        let (folder, name) = self.parent(path, new.is_some()).map_err(failed)?;
        // Only now is it sure in which workspace that folder lies.
        root.expect()?;
        let Some(new) = new else {
            return while_held(Platform::HERE, || {
                self.expect(path, old)?;
                folder.remove_file(name).map(|()| sync(&folder)).map_err(failed)
            });
        };
        let put = Put { path, old, new, mode, moved_from, keeps_links: true };
        let Some(staged) = self.stage_flushed(&folder, &put)? else { return self.commit(&folder, &put, None) };
        self.commit(&folder, &put, Some(staged)).map(|()| sync(&folder))
    }

    fn stage_flushed<'a>(&self, folder: &'a Dir, put: &Put) -> Result<Option<TempFile<'a>>> {
        let failed = |error| Error::io(slashed(put.path), &error);
        let Some(staged) = self.stage(folder, put).map_err(failed)? else { return Ok(None) };
        staged.as_file().sync_all().map_err(failed)?;
        Ok(Some(staged))
    }

    /// The new file beside the old, not yet flushed. None if the old one is to be written in place.
    pub(crate) fn stage<'a>(&self, folder: &'a Dir, put: &Put) -> io::Result<Option<TempFile<'a>>> {
        let Put { path, old, new, mode, moved_from, keeps_links } = *put;
        check_names(path)?;
        let forerunner = old.map(|_| path).or(moved_from).and_then(|path| {
            let (folder, name) = self.parent(path, false).ok()?;
            Some(File::from_std(open_regular(&folder, name).ok()?.0))
        });
        // A program that appends to the file would go on with the one that a rename has replaced.
        let is_appended_to = forerunner.as_ref().and_then(|file| file.metadata().ok()).is_some_and(|file| {
            let is_same_file = old.is_some() && file.nlink() == 1;
            let keeps_mode = mode.is_none_or(|mode| mode == platform::mode(&file));
            is_same_file && keeps_mode && self.appenders.has(&self.root().join(path))
        });
        if is_appended_to { Ok(None) } else { stage(folder, forerunner, old.is_some() && keeps_links, new, mode) }
    }

    /// `staged` is flushed. That waits for the disk, so the last look at the old file comes only now.
    pub(crate) fn commit<'a>(&self, folder: &'a Dir, put: &Put, staged: Option<TempFile<'a>>) -> Result<()> {
        // A rename that fails takes the staged file with it.
        let mut first = Some(staged);
        while_held(Platform::HERE, || {
            let staged = match first.take() {
                Some(staged) => staged,
                None => self.stage_flushed(folder, put)?,
            };
            self.commit_once(folder, put, staged)
        })
    }

    fn commit_once(&self, folder: &Dir, put: &Put, staged: Option<TempFile>) -> Result<()> {
        let name = Path::new(put.path.file_name().unwrap_or_default());
        self.expect(put.path, put.old)?;
        match staged {
            Some(staged) => staged.replace(name),
            None => overwrite(folder, name, put.old.unwrap_or_default(), put.new),
        }
        .map_err(|error| Error::io(slashed(put.path), &error))
    }

    pub(crate) fn expect(&self, path: &Path, wanted: Option<&[u8]>) -> Result<()> {
        let read = || {
            let (folder, name) = self.parent(path, false)?;
            let mut bytes = Vec::new();
            let one_more = wanted.map_or(0, |wanted| wanted.len() as u64 + 1);
            open_regular(&folder, name)?.0.take(one_more).read_to_end(&mut bytes).map(|_| bytes)
        };
        match read() {
            Ok(found) if Some(found.as_slice()) == wanted => Ok(()),
            Err(error) if error.kind() == io::ErrorKind::NotFound && wanted.is_none() => Ok(()),
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::io(slashed(path), &error)),
            _ => Err(stale(&slashed(path))),
        }
    }

    /// The folder that holds `path`, reached through no link, and the name in it.
    pub(crate) fn parent<'a>(&self, path: &'a Path, create: bool) -> io::Result<(Dir, &'a Path)> {
        let name = path.file_name().ok_or(io::ErrorKind::IsADirectory)?;
        if let Some(folder) = platform::open_folder_at_once(self.root(), path.parent().unwrap_or(path)) {
            return Ok((folder, name.as_ref()));
        }
        let mut folder = Dir::open_ambient_dir(self.root(), cap_std::ambient_authority())?;
        for part in path.parent().into_iter().flatten() {
            if create && folder.symlink_metadata(part).is_err() {
                check_names(part.as_ref())?;
                folder.create_dir_all(part)?;
                sync(&folder);
            }
            folder = folder.open_dir_nofollow(part)?;
        }
        Ok((folder, name.as_ref()))
    }
}

fn check_names(path: &Path) -> io::Result<()> {
    if Platform::HERE != Platform::Windows {
        return Ok(());
    }
    let mut names = path.iter().filter(|name| *name != ".");
    names.try_for_each(|name| windows_paths::check_name(&name.to_string_lossy()))
}

pub(crate) fn stale(name: &str) -> Error {
    let message = format!("{name} changed on disk after it was read. Read it again, then repeat the edit.");
    Error::new(ErrorCode::StaleFile, message)
}

/// A whole new file, ready to take the name. None if that would lose a hard link, the owner or an attribute.
fn stage<'a>(
    folder: &'a Dir,
    forerunner: Option<File>,
    may_decline: bool,
    bytes: &[u8],
    mut mode: Option<u32>,
) -> io::Result<Option<TempFile<'a>>> {
    let mut staged = match TempFile::new(folder) {
        Err(error) if may_decline && error.kind() == io::ErrorKind::PermissionDenied => return Ok(None),
        staged => staged?,
    };
    if let Some(forerunner) = forerunner {
        let metadata = forerunner.metadata()?;
        let taken_over = platform::take_over(staged.as_file(), &forerunner).is_ok();
        if may_decline && (metadata.nlink() > 1 || !taken_over) {
            return Ok(None);
        }
        mode = mode.or(Some(platform::mode(&metadata)));
    }
    // Before, so that a private text is never open to others. After, since a write clears the set-user-id bit.
    let set_mode = |file: &File| mode.map_or(Ok(()), |mode| platform::set_mode(file, mode));
    set_mode(staged.as_file())?;
    staged.write_all(bytes)?;
    set_mode(staged.as_file())?;
    Ok(Some(staged))
}

/// Grows the file first, so that a full disk is met before any old byte is touched.
fn overwrite(folder: &Dir, name: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    let mut file = folder.open_with(name, OpenOptions::new().write(true).follow(FollowSymlinks::No))?;
    let mut write = |from: usize, bytes: &[u8]| {
        file.seek(SeekFrom::Start(from as u64))?;
        file.write_all(bytes)
    };
    let (over, beyond) = new.split_at(new.len().min(old.len()));
    let written = write(old.len(), beyond).and_then(|()| write(0, over).inspect_err(|_| drop(write(0, old))));
    file.set_len(if written.is_ok() { new.len() } else { old.len() } as u64)?;
    written.and_then(|()| file.sync_all())
}

/// Makes a folder's entries durable. Not every file system can, and none is worse off for the attempt.
pub(crate) fn sync(folder: &Dir) {
    if cfg!(unix) {
        let _ = folder.open(".").and_then(|folder| folder.sync_all());
    }
}
