//! The DevTools protocol: commands and events, as JSON over one WebSocket.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use belay_base::{Error, ErrorCode, Result, text};
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio_tungstenite::tungstenite::Message;

type Command = (Value, oneshot::Sender<Value>);

/// The socket lasts until the browser closes it.
#[derive(Clone)]
pub(super) struct DevTools {
    commands: mpsc::UnboundedSender<Command>,
    next_id: Arc<AtomicU32>,
}

impl DevTools {
    pub async fn connect(url: &str, on_event: impl Fn(&Self, &Value) + Send + 'static) -> Result<Self> {
        let (mut socket, _) = tokio_tungstenite::connect_async(url).await.map_err(|_| gone())?;
        let (commands, mut outgoing) = mpsc::unbounded_channel::<Command>();
        let devtools = Self { commands, next_id: Arc::default() };
        let own = devtools.clone();
        tokio::spawn(async move {
            let mut waiting = HashMap::new();
            loop {
                tokio::select! {
                    Some((command, asker)) = outgoing.recv() => {
                        waiting.retain(|_, asker: &mut oneshot::Sender<Value>| !asker.is_closed());
                        waiting.insert(command["id"].as_u64(), asker);
                        if socket.send(Message::text(command.to_string())).await.is_err() {
                            return;
                        }
                    }
                    message = socket.next() => {
                        let Some(Ok(message)) = message else { return };
                        let message = parse(message.to_text().unwrap_or_default());
                        match waiting.remove(&message["id"].as_u64()) {
                            Some(asker) => drop(asker.send(message)),
                            None => on_event(&own, &message),
                        }
                    }
                }
            }
        });
        Ok(devtools)
    }

    /// Sends a command to a tab's session, or without one to the browser.
    pub fn send(&self, session: Option<&str>, method: &str, params: Value) {
        drop(self.start(session, method, params));
    }

    /// The caller sets the time limit.
    pub async fn call(&self, session: Option<&str>, method: &str, params: Value) -> Result<Value> {
        let mut answer = self.start(session, method, params).await.map_err(|_| gone())?;
        match answer["error"]["message"].as_str() {
            Some(cause) => Err(refusal(cause)),
            None => Ok(answer["result"].take()),
        }
    }

    pub fn is_closed(&self) -> bool {
        self.commands.is_closed()
    }

    fn start(&self, session: Option<&str>, method: &str, params: Value) -> oneshot::Receiver<Value> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let mut command = json!({ "id": id, "method": method, "params": params });
        if let Some(session) = session {
            command["sessionId"] = session.into();
        }
        let (asker, answer) = oneshot::channel();
        _ = self.commands.send((command, asker));
        answer
    }
}

/// A page's strings can hold half a surrogate pair, which is no Rust string. Such a message loses its pairs too.
fn parse(message: &str) -> Value {
    let without_surrogates = || {
        let halves = ["\\ud8", "\\ud9", "\\uda", "\\udb", "\\udc", "\\udd", "\\ude", "\\udf"];
        halves.iter().fold(message.to_owned(), |message, half| message.replace(half, "\\u25"))
    };
    serde_json::from_str(message).or_else(|_| serde_json::from_str(&without_surrogates())).unwrap_or_default()
}

pub(super) fn refusal(cause: &str) -> Error {
    let message = format!("The browser could not do this: {}. Try again, or `open` the page.", text::clip(cause, 300));
    Error::new(ErrorCode::Io, message)
}

pub(super) fn gone() -> Error {
    Error::new(ErrorCode::Io, "The browser has ended. `open` the page again.")
}
