//! The trust that a folder's own commands run under. Their scripts can change while a turn is running.

use std::sync::Arc;

use belay_base::{Error, ErrorCode, Result, blocking};

#[derive(Clone)]
pub struct Seal {
    /// Of the content that the user trusted.
    pub fingerprint: String,
    /// Reads the content as it is now, and gives its fingerprint.
    pub current: Arc<dyn Fn() -> Result<String> + Send + Sync>,
}

impl Seal {
    /// Fails if the content is no longer what the user trusted.
    pub async fn check(&self) -> Result<()> {
        let current = self.current.clone();
        match blocking(move || current()).await {
            Ok(now) if now == self.fingerprint => return Ok(()),
            Err(error) if error.code == ErrorCode::Denied => return Err(error),
            _ => {}
        }
        let message = "This folder's own configuration has changed since it was trusted, so its commands do not run. \
                       The user has to review it.";
        Err(Error::new(ErrorCode::Denied, message))
    }
}

impl std::fmt::Debug for Seal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.fingerprint.fmt(formatter)
    }
}
