//! A session answers one prompt at a time. The next is taken as soon as that one is ending, and waits for it.

use belay_engine::{Error, ErrorCode, Result};
use parking_lot::Mutex;
use serde_json::Value;
use tokio_util::sync::{CancellationToken, DropGuard};

#[derive(Default)]
pub(crate) struct PromptOrder {
    last: Mutex<Option<Taken>>,
    closing: CancellationToken,
}

struct Taken {
    request_id: Value,
    ending: CancellationToken,
    answered: CancellationToken,
}

/// A prompt's place in the order. It is dropped once the prompt is answered.
pub(crate) struct Prompting {
    /// Cancelled by the client, by the session's end, or once the turn is over.
    pub ending: CancellationToken,
    earlier_answered: Option<CancellationToken>,
    _marks: [DropGuard; 2],
}

impl PromptOrder {
    pub fn take(&self, request_id: &Value) -> Result<Prompting> {
        let mut last = self.last.lock();
        if last.as_ref().is_some_and(|last| !last.ending.is_cancelled()) {
            return Err(busy());
        }
        let ending = self.closing.child_token();
        let answered = CancellationToken::new();
        let _marks = [ending.clone().drop_guard(), answered.clone().drop_guard()];
        let earlier = last.replace(Taken { request_id: request_id.clone(), ending: ending.clone(), answered });
        Ok(Prompting { ending, earlier_answered: earlier.map(|earlier| earlier.answered), _marks })
    }

    /// Fails while a prompt runs. One that is ending is waited for.
    pub async fn wait_until_idle(&self) -> Result<()> {
        let answered = match &*self.last.lock() {
            Some(last) if last.ending.is_cancelled() => last.answered.clone(),
            Some(_) => return Err(busy()),
            None => return Ok(()),
        };
        answered.cancelled().await;
        Ok(())
    }

    pub fn cancel(&self) {
        if let Some(last) = &*self.last.lock() {
            last.ending.cancel();
        }
    }

    pub fn cancel_request(&self, request_id: &Value) {
        if let Some(last) = self.last.lock().as_ref().filter(|last| last.request_id == *request_id) {
            last.ending.cancel();
        }
    }

    pub fn close(&self) {
        self.closing.cancel();
    }

    pub fn is_closed(&self) -> bool {
        self.closing.is_cancelled()
    }
}

impl Prompting {
    pub async fn wait_for_the_earlier(&self) {
        if let Some(answered) = &self.earlier_answered {
            answered.cancelled().await;
        }
    }
}

fn busy() -> Error {
    Error::new(ErrorCode::ChatBusy, "This session is in the middle of a turn. Wait for it to end, or cancel it.")
}
