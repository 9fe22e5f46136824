//! Which paths a build has made.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use belay_workspace::FileSystemService;

pub(crate) struct Generated<'a> {
    files: &'a FileSystemService,
    folders: HashMap<PathBuf, bool>,
}

impl<'a> Generated<'a> {
    pub fn new(files: &'a FileSystemService) -> Self {
        Self { files, folders: HashMap::new() }
    }

    pub fn has(&mut self, path: &Path) -> bool {
        let mut above = path.ancestors().skip(1);
        above.any(|folder| *self.folders.entry(folder.into()).or_insert_with(|| self.files.is_build_output(folder)))
    }
}
