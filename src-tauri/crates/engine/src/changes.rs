//! Reviewing a chat's changes, and taking them back.

use belay_agent::{ChatBranch, Idle, Rewind, Turns};
use belay_base::{Error, ErrorCode, Notice, Result, blocking};
use belay_journal::{
    BranchChange, ChangedFile, Choices, FileReview, Journal, JournalStatus, Selection, UndoOutcome, UndoPreview,
    WriteProgress, Writes,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::commits::TakeBack;
use crate::configuration::undo_limits;
use crate::{Chat, Workspace};

/// Some turns of a chat. Turns count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(tag = "type", content = "turn", rename_all = "camelCase")]
#[non_exhaustive]
pub enum Span {
    Chat,
    LastTurn,
    Turn(u32),
    /// That turn and all after it.
    Since(u32),
    /// No turn, but the last merge from its worktree that is not undone. That is in the project's own folder.
    Merge,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Changes {
    pub files: Vec<ChangedFile>,
    /// An undo, a revert or a rewind can be taken back.
    pub can_redo: bool,
    pub branch: Option<BranchChange>,
}

/// What the next redo takes back: a rewind, the last undo of files, or a rewind with its undo.
struct Next {
    rewind: Option<Rewind>,
    has_files: bool,
}

impl Workspace {
    pub fn journal_status(&self) -> JournalStatus {
        self.checkout.journal.status()
    }

    /// For an undo or a restore, which save what they replace. A mistake in the settings must not stand between
    /// the user and their files.
    pub(crate) fn journal_for_writing(&self) -> &Journal {
        if let Ok(settings) = self.engine.0.settings.read() {
            self.checkout.journal.set_limits(undo_limits(&settings));
        }
        &self.checkout.journal
    }
}

impl Chat {
    /// What the agent changed and is not yet undone. The user's own edits are not in it.
    pub async fn changes(&self, span: Span) -> Result<Changes> {
        let can_return = self.with_chats(|chats, chat_id| chats.turns(chat_id)).await?.last_rewind().is_some();
        let can_return = can_return || self.span_to_redo().await? == Span::Merge;
        self.look(span, move |journal, selection| {
            Ok(Changes {
                files: journal.changes(selection)?,
                can_redo: can_return || journal.pending_undo(&selection.chat_id)?.is_some(),
                branch: journal.branch_change(selection)?,
            })
        })
        .await
    }

    pub async fn review(&self, span: Span, path: &str) -> Result<FileReview> {
        let path = path.to_owned();
        self.look(span, move |journal, selection| journal.review(selection, &path)).await
    }

    /// Marks a hunk of a file, a file, or with neither everything, as reviewed.
    pub async fn keep(&self, span: Span, path: Option<String>, hunk: Option<String>) -> Result<()> {
        self.look(span, move |journal, selection| journal.keep(selection, path.as_deref(), hunk.as_deref())).await
    }

    /// Takes back a hunk of a file, or what is not kept of a file or of everything.
    pub async fn revert(&self, span: Span, path: Option<String>, hunk: Option<String>) -> Result<UndoOutcome> {
        self.act(span, move |journal, chat, id| {
            let selection = select(journal, id, &chat.turns()?, span)?;
            let outcome = journal.revert(&selection, path.as_deref(), hunk.as_deref(), chat.head())?;
            tell_undone(chat, span, |paths| Notice::Reverted { paths }, &outcome, journal).map(|()| outcome)
        })
        .await
    }

    pub async fn preview_undo(&self, span: Span, choices: Choices) -> Result<UndoPreview> {
        let mut preview = self.look(span, move |journal, selection| journal.preview_undo(selection, &choices)).await?;
        preview.commits = self.commits(span).await?.map(|offer| offer.commits);
        Ok(preview)
    }

    /// Takes back the changes to files, around the user's later edits. Fails with `chat_busy` during a turn.
    pub async fn undo(&self, span: Span, choices: Choices) -> Result<UndoOutcome> {
        let commits = self.chosen_commits(span, choices.commits).await?;
        let undone = self.act(span, move |journal, chat, id| {
            let outcome = journal.undo(&select(journal, id, &chat.turns()?, span)?, &choices, chat.head())?;
            tell_undone(chat, span, |paths| Notice::Undone { paths }, &outcome, journal).map(|()| outcome)
        });
        self.take_back(commits, undone.await?).await
    }

    /// Makes the chat end just before `turn`, so that the next message forks it there.
    /// With `files`, the changes of that turn and all later ones are undone too.
    pub async fn rewind(&self, turn: u32, files: Option<Choices>) -> Result<UndoOutcome> {
        let commits = self.chosen_commits(Span::Since(turn), files.as_ref().is_some_and(|it| it.commits)).await?;
        let rewound = self.act(Span::Chat, move |journal, chat, id| {
            let selection = select(journal, id, &chat.turns()?, Span::Since(turn))?;
            let outcome =
                files.map(|choices| journal.undo(&selection, &choices, chat.head())).transpose()?.unwrap_or_default();
            chat.rewind(turn, &outcome).map(|()| outcome)
        });
        self.take_back(commits, rewound.await?).await
    }

    pub async fn preview_redo(&self, choices: Choices) -> Result<UndoPreview> {
        let turns = self.with_chats(|chats, chat_id| chats.turns(chat_id)).await?;
        self.look(self.span_to_redo().await?, move |journal, Selection { chat_id, .. }| {
            let next = next_redo(journal, chat_id, &turns, &choices)?;
            let mut preview =
                if next.has_files { journal.preview_redo(chat_id, &choices)? } else { UndoPreview::default() };
            preview.turns = next.rewind.map_or(0, |rewind| rewind.turns);
            Ok(preview)
        })
        .await
    }

    /// The change to a file that a redo would bring back.
    pub async fn review_redo(&self, path: &str) -> Result<FileReview> {
        let path = path.to_owned();
        self.look(self.span_to_redo().await?, move |journal, selection| journal.review_redo(&selection.chat_id, &path))
            .await
    }

    /// Takes back the last undo, revert or rewind. What it leaves does not hold up the next redo.
    pub async fn redo(&self, choices: Choices) -> Result<UndoOutcome> {
        let span = self.span_to_redo().await?;
        self.act(span, move |journal, chat, id| {
            let next = next_redo(journal, id, &chat.turns()?, &choices)?;
            let outcome =
                if next.has_files { journal.redo(id, &choices, chat.head())? } else { UndoOutcome::default() };
            match next.rewind {
                Some(rewind) => chat.undo_rewind(rewind, &outcome)?,
                None if span == Span::Merge => {
                    chat.notify(|paths| Notice::MergeRedone { paths }, &changed(&outcome))?
                }
                None => chat.tell(|paths| Notice::Redone { paths }, &outcome, journal)?,
            }
            Ok(outcome)
        })
        .await
    }

    /// How far the undo, revert, redo or merge is that this process runs for the chat, if any.
    pub async fn write_progress(&self) -> Option<WriteProgress> {
        self.writes().await.iter().find_map(|writes| writes.progress(&self.id))
    }

    /// Stops that work, which then puts back what it has written and fails with `cancelled`.
    /// It goes on to its end if [`WriteProgress::can_stop`] is false.
    pub async fn stop_writing(&self) {
        self.writes().await.iter().for_each(|writes| writes.stop(&self.id));
    }

    /// The shown one first. Going back and editing a message leave the others.
    pub fn branches(&self) -> Result<Vec<ChatBranch>> {
        self.engine.0.chats.branches(&self.id)
    }

    /// Changes no file.
    pub fn open_branch(&self, id: i64) -> Result<()> {
        self.engine.0.chats.hold(&self.id)?.open_branch(id)
    }

    async fn commits(&self, span: Span) -> Result<Option<TakeBack>> {
        let moves = self.look(span, |journal, selection| journal.head_moves(selection)).await?;
        if moves.is_empty() {
            return Ok(None);
        }
        Ok(self.workspace().await?.commits_of(&moves).await)
    }

    /// Fails before anything changes if they are wanted and can't go.
    async fn chosen_commits(&self, span: Span, are_wanted: bool) -> Result<Option<TakeBack>> {
        if !are_wanted {
            return Ok(None);
        }
        let message = "No commit can be taken back: none is known to be these turns' own, or git has moved on, or they \
                       were pushed. Undo the files alone.";
        self.commits(span).await?.map(Some).ok_or_else(|| Error::new(ErrorCode::Conflict, message))
    }

    /// The files have gone back by now, so a failure is part of the outcome.
    async fn take_back(&self, commits: Option<TakeBack>, mut outcome: UndoOutcome) -> Result<UndoOutcome> {
        let Some(commits) = commits else { return Ok(outcome) };
        if let Err(error) = self.workspace().await?.take_back(&commits).await {
            outcome.failures.push(error);
            return Ok(outcome);
        }
        outcome.commits = Some(commits.commits.clone());
        self.act(Span::Chat, move |_, chat, _| chat.tell_of_commits(&commits.commits).map(|()| outcome)).await
    }

    pub(crate) async fn look<T: Send + 'static>(
        &self,
        span: Span,
        work: impl FnOnce(&Journal, &Selection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (chat, workspace) = (self.clone(), self.workspace_of(span).await?);
        blocking(move || {
            let journal = &workspace.checkout.journal;
            work(journal, &select(journal, &chat.id, &chat.engine.0.chats.turns(&chat.id)?, span)?)
        })
        .await
    }

    /// No turn can start in the chat meanwhile.
    async fn act(
        &self,
        span: Span,
        work: impl FnOnce(&Journal, &mut Idle, &str) -> Result<UndoOutcome> + Send + 'static,
    ) -> Result<UndoOutcome> {
        let (chat, workspace) = (self.clone(), self.workspace_of(span).await?);
        blocking(move || {
            let (journal, mut idle) = (workspace.journal_for_writing(), chat.engine.0.chats.hold(&chat.id)?);
            idle.write(journal.writes.watch(&chat.id), |idle| work(journal, idle, &chat.id))
        })
        .await
    }

    /// Those of its own folder and of its project, as far as they are there.
    async fn writes(&self) -> Vec<Writes> {
        let workspaces = [self.workspace().await, self.project_workspace().await];
        workspaces.into_iter().flatten().map(|workspace| workspace.checkout.journal.writes.clone()).collect()
    }

    async fn workspace_of(&self, span: Span) -> Result<Workspace> {
        if span == Span::Merge { self.project_workspace().await } else { self.workspace().await }
    }

    /// A chat in a worktree has undos in two journals. This leads to the one with the newer.
    async fn span_to_redo(&self) -> Result<Span> {
        if *self.place.checkout == *self.place.project.as_str() {
            return Ok(Span::Chat);
        }
        let undone_at = |journal: &Journal, selection: &Selection| {
            Ok(journal.pending_undo(&selection.chat_id)?.map(|undo| undo.chat_head))
        };
        // The worktree may be gone, or the project's folder.
        let here = self.look(Span::Chat, undone_at).await.unwrap_or_default();
        let there = self.look(Span::Merge, undone_at).await.unwrap_or_default();
        Ok(if there > here { Span::Merge } else { Span::Chat })
    }
}

/// The model is not told of a merge that is undone: its own files stay as they are.
fn tell_undone(
    chat: &mut Idle,
    span: Span,
    notice: fn(String) -> Notice,
    outcome: &UndoOutcome,
    journal: &Journal,
) -> Result<()> {
    if span == Span::Merge {
        chat.notify(|paths| Notice::MergeUndone { paths }, &changed(outcome))
    } else {
        chat.tell(notice, outcome, journal)
    }
}

fn changed(outcome: &UndoOutcome) -> Vec<String> {
    [&outcome.restored[..], &outcome.deleted].concat()
}

fn next_redo(journal: &Journal, chat_id: &str, turns: &Turns, choices: &Choices) -> Result<Next> {
    let only_files = Next { rewind: None, has_files: true };
    let Some(rewind) = turns.last_rewind() else { return Ok(only_files) };
    let undone_at = journal.pending_undo(chat_id)?.map(|undo| undo.chat_head);
    // Undos that the first release stored have no head.
    let has_files = rewind.with_files && undone_at.is_some_and(|head| head.is_none_or(|head| head == rewind.from));
    let has_later_undo = undone_at.flatten().is_some_and(|head| head >= rewind.id);
    let is_about_files = !has_files && *choices != Choices::default();
    Ok(if has_later_undo || is_about_files { only_files } else { Next { rewind: Some(rewind), has_files } })
}

fn select(journal: &Journal, chat_id: &str, turns: &Turns, span: Span) -> Result<Selection> {
    let turn_ids = match span {
        Span::Chat => turns.all(),
        Span::LastTurn => turns.only(turns.last()).unwrap_or_default(),
        Span::Turn(turn) => turns.only(turn)?,
        Span::Since(turn) => turns.since(turn)?,
        Span::Merge => {
            let last = journal.merges()?.into_iter().find(|merge| merge.chat_id == chat_id && merge.stands);
            Vec::from_iter(last.map(|merge| merge.id))
        }
    };
    Ok(Selection { chat_id: chat_id.into(), turn_ids })
}
