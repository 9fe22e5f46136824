//! A response's body as a stream of JSON events, in any of the three framings.

use std::io;
use std::sync::LazyLock;
use std::time::Duration;

use aws_smithy_eventstream::frame::{DecodedFrame, MessageFrameDecoder};
use belay_base::{ErrorCode, pattern};
use bytes::{Bytes, BytesMut};
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use regex::{NoExpand, Regex};
use reqwest::Response;
use serde_json::{Value, json};
use sse_stream::SseByteStream;

use crate::failure::Failure;
use crate::http;

/// The longest real reply, at a few hundred bytes of framing a token, is under half of this.
const MAX_STREAM_BYTES: usize = 256 << 20;

type Chunks = BoxStream<'static, io::Result<Bytes>>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Framing {
    Sse,
    Lines,
    AwsEvents,
}

pub(crate) enum Frames {
    Sse(Box<SseByteStream<Chunks>>, Halves),
    Lines(Chunks, BytesMut),
    AwsEvents(Chunks, BytesMut, MessageFrameDecoder),
}

impl Frames {
    pub async fn open(mut response: Response, framing: Framing, silence: Duration) -> Result<Self, Failure> {
        let first = http::chunk(&mut response, silence).await.map_err(broken)?.unwrap_or_default();
        // A wrong address, or a gateway, can answer a page or a JSON error with status 200.
        if first.starts_with(b"<") || first.starts_with(b"{") && framing != Framing::Lines {
            return Err(http::refusal(response, first.into()).await);
        }
        let rest = stream::try_unfold((response, 0), move |(mut response, total)| async move {
            if total > MAX_STREAM_BYTES {
                return Err(io::Error::other("it passed 256 MiB"));
            }
            let chunk = http::chunk(&mut response, silence).await?;
            Ok(chunk.map(|chunk| (chunk.len() + total, chunk)).map(|(total, chunk)| (chunk, (response, total))))
        });
        // Not every server ends its last event.
        let end = Bytes::from_static(if framing == Framing::AwsEvents { b"" } else { b"\n\n" });
        let chunks = stream::iter([Ok(first)]).chain(rest).chain(stream::iter([Ok(end)])).boxed();
        Ok(match framing {
            Framing::Sse => Self::Sse(Box::new(SseByteStream::new(chunks)), Halves::default()),
            Framing::Lines => Self::Lines(chunks, BytesMut::new()),
            Framing::AwsEvents => Self::AwsEvents(chunks, BytesMut::new(), MessageFrameDecoder::new()),
        })
    }

    /// An error that the framing marks becomes `{"error": …}`, and an AWS event `{"itsName": …}`.
    pub async fn next(&mut self) -> Result<Option<Value>, Failure> {
        let mut searched = 0;
        loop {
            let (chunks, buffer) = match self {
                Self::Sse(events, halves) => {
                    let Some(event) = events.try_next().await.map_err(|error| broken(http::cause(&error)))? else {
                        return Ok(None);
                    };
                    match (event.event.as_deref(), event.data.as_deref().unwrap_or_default().trim()) {
                        (_, "[DONE]") => return Ok(None),
                        (Some("ping"), _) | (_, "") => continue,
                        (Some("error"), data) => {
                            let error = parse(data.as_bytes()).unwrap_or(data.into());
                            return Ok(Some(json!({ "error": error.get("error").unwrap_or(&error) })));
                        }
                        (_, data) => {
                            return parse(data.as_bytes()).or_else(|_| parse(halves.join(data).as_bytes())).map(Some);
                        }
                    }
                }
                Self::Lines(chunks, buffer) => match buffer[searched..].iter().position(|byte| *byte == b'\n') {
                    Some(end) => match buffer.split_to(std::mem::take(&mut searched) + end + 1).trim_ascii() {
                        [] => continue,
                        line => return parse(line).map(Some),
                    },
                    None => {
                        searched = buffer.len();
                        (chunks, buffer)
                    }
                },
                Self::AwsEvents(chunks, buffer, decoder) => match decoder.decode_frame(&mut *buffer).map_err(broken)? {
                    DecodedFrame::Complete(message) => {
                        let header = |name: &str| {
                            let header = message.headers().iter().find(|header| header.name().as_str() == name)?;
                            Some(header.value().as_string().ok()?.as_str())
                        };
                        let Some(kind) = header(":exception-type").or(header(":error-code")) else {
                            return Ok(Some(
                                json!({ header(":event-type").unwrap_or_default(): parse(message.payload())? }),
                            ));
                        };
                        let payload = parse(message.payload()).unwrap_or_default();
                        let words = payload["message"].as_str().or(header(":error-message"));
                        return Ok(Some(json!({ "error": { "type": kind, "message": words } })));
                    }
                    DecodedFrame::Incomplete => (chunks, buffer),
                },
            };
            let Some(chunk) = chunks.try_next().await.map_err(broken)? else { return Ok(None) };
            buffer.extend_from_slice(&chunk);
        }
    }
}

/// A server that counts in UTF-16 can end one event with half an emoji, and start the next with the other half.
#[derive(Default)]
pub(crate) struct Halves {
    first: String,
}

impl Halves {
    /// Moves a first half from the end of a string to the second half at the start of one.
    fn join(&mut self, event: &str) -> String {
        static FIRST: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(\\u[dD][89abAB][[:xdigit:]]{2})""#));
        static SECOND: LazyLock<Regex> = LazyLock::new(|| pattern(r#""\\u[dD]([c-fC-F])"#));
        let first = std::mem::take(&mut self.first);
        let joined = SECOND.replace_all(event, format!("\"{first}\\ud$1"));
        self.first = FIRST.captures(&joined).map(|found| found[1].to_owned()).unwrap_or_default();
        FIRST.replace_all(&joined, NoExpand("\"")).into_owned()
    }
}

/// Skipping a damaged event could drop a piece from the middle of a file, so it fails the attempt.
fn parse(data: &[u8]) -> Result<Value, Failure> {
    serde_json::from_slice(data).map_err(|_| broken("one of its events is not JSON"))
}

pub(crate) fn broken(cause: impl std::fmt::Display) -> Failure {
    Failure::passing(ErrorCode::Network, format!("The reply broke off: {cause}. Check the connection, then try again."))
}
