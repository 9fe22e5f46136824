//! The older HTTP transport: one stream of events from the server, whose first names the address for messages to it.

use std::io;
use std::sync::Arc;

use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use reqwest::header::{ACCEPT, HeaderMap};
use reqwest::{Client, Method, RequestBuilder, Response};
use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use rmcp::transport::auth::AuthorizationManager;
use sse_stream::{Sse, SseByteStream};
use url::Url;

use crate::log::Log;

#[derive(Clone)]
pub(crate) struct Sender {
    pub client: Client,
    pub headers: HeaderMap,
    pub signed_in: Option<Arc<AuthorizationManager>>,
}

pub(crate) struct SseTransport {
    sender: Sender,
    endpoint: Url,
    events: BoxStream<'static, Result<Sse, sse_stream::Error>>,
    log: Log,
}

impl SseTransport {
    pub async fn open(sender: Sender, url: Url, log: Log) -> io::Result<Self> {
        let response =
            answer(sender.request(Method::GET, url.clone()).await?.header(ACCEPT, "text/event-stream")).await?;
        let mut line_bytes = 0;
        let chunks = response.bytes_stream().map_err(failed).map(move |chunk| {
            let chunk = chunk?;
            line_bytes = if chunk.contains(&b'\n') { 0 } else { line_bytes + chunk.len() };
            if line_bytes > DEFAULT_MAX_LINE_LENGTH {
                Err(io::Error::other("a message is over 16 MiB"))
            } else {
                Ok(chunk)
            }
        });
        let mut events = SseByteStream::new(chunks.boxed()).boxed();
        while let Some(event) = events.try_next().await.map_err(io::Error::other)? {
            if event.event.as_deref() == Some("endpoint") {
                // Another origin must not get the headers.
                let endpoint = url.join(event.data.unwrap_or_default().trim()).ok();
                let endpoint = endpoint.filter(|endpoint| endpoint.origin() == url.origin());
                let endpoint =
                    endpoint.ok_or_else(|| io::Error::other("it wants its messages sent to another host"))?;
                return Ok(Self { sender, endpoint, events, log });
            }
        }
        Err(io::Error::other("it answered with no stream of events"))
    }
}

impl Transport<RoleClient> for SseTransport {
    type Error = io::Error;

    fn send(&mut self, message: ClientJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let (sender, endpoint) = (self.sender.clone(), self.endpoint.clone());
        async move { answer(sender.request(Method::POST, endpoint).await?.json(&message)).await.map(drop) }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let event = self.events.next().await?.inspect_err(|error| self.log.add(&error.to_string())).ok()?;
            let data = event.data.unwrap_or_default();
            match serde_json::from_str(&data) {
                Ok(message) => return Some(message),
                Err(_) => self.log.add(&data),
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Sender {
    async fn request(&self, method: Method, url: Url) -> io::Result<RequestBuilder> {
        let request = self.client.request(method, url).headers(self.headers.clone());
        let Some(manager) = &self.signed_in else { return Ok(request) };
        Ok(request.bearer_auth(manager.get_access_token().await.map_err(|_| io::Error::other("HTTP 401"))?))
    }
}

async fn answer(request: RequestBuilder) -> io::Result<Response> {
    let response = request.send().await.map_err(failed)?;
    let status = response.status();
    if status.is_success() { Ok(response) } else { Err(io::Error::other(format!("HTTP {status}"))) }
}

/// The error itself holds the URL, which may hold a key.
fn failed(error: reqwest::Error) -> io::Error {
    io::Error::other(belay_llm::cause(&error.without_url()))
}
