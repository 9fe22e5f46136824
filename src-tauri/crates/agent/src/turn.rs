//! The agent loop.

use belay_base::{Error, ErrorCode, Result, text};
use belay_llm::{Block, Progress, Reply, Request, Stop};

use crate::calls::Calls;
use crate::errand::Errand;
use crate::log::{Entry, Writer};
use crate::loops::{Loops, STUCK_BYTES, Verdict};
use crate::opening::Opened;
use crate::stream::{Stream, text_of};
use crate::{Event, Finish, prompt};

/// Replies in a row that the output limit may cut before they make a whole call.
const MAX_CUT_REPLIES: u32 = 3;
/// How often one request is made smaller after the provider found it too large.
const MAX_OVERFLOWS: u32 = 6;

pub(crate) struct Turn {
    pub log: Writer,
    pub errand: Errand,
    pub calls: Calls,
    /// The turn is a `/compact`.
    pub only_compacts: bool,
    /// By the settings or the server, before any request of this turn.
    pub declared_window: Option<u64>,
    /// The user's message, until the hooks have seen it.
    pub opened: Option<Opened>,
    /// How often a `Stop` hook has sent the model back.
    pub held_stops: u32,
    loops: Loops,
    /// Replies in a row that were empty or cut, and made no call.
    stalls: u32,
}

enum Ending {
    Reply {
        stop: Stop,
        has_calls: bool,
        has_text: bool,
    },
    /// The reply was broken off, because it said one thing over and over.
    Stuck,
}

impl Turn {
    pub fn new(log: Writer, errand: Errand) -> Self {
        Self {
            calls: Calls::new(&log, &errand),
            log,
            errand,
            only_compacts: false,
            declared_window: None,
            opened: None,
            held_stops: 0,
            loops: Loops::default(),
            stalls: 0,
        }
    }

    pub fn is_sub_task(&self) -> bool {
        self.log.chat_id != self.errand.chat_id
    }

    pub async fn run(mut self) -> Finish {
        let outcome = match self.take_steps().await {
            Err(error) if error.code == ErrorCode::Cancelled => Ok(Finish::Stopped),
            outcome => outcome,
        };
        let failure = outcome.as_ref().err().map(|error| error.code);
        let chat = self.log.chat_id.clone();
        let reason = self.log.finish(outcome);
        tracing::info!(chat, ?reason, ?failure, "turn finished");
        reason
    }

    async fn take_steps(&mut self) -> Result<Finish> {
        self.run_opening_hooks().await?;
        self.learn_window().await?;
        self.gather_tools().await?;
        self.run_calls().await?;
        self.check_set_up().await?;
        if self.only_compacts {
            return self.make_room().await.map(|_| Finish::Done);
        }
        loop {
            if let Some(limit) = self.errand.take_step() {
                return Ok(limit);
            }
            let ending = self.ask_model().await?;
            let completed = self.run_calls().await?;
            let finish = if completed { Some(Finish::Done) } else { self.finish_after(ending)? };
            if self.take_steering().await? {
                self.loops = Loops::default();
            } else if let Some(finish) = finish
                && (finish != Finish::Done || self.may_stop().await?)
            {
                return Ok(finish);
            }
        }
    }

    /// True if one of them declared the work complete.
    async fn run_calls(&mut self) -> Result<bool> {
        let result_bytes = self.result_bytes();
        self.calls.run_open(&mut self.log, result_bytes).await
    }

    async fn learn_window(&mut self) -> Result<()> {
        let model = &self.errand.options.model;
        self.errand.cancel.run_until_cancelled(model.prepare()).await.ok_or_else(Error::cancelled)?;
        self.declared_window = model.context_window();
        Ok(())
    }

    async fn ask_model(&mut self) -> Result<Ending> {
        let mut overflows = 0;
        loop {
            self.tell_news().await?;
            if self.make_room().await? {
                self.tell_news().await?;
            }
            match self.attempt().await {
                Ok(ending) => return Ok(ending),
                Err(error) if error.code == ErrorCode::ContextOverflow && overflows < MAX_OVERFLOWS => {
                    overflows += 1;
                    self.learn_of_overflow(error).await?;
                }

                Err(error) => self.fall_back(error)?,
            }
            self.check_set_up().await?;
        }
    }

    async fn attempt(&mut self) -> Result<Ending> {
        self.log.emit(Event::Step {});
        let mut stream = Stream::default();
        let reply = self.stream_reply(&mut stream).await;
        stream.notices.drain(..).try_for_each(|text| self.log.append(Entry::Notice { text }))?;
        let Some(mut reply) = reply.transpose()? else {
            // What a stuck reply repeated would only lead the model to do it again.
            let kept =
                if stream.is_stuck { stream.text.len().saturating_sub(STUCK_BYTES * 9 / 10) } else { usize::MAX };
            self.log
                .append(Entry::unfinished(Block::Text { text: text::head(&stream.text, kept).into(), opaque: None }))?;
            return if self.errand.cancel.is_cancelled() { Err(Error::cancelled()) } else { Ok(Ending::Stuck) };
        };
        self.errand.budget.spend(reply.usage.cost_usd);
        let (has_calls, has_text) = (reply.calls().next().is_some(), !text_of(&reply).trim().is_empty());
        let ending = Ending::Reply { stop: reply.stop, has_calls, has_text };
        let (reasoning_ms, context) = (stream.reasoning_time.as_millis() as u64, self.log.history.usage());
        let is_first = !self.log.history.has_replies;
        let repaired = self.calls.tools.understand(&mut reply);
        self.log.append(Entry::Reply {
            reply,
            reasoning_ms,
            context_window: Some(self.window()),
            context,
            repaired,
        })?;
        // A local server may have loaded the model only now.
        if is_first && has_calls && self.errand.options.model.context_window().is_none() {
            self.errand.cancel.run_until_cancelled(self.errand.options.model.prepare()).await;
        }
        Ok(ending)
    }

    /// None if the user stopped it, or it got stuck.
    async fn stream_reply(&self, stream: &mut Stream) -> Option<Result<Reply>> {
        let (history, broken_off) = (&self.log.history, self.errand.cancel.child_token());
        let (system, tools) = (&history.setup.system, &history.setup.tools);
        let request = Request { system, tools, messages: &history.messages, chat_id: &self.log.chat_id };
        let mut on = |progress: Progress| {
            stream.follow(progress).into_iter().for_each(|event| self.log.emit(event));
            if stream.is_stuck {
                broken_off.cancel();
            }
        };
        let options = &self.errand.options;
        let reply = broken_off.run_until_cancelled(options.model.reply(request, options.retries, &mut on)).await;
        reply.filter(|_| !stream.is_stuck)
    }

    fn fall_back(&mut self, error: Error) -> Result<()> {
        let (options, overloaded) =
            (&mut self.errand.options, matches!(error.code, ErrorCode::Overloaded | ErrorCode::RateLimited));
        let Some(fallback) = options.fallback.take_if(|_| overloaded) else { return Err(error) };
        let (old, new) = (options.model.origin().model, fallback.origin().model);
        self.declared_window = fallback.context_window();
        options.model = fallback;
        self.log.emit(Event::Retry { attempt: 1, max_attempts: 1, wait_ms: 0, message: error.message });
        self.log.append(Entry::Notice { text: format!("{old} stayed overloaded, so {new} takes over for this turn.") })
    }

    /// None if the model should be asked again. It gets a word on why, if its calls' results don't make that plain.
    fn finish_after(&mut self, ending: Ending) -> Result<Option<Finish>> {
        let (verdict, reply) = match ending {
            Ending::Stuck => (self.loops.after_stuck_text(), None),
            Ending::Reply { stop, has_calls, has_text } => {
                (self.loops.after_step(&self.log.history.messages), Some((stop, has_calls, has_text)))
            }
        };
        let notice = |text: &str| Entry::Notice { text: text.into() };
        match verdict {
            Verdict::Fine => {}
            Verdict::Pause => return Ok(Some(Finish::Loop)),
            Verdict::Warn => {
                self.log.append(prompt::note(prompt::REPEATING))?;
                self.log.append(notice("The model is repeating itself, and was told to try something else."))?;
            }
        }
        let Some((stop, has_calls, has_text)) = reply else { return Ok(None) };
        self.stalls = if has_calls || (has_text && stop == Stop::Complete) { 0 } else { self.stalls + 1 };
        let (entry, goes_on) = match stop {
            Stop::Length if self.stalls > MAX_CUT_REPLIES => {
                let message =
                    "The model keeps hitting its output limit. Raise `maxOutputTokens`, or ask for less at once.";
                return Err(Error::new(ErrorCode::LimitReached, message));
            }
            Stop::Length => (prompt::note(prompt::CUT_OFF), true),
            Stop::Refused => (notice("The provider's content filter ended this reply. Try other words."), false),
            Stop::Complete if has_calls || has_text => return Ok((!has_calls).then_some(Finish::Done)),
            Stop::Complete if self.stalls == 1 => (prompt::note(prompt::EMPTY), true),
            Stop::Complete => (notice("The model's reply was empty again. Ask once more, or switch the model."), false),
        };
        self.log.append(entry)?;
        Ok((!goes_on).then_some(Finish::Done))
    }
}
