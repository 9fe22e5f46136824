//! Messages that the user typed during a turn. They are stored, so a restart does not lose them.

use belay_base::{Error, ErrorCode, Result, new_id};
use rusqlite::params;
use serde::Serialize;
use ts_rs::TS;

use super::Store;

const MAX_QUEUED: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct Queued {
    pub id: String,
    pub text: String,
    /// It reaches the model at the running turn's next step. Otherwise it opens a turn once that one is done.
    pub steers: bool,
}

impl Store {
    /// Oldest first.
    pub(crate) fn queue(&self, chat_id: &str) -> Result<Vec<Queued>> {
        self.query("SELECT id, text, steers FROM queue WHERE chat_id = ? ORDER BY rowid", [chat_id], |row| {
            Ok(Queued { id: row.get(0)?, text: row.get(1)?, steers: row.get(2)? })
        })
    }

    pub(crate) fn enqueue(&self, chat_id: &str, text: &str, steers: bool) -> Result<()> {
        if self.queue(chat_id)?.len() >= MAX_QUEUED {
            return Err(Error::new(ErrorCode::LimitReached, "100 messages are waiting already. Remove some first."));
        }
        self.execute("INSERT INTO queue VALUES (?, ?, ?, ?)", params![new_id(), chat_id, text, steers])
    }

    pub(crate) fn dequeue(&self, chat_id: &str, id: &str) -> Result<()> {
        self.execute("DELETE FROM queue WHERE chat_id = ? AND id = ?", [chat_id, id])
    }
}
