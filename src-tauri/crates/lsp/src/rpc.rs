//! JSON-RPC in the protocol's frames. Sending never waits, so a server that has stopped reading holds nobody up.

use std::collections::HashMap;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering};

use belay_base::text::clip;
use belay_base::{Error, ErrorCode, Result};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::{mpsc, oneshot};

const MAX_MESSAGE_BYTES: usize = 64_000_000;
const MAX_HEADER_BYTES: u64 = 4_096;
const REFUSAL_BYTES: usize = 500;
/// The server asks to be asked again: its files changed, or it gave the request up.
const ASK_AGAIN: [i64; 3] = [-32800, -32801, -32802];

pub(crate) struct Connection {
    outgoing: mpsc::UnboundedSender<Value>,
    /// None once the server has ended.
    waiting: Mutex<Option<HashMap<u64, oneshot::Sender<Value>>>>,
    next_id: AtomicU64,
}

impl Connection {
    /// What is sent comes out of the receiver, for [`write_all`].
    pub fn new() -> (Self, mpsc::UnboundedReceiver<Value>) {
        let (outgoing, sent) = mpsc::unbounded_channel();
        (Self { outgoing, waiting: Mutex::new(Some(HashMap::new())), next_id: AtomicU64::new(1) }, sent)
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    /// It has no limit of its own.
    pub async fn request(&self, method: &str, params: Value) -> Result<Value> {
        loop {
            let id = self.next_id.fetch_add(1, Ordering::Relaxed);
            let (answered, answer) = oneshot::channel();
            self.waiting.lock().as_mut().ok_or_else(ended)?.insert(id, answered);
            self.send(json!({ "id": id, "method": method, "params": params }));
            let mut answer = answer.await.map_err(|_| ended())?;
            let error = &answer["error"];
            if error.is_null() {
                return Ok(answer["result"].take());
            }
            if !error["code"].as_i64().is_some_and(|code| ASK_AGAIN.contains(&code)) {
                let said = clip(error["message"].as_str().unwrap_or("no reason given"), REFUSAL_BYTES);
                return Err(Error::new(ErrorCode::InvalidArguments, format!("The language server refuses: {said}")));
            }
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        }
    }

    pub fn send(&self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        // It fails only once the server has ended, which each request finds out.
        let _ = self.outgoing.send(message);
    }

    pub fn take_answer(&self, answer: Value) {
        let waiter = answer["id"].as_u64().and_then(|id| self.waiting.lock().as_mut()?.remove(&id));
        if let Some(waiter) = waiter {
            let _ = waiter.send(answer);
        }
    }

    /// Fails every request, now and later.
    pub fn close(&self) {
        self.waiting.lock().take();
    }
}

pub(crate) fn ended() -> Error {
    Error::new(ErrorCode::Io, "The language server has ended. Use search_files or the project's own checks instead.")
}

pub(crate) async fn write_all(mut input: impl AsyncWrite + Unpin, mut sent: mpsc::UnboundedReceiver<Value>) {
    while let Some(message) = sent.recv().await {
        let body = message.to_string();
        if input.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes()).await.is_err() {
            return;
        }
    }
}

/// Always an object. None at the stream's end.
pub(crate) async fn read_message(output: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Option<Value>> {
    let mut length = None;
    let length = loop {
        let mut line = Vec::new();
        if (&mut *output).take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).await? == 0 {
            return Ok(None);
        }
        match (String::from_utf8_lossy(&line).trim().to_lowercase().as_str(), length) {
            ("", Some(length)) => break length,
            (line, _) => length = line.strip_prefix("content-length:").and_then(|it| it.trim().parse().ok()).or(length),
        }
    };
    if length > MAX_MESSAGE_BYTES {
        return Err(io::Error::other("a message is larger than 64 MB"));
    }
    let mut body = vec![0; length];
    output.read_exact(&mut body).await?;
    Ok(Some(Value::Object(serde_json::from_str(&String::from_utf8_lossy(&body))?)))
}
