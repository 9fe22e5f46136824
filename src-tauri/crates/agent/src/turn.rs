//! The agent loop.

use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_base::{Error, ErrorCode, Result, new_id};
use belay_llm::{Block, Call, Client, Message, Progress, Reply, Request, Stop};
use belay_shell::Access;
use belay_tools::{Registry, blocking};
use tokio_util::sync::CancellationToken;

use crate::calls::Calls;
use crate::log::{Entry, Writer};
use crate::policy::{Mode, Rule};
use crate::{Event, Finish, Site, prompt};

/// Replies in a row that the output limit may cut before they make a whole call.
const MAX_CUT_REPLIES: u32 = 3;

pub enum Opening {
    Message(String),
    /// The user runs an earlier command again, with more access.
    Rerun {
        call_id: String,
        access: Access,
    },
}

pub struct TurnOptions {
    pub model: Client,
    /// Takes over for the rest of the turn when `model` stays overloaded.
    pub fallback: Option<Client>,
    pub mode: Mode,
    /// Rules for this turn alone.
    pub allow: Vec<Rule>,
    pub max_steps: u32,
    pub retries: u32,
    pub spending_limit_usd: Option<f64>,
}

pub(crate) struct Turn {
    log: Writer,
    options: TurnOptions,
    calls: Calls,
    steps: u32,
    spent_usd: f64,
    /// Replies in a row that were empty or cut, and made no call.
    stalls: u32,
}

impl Turn {
    /// Logs the opening, so that the user's words are safe before anything else is tried.
    pub fn open(
        mut log: Writer,
        site: Arc<Site>,
        tools: Arc<Registry>,
        opening: Opening,
        options: TurnOptions,
        cancel: CancellationToken,
    ) -> Result<Self> {
        let (text, rerun) = match opening {
            Opening::Message(text) => (text, None),
            Opening::Rerun { call_id, access } => {
                let (call, certain) = rerun(&log.history.messages, &call_id, access)?;
                (format!("Run that command again with {access} access."), Some((call, certain.then_some(access))))
            }
        };
        log.store.set_mode(&log.chat_id, options.mode)?;
        log.emit(Event::Chat { id: log.chat_id.clone() });
        log.emit(Event::Mode { mode: options.mode });
        let specs = tools.specs();
        if log.history.tools != specs {
            log.append(Entry::Setup { system: prompt::system(&site.files), tools: specs })?;
        }
        let turn_id = new_id();
        log.append(Entry::User { text, turn: log.history.turns + 1, turn_id: turn_id.clone() })?;
        let mut calls = Calls::new(&log, site, tools, turn_id, options.allow.clone(), cancel);
        if let Some((call, approved)) = rerun {
            calls.approved = approved.map(|access| (call.id.clone(), access));
            log.append(unfinished(Block::Call(call)))?;
        }
        Ok(Self { log, options, calls, steps: 0, spent_usd: 0.0, stalls: 0 })
    }

    pub async fn run(mut self) {
        let outcome = match self.take_steps().await {
            Err(error) if error.code == ErrorCode::Cancelled => Ok(Finish::Stopped),
            outcome => outcome,
        };
        let failure = outcome.as_ref().err().map(|error| error.code);
        let chat = self.log.chat_id.clone();
        let reason = self.log.finish(outcome);
        tracing::info!(chat, steps = self.steps, ?reason, ?failure, "turn finished");
    }

    async fn take_steps(&mut self) -> Result<Finish> {
        self.calls.run_open(&mut self.log).await?;
        loop {
            self.tell_news().await?;
            let ending = self.ask_model().await?;
            self.calls.run_open(&mut self.log).await?;
            if !self.goes_on(ending)? {
                return Ok(Finish::Done);
            }
            if let Some(limit) = self.limit_reached() {
                return Ok(limit);
            }
        }
    }

    /// What changed around the model arrives as messages, so that each request extends the last.
    async fn tell_news(&mut self) -> Result<()> {
        let site = self.calls.site.clone();
        let mode = prompt::mode_change(self.log.history.mode, self.log.store.mode(&self.log.chat_id)?);
        let jobs = site.shell.take_ended(&self.log.chat_id);
        let ledger = self.log.history.ledger.clone();
        let stale = blocking(move || Ok(ledger.newly_stale(&site.files))).await?;
        let mut news = mode.into_iter().chain(jobs.iter().map(prompt::job_ended)).chain(prompt::stale_files(&stale));
        news.try_for_each(|note| self.log.append(note))
    }

    async fn ask_model(&mut self) -> Result<ReplyEnding> {
        self.log.emit(Event::Step {});
        let (reply, stream) = loop {
            let mut stream = Stream::default();
            let reply = self.stream_reply(&mut stream).await;
            for text in stream.notices.drain(..) {
                self.log.append(Entry::Notice { text })?;
            }
            match reply {
                Ok(reply) => break (reply, stream),
                Err(error) if error.code == ErrorCode::Cancelled && !stream.text.trim().is_empty() => {
                    self.log.append(unfinished(Block::Text { text: stream.text, opaque: None }))?;
                    return Err(error);
                }
                Err(error) => self.fall_back(error)?,
            }
        };
        self.steps += 1;
        self.spent_usd += reply.usage.cost_usd.unwrap_or(0.0);
        let ending = ReplyEnding::of(&reply);
        let (reasoning_ms, context_window) = (stream.reasoning.as_millis() as u64, self.options.model.context_window());
        self.log.append(Entry::Reply { reply, reasoning_ms, context_window })?;
        Ok(ending)
    }

    async fn stream_reply(&self, stream: &mut Stream) -> Result<Reply> {
        let history = &self.log.history;
        let request = Request {
            system: &history.system,
            tools: &history.tools,
            messages: &history.messages,
            chat_id: &self.log.chat_id,
        };
        let mut on = |progress: Progress| {
            if let Some(event) = stream.follow(progress) {
                self.log.emit(event);
            }
        };
        let reply = self.options.model.reply(request, self.options.retries, &mut on);
        self.calls.cancel.run_until_cancelled(reply).await.unwrap_or_else(|| Err(Error::cancelled()))
    }

    fn fall_back(&mut self, error: Error) -> Result<()> {
        let overloaded = matches!(error.code, ErrorCode::Overloaded | ErrorCode::RateLimited);
        let Some(fallback) = self.options.fallback.take_if(|_| overloaded) else { return Err(error) };
        let (old, new) = (self.options.model.origin().model, fallback.origin().model);
        self.options.model = fallback;
        self.log.emit(Event::Retry { attempt: 1, max_attempts: 1, wait_ms: 0, message: error.message });
        self.log
            .append(Entry::Notice { text: format!("{old} stayed overloaded, so {new} takes over for this turn.") })?;
        self.log.emit(Event::Step {});
        Ok(())
    }

    /// Whether the model should be asked again, with a word on why if that is not plain from its calls' results.
    fn goes_on(&mut self, ending: ReplyEnding) -> Result<bool> {
        self.stalls = if ending.has_calls { 0 } else { self.stalls + 1 };
        let notice = |text: &str| Entry::Notice { text: text.into() };
        let (entry, goes_on) = match ending.stop {
            Stop::Length if self.stalls > MAX_CUT_REPLIES => {
                let message =
                    "The model keeps hitting its output limit. Raise `maxOutputTokens`, or ask for less at once.";
                return Err(Error::new(ErrorCode::LimitReached, message));
            }
            Stop::Length => (prompt::note(prompt::CUT_OFF), true),
            Stop::Refused => (notice("The provider's content filter ended this reply. Try other words."), false),
            Stop::Complete if ending.has_calls || ending.has_text => return Ok(ending.has_calls),
            Stop::Complete if self.stalls == 1 => (prompt::note(prompt::EMPTY), true),
            Stop::Complete => (notice("The model's reply was empty again. Ask once more, or switch the model."), false),
        };
        self.log.append(entry)?;
        Ok(goes_on)
    }

    fn limit_reached(&self) -> Option<Finish> {
        if self.steps >= self.options.max_steps {
            return Some(Finish::StepLimit);
        }
        self.options.spending_limit_usd.filter(|limit| self.spent_usd >= *limit).map(|_| Finish::CostLimit)
    }
}

#[derive(Clone, Copy)]
struct ReplyEnding {
    stop: Stop,
    has_calls: bool,
    has_text: bool,
}

impl ReplyEnding {
    fn of(reply: &Reply) -> Self {
        let has_text =
            reply.blocks.iter().any(|block| matches!(block, Block::Text { text, .. } if !text.trim().is_empty()));
        Self { stop: reply.stop, has_calls: reply.calls().next().is_some(), has_text }
    }
}

/// What has arrived of one reply.
#[derive(Default)]
struct Stream {
    text: String,
    notices: Vec<String>,
    reasoning_since: Option<Instant>,
    reasoning: Duration,
}

impl Stream {
    fn follow(&mut self, progress: Progress) -> Option<Event> {
        Some(match progress {
            Progress::Text(text) => {
                self.text.push_str(text);
                Event::Text { text: text.into() }
            }
            Progress::Reasoning(text) => {
                self.reasoning = self.reasoning_since.get_or_insert_with(Instant::now).elapsed();
                Event::Reasoning { text: text.into() }
            }
            Progress::CallDelta { id, name, text } => {
                Event::ToolCallDelta { id: id.into(), name: name.into(), text: text.into() }
            }
            Progress::Retry { attempt, max_attempts, wait, message } => {
                *self = Self { notices: std::mem::take(&mut self.notices), ..Self::default() };
                Event::Retry { attempt, max_attempts, wait_ms: wait.as_millis() as u64, message }
            }
            Progress::Notice(text) => {
                self.notices.push(text);
                return None;
            }
        })
    }
}

/// A reply that no model finished.
fn unfinished(block: Block) -> Entry {
    Entry::Reply { reply: Reply { blocks: vec![block], ..Reply::default() }, reasoning_ms: 0, context_window: None }
}

/// A copy of an earlier command's call, asking for `access`, and whether it is surely the one that the user meant:
/// some providers use an id more than once.
fn rerun(messages: &[Message], call_id: &str, access: Access) -> Result<(Call, bool)> {
    let replies =
        messages.iter().filter_map(|message| if let Message::Assistant(reply) = message { Some(reply) } else { None });
    let found: Vec<_> =
        replies.flat_map(Reply::calls).filter(|call| call.id == call_id && call.name == "execute_command").collect();
    let mut arguments = found.last().and_then(|call| call.arguments.as_object()).cloned().ok_or_else(|| {
        Error::new(ErrorCode::NotFound, "That command is no longer in this chat. Ask for it in a message instead.")
    })?;
    arguments.insert("access".into(), access.to_string().into());
    let call = Call { id: new_id(), name: "execute_command".into(), arguments: arguments.into(), opaque: None };
    Ok((call, found.len() == 1))
}
