//! Writing one message a line.

use belay_engine::{Error, Result};
use serde_json::Value;
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

/// Until `done` is cancelled and no message waits.
pub(crate) async fn write_lines(
    mut messages: mpsc::UnboundedReceiver<Value>,
    mut output: impl AsyncWrite + Unpin,
    done: CancellationToken,
) -> Result<()> {
    let failed = |error| Error::io("Standard output", &error);
    loop {
        let Some(message) = next(&mut messages, &done).await else { return Ok(()) };
        output.write_all(format!("{message}\n").as_bytes()).await.map_err(failed)?;
        if messages.is_empty() {
            output.flush().await.map_err(failed)?;
        }
    }
}

async fn next(messages: &mut mpsc::UnboundedReceiver<Value>, done: &CancellationToken) -> Option<Value> {
    match done.run_until_cancelled(messages.recv()).await {
        Some(message) => message,
        None => messages.try_recv().ok(),
    }
}
