//! A chat's messages, with what was written of them for the last request.

use std::ops::Deref;

use parking_lot::Mutex;

use super::written::Written;
use crate::Message;

/// A request for these messages costs only as much as was pushed since the last one.
#[derive(Default)]
pub struct Conversation {
    messages: Vec<Message>,
    kept: Kept,
}

/// What one request leaves for the next. It holds only for the messages of its own [`Conversation`].
#[derive(Default)]
pub struct Kept(pub(super) Mutex<Option<Written>>);

impl Conversation {
    pub fn push(&mut self, message: Message) {
        self.messages.push(message);
    }

    /// For any other change. The next request is written afresh.
    pub fn edit(&mut self) -> &mut Vec<Message> {
        self.kept = Kept::default();
        &mut self.messages
    }

    pub fn kept(&self) -> &Kept {
        &self.kept
    }
}

impl Deref for Conversation {
    type Target = [Message];

    fn deref(&self) -> &[Message] {
        &self.messages
    }
}
