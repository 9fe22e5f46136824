//! A checkout's language servers, and which of them a file belongs to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use async_trait::async_trait;
use belay_shell::Shell;
use belay_tools::{Checker, Offer, Tool, ToolSource};
use belay_workspace::FileSystemService;
use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::check::TurnCheck;
use crate::diagnostics::errors_in;
use crate::server::Server;
use crate::{FileProblems, LanguageServerConfig, kinds, tools};

const WINDOW_WAIT: Duration = Duration::from_secs(15);

pub struct LanguageServers {
    shell: Arc<Shell>,
    files: Arc<FileSystemService>,
    itself: Weak<Self>,
    tools: Vec<Arc<dyn Tool>>,
    configured: Mutex<Configured>,
    /// Those of the settings come first.
    servers: Mutex<Vec<Arc<Server>>>,
    closing: CancellationToken,
    processes: TaskTracker,
}

#[derive(Default)]
struct Configured {
    named: BTreeMap<String, LanguageServerConfig>,
    is_chosen: bool,
}

impl LanguageServers {
    pub fn new(shell: Arc<Shell>, files: Arc<FileSystemService>) -> Arc<Self> {
        Arc::new_cyclic(|itself| Self {
            shell,
            files,
            itself: itself.clone(),
            tools: tools::all(itself),
            configured: Mutex::default(),
            servers: Mutex::default(),
            closing: CancellationToken::new(),
            processes: TaskTracker::new(),
        })
    }

    /// It starts nothing. The installed servers are looked for again when they are next needed.
    pub fn configure(&self, named: BTreeMap<String, LanguageServerConfig>) {
        *self.configured.lock() = Configured { named, is_chosen: false };
    }

    /// For the window. `path` is relative.
    pub async fn problems(&self, path: &Path) -> FileProblems {
        self.choose().await;
        let Some(server) = self.working_for(path) else { return FileProblems::NoServer };
        let mut errors = errors_in(&server, &[path.into()], Instant::now() + WINDOW_WAIT).await;
        errors.remove(path).map_or(FileProblems::NotReady, |errors| FileProblems::Checked { errors })
    }

    pub(crate) fn all(&self) -> Vec<Arc<Server>> {
        self.servers.lock().clone()
    }

    pub(crate) fn working_for(&self, path: &Path) -> Option<Arc<Server>> {
        self.all().into_iter().find(|server| server.config.serves(path) && !server.is_off())
    }

    /// Each server's paths keep their order. Those that have no server are left out.
    pub(crate) fn by_server<'a>(&self, paths: impl Iterator<Item = &'a PathBuf>) -> Vec<(Arc<Server>, Vec<PathBuf>)> {
        let mut groups: BTreeMap<String, (Arc<Server>, Vec<PathBuf>)> = BTreeMap::new();
        for (server, path) in paths.filter_map(|path| Some((self.working_for(path)?, path))) {
            groups.entry(server.name.clone()).or_insert((server, Vec::new())).1.push(path.clone());
        }
        groups.into_values().collect()
    }

    /// A project may just have got its first file of a language.
    pub(crate) fn look_again(&self) {
        self.configured.lock().is_chosen = false;
    }

    /// A server that stays as it was keeps running.
    async fn choose(&self) {
        let named = match &*self.configured.lock() {
            Configured { is_chosen: true, .. } => return,
            Configured { named, .. } => named.clone(),
        };
        let mut installed = kinds::installed(&self.shell, self.files.root()).await;
        installed.retain(|(name, _)| !named.contains_key(name));
        let mut configured = self.configured.lock();
        if configured.named != named {
            return;
        }
        configured.is_chosen = true;
        let mut servers = self.servers.lock();
        let mut earlier = std::mem::take(&mut *servers);
        for (name, config) in named.into_iter().chain(installed).filter(|(_, config)| !config.extensions.is_empty()) {
            let kept = earlier.extract_if(.., |server| server.name == name && server.config == config).next();
            servers.push(kept.unwrap_or_else(|| self.new_server(name, config)));
        }
        earlier.iter().for_each(|server| server.retired.cancel());
    }

    fn new_server(&self, name: String, config: LanguageServerConfig) -> Arc<Server> {
        Arc::new(Server {
            name,
            config,
            shell: self.shell.clone(),
            files: self.files.clone(),
            retired: self.closing.child_token(),
            processes: self.processes.clone(),
            state: Mutex::default(),
        })
    }
}

#[async_trait]
impl ToolSource for LanguageServers {
    async fn offer(&self) -> Offer {
        self.choose().await;
        let servers = self.all();
        let tools = if servers.iter().all(|server| server.is_off()) { Vec::new() } else { self.tools.clone() };
        Offer { tools, notices: servers.iter().filter_map(|server| server.notice()).collect(), ..Offer::default() }
    }

    fn checker(&self) -> Option<Arc<dyn Checker>> {
        Some(Arc::new(TurnCheck::new(self.itself.upgrade()?)))
    }

    async fn shut_down(&self) {
        self.closing.cancel();
        self.processes.close();
        self.processes.wait().await;
    }
}

impl Drop for LanguageServers {
    fn drop(&mut self) {
        self.closing.cancel();
    }
}
