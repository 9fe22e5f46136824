//! The agent loop. It holds a turn's state, and hands each part only what that part needs.

use std::sync::Arc;

use belay_base::{ChatId, Error, ErrorCode, Notice, Result, blocking};
use belay_llm::{Block, Message};
use belay_shell::Awaited;
use belay_tools::Context;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;

use crate::briefing::Briefing;
use crate::calls::{CallTools, answer_open_calls};
use crate::chat_tools::{self, ChatAccess};
use crate::claims::Claims;
use crate::compaction::{Compactor, DEFAULT_WINDOW, Shortened, Window};
use crate::event::{Event, Finish};
use crate::filling::Filling;
use crate::job_news;
use crate::log::{Entry, Writer};
use crate::message_hooks::MessageHooks;
use crate::named_files::NamedFiles;
use crate::opening::{Opened, Opener, Opening};
use crate::prompt::Variant;
use crate::replies::{Headway, ReplyEnd, prepare_model, stream_reply};
use crate::toolbox::Toolbox;
use crate::touched::Touched;
use crate::turn_context::TurnContext;

/// How often one request is made smaller after the provider found it too large.
const MAX_OVERFLOWS: u32 = 6;

pub(crate) struct Turn {
    log: Writer,
    context: TurnContext,
    opened: Opened,
    tools: Toolbox,
    touched: Mutex<Touched>,
    /// Set to a focus, it has the history summarised before the next request.
    condense: Arc<Mutex<Option<String>>>,
    /// By the settings or the server, before any request of this turn.
    declared_window: Option<u64>,
    has_asked: bool,
}

impl Turn {
    /// Takes the chat and logs the opening, which blocks. None if that is the queue's next message and there is none.
    pub fn open(chat_id: &ChatId, mut context: TurnContext, opening: Opening) -> Result<Option<Self>> {
        let mut log = Writer::take(&context.store, &context.bus, chat_id)?;
        let opener = Opener { log: &mut log, turn_id: &context.turn_id, mode: context.options.mode };
        let continues = matches!(opening, Opening::GoOn | Opening::Woken { .. });
        let Some(opened) = opener.open(opening)? else { return Ok(None) };
        if continues || opened.message.is_some() {
            log.history.typed.iter().for_each(|message| context.take_up(message));
        }
        let condense = Arc::new(Mutex::new(opened.compacts.clone()));
        let access = ChatAccess { turn: context.clone(), condense: condense.clone(), start_task };
        let own_tools = context.built_in.with(chat_tools::tools(&access, *chat_id != context.chat_id));
        let tools =
            Toolbox::new(own_tools, &log.history.setup.tools, context.agent.clone(), &context.options.extensions);
        Ok(Some(Self {
            log,
            context,
            opened,
            tools,
            touched: Mutex::default(),
            condense,
            declared_window: None,
            has_asked: false,
        }))
    }

    pub fn context(&self) -> TurnContext {
        self.context.clone()
    }

    pub async fn run(mut self) -> Finish {
        let saving = self.log.keep_saving();
        let outcome = match self.take_steps().await {
            Err(error) if error.code == ErrorCode::Cancelled => Ok(Finish::Stopped),
            outcome => outcome,
        };
        if let Err(error) = &outcome
            && !self.is_sub_task()
        {
            // The turn's own error is the one to report.
            let _ = self.hooks().after_failure(error).await;
        }
        if matches!(outcome, Ok(Finish::Stopped)) && self.log.history.stop_would_not_show() {
            // If the log fails, it does so again for the turn's end, which says so.
            let _ = self.log.append(Entry::note(crate::prompt::STOPPED)).await;
        }
        if self.is_sub_task() {
            self.context.checkout.shell.jobs.hand_over(&self.log.chat_id, &self.context.chat_id);
        } else if self.context.options.outlasts_jobs && !self.context.options.leaves_jobs {
            // If the log fails, it does so again for the turn's end, which says so.
            let _ = job_news::stop_all(&self.context.checkout.shell, &mut self.log).await;
        }
        saving.end().await;
        let failure = outcome.as_ref().err().map(|error| error.code);
        let (chat, log) = (self.log.chat_id.to_string(), self.log);
        let reason = blocking(move || Ok(log.finish(outcome))).await.unwrap_or(Finish::Failed);
        tracing::info!(chat, ?reason, ?failure, "turn finished");
        reason
    }

    async fn take_steps(&mut self) -> Result<Finish> {
        let message = self.opened.message.as_ref().map(|message| message.text.as_str());
        let review = message.and_then(|message| self.context.options.extensions.review_call(message));
        self.begin().await?;
        if let Some(call) = review {
            self.log.append(Entry::unfinished(Block::Call(call))).await?;
            self.run_calls().await?;
            let has_failed = matches!(self.log.history.messages.last(), Some(Message::Tool(result)) if result.is_error);
            return Ok(if self.context.cancel.is_cancelled() {
                Finish::Stopped
            } else if has_failed {
                Finish::Failed
            } else {
                Finish::Done
            });
        }
        if self.opened.compacts.is_some() {
            return self.make_room().await.map(|_| Finish::Done);
        }
        let mut headway = Headway::default();
        let mut claims = Claims::default();
        let mut held_stops = 0;
        let own_limit = self.context.agent.as_ref().and_then(|agent| agent.max_steps);
        for _ in 0..own_limit.unwrap_or(u32::MAX) {
            if let Some(limit) = self.context.take_step() {
                return Ok(limit);
            }
            let end = self.ask_model().await?;
            let has_completed = self.run_calls().await?;
            let finish =
                if has_completed { Some(Finish::Done) } else { headway.finish_after(end, &mut self.log).await? };
            // At a limit, no request would carry the words. They stay in the queue.
            if self.context.has_step_left() && self.take_steering().await? {
                headway.forget_loops();
            } else if let Some(finish) = finish {
                if finish == Finish::Done && self.wait_for_a_job().await? {
                    continue;
                }
                if finish == Finish::Done && claims.nudge(&mut self.log, self.context.has_step_left()).await? {
                    continue;
                }
                if finish != Finish::Done || self.hooks().may_stop(held_stops).await? {
                    return Ok(finish);
                }
                held_stops += 1;
            }
        }
        Ok(Finish::StepLimit)
    }

    /// True if one has ended. Any other turn ends, and is woken then.
    async fn wait_for_a_job(&mut self) -> Result<bool> {
        let (shell, chat_id) = (self.context.checkout.shell.clone(), self.log.chat_id.clone());
        if !self.context.options.outlasts_jobs && !self.is_sub_task() {
            return Ok(false);
        }
        if job_news::awaited(&shell, &chat_id).await? == Awaited::Running {
            self.log.append(Notice::WaitingForJob).await?;
        }
        job_news::wait(&shell, &chat_id, &self.context.cancel).await
    }

    async fn begin(&mut self) -> Result<()> {
        let message = self.opened.message.take();
        match &message {
            Some(message) => self.hooks().check_opening(message).await?,
            None => self.hooks().check_earlier().await?,
        }
        if let Some(message) = message.as_ref().filter(|message| message.was_queued) {
            self.expand(&message.text).await?;
        }
        if message.is_some() || self.opened.goes_on {
            let first_times = self.context.first_times.clone();
            self.hooks().start_session(&first_times).await?;
        }
        if self.is_sub_task() {
            self.log.append_all(Vec::from_iter(self.context.take_agents_model())).await?;
            self.hooks().start_task().await?;
        } else {
            self.context.join_session();
        }
        prepare_model(&self.log, &self.context).await?;
        self.declared_window = self.context.options.model.context_window();
        self.gather_tools().await?;
        // A command that the user runs again is an open call already.
        self.run_calls().await?;
        self.briefing().check_prompt().await?;
        let Some(message) = message else { return Ok(()) };
        self.fill_in(&message.text).await?;
        self.read_named_files(message.text, self.log.history.setup.variant == Variant::Simple).await
    }

    /// For the user's last message, if it is a `/` command with shell lines or files.
    async fn fill_in(&mut self, message: &str) -> Result<()> {
        let command = self.context.options.extensions.command(message).filter(|(command, _)| command.is_dynamic());
        let (Some((command, arguments)), Some(&(request, _))) = (command, self.log.history.requests.last()) else {
            return Ok(());
        };
        let (mut filling, mut outcome) = (Filling::default(), Ok(false));
        for piece in command.with(arguments, &self.context.chat_id) {
            let Some(call) = filling.call_for(&piece, &self.context.checkout.files) else {
                filling.add(&piece, None);
                continue;
            };
            if outcome.is_err() || self.context.cancel.is_cancelled() {
                filling.add_not_run(&piece);
                continue;
            }
            self.log.append(Entry::unfinished(Block::Call(call))).await?;
            outcome = self.run_calls().await;
            filling.add(&piece, self.log.history.messages.last());
        }
        if self.log.history.open_calls.is_empty() {
            self.log.append(Entry::Filled { request, text: filling.finish() }).await?;
        }
        outcome.map(drop)
    }

    /// By ordinary calls, so that rules and hooks hold.
    async fn read_named_files(&mut self, request: String, guesses: bool) -> Result<()> {
        let (files, ledger) = (self.context.checkout.files.clone(), self.log.history.ledger.clone());
        let (cancel, max_bytes) = (self.context.cancel.clone(), self.window().result_bytes(1) as u64);
        let find = move || {
            let named = NamedFiles { files: &files, ledger: &ledger, max_bytes, is_stopped: &|| cancel.is_cancelled() };
            Ok(named.reads(&request, guesses))
        };
        let mut reads = blocking(find).await?;
        reads.retain(|read| self.tools.all.get(&read.name).is_ok());
        if reads.is_empty() {
            return Ok(());
        }
        for read in reads {
            self.log.append(Entry::unfinished(Block::Call(read))).await?;
            self.run_calls().await?;
        }
        self.log.append(Entry::Attached {}).await
    }

    async fn ask_model(&mut self) -> Result<ReplyEnd> {
        let mut overflows = 0;
        loop {
            self.tell_news().await?;
            match self.make_room_and_get_reply().await {
                Ok(end) => return Ok(end),
                Err(error) if error.code == ErrorCode::ContextOverflow && overflows < MAX_OVERFLOWS => {
                    overflows += 1;
                    self.learn_of_overflow(error).await?;
                }
                Err(error) => self.fall_back(error).await?,
            }
            self.briefing().check_prompt().await?;
        }
    }

    async fn make_room_and_get_reply(&mut self) -> Result<ReplyEnd> {
        if self.make_room().await? {
            self.tell_news().await?;
        }
        self.get_reply().await
    }

    async fn get_reply(&mut self) -> Result<ReplyEnd> {
        let TurnContext { options, cancel, budget, .. } = &self.context;
        let Some((mut reply, reasoning_ms)) =
            stream_reply(&mut self.log, &options.model, options.retries, cancel).await?
        else {
            return Ok(ReplyEnd::Stuck);
        };
        budget.spend(reply.usage.cost_usd);
        let uncounted = self.context.uncounted_spending(&reply);
        let end = ReplyEnd::of(&reply);
        let is_first = !std::mem::replace(&mut self.has_asked, true);
        let (repaired, written_names) = self.tools.understand(&mut reply);
        let (context_window, context) = (Some(self.window().tokens), self.log.history.usage());
        self.log.append(Entry::Reply { reply, reasoning_ms, context_window, context, repaired, written_names }).await?;
        self.log.append_all(Vec::from_iter(uncounted)).await?;
        // A local server may have loaded the model only now.
        if is_first && !self.log.history.open_calls.is_empty() && options.model.context_window().is_none() {
            prepare_model(&self.log, &self.context).await?;
        }
        Ok(end)
    }

    /// True if one of them declared the work complete.
    async fn run_calls(&mut self) -> Result<bool> {
        self.hooks().write_transcript().await?;
        let context = Context {
            chat_id: self.log.chat_id.to_string(),
            files: self.context.checkout.files.clone(),
            shell: self.context.checkout.shell.clone(),
            ledger: self.log.history.ledger.clone(),
            max_result_bytes: self.window().result_bytes(self.log.history.open_calls.len()),
            is_for_a_small_model: self.log.history.setup.variant == Variant::Simple,
        };
        let tools = CallTools {
            turn: &self.context,
            registry: &self.tools.all,
            context,
            touched: &self.touched,
            checker: self.tools.checker.as_deref(),
            approved: self.opened.approved.take(),
            was_denied: false.into(),
        };
        answer_open_calls(&tools, &mut self.log).await
    }

    /// Passes on what the user typed to steer this turn. True if there was something.
    async fn take_steering(&mut self) -> Result<bool> {
        let mut is_steered = false;
        for message in self.log.with_queue(|queue| queue.due()).await? {
            if !message.steers {
                continue;
            }
            if self.hooks().steer(&message.text, message.images).await? {
                self.context.take_up(&message.text);
                self.expand(&message.text).await?;
                self.fill_in(&message.text).await?;
                self.read_named_files(message.text.clone(), false).await?;
                is_steered = true;
            }
            self.log.with_queue(move |queue| queue.remove(&message.id)).await?;
        }
        Ok(is_steered)
    }

    /// A message that waited in the queue is logged as it was typed, and then what its command or mentions stand for.
    async fn expand(&mut self, message: &str) -> Result<()> {
        if self.context.options.extensions.command(message).is_some_and(|(command, _)| command.is_dynamic()) {
            return Ok(());
        }
        match self.context.cancel.run_until_cancelled(self.context.options.extensions.expand(message)).await {
            Some(Ok(Some(text))) => {
                self.log.append(Entry::note(&format!("The user's message stands for this:\n{text}"))).await
            }
            Some(Err(error)) => self.log.append(Notice::MessageNotExpanded { cause: error.message }).await,
            Some(Ok(None)) | None => Ok(()),
        }
    }

    async fn tell_news(&mut self) -> Result<()> {
        if self.gather_tools().await? {
            self.briefing().check_prompt().await?;
        }
        if !self.is_sub_task() {
            self.hooks().take_late_answers().await?;
        }
        let (mode, _) = self.context.mode_and_permissions().await?;
        self.briefing().tell_news(mode).await
    }

    /// True if the list of tools may have changed.
    async fn gather_tools(&mut self) -> Result<bool> {
        let TurnContext { options, cancel, first_times, chat_id, .. } = &self.context;
        let restocked = cancel.run_until_cancelled(self.tools.restock(&options.extensions)).await;
        let mut restocked = restocked.ok_or_else(Error::cancelled)?;
        restocked.notices.retain(|notice| !self.is_sub_task() && first_times.note(chat_id, notice));
        self.log.append_all(restocked.notices).await?;
        Ok(restocked.has_changed)
    }

    /// True if the history had to change.
    async fn make_room(&mut self) -> Result<bool> {
        let TurnContext { options, checkout, chat_id, cancel, budget, .. } = &self.context;
        let (model, retries, window) = (&options.model, options.retries, self.window());
        let is_for_the_user = self.opened.compacts.is_some();
        let (changes_of, hooks) = (chat_id, self.context.hook_runner());
        let compactor = Compactor { model, retries, window, checkout, changes_of, is_for_the_user, hooks, cancel };
        let focus = self.condense.lock().take();
        match compactor.make_room(&mut self.log, focus.as_deref()).await? {
            Shortened::No => return Ok(false),
            Shortened::BySettingAside => {}
            Shortened::BySummary { cost_usd } => {
                budget.spend(cost_usd);
                // The prefix is broken anyway, so this is the moment for a new date and outline.
                self.briefing().write_prompt().await?;
            }
        }
        Ok(true)
    }

    /// Takes the provider's word that the request was too large.
    async fn learn_of_overflow(&mut self, error: Error) -> Result<()> {
        let (sent, window) = (self.log.history.usage().total(), self.window());
        // A window that the provider has just named explains the refusal. Otherwise only what was sent is known.
        let tokens = if sent + window.reply_room > window.tokens { window.tokens } else { sent / 10 * 9 };
        let (model, declared) = (self.context.options.model.origin().model, self.declared_window);
        self.log.append(Entry::Window { model: model.clone(), tokens, declared }).await?;
        self.briefing().write_prompt().await?;
        if tokens > self.log.history.usage().fixed() {
            self.log.emit(Event::Retry { attempt: 1, max_attempts: 1, wait_ms: 0, message: error.message });
            return Ok(());
        }
        // Whatever the user changes now, the next turn should find out afresh.
        self.log.append(Entry::Window { model, tokens: DEFAULT_WINDOW.max(declared.unwrap_or(0)), declared }).await?;
        let advice = "Even an empty chat is too large for it. Load the model with a larger context.";
        Err(Error::new(ErrorCode::ContextOverflow, format!("{} {advice}", error.message)))
    }

    async fn fall_back(&mut self, error: Error) -> Result<()> {
        let is_overloaded = matches!(error.code, ErrorCode::Overloaded | ErrorCode::RateLimited);
        let agent = self.context.agent.as_ref().filter(|_| error.code == ErrorCode::ModelNotFound);
        let options = &mut self.context.options;
        let Some(fallback) = options.fallback.take_if(|_| is_overloaded || agent.is_some()) else { return Err(error) };
        let old = options.model.origin().model;
        let notice = match agent {
            Some(agent) => Notice::AgentKeepsModel { agent: agent.name.clone(), model: old },
            None => Notice::FallbackTookOver { old, new: fallback.origin().model },
        };
        options.model = fallback;
        self.log.emit(Event::Retry { attempt: 1, max_attempts: 1, wait_ms: 0, message: error.message });
        prepare_model(&self.log, &self.context).await?;
        self.declared_window = self.context.options.model.context_window();
        self.log.append(notice).await
    }

    fn is_sub_task(&self) -> bool {
        self.log.chat_id != self.context.chat_id
    }

    fn window(&self) -> Window {
        Window::of(&self.context.options.model, self.declared_window, &self.log.history)
    }

    fn hooks(&mut self) -> MessageHooks<'_> {
        MessageHooks { runner: self.context.hook_runner(), log: &mut self.log }
    }

    fn briefing(&mut self) -> Briefing<'_> {
        let window = self.window().tokens;
        let TurnContext { checkout, options, agent, .. } = &self.context;
        Briefing {
            log: &mut self.log,
            checkout,
            tools: &self.tools,
            skills: &options.extensions.skills,
            agent: agent.as_deref(),
            touched: &self.touched,
            variant: Variant::of(&options.model, window),
            window,
        }
    }
}

fn start_task(context: TurnContext, chat_id: ChatId, prompt: String) -> BoxFuture<'static, Result<Finish>> {
    Box::pin(async move {
        match blocking(move || Turn::open(&chat_id, context, Opening::Task(prompt))).await? {
            // A task of its own, so that what it does between two waits holds up no other.
            Some(turn) => tokio::spawn(turn.run()).await.map_err(Error::internal),
            None => Ok(Finish::Failed),
        }
    })
}
