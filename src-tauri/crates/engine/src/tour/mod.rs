//! The tour: a sample project in a scratch folder, where a fixed script stands in for the model.

mod scratch;
mod script;

use std::path::Path;

use belay_base::Result;
use belay_journal::Journal;
use belay_llm::Client;
pub(crate) use scratch::Scratch as Tour;

use crate::engine::project_at;
use crate::{Engine, Workspace};

impl Engine {
    /// Shows a new sample project. Every turn in it plays the script, whatever it is asked, and reaches no model.
    /// It shares no rules, hooks or servers with other folders.
    pub async fn start_tour(&self) -> Result<Workspace> {
        self.end_tour().await?;
        let tour = self.blocking(|engine| Tour::lay_out(&engine.0.home)).await?;
        let root = tour.root.clone();
        *self.0.tour.lock() = Some(tour);
        self.show(root).await
    }

    /// Removes the sample project with its chats and its journal. Shutting down does so too, and after a kill the
    /// next start.
    pub async fn end_tour(&self) -> Result<()> {
        let Some(root) = self.0.tour.lock().as_ref().map(|tour| tour.root.clone()) else { return Ok(()) };
        let project = project_at(&root);
        for id in self.blocking(move |engine| engine.catalogue().chat_ids(&project)).await? {
            self.0.chats.stop_and_wait(Some(&id)).await;
        }
        let checkout = self.close_checkout(&root).await;
        self.blocking(move |engine| {
            checkout.map_or(Ok(()), |checkout| checkout.journal.discard())?;
            engine.forget_tour(&root)?;
            engine.0.tour.lock().take().map_or(Ok(()), Tour::remove)
        })
        .await
    }

    /// Those whose process was killed.
    pub(crate) fn clear_left_tours(&self) {
        for tour in Tour::left_in(&self.0.home) {
            if let Err(error) = self.forget_tour(&tour.root).and_then(|()| tour.remove()) {
                tracing::warn!(code = ?error.code, "an earlier tour was not cleared away");
            }
        }
    }

    pub(crate) fn is_tour(&self, root: &Path) -> bool {
        self.0.tour.lock().as_ref().is_some_and(|tour| tour.root == root)
    }

    fn forget_tour(&self, root: &Path) -> Result<()> {
        let project = project_at(root);
        for id in self.catalogue().chat_ids(&project)? {
            self.catalogue().erase(&id)?;
        }
        self.erase_drafts(&project)?;
        Journal::discard_closed(&self.0.home, root);
        let _ = std::fs::remove_dir_all(belay_shell::spill_folder(&self.0.home, root));
        if self.0.settings.read().is_ok_and(|settings| settings.workspaces.contains_key(project.as_str())) {
            self.0.settings.edit(|edit| edit.set(&["workspaces", &project], ()))?;
        }
        Ok(())
    }
}

pub(crate) fn stand_in() -> Result<Client> {
    Client::scripted("script", script::reply)
}
