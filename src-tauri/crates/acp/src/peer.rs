//! JSON-RPC towards the client: answers, notifications, and requests with their answers.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use agent_client_protocol_schema::v1::{ContentChunk, SessionId, SessionNotification, SessionUpdate};
use belay_engine::{Error, ErrorCode, Result};
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

pub(crate) const NO_JSON: i64 = -32700;
pub(crate) const NO_REQUEST: i64 = -32600;
pub(crate) const NO_METHOD: i64 = -32601;
const WRONG_ARGUMENTS: i64 = -32602;
/// Not -32000, which asks the client to sign in.
const FAILED: i64 = -32603;
pub(crate) const NOT_FOUND: i64 = -32002;

/// Clones share it. Sending never waits, so a client that stops reading can't keep a turn from being stopped.
#[derive(Clone)]
pub(crate) struct Peer(Arc<Shared>);

struct Shared {
    outgoing: mpsc::UnboundedSender<Value>,
    last_id: AtomicU64,
    waiting: Mutex<HashMap<u64, oneshot::Sender<Value>>>,
}

/// Why a request gave no result.
pub(crate) struct Declined {
    /// None if the answer made no sense.
    pub code: Option<i64>,
    pub cause: String,
}

/// The peer, for one session.
#[derive(Clone)]
pub(crate) struct Channel {
    pub peer: Peer,
    pub session_id: SessionId,
}

/// Takes a request back if nobody waits for its answer any more.
struct OpenRequest<'a> {
    peer: &'a Peer,
    id: u64,
}

impl Peer {
    pub fn new(outgoing: mpsc::UnboundedSender<Value>) -> Self {
        Self(Arc::new(Shared { outgoing, last_id: AtomicU64::new(0), waiting: Mutex::default() }))
    }

    pub fn respond(&self, id: &Value, outcome: Result<impl Serialize>) {
        match outcome.and_then(|result| serde_json::to_value(result).map_err(Error::internal)) {
            Ok(result) => self.send(json!({ "jsonrpc": "2.0", "id": id, "result": result })),
            Err(error) => {
                let code = match error.code {
                    ErrorCode::InvalidArguments => WRONG_ARGUMENTS,
                    ErrorCode::NotFound | ErrorCode::FileNotFound => NOT_FOUND,
                    _ => FAILED,
                };
                let error = json!({ "code": code, "message": error.message, "data": { "code": error.code } });
                self.send(json!({ "jsonrpc": "2.0", "id": id, "error": error }));
            }
        }
    }

    /// For a message that never reached a method.
    pub fn reject(&self, id: &Value, code: i64, message: &str) {
        self.send(json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } }));
    }

    /// It waits for as long as the client takes.
    pub async fn request<T: DeserializeOwned>(&self, method: &str, params: impl Serialize) -> Result<T, Declined> {
        let senseless = |cause: String| Declined { code: None, cause };
        let params = serde_json::to_value(params).map_err(|error| senseless(error.to_string()))?;
        let id = self.0.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let (sender, answer) = oneshot::channel();
        self.0.waiting.lock().insert(id, sender);
        let _open = OpenRequest { peer: self, id };
        self.send(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));

        let answer = answer.await.map_err(|error| senseless(error.to_string()))?;
        if let Some(error) = answer.get("error").filter(|error| !error.is_null()) {
            let cause = error["message"].as_str().map_or_else(|| error.to_string(), String::from);
            return Err(Declined { code: error["code"].as_i64(), cause });
        }
        T::deserialize(&answer["result"]).map_err(|error| senseless(format!("its answer is malformed: {error}")))
    }

    /// Hands an answer to the request that waits for it.
    pub fn deliver(&self, answer: Value) {
        let waiting = answer["id"].as_u64().and_then(|id| self.0.waiting.lock().remove(&id));
        match waiting {
            Some(waiting) => drop(waiting.send(answer)),
            None => tracing::info!("the client answered a request that is not open"),
        }
    }

    fn notify(&self, method: &str, params: impl Serialize) {
        match serde_json::to_value(params) {
            Ok(params) => self.send(json!({ "jsonrpc": "2.0", "method": method, "params": params })),
            Err(error) => tracing::warn!(method, %error, "a notification could not be written"),
        }
    }

    fn send(&self, message: Value) {
        // It fails only once the output is closed, which ends the connection.
        let _ = self.0.outgoing.send(message);
    }
}

impl Drop for OpenRequest<'_> {
    fn drop(&mut self) {
        if self.peer.0.waiting.lock().remove(&self.id).is_some() {
            self.peer.notify("$/cancel_request", json!({ "requestId": self.id }));
        }
    }
}

impl Channel {
    pub fn update(&self, update: SessionUpdate) {
        self.peer.notify("session/update", SessionNotification::new(self.session_id.clone(), update));
    }

    /// As the agent's words.
    pub fn say(&self, text: impl Into<String>) {
        self.update(SessionUpdate::AgentMessageChunk(ContentChunk::new(text.into().into())));
    }

    /// Belay's own words, set off from the model's.
    pub fn remark(&self, text: &str) {
        self.say(format!("\n\n> Belay: {}\n\n", text.trim().replace('\n', "\n> ")));
    }
}
