//! One host that is in use: keeping it connected, and asking it.

use std::io::ErrorKind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use belay_base::{Error, ErrorCode, Result};
use belay_engine::lending::Loan;
use belay_protocol::{HostPhase, Reply};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::io::AsyncWriteExt;
use tokio::sync::{Notify, broadcast};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::board::{Board, Status};
use super::context::Context;
use super::loans::Loans;
use super::names::Names;
use super::session::{Session, parse};
use super::start::start;
use super::transport::Transport;
use crate::address::HostName;
use crate::link::{line_of, read_json};
use crate::message::{Ask, FromHost, FromWindow, Greeting};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// How long a new request waits for a broken connection to come back.
const GRACE: Duration = Duration::from_secs(10);
const FAREWELL: Duration = Duration::from_secs(1);

pub(super) struct Host {
    /// As an address without a path.
    pub label: String,
    pub status: Status,
    pub files_changed: Arc<Notify>,
    /// The folder that the host keeps open for this window.
    pub shown: Mutex<Option<String>>,
    name: HostName,
    context: Arc<Context>,
    session: Mutex<Option<Arc<Session>>>,
    has_had_session: AtomicBool,
    /// Set while the task that keeps it connected runs. Cancelling stops that.
    keeper: Mutex<Option<CancellationToken>>,
    /// Of each attempt to connect.
    outcomes: broadcast::Sender<Result<()>>,
    retry: Notify,
    /// Loans go out in the order in which they were made.
    lending: tokio::sync::Mutex<()>,
}

impl Host {
    pub fn new(name: HostName, context: Arc<Context>, board: &Board) -> Self {
        let label = name.to_string();
        let status = Status::new(board, label.clone(), context.memory.get().lent_to(&label));
        let (files_changed, shown, session, has_had_session, keeper, retry, lending) = Default::default();
        let outcomes = broadcast::Sender::new(1);
        Self {
            label,
            status,
            files_changed,
            shown,
            name,
            context,
            session,
            has_had_session,
            keeper,
            outcomes,
            retry,
            lending,
        }
    }

    pub fn is_connected(&self) -> bool {
        self.status.get().phase == HostPhase::Connected
    }

    /// Tries now, and waits for the outcome.
    pub async fn connect(self: &Arc<Self>) -> Result<()> {
        let mut outcomes = self.outcomes.subscribe();
        if self.is_connected() {
            return Ok(());
        }
        self.keeper.lock().get_or_insert_with(|| {
            let stop = CancellationToken::new();
            self.status.set_phase(HostPhase::Connecting, None);
            tokio::spawn(self.clone().keep(stop.clone()));
            stop
        });
        self.retry.notify_waiters();
        loop {
            if let Ok(outcome) = outcomes.recv().await {
                return outcome;
            }
        }
    }

    /// Its turns go on, with their keys unless `takes_back`.
    pub async fn disconnect(&self, takes_back: bool) {
        let Some(stop) = self.keeper.lock().clone() else { return };
        let session = self.session.lock().take();
        let has_ended = || self.status.wait_for(|status| status.phase == HostPhase::Disconnected);
        if let Some(session) = session.as_ref().filter(|_| self.is_connected()) {
            if takes_back {
                session.link.send(FromWindow::Loan(Box::<Loan>::default()));
            }
            session.link.send(FromWindow::Goodbye);
            let _ = timeout(FAREWELL, has_ended()).await;
        }
        stop.cancel();
        has_ended().await;
        session.inspect(|session| session.end());
    }

    /// Fails if the connection is down and does not come back soon. Nothing was sent then.
    pub async fn session(&self) -> Result<Arc<Session>> {
        let _ = timeout(GRACE, self.settled()).await;
        let session = self.session.lock().clone().filter(|_| self.is_connected());
        session.ok_or_else(|| not_connected(&self.label))
    }

    /// Waits until it is connected, or has given up.
    pub async fn settled(&self) {
        self.status.wait_for(|status| matches!(status.phase, HostPhase::Connected | HostPhase::Disconnected)).await;
    }

    /// Arguments and reply have the window's names.
    pub async fn request(&self, name: &str, mut arguments: Value) -> Reply {
        self.names().out_of(&mut arguments);
        let mut reply = self.session().await?.ask(Ask::Request { name: name.into(), arguments }).await?;
        self.names().in_reply(name, &mut reply);
        Ok(reply)
    }

    /// For a request that may use a model.
    pub async fn request_with_loan(&self, name: &str, arguments: Value) -> Reply {
        self.session().await?;
        let lending = self.lending.lock().await;
        self.loans().settle(&arguments).await?;
        self.loans().send(&*self.session().await?).await?;
        drop(lending);
        self.loans().reconsider(self.request(name, arguments).await)
    }

    /// Asks the user nothing. A mistake in the settings is told with the next message.
    pub async fn renew_loan(&self) {
        let _lending = self.lending.lock().await;
        let session = self.session.lock().clone();
        if let Some(session) = session {
            let _ = self.loans().send(&session).await;
        }
    }

    /// With the arguments of `fs_watch`. It holds for the session.
    pub fn watch(&self, mut arguments: Value) {
        self.names().out_of(&mut arguments);
        if let Some(session) = &*self.session.lock() {
            session.link.send(FromWindow::Watch { arguments });
        }
    }

    pub fn names(&self) -> Names<'_> {
        Names(&self.label)
    }

    fn loans(&self) -> Loans<'_> {
        Loans { context: &self.context, host: &self.label, status: &self.status }
    }

    async fn keep(self: Arc<Self>, stop: CancellationToken) {
        let failure = stop.run_until_cancelled(self.stay_connected()).await.flatten();
        // What it still held would else be sent much later, though its sender was told of a failure.
        self.session.lock().take().inspect(|session| session.end());
        let mut keeper = self.keeper.lock();
        *keeper = None;
        self.status.set_phase(HostPhase::Disconnected, failure.as_ref().map(|error| error.message.clone()));
        let stopped = || Error::new(ErrorCode::Cancelled, format!("You disconnected from {}.", self.label));
        let _ = self.outcomes.send(Err(failure.unwrap_or_else(stopped)));
    }

    /// Gives the failure that only the user can mend, or None after a goodbye.
    async fn stay_connected(self: &Arc<Self>) -> Option<Error> {
        let mut pause = FIRST_PAUSE;
        loop {
            let began = tokio::time::Instant::now();
            let error = match start(&self.context, &self.name, &self.status).await {
                Ok(transport) => self.talk(transport).await?,
                Err(error) => error,
            };
            if error.code != ErrorCode::HostAway || self.session.lock().is_none() {
                return Some(error);
            }
            self.status.set_phase(HostPhase::Reconnecting, Some(error.message.clone()));
            let _ = self.outcomes.send(Err(error));
            pause = if began.elapsed() > LONGEST_PAUSE { FIRST_PAUSE } else { LONGEST_PAUSE.min(pause * 2) };
            let _ = timeout(pause, self.retry.notified()).await;
        }
    }

    /// Until the connection ends.
    async fn talk(self: &Arc<Self>, mut transport: Transport) -> Option<Error> {
        let cause = match self.greet(&mut transport).await {
            Ok((session, they_received)) => {
                self.status.set_phase(HostPhase::Connected, None);
                let _ = self.outcomes.send(Ok(()));
                let deliver = |message| self.deliver(&session, message);
                let cause =
                    session.link.carry(they_received, &mut transport.input, &mut transport.output, deliver).await;
                self.session.lock().as_ref()?;
                self.status.set_phase(HostPhase::Reconnecting, None);
                cause
            }
            Err(cause) => cause,
        };
        let code = if cause.kind() == ErrorKind::InvalidData { ErrorCode::Io } else { ErrorCode::HostAway };
        let message = format!("The connection to {} broke: {cause}.\n{}", self.label, transport.end().await);
        Some(Error::new(code, message.trim_end()))
    }

    async fn greet(self: &Arc<Self>, transport: &mut Transport) -> std::io::Result<(Arc<Session>, u64)> {
        let old = self.session.lock().clone();
        let received = old.as_ref().map_or(0, |old| old.link.received());
        let greeting = Greeting { session: old.as_ref().map(|old| old.id.clone()), received };
        transport.output.write_all(&line_of(&greeting)).await?;
        transport.output.flush().await?;
        let answer: Greeting = read_json(&mut transport.input).await?;
        if let Some(old) = old {
            if answer.session == greeting.session {
                return Ok((old, answer.received));
            }
            old.end();
        }
        let session = Arc::new(Session::new(answer.session.unwrap_or_default(), self.files_changed.clone()));
        *self.session.lock() = Some(session.clone());
        if let Some(path) = self.shown.lock().clone() {
            drop(session.ask(Ask::Show { path }));
        }
        if self.has_had_session.swap(true, Ordering::Relaxed) {
            self.status.change(|status| status.restarts += 1);
        }
        let host = self.clone();
        tokio::spawn(async move { host.renew_loan().await });
        Ok((session, 0))
    }

    fn deliver(&self, session: &Session, message: FromHost) {
        for update in session.receive(message) {
            let mut update = parse(&update).unwrap_or_default();
            if self.names().in_update(&mut update) {
                self.context.publish(update);
            } else {
                self.status.change(|status| status.restarts += 1);
            }
        }
    }
}

pub(super) fn not_connected(host: &str) -> Error {
    Error::new(ErrorCode::HostAway, format!("{host} is not connected, so this was not sent. Try again when it is."))
}
