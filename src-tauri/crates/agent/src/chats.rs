use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use belay_base::Result;
use belay_tools::Registry;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::log::{Writer, branch};
use crate::policy::Mode;
use crate::turn::Turn;
use crate::{Bus, Event, Idle, Opening, Site, Store, TurnOptions, Turns};

/// All chats of a home, and the turns that this process runs in them.
pub struct Chats {
    pub store: Arc<Store>,
    pub bus: Arc<Bus>,
    tools: Arc<Registry>,
    turns: Mutex<HashMap<String, (CancellationToken, JoinHandle<()>)>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChatSummary {
    pub id: String,
    pub title: String,
    pub workspace: String,
    /// Milliseconds since the Unix epoch.
    pub updated_at: u64,
    /// In this process.
    pub status: ChatStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ChatStatus {
    Idle,
    Running,
    /// For an approval.
    Waiting,
}

/// A chat so far. Live events with a higher `seq` continue it.
#[derive(Clone, Debug, Serialize, TS)]
#[non_exhaustive]
pub struct Transcript {
    pub seq: u64,
    pub events: Vec<Event>,
}

impl Chats {
    pub fn open(home: &Path) -> Result<Self> {
        let (store, tools) = (Store::open(home)?.into(), Registry::built_in().into());
        Ok(Self { store, bus: Arc::default(), tools, turns: Mutex::default() })
    }

    pub fn list(&self, workspace: &Path) -> Result<Vec<ChatSummary>> {
        let with_status = |chat: ChatSummary| ChatSummary { status: self.bus.status(&chat.id), ..chat };
        Ok(self.store.chats(workspace)?.into_iter().map(with_status).collect())
    }

    /// Logs the opening and lets the turn run on the Tokio runtime.
    pub fn start(&self, chat_id: &str, site: Arc<Site>, opening: Opening, options: TurnOptions) -> Result<()> {
        let log = Writer::take(&self.store, &self.bus, chat_id)?;
        let cancel = CancellationToken::new();
        // Held from before the first event, so that a Stop which answers that event finds the turn.
        let mut turns = self.turns.lock();
        let turn = Turn::open(log, site, self.tools.clone(), opening, options, cancel.clone())?;
        turns.retain(|_, (_, task)| !task.is_finished());
        turns.insert(chat_id.into(), (cancel, tokio::spawn(turn.run())));
        Ok(())
    }

    pub fn stop(&self, chat_id: &str) {
        if let Some((cancel, _)) = self.turns.lock().get(chat_id) {
            cancel.cancel();
        }
    }

    /// Stops every turn, and waits until each has logged its end.
    pub async fn stop_all(&self) {
        let turns = std::mem::take(&mut *self.turns.lock());
        turns.values().for_each(|(cancel, _)| cancel.cancel());
        futures_util::future::join_all(turns.into_values().map(|(_, task)| task)).await;
    }

    pub fn set_mode(&self, chat_id: &str, mode: Mode) -> Result<()> {
        self.store.workspace_of(chat_id)?;
        self.store.set_mode(chat_id, mode)?;
        self.bus.emit(Some(chat_id), Event::Mode { mode });
        Ok(())
    }

    /// A turn that was cut short by a kill is closed first, unless the chat is held.
    pub fn transcript(&self, chat_id: &str) -> Result<Transcript> {
        let transcript = self.replay(chat_id)?;
        let mut edges =
            transcript.events.iter().filter(|event| matches!(event, Event::User { .. } | Event::Finished { .. }));
        if matches!(edges.next_back(), Some(Event::User { .. })) && self.hold(chat_id).is_ok() {
            return self.replay(chat_id);
        }
        Ok(transcript)
    }

    fn replay(&self, chat_id: &str) -> Result<Transcript> {
        let (seq, held) = self.bus.position(chat_id, || self.store.head(chat_id))?;
        let mut events = vec![Event::Mode { mode: self.store.mode(chat_id)? }];
        events.extend(branch(self.store.rows(chat_id)?, held.head).iter().flat_map(|row| row.entry.events()));
        events.extend(held.unlogged);
        Ok(Transcript { seq, events })
    }

    /// Takes a chat in which no turn runs, and keeps one from starting.
    pub fn hold(&self, chat_id: &str) -> Result<Idle> {
        Writer::take(&self.store, &self.bus, chat_id).map(Idle)
    }

    pub fn turns(&self, chat_id: &str) -> Result<Turns> {
        Turns::load(&self.store, chat_id)
    }
}
