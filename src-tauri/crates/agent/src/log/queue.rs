//! Messages that the user typed during a turn. They are stored, so a restart does not lose them.

use belay_base::{ChatId, Error, ErrorCode, Result, new_id};
use belay_llm::Part;
use belay_tools::data_url;
use rusqlite::params;

use super::store::{Store, from_json, to_json};
use crate::bus::Bus;
use crate::event::{Event, Queued};

const MAX_QUEUED: usize = 100;

/// One chat's. Hosts hear of each change.
pub(crate) struct Queue<'a> {
    pub store: &'a Store,
    pub bus: &'a Bus,
    pub chat_id: &'a ChatId,
}

pub(crate) struct Waiting {
    pub id: String,
    pub text: String,
    pub images: Vec<Part>,
    pub steers: bool,
    parked: bool,
}

impl Queue<'_> {
    /// As hosts see them, oldest first.
    pub fn shown(&self) -> Result<Vec<Queued>> {
        let shown = |Waiting { id, text, images, steers, parked }| {
            let images = images.iter().filter_map(data_url).collect();
            Queued { id, text, steers, parked, images }
        };
        Ok(self.all()?.into_iter().map(shown).collect())
    }

    /// Those that go to the model with no further word from the user.
    pub fn due(&self) -> Result<Vec<Waiting>> {
        Ok(self.all()?.into_iter().filter(|message| !message.parked).collect())
    }

    /// Gives the message's id.
    pub fn add(&self, text: &str, images: &[Part], steers: bool) -> Result<String> {
        if self.all()?.len() >= MAX_QUEUED {
            return Err(Error::new(ErrorCode::LimitReached, "100 messages are waiting already. Remove some first."));
        }
        let id = new_id();
        let sql = "INSERT INTO queue (id, chat_id, text, images, steers) VALUES (?, ?, ?, ?, ?)";
        self.change(sql, params![id, self.chat_id.as_str(), text, to_json(&images)?, steers]).map(|_| id)
    }

    /// False if it has left the queue already.
    pub fn remove(&self, id: &str) -> Result<bool> {
        self.change("DELETE FROM queue WHERE chat_id = ? AND id = ?", [self.chat_id.as_str(), id])
    }

    pub fn park(&self) -> Result<()> {
        self.change("UPDATE queue SET parked = 1 WHERE chat_id = ? AND NOT parked", [self.chat_id.as_str()]).map(drop)
    }

    /// The message `id`, or without one all.
    pub fn unpark(&self, id: Option<&str>) -> Result<()> {
        let sql = "UPDATE queue SET parked = 0 WHERE chat_id = ? AND id = coalesce(?, id) AND parked";
        self.change(sql, params![self.chat_id.as_str(), id]).map(drop)
    }

    fn all(&self) -> Result<Vec<Waiting>> {
        let sql = "SELECT id, text, steers, parked, images FROM queue WHERE chat_id = ? ORDER BY rowid";
        let rows = self.store.database().query(sql, [self.chat_id.as_str()], |row| {
            Ok((row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?, row.get::<_, String>(4)?))
        })?;
        let mut all = Vec::new();
        for (id, text, steers, parked, images) in rows {
            all.push(Waiting { id, text, steers, parked, images: from_json(&images)? });
        }
        Ok(all)
    }

    fn change(&self, sql: &str, params: impl rusqlite::Params) -> Result<bool> {
        // One change at a time, so that the last event has the last state.
        let _turn = self.store.queue_changes.lock();
        let has_changed = self.store.database().execute(sql, params)? > 0;
        if has_changed {
            self.bus.emit(Some(self.chat_id), Event::Queue { messages: self.shown()? });
        }
        Ok(has_changed)
    }
}
