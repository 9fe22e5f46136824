//! Folders that were moved or renamed.

use std::path::Path;

use belay_base::{Error, ErrorCode, Result};
use belay_tools::blocking;

use crate::{Engine, Workspace, WorkspaceInfo};

impl Engine {
    /// The folders that have chats, and are no longer where they were.
    pub fn missing_workspaces(&self) -> Result<Vec<WorkspaceInfo>> {
        let all = self.0.chats.store.workspaces()?;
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
        let store = &engine.0.chats.store;
        let idle = store.chat_ids(old)?.iter().map(|id| store.lock_idle(id)).collect::<Result<Vec<_>>>()?;
        if idle.is_empty() {
            let message = format!("No chat belongs to {}. Check the path.", old.display());
            return Err(Error::new(ErrorCode::NotFound, message));
        }
        engine.close_workspace(old).await;
        let [from, to] = [old, self.path()].map(Path::to_string_lossy);
        engine.edit_settings(|edit| edit.merge_into(&["workspaces", &from], &["workspaces", &to]))?;
        let (workspace, old_root) = (self.clone(), old.to_owned());
        blocking(move || workspace.site.journal.adopt(&workspace.engine.0.home, &old_root)).await?;
        store.move_chats(old, self.path())
    }
}
