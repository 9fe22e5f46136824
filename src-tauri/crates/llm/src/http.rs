//! Sending a request, with a limit on silence.

use std::io;
use std::sync::LazyLock;
use std::time::Duration;

use belay_base::{Error, ErrorCode};
use bytes::Bytes;
use reqwest::redirect::Policy;
use reqwest::{Client, ClientBuilder, Request, Response, Url};
use serde_json::Value;
use tokio::time::timeout;

use crate::account::address;
use crate::failure::Failure;

const CONNECT_LIMIT: Duration = Duration::from_secs(30);
/// For anything but a model's reply.
pub(crate) const SHORT_SILENCE: Duration = Duration::from_secs(30);
const MAX_ERROR_BYTES: usize = 64 << 10;
const MAX_JSON_BYTES: usize = 32 << 20;

/// Uses the system's proxy and trust store.
static REMOTE: LazyLock<reqwest::Result<Client>> = LazyLock::new(|| http_client_builder().build());
/// For plain HTTP to this machine, which a proxy could not reach.
static LOOPBACK: LazyLock<reqwest::Result<Client>> =
    LazyLock::new(|| http_client_builder().no_proxy().tls_certs_only([]).build());

/// With TLS set up, a limit on connecting, and no redirects.
#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but it builds without a large C library")]
pub fn http_client_builder() -> ClientBuilder {
    // It fails only where the program has already chosen one.
    _ = rustls::crypto::ring::default_provider().install_default();
    // A redirect would carry a key in a header such as `x-api-key` to another host.
    let builder = Client::builder().redirect(Policy::none()).connect_timeout(CONNECT_LIMIT);
    builder.user_agent(concat!("belay/", env!("CARGO_PKG_VERSION")))
}

/// Any status but success is a failure.
pub(crate) async fn send(request: Request, silence: Duration, relay: Option<&Client>) -> Result<Response, Failure> {
    let url = request.url();
    let server = url.origin().ascii_serialization();
    let is_loopback = url.domain() == Some("localhost") || address(url).is_some_and(|ip| ip.is_loopback());
    let client = if is_loopback && url.scheme() == "http" { &LOOPBACK } else { &REMOTE };
    let client = relay.map_or_else(|| client.as_ref(), Ok).map_err(|error| {
        let message = format!("HTTPS can't be set up: {}. Check the system's certificates.", cause(error));
        Error::new(ErrorCode::Network, message)
    })?;
    let cause = match timeout(silence, client.execute(request)).await {
        Ok(Ok(response)) if response.status().is_success() => return Ok(response),
        Ok(Ok(response)) => return Err(refusal(response, Vec::new()).await),
        Ok(Err(error)) => cause(&error),
        Err(_) => silent(silence),
    };
    let is_untrusted = cause.contains("certificate");
    let advice = match (is_untrusted, is_loopback) {
        (true, _) => "If the server is the right one, add its authority to the system's trust store.",
        (false, true) if relay.is_some() => "Check that the server runs on your machine, and keep the window open.",
        (false, true) => "Check that the server is running.",
        (false, false) => "Check the base URL, the network and any proxy.",
    };
    let failure = Failure::passing(ErrorCode::Network, format!("No answer from {server}: {cause}. {advice}"));
    Err(Failure { is_passing: !is_untrusted, ..failure })
}

pub(crate) async fn json(request: Request, relay: Option<&Client>) -> Result<Value, Failure> {
    let mut response = send(request, SHORT_SILENCE, relay).await?;
    let mut body = Vec::new();
    read(&mut response, &mut body, MAX_JSON_BYTES).await.map_err(crate::frames::broken)?;
    serde_json::from_slice(&body).map_err(|_| Failure::of_response(200, response.headers(), &body))
}

/// `body` is what was already read.
pub(crate) async fn refusal(mut response: Response, mut body: Vec<u8>) -> Failure {
    // The status says enough where the body breaks off.
    _ = read(&mut response, &mut body, MAX_ERROR_BYTES).await;
    Failure::of_response(response.status().as_u16(), response.headers(), &body)
}

pub(crate) async fn chunk(response: &mut Response, silence: Duration) -> io::Result<Option<Bytes>> {
    let chunk = timeout(silence, response.chunk()).await.map_err(|_| io::Error::other(silent(silence)))?;
    chunk.map_err(|error| io::Error::other(cause(&error)))
}

async fn read(response: &mut Response, body: &mut Vec<u8>, max_bytes: usize) -> io::Result<()> {
    while body.len() < max_bytes
        && let Some(chunk) = chunk(response, SHORT_SILENCE).await?
    {
        body.extend_from_slice(&chunk);
    }
    Ok(())
}

/// The innermost cause. The outer ones say little, and hold the URL, whose query may be secret.
pub fn cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

fn silent(silence: Duration) -> String {
    format!("the server was silent for {} s (`idleTimeoutSeconds`)", silence.as_secs())
}

/// `base` with `path` after it, each segment escaped. The base's query stays.
pub(crate) fn join(base: &Url, path: &[&str]) -> Url {
    let mut url = base.clone();
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.pop_if_empty().extend(path);
    }
    url
}

/// `base` without a last segment such as `v1`, which users write or leave out as other tools taught them.
pub(crate) fn root(base: &Url) -> Url {
    let path = base.path().trim_end_matches('/');
    let mut url = base.clone();
    url.set_path(["/v1", "/v1beta", "/v1beta1"].iter().find_map(|version| path.strip_suffix(version)).unwrap_or(path));
    url
}
