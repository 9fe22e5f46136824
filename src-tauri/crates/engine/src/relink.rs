//! Folders that were moved or renamed.

use std::path::Path;

use belay_base::{Error, ErrorCode, Result};

use crate::engine::project_at;
use crate::{Engine, Workspace, WorkspaceInfo};

impl Engine {
    /// The folders that have chats, and are no longer where they were.
    pub fn missing_workspaces(&self) -> Result<Vec<WorkspaceInfo>> {
        let all = self.catalogue().projects()?;
        Ok(all.iter().filter(|path| !path.is_dir()).map(|path| WorkspaceInfo::new(path, None)).collect())
    }
}

impl Workspace {
    /// Takes over the chats, journal and settings of a folder that was at `old`, adding them to its own.
    /// The chats move last, so a relink that is cut short is still on offer, and can be repeated.
    pub async fn relink(&self, old: impl AsRef<Path>) -> Result<()> {
        let (old, engine) = (old.as_ref(), &self.engine);
        if old.is_dir() {
            let message = format!("{} is still there, so its chats stay with it. Open it instead.", old.display());
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        }
        let from = project_at(old);
        let project = from.clone();
        let lock_all = move |engine: &Engine| -> Result<Vec<_>> {
            engine.catalogue().chat_ids(&project)?.iter().map(|id| engine.0.chats.store.lock_idle(id)).collect()
        };
        let idle = engine.blocking(lock_all).await?;
        if idle.is_empty() {
            let message = format!("No chat belongs to {}. Check the path.", old.display());
            return Err(Error::new(ErrorCode::NotFound, message));
        }
        engine.close_checkout(old).await;
        self.adopt_worktrees(&from).await?;
        let old = old.to_owned();
        self.blocking(move |workspace| {
            let (engine, to) = (&workspace.engine, workspace.project());
            engine.edit_settings(|edit| edit.merge_into(&["workspaces", &from], &["workspaces", to]))?;
            workspace.checkout.journal.adopt(&engine.0.home, &old)?;
            engine.move_drafts(&from, to)?;
            engine.catalogue().move_chats(&from, to)
        })
        .await
    }
}
