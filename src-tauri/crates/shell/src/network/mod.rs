//! A chat's private network. Its commands, its jobs and its browser share a loopback, and see none of the host's.

#[cfg_attr(not(target_os = "linux"), path = "no_holder.rs")]
mod holder;
mod ports;
mod proxy;
mod request;
mod route;

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use belay_base::Result;
use holder::Holder;
use parking_lot::Mutex;
pub(crate) use ports::Listening;
pub use ports::listens_on_host;
pub(crate) use proxy::Contacts;
pub use proxy::Proxy;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;

/// Beyond this many, those that nothing uses are closed.
const KEPT_NETWORKS: usize = 4;
const BACKLOG: u32 = 512;
/// A rule that allows one of these is taken to mean that package managers may fill their caches.
pub const REGISTRIES: [&str; 7] = [
    "static.crates.io",
    "index.crates.io",
    "registry.npmjs.org",
    "registry.yarnpkg.com",
    "pypi.org",
    "files.pythonhosted.org",
    "proxy.golang.org",
];

/// Decides which hosts a sandboxed program may reach.
#[async_trait]
pub trait Hosts: Send + Sync {
    /// With no question to the user.
    async fn allows(&self, host: &str) -> bool;

    /// Asks the user if need be. The error says why not.
    async fn ask(&self, contact: &Contact, cancel: &CancellationToken) -> Result<()>;

    /// The user has let this chat download, so the package caches are writable.
    async fn opens_caches(&self) -> bool;
}

pub struct Contact {
    /// In lower case, and an IPv6 address in brackets.
    pub host: String,
    pub port: u16,
    pub command: String,
}

pub struct Network {
    holder: Holder,
    /// Held while the user is asked, so that two commands do not ask for one host.
    asking: tokio::sync::Mutex<()>,
}

/// A workspace's, by chat.
#[derive(Default)]
pub(crate) struct Networks {
    open: Mutex<HashMap<String, Arc<Network>>>,
    /// Each sub-task's parent.
    owners: Mutex<HashMap<String, String>>,
}

/// Why chats can't have private networks on this machine. It blocks.
pub fn network_problem() -> Option<String> {
    Networks::default().open("").err()
}

impl Networks {
    pub fn share(&self, chat_id: &str, owner: &str) {
        self.owners.lock().insert(chat_id.into(), owner.into());
    }

    pub fn owner_of(&self, chat_id: &str) -> String {
        self.owners.lock().get(chat_id).map_or(chat_id, String::as_str).into()
    }

    pub fn existing(&self, chat_id: &str) -> Option<Arc<Network>> {
        self.open.lock().get(&self.owner_of(chat_id)).cloned()
    }

    /// It blocks. The error says why this machine can have none.
    pub fn open(&self, chat_id: &str) -> Result<Arc<Network>, String> {
        static CAN_BE_JOINED: OnceLock<Result<(), String>> = OnceLock::new();
        CAN_BE_JOINED.get().cloned().transpose()?;
        let (owner, mut open) = (self.owner_of(chat_id), self.open.lock());
        if let Some(network) = open.get(&owner).filter(|network| network.holder.is_alive()) {
            return Ok(network.clone());
        }
        if open.len() >= KEPT_NETWORKS {
            open.retain(|_, network| Arc::strong_count(network) > 1);
        }
        let holder = Holder::start().map_err(|error| error.to_string())?;
        CAN_BE_JOINED.get_or_init(|| holder.try_joining()).clone()?;
        let network = Arc::new(Network { holder, asking: Default::default() });
        open.insert(owner, network.clone());
        Ok(network)
    }

    pub fn close_all(&self) {
        self.open.lock().clear();
    }
}

impl Network {
    pub fn listens_on(&self, port: u16) -> bool {
        Listening::in_network_of(&self.holder.process_id().to_string()).has(port)
    }

    /// The words that start a program in it.
    pub(crate) fn joining(&self) -> Vec<OsString> {
        self.holder.joining()
    }

    /// On a free port of its loopback.
    pub(crate) fn listen(&self) -> io::Result<TcpListener> {
        let socket = self.holder.socket(false)?;
        socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
        socket.listen(BACKLOG)
    }

    /// A server that was told `localhost` may have taken either address.
    pub(crate) async fn connect(&self, port: u16) -> io::Result<TcpStream> {
        let to = async |address: IpAddr| self.holder.socket(address.is_ipv6())?.connect((address, port).into()).await;
        match to(Ipv4Addr::LOCALHOST.into()).await {
            Ok(stream) => Ok(stream),
            Err(error) => to(Ipv6Addr::LOCALHOST.into()).await.map_err(|_| error),
        }
    }

    /// Leads a port of the host's loopback to `port`, until `end`. It has the same number if that is free.
    pub(crate) async fn forward(self: Arc<Self>, port: u16, end: CancellationToken) -> io::Result<u16> {
        let same = if listens_on_host(port) { None } else { TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.ok() };
        let listener = match same {
            Some(listener) => listener,
            None => TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?,
        };
        let outside = listener.local_addr()?.port();
        serve(listener, end, move |mut client| {
            let network = self.clone();
            async move { tokio::io::copy_bidirectional(&mut client, &mut network.connect(port).await?).await.map(drop) }
        });
        Ok(outside)
    }
}

/// Answers each connection in a task of its own. All of them end with `end`.
pub(crate) fn serve<F>(listener: TcpListener, end: CancellationToken, answer: impl Fn(TcpStream) -> F + Send + 'static)
where
    F: Future<Output = io::Result<()>> + Send + 'static,
{
    // A program that opens connections without end must not use up Belay's own descriptors.
    const MAX_CONNECTIONS: usize = 200;
    tokio::spawn(end.run_until_cancelled_owned(async move {
        let mut connections = tokio::task::JoinSet::new();
        loop {
            while connections.try_join_next().is_some() {}
            if connections.len() >= MAX_CONNECTIONS {
                connections.join_next().await;
            }
            match listener.accept().await {
                Ok((client, _)) => drop(connections.spawn(answer(client))),
                Err(_) => tokio::time::sleep(std::time::Duration::from_millis(100)).await,
            }
        }
    }));
}
