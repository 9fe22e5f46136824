//! A connection, from its first line to the end of all that it started.

use std::time::Duration;

use belay_base::json_lines::{Line, read_line};
use belay_engine::{Engine, Result};
use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncWrite};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::agent::Agent;
use crate::lines::write_lines;
use crate::peer::{NO_JSON, NO_REQUEST, Peer};

/// For a client that may have stopped reading.
const LAST_WORDS: Duration = Duration::from_secs(5);

pub enum Ending {
    InputEnded,
    Interrupted,
}

/// Until `input` ends, `output` breaks or `interrupt` comes. It then stops the sessions' turns, jobs and servers.
pub async fn serve(
    engine: &Engine,
    input: impl AsyncBufRead + Unpin,
    output: impl AsyncWrite + Unpin + Send + 'static,
    interrupt: impl Future<Output = ()>,
) -> Result<Ending> {
    let (outgoing, messages) = mpsc::unbounded_channel();
    let done = CancellationToken::new();
    let writing = tokio::spawn(write_lines(messages, output, done.clone()));
    let peer = Peer::new(outgoing.clone());
    let agent = Agent::new(engine.clone(), peer.clone());
    let ending = tokio::select! {
        read = read_all(input, &agent, &peer) => read.map(|()| Ending::InputEnded),
        () = interrupt => Ok(Ending::Interrupted),
        // The writer's own error says why.
        () = outgoing.closed() => Ok(Ending::InputEnded),
    };
    agent.shut_down().await;
    done.cancel();
    match timeout(LAST_WORDS, writing).await {
        Ok(Ok(Err(error))) => Err(error),
        _ => ending,
    }
}

async fn read_all(mut input: impl AsyncBufRead + Unpin, agent: &Agent, peer: &Peer) -> Result<()> {
    while let Some(line) = read_line(&mut input).await? {
        match line {
            Line::Whole(line) => take_line(&line, agent, peer).await,
            Line::TooLong(error) => peer.reject(&Value::Null, NO_REQUEST, &error.message),
        }
    }
    Ok(())
}

async fn take_line(line: &[u8], agent: &Agent, peer: &Peer) {
    let mut message: Value = match serde_json::from_slice(line.trim_ascii()) {
        Ok(message) => message,
        Err(error) => {
            let advice = format!("The line is not JSON: {error}. Send one JSON object a line.");
            return peer.reject(&Value::Null, NO_JSON, &advice);
        }
    };
    let id = message.get("id").cloned();
    if id.as_ref().is_some_and(|id| !(id.is_i64() || id.is_string() || id.is_null())) {
        return peer.reject(&Value::Null, NO_REQUEST, "The `id` is no whole number and no string. Use one of those.");
    }
    let is_answer = message.get("result").or(message.get("error")).is_some();
    match (message["method"].as_str().map(String::from), id) {
        (Some(method), Some(id)) => agent.answer(id, &method, message["params"].take()).await,
        (Some(method), None) => agent.take_note(&method, &message["params"]),
        (None, Some(_)) if is_answer => peer.deliver(message),
        (None, id) => {
            let advice = "This is no request and no answer. Send one object a line, with a `method` or a `result`.";
            peer.reject(&id.unwrap_or_default(), NO_REQUEST, advice);
        }
    }
}
