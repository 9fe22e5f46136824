//! A chat's own checkout of its project: a git worktree on its own branch, or without git a plain copy.

mod in_use;
mod making;
mod merging;
mod record;
mod removing;

use std::path::Path;

use belay_base::{Error, ErrorCode, Result};
use belay_workspace::tree::disk_use;
use serde::Serialize;
use ts_rs::TS;

use record::{Record, Stage};
pub use removing::Removal;

use crate::{Chat, Workspace};

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Worktree {
    pub id: String,
    /// The folder in which its chat works.
    pub path: String,
    /// None for a plain copy.
    pub branch: Option<String>,
    /// None if a kill came before its chat was stored.
    pub chat_id: Option<String>,
    /// The chat's, which may be among the deleted ones.
    pub title: Option<String>,
    /// Shared by those in which one request was tried with several models.
    pub trial: Option<String>,
    /// Up to 20 things that it did not get, such as caches. Folders end in `/`.
    pub left_out: Vec<String>,
    pub made_at: u64,
    /// Its folder was deleted by hand.
    pub is_missing: bool,
}

impl Workspace {
    /// The project's, oldest first. It blocks.
    pub fn worktrees(&self) -> Result<Vec<Worktree>> {
        let records = Record::of_project(&self.engine.0.home, self.project()).into_iter();
        records.filter(|record| record.stage != Stage::Making).map(|record| self.describe(&record)).collect()
    }

    /// In bytes, with what it started from. It walks the whole folder.
    pub async fn worktree_size(&self, id: &str) -> Result<u64> {
        let record = self.record(id)?;
        self.blocking(move |_| Ok(disk_use(&record.top) + disk_use(record.folder()))).await
    }

    /// For a project that has moved here from `old`.
    pub(crate) async fn adopt_worktrees(&self, old: &str) -> Result<()> {
        for mut record in Record::of_project(&self.engine.0.home, old) {
            if let Some(git) = self.git().ok().filter(|_| record.git.is_some() && record.top.is_dir()) {
                git.text(&["worktree", "repair", &record.top.display().to_string()]).await?;
            }
            record.project = self.project().to_string();
            record.save()?;
        }
        Ok(())
    }

    /// The same project, in the folder that the user opened.
    pub(crate) async fn in_own_folder(&self) -> Result<Self> {
        self.in_checkout(Path::new(self.project().as_str())).await
    }

    fn record(&self, id: &str) -> Result<Record> {
        let found = Record::of_project(&self.engine.0.home, self.project()).into_iter().find(|record| record.id == id);
        found.ok_or_else(|| {
            Error::new(ErrorCode::NotFound, format!("This folder has no worktree {id}. Check the list."))
        })
    }

    fn describe(&self, record: &Record) -> Result<Worktree> {
        let catalogue = self.engine.catalogue();
        let chat_id = catalogue.chats_in(&record.checkout)?.into_iter().next();
        Ok(Worktree {
            id: record.id.clone(),
            path: record.checkout.display().to_string(),
            branch: record.git.as_ref().map(|git| git.branch.clone()),
            title: chat_id.as_ref().map(|id| catalogue.title(id)).transpose()?,
            chat_id: chat_id.map(|id| id.to_string()),
            trial: record.trial.clone(),
            left_out: record.left_out.clone(),
            made_at: record.made_at,
            is_missing: !record.checkout.is_dir(),
        })
    }
}

impl Chat {
    /// The project's own folder, wherever this chat works.
    pub(crate) async fn project_workspace(&self) -> Result<Workspace> {
        self.engine.workspace(self.place.project.as_str()).await
    }

    fn record(&self) -> Result<Record> {
        let records = Record::of_project(&self.engine.0.home, &self.place.project);
        records.into_iter().find(|record| record.checkout == self.place.checkout).ok_or_else(|| {
            let message = "This chat has no worktree, so its changes are where it works already.";
            Error::new(ErrorCode::NotFound, message)
        })
    }
}
