//! Opening a connection, and saying why that failed.

use std::collections::HashMap;
use std::error::Error;
use std::sync::Arc;

use belay_base::text::clip;
use reqwest::header::{HeaderName, HeaderValue};
use reqwest::redirect::Policy;
use rmcp::model::ProtocolVersion;
use rmcp::service::{ClientInitializeError, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::auth::{AuthClient, AuthorizationManager};
use rmcp::transport::streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError};
use rmcp::{ClientLifecycleMode, ClientServiceExt, RoleClient, ServiceError};
use url::Url;

use crate::listener::Listener;
use crate::oauth::Account;
use crate::sse::{Sender, SseTransport};
use crate::stdio::Process;
use crate::{Host, ServerConfig};

const MAX_REDIRECTS: usize = 5;
const CAUSE_BYTES: usize = 500;

pub(crate) type Service = RunningService<RoleClient, Listener>;
type Handshake = Result<Service, ClientInitializeError>;

/// Why a server can't be used.
#[derive(Clone)]
pub(crate) enum Trouble {
    /// The cause and the next step, to follow a colon.
    Failed(String),
    /// With the server's `WWW-Authenticate` header, and why the last sign-in failed.
    NeedsSignIn { challenge: Option<String>, failure: Option<String> },
}

pub(crate) struct Dial<'a> {
    pub name: &'a str,
    /// With its variables expanded.
    pub config: &'a ServerConfig,
    pub host: &'a Host,
    pub listener: &'a Listener,
}

impl Dial<'_> {
    /// The child goes into `process`, where it outlives a start that is given up.
    pub async fn connect(&self, process: &mut Option<Process>) -> Result<Service, Trouble> {
        // Older servers meet `server/discover` with silence or a crash, so it is the second choice.
        let error = match self.shake_hands(ClientLifecycleMode::Initialize, process).await? {
            Ok(service) => return Ok(service),
            Err(error) => error,
        };
        if let ClientInitializeError::JsonRpcError(_) = error {
            let discover = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] };
            if let Ok(service) = self.shake_hands(discover, process).await? {
                return Ok(service);
            }
        }
        Err(match (&error, process) {
            (
                ClientInitializeError::ConnectionClosed(_) | ClientInitializeError::TransportError { .. },
                Some(process),
            ) => process.last_words().await.into(),
            (ClientInitializeError::TransportError { error: failure, .. }, None) => {
                let cause = cause(failure);
                match refusal(self.config, error.auth_challenge(), &cause) {
                    Some(trouble) => trouble,
                    None if cause.starts_with("HTTP 4") => return self.connect_by_sse(&cause).await,
                    None => unreachable_server(&cause),
                }
            }
            _ => format!("{}. Check its log, then restart it.", cause(&error)).into(),
        })
    }

    /// The second choice, since entries that say `sse` often name a newer server. `refused` is why the first failed.
    async fn connect_by_sse(&self, refused: &str) -> Result<Service, Trouble> {
        let url = self.url()?;
        let (client, headers) = (client(&url)?, self.headers()?.into_iter().collect());
        let sender = Sender { client, headers, signed_in: self.signed_in().await?.map(Arc::new) };
        let transport = SseTransport::open(sender, url, self.listener.log.clone()).await.map_err(|error| {
            let cause = cause(&error);
            let told = if self.config.kind.as_deref() == Some("sse") { &cause } else { refused };
            refusal(self.config, None, &cause).unwrap_or_else(|| unreachable_server(told))
        })?;
        let service = self.listener.clone().serve_with_lifecycle(transport, ClientLifecycleMode::Initialize).await;
        service.map_err(|error| unreachable_server(&cause(&error)))
    }

    async fn shake_hands(
        &self,
        mode: ClientLifecycleMode,
        process: &mut Option<Process>,
    ) -> Result<Handshake, Trouble> {
        let listener = self.listener.clone();
        if self.config.address().is_none() {
            *process = None;
            let (started, pipes) = Process::start(self.config, self.host, &listener.log).await?;
            *process = Some(started);
            return Ok(listener.serve_with_lifecycle(pipes, mode).await);
        }
        let url = self.url()?;
        let client = client(&url)?;
        let settings = StreamableHttpClientTransportConfig::with_uri(url.as_str()).custom_headers(self.headers()?);
        Ok(match self.signed_in().await? {
            Some(manager) => {
                let transport = StreamableHttpClientTransport::with_client(AuthClient::new(client, manager), settings);
                listener.serve_with_lifecycle(transport, mode).await
            }
            None => {
                listener.serve_with_lifecycle(StreamableHttpClientTransport::with_client(client, settings), mode).await
            }
        })
    }

    fn headers(&self) -> Result<HashMap<HeaderName, HeaderValue>, String> {
        let header = |(name, value): (&String, &String)| {
            let header = name.parse().ok().zip(value.trim().parse().ok());
            header.ok_or_else(|| format!("the header `{name}` holds a character that HTTP does not allow. Correct it."))
        };
        self.config.headers.iter().map(header).collect()
    }

    fn url(&self) -> Result<Url, String> {
        let url = self.config.address().and_then(web_url);
        url.ok_or_else(|| "its `url` is not an http or https address. Correct its entry.".into())
    }

    async fn signed_in(&self) -> Result<Option<AuthorizationManager>, String> {
        match Account::of(self.name, self.config, self.host) {
            Some(account) => account.resume().await,
            None => Ok(None),
        }
    }
}

fn unreachable_server(cause: &str) -> Trouble {
    format!("{cause}. Check its `url` and that it is running, then restart it.").into()
}

impl From<String> for Trouble {
    fn from(cause: String) -> Self {
        Self::Failed(cause)
    }
}

/// None unless the server refused who is asking.
pub(crate) fn refusal(config: &ServerConfig, challenge: Option<&str>, cause: &str) -> Option<Trouble> {
    (challenge.is_some() || cause.starts_with("HTTP 401")).then(|| match config.has_authorization() {
        true => Trouble::Failed("it refused its `Authorization` header. Correct the key.".into()),
        false => Trouble::NeedsSignIn { challenge: challenge.map(Into::into), failure: None },
    })
}

/// The innermost cause, on one line. The outer ones hold the URL, which may hold a key.
pub(crate) fn cause(error: &(dyn Error + 'static)) -> String {
    let mut chain = std::iter::successors(Some(error), |error| (*error).source());
    let cause = match chain.find_map(|error| error.downcast_ref::<StreamableHttpError<reqwest::Error>>()) {
        Some(StreamableHttpError::Client(error)) => belay_llm::cause(error),
        Some(StreamableHttpError::UnexpectedServerResponse(answer)) => answer.to_string(),
        _ if matches!(error.downcast_ref(), Some(ServiceError::Timeout { .. })) => "no answer came in time".into(),
        _ => belay_llm::cause(error),
    };
    clip(&cause.split_whitespace().collect::<Vec<_>>().join(" "), CAUSE_BYTES).trim_end_matches(['.', ':']).into()
}

pub(crate) fn web_url(address: &str) -> Option<Url> {
    Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

pub(crate) fn client(url: &Url) -> Result<reqwest::Client, String> {
    // Servers often send `/mcp` on to `/mcp/`. Another origin must not get the headers.
    let origin = url.origin();
    let mut builder = belay_llm::http_client_builder().redirect(Policy::custom(move |attempt| {
        let follows = attempt.url().origin() == origin && attempt.previous().len() <= MAX_REDIRECTS;
        if follows { attempt.follow() } else { attempt.stop() }
    }));
    if url.scheme() == "http" && matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
        builder = builder.no_proxy().tls_certs_only([]);
    }
    builder
        .build()
        .map_err(|error| format!("HTTPS can't be set up: {}. Check the system's certificates.", cause(&error)))
}
