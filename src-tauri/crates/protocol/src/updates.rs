//! The engine's events, each with what it changed in the lists, so that a client need not ask again.

use belay_base::blocking;
use belay_engine::{ChatSummary, Engine, Envelope, Event, Events, Result, WorkspaceInfo};
use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Serialize, TS)]
pub struct Update {
    #[serde(flatten)]
    pub envelope: Envelope,
    /// The chat as it is now, when a turn starts or ends, or an approval opens or closes. A sub-task has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub chat: Option<ChatSummary>,
    /// When a turn ends, since its commands may have switched the branch.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub workspace: Option<WorkspaceInfo>,
}

pub struct Updates {
    engine: Engine,
    events: Events,
}

impl Updates {
    /// From now on.
    pub fn of(engine: &Engine) -> Self {
        Self { engine: engine.clone(), events: engine.subscribe() }
    }

    /// Waits for one, then gives all that are ready. None once this subscriber has fallen too far behind.
    pub async fn next_batch(&mut self) -> Option<Vec<Update>> {
        let mut batch = Vec::new();
        for envelope in self.events.next_batch().await? {
            let mut update = Update { envelope, chat: None, workspace: None };
            // It fails for a chat that was erased meanwhile, and the event goes out all the same.
            let _ = self.add_what_changed(&mut update).await;
            batch.push(update);
        }
        Some(batch)
    }

    async fn add_what_changed(&self, update: &mut Update) -> Result<()> {
        let is_end = matches!(update.envelope.event, Event::Finished { .. });
        let changes_status = is_end
            || matches!(
                update.envelope.event,
                Event::User { .. } | Event::Woken { .. } | Event::Approval { .. } | Event::ApprovalClosed { .. }
            );
        let Some(id) = update.envelope.chat_id.clone().filter(|_| changes_status) else { return Ok(()) };
        let engine = self.engine.clone();
        let (summary, chat) = blocking(move || engine.chat(&id).and_then(|chat| Ok((chat.summary()?, chat)))).await?;
        update.chat = summary;
        if is_end && update.chat.is_some() {
            let workspace = chat.workspace().await?;
            update.workspace = Some(blocking(move || Ok(workspace.info())).await?);
        }
        Ok(())
    }
}
