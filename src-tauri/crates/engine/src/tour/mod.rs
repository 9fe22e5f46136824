//! The tour: a sample project in a scratch folder, where a fixed script stands in for the model.

mod script;

use std::fs;
use std::path::{Path, PathBuf};

use belay_base::{Error, Result};
use belay_llm::Client;
use tempfile::TempDir;

use crate::engine::project_at;
use crate::{Engine, Workspace};

const PROJECT: [(&str, &str); 3] = [
    ("README.md", "# Invoicer\n\nA sample project for Belay's tour. It is removed when the tour ends.\n"),
    ("invoice.py", include_str!("invoice.py")),
    ("old-prices.csv", "item,price\nrope,89.00\nhelmet,54.50\nchalk,3.20\n"),
];

pub(crate) struct Tour {
    root: PathBuf,
    _scratch: TempDir,
}

impl Engine {
    /// Shows a new sample project. Every turn in it plays the script, whatever it is asked, and reaches no model.
    pub async fn start_tour(&self) -> Result<Workspace> {
        self.end_tour().await?;
        let tour = lay_out().map_err(|error| Error::io("The tour's scratch folder", &error))?;
        let root = tour.root.clone();
        *self.0.tour.lock() = Some(tour);
        self.show(root).await
    }

    /// Removes the sample project with its chats and its journal. Shutting down does so too.
    pub async fn end_tour(&self) -> Result<()> {
        let Some(root) = self.0.tour.lock().as_ref().map(|tour| tour.root.clone()) else { return Ok(()) };
        let project = project_at(&root);
        for id in self.blocking(move |engine| engine.catalogue().chat_ids(&project)).await? {
            self.0.chats.stop_and_wait(Some(&id)).await;
            self.blocking(move |engine| engine.catalogue().erase(&id)).await?;
        }
        if let Some(checkout) = self.close_checkout(&root).await {
            belay_base::blocking(move || checkout.journal.discard()).await?;
        }
        self.0.tour.lock().take();
        Ok(())
    }

    pub(crate) fn is_tour(&self, root: &Path) -> bool {
        self.0.tour.lock().as_ref().is_some_and(|tour| tour.root == root)
    }
}

pub(crate) fn stand_in() -> Result<Client> {
    Client::scripted("script", script::reply)
}

fn lay_out() -> std::io::Result<Tour> {
    let scratch = tempfile::Builder::new().prefix("belay-tour-").tempdir()?;
    let root = dunce::canonicalize(scratch.path())?.join("invoicer");
    fs::create_dir(&root)?;
    PROJECT.iter().try_for_each(|(name, text)| fs::write(root.join(name), text))?;
    Ok(Tour { root, _scratch: scratch })
}
