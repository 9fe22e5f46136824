//! A request's bytes, written so that the next request can go on from them.
//!
//! They are `before`, the settled messages, the last messages, and `after`. Only the last messages are written again:
//! they may still get results, and they carry the cache markers.

use bytes::Bytes;
use serde_json::Value;

use super::claude::{MARKED_MESSAGES, Run};
use super::{Prompt, Protocol};
use crate::history::Turn;
use crate::json::merge;

pub(crate) struct Body {
    protocol: Protocol,
    prompt: Prompt,
    frame: Frame,
    /// Shared with the request in flight, and written in place once that has let go.
    bytes: Bytes,
    /// Where the settled messages end.
    settled_end: usize,
    /// As of the last settled turn.
    run: Run,
}

/// The JSON around the history.
struct Frame {
    /// What it was written for.
    run: Run,
    before: String,
    /// None if `extraBody` takes the history's place, so that `before` is the whole.
    after: Option<String>,
}

impl Body {
    /// So many of the model's last turns, and the user's after each, must not be settled.
    pub const OPEN_REPLIES: usize = MARKED_MESSAGES;

    pub fn new(protocol: Protocol, prompt: Prompt) -> Self {
        let run = Run::default();
        let frame = Frame::new(protocol, &prompt, run);
        let bytes = Bytes::from(frame.before.clone());
        Self { protocol, prompt, frame, settled_end: bytes.len(), bytes, run }
    }

    /// Adds turns that every later request has too, just as they are.
    pub fn settle(&mut self, turns: &[Turn]) {
        let mut bytes = self.take_settled();
        append(&mut bytes, &self.protocol.messages(&self.prompt, turns));
        self.run = turns.iter().fold(self.run, Run::after);
        self.settled_end = bytes.len();
        self.bytes = bytes.into();
    }

    /// The whole request, with these turns after the settled ones.
    pub fn ending_with(&mut self, turns: &[Turn]) -> Bytes {
        self.frame_for(turns.iter().fold(self.run, Run::after));
        let Some(after) = self.frame.after.clone() else { return self.frame.before.clone().into() };
        let mut messages = self.protocol.messages(&self.prompt, turns);
        self.protocol.mark_for_caching(&self.prompt, &mut messages);
        let mut bytes = self.take_settled();
        append(&mut bytes, &messages);
        bytes.extend_from_slice(after.as_bytes());
        self.bytes = bytes.into();
        self.bytes.clone()
    }

    fn frame_for(&mut self, run: Run) {
        if run == self.frame.run {
            return;
        }
        let frame = Frame::new(self.protocol, &self.prompt, run);
        if frame.before != self.frame.before {
            let mut bytes = self.take_settled();
            bytes.splice(..self.frame.before.len(), frame.before.bytes());
            self.settled_end = bytes.len();
            self.bytes = bytes.into();
        }
        self.frame = frame;
    }

    fn take_settled(&mut self) -> Vec<u8> {
        let mut bytes = Vec::from(std::mem::take(&mut self.bytes));
        bytes.truncate(self.settled_end);
        bytes
    }
}

impl Frame {
    fn new(protocol: Protocol, prompt: &Prompt, run: Run) -> Self {
        let history_field = protocol.history_field();
        let extra = prompt.account.extra_body.clone().unwrap_or_default();
        let is_replaced = extra.contains_key(history_field);
        let mut body = protocol.body(prompt, run);
        body[history_field] = Value::Array(Vec::new());
        merge(&mut body, &extra.into());
        if is_replaced {
            return Self { run, before: body.to_string(), after: None };
        }
        let written = |(name, value): (&String, &Value)| format!("{}:{value}", Value::from(name.as_str()));
        let mut fields = body.as_object().into_iter().flatten();
        let mut before = String::from("{");
        for field in fields.by_ref().take_while(|(name, _)| *name != history_field) {
            before += &written(field);
            before += ",";
        }
        before += &format!("\"{history_field}\":[");
        before.extend(protocol.system_message(prompt).map(|message| message.to_string()));
        let mut after = String::from("]");
        for field in fields {
            after += ",";
            after += &written(field);
        }
        after += "}";
        Self { run, before, after: Some(after) }
    }
}

/// `bytes` end inside a list.
fn append(bytes: &mut Vec<u8>, messages: &[Value]) {
    for message in messages {
        if !bytes.ends_with(b"[") {
            bytes.push(b',');
        }
        bytes.extend_from_slice(message.to_string().as_bytes());
    }
}
