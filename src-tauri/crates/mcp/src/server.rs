//! One server, from its start to its end.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use belay_base::Notice;
use futures_util::FutureExt;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep, timeout_at};
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::connect::{Dial, Trouble, cause, refusal};
use crate::link::{ConnectionTask, Link};
use crate::listener::Listener;
use crate::log::Log;
use crate::oauth::{Account, SignIn};
use crate::stdio::Process;
use crate::{Catalogue, Host, ServerConfig};

/// Keeps a server that announces changes without end from taking a core.
const BETWEEN_FETCHES: Duration = Duration::from_millis(100);
/// A server that dies more often than this within `RESTARTS_COUNT_FOR` stays off.
const MAX_RESTARTS: usize = 3;
const RESTARTS_COUNT_FOR: Duration = Duration::from_secs(600);
/// Proxies close idle streams, so the end of a remote connection that lasted this long is not counted.
const SOUND_CONNECTION: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum McpState {
    Disabled,
    Starting,
    Ready,
    NeedsSignIn,
    /// The user has yet to agree in the browser.
    SigningIn,
    Failed,
}

pub struct Server {
    pub name: String,
    pub config: ServerConfig,
    pub(crate) stop: CancellationToken,
    /// Cancelled once nothing of this run is left.
    pub(crate) ended: CancellationToken,
    /// When it was started again, and why.
    restarts: Mutex<Vec<(Instant, String)>>,
    status: watch::Sender<Status>,
    log: Log,
}

enum Status {
    Off,
    Starting,
    SigningIn,
    Ready(Arc<Catalogue>),
    Lost(Trouble),
}

impl Server {
    pub(crate) fn new(name: String, config: ServerConfig, signs_in: bool, stop: CancellationToken) -> Self {
        let status = match signs_in {
            _ if config.disabled || stop.is_cancelled() => Status::Off,
            true => Status::SigningIn,
            false => Status::Starting,
        };
        let (ended, restarts, log) = Default::default();
        Self { name, config, stop, ended, restarts, status: watch::Sender::new(status), log }
    }

    pub fn state(&self) -> McpState {
        match *self.status.borrow() {
            Status::Off => McpState::Disabled,
            Status::Starting => McpState::Starting,
            Status::SigningIn => McpState::SigningIn,
            Status::Ready(_) => McpState::Ready,
            Status::Lost(Trouble::NeedsSignIn { .. }) => McpState::NeedsSignIn,
            Status::Lost(Trouble::Failed(_)) => McpState::Failed,
        }
    }

    /// None unless it is ready.
    pub fn catalogue(&self) -> Option<Arc<Catalogue>> {
        if let Status::Ready(catalogue) = &*self.status.borrow() { Some(catalogue.clone()) } else { None }
    }

    /// Why it can't be used.
    pub fn problem(&self) -> Option<Notice> {
        let server = self.name.clone();
        Some(match &*self.status.borrow() {
            Status::Off | Status::Starting | Status::Ready(_) => return None,
            Status::SigningIn => Notice::McpSigningIn { server },
            Status::Lost(Trouble::Failed(cause)) => Notice::McpUnavailable { server, cause: cause.clone() },
            Status::Lost(Trouble::NeedsSignIn { failure: None, .. }) => Notice::McpNeedsSignIn { server },
            Status::Lost(Trouble::NeedsSignIn { failure: Some(cause), .. }) => {
                Notice::McpSignInFailed { server, cause: cause.clone() }
            }
        })
    }

    pub(crate) fn last_restart(&self) -> Option<Notice> {
        let (at, cause) = self.restarts.lock().last()?.clone();
        (at.elapsed() < RESTARTS_COUNT_FOR).then(|| Notice::McpRestarted { server: self.name.clone(), cause })
    }

    pub fn log(&self) -> Vec<String> {
        self.log.lines()
    }

    /// Where the vault holds its tokens, if it is ready and could have any.
    pub fn token_label(&self) -> Option<String> {
        Account::label(&self.name, &self.catalogue()?.link.config)
    }

    pub(crate) fn challenge(&self) -> Option<String> {
        if let Status::Lost(Trouble::NeedsSignIn { challenge, .. }) = &*self.status.borrow() {
            challenge.clone()
        } else {
            None
        }
    }

    pub(crate) async fn settled(&self) {
        let _ = self.status.subscribe().wait_for(|status| !matches!(status, Status::Starting)).await;
    }

    pub(crate) async fn run(&self, host: &Host, mut sign_in: Option<SignIn>) {
        let _ended = self.ended.drop_guard_ref();
        while matches!(self.state(), McpState::Starting | McpState::SigningIn) {
            self.run_once(host, sign_in.take()).await;
        }
    }

    /// Only one that had been ready is started again. Any other would fail as it just did.
    fn status_after(&self, trouble: Trouble, lasted: Duration) -> Status {
        let was_sound = self.config.address().is_some() && lasted >= SOUND_CONNECTION;
        let mut restarts = self.restarts.lock();
        restarts.retain(|(at, _)| at.elapsed() < RESTARTS_COUNT_FOR);
        match trouble {
            Trouble::Failed(_) if self.state() == McpState::Ready && was_sound => Status::Starting,
            Trouble::Failed(cause) if self.state() == McpState::Ready && restarts.len() < MAX_RESTARTS => {
                self.log.add(&format!("Belay starts it again: {cause}"));
                restarts.push((Instant::now(), cause));
                Status::Starting
            }
            trouble => Status::Lost(trouble),
        }
    }

    async fn run_once(&self, host: &Host, sign_in: Option<SignIn>) {
        let (mut process, mut session, lost) = (None, None, CancellationToken::new());
        let started = Instant::now();
        let serving = self.serve(host, sign_in, &mut process, &mut session, &lost);
        let outcome = self.stop.run_until_cancelled(std::panic::AssertUnwindSafe(serving).catch_unwind()).await;
        self.status.send_replace(match outcome {
            Some(Ok(Err(trouble))) => self.status_after(trouble, started.elapsed()),
            Some(Err(_)) => Status::Lost(Trouble::Failed("Belay hit a bug. Restart the server.".into())),
            None => Status::Off,
        });
        lost.cancel();
        if let Some(session) = session {
            session.close().await;
        }
        if let Some(process) = process {
            process.stop().await;
        }
    }

    /// What it opens goes into `process` and `session`, for the caller to close.
    async fn serve(
        &self,
        host: &Host,
        sign_in: Option<SignIn>,
        process: &mut Option<Process>,
        session: &mut Option<ConnectionTask>,
        lost: &CancellationToken,
    ) -> Result<std::convert::Infallible, Trouble> {
        if let Some(sign_in) = sign_in {
            sign_in.finish().await?;
            self.status.send_replace(Status::Starting);
        }
        self.config.check().map_err(|mistake| format!("{mistake}. Correct its entry."))?;
        let config = self.config.expanded(host).await?;
        let (deadline, seconds) = (Instant::now() + config.start_limit(), config.start_limit().as_secs_f64());
        let silent = |_| format!("it gave no answer in {seconds} s. Check its log, or raise its `startTimeout`.");
        let listener = Listener::new(&self.name, &host.root, self.log.clone());
        let dial = Dial { name: &self.name, config: &config, host, listener: &listener };
        let service = timeout_at(deadline, dial.connect(process)).await.map_err(silent)??;

        let (refusals, mut refused) = mpsc::channel(1);
        let (server, peer, lost) = (self.name.clone(), service.peer().clone(), lost.clone());
        let link = Arc::new(Link { server, config, peer, listener, refusals, lost });
        let closed = session.insert(ConnectionTask::watch(service)).closed.clone();
        tokio::select! {
            biased;
            () = closed.cancelled() => {}
            () = async { if let Some(process) = process { process.exited().await } else { pending().await } } => {}
            Some(trouble) = refused.recv() => return Err(trouble),
            trouble = self.follow(&link, deadline) => return Err(trouble),
            () = link.subscribe().then(|()| pending()) => {}
        }
        Err(match process {
            Some(process) => process.last_words().await.into(),
            None => Trouble::Failed("the connection closed. Check that it is running.".into()),
        })
    }

    /// Keeps the catalogue as the server has it. Returns only if there is no first one.
    async fn follow(&self, link: &Arc<Link>, mut deadline: Instant) -> Trouble {
        let mut changes = link.listener.changes.subscribe();
        loop {
            let announced = changes.borrow().announced;
            match Catalogue::fetch(link, deadline).await {
                Ok(catalogue) => drop(self.status.send_replace(Status::Ready(Arc::new(catalogue)))),
                Err(error) if self.state() == McpState::Ready => {
                    self.log.add(&format!("Its changed tools could not be listed: {}.", cause(&error)));
                }
                Err(error) => {
                    // A server that died is better explained by its exit, which the caller is about to see.
                    sleep(BETWEEN_FETCHES).await;
                    let cause = cause(&error);
                    let failed = format!("its tools could not be listed: {cause}. Check its log, then restart it.");
                    return refusal(&link.config, error.auth_challenge(), &cause).unwrap_or(failed.into());
                }
            }
            link.listener.changes.send_modify(|changes| changes.fetched = announced);
            sleep(BETWEEN_FETCHES).await;
            let _ = changes.wait_for(|changes| changes.announced > announced).await;
            deadline = Instant::now() + link.config.start_limit();
        }
    }
}
