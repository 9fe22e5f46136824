//! Bringing a worktree's changes over to the user's folder.

use belay_agent::Idle;
use belay_base::{Error, ErrorCode, Notice, Result, blocking};
use belay_journal::{Baseline, Choices, Merge, PastMerge, WorktreeChanges};
use belay_workspace::slashed;

use crate::{Chat, Span, Workspace};

/// Both folders, and what has changed in one of them.
struct Sides {
    project: Workspace,
    worktree: Workspace,
    changes: WorktreeChanges,
}

impl Chat {
    /// What [`Self::merge`] would do. Of the choices, `leave`, `overwrite` and `only` count.
    pub async fn preview_merge(&self, choices: Choices) -> Result<Merge> {
        let Sides { project, changes, .. } = self.sides().await?;
        blocking(move || changes.preview(project.journal_for_writing(), &choices)).await
    }

    /// Brings the worktree's changes over, around the user's own, as one step that [`Span::Merge`] undoes.
    /// It fails with `conflict`, and changes nothing, while a conflict is neither left nor overwritten.
    /// With the `version` of a preview, it fails with `stale_file` if it would now do anything else.
    pub async fn merge(&self, choices: Choices, version: Option<String>) -> Result<Merge> {
        let (mut idle, id) = (self.hold().await?, self.id.clone());
        let watched = self.project_workspace().await?.checkout.journal.writes.watch(&id);
        let Sides { project, changes, .. } = self.sides().await?;
        blocking(move || {
            idle.write(watched, |idle| {
                let merge = changes.bring_over(
                    project.journal_for_writing(),
                    &choices,
                    &id,
                    idle.head(),
                    version.as_deref(),
                )?;
                let paths: Vec<_> =
                    merge.files.iter().filter(|file| !file.left).map(|file| file.path.clone()).collect();
                idle.notify(|paths| Notice::BroughtOver { paths }, &paths).map(|()| merge)
            })
        })
        .await
    }

    /// Writes both sides of each conflict of lines into the worktree, and gives those files. The model hears of them
    /// with the next message, which should ask it to settle them.
    pub async fn mark_conflicts(&self, choices: Choices) -> Result<Vec<String>> {
        let mut idle = self.hold().await?;
        let Sides { project, worktree, changes } = self.sides().await?;
        blocking(move || {
            let paths = changes.mark_conflicts(&project.checkout.journal, &worktree.checkout.journal, &choices)?;
            if paths.is_empty() {
                let message = "No conflict is between lines of text. For the others, choose a side.";
                return Err(Error::new(ErrorCode::NotFound, message));
            }
            idle.tell_of_markers(&paths).map(|()| paths)
        })
        .await
    }

    /// What an undo that names no turn takes back: a merge if that came after the last turn, or else that turn.
    pub async fn last_step(&self) -> Result<Span> {
        let stands = self.merges_since_last_turn().await?.iter().any(|merge| merge.stands);
        Ok(if stands { Span::Merge } else { Span::LastTurn })
    }

    /// Where this chat's last step was a merge that is undone, the chat with the newest merge that is not.
    pub async fn merged_before(&self) -> Result<Option<Self>> {
        let own = self.merges_since_last_turn().await?;
        if own.is_empty() || own.iter().any(|merge| merge.stands) {
            return Ok(None);
        }
        let project = self.project_workspace().await?;
        let merges = project.blocking(|project| project.checkout.journal.merges()).await?;
        Ok(merges.iter().find(|merge| merge.stands).and_then(|merge| self.engine.chat(&merge.chat_id).ok()))
    }

    /// Where this chat's last step was a merge, the chat whose merge came next and is undone.
    pub async fn merged_after(&self) -> Result<Option<Self>> {
        if self.merges_since_last_turn().await?.is_empty() {
            return Ok(None);
        }
        let project = self.project_workspace().await?;
        let merges = project.blocking(|project| project.checkout.journal.merges()).await?;
        Ok(merges
            .iter()
            .take_while(|merge| !merge.stands)
            .last()
            .and_then(|merge| self.engine.chat(&merge.chat_id).ok()))
    }

    async fn merges_since_last_turn(&self) -> Result<Vec<PastMerge>> {
        let project = self.project_workspace().await?;
        self.with_chats(move |chats, id| {
            let (turns, mut merges) = (chats.turns(id)?, project.checkout.journal.merges()?);
            merges.retain(|merge| merge.chat_id == **id && !turns.go_on_after(merge.chat_head));
            Ok(merges)
        })
        .await
    }

    async fn hold(&self) -> Result<Idle> {
        self.with_chats(|chats, id| chats.hold(id)).await
    }

    async fn sides(&self) -> Result<Sides> {
        let record = self.record()?;
        let (project, worktree) = (self.project_workspace().await?, self.workspace().await?);
        let (folder, ours, theirs) =
            (record.folder().to_owned(), project.checkout.journal.clone(), worktree.checkout.journal.clone());
        let mut changes = blocking(move || Baseline::open(&folder)?.changes(&theirs, &ours)).await?;
        if let Some((part, git)) = record.git.as_ref().zip(project.git().ok()) {
            if changes.deletes_files() {
                changes.pass_over(git.in_worktree(&record.top).not_checked_out().await);
            }
            for path in changes.doubtful() {
                changes.compare_with_commit(&path, git.checked_out(&part.start, &slashed(&path)).await);
            }
        }
        Ok(Sides { project, worktree, changes })
    }
}
