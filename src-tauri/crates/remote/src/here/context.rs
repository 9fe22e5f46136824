//! What all hosts of one window share.

use std::path::PathBuf;

use belay_engine::Engine;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::mpsc;

use super::memory::Memory;

/// From the window's folder: in a build, and in a package.
const STATIC_PROGRAMS: [&str; 2] = ["belay-static", "../lib/belay/belay-static"];
const MAX_BACKLOG: usize = 250_000;
const MAX_BATCH: usize = 1_000;

pub struct Programs {
    /// `ssh` starts it for each prompt. It must call [`crate::answer_for_ssh`] first of all.
    pub askpass: PathBuf,
    /// The `belay` to send to a host that has none. It may be missing.
    pub belay: PathBuf,
}

impl Programs {
    /// Those that came with the window's program. A static `belay` is preferred, since it needs no library on the host.
    pub fn beside(window: PathBuf) -> Self {
        let static_builds = STATIC_PROGRAMS.map(|path| window.with_file_name(path));
        let belay = static_builds.into_iter().find(|path| path.is_file()).unwrap_or(window.with_file_name("belay"));
        Self { askpass: window, belay }
    }
}

pub(super) struct Context {
    pub engine: Engine,
    pub programs: Programs,
    pub memory: Memory,
    pub subscriber: Mutex<Option<mpsc::Sender<Value>>>,
}

/// The `Update`s of all hosts, with the names that the window has for their chats and folders.
pub struct RemoteUpdates(mpsc::Receiver<Value>);

impl Context {
    /// Replaces the earlier subscriber.
    pub fn subscribe(&self) -> RemoteUpdates {
        let (sender, receiver) = mpsc::channel(MAX_BACKLOG);
        *self.subscriber.lock() = Some(sender);
        RemoteUpdates(receiver)
    }

    pub fn publish(&self, update: Value) {
        self.subscriber.lock().take_if(|subscriber| subscriber.try_send(update).is_err());
    }
}

impl RemoteUpdates {
    /// Waits for one, then gives all that are ready. None once this subscriber has fallen too far behind.
    pub async fn next_batch(&mut self) -> Option<Vec<Value>> {
        let mut batch = Vec::new();
        (self.0.recv_many(&mut batch, MAX_BATCH).await > 0).then_some(batch)
    }
}
