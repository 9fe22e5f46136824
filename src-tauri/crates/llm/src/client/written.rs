//! Writing a request, from where the last one left off if nothing but new messages has come between.

use std::sync::Arc;

use bytes::Bytes;

use super::Known;
use super::attempt::Attempt;
use crate::auth::Server;
use crate::history::{Builder, Replay, Turn};
use crate::text_tools::{self, Calling};
use crate::wire::Body;
use crate::{Message, ToolSpec};

pub(super) struct Written {
    makings: Makings,
    history: Builder,
    /// How calls are written, and the tools that they are of, where the history has them as text.
    as_text: Option<(Calling, Vec<ToolSpec>)>,
    body: Body,
}

/// All that a request's bytes depend on, apart from its messages.
#[derive(PartialEq)]
struct Makings {
    server: SameServer,
    known: Known,
    system: String,
    /// As JSON, since two schemas are equal whatever the order of their keys.
    tools: Option<Vec<u8>>,
    preface: String,
    chat_id: String,
    replay: Replay,
    has_calls_as_text: bool,
}

/// A server's account never changes.
struct SameServer(Arc<Server>);

impl PartialEq for SameServer {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Attempt<'_> {
    pub fn body(&self) -> Bytes {
        let (makings, messages) = (Makings::of(self), self.request.messages);
        let Some(kept) = self.request.kept else { return Written::new(self, makings).at_once(messages) };
        let earlier = kept.0.lock().take().filter(|earlier| earlier.makings == makings);
        let mut written = earlier.unwrap_or_else(|| Written::new(self, makings));
        let bytes = written.extended_to(messages);
        *kept.0.lock() = Some(written);
        bytes
    }
}

impl Makings {
    fn of(attempt: &Attempt) -> Self {
        let request = attempt.request;
        Self {
            server: SameServer(attempt.client.server.clone()),
            known: attempt.known.clone(),
            system: request.system.into(),
            tools: serde_json::to_vec(request.tools).ok(),
            preface: request.preface.into(),
            chat_id: request.chat_id.into(),
            replay: attempt.replay(),
            has_calls_as_text: attempt.has_calls_as_text(),
        }
    }
}

impl Written {
    fn new(attempt: &Attempt, makings: Makings) -> Self {
        Self {
            history: Builder::new(&makings.preface, makings.replay.clone()),
            as_text: makings.has_calls_as_text.then(|| (attempt.calling(), attempt.tools().into_owned())),
            body: Body::new(attempt.protocol(), attempt.prompt()),
            makings,
        }
    }

    fn at_once(mut self, messages: &[Message]) -> Bytes {
        messages.iter().for_each(|message| self.history.add(message));
        self.bytes()
    }

    /// `messages` begin with those that it has had. A turn is let go once it is settled, so only its bytes stay.
    fn extended_to(&mut self, messages: &[Message]) -> Bytes {
        for message in messages.iter().skip(self.history.count) {
            self.history.add(message);
            let settled = self.history.take_all_but(Body::OPEN_REPLIES);
            if !settled.is_empty() {
                self.body.settle(&self.as_sent(settled));
            }
        }
        self.bytes()
    }

    fn bytes(&mut self) -> Bytes {
        self.body.ending_with(&self.as_sent(self.history.turns()))
    }

    fn as_sent(&self, mut turns: Vec<Turn>) -> Vec<Turn> {
        if let Some((calling, tools)) = &self.as_text {
            turns.iter_mut().for_each(|turn| text_tools::flatten(*calling, tools, turn));
        }
        turns
    }
}
