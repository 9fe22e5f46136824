//! Takes a reply's calls through the gate, and gives each one exactly one result.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use belay_base::{Error, ErrorCode, Result};
use belay_journal::Recording;
use belay_llm::Call;
use belay_shell::Access;
use belay_tools::{Context, Display, Effect, Output, Prepared, Question, Running, Seen, blocking, text_in};
use futures_util::{FutureExt, StreamExt, stream};
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::mpsc;

use crate::chat_tools::{self, Chat, NEW_TASK};
use crate::errand::Errand;
use crate::gate::{Decision, Gate};
use crate::hooks::{HookEvent, Occasion, Permission, Said};
use crate::log::{CallResult, Entry, Writer};
use crate::toolbox::Toolbox;
use crate::touched::Touched;
use crate::{CallState, Event};

const SIDE_BY_SIDE: usize = 8;

pub(crate) struct Calls {
    pub tools: Toolbox,
    /// A call that the user asked for themselves, and its level.
    pub approved: Option<(String, Access)>,
    pub condense: Arc<Mutex<Option<String>>>,
    pub touched: Mutex<Touched>,
    errand: Errand,
    pub context: Context,
    /// The user denied a call of the current reply.
    denied: AtomicBool,
}

type Log<'a> = Mutex<&'a mut Writer>;

impl Calls {
    pub fn new(log: &Writer, errand: &Errand) -> Self {
        let context = Context {
            chat_id: log.chat_id.clone(),
            files: errand.site.files.clone(),
            shell: errand.site.shell.clone(),
            ledger: log.history.ledger.clone(),
            max_result_bytes: 0,
        };
        let chat = Chat { errand: errand.clone(), condense: Arc::default() };
        let own = errand.built_in.with(chat_tools::tools(&chat, log.chat_id != errand.chat_id));
        let tools = Toolbox::new(own, &log.history.setup.tools);
        let Chat { errand, condense } = chat;
        Self { tools, approved: None, condense, touched: Mutex::default(), errand, context, denied: false.into() }
    }

    /// Answers the last reply's calls. Neighbouring reads run side by side, as do sub-tasks; any other call waits
    /// for all before it. True if one declared the work complete, and none failed.
    pub async fn run_open(&mut self, log: &mut Writer, max_result_bytes: usize) -> Result<bool> {
        self.context.max_result_bytes = max_result_bytes;
        let calls: Vec<_> = log.history.open_calls.iter().map(|open| open.call.clone()).collect();
        let are_alike = |one: &Call, next: &Call| {
            (self.only_reads(one) && self.only_reads(next)) || (one.name == NEW_TASK && next.name == NEW_TASK)
        };
        let groups: Vec<_> = calls.chunk_by(are_alike).collect();
        let (log, mut completed, mut failed) = (Mutex::new(log), false, false);
        for group in groups {
            let answers: Vec<_> = group.iter().map(|call| self.answer(call, &log)).collect();
            let mut results = stream::iter(answers).buffered(SIDE_BY_SIDE);
            while let Some(result) = results.next().await {
                completed |= matches!(result.display, Some(Display::Completed { .. }));
                failed |= result.result.is_error;
                log.lock().append(Entry::Result(Box::new(result.clipped(max_result_bytes))))?;
            }
        }
        (self.approved, self.denied) = (None, false.into());
        if self.errand.cancel.is_cancelled() { Err(Error::cancelled()) } else { Ok(completed && !failed) }
    }

    async fn answer(&self, call: &Call, log: &Log<'_>) -> CallResult {
        let attempt = AssertUnwindSafe(self.attempt(call, log)).catch_unwind().await;
        let result = attempt.unwrap_or_else(|_| Err(Error::internal("the tool crashed"))).unwrap_or_else(|error| {
            let state = if error.code == ErrorCode::Cancelled { CallState::Cancelled } else { CallState::Error };
            CallResult::failed(call, state, error)
        });
        let known = self.tools.all.get(&call.name).is_ok();
        let code = result.error.as_ref().map(|error| error.code);
        tracing::info!(tool = known.then_some(&call.name), state = ?result.state, ?code, ms = result.duration_ms, "call ended");
        result
    }

    async fn attempt(&self, call: &Call, log: &Log<'_>) -> Result<CallResult> {
        let only_reads = self.only_reads(call);
        if self.errand.cancel.is_cancelled() {
            return Err(stopped());
        }
        let tool = self.tools.all.get(&call.name)?;
        if !only_reads && self.denied.load(Ordering::Relaxed) {
            return Err(not_run("an earlier call of this reply was denied"));
        }
        self.set_state(call, CallState::Validating);
        let (mut before, rewritten) = self.hooks(HookEvent::PreToolUse, call, None, log).await?;
        self.context.ledger.note(&rewritten);
        if let Some(reason) = before.blocked {
            let reason = format!("A hook of the user's blocked this call: {reason}");
            log.lock().append(Entry::Decision {
                call_id: call.id.clone(),
                allowed: false,
                only_reads,
                reason: reason.clone(),
            })?;
            return Err(Error::new(ErrorCode::Denied, reason));
        }
        let changed = before
            .input
            .take()
            .filter(|input| *input != call.arguments)
            .map(|arguments| Call { arguments, ..call.clone() });
        before.context.extend(
            changed.iter().map(|call| format!("A hook of the user's changed the arguments to: {}", call.arguments)),
        );
        let call = changed.as_ref().unwrap_or(call);
        let prepared = tool.prepare(call.arguments.clone(), &self.context);
        let prepared = self.errand.cancel.run_until_cancelled(prepared).await.ok_or_else(stopped)??;

        let mut result = match self.decide(call, &prepared.effect, before.permission.take(), log).await? {
            Decision::Allowed { access, .. } => self.execute(call, prepared, access, log).await?,
            Decision::Refused(error) => return Err(error),
            Decision::Denied(error) => return Ok(CallResult::failed(call, CallState::Cancelled, error)),
        };
        result.add(before, Vec::new());
        // The call has run, so its result stands whatever becomes of these.
        if let Ok((after, rewritten)) = self.hooks(HookEvent::PostToolUse, call, Some(&result), log).await {
            result.add(after, rewritten);
        }
        Ok(result)
    }

    async fn hooks(
        &self,
        event: HookEvent,
        call: &Call,
        result: Option<&CallResult>,
        log: &Log<'_>,
    ) -> Result<(Said, Vec<Seen>)> {
        let fields = || {
            let mut fields = json!({ "tool_name": call.name, "tool_input": call.arguments, "tool_use_id": call.id });
            if let Some(CallResult { result, seen, .. }) = result {
                // A formatter's rewrite of a file that this call wrote must count as the agent's own.
                self.context.ledger.note(seen);
                fields["tool_response"] = json!({ "success": !result.is_error, "text": text_in(&result.content) });
            }
            fields
        };
        let occasion = Occasion { event, subject: Some(&call.name), call_id: &call.id };
        let (mut said, rewritten) = self.errand.run_hooks(occasion, &self.context, fields).await?;
        said.warnings.drain(..).try_for_each(|text| log.lock().append(Entry::Notice { text }))?;
        Ok((said, rewritten))
    }

    async fn decide(
        &self,
        call: &Call,
        effect: &Effect,
        by_hook: Option<Permission>,
        log: &Log<'_>,
    ) -> Result<Decision> {
        let on_wait = || self.set_state(call, CallState::Waiting);
        let decision = self.gate(call, by_hook)?.decide(&call.name, &call.arguments, effect, on_wait).await;
        let decision = decision.map_err(|_| stopped())?;
        let (allowed, reason) = match &decision {
            Decision::Allowed { reason, .. } => (true, reason.clone()),
            Decision::Refused(error) | Decision::Denied(error) => (false, error.message.clone()),
        };
        let only_reads = self.only_reads(call);
        log.lock().append(Entry::Decision { call_id: call.id.clone(), allowed, only_reads, reason })?;
        self.denied.fetch_or(matches!(decision, Decision::Denied(_)), Ordering::Relaxed);
        Ok(decision)
    }

    /// Mode and rules are read for each call, since the user can change them in mid-turn.
    fn gate(&self, call: &Call, by_hook: Option<Permission>) -> Result<Gate<'_>> {
        let chat_id = &self.errand.chat_id;
        Ok(Gate {
            site: &self.errand.site,
            bus: &self.errand.bus,
            chat_id: Some(chat_id),
            mode: self.errand.store.mode(chat_id)?,
            allow: [self.errand.store.rules(chat_id)?, self.errand.options.allow.clone()].concat(),
            approved: self.approved.as_ref().filter(|(id, _)| *id == call.id).map(|(_, access)| *access),
            by_hook,
            cancel: &self.errand.cancel,
        })
    }

    async fn execute(&self, call: &Call, prepared: Prepared, access: Access, log: &Log<'_>) -> Result<CallResult> {
        self.set_state(call, CallState::Scheduled);
        self.touched.lock().add(&self.context.files, &call.arguments, &prepared.effect);
        let author = self.errand.author(&call.id);
        let mut recording = self.errand.site.record(author, &prepared.effect, &self.errand.cancel).await?;
        let (files, ledger) = (self.context.files.clone(), self.context.ledger.clone());
        let fresh = match prepared.effect {
            Effect::Command(_) | Effect::Outside(_) => {
                Some(blocking(move || Ok((ledger.fresh(&files), ledger, files))).await?)
            }
            _ => None,
        };

        self.set_state(call, CallState::Executing);
        let started = Instant::now();
        let output = match self.errand.cancel.is_cancelled() {
            true => Err(stopped()),
            false => self.run(call, prepared, access, log).await,
        };
        if output.as_ref().is_err_and(|error| matches!(error.code, ErrorCode::StaleFile | ErrorCode::Cancelled)) {
            recording.iter_mut().for_each(Recording::refused);
        }
        let duration_ms = started.elapsed().as_millis() as u64;

        let job = match output.as_ref().map(|output| &output.display) {
            Ok(Some(Display::Command(run))) => run.job_id.clone(),
            _ => None,
        };
        let changed_files = self.errand.site.settle(recording, job).await;
        let mut output = output?;
        if let Some((fresh, ledger, files)) = fresh {
            output.seen.extend(blocking(move || Ok(ledger.changed_since(&files, fresh))).await?);
        }
        let result = CallResult::of(call, output);
        let state = if result.result.is_error && self.errand.cancel.is_cancelled() {
            CallState::Cancelled
        } else {
            result.state
        };
        Ok(CallResult { state, duration_ms, changed_files, ..result })
    }

    /// Runs the call, and meanwhile decides on each further effect that it asks for.
    async fn run(&self, call: &Call, prepared: Prepared, access: Access, log: &Log<'_>) -> Result<Output> {
        let (questions, mut asked) = mpsc::channel::<Question>(1);
        let (bus, chat_id, id) = (self.errand.bus.clone(), self.context.chat_id.clone(), call.id.clone());
        let on_output =
            move |text: &str| bus.emit(Some(&chat_id), Event::ToolOutput { id: id.clone(), text: text.into() });
        let cancel = self.errand.cancel.clone();
        let running = Running { call_id: call.id.clone(), access, cancel, on_output: Arc::new(on_output), questions };
        let mut work = std::pin::pin!(prepared.run(running));
        loop {
            let (effect, decided) = tokio::select! {
                output = &mut work => return output,
                Some(question) = asked.recv() => question,
            };
            let decision = self.decide(call, &effect, None, log).await.and_then(|decision| match decision {
                Decision::Allowed { .. } => Ok(()),
                Decision::Refused(error) | Decision::Denied(error) => Err(error),
            });
            self.set_state(call, CallState::Executing);
            let _ = decided.send(decision);
        }
    }

    fn only_reads(&self, call: &Call) -> bool {
        self.tools.all.get(&call.name).is_ok_and(|tool| tool.only_reads())
    }

    fn set_state(&self, call: &Call, state: CallState) {
        self.errand.bus.emit(Some(&self.context.chat_id), Event::ToolState { id: call.id.clone(), state });
    }
}

fn not_run(why: &str) -> Error {
    Error::new(ErrorCode::Cancelled, format!("Not run: {why}. It changed nothing."))
}

fn stopped() -> Error {
    not_run("the user stopped the turn first")
}
