//! Unix sockets that lead to the model servers on a window's machine. A port would be open to every user of the host.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::future::ready;
use std::path::PathBuf;
use std::sync::Arc;

use belay_engine::lending::Loan;
use parking_lot::Mutex;
use tokio::net::UnixListener;

use super::entrance::Entrance;
use crate::link::Link;
use crate::message::FromHost;
use crate::tunnels::Tunnels;

/// Clones share them. They outlast a session, so a turn goes on when its window has been restarted.
#[derive(Clone)]
pub(super) struct Relays(Arc<Mutex<State>>);

struct State {
    entrance: Entrance,
    /// By a server's host and port.
    sockets: HashMap<String, PathBuf>,
    /// The one that lent last comes last.
    lenders: Vec<Lender>,
    tunnels_made: u64,
}

/// The way to one window.
struct Lender {
    link: Arc<Link>,
    tunnels: Tunnels,
    servers: BTreeSet<String>,
    is_connected: bool,
}

impl State {
    /// A turn must not wait for a window that is away while another one has its model. It then tries again.
    fn leave_absent_lenders(&self) {
        let (present, absent): (Vec<_>, Vec<_>) = self.lenders.iter().partition(|lender| lender.is_connected);
        for lender in absent {
            if present.iter().any(|other| !other.servers.is_disjoint(&lender.servers)) {
                lender.tunnels.close_all();
            }
        }
    }
}

impl Relays {
    pub fn new(entrance: Entrance) -> Self {
        let state = State { entrance, sockets: HashMap::new(), lenders: Vec::new(), tunnels_made: 0 };
        Self(Arc::new(Mutex::new(state)))
    }

    /// Gives a socket to each account that needs one.
    pub fn attach(&self, loan: &mut Loan, link: &Arc<Link>, tunnels: &Tunnels) {
        let mut state = self.0.lock();
        let mut servers = BTreeSet::new();
        for account in loan.accounts.values_mut() {
            let Some(server) = account.own_server() else { continue };
            let next = state.entrance.file(&format!("model-{}", state.sockets.len()));
            let socket = state.sockets.entry(server.clone()).or_insert_with(|| self.listen(next, server.clone()));
            account.relay = Some(socket.clone());
            servers.insert(server);
        }
        state.lenders.retain(|lender| !Arc::ptr_eq(&lender.link, link));
        state.lenders.push(Lender { link: link.clone(), tunnels: tunnels.clone(), servers, is_connected: true });
        state.leave_absent_lenders();
    }

    pub fn set_connected(&self, link: &Arc<Link>, is_connected: bool) {
        let mut state = self.0.lock();
        for lender in state.lenders.iter_mut().filter(|lender| Arc::ptr_eq(&lender.link, link)) {
            lender.is_connected = is_connected;
        }
        state.leave_absent_lenders();
    }

    pub fn forget(&self, gone: &Arc<Link>) {
        self.0.lock().lenders.retain(|lender| !Arc::ptr_eq(&lender.link, gone));
    }

    pub fn close(&self) {
        for socket in self.0.lock().sockets.values() {
            let _ = fs::remove_file(socket);
        }
    }

    /// If it can't listen, the model's requests fail. They never go to that port on the host instead.
    fn listen(&self, socket: PathBuf, server: String) -> PathBuf {
        let _ = fs::remove_file(&socket);
        match UnixListener::bind(&socket) {
            Ok(listener) => drop(tokio::spawn(self.clone().accept_all(listener, server))),
            Err(error) => tracing::warn!(%error, "no socket for a lent model"),
        }
        socket
    }

    async fn accept_all(self, listener: UnixListener, server: String) {
        while let Ok((stream, _)) = listener.accept().await {
            let mut state = self.0.lock();
            state.tunnels_made += 1;
            let tunnel = state.tunnels_made * 2 + 1;
            let lenders = state.lenders.iter().filter(|lender| lender.servers.contains(&server));
            if let Some(Lender { link, tunnels, .. }) = lenders.max_by_key(|lender| lender.is_connected) {
                let announce = || link.send(FromHost::ToModel { tunnel, server: server.clone() });
                tunnels.open(tunnel, ready(Ok(stream)), announce);
            }
        }
    }
}
