//! Unix sockets that lead to the model servers on a window's machine. A port would be open to every user of the host.

use std::collections::HashMap;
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
    /// The way to the window that last lent each server.
    lenders: HashMap<String, (Arc<Link>, Tunnels)>,
    tunnels_made: u64,
}

impl Relays {
    pub fn new(entrance: Entrance) -> Self {
        let state = State { entrance, sockets: HashMap::new(), lenders: HashMap::new(), tunnels_made: 0 };
        Self(Arc::new(Mutex::new(state)))
    }

    /// Gives a socket to each account that needs one.
    pub fn attach(&self, loan: &mut Loan, link: &Arc<Link>, tunnels: &Tunnels) {
        let mut state = self.0.lock();
        for account in loan.accounts.values_mut() {
            let Some(server) = account.own_server() else { continue };
            let next = state.entrance.file(&format!("model-{}", state.sockets.len()));
            let socket = state.sockets.entry(server.clone()).or_insert_with(|| self.listen(next, server.clone()));
            account.relay = Some(socket.clone());
            state.lenders.insert(server, (link.clone(), tunnels.clone()));
        }
    }

    pub fn forget(&self, gone: &Arc<Link>) {
        self.0.lock().lenders.retain(|_, (link, _)| !Arc::ptr_eq(link, gone));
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
            if let Some((link, tunnels)) = state.lenders.get(&server) {
                let announce = || link.send(FromHost::ToModel { tunnel, server: server.clone() });
                tunnels.open(tunnel, ready(Ok(stream)), announce);
            }
        }
    }
}
