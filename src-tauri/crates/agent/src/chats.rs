use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use belay_base::{Result, new_id};
use belay_tools::Registry;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::branches::TurnTree;
use crate::errand::Errand;
use crate::log::{EntryId, Writer};
use crate::policy::Mode;
use crate::turn::Turn;
use crate::{Bus, ChatBranch, ChatHit, Event, Finish, Idle, Opening, Site, Store, TurnOptions, Turns};

/// All chats of a home, and the turns that this process runs in them.
pub struct Chats {
    pub store: Arc<Store>,
    pub bus: Arc<Bus>,
    tools: Arc<Registry>,
    turns: Mutex<HashMap<String, (CancellationToken, JoinHandle<()>)>>,
    /// The turns that were last read, with their chat and its head. A window asks for them once for each turn in sight.
    last_read: Mutex<Option<(String, Option<EntryId>, Turns)>>,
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
    pub pinned: bool,
    pub unread: bool,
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
    /// Where the page before this one ends, if only the last page was asked for and there is more.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub earlier: Option<i64>,
}

impl Chats {
    pub fn open(home: &Path) -> Result<Self> {
        let (store, tools) = (Store::open(home)?.into(), Registry::built_in().into());
        Ok(Self { store, bus: Arc::default(), tools, turns: Mutex::default(), last_read: Mutex::default() })
    }

    pub fn list(&self, workspace: &Path) -> Result<Vec<ChatSummary>> {
        Ok(self.with_status(self.store.chats(workspace)?))
    }

    pub fn list_all(&self) -> Result<Vec<ChatSummary>> {
        Ok(self.with_status(self.store.all_chats(false)?))
    }

    pub fn list_deleted(&self) -> Result<Vec<ChatSummary>> {
        self.store.all_chats(true)
    }

    pub fn search(&self, query: &str) -> Result<Vec<ChatHit>> {
        self.store.search(self.list_all()?, query)
    }

    fn with_status(&self, chats: Vec<ChatSummary>) -> Vec<ChatSummary> {
        chats.into_iter().map(|chat| ChatSummary { status: self.bus.status(&chat.id), ..chat }).collect()
    }

    /// Logs the opening and lets the turn run on the Tokio runtime.
    pub fn start(&self, chat_id: &str, site: Arc<Site>, opening: Opening, options: TurnOptions) -> Result<()> {
        let log = Writer::take(&self.store, &self.bus, chat_id)?;
        let (store, bus, built_in) = (self.store.clone(), self.bus.clone(), self.tools.clone());
        let (cancel, budget) = (CancellationToken::new(), Arc::default());
        let errand =
            Errand { chat_id: chat_id.into(), turn_id: new_id(), site, store, bus, built_in, options, cancel, budget };
        // Held from before the first event, so that a Stop which answers that event finds the turn.
        let mut turns = self.turns.lock();
        let Some(turn) = Turn::open(log, errand.clone(), opening)? else { return Ok(()) };
        turns.retain(|_, (_, task)| !task.is_finished());
        turns.insert(chat_id.into(), (errand.cancel.clone(), tokio::spawn(run_with_queue(turn, errand))));
        Ok(())
    }

    /// Keeps a message for the running turn's next step if it `steers`, and else for a turn after it.
    pub fn enqueue(&self, chat_id: &str, text: &str, steers: bool) -> Result<()> {
        self.store.enqueue(chat_id, text, steers)?;
        self.bus.show_queue(&self.store, chat_id)
    }

    pub fn dequeue(&self, chat_id: &str, id: &str) -> Result<()> {
        self.store.dequeue(chat_id, id)?;
        self.bus.show_queue(&self.store, chat_id)
    }

    pub fn stop(&self, chat_id: &str) {
        if let Some((cancel, _)) = self.turns.lock().get(chat_id) {
            cancel.cancel();
        }
    }

    pub async fn stop_and_wait(&self, chat_id: &str) {
        let Some((cancel, task)) = self.turns.lock().remove(chat_id) else { return };
        cancel.cancel();
        let _ = task.await;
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
    pub fn transcript(&self, chat_id: &str, paged: bool) -> Result<Transcript> {
        let transcript = self.replay(chat_id, paged)?;
        let mut edges =
            transcript.events.iter().filter(|event| matches!(event, Event::User { .. } | Event::Finished { .. }));
        if matches!(edges.next_back(), Some(Event::User { .. })) && self.hold(chat_id).is_ok() {
            return self.replay(chat_id, paged);
        }
        Ok(transcript)
    }

    fn replay(&self, chat_id: &str, paged: bool) -> Result<Transcript> {
        let (seq, held) = self.bus.position(chat_id, || self.store.head(chat_id))?;
        let mut events = vec![Event::Mode { mode: self.store.mode(chat_id)? }];
        let page = if paged { self.page(chat_id, held.head)? } else { self.all_up_to(chat_id, held.head)? };
        events.extend(page.events);
        events.extend(held.unlogged);
        let messages = self.store.queue(chat_id)?;
        events.extend((!messages.is_empty()).then_some(Event::Queue { messages }));
        Ok(Transcript { seq, events, earlier: page.earlier })
    }

    /// Takes a chat in which no turn runs, and keeps one from starting.
    pub fn hold(&self, chat_id: &str) -> Result<Idle> {
        Writer::take(&self.store, &self.bus, chat_id).map(Idle)
    }

    pub fn branches(&self, chat_id: &str) -> Result<Vec<ChatBranch>> {
        TurnTree::load(&self.store, chat_id)?.branches(&self.store)
    }

    pub fn turns(&self, chat_id: &str) -> Result<Turns> {
        let mut last_read = self.last_read.lock();
        let head = self.store.head(chat_id)?;
        let turns = match last_read.take() {
            Some((chat, at, turns)) if chat == chat_id && at == head => turns,
            _ => Turns::load(&self.store, chat_id)?,
        };
        *last_read = Some((chat_id.into(), head, turns.clone()));
        Ok(turns)
    }
}

/// After a turn that did not end well, the queue waits for the user.
async fn run_with_queue(mut turn: Turn, errand: Errand) {
    let next = || {
        let (mut errand, store) = (errand.anew(), &errand.store);
        if errand.cancel.is_cancelled() || store.queue(&errand.chat_id)?.is_empty() {
            return Ok(None);
        }
        errand.options.mode = store.mode(&errand.chat_id)?;
        Turn::open(Writer::take(store, &errand.bus, &errand.chat_id)?, errand, Opening::Queued)
    };
    // If the next can't start, its message stays in the queue.
    while turn.run().await == Finish::Done
        && let Ok(Some(queued)) = next()
    {
        turn = queued;
    }
}
