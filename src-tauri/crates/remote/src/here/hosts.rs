//! All the hosts of one window, and which remote folder it shows.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use belay_base::{ErrorCode, Result, blocking};
use belay_engine::lending;
use belay_protocol::{Connection, HostFolders, HostStatus, Reply};
use futures_util::future::join_all;
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::watch;
use tokio::time::timeout;

use super::app_state::{Shown, add_recent};
use super::board::Board;
use super::context::{Context, Programs, RemoteUpdates};
use super::host::{Host, not_connected};
use super::memory::Memory;
use super::session::expect;
use super::ssh_config;
use crate::address::{Address, HostName, is_address, split};
use crate::message::Ask;

/// What concerns the whole window waits no longer for one host, whose connection may have broken unnoticed.
pub(super) const PATIENCE: Duration = Duration::from_secs(3);

pub struct Hosts {
    /// To this machine's engine.
    pub(super) local: Connection,
    context: Arc<Context>,
    board: Board,
    in_use: Mutex<BTreeMap<String, Arc<Host>>>,
    /// Counts only while `local` shows no folder.
    shown: Mutex<Option<Shown>>,
    /// A folder that took long to open must not push aside one that the user opened meanwhile.
    openings: AtomicU64,
}

impl Hosts {
    pub fn new(local: Connection, programs: Programs) -> Self {
        let engine = local.engine.clone();
        let memory = Memory::open(&lending::folder(&engine));
        let context = Arc::new(Context { engine, programs, memory, subscriber: Mutex::default() });
        let (board, in_use, shown, openings) = Default::default();
        Self { local, context, board, in_use, shown, openings }
    }

    /// Replaces the earlier subscriber.
    pub fn updates(&self) -> RemoteUpdates {
        self.context.subscribe()
    }

    pub fn statuses(&self) -> watch::Receiver<BTreeMap<String, HostStatus>> {
        self.board.subscribe()
    }

    /// The folder that was open last, if that is on another machine.
    pub fn last_folder(&self) -> Option<String> {
        self.context.memory.get().recent.into_iter().next().filter(|folder| is_address(folder))
    }

    /// To be called when a folder of this machine was opened.
    pub fn note_local_folder(&self) {
        let Some(workspace) = self.local.shown() else { return };
        self.openings.fetch_add(1, Ordering::Relaxed);
        self.remember(&workspace.path().to_string_lossy());
    }

    pub async fn known(&self) -> Result<Vec<String>> {
        let engine = self.context.engine.clone();
        blocking(move || {
            let named = std::env::home_dir().map(|home| ssh_config::hosts(&home)).unwrap_or_default();
            let named = named.into_iter().map(|host| HostName::Ssh { user: None, host, port: None });
            // A mistake in the settings is shown already, and need not hide the others.
            let commands = lending::host_commands(&engine).unwrap_or_default().into_keys().map(HostName::Via);
            Ok(named.chain(commands).map(|host| host.to_string()).collect())
        })
        .await
    }

    pub async fn connect(&self, host: &str) -> Result<()> {
        self.connected(Address::parse(host)?.host).await.map(drop)
    }

    pub async fn disconnect(&self, host: &str, forget: bool) -> Result<()> {
        if let Ok(host) = self.host(host) {
            host.disconnect(forget).await;
        }
        if !forget {
            return Ok(());
        }
        self.in_use.lock().remove(host);
        self.board.send_modify(|board| drop(board.remove(host)));
        self.shown.lock().take_if(|shown| split(&shown.workspace.path).is_some_and(|(own, _)| own == host));
        self.context.memory.change(|kept| kept.forget(host))
    }

    /// Their turns go on.
    pub async fn leave_all(&self) {
        join_all(self.all().iter().map(|host| host.disconnect(false))).await;
    }

    pub fn answer_question(&self, host: &str, id: u32, text: Option<String>) -> Result<()> {
        self.host(host)?.status.answer(id, text)
    }

    pub async fn folders(&self, address: &str) -> Result<HostFolders> {
        let Address { host, path } = Address::parse(address)?;
        let host = self.connected(host).await?;
        let (path, names): (String, Vec<String>) = expect(host.session().await?.ask(Ask::Folders { path }).await?)?;
        let (inner, address) = (path.trim_matches('/'), |path: &str| host.names().address(path));
        let parent = inner.rsplit_once('/').map_or("", |(parent, _)| parent);
        Ok(HostFolders {
            path: address(inner),
            parent: (!inner.is_empty()).then(|| address(parent)),
            folders: names.iter().map(|name| address(&format!("{inner}/{name}"))).collect(),
        })
    }

    pub(super) async fn show(&self, address: &str) -> Result<()> {
        let Address { host, path } = Address::parse(address)?;
        let opening = self.openings.fetch_add(1, Ordering::Relaxed) + 1;
        let host = self.connected(host).await?;
        let mut state = host.session().await?.ask(Ask::Show { path: path.clone() }).await?;
        host.names().in_reply("app_state", &mut state);
        let shown: Shown = expect(state)?;
        *host.shown.lock() = Some(path);
        if self.openings.load(Ordering::Relaxed) == opening {
            self.remember(&shown.workspace.path);
            *self.shown.lock() = Some(shown);
            self.local.show_none();
        }
        Ok(())
    }

    /// The address of the folder on show, if that is on another machine.
    pub(super) fn shown(&self) -> Option<String> {
        let shown = self.shown.lock().as_ref().map(|shown| shown.workspace.path.clone());
        shown.filter(|_| self.local.shown().is_none())
    }

    /// With a remote folder whose host does not answer, it has what the host said last.
    pub(super) async fn app_state(&self) -> Reply {
        let mut state = json!(self.context.engine.state_for(self.local.shown()).await?);
        add_recent(&mut state, &self.context.memory.get().recent);
        let Some(address) = self.shown() else { return Ok(state) };
        let fresh = self.ask_for_state(&address).await;
        if let Some(shown) = &mut *self.shown.lock() {
            match fresh.filter(|_| shown.workspace.path == address) {
                Some(Ok(fresh)) if fresh.workspace.path == address => *shown = fresh,
                Some(Err(error)) if error.code != ErrorCode::HostAway => shown.problem = Some(error),
                _ => {}
            }
            shown.lay_over(&mut state);
        }
        Ok(state)
    }

    async fn ask_for_state(&self, address: &str) -> Option<Result<Shown>> {
        let host = self.host(split(address)?.0).ok().filter(|host| host.is_connected())?;
        let state = timeout(PATIENCE, host.request("app_state", json!({ "workspace": address }))).await.ok()?;
        Some(state.and_then(expect))
    }

    pub(super) fn host(&self, label: &str) -> Result<Arc<Host>> {
        self.in_use.lock().get(label).cloned().ok_or_else(|| not_connected(label))
    }

    pub(super) fn all(&self) -> Vec<Arc<Host>> {
        self.in_use.lock().values().cloned().collect()
    }

    async fn connected(&self, name: HostName) -> Result<Arc<Host>> {
        let label = name.to_string();
        let add = || Arc::new(Host::new(name, self.context.clone(), &self.board));
        let host = self.in_use.lock().entry(label).or_insert_with(add).clone();
        host.connect().await.map(|()| host)
    }

    /// A full disk must not keep a folder shut.
    fn remember(&self, folder: &str) {
        if let Err(error) = self.context.memory.change(|kept| kept.visit(folder)) {
            tracing::warn!(code = ?error.code, "the recent folders were not saved");
        }
    }
}
