use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use belay_base::{Error, ErrorCode, Result};
use tokio_util::sync::CancellationToken;

/// An OS lock on a file. It ends when dropped, or when its process dies.
#[derive(Debug)]
pub struct Lock(File);

impl Lock {
    /// Takes the lock, or gives None if someone holds it.
    pub fn try_take(path: &Path) -> Result<Option<Self>> {
        Self::try_with(path, File::try_lock)
    }

    /// Like [`Self::try_take`], but any number may hold it this way.
    pub(crate) fn try_share(path: &Path) -> Result<Option<Self>> {
        Self::try_with(path, File::try_lock_shared)
    }

    fn try_with(path: &Path, take: fn(&File) -> Result<(), TryLockError>) -> Result<Option<Self>> {
        let failed = |error| Error::io(path.display(), &error);
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder).map_err(failed)?;
        }
        let file = File::options().create(true).truncate(false).read(true).write(true).open(path).map_err(failed)?;
        match take(&file) {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(failed(error)),
        }
    }

    pub fn wait(path: &Path, limit: Duration) -> Result<Self> {
        Self::wait_unless(path, limit, &CancellationToken::new())
    }

    pub fn wait_unless(path: &Path, limit: Duration, cancel: &CancellationToken) -> Result<Self> {
        let started = Instant::now();
        loop {
            if cancel.is_cancelled() {
                return Err(Error::cancelled());
            }
            if let Some(lock) = Self::try_take(path)? {
                return Ok(lock);
            }
            if started.elapsed() > limit {
                let message = format!("Another Belay process holds {}. Try again when it is done.", path.display());
                return Err(Error::new(ErrorCode::Timeout, message));
            }
            sleep(Duration::from_millis(2));
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A child process shares the descriptor between fork and exec, so closing alone may not release it.
        let _ = self.0.unlock();
    }
}
