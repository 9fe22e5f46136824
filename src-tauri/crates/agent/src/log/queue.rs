//! Messages that the user typed during a turn. They are stored, so a restart does not lose them.

use belay_base::{ChatId, Error, ErrorCode, Result, new_id};
use rusqlite::params;

use super::store::Store;
use crate::bus::Bus;
use crate::event::{Event, Queued};

const MAX_QUEUED: usize = 100;

/// One chat's. Hosts hear of each change.
pub(crate) struct Queue<'a> {
    pub store: &'a Store,
    pub bus: &'a Bus,
    pub chat_id: &'a ChatId,
}

impl Queue<'_> {
    /// Oldest first.
    pub fn all(&self) -> Result<Vec<Queued>> {
        let sql = "SELECT id, text, steers, parked FROM queue WHERE chat_id = ? ORDER BY rowid";
        self.store.database().query(sql, [self.chat_id.as_str()], |row| {
            Ok(Queued { id: row.get(0)?, text: row.get(1)?, steers: row.get(2)?, parked: row.get(3)? })
        })
    }

    /// Those that go to the model with no further word from the user.
    pub fn due(&self) -> Result<Vec<Queued>> {
        Ok(self.all()?.into_iter().filter(|message| !message.parked).collect())
    }

    /// Gives the message's id.
    pub fn add(&self, text: &str, steers: bool) -> Result<String> {
        if self.all()?.len() >= MAX_QUEUED {
            return Err(Error::new(ErrorCode::LimitReached, "100 messages are waiting already. Remove some first."));
        }
        let id = new_id();
        let sql = "INSERT INTO queue (id, chat_id, text, steers) VALUES (?, ?, ?, ?)";
        self.change(sql, params![id, self.chat_id.as_str(), text, steers]).map(|_| id)
    }

    /// False if it has left the queue already.
    pub fn remove(&self, id: &str) -> Result<bool> {
        self.change("DELETE FROM queue WHERE chat_id = ? AND id = ?", [self.chat_id.as_str(), id])
    }

    pub fn park(&self) -> Result<()> {
        self.change("UPDATE queue SET parked = 1 WHERE chat_id = ? AND NOT parked", [self.chat_id.as_str()]).map(drop)
    }

    pub fn unpark(&self) -> Result<()> {
        self.change("UPDATE queue SET parked = 0 WHERE chat_id = ? AND parked", [self.chat_id.as_str()]).map(drop)
    }

    fn change(&self, sql: &str, params: impl rusqlite::Params) -> Result<bool> {
        // One change at a time, so that the last event has the last state.
        let _turn = self.store.queue_changes.lock();
        let has_changed = self.store.database().execute(sql, params)? > 0;
        if has_changed {
            self.bus.emit(Some(self.chat_id), Event::Queue { messages: self.all()? });
        }
        Ok(has_changed)
    }
}
