//! MCP servers, on rmcp. Internal to Belay.
//!
//! A workspace's [`Servers`] keeps one [`Server`] running for each [`ServerConfig`], and offers their tools to every
//! chat. A `Server` starts again by itself if it dies. The user's restart, a changed entry or a sign-in replaces it.

mod catalogue;
mod config;
mod connect;
mod content;
mod elicitation;
mod link;
mod listener;
mod log;
mod mentions;
mod names;
mod oauth;
mod redirect;
mod server;
mod sse;
mod stdio;
mod tools;
mod variables;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use belay_base::{Error, ErrorCode, Result};
use belay_shell::Shell;
use belay_tools::{Offer, ToolSource};
use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

pub use catalogue::{Catalogue, McpPrompt, McpPromptArgument, McpResource};
pub use config::ServerConfig;
pub use names::qualified;
pub use oauth::{Pending, Vault};
pub use server::{McpState, Server};

use oauth::{Account, SignIn};

/// What a workspace lends its servers.
pub struct Host {
    pub root: PathBuf,
    pub shell: Arc<Shell>,
    pub vault: Arc<dyn Vault>,
}

/// Dropping this ends the servers, as shutting down does.
pub struct Servers {
    host: Arc<Host>,
    /// Settings are also applied from threads that have no runtime.
    runtime: Handle,
    by_name: Mutex<BTreeMap<String, Arc<Server>>>,
    /// Offered along with these, but configured and ended by their own owner.
    borrowed: Option<Arc<Servers>>,
    runs: Mutex<JoinSet<()>>,
    reader: Mutex<tools::Reader>,
    /// Cancelled once somebody needs the servers. An undo from the command line, for one, does not.
    asleep: CancellationToken,
    closing: CancellationToken,
}

impl Servers {
    pub fn new(host: Host, runtime: Handle) -> Self {
        let (by_name, runs, reader, asleep, closing) = Default::default();
        Self { host: Arc::new(host), runtime, by_name, borrowed: None, runs, reader, asleep, closing }
    }

    /// An empty set for one chat, which offers these servers too. Of two with one name, the chat's own counts.
    pub fn for_one_chat(self: &Arc<Self>) -> Self {
        let (by_name, runs, reader, asleep, closing) = Default::default();
        let (host, runtime) = (self.host.clone(), self.runtime.clone());
        Self { host, runtime, by_name, borrowed: Some(self.clone()), runs, reader, asleep, closing }
    }

    /// No server starts before this, or before the first offer.
    pub fn wake(&self) {
        self.asleep.cancel();
        if let Some(borrowed) = &self.borrowed {
            borrowed.wake();
        }
    }

    /// Starts and stops servers in the background. One whose entry is unchanged is left alone.
    pub fn configure(&self, configs: BTreeMap<String, ServerConfig>) {
        let mut by_name = self.by_name.lock();
        by_name.extract_if(.., |name, _| !configs.contains_key(name)).for_each(|(_, server)| server.stop.cancel());
        for (name, config) in configs {
            let old = by_name.get(&name).cloned();
            if old.as_ref().is_none_or(|old| old.config != config) {
                by_name.insert(name.clone(), self.start(name, config, old, None));
            }
        }
    }

    pub fn all(&self) -> Vec<Arc<Server>> {
        let mut by_name = self.borrowed.as_ref().map(|borrowed| borrowed.by_name.lock().clone()).unwrap_or_default();
        by_name.extend(self.by_name.lock().clone());
        by_name.into_values().collect()
    }

    pub fn get(&self, name: &str) -> Result<Arc<Server>> {
        self.by_name.lock().get(name).cloned().ok_or_else(|| unknown(name))
    }

    pub fn restart(&self, name: &str) -> Result<()> {
        self.replace(name, None)
    }

    /// Gives the page for the user to open. The server starts anew once they have agreed there.
    pub async fn sign_in(&self, name: &str) -> Result<String> {
        let server = self.get(name)?;
        if server.state() == McpState::SigningIn {
            // It may hold the one port that the client is registered for.
            self.restart(name)?;
            server.ended.cancelled().await;
        }
        let sign_in = self.account(&server).await?.begin(server.challenge()).await?;
        let page = sign_in.page.clone();
        self.replace(name, Some(sign_in)).map(|()| page)
    }

    pub async fn sign_out(&self, name: &str) -> Result<()> {
        self.forget_tokens(name).await;
        self.restart(name)
    }

    pub async fn forget_tokens(&self, name: &str) {
        if let Ok(server) = self.get(name)
            && let Ok(account) = self.account(&server).await
        {
            account.forget().await;
        }
    }

    async fn account(&self, server: &Server) -> Result<Account> {
        let refused = |why: &str| {
            Error::new(ErrorCode::InvalidArguments, format!("The MCP server `{}` has no sign-in: {why}", server.name))
        };
        let config = server.config.expanded(&self.host).await.map_err(|why| refused(&why))?;
        let account = Account::of(&server.name, &config, &self.host);
        account.ok_or_else(|| refused("that needs a `url`, and no `Authorization` header."))
    }

    fn replace(&self, name: &str, sign_in: Option<SignIn>) -> Result<()> {
        let mut by_name = self.by_name.lock();
        let server = by_name.get_mut(name).ok_or_else(|| unknown(name))?;
        *server = self.start(name.into(), server.config.clone(), Some(server.clone()), sign_in);
        Ok(())
    }

    fn start(
        &self,
        name: String,
        config: ServerConfig,
        old: Option<Arc<Server>>,
        sign_in: Option<SignIn>,
    ) -> Arc<Server> {
        let server = Arc::new(Server::new(name, config, sign_in.is_some(), self.closing.child_token()));
        let (new, host, asleep) = (server.clone(), self.host.clone(), self.asleep.clone());
        old.iter().for_each(|old| old.stop.cancel());
        let run = async move {
            // The old one may hold a port or a lock.
            if let Some(old) = old {
                old.ended.cancelled().await;
            }
            new.stop.run_until_cancelled(asleep.cancelled()).await;
            new.run(&host, sign_in).await;
        };
        let mut runs = self.runs.lock();
        while runs.try_join_next().is_some() {}
        runs.spawn_on(run, &self.runtime);
        server
    }

    /// Once none is starting any more.
    async fn settled(&self) -> Vec<Arc<Server>> {
        self.wake();
        loop {
            let all = self.all();
            if all.iter().all(|server| server.state() != McpState::Starting) {
                return all;
            }
            join_all(all.iter().map(|server| server.settled())).await;
        }
    }
}

#[async_trait]
impl ToolSource for Servers {
    async fn offer(&self) -> Offer {
        let servers = self.settled().await;
        let catalogues: Vec<_> = servers.iter().filter_map(|server| server.catalogue()).collect();
        let own_tools = catalogues.iter().flat_map(|catalogue| catalogue.tools.iter().map(|(_, tool)| tool.clone()));
        let left_out = catalogues.iter().flat_map(|catalogue| catalogue.left_out.clone());
        let problems = servers.iter().flat_map(|server| [server.last_restart(), server.problem()]);
        Offer {
            tools: own_tools.chain(self.reader.lock().over(&catalogues)).collect(),
            notices: problems.flatten().chain(left_out).collect(),
            instructions: catalogues.iter().filter_map(|catalogue| catalogue.link.instructions()).collect(),
        }
    }

    async fn expand(&self, message: &str) -> Result<Option<String>> {
        self.fill_in(message).await
    }

    async fn shut_down(&self) {
        self.closing.cancel();
        let mut runs = std::mem::take(&mut *self.runs.lock());
        while runs.join_next().await.is_some() {}
    }
}

fn unknown(name: &str) -> Error {
    Error::new(ErrorCode::NotFound, format!("There is no MCP server `{name}`. Check `mcpServers` in the settings."))
}
