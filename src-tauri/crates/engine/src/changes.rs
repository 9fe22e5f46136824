//! Reviewing a chat's changes, and taking them back.

use belay_agent::{Idle, Turns};
use belay_base::Result;
use belay_journal::{ChangedFile, Choices, FileReview, Journal, JournalStatus, Selection, UndoOutcome, UndoPreview};
use belay_tools::blocking;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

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
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Changes {
    pub files: Vec<ChangedFile>,
    /// An undo, a revert or a rewind can be taken back.
    pub can_redo: bool,
}

impl Workspace {
    pub fn journal_status(&self) -> JournalStatus {
        self.site.journal.status()
    }
}

impl Chat {
    /// What the agent changed and is not yet undone. The user's own edits are not in it.
    pub async fn changes(&self, span: Span) -> Result<Changes> {
        let can_return = self.engine.0.chats.turns(&self.id)?.last_rewind().is_some();
        self.look(span, move |journal, selection| {
            Ok(Changes {
                files: journal.changes(selection)?,
                can_redo: can_return || journal.can_redo(&selection.chat_id)?,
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
        self.act(move |journal, chat, id| {
            let outcome = journal.revert(&select(id, &chat.turns()?, span)?, path.as_deref(), hunk.as_deref())?;
            chat.tell("reverted changes to", &outcome.restored).map(|()| outcome)
        })
        .await
    }

    pub async fn preview_undo(&self, span: Span, choices: Choices) -> Result<UndoPreview> {
        self.look(span, move |journal, selection| journal.preview_undo(selection, &choices)).await
    }

    /// Takes back the changes to files, around the user's later edits. Fails with `chat_busy` during a turn.
    pub async fn undo(&self, span: Span, choices: Choices) -> Result<UndoOutcome> {
        self.act(move |journal, chat, id| {
            let outcome = journal.undo(&select(id, &chat.turns()?, span)?, &choices)?;
            chat.tell("took back changes to", &outcome.restored).map(|()| outcome)
        })
        .await
    }

    /// Makes the chat end just before `turn`, so that the next message forks it there.
    /// With `files`, the changes of that turn and all later ones are undone too.
    pub async fn rewind(&self, turn: u32, files: Option<Choices>) -> Result<UndoOutcome> {
        self.act(move |journal, chat, id| {
            let selection = select(id, &chat.turns()?, Span::Since(turn))?;
            let outcome = files.map(|choices| journal.undo(&selection, &choices)).transpose()?.unwrap_or_default();
            chat.rewind(turn, !outcome.restored.is_empty()).map(|()| outcome)
        })
        .await
    }

    /// Takes back the last undo, revert or rewind.
    pub async fn redo(&self, choices: Choices) -> Result<UndoOutcome> {
        self.act(move |journal, chat, id| {
            if let Some(with_files) = chat.turns()?.last_rewind() {
                let outcome = with_files.then(|| journal.redo(id, &choices)).transpose()?.unwrap_or_default();
                return chat.undo_rewind().map(|()| outcome);
            }
            let outcome = journal.redo(id, &choices)?;
            chat.tell("brought back changes to", &outcome.restored).map(|()| outcome)
        })
        .await
    }

    async fn look<T: Send + 'static>(
        &self,
        span: Span,
        work: impl FnOnce(&Journal, &Selection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (chat, site) = (self.clone(), self.site().await?);
        blocking(move || work(&site.journal, &select(&chat.id, &chat.engine.0.chats.turns(&chat.id)?, span)?)).await
    }

    /// No turn can start in the chat meanwhile.
    async fn act(
        &self,
        work: impl FnOnce(&Journal, &mut Idle, &str) -> Result<UndoOutcome> + Send + 'static,
    ) -> Result<UndoOutcome> {
        let (chat, site) = (self.clone(), self.site().await?);
        blocking(move || work(&site.journal, &mut chat.engine.0.chats.hold(&chat.id)?, &chat.id)).await
    }

    async fn site(&self) -> Result<std::sync::Arc<belay_agent::Site>> {
        let workspace = self.workspace().await?;
        // A mistake in the settings must not stand between the user and their files.
        let _ = workspace.configure();
        Ok(workspace.site)
    }
}

fn select(chat_id: &str, turns: &Turns, span: Span) -> Result<Selection> {
    let turn_ids = match span {
        Span::Chat => turns.all(),
        Span::LastTurn => turns.only(turns.last()).unwrap_or_default(),
        Span::Turn(turn) => turns.only(turn)?,
        Span::Since(turn) => turns.since(turn)?,
    };
    Ok(Selection { chat_id: chat_id.into(), turn_ids })
}
