//! The window's side of one session with a host, over any number of connections.

use std::collections::{BTreeSet, HashMap};
use std::future::ready;
use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use belay_base::{Error, ErrorCode, Result};
use belay_protocol::Reply;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Notify, oneshot};
use tokio_util::sync::CancellationToken;

use crate::link::Link;
use crate::message::{Ask, FromHost, FromWindow};
use crate::tunnels::Tunnels;

pub(super) struct Session {
    pub id: String,
    pub link: Arc<Link>,
    /// The only servers on this machine that the host may reach: those of the accounts that were lent to it.
    pub open_servers: Mutex<BTreeSet<String>>,
    pub files_changed: Arc<Notify>,
    tunnels: Tunnels,
    /// For requests and tunnels.
    numbers_used: AtomicU64,
    waiting: Mutex<HashMap<u64, oneshot::Sender<Reply>>>,
    /// The local port for each request to open a job's.
    ports: Mutex<HashMap<String, u16>>,
    ended: CancellationToken,
}

impl Session {
    pub fn new(id: String, files_changed: Arc<Notify>) -> Self {
        let link = Arc::new(Link::default());
        let tunnels_link = link.clone();
        let tunnels = Tunnels::new(move |tunnel, flow| tunnels_link.send(FromWindow::Tunnel { tunnel, flow }));
        let (open_servers, numbers_used, waiting, ports, ended) = Default::default();
        Self { id, link, open_servers, files_changed, tunnels, numbers_used, waiting, ports, ended }
    }

    /// Sends at once. The answer is waited for across any break, until the session ends.
    pub fn ask(&self, ask: Ask) -> impl Future<Output = Reply> + use<> {
        let (id, (sender, answered), ended) = (self.next_number(), oneshot::channel(), self.ended.clone());
        self.waiting.lock().insert(id, sender);
        self.link.send(FromWindow::Ask { id, ask });
        async move {
            let reply = tokio::select! {
                biased;
                reply = answered => reply.ok(),
                () = ended.cancelled() => None,
            };
            reply.unwrap_or_else(|| {
                let message =
                    "The connection ended before the host answered. Look whether this was done, then try again.";
                Err(Error::new(ErrorCode::HostAway, message))
            })
        }
    }

    /// Gives the updates that the message holds, if any.
    pub fn receive(&self, message: FromHost) -> Vec<Box<RawValue>> {
        match message {
            FromHost::Updates(updates) => return updates,
            FromHost::Answer { id, reply } => {
                if let Some(waiting) = self.waiting.lock().remove(&id) {
                    let _ = waiting.send(reply.and_then(|reply| parse(&reply)));
                }
            }
            FromHost::FilesChanged => self.files_changed.notify_one(),
            FromHost::ToModel { tunnel, server } => {
                let is_open = self.open_servers.lock().contains(&server);
                let connect = async move {
                    if is_open { TcpStream::connect(server).await } else { Err(io::ErrorKind::PermissionDenied.into()) }
                };
                self.tunnels.open(tunnel, connect, || ());
            }
            FromHost::Tunnel { tunnel, flow } => self.tunnels.receive(tunnel, flow),
        }
        Vec::new()
    }

    /// A port on this machine's loopback that leads to the job. This machine chooses it, never the host.
    pub async fn open_port(self: Arc<Self>, arguments: Value) -> Result<u16> {
        let key = arguments.to_string();
        if let Some(port) = self.ports.lock().get(&key) {
            return Ok(*port);
        }
        let failed = |error| Error::io("A local port", &error);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(failed)?;
        let port = listener.local_addr().map_err(failed)?.port();
        self.ports.lock().insert(key, port);
        tokio::spawn(self.ended.clone().run_until_cancelled_owned(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let tunnel = self.next_number() * 2;
                let announce = || self.link.send(FromWindow::ToJob { tunnel, arguments: arguments.clone() });
                self.tunnels.open(tunnel, ready(Ok(stream)), announce);
            }
        }));
        Ok(port)
    }

    pub fn end(&self) {
        self.ended.cancel();
        self.tunnels.close_all();
    }

    fn next_number(&self) -> u64 {
        self.numbers_used.fetch_add(1, Ordering::Relaxed)
    }
}

pub(super) fn parse(value: &RawValue) -> Result<Value> {
    serde_json::from_str(value.get()).map_err(|error| {
        Error::new(ErrorCode::LimitReached, format!("The host's answer can't be read: {error}. Use `belay` there."))
    })
}

pub(super) fn expect<T: DeserializeOwned>(reply: Value) -> Result<T> {
    serde_json::from_value(reply).map_err(|error| {
        Error::new(ErrorCode::Io, format!("The host's answer makes no sense: {error}. Install `belay` there anew."))
    })
}
