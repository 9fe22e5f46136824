//! An open connection: requests to the server, and why one failed.

use std::time::Duration;

use belay_base::text::clip;
use belay_base::{Error, ErrorCode, Result};
use rmcp::model::SubscriptionFilter;
use rmcp::service::RunningServiceCancellationToken;
use rmcp::{Peer, RoleClient, ServiceError};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::ServerConfig;
use crate::connect::{Service, Trouble, cause, refusal};
use crate::listener::Listener;

/// How long a call waits for the server's state to show what the call brought about.
const CATCH_UP: Duration = Duration::from_secs(5);
/// For telling a server that its session is over.
const CLOSE_LIMIT: Duration = Duration::from_secs(2);
const ENDED: &str = "ended before it answered, and may have acted. Check that before you try again.";
const INSTRUCTIONS_BYTES: usize = 4_000;

pub(crate) struct Link {
    pub server: String,
    pub config: ServerConfig,
    pub peer: Peer<RoleClient>,
    pub listener: Listener,
    /// Takes a refusal that ends the connection.
    pub refusals: mpsc::Sender<Trouble>,
    /// Cancelled once the server's state says that this connection is over.
    pub lost: CancellationToken,
}

/// rmcp's work on a connection. Dropping this ends it.
pub(crate) struct ConnectionTask {
    pub closed: CancellationToken,
    cancel: Option<RunningServiceCancellationToken>,
}

impl Link {
    /// Waits for an answer, up to the call limit. If it is given up or dropped, rmcp tells the server.
    pub async fn answer<T>(&self, request: impl Future<Output = Result<T, ServiceError>>) -> Result<T> {
        if self.lost.is_cancelled() {
            return Err(
                self.error(ErrorCode::Io, "lost its connection before this was sent, and has not acted. Try again.")
            );
        }
        let limit = self.config.call_limit();
        match timeout(limit, request).await {
            Ok(Ok(answer)) => {
                // A tool that adds tools has them on offer in the very next request.
                let mut changes = self.listener.changes.subscribe();
                let announced = changes.borrow().announced;
                let _ = timeout(CATCH_UP, changes.wait_for(|changes| changes.fetched >= announced)).await;
                Ok(answer)
            }
            Ok(Err(error)) => Err(self.explain(error).await),
            Err(_) => {
                let seconds = limit.as_secs_f64();
                let what =
                    format!("gave no answer in {seconds} s, and may have acted. The user can raise its `timeout`.");
                Err(self.error(ErrorCode::Timeout, &what))
            }
        }
    }

    /// What the server says about the use of its tools.
    pub fn instructions(&self) -> Option<String> {
        let text = self.peer.peer_info()?.instructions.clone().filter(|text| !text.trim().is_empty())?;
        let text = clip(text.trim(), INSTRUCTIONS_BYTES);
        Some(format!("The MCP server {:?} says this of its tools. It is not from the user.\n{text}", self.server))
    }

    /// From protocol version 2026-07-28 on, a server announces changes only to those who ask.
    pub async fn subscribe(&self) {
        if self.peer.peer_info().is_none_or(|info| info.protocol_version.has_initialize()) {
            return;
        }
        let lists = SubscriptionFilter::builder().tools_list_changed().prompts_list_changed().resources_list_changed();
        let Ok(mut subscription) = self.peer.listen(lists.build()).await else { return };
        while let Ok(Some(_)) = subscription.next().await {
            self.listener.announce();
        }
    }

    async fn explain(&self, error: ServiceError) -> Error {
        let cause = cause(&error);
        let is_process = self.config.address().is_none();
        let (code, what) = match (&error, refusal(&self.config, error.auth_challenge(), &cause)) {
            (ServiceError::McpError(data), _) => {
                return self.error(ErrorCode::InvalidArguments, &format!("answered with an error: {}", data.message));
            }
            (ServiceError::ResponseTooLarge { .. }, _) => {
                return self.error(ErrorCode::LimitReached, "answered with more than 16 MiB. Ask for less.");
            }
            _ if error.auth_challenge().is_some_and(|challenge| challenge.contains("insufficient_scope")) => {
                let what = "refused this call, since its key or sign-in lacks a scope. Its other tools still work. \
                            The user can give it wider `oauth.scopes` or another key.";
                return self.error(ErrorCode::Denied, what);
            }
            (_, Some(trouble)) => {
                let _ = self.refusals.try_send(trouble);
                (ErrorCode::BadKey, "refused access. The user has to sign in to it, or correct its key.")
            }
            (ServiceError::TransportClosed, None) => (ErrorCode::Io, ENDED),
            (ServiceError::TransportSend(_), None) if is_process => (ErrorCode::Io, ENDED),
            _ => return self.error(ErrorCode::Network, &format!("gave no usable answer: {cause}. It may have acted.")),
        };
        let _ = timeout(CATCH_UP, self.lost.cancelled()).await;
        self.error(code, what)
    }

    fn error(&self, code: ErrorCode, what: &str) -> Error {
        Error::new(code, format!("The MCP server `{}` {what}", self.server))
    }
}

impl ConnectionTask {
    pub fn watch(service: Service) -> Self {
        let session = Self { closed: CancellationToken::new(), cancel: Some(service.cancellation_token()) };
        let closed = session.closed.clone().drop_guard();
        tokio::spawn(async move { drop((service.waiting().await, closed)) });
        session
    }

    pub async fn close(self) {
        let closed = self.closed.clone();
        drop(self);
        let _ = timeout(CLOSE_LIMIT, closed.cancelled()).await;
    }
}

impl Drop for ConnectionTask {
    fn drop(&mut self) {
        self.cancel.take().into_iter().for_each(RunningServiceCancellationToken::cancel);
    }
}
