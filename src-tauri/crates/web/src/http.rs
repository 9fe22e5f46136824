//! What fetching and searching share: a limit on time and on size, and Stop.

use std::time::Duration;

use belay_base::{Error, ErrorCode, Result};
use belay_tools::Running;
use reqwest::{ClientBuilder, Response};
use url::Url;

const TIME_LIMIT: Duration = Duration::from_secs(30);
const MAX_BYTES: usize = 5_000_000;

/// One step of a request. The user's time in a dialog is outside it.
pub(crate) async fn limited<T>(url: &Url, running: &Running, work: impl Future<Output = Result<T>>) -> Result<T> {
    let outcome = running.cancel.run_until_cancelled(tokio::time::timeout(TIME_LIMIT, work)).await;
    outcome.ok_or_else(Error::cancelled)?.unwrap_or_else(|_| {
        let (server, seconds) = (url.origin().ascii_serialization(), TIME_LIMIT.as_secs());
        Err(Error::new(ErrorCode::Timeout, format!("{server} took more than {seconds} s. Try again later.")))
    })
}

/// It follows no redirect. Only HTTPS to a public host takes the system's proxy: a proxy looks the name up again,
/// and then the certificate is all that ties the answer to the host.
pub(crate) fn client(url: &Url, private: bool) -> ClientBuilder {
    let builder = belay_llm::http_client_builder();
    match url.scheme() {
        "http" => builder.no_proxy().tls_certs_only([]),
        _ if private => builder.no_proxy(),
        _ => builder,
    }
}

/// The first 5 MB, and whether there was more.
pub(crate) async fn body(mut response: Response) -> Result<(Vec<u8>, bool)> {
    let mut bytes = Vec::new();
    while bytes.len() <= MAX_BYTES
        && let Some(chunk) = response.chunk().await.map_err(|error| failure(response.url(), &error))?
    {
        bytes.extend_from_slice(&chunk);
    }
    let is_cut = bytes.len() > MAX_BYTES;
    bytes.truncate(MAX_BYTES);
    Ok((bytes, is_cut))
}

pub(crate) fn failure(url: &Url, error: &dyn std::error::Error) -> Error {
    let (server, cause) = (url.origin().ascii_serialization(), belay_llm::cause(error));
    Error::new(ErrorCode::Network, format!("No answer from {server}: {cause}. Check the address and the network."))
}
