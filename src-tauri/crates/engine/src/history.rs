//! The versions of a workspace's files that its journal holds.

use std::collections::HashMap;

use belay_base::{Result, blocking};
use belay_journal::{BudgetPreview, FileReview, FileVersion, HistoryFile, Journal, accept_budget, preview_budget};

use crate::{Engine, Workspace};

impl Engine {
    /// What would give way if `undoBudgetMb` were this.
    pub async fn preview_undo_budget(&self, megabytes: u32) -> Result<BudgetPreview> {
        let home = self.0.home.clone();
        blocking(move || preview_budget(&home, u64::from(megabytes) * 1_000_000)).await
    }

    /// A lower `undoBudgetMb` in the settings file drops nothing until this is called. `set_preferences` calls it.
    pub fn accept_undo_budget(&self) -> Result<()> {
        accept_budget(&self.0.home)
    }
}

impl Workspace {
    /// Last changed first, deleted ones too.
    pub async fn files_with_history(&self) -> Result<Vec<HistoryFile>> {
        self.with_journal(Journal::files_with_history).await
    }

    /// The versions of a file, or of the changed files in a folder. Newest first.
    pub async fn history(&self, path: &str) -> Result<Vec<FileVersion>> {
        let path = path.to_owned();
        let mut versions = self.with_journal(move |journal| journal.versions(&path)).await?;
        let titles: HashMap<_, _> =
            self.blocking(Self::chats).await?.into_iter().map(|chat| (chat.id, chat.title)).collect();
        for version in &mut versions {
            version.chat_title = version.chat_id.as_ref().and_then(|id| titles.get(id)).cloned();
        }
        Ok(versions)
    }

    /// From the version `base`, or else from the file as it is now, to `version`.
    pub async fn review_version(&self, path: &str, version: &str, base: Option<String>) -> Result<FileReview> {
        let (path, version) = (path.to_owned(), version.to_owned());
        self.with_journal(move |journal| journal.review_version(&path, &version, base.as_deref())).await
    }

    /// What the file holds now is saved first, as a version of its own.
    pub async fn restore_version(&self, path: &str, version: &str) -> Result<()> {
        let (path, version) = (path.to_owned(), version.to_owned());
        self.blocking(move |workspace| workspace.journal_for_writing().restore_version(&path, &version)).await
    }

    async fn with_journal<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Journal) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.blocking(move |workspace| work(&workspace.checkout.journal)).await
    }
}
