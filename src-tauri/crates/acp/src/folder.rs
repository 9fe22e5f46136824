//! A session's folder. The editor may know it through a link, and knows its files only by that name.

use std::path::{Path, PathBuf};

use belay_base::blocking;
use belay_engine::{Error, ErrorCode, Result};

#[derive(Clone)]
pub(crate) struct Folder {
    /// As the client names it.
    pub named: PathBuf,
    /// As the engine does.
    pub real: PathBuf,
}

impl Folder {
    pub async fn open(named: PathBuf) -> Result<Self> {
        if !named.is_absolute() {
            let message = format!("The `cwd` {} is not absolute. Give the folder's whole path.", named.display());
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        }
        blocking(move || {
            let real = dunce::canonicalize(&named).map_err(|error| Error::io(named.display(), &error))?;
            if !real.is_dir() {
                let message = format!("The `cwd` {} is a file. Name a folder.", named.display());
                return Err(Error::new(ErrorCode::InvalidArguments, message));
            }
            Ok(Self { named, real })
        })
        .await
    }

    /// The absolute path by which the client knows a file.
    pub fn for_client(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        self.named.join(self.inner(path).unwrap_or(path)).components().collect()
    }

    /// The way from here to an absolute path, if that is inside.
    pub fn inner<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        path.strip_prefix(&self.named).or(path.strip_prefix(&self.real)).ok()
    }
}
