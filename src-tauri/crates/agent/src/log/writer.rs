use std::sync::Arc;

use belay_base::{Error, ErrorCode, Result};
use belay_journal::database::Lock;

use super::{CallResult, Entry, EntryId, History, Store, branch};
use crate::{Bus, CallState, Event, Finish};

/// The one hand that appends to a chat. It holds the chat's lock, and keeps the history and the hosts in step with the log.
pub(crate) struct Writer {
    pub chat_id: String,
    pub history: History,
    pub store: Arc<Store>,
    pub bus: Arc<Bus>,
    pub head: Option<EntryId>,
    lock: Option<Lock>,
}

impl Writer {
    /// Takes the chat, and closes the turn that a killed process may have left open in it.
    pub fn take(store: &Arc<Store>, bus: &Arc<Bus>, chat_id: &str) -> Result<Self> {
        let lock = store.lock_idle(chat_id)?;
        let (head, history) = load(store, chat_id)?;
        bus.hold(chat_id, head);
        let mut writer =
            Self { chat_id: chat_id.into(), history, store: store.clone(), bus: bus.clone(), head, lock: Some(lock) };
        if writer.history.in_turn {
            writer.answer_open_calls()?;
            writer.append(Entry::Finished { reason: Finish::Interrupted })?;
        }
        Ok(writer)
    }

    pub fn append(&mut self, entry: Entry) -> Result<()> {
        let id = self.store.append(&self.chat_id, self.head, &entry)?;
        self.head = Some(id);
        self.bus.logged(&self.chat_id, id, entry.events());
        self.history.add(id, entry);
        Ok(())
    }

    pub fn emit(&self, event: Event) {
        self.bus.emit(Some(&self.chat_id), event);
    }

    pub fn dequeue(&self, id: &str) -> Result<()> {
        self.store.dequeue(&self.chat_id, id)?;
        self.bus.show_queue(&self.store, &self.chat_id)
    }

    /// Continues the chat from `parent`. `way_back` is the head that a redo returns to, and whether files go with it.
    pub fn jump(&mut self, parent: Option<EntryId>, way_back: Option<(EntryId, bool)>) -> Result<()> {
        let entry = Entry::Rewound {
            from: way_back.map(|(head, _)| head),
            with_files: way_back.is_some_and(|(_, files)| files),
        };
        let id = self.store.append(&self.chat_id, parent, &entry)?;
        (self.head, self.history) = load(&self.store, &self.chat_id)?;
        self.bus.logged(&self.chat_id, id, vec![Event::Rewound {}]);
        Ok(())
    }

    /// Ends the turn. Hosts hear of it even if the log can't be written, and only once the chat is free for the next.
    pub fn finish(mut self, outcome: Result<Finish>) -> Finish {
        let reason = *outcome.as_ref().unwrap_or(&Finish::Failed);
        let ending = outcome.err().map(|error| Entry::Error { error }).into_iter().chain([Entry::Finished { reason }]);
        let mut events = Vec::new();
        let mut written = self.answer_open_calls();
        for entry in ending {
            events.extend(entry.events());
            written = written.and_then(|()| {
                self.head = Some(self.store.append(&self.chat_id, self.head, &entry)?);
                Ok(())
            });
        }
        if let Err(error) = written {
            tracing::error!(code = ?error.code, "the end of a turn could not be logged");
        }
        self.bus.release(&self.chat_id, self.lock.take(), events);
        reason
    }

    fn answer_open_calls(&mut self) -> Result<()> {
        while let Some(open) = self.history.open_calls.first() {
            let message = if open.started {
                "Belay was interrupted while this ran, so it may have done all, part or none of its work. \
                 Check before repeating it."
            } else {
                "Belay was interrupted before this ran. It changed nothing."
            };
            let result =
                CallResult::failed(&open.call, CallState::Cancelled, Error::new(ErrorCode::Cancelled, message));
            self.append(Entry::Result(Box::new(result)))?;
        }
        Ok(())
    }
}

fn load(store: &Store, chat_id: &str) -> Result<(Option<EntryId>, History)> {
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
