//! The process that holds a host's engine. It outlives each connection, and ends when nothing needs it.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use belay_base::{Error, Result, blocking};
use belay_engine::{ChatStatus, Engine};
use belay_storage::Lock;
use parking_lot::Mutex;
use tokio::io::BufReader;
use tokio::net::{UnixListener, UnixStream};
use tokio::time::sleep;
use tokio_util::task::TaskTracker;

use super::entrance::Entrance;
use super::relays::Relays;
use super::session::Session;
use crate::link::read_json;
use crate::message::Greeting;

/// The one before it may still be stopping its jobs.
const LOCK_LIMIT: Duration = Duration::from_secs(30);
const LOOK: Duration = Duration::from_secs(3);

struct Daemon {
    engine: Engine,
    relays: Relays,
    sessions: Mutex<HashMap<String, Arc<Session>>>,
    /// Connections, and requests that are being answered.
    work: TaskTracker,
}

/// Returns when no window is expected back and nothing runs, or on `interrupt`. By then the engine is shut down.
pub async fn daemon(engine: &Engine, interrupt: impl Future<Output = ()>) -> Result<()> {
    // It leaves the login's session, whose end would hang it up. That fails only if it leads a group already.
    let _ = rustix::process::setsid();
    let entrance = Entrance::enter(engine)?;
    let (socket, pid, lock) = (entrance.file("socket"), entrance.file("pid"), entrance.file("lock"));
    let _only_one = blocking(move || Lock::wait(&lock, LOCK_LIMIT)).await?;
    let _ = fs::remove_file(&socket);
    fs::write(&pid, std::process::id().to_string()).map_err(|error| Error::io(pid.display(), &error))?;
    let listener = UnixListener::bind(&socket).map_err(|error| Error::io(socket.display(), &error))?;
    let daemon = Arc::new(Daemon {
        engine: engine.clone(),
        relays: Relays::new(entrance),
        sessions: Mutex::default(),
        work: TaskTracker::new(),
    });
    tokio::select! {
        () = daemon.accept_all(listener) => {}
        () = daemon.needless() => {}
        () = interrupt => {}
    }
    let _ = fs::remove_file(socket);
    engine.shut_down().await;
    daemon.relays.close();
    let _ = fs::remove_file(pid);
    Ok(())
}

impl Daemon {
    async fn accept_all(self: &Arc<Self>, listener: UnixListener) {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => drop(self.work.spawn(self.clone().serve(stream))),
                Err(_) => sleep(LOOK).await,
            }
        }
    }

    async fn serve(self: Arc<Self>, stream: UnixStream) -> io::Result<()> {
        let (input, output) = stream.into_split();
        let mut input = BufReader::new(input);
        let Greeting { session, received } = read_json(&mut input).await?;
        let known = session.and_then(|id| self.sessions.lock().get(&id).cloned());
        let (session, received) = match known.filter(|session| !session.has_ended()) {
            Some(session) => (session, received),
            None => (Session::start(&self.engine, self.relays.clone(), self.work.clone()), 0),
        };
        self.sessions.lock().insert(session.id.clone(), session.clone());
        session.carry(received, input, output).await
    }

    async fn needless(&self) {
        loop {
            sleep(LOOK).await;
            self.sessions.lock().retain(|_, session| !session.has_ended());
            if self.is_alone() && !self.is_busy().await && self.is_alone() {
                return;
            }
        }
    }

    fn is_alone(&self) -> bool {
        self.work.is_empty() && self.sessions.lock().is_empty()
    }

    /// A chat that waits for an approval counts.
    async fn is_busy(&self) -> bool {
        let engine = self.engine.clone();
        let look = move || {
            let has_turns = engine.active_chats()?.iter().any(|chat| chat.status != ChatStatus::Idle);
            Ok(has_turns || engine.has_running_jobs() || engine.has_busy_terminals())
        };
        blocking(look).await.unwrap_or(true)
    }
}
