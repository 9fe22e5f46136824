//! Servers that the chat's own sandboxed commands run. For the model, `localhost` is where those listen.

use std::sync::Arc;

use async_trait::async_trait;
use belay_base::{Error, ErrorCode, Result};
use belay_shell::{Contact, Hosts, Network, Proxy, Shell, listens_on_host};
use belay_tools::{Context, Effect, Reach, Running};
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::address::{self, Origin};

/// The chat's network, if `url` leads there: it has that port, or the host has not either.
pub(crate) fn network_for(url: &Url, context: &Context) -> Option<Arc<Network>> {
    let (port, network) = (url.port_or_known_default()?, context.shell.network_of(&context.chat_id)?);
    (address::is_loopback(url) && (network.listens_on(port) || !listens_on_host(port))).then_some(network)
}

pub(crate) fn reach(url: &Url) -> Effect {
    let host = Origin::of(url).host().into();
    Effect::Reach(Reach { url: url.to_string(), host, private: true, is_chats_own: true, command: None })
}

/// Tells whether the user has approved a page on this host.
pub(crate) type IsApproved = Box<dyn Fn(&str) -> bool + Send + Sync>;

/// A page that a sandboxed command serves must reach no more than that command could.
pub(crate) async fn proxy(network: Arc<Network>, shell: &Shell, running: &Running, pages: IsApproved) -> Result<Proxy> {
    shell.proxy_into(network, Arc::new(Unasked { commands: running.hosts.clone(), pages })).await
}

/// It opens no dialog: a page and the browser itself name many hosts that nobody meant to visit.
struct Unasked {
    commands: Option<Arc<dyn Hosts>>,
    pages: IsApproved,
}

#[async_trait]
impl Hosts for Unasked {
    async fn allows(&self, host: &str) -> bool {
        match &self.commands {
            _ if (self.pages)(host) => true,
            Some(commands) => commands.allows(host).await,
            None => false,
        }
    }

    async fn ask(&self, _: &Contact, _: &CancellationToken) -> Result<()> {
        Err(Error::new(ErrorCode::Denied, "It is not approved. To ask the user, fetch it with `curl`."))
    }

    async fn opens_caches(&self) -> bool {
        false
    }
}
