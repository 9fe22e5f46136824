//! Only a path that exists can be mounted read-only, so a missing `.belay` is there, empty, while commands run.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::Access;

/// The sticky bit tells a placeholder from the user's own folder, also one that a killed Belay left.
#[cfg(unix)]
const MODE: u32 = 0o1755;

pub(super) struct Placeholder {
    path: PathBuf,
    /// Each command, in any process, holds a shared lock: removing the folder would undo the others' mounts.
    lock: File,
}

impl Placeholder {
    pub fn hold(root: &Path, access: Access) -> Option<Self> {
        // Project generators and `git clone` insist on an empty folder.
        let is_empty =
            || root.read_dir().is_ok_and(|entries| entries.flatten().all(|entry| entry.file_name() == ".git"));
        if access == Access::ReadOnly || is_empty() {
            return None;
        }
        let path = root.join(".belay");
        // The last holder may remove the folder between these steps.
        (0..50).find_map(|_| match Self::lock(&path) {
            Ok(held) => Some(held),
            Err(_) => {
                std::thread::sleep(std::time::Duration::from_millis(1));
                None
            }
        })?
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    #[cfg(unix)]
    fn lock(path: &Path) -> std::io::Result<Option<Self>> {
        use std::os::unix::fs::{DirBuilderExt, MetadataExt};
        if fs::DirBuilder::new()
            .mode(MODE)
            .create(path)
            .is_err_and(|error| error.kind() != std::io::ErrorKind::AlreadyExists)
        {
            return Ok(None);
        }
        if !fs::symlink_metadata(path).map(|found| found.is_dir() && found.mode() & MODE & !0o777 != 0)? {
            return Ok(None);
        }
        let lock = File::open(path)?;
        lock.try_lock_shared()?;
        if lock.metadata()?.ino() != fs::symlink_metadata(path)?.ino() {
            return Err(std::io::ErrorKind::NotFound.into());
        }
        Ok(Some(Self { path: path.into(), lock }))
    }

    #[cfg(windows)]
    fn lock(_path: &Path) -> std::io::Result<Option<Self>> {
        Ok(None)
    }
}

/// Removes one that a power cut left, unless a command holds it.
pub(crate) fn clear(root: &Path) {
    let path = root.join(".belay");
    if path.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
        drop(Placeholder::lock(&path));
    }
}

impl Drop for Placeholder {
    fn drop(&mut self) {
        // Unlocking first lets one of two that end together win. A folder that the user has filled meanwhile stays.
        if self.lock.unlock().is_ok() && self.lock.try_lock().is_ok() {
            let _ = fs::remove_dir(&self.path);
            let _ = self.lock.unlock();
        }
    }
}
