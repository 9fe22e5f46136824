//! A model's window, and the shares of it that the parts of a chat may take.

use belay_llm::Client;

use crate::log::History;
use crate::tokens::BYTES_PER_TOKEN;

/// For a model that nobody knows.
pub(crate) const DEFAULT_WINDOW: u64 = 128_000;
const MIN_RESULT_BYTES: usize = 1_000;
// In percent.
const FULL_AT: u64 = 80;
const FOR_ONE_REPLYS_RESULTS: u64 = 40;

#[derive(Clone, Copy)]
pub(crate) struct Window {
    pub tokens: u64,
    pub reply_room: u64,
    /// The tokens that messages may take before room is made, as estimated before calibration.
    for_messages: u64,
}

impl Window {
    /// The model's window, or less if the provider has refused less since it was `declared`.
    pub fn of(model: &Client, declared: Option<u64>, history: &History) -> Self {
        let refuted = history.windows.get(&model.origin().model).filter(|(_, then)| *then == declared);
        let believed = model.context_window().unwrap_or(DEFAULT_WINDOW);
        let tokens = refuted.map_or(believed, |(tokens, _)| believed.min(*tokens));
        let reply_room = model.reply_room().min(tokens / 2);
        let usable = (tokens - reply_room) * FULL_AT / 100;
        let for_messages = usable.saturating_sub(history.usage().fixed()).max(usable / 5);
        Self { tokens, reply_room, for_messages: (for_messages as f64 / history.scale) as u64 }
    }

    /// What each of so many calls of one reply may give back.
    pub fn result_bytes(self, calls: usize) -> usize {
        (self.bytes(FOR_ONE_REPLYS_RESULTS) / calls.max(1)).max(MIN_RESULT_BYTES)
    }

    /// Of the room for messages, in tokens.
    pub(super) fn share(self, percent: u64) -> u64 {
        self.for_messages * percent / 100
    }

    pub(super) fn bytes(self, percent: u64) -> usize {
        self.share(percent) as usize * BYTES_PER_TOKEN
    }
}
