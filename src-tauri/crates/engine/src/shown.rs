//! A place for a host to keep the workspace that it shows. Nothing else in the engine reads it,
//! and Belay's own hosts keep that themselves.

use std::path::Path;

use belay_base::{Error, ErrorCode, Result};

use crate::{AppState, Engine, Workspace};

impl Engine {
    /// Opens `path`, calls [`Workspace::visit`], and keeps it for [`Self::shown`]. Running turns stay where they are.
    pub async fn show(&self, path: impl AsRef<Path>) -> Result<Workspace> {
        let workspace = self.workspace(path).await?;
        workspace.visit().await?;
        *self.0.shown.lock() = Some(workspace.open.clone());
        self.close_unused_workspaces();
        Ok(workspace)
    }

    pub fn shown(&self) -> Result<Workspace> {
        let shown = self.0.shown.lock().clone().map(|open| self.handle(open));
        shown.ok_or_else(|| Error::new(ErrorCode::NoWorkspace, "No folder is open. Open one first."))
    }

    /// [`Self::state_for`] the workspace that was last shown.
    pub async fn state(&self) -> Result<AppState> {
        self.state_for(self.shown().ok()).await
    }
}
