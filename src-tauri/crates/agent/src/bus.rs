//! Carries events to hosts, and remembers what the log does not hold yet, so
//! that a host can join in mid-turn: the reply so far, running output, open approvals.

use std::collections::HashMap;

use belay_base::text::tail;
use belay_base::{Error, ErrorCode, Result, now_ms};
use belay_storage::Lock;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::approval::{Answer, Approval};
use crate::event::{EntryId, Envelope, Event};

/// A subscriber that falls this many events behind is cut off.
const MAX_BACKLOG: usize = 250_000;
const MAX_BATCH: usize = 2_000;
/// How much of a running command's output a host that joins late is shown.
const KEPT_OUTPUT_BYTES: usize = 32_000;
/// Sequence numbers start from the clock, so those of a later process are higher. They stay exact in JavaScript.
const SEQ_PER_MS: u64 = 1_000;

/// Its lock is never held while a file or a database is read or written.
pub struct Bus(Mutex<State>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ChatStatus {
    Idle,
    Running,
    /// For an approval.
    Waiting,
}

#[derive(Default)]
struct State {
    seq: u64,
    subscribers: Vec<mpsc::Sender<Envelope>>,
    /// The chats that this process holds.
    held: HashMap<String, Held>,
    /// How often any chat was taken.
    takings: u64,
    approvals: Vec<(Approval, mpsc::UnboundedSender<Answer>)>,
}

#[derive(Clone, Default)]
pub(crate) struct Held {
    pub head: Option<EntryId>,
    pub unlogged: Vec<Event>,
}

/// The events of all chats, from the moment of subscribing.
pub struct Events(mpsc::Receiver<Envelope>);

impl Events {
    /// Waits for an event, then gives all that are ready.
    /// None once the engine is gone, or this subscriber fell 250,000 events behind.
    pub async fn next_batch(&mut self) -> Option<Vec<Envelope>> {
        let mut batch = Vec::new();
        (self.0.recv_many(&mut batch, MAX_BATCH).await > 0).then_some(batch)
    }
}

impl Default for Bus {
    fn default() -> Self {
        Self(Mutex::new(State { seq: now_ms() * SEQ_PER_MS, ..State::default() }))
    }
}

impl Bus {
    pub fn subscribe(&self) -> Events {
        let (sender, receiver) = mpsc::channel(MAX_BACKLOG);
        self.0.lock().subscribers.push(sender);
        Events(receiver)
    }

    pub fn approvals(&self) -> Vec<Approval> {
        self.0.lock().approvals.iter().map(|(approval, _)| approval.clone()).collect()
    }

    pub fn approval(&self, id: &str) -> Result<Approval> {
        self.approvals().into_iter().find(|approval| approval.id == id).ok_or_else(no_such_approval)
    }

    pub fn answer(&self, id: &str, answer: Answer) -> Result<()> {
        let mut state = self.0.lock();
        let asker = if answer.rehearse == Some(true) || answer.apply == Some(true) {
            state.approvals.iter().find(|(approval, _)| approval.id == id).map(|(_, asker)| asker.clone())
        } else {
            state.close(id)
        };
        asker.and_then(|asker| asker.send(answer).ok()).ok_or_else(no_such_approval)
    }

    pub(crate) async fn ask(&self, approval: Approval, cancel: &CancellationToken) -> Result<Answer> {
        self.open(approval).answer(cancel).await
    }

    pub(crate) fn open(&self, approval: Approval) -> OpenApproval<'_> {
        let (sender, answers) = mpsc::unbounded_channel();
        let (id, mut state) = (approval.id.clone(), self.0.lock());
        state.send(approval.chat_id.as_deref(), Event::Approval { approval: Box::new(approval.clone()) });
        state.approvals.push((approval, sender));
        OpenApproval { bus: self, id, answers }
    }

    /// Sends an event that is not in the log.
    pub(crate) fn emit(&self, chat_id: Option<&str>, event: Event) {
        let mut state = self.0.lock();
        if let Some(held) = chat_id.and_then(|id| state.held.get_mut(id)) {
            held.keep(&event);
        }
        state.send(chat_id, event);
    }

    /// Sends the events of the entry `head`, except those that were streamed before it was written.
    pub(crate) fn logged(&self, chat_id: &str, head: EntryId, events: Vec<Event>) {
        let mut state = self.0.lock();
        let held = state.held.entry(chat_id.into()).or_default();
        held.head = Some(head);
        let streamed = held.unlogged.contains(&Event::Step {});
        events.iter().for_each(|event| held.forget(event));
        for event in events {
            if !(streamed && matches!(event, Event::Step {} | Event::Text { .. } | Event::Reasoning { .. })) {
                state.send(Some(chat_id), event);
            }
        }
    }

    /// Empty for a chat that this process does not hold.
    pub(crate) fn held(&self, chat_id: &str) -> Held {
        self.0.lock().held.get(chat_id).cloned().unwrap_or_default()
    }

    pub(crate) fn hold(&self, chat_id: &str, head: Option<EntryId>) {
        let mut state = self.0.lock();
        state.takings += 1;
        state.held.insert(chat_id.into(), Held { head, unlogged: Vec::new() });
    }

    /// Frees the chat and sends its last events in one step, so that no later turn's events come between.
    pub(crate) fn release(&self, chat_id: &str, lock: Option<Lock>, events: Vec<Event>) {
        let mut state = self.0.lock();
        state.held.remove(chat_id);
        drop(lock);
        events.into_iter().for_each(|event| state.send(Some(chat_id), event));
    }

    /// Where a chat stands as of the returned sequence number. `stored_head` serves for one that this process does not hold.
    pub(crate) fn position(
        &self,
        chat_id: &str,
        stored_head: impl Fn() -> Result<Option<EntryId>>,
    ) -> Result<(u64, Held)> {
        loop {
            let (takings, was_free) = {
                let state = self.0.lock();
                (state.takings, !state.held.contains_key(chat_id))
            };
            let head = stored_head()?;
            let state = self.0.lock();
            let mut held = match state.held.get(chat_id) {
                Some(held) => held.clone(),
                None if was_free && state.takings == takings => Held { head, unlogged: Vec::new() },
                // It may have grown since its head was read.
                None => continue,
            };
            let open = state.open_in(chat_id).map(|open| Event::Approval { approval: Box::new(open.clone()) });
            held.unlogged.extend(open);
            return Ok((state.seq, held));
        }
    }

    pub fn status(&self, chat_id: &str) -> ChatStatus {
        let state = self.0.lock();
        match (state.open_in(chat_id).next(), state.held.contains_key(chat_id)) {
            (Some(_), _) => ChatStatus::Waiting,
            (None, true) => ChatStatus::Running,
            (None, false) => ChatStatus::Idle,
        }
    }
}

impl State {
    fn send(&mut self, chat_id: Option<&str>, event: Event) {
        self.seq += 1;
        let envelope = Envelope { chat_id: chat_id.map(Into::into), seq: self.seq, event };
        self.subscribers.retain(|subscriber| subscriber.try_send(envelope.clone()).is_ok());
    }

    fn open_in(&self, chat_id: &str) -> impl Iterator<Item = &Approval> {
        self.approvals.iter().map(|(open, _)| open).filter(move |open| open.chat_id.as_deref() == Some(chat_id))
    }

    fn close(&mut self, id: &str) -> Option<mpsc::UnboundedSender<Answer>> {
        let at = self.approvals.iter().position(|(approval, _)| approval.id == id)?;
        let (approval, asker) = self.approvals.remove(at);
        self.send(approval.chat_id.as_deref(), Event::ApprovalClosed { id: approval.id });
        Some(asker)
    }
}

impl Held {
    fn keep(&mut self, event: &Event) {
        match (self.unlogged.last_mut(), event) {
            (_, Event::Chat { .. } | Event::Mode { .. } | Event::Queue { .. }) => {}
            (_, Event::Step {}) => self.unlogged = vec![Event::Step {}],
            (_, Event::Retry { .. }) => self.unlogged = vec![Event::Step {}, event.clone()],
            (Some(last @ Event::Progress { .. }), Event::Progress { .. }) => *last = event.clone(),
            (Some(Event::Text { text }), Event::Text { text: more })
            | (Some(Event::Reasoning { text }), Event::Reasoning { text: more }) => text.push_str(more),
            (
                Some(Event::ToolCallDelta { id, name, text }),
                Event::ToolCallDelta { id: same, name: named, text: more },
            ) if id == same => {
                name.clone_from(named);
                text.push_str(more);
            }
            (Some(Event::ToolOutput { id, text }), Event::ToolOutput { id: same, text: more }) if id == same => {
                text.push_str(more);
                *text = tail(text, KEPT_OUTPUT_BYTES).into();
            }
            _ => self.unlogged.push(event.clone()),
        }
    }

    /// Drops what the logged `event` replaces.
    fn forget(&mut self, event: &Event) {
        match event {
            Event::Step {} | Event::Compacted { .. } => self.unlogged.clear(),
            Event::ToolResult { id: ended, .. } => self.unlogged.retain(
                |kept| !matches!(kept, Event::ToolState { id, .. } | Event::ToolOutput { id, .. } | Event::Task { id, .. } if id == ended),
            ),
            _ => {}
        }
    }
}

/// Closes its approval however the wait for it ends.
pub(crate) struct OpenApproval<'a> {
    bus: &'a Bus,
    id: String,
    answers: mpsc::UnboundedReceiver<Answer>,
}

impl OpenApproval<'_> {
    pub async fn answer(&mut self, cancel: &CancellationToken) -> Result<Answer> {
        cancel.run_until_cancelled(self.answers.recv()).await.flatten().ok_or_else(Error::cancelled)
    }

    /// Puts `approval` in its place, unless it has been answered for good.
    pub fn show(&self, approval: Approval) {
        let mut state = self.bus.0.lock();
        let Some((shown, _)) = state.approvals.iter_mut().find(|(shown, _)| shown.id == self.id) else { return };
        shown.clone_from(&approval);
        state.send(approval.chat_id.clone().as_deref(), Event::Approval { approval: Box::new(approval) });
    }
}

impl Drop for OpenApproval<'_> {
    fn drop(&mut self) {
        self.bus.0.lock().close(&self.id);
    }
}

fn no_such_approval() -> Error {
    Error::new(ErrorCode::NotFound, "That approval is no longer open: it was answered, or its turn was stopped.")
}
