//! One message a line, in both directions.

use belay_engine::{Error, Result};
use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

const MAX_LINE_BYTES: usize = 200_000_000;

pub(crate) enum Line {
    Read(Vec<u8>),
    TooLong,
    EndOfInput,
}

pub(crate) async fn read_line(input: &mut (impl AsyncBufRead + Unpin)) -> Result<Line> {
    let mut line = Vec::new();
    let mut length = 0;
    loop {
        let ready = input.fill_buf().await.map_err(|error| Error::io("Standard input", &error))?;
        let piece = ready.split_inclusive(|byte| *byte == b'\n').next().unwrap_or_default();
        let (taken, is_last) = (piece.len(), piece.is_empty() || piece.ends_with(b"\n"));
        length += taken;
        if length <= MAX_LINE_BYTES {
            line.extend_from_slice(piece);
        }
        input.consume(taken);
        if is_last {
            return Ok(match length {
                0 => Line::EndOfInput,
                1..=MAX_LINE_BYTES => Line::Read(line),
                _ => Line::TooLong,
            });
        }
    }
}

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
