use std::sync::Arc;

use belay_base::{ChatId, Notice, Result, blocking};
use belay_storage::Lock;

use super::WritingMark;
use super::cut_short;
use super::entry::Entry;
use super::history::{History, branch};
use super::queue::Queue;
use super::store::Store;
use super::underway::{Saving, Underway};
use crate::bus::Bus;
use crate::event::{EntryId, Event, Finish};
use crate::policy::Mode;
use crate::prompt::{UNDO_CUT_SHORT, from_belay};

/// The one hand that appends to a chat. It holds the chat's lock, and keeps the history and the hosts in step with the log.
///
/// The methods that are not async wait for the database, so async code does not call them.
pub(crate) struct Writer {
    pub chat_id: ChatId,
    pub history: History,
    pub store: Arc<Store>,
    pub bus: Arc<Bus>,
    pub head: Option<EntryId>,
    lock: Option<Lock>,
}

impl Writer {
    /// Takes the chat, and closes the turn or the undo that a killed process may have left open in it.
    pub fn take(store: &Arc<Store>, bus: &Arc<Bus>, chat_id: &ChatId) -> Result<Self> {
        let lock = store.lock_idle(chat_id)?;
        let (head, history) = load(store, chat_id)?;
        bus.hold(chat_id, head);
        let mut writer =
            Self { chat_id: chat_id.clone(), history, store: store.clone(), bus: bus.clone(), head, lock: Some(lock) };
        if writer.history.in_turn {
            let underway = Underway::load(store, chat_id, writer.history.last_step)?;
            writer.answer_open_calls(&underway)?;
            if let Some(reply) = cut_short::reply(&underway) {
                writer.append_blocking(reply)?;
            }
            writer.queue().park()?;
            writer.append_blocking(Entry::Finished { reason: Finish::Interrupted, planned: false })?;
            Underway::forget(store, chat_id)?;
        }
        if let Some(_mark) = WritingMark::take_over(store.writing_mark(chat_id)) {
            writer.tell_of_cut_writes()?;
        }
        Ok(writer)
    }

    pub(crate) fn tell_of_cut_writes(&mut self) -> Result<()> {
        self.append_blocking(Entry::TookBack { text: from_belay(UNDO_CUT_SHORT) })?;
        self.append_blocking(Notice::WritesCutShort)
    }

    /// From now on, what the hosts are shown before it is logged outlasts a kill too.
    pub fn keep_saving(&self) -> Saving {
        Saving::start(self.store.clone(), self.bus.clone(), self.chat_id.clone())
    }

    pub async fn append(&mut self, entry: impl Into<Entry>) -> Result<()> {
        let (store, chat_id, head, entry) = (self.store.clone(), self.chat_id.clone(), self.head, entry.into());
        let (id, entry) = blocking(move || Ok((store.append(&chat_id, head, &entry)?, entry))).await?;
        self.follow(id, entry);
        Ok(())
    }

    pub async fn append_all(&mut self, entries: Vec<impl Into<Entry>>) -> Result<()> {
        for entry in entries {
            self.append(entry).await?;
        }
        Ok(())
    }

    pub fn append_blocking(&mut self, entry: impl Into<Entry>) -> Result<()> {
        let entry = entry.into();
        self.follow(self.store.append(&self.chat_id, self.head, &entry)?, entry);
        Ok(())
    }

    pub fn emit(&self, event: Event) {
        self.bus.emit(Some(&self.chat_id), event);
    }

    pub fn queue(&self) -> Queue<'_> {
        Queue { store: &self.store, bus: &self.bus, chat_id: &self.chat_id }
    }

    pub async fn with_queue<T: Send + 'static>(
        &self,
        work: impl FnOnce(Queue) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (store, bus, chat_id) = (self.store.clone(), self.bus.clone(), self.chat_id.clone());
        blocking(move || work(Queue { store: &store, bus: &bus, chat_id: &chat_id })).await
    }

    /// Continues the chat from `parent`. `way_back` is the head that a redo returns to, and whether files go with it.
    pub fn jump(&mut self, parent: Option<EntryId>, way_back: Option<(EntryId, bool)>) -> Result<()> {
        let branch = start_branch(&self.store, &self.chat_id, parent, way_back)?;
        self.follow_branch(branch);
        Ok(())
    }

    /// Drops all after `parent`, with no way back.
    pub async fn go_back(&mut self, parent: Option<EntryId>) -> Result<()> {
        let (store, chat_id) = (self.store.clone(), self.chat_id.clone());
        let branch = blocking(move || start_branch(&store, &chat_id, parent, None)).await?;
        self.follow_branch(branch);
        Ok(())
    }

    /// Ends the turn. Hosts hear of it even if the log can't be written, and only once the chat is free for the next.
    pub fn finish(mut self, outcome: Result<Finish>) -> Finish {
        let reason = *outcome.as_ref().unwrap_or(&Finish::Failed);
        let planned = self.history.has_replies && self.history.mode == Some(Mode::Plan);
        let error = outcome.err().map(|error| Entry::Error { error });
        let ending = error.into_iter().chain([Entry::Finished { reason, planned }]);
        let mut events = Vec::new();
        let mut written = self.answer_open_calls(&Underway::default());
        for entry in ending {
            events.extend(entry.events());
            written = written.and_then(|()| {
                self.head = Some(self.store.append(&self.chat_id, self.head, &entry)?);
                Ok(())
            });
        }
        if reason != Finish::Done {
            written = written.and(self.queue().park());
        }
        if let Err(error) = written {
            tracing::error!(code = ?error.code, "the end of a turn could not be logged");
        }
        self.bus.release(&self.chat_id, self.lock.take(), events);
        reason
    }

    fn follow(&mut self, id: EntryId, entry: Entry) {
        self.head = Some(id);
        self.bus.logged(&self.chat_id, id, entry.events());
        self.history.add(id, entry);
    }

    fn follow_branch(&mut self, (head, history): (EntryId, History)) {
        (self.head, self.history) = (Some(head), history);
        self.bus.logged(&self.chat_id, head, vec![Event::Rewound {}]);
    }

    fn answer_open_calls(&mut self, underway: &Underway) -> Result<()> {
        while let Some(open) = self.history.open_calls.first() {
            self.append_blocking(cut_short::result(open, underway, &self.store)?)?;
        }
        Ok(())
    }
}

fn start_branch(
    store: &Store,
    chat_id: &ChatId,
    parent: Option<EntryId>,
    way_back: Option<(EntryId, bool)>,
) -> Result<(EntryId, History)> {
    let from = way_back.map(|(head, _)| head);
    let with_files = way_back.is_some_and(|(_, with_files)| with_files);
    let head = store.append(chat_id, parent, &Entry::Rewound { from, with_files })?;
    Ok((head, load(store, chat_id)?.1))
}

fn load(store: &Store, chat_id: &ChatId) -> Result<(Option<EntryId>, History)> {
    let rows = store.rows(chat_id)?;
    let head = rows.last().map(|row| row.id);
    Ok((head, History::of(branch(rows, head))))
}

impl Drop for Writer {
    fn drop(&mut self) {
        if self.lock.is_some() {
            self.bus.release(&self.chat_id, self.lock.take(), Vec::new());
        }
    }
}
