//! All chats of a home, and the turns that this process runs in them.

use std::path::Path;
use std::sync::Arc;

use belay_base::{ChatId, Error, ErrorCode, Notice, Result, blocking, new_id};
use belay_llm::Part;
use belay_tools::Registry;
use futures_util::future::{BoxFuture, join_all};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::branches::{ChatBranch, TurnTree};
use crate::bus::{Bus, ChatStatus};
use crate::checkout::Checkout;
use crate::event::{EntryId, Event, Finish};
use crate::first_times::FirstTimes;
use crate::hooks::Sessions;
use crate::job_news;
use crate::log::{Queue, Store, Writer};
use crate::opening::Opening;
use crate::pages::{Transcript, transcript};
use crate::policy::Mode;
use crate::rewind::{Idle, Turns};
use crate::session_end::end_session;
use crate::turn::Turn;
use crate::turn_context::{TurnContext, TurnOptions};

/// Reads the configuration anew, for a turn that a queued message opens.
pub type NextOptions = Box<dyn Fn() -> BoxFuture<'static, Result<TurnOptions>> + Send + Sync>;

/// The methods that are not async block, other than `stop` and `runs_in`.
pub struct Chats {
    pub store: Arc<Store>,
    pub bus: Arc<Bus>,
    tools: Arc<Registry>,
    first_times: Arc<FirstTimes>,
    sessions: Arc<Sessions>,
    runs: Mutex<Vec<Arc<Run>>>,
    /// The turns that were last read, with their chat and its head. A window asks for them once for each turn in sight.
    last_read: Mutex<Option<(ChatId, Option<EntryId>, Turns)>>,
}

/// A turn, and those that the chat's queue opens after it.
struct Run {
    chat_id: ChatId,
    checkout: Arc<Checkout>,
    cancel: CancellationToken,
    ended: CancellationToken,
}

/// Lists a run for as long as it lives.
struct ListedRun {
    chats: Arc<Chats>,
    run: Arc<Run>,
}

impl Chats {
    pub fn open(home: &Path) -> Result<Self> {
        let (bus, first_times, runs, last_read) = Default::default();
        Ok(Self {
            store: Store::open(home)?.into(),
            tools: Registry::built_in().into(),
            bus,
            first_times,
            sessions: Sessions::new(home).into(),
            runs,
            last_read,
        })
    }

    /// Logs the opening, and lets the turn run on the Tokio runtime. Without `next`, the queue waits for the user.
    pub fn start(
        self: &Arc<Self>,
        chat_id: &ChatId,
        checkout: Arc<Checkout>,
        opening: Opening,
        options: TurnOptions,
        next: Option<NextOptions>,
    ) -> Result<()> {
        let (cancel, ended) = Default::default();
        let run = Arc::new(Run { chat_id: chat_id.clone(), checkout, cancel, ended });
        // Listed before the first event, so that a Stop which answers that event finds the turn.
        self.runs.lock().push(run.clone());
        let listed = ListedRun { chats: self.clone(), run };
        if let Some(turn) = self.open_turn(&listed.run, opening, options)? {
            tokio::spawn(listed.follow_queue(turn, next));
        }
        Ok(())
    }

    /// Keeps a message for the running turn's next step if it `steers`, and else for a turn after it. Gives its id.
    pub fn enqueue(&self, chat_id: &ChatId, text: &str, images: &[Part], steers: bool) -> Result<String> {
        self.park_after_a_kill(chat_id)?;
        self.queue(chat_id).add(text, images, steers)
    }

    /// False if the message has left the queue already.
    pub fn dequeue(&self, chat_id: &ChatId, id: &str) -> Result<bool> {
        self.queue(chat_id).remove(id)
    }

    /// The message `id`, or without one all.
    pub fn unpark(&self, chat_id: &ChatId, id: Option<&str>) -> Result<()> {
        self.park_after_a_kill(chat_id)?;
        self.queue(chat_id).unpark(id)
    }

    pub fn park(&self, chat_id: &ChatId) -> Result<()> {
        self.queue(chat_id).park()
    }

    pub fn runs_in(&self, checkout: &Arc<Checkout>) -> bool {
        let runs = self.runs_where(|run| Arc::ptr_eq(&run.checkout, checkout));
        runs.iter().any(|run| self.bus.status(&run.chat_id) != ChatStatus::Idle)
    }

    pub fn stop(&self, chat_id: &ChatId) {
        self.runs_where(|run| run.chat_id == *chat_id).iter().for_each(|run| run.cancel.cancel());
    }

    /// Stops the turns of one chat or of all, and waits until each has logged its end.
    pub async fn stop_and_wait(&self, chat_id: Option<&ChatId>) {
        let runs = self.runs_where(|run| chat_id.is_none_or(|id| run.chat_id == *id));
        runs.iter().for_each(|run| run.cancel.cancel());
        for run in runs {
            run.ended.cancelled().await;
        }
    }

    /// For when Belay quits, once no turn runs.
    pub async fn end_sessions(&self) {
        join_all(self.sessions.take_all().into_iter().map(|(chat_id, session)| end_session(chat_id, session))).await;
    }

    /// For a chat that is erased.
    pub fn forget_session(&self, chat_id: &ChatId) {
        self.sessions.forget(chat_id);
    }

    pub fn set_mode(&self, chat_id: &ChatId, mode: Mode) -> Result<()> {
        self.store.place_of(chat_id)?;
        self.store.set_mode(chat_id, mode)?;
        self.bus.emit(Some(chat_id), Event::Mode { mode });
        Ok(())
    }

    /// A turn or an undo that was cut short by a kill is closed first, unless the chat is held.
    pub fn transcript(&self, chat_id: &ChatId, paged: bool) -> Result<Transcript> {
        let stored = transcript(&self.store, &self.bus, chat_id, paged)?;
        let last_edge = stored
            .events
            .iter()
            .rfind(|event| matches!(event, Event::User { .. } | Event::Woken {} | Event::Finished { .. }));
        let is_in_a_turn = matches!(last_edge, Some(Event::User { .. } | Event::Woken {}));
        if (is_in_a_turn || self.store.writing_mark(chat_id).exists()) && self.hold(chat_id).is_ok() {
            return transcript(&self.store, &self.bus, chat_id, paged);
        }
        Ok(stored)
    }

    /// Takes a chat in which no turn runs, and keeps one from starting.
    pub fn hold(&self, chat_id: &ChatId) -> Result<Idle> {
        Writer::take(&self.store, &self.bus, chat_id).map(Idle)
    }

    pub fn branches(&self, chat_id: &ChatId) -> Result<Vec<ChatBranch>> {
        TurnTree::load(&self.store, chat_id)?.branches(&self.store)
    }

    pub fn turns(&self, chat_id: &ChatId) -> Result<Turns> {
        let mut last_read = self.last_read.lock();
        let head = self.store.head(chat_id)?;
        let turns = match last_read.take() {
            Some((chat, at, turns)) if chat == *chat_id && at == head => turns,
            _ => Turns::load(&self.store, chat_id)?,
        };
        *last_read = Some((chat_id.clone(), head, turns.clone()));
        Ok(turns)
    }

    fn open_turn(&self, run: &Run, opening: Opening, options: TurnOptions) -> Result<Option<Turn>> {
        let context = TurnContext {
            chat_id: run.chat_id.clone(),
            turn_id: new_id().into(),
            checkout: run.checkout.clone(),
            store: self.store.clone(),
            bus: self.bus.clone(),
            built_in: self.tools.clone(),
            first_times: self.first_times.clone(),
            sessions: self.sessions.clone(),
            options,
            cancel: run.cancel.clone(),
            budget: Arc::default(),
            task: None,
            agent: None,
        };
        Turn::open(&run.chat_id, context, opening)
    }

    /// Taking the chat does that. If it is busy, its messages wait for a turn that is alive.
    fn park_after_a_kill(&self, chat_id: &ChatId) -> Result<()> {
        if !self.queue(chat_id).due()?.is_empty() {
            drop(self.hold(chat_id));
        }
        Ok(())
    }

    fn queue<'a>(&'a self, chat_id: &'a ChatId) -> Queue<'a> {
        Queue { store: &self.store, bus: &self.bus, chat_id }
    }

    fn runs_where(&self, fits: impl Fn(&Run) -> bool) -> Vec<Arc<Run>> {
        self.runs.lock().iter().filter(|run| fits(run)).cloned().collect()
    }
}

impl ListedRun {
    /// After a turn that did not end well, the queue waits for the user.
    async fn follow_queue(self, mut turn: Turn, next: Option<NextOptions>) {
        loop {
            let context = turn.context();
            if turn.run().await != Finish::Done {
                return;
            }
            let opened = match self.open_next(next.as_ref()).await {
                Ok(None) => self.wake(context).await,
                opened => opened,
            };
            turn = match opened {
                Ok(Some(turn)) => turn,
                // Whoever has taken the chat meanwhile sees to its queue.
                Ok(None) | Err(Error { code: ErrorCode::ChatBusy | ErrorCode::Cancelled, .. }) => return,
                Err(error) => return self.give_up(error).await,
            };
        }
    }

    async fn open_next(&self, next: Option<&NextOptions>) -> Result<Option<Turn>> {
        if self.with_chats(|chats, run| chats.queue(&run.chat_id).due()).await?.is_empty() {
            return Ok(None);
        }
        let options = match next {
            Some(next) => self.run.cancel.run_until_cancelled(next()).await.transpose()?,
            None => None,
        };
        self.with_chats(|chats, run| match options.filter(|_| !run.cancel.is_cancelled()) {
            Some(options) => chats.open_turn(run, Opening::Queued, options),
            None => chats.queue(&run.chat_id).park().map(|()| None),
        })
        .await
    }

    /// Waits for a job that the model waits for. The turn then goes on, with its own options and budget.
    async fn wake(&self, context: TurnContext) -> Result<Option<Turn>> {
        let Run { chat_id, checkout, cancel, .. } = &*self.run;
        if context.options.outlasts_jobs {
            return Ok(None);
        }
        let after = self.with_chats(|chats, run| chats.store.last_finish(&run.chat_id)).await?;
        if !job_news::wait(&checkout.shell, chat_id, cancel).await? || cancel.is_cancelled() {
            return Ok(None);
        }
        self.with_chats(move |_, run| Turn::open(&run.chat_id, context, Opening::Woken { after })).await
    }

    async fn give_up(&self, error: Error) {
        let told = self.with_chats(|chats, run| {
            let mut log = Writer::take(&chats.store, &chats.bus, &run.chat_id)?;
            log.queue().park()?;
            log.append_blocking(Notice::QueueWaits { cause: error.message })
        });
        if let Err(error) = told.await {
            tracing::warn!(code = ?error.code, "a queued message could not be sent, nor the user be told");
        }
    }

    async fn with_chats<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Chats, &Run) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (chats, run) = (self.chats.clone(), self.run.clone());
        blocking(move || work(&chats, &run)).await
    }
}

impl Drop for ListedRun {
    fn drop(&mut self) {
        self.chats.runs.lock().retain(|run| !Arc::ptr_eq(run, &self.run));
        self.run.ended.cancel();
    }
}
