//! One window's time with this host, over any number of connections.

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use belay_base::{Error, Result, new_id};
use belay_engine::{Engine, lending};
use belay_protocol::Updates;
use parking_lot::Mutex;
use serde_json::value::to_raw_value;
use tokio::io::{AsyncBufRead, AsyncWrite, AsyncWriteExt};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use super::asks::Asks;
use super::relays::Relays;
use crate::link::{Link, line_of};
use crate::message::{FromHost, FromWindow, Greeting};
use crate::tunnels::Tunnels;

/// After this long, or with so much waiting for it, a window has to load its chats anew.
const PATIENCE: Duration = Duration::from_secs(3 * 60 * 60);
const MAX_BACKLOG_BYTES: usize = 256_000_000;
/// Events within this go out together.
const BATCH_INTERVAL: Duration = Duration::from_millis(20);

pub(super) struct Session {
    pub id: String,
    engine: Engine,
    link: Arc<Link>,
    asks: Arc<Asks>,
    tunnels: Tunnels,
    relays: Relays,
    work: TaskTracker,
    watch: Mutex<Option<AbortOnDropHandle<Result<()>>>>,
    ended: CancellationToken,
    /// Cancelled by the next connection, which the window may make before this end has noticed a break.
    latest: Mutex<CancellationToken>,
    carrying: tokio::sync::Mutex<()>,
}

impl Session {
    pub fn start(engine: &Engine, relays: Relays, work: TaskTracker) -> Arc<Self> {
        let (link, ended) = (Arc::new(Link::default()), CancellationToken::new());
        let tunnels_link = link.clone();
        let session = Arc::new(Self {
            id: new_id(),
            engine: engine.clone(),
            asks: Arc::new(Asks::new(engine)),
            tunnels: Tunnels::new(move |tunnel, flow| tunnels_link.send(FromHost::Tunnel { tunnel, flow })),
            link,
            relays,
            work,
            watch: Mutex::default(),
            ended,
            latest: Mutex::default(),
            carrying: tokio::sync::Mutex::default(),
        });
        tokio::spawn(session.clone().live(Updates::of(engine)));
        session
    }

    pub fn has_ended(&self) -> bool {
        self.ended.is_cancelled()
    }

    pub async fn carry(
        self: Arc<Self>,
        they_received: u64,
        input: impl AsyncBufRead + Unpin,
        mut output: impl AsyncWrite + Unpin,
    ) -> io::Result<()> {
        let replaced = self.ended.child_token();
        std::mem::replace(&mut *self.latest.lock(), replaced.clone()).cancel();
        let talk = async {
            let _alone = self.carrying.lock().await;
            let greeting = Greeting { session: Some(self.id.clone()), received: self.link.received() };
            if let Err(error) = output.write_all(&line_of(&greeting)).await {
                return error;
            }
            self.relays.set_connected(&self.link, true);
            let error = self.link.carry(they_received, input, output, |message| self.receive(message)).await;
            self.relays.set_connected(&self.link, false);
            error
        };
        let Some(error) = replaced.run_until_cancelled(talk).await else { return Ok(()) };
        if error.kind() == ErrorKind::InvalidData {
            tracing::warn!("a window sent what makes no sense");
            self.ended.cancel();
        }
        let ended = self.ended.clone();
        tokio::spawn(async move {
            if replaced.run_until_cancelled(sleep(PATIENCE)).await.is_some() {
                ended.cancel();
            }
        });
        Err(error)
    }

    async fn live(self: Arc<Self>, mut updates: Updates) {
        let pass_on = async {
            while let Some(batch) = updates.next_batch().await
                && self.link.unconfirmed_bytes() < MAX_BACKLOG_BYTES
                && let Ok(batch) = batch.iter().map(to_raw_value).collect()
            {
                self.link.send(FromHost::Updates(batch));
                sleep(BATCH_INTERVAL).await;
            }
        };
        self.ended.run_until_cancelled(pass_on).await;
        self.ended.cancel();
        self.relays.forget(&self.link);
        self.tunnels.close_all();
    }

    fn receive(&self, message: FromWindow) {
        match message {
            FromWindow::Ask { id, ask } => {
                let (asks, link) = (self.asks.clone(), self.link.clone());
                self.work.spawn(async move {
                    // In a task of its own, so that even a crash gets an answer.
                    let reply = tokio::spawn(async move { asks.answer(ask).await }).await;
                    let reply = reply.unwrap_or_else(|crash| Err(Error::internal(crash)));
                    let reply = reply.and_then(|value| to_raw_value(&value).map_err(Error::internal));
                    link.send(FromHost::Answer { id, reply });
                });
            }
            FromWindow::Loan(mut loan) => {
                self.relays.attach(&mut loan, &self.link, &self.tunnels);
                lending::borrow(&self.engine, *loan);
            }
            FromWindow::Watch { arguments } => {
                let (asks, link) = (self.asks.clone(), self.link.clone());
                let watch = tokio::spawn(async move { asks.watch(&arguments, &link).await });
                *self.watch.lock() = Some(AbortOnDropHandle::new(watch));
            }
            FromWindow::ToJob { tunnel, arguments } => {
                self.tunnels.open(tunnel, self.asks.clone().connect_to_job(arguments), || ());
            }
            FromWindow::Tunnel { tunnel, flow } => self.tunnels.receive(tunnel, flow),
            FromWindow::Goodbye => self.ended.cancel(),
        }
    }
}
