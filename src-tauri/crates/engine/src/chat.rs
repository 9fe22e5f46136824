use belay_agent::policy::Mode;
use belay_agent::{ChatPlace, Chats, Event, Opening, Page, Transcript};
use belay_base::{ChatId, Error, ErrorCode, Result, blocking};
use belay_shell::{Access, JobInfo};

use crate::attachments::parts;
use crate::{Engine, ModelChoice, Request, Workspace};

/// A stored chat. It belongs to one project, and works in one checkout of it.
#[derive(Clone)]
pub struct Chat {
    pub(crate) engine: Engine,
    pub(crate) id: ChatId,
    pub(crate) place: ChatPlace,
}

impl Chat {
    pub fn id(&self) -> &str {
        &self.id
    }

    pub async fn workspace(&self) -> Result<Workspace> {
        // Its worktree may have been removed since this handle was made.
        let ChatPlace { project, checkout } = self.with_chats(|chats, chat_id| chats.store.place_of(chat_id)).await?;
        if *checkout != *project.as_str() && !checkout.exists() {
            let message = format!(
                "This chat's worktree {} is gone. Put it back, or remove the worktree (`belay discard`), \
                 and the chat goes on in the project's folder.",
                checkout.display()
            );
            return Err(Error::new(ErrorCode::FileNotFound, message));
        }
        self.engine.open_place(ChatPlace { project, checkout: crate::engine::real_folder(&checkout).await? }).await
    }

    /// Starts a turn, and returns once the message is stored. Fails with `chat_busy` while one runs, in any process.
    /// Messages that still wait in the queue are parked.
    pub async fn send(&self, request: Request) -> Result<()> {
        if request.worktree {
            let message = "Only a new chat can get a worktree. Start one.";
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        }
        self.workspace().await?.send(Some(self.id.clone()), request, None).await.map(drop)
    }

    /// Adds a message while a turn runs. If it `steers`, the model gets it at its next step. Otherwise it opens a turn
    /// once the running one is done, or now if none runs. What a Stop, a failure or a kill has parked stays so.
    /// If this fails, the message is not stored.
    pub async fn enqueue(&self, text: &str, steers: bool) -> Result<()> {
        self.enqueue_with_images(text, Vec::new(), steers).await
    }

    /// `images` are as in a [`Request`].
    pub async fn enqueue_with_images(&self, text: &str, images: Vec<Vec<u8>>, steers: bool) -> Result<()> {
        Request::new(text).check()?;
        let text = text.to_owned();
        let id = self.with_chats(move |chats, chat_id| chats.enqueue(chat_id, &text, &parts(&images)?, steers)).await?;
        let Err(error) = self.go_on_if_idle().await else { return Ok(()) };
        let was_taken_back = self.with_chats(move |chats, chat_id| chats.dequeue(chat_id, &id)).await;
        if was_taken_back == Ok(true) { Err(error) } else { Ok(()) }
    }

    /// Opens a turn with the oldest message that waits, parked or not, if there is one. The others follow it.
    pub async fn send_queued(&self) -> Result<()> {
        let was_idle = self.with_chats(|chats, chat_id| Ok(chats.store.lock_idle(chat_id).is_ok())).await?;
        let sent = self.send_parked(None).await;
        // A turn that has only just ended may find the messages first, and send them itself.
        if was_idle { unless_busy(sent) } else { sent }
    }

    /// Sends one message that is parked, and leaves the others so. During a turn it is as if it were just enqueued.
    pub async fn send_one_queued(&self, id: &str) -> Result<()> {
        unless_busy(self.send_parked(Some(id.into())).await)
    }

    /// Starts a turn that goes on from one that was stopped, failed or reached a limit, with no word from the user.
    /// If the model never got that turn's message, as with `/compact`, the message is tried again.
    pub async fn resume(&self) -> Result<()> {
        self.go_on(Opening::GoOn).await
    }

    /// Takes a message out of the queue.
    pub fn dequeue(&self, id: &str) -> Result<()> {
        self.engine.0.chats.dequeue(&self.id, id).map(drop)
    }

    /// Starts a turn that runs the command of an earlier call again, approved at `access`.
    pub async fn rerun(&self, call_id: &str, access: Access) -> Result<()> {
        self.go_on(Opening::Rerun { call_id: call_id.into(), access }).await
    }

    /// Ends the turn that this process runs, if any. A `finished` event follows.
    pub fn stop(&self) {
        self.engine.0.chats.stop(&self.id);
    }

    /// Holds from the running turn's next call on.
    pub fn set_mode(&self, mode: Mode) -> Result<()> {
        self.engine.0.chats.set_mode(&self.id, mode)
    }

    /// Gives the chat a model and a reasoning effort of its own, from its next turn on. None follows the settings.
    pub fn set_model(&self, model: Option<&ModelChoice>, effort: Option<&str>) -> Result<()> {
        self.engine.check_own_model(model, effort)?;
        self.engine.catalogue().set_model(&self.id, model, effort)
    }

    /// The jobs of the chat and its sub-tasks that have ended, also before a restart, and those of its workspace.
    pub async fn jobs(&self) -> Result<Vec<JobInfo>> {
        let workspace = self.workspace().await?;
        self.with_chats(move |chats, chat_id| Ok([workspace.jobs(), chats.store.ended_jobs(chat_id)?].concat())).await
    }

    pub async fn transcript(&self) -> Result<Transcript> {
        self.with_chats(|chats, chat_id| chats.transcript(chat_id, false)).await
    }

    /// The transcript's last turns. It takes the same time however long the chat is.
    pub async fn last_page(&self) -> Result<Transcript> {
        self.with_chats(|chats, chat_id| chats.transcript(chat_id, true)).await
    }

    /// The turns before a page. `end` is that page's `earlier`.
    pub async fn page(&self, end: i64) -> Result<Page> {
        self.with_chats(move |chats, chat_id| chats.store.page(chat_id, Some(end))).await
    }

    /// Of all that came before a page, the events that have a cost or a to-do list.
    pub async fn totals(&self, end: i64) -> Result<Vec<Event>> {
        self.with_chats(move |chats, chat_id| chats.store.totals(chat_id, end)).await
    }

    /// Runs `work` off the async threads.
    pub(crate) async fn with_chats<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Chats, &ChatId) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (chats, chat_id) = (self.engine.0.chats.clone(), self.id.clone());
        blocking(move || work(&chats, &chat_id)).await
    }

    async fn send_parked(&self, id: Option<String>) -> Result<()> {
        self.with_chats(move |chats, chat_id| chats.unpark(chat_id, id.as_deref())).await?;
        let started = self.go_on(Opening::Queued).await;
        // A turn that is running sends them when it is done.
        if started.as_ref().is_err_and(|error| error.code != ErrorCode::ChatBusy) {
            self.with_chats(|chats, chat_id| chats.park(chat_id)).await?;
        }
        started
    }

    async fn go_on(&self, opening: Opening) -> Result<()> {
        self.workspace().await?.go_on(self.id.clone(), opening).await
    }

    /// A busy chat is found out before the configuration is read, since the running turn has its own.
    async fn go_on_if_idle(&self) -> Result<()> {
        let outcome = match self.with_chats(|chats, chat_id| chats.store.lock_idle(chat_id).map(drop)).await {
            Ok(()) => self.go_on(Opening::Queued).await,
            Err(error) => Err(error),
        };
        unless_busy(outcome)
    }
}

fn unless_busy(outcome: Result<()>) -> Result<()> {
    outcome.or_else(|error| if error.code == ErrorCode::ChatBusy { Ok(()) } else { Err(error) })
}
