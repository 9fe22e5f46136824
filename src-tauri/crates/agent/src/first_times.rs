//! What should happen once in a chat, until Belay quits: a notice, or its `SessionStart` hooks.

use std::collections::HashSet;

use belay_base::ChatId;
use parking_lot::Mutex;

#[derive(Default)]
pub(crate) struct FirstTimes(Mutex<HashSet<(ChatId, String)>>);

impl FirstTimes {
    /// True if this is the first time.
    pub fn note(&self, chat_id: &ChatId, what: impl ToString) -> bool {
        self.0.lock().insert((chat_id.clone(), what.to_string()))
    }

    pub fn has_happened(&self, chat_id: &ChatId, what: &str) -> bool {
        self.0.lock().contains(&(chat_id.clone(), what.into()))
    }
}
