//! The protocol as JSON-RPC 2.0, one message a line. Requests are answered side by side, each as soon as it can be.

mod messages;

use std::time::Duration;

use belay_base::json_lines::{Line, read_line};
use belay_engine::{Answer, Engine, Error, ErrorCode, Result};
use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::timeout;

use self::messages::{answer_line, no_request};
use crate::connection::Connection;
use crate::updates::Updates;

/// Messages that may wait for a slow reader before their senders wait too.
const BACKLOG: usize = 1_000;
const LAST_LOOK: Duration = Duration::from_millis(50);

/// Until `input` ends and its requests are answered. Turns that still run are the caller's to stop.
pub async fn serve(
    engine: &Engine,
    input: impl AsyncBufRead + Unpin,
    mut output: impl AsyncWrite + Unpin,
) -> Result<()> {
    let (sender, mut messages) = mpsc::channel::<Value>(BACKLOG);
    let updates = Updates::of(engine);
    let talk = async move {
        tokio::select! {
            read = answer_all(Connection::new(engine.clone()), input, &sender) => read,
            error = pass_on(updates, &sender) => Err(error),
        }
    };
    let write = async {
        while let Some(message) = messages.recv().await {
            let written = output.write_all(format!("{message}\n").as_bytes()).await;
            written.and(output.flush().await).map_err(|error| Error::io("Standard output", &error))?;
        }
        Ok(())
    };
    tokio::try_join!(talk, write).map(drop)
}

async fn answer_all(
    connection: Connection,
    mut input: impl AsyncBufRead + Unpin,
    sender: &mpsc::Sender<Value>,
) -> Result<()> {
    let mut answering = JoinSet::new();
    while let Some(line) = read_line(&mut input).await? {
        let (connection, sender) = (connection.clone(), sender.clone());
        answering.spawn(async move {
            let answer = match line {
                Line::Whole(bytes) => answer_line(&connection, &bytes).await,
                Line::TooLong(error) => Some(no_request(error)),
            };
            if let Some(answer) = answer {
                let _ = sender.send(answer).await;
            }
        });
        while answering.try_join_next().is_some() {}
    }
    // Nobody is left to approve an `exec_command`, and it would wait for ever.
    while !matches!(timeout(LAST_LOOK, answering.join_next()).await, Ok(None)) {
        for approval in connection.engine.approvals().iter().filter(|approval| approval.chat_id.is_none()) {
            let _ = connection.engine.answer(&approval.id, Answer::unattended());
        }
    }
    Ok(())
}

async fn pass_on(mut updates: Updates, sender: &mpsc::Sender<Value>) -> Error {
    while let Some(batch) = updates.next_batch().await {
        for update in batch {
            let _ = sender.send(json!({ "jsonrpc": "2.0", "method": "event", "params": update })).await;
        }
    }
    Error::new(ErrorCode::LimitReached, "The output was not read for too long. Start again, and keep reading it.")
}
