//! Many writes that share their waits for the disk. A file's bytes are still on disk before it takes its name.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use belay_base::{Error, Platform, Result};
use cap_std::fs::{Dir, File};
use rayon::prelude::*;

use super::{Node, Root, volume};
use crate::retry::while_held;
use crate::write::{Put, sync};
use crate::{FileSystemService, slashed};

/// Each waiting file holds a descriptor, as does its folder. A process may have 1,024 on Linux, and 256 on macOS.
const MAX_FILES: usize = if cfg!(target_os = "linux") { 256 } else { 16 };
const MAX_BYTES: usize = 16_000_000;
const FILES_FOR_A_THREAD: usize = 32;

/// Nothing is sure to survive a power cut until [`Self::flush`].
pub struct Batch<'a> {
    files: &'a FileSystemService,
    root: &'a Root,
    waiting: Vec<Replacement>,
    changed_folders: BTreeSet<PathBuf>,
}

pub struct Replacement {
    pub path: PathBuf,
    /// What must still be there.
    pub old: Option<Vec<u8>>,
    pub new: Vec<u8>,
    pub mode: u32,
    /// The file's other names get the new bytes too.
    pub keeps_links: bool,
}

impl<'a> Batch<'a> {
    pub fn new(files: &'a FileSystemService, root: &'a Root) -> Self {
        Self { files, root, waiting: Vec::new(), changed_folders: BTreeSet::new() }
    }

    pub fn put_folder(&mut self, path: &Path) -> Result<()> {
        self.in_parent(path, true, |folder, name| folder.create_dir_all(name))
    }

    /// Fails unless it is empty.
    pub fn remove_folder(&mut self, path: &Path) -> Result<()> {
        self.in_parent(path, false, |folder, name| folder.remove_dir(name))
    }

    /// Fails unless it holds `old`.
    pub fn remove_file(&mut self, path: &Path, old: Option<&[u8]>) -> Result<()> {
        while_held(Platform::HERE, || {
            self.files.expect(path, old)?;
            self.in_parent(path, false, |folder, name| folder.remove_file(name))
        })
    }

    /// It waits for [`Self::write_waiting`].
    pub fn add(&mut self, file: Replacement) {
        self.waiting.push(file);
    }

    pub fn is_full(&self) -> bool {
        let bytes = |file: &Replacement| file.new.len() + file.old.as_ref().map_or(0, Vec::len);
        self.waiting.len() >= MAX_FILES || self.waiting.iter().map(bytes).sum::<usize>() >= MAX_BYTES
    }

    /// Writes the files in the order in which they were added, and gives those that failed.
    pub fn write_waiting(&mut self) -> Vec<(PathBuf, Error)> {
        let waiting = std::mem::take(&mut self.waiting);
        self.changed_folders.extend(waiting.iter().filter_map(|file| file.path.parent()).map(Into::into));
        let failed = |file: &Replacement, error| Error::io(slashed(&file.path), &error);
        let mut failures = Vec::new();
        let mut places = Vec::new();
        for neighbours in waiting.chunk_by(|one, next| one.path.parent() == next.path.parent()) {
            match self.root.expect().map(|()| self.files.parent(&neighbours[0].path, true)) {
                Ok(Ok((folder, _))) => places.push((folder, neighbours)),
                Ok(Err(error)) => failures
                    .extend(neighbours.iter().map(|file| (file.path.clone(), Error::io(slashed(&file.path), &error)))),
                Err(error) => failures.extend(neighbours.iter().map(|file| (file.path.clone(), error.clone()))),
            }
        }
        let placed: Vec<_> =
            places.iter().flat_map(|(folder, files)| files.iter().map(move |file| (folder, file))).collect();
        let each = placed.par_iter().with_min_len(FILES_FOR_A_THREAD);
        let staged: Vec<_> = each.map(|(folder, file)| self.files.stage(folder, &file.as_put())).collect();
        let unflushed: Vec<&File> = staged.iter().flatten().flatten().map(|staged| staged.as_file()).collect();
        let are_flushed = volume::flush_at_once(&unflushed);
        for ((folder, file), staged) in placed.into_iter().zip(staged) {
            let staged = staged.and_then(|staged| match staged {
                Some(staged) if !are_flushed => staged.as_file().sync_all().map(|()| Some(staged)),
                staged => Ok(staged),
            });
            let written = staged.map_err(|error| failed(file, error)).and_then(|staged| {
                let is_in_place = staged.is_none();
                self.root.expect()?;
                self.files.commit(folder, &file.as_put(), staged)?;
                if is_in_place { self.mend_mode(file) } else { Ok(()) }
            });
            failures.extend(written.err().map(|error| (file.path.clone(), error)));
        }
        failures
    }

    /// Makes the names durable that have come and gone.
    pub fn flush(&self) {
        let open = |path: &PathBuf| self.files.parent(&path.join("any"), false).ok().map(|(folder, _)| folder);
        let changed: Vec<_> = self.changed_folders.iter().collect();
        for paths in changed.chunks(MAX_FILES) {
            let folders: Vec<_> = paths.iter().copied().filter_map(open).collect();
            let opened: Vec<_> = folders.iter().filter_map(|folder| folder.open(".").ok()).collect();
            if opened.len() < folders.len() || !volume::flush_at_once(&opened.iter().collect::<Vec<_>>()) {
                folders.iter().for_each(sync);
            }
        }
    }

    /// A file that is written in place has kept its mode.
    fn mend_mode(&self, file: &Replacement) -> Result<()> {
        match self.files.node(&file.path) {
            Some(Node::File { mode, .. }) if mode != file.mode => self.files.put_mode(&file.path, file.mode),
            _ => Ok(()),
        }
    }

    fn in_parent(
        &mut self,
        path: &Path,
        creates: bool,
        act: impl FnOnce(&Dir, &Path) -> std::io::Result<()>,
    ) -> Result<()> {
        self.changed_folders.extend(path.parent().map(Into::into));
        let acted = self.files.parent(path, creates).and_then(|(folder, name)| act(&folder, name));
        acted.map_err(|error| Error::io(slashed(path), &error))
    }
}

impl Replacement {
    fn as_put(&self) -> Put<'_> {
        let Self { path, old, new, mode, keeps_links } = self;
        Put { path, old: old.as_deref(), new, mode: Some(*mode), moved_from: None, keeps_links: *keeps_links }
    }
}
