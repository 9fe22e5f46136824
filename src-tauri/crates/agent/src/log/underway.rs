//! What a running step has shown and not yet logged. It is saved as it grows, so that a kill does not take it away.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use belay_base::{ChatId, Result, blocking};
use rusqlite::params;
use serde::{Deserialize, Serialize};
use tokio::task::JoinHandle;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::store::{Store, to_json};
use crate::bus::Bus;
use crate::event::{EntryId, Event};

const SAVE_EVERY: Duration = Duration::from_millis(200);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Underway {
    pub reasoning: String,
    pub text: String,
    /// By a call's id: the end of its output, and the chat of its sub-task.
    pub outputs: BTreeMap<String, String>,
    pub tasks: BTreeMap<String, String>,
}

/// Saves a chat's [`Underway`] until it is ended or dropped.
pub(crate) struct Saving {
    stop: DropGuard,
    task: JoinHandle<()>,
}

impl Underway {
    /// Empty unless it was saved since the entry `step`, which it then continues.
    pub fn load(store: &Store, chat_id: &ChatId, step: EntryId) -> Result<Self> {
        let sql = "SELECT body FROM underway WHERE chat_id = ? AND head >= ?";
        let saved = store.database().query(sql, params![chat_id.as_str(), step], |row| row.get::<_, String>(0))?;
        Ok(saved.first().and_then(|body| serde_json::from_str(body).ok()).unwrap_or_default())
    }

    pub fn forget(store: &Store, chat_id: &ChatId) -> Result<()> {
        let sql = "DELETE FROM underway WHERE chat_id = ?";
        store.database().write(false, |connection| connection.execute(sql, [chat_id.as_str()])).map(drop)
    }

    fn of(unlogged: Vec<Event>) -> Self {
        let mut underway = Self::default();
        for event in unlogged {
            match event {
                Event::Reasoning { text } => underway.reasoning += &text,
                Event::Text { text } => underway.text += &text,
                Event::ToolOutput { id, text } => underway.outputs.entry(id).or_default().push_str(&text),
                Event::Task { id, chat_id } => drop(underway.tasks.insert(id, chat_id)),
                _ => {}
            }
        }
        underway
    }

    fn save(&self, store: &Store, chat_id: &ChatId, head: EntryId) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO underway (chat_id, head, body) VALUES (?, ?, ?)";
        let body = to_json(self)?;
        store.database().write(false, |connection| connection.execute(sql, params![chat_id.as_str(), head, body]))?;
        Ok(())
    }
}

impl Saving {
    pub(super) fn start(store: Arc<Store>, bus: Arc<Bus>, chat_id: ChatId) -> Self {
        let stop = CancellationToken::new();
        Self { task: tokio::spawn(keep_saving(store, bus, chat_id, stop.clone())), stop: stop.drop_guard() }
    }

    /// For when all is logged.
    pub async fn end(self) {
        drop(self.stop);
        let _ = self.task.await;
    }
}

/// A failure is left to the turn, whose next entry meets it too.
async fn keep_saving(store: Arc<Store>, bus: Arc<Bus>, chat_id: ChatId, stop: CancellationToken) {
    let mut saved = None;
    while stop.run_until_cancelled(tokio::time::sleep(SAVE_EVERY)).await.is_some() {
        let held = bus.held(&chat_id);
        let (head, underway) = (held.head.unwrap_or_default(), Underway::of(held.unlogged));
        let is_known = match &saved {
            Some((saved_head, saved)) => *saved_head == head && *saved == underway,
            None => underway == Underway::default(),
        };
        if !is_known {
            saved = Some((head, underway.clone()));
            let (store, chat_id) = (store.clone(), chat_id.clone());
            let _ = blocking(move || underway.save(&store, &chat_id, head)).await;
        }
    }
    if saved.is_some() {
        let _ = blocking(move || Underway::forget(&store, &chat_id)).await;
    }
}
