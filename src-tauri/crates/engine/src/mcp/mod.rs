//! A workspace's MCP servers, as hosts see them.

mod entries;

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use belay_agent::Checkout;
use belay_agent::policy::names;
use belay_base::{Notice, Result};
use belay_mcp::{Catalogue, Host, Pending, ServerConfig, Servers, Vault};
pub use belay_mcp::{McpPrompt, McpPromptArgument, McpResource, McpState};
use belay_tools::ToolSource;
use serde::Serialize;
use tokio::runtime::Handle;
use ts_rs::TS;

use crate::engine::Shared;
use crate::{Engine, KeySource, Workspace};

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct McpServer {
    pub name: String,
    /// Its URL or command line as written, without its variables and headers.
    pub summary: String,
    pub state: McpState,
    /// Why it can't be used, and what to do.
    pub problem: Option<String>,
    /// `problem` as a type.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub notice: Option<Notice>,
    /// Empty unless it is ready.
    pub tools: Vec<McpTool>,
    /// Where its tokens are, if it is ready and the user has signed in.
    pub signed_in: Option<KeySource>,
    /// Its entry is in the user's own settings, so it can be switched off and removed.
    pub editable: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct McpTool {
    /// As the model, rules and `tools.exclude` name it.
    pub name: String,
    pub description: String,
    /// False if `tools.exclude` in the user's settings covers it.
    pub enabled: bool,
}

impl Engine {
    /// For one checkout. None starts before somebody needs it.
    pub(crate) fn new_servers(&self, checkout: &Checkout) -> Arc<Servers> {
        let vault = Arc::new(Tokens(Arc::downgrade(&self.0)));
        let host = Host { root: checkout.files.root().into(), shell: checkout.shell.clone(), vault };
        Arc::new(Servers::new(host, Handle::current()))
    }
}

impl Workspace {
    /// The servers as they are now, by name. It does not wait for those that are starting.
    pub async fn mcp_servers(&self) -> Result<Vec<McpServer>> {
        let settings =
            self.blocking(|workspace| workspace.configured_servers().and(workspace.engine.0.settings.read())).await?;
        let own = settings.everywhere().and(settings.only_in(self.project()));
        let mut listed = Vec::new();
        for server in self.open.mcp.all() {
            let key = match server.token_label() {
                Some(label) => self.engine.0.keys.get(&label).await,
                None => None,
            };
            let (state, notice, catalogue) = (server.state(), server.problem(), server.catalogue());
            let tools = catalogue.iter().flat_map(|catalogue| &catalogue.tools).map(|(spec, _)| McpTool {
                name: spec.name.clone(),
                description: spec.description.clone(),
                enabled: !own.tools.exclude.iter().any(|pattern| names(pattern, &spec.name)),
            });
            listed.push(McpServer {
                name: server.name.clone(),
                summary: server.config.summary(),
                state,
                problem: notice.as_ref().map(Notice::to_string),
                notice,
                tools: tools.collect(),
                signed_in: key.map(|(_, source)| source),
                editable: own.mcp_servers.get(&server.name) == Some(&server.config),
            });
        }
        Ok(listed)
    }

    /// The last 500 lines that a server has printed or logged since it was started.
    pub fn mcp_log(&self, server: &str) -> Result<Vec<String>> {
        Ok(self.configured_servers()?.get(server)?.log())
    }

    /// Returns at once. The server's state shows how it goes.
    pub fn restart_mcp_server(&self, server: &str) -> Result<()> {
        self.configured_servers()?.restart(server)
    }

    /// Gives the page for the host to open in a browser. The server is `signingIn` until the user has answered there,
    /// for up to 10 minutes. A restart gives that up.
    pub async fn mcp_sign_in(&self, server: &str) -> Result<String> {
        self.blocking(Self::configured_servers).await?.sign_in(server).await
    }

    /// Forgets a server's tokens, and restarts it.
    pub async fn mcp_sign_out(&self, server: &str) -> Result<()> {
        self.blocking(Self::configured_servers).await?.sign_out(server).await
    }

    /// For `@`: the resources of the servers that are ready.
    pub fn mcp_resources(&self) -> Result<Vec<McpResource>> {
        Ok(self.catalogues()?.flat_map(|catalogue| catalogue.resources.clone()).collect())
    }

    /// For `/`: the prompts of the servers that are ready.
    pub fn mcp_prompts(&self) -> Result<Vec<McpPrompt>> {
        Ok(self.catalogues()?.flat_map(|catalogue| catalogue.prompts.clone()).collect())
    }

    pub(crate) fn mcp_source(&self, configs: BTreeMap<String, ServerConfig>) -> Option<Arc<dyn ToolSource>> {
        if self.engine.is_tour(self.path()) {
            return None;
        }
        self.open.mcp.configure(configs);
        // A server stays in its folder when that is moved away and another takes its place, as a new clone does.
        if let Ok(now) = self.path().metadata().and_then(|folder| folder.created())
            && self.open.made_at.lock().replace(now).is_some_and(|before| before != now)
        {
            self.open.mcp.all().iter().for_each(|server| drop(self.open.mcp.restart(&server.name)));
        }
        Some(self.open.mcp.clone())
    }

    fn catalogues(&self) -> Result<impl Iterator<Item = Arc<Catalogue>>> {
        Ok(self.configured_servers()?.all().into_iter().filter_map(|server| server.catalogue()))
    }

    /// The one query with an effect: to tell of the servers, they have to run. It leaves a running turn its own.
    fn configured_servers(&self) -> Result<Arc<Servers>> {
        let configuration = self.load_configuration()?;
        if !self.is_busy() {
            configuration.prepare_plugins()?;
            self.mcp_source(configuration.local.mcp_servers);
        }
        self.open.mcp.wake();
        Ok(self.open.mcp.clone())
    }
}

/// The engine's keys. The engine owns the servers, so they must not keep it alive.
struct Tokens(Weak<Shared>);

impl Vault for Tokens {
    fn forget_copy(&self, label: &str) {
        self.0.upgrade().inspect(|engine| engine.keys.forget_copy(label));
    }

    fn get<'a>(&'a self, label: &'a str) -> Pending<'a, Option<String>> {
        Box::pin(async move { Some(self.0.upgrade()?.keys.get(label).await?.0) })
    }

    fn set<'a>(&'a self, label: &'a str, secret: Option<String>) -> Pending<'a, ()> {
        Box::pin(async move {
            match (self.0.upgrade(), secret) {
                (Some(engine), Some(secret)) => engine.keys.set(label, secret).await,
                (Some(engine), None) => engine.keys.remove(label).await,
                (None, _) => {}
            }
        })
    }
}
