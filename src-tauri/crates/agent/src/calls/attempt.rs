//! One call: the hooks before it, its arguments, the gate, and the hooks after it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use async_trait::async_trait;
use belay_base::{CallId, Error, ErrorCode, Notice, Refusal, Result, blocking};
use belay_journal::Author;
use belay_llm::{Call, Part};
use belay_shell::Access;
use belay_tools::{
    Checker, Context, Display, Effect, Output, Prepared, Question, RENAME_SYMBOL, Registry, Running, Seen,
    edit_with_notes, text_in,
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::checkout::{Recorded, WithJob};
use crate::event::{CallState, Event};
use crate::gate::{Decision, Gate, GateRequest, Observer, PartOfEdit, Performed, not_run, stopped};
use crate::hooks::{HookAnswer, HookEvent, HookPermission, HookPoint, HookSubject};
use crate::host_gate::HostGate;
use crate::job_news;
use crate::log::{CallResult, Entry, Writer};
use crate::policy::{Mode, Permissions};
use crate::prompt::from_belay;
use crate::rehearsal::Rehearsing;
use crate::touched::Touched;
use crate::turn_context::TurnContext;

pub(super) type SharedLog<'a> = tokio::sync::Mutex<&'a mut Writer>;

/// What the calls of one reply share.
pub(crate) struct CallTools<'a> {
    pub turn: &'a TurnContext,
    pub registry: &'a Registry,
    pub context: Context,
    pub touched: &'a Mutex<Touched>,
    pub checker: Option<&'a dyn Checker>,
    /// A call that the user asked for themselves, and its level.
    pub approved: Option<(CallId, Access)>,
    /// The user denied one of them.
    pub was_denied: AtomicBool,
}

#[derive(Clone, Copy)]
pub(super) struct Attempt<'a, 'log> {
    pub tools: &'a CallTools<'a>,
    pub call: &'a Call,
    pub log: &'a SharedLog<'log>,
}

impl CallTools<'_> {
    pub(super) fn only_reads(&self, call: &Call) -> bool {
        self.registry.get(&call.name).is_ok_and(|tool| tool.only_reads())
    }
}

impl Attempt<'_, '_> {
    pub async fn run(&self) -> Result<CallResult> {
        let CallTools { turn, registry, context, was_denied, .. } = self.tools;
        if turn.cancel.is_cancelled() {
            return Err(stopped());
        }
        let tool = registry.get(&self.call.name)?;
        if !tool.only_reads() && was_denied.load(Ordering::Relaxed) {
            return Err(not_run("an earlier call of this reply was denied"));
        }
        self.set_state(CallState::Validating);
        let (mut before, rewritten) = self.run_hooks(HookEvent::PreToolUse, None).await?;
        context.ledger.note(&rewritten);
        self.obey(&before).await?;
        let mut call = self.call.clone();
        if let Some(arguments) =
            before.input.take().map(|input| with_its_manner(input, &call)).filter(|input| *input != call.arguments)
        {
            before.context.push(format!("A hook of the user's changed the arguments to: {arguments}"));
            call.arguments = arguments;
        }
        let prepared = tool.prepare(call.arguments.clone(), context);
        let prepared = match turn.cancel.run_until_cancelled(prepared).await.ok_or_else(stopped)? {
            Ok(prepared) => prepared,
            Err(error) => return self.after_error(error).await,
        };

        let (attempt, further) = (Attempt { call: &call, ..*self }, for_further_files(&call, &prepared.effect));
        for call in &further {
            let (answer, rewritten) = Attempt { call, ..*self }.run_hooks(HookEvent::PreToolUse, None).await?;
            context.ledger.note(&rewritten);
            self.obey(&answer).await?;
            before.add_for_another_file(answer);
        }
        let recorded = match attempt.perform(prepared, before.permission.take()).await? {
            Performed::Ran(recorded) => recorded,
            Performed::Applied(Recorded { outcome, changed_files }) => {
                Recorded { outcome: outcome.map(|output| (output, 0)), changed_files }
            }
            Performed::Denied(error) => return Ok(CallResult::failed(&call, CallState::Cancelled, error)),
        };
        let mut result = match self.result_of(recorded) {
            Ok(result) => result,
            Err(error) => return attempt.after_error(error).await,
        };
        add_hooks(&mut result, before, Vec::new());
        for call in [&call].into_iter().chain(&further) {
            Attempt { call, ..*self }.follow_up(HookEvent::PostToolUse, &mut result).await;
        }
        if result.state == CallState::Error {
            attempt.follow_up(HookEvent::PostToolUseFailure, &mut result).await;
        }
        Ok(result)
    }

    async fn obey(&self, hooks: &HookAnswer) -> Result<()> {
        let Some(reason) = hooks.blocked.clone() else { return Ok(()) };
        let refusal = Refusal::ByHook { reason };
        self.decided(&Decision::Refused(refusal.clone().into())).await?;
        Err(refusal.into())
    }

    async fn after_error(&self, error: Error) -> Result<CallResult> {
        if error.code == ErrorCode::Cancelled {
            return Err(error);
        }
        let mut result = CallResult::failed(self.call, CallState::Error, error);
        self.follow_up(HookEvent::PostToolUseFailure, &mut result).await;
        Ok(result)
    }

    /// The call is over, so its result stands whatever becomes of these hooks.
    async fn follow_up(&self, event: HookEvent, result: &mut CallResult) {
        if let Ok((after, rewritten)) = self.run_hooks(event, Some(result)).await {
            add_hooks(result, after, rewritten);
        }
    }

    async fn perform(&self, prepared: Prepared, by_hook: Option<HookPermission>) -> Result<Performed<(Output, u64)>> {
        let CallTools { turn, approved, .. } = self.tools;
        let effect = prepared.effect.clone();
        let call_id = CallId::from(self.call.id.as_str());
        let approved = approved.as_ref().filter(|(id, _)| *id == call_id).map(|(_, access)| *access);
        let request = GateRequest { approved, by_hook, ..self.request(&effect) };
        let author = Author::call(&turn.chat_id, &turn.turn_id, &call_id);
        let run = |access, part: Option<PartOfEdit>| {
            let rest = part.map(|part| edit_with_notes(part.changes, vec![part.note], &self.tools.context));
            self.execute(rest.unwrap_or(prepared), access)
        };
        self.gate().await?.perform(request, author, run).await
    }

    /// Also gives the milliseconds that it took.
    async fn execute(&self, prepared: Prepared, access: Access) -> Result<WithJob<(Output, u64)>> {
        let CallTools { turn, context, touched, .. } = self.tools;
        touched.lock().add(&context.files, &self.call.arguments, &prepared.effect);
        if turn.checkout.journal.holds_old_budget() && turn.first_times.note(&turn.chat_id, Notice::OldBudgetHolds) {
            self.log.lock().await.append(Notice::OldBudgetHolds).await?;
        }
        // What a command rewrites of the files that the model has read, the model is taken to know.
        let mut fresh = None;
        if matches!(prepared.effect, Effect::Command(_) | Effect::Outside(_)) {
            let Context { files, ledger, .. } = context.clone();
            fresh = Some(blocking(move || Ok(ledger.fresh(&files))).await?);
        }
        self.set_state(CallState::Executing);
        match (&prepared.effect, self.tools.checker) {
            (Effect::Read(paths), Some(checker)) => checker.expect_edits(paths),
            (Effect::Edit(changes), Some(checker)) => {
                _ = turn.cancel.run_until_cancelled(checker.before_edit(changes)).await
            }
            _ => {}
        }
        if let (Effect::Edit(changes), Some(guard)) = (&prepared.effect, &turn.options.extensions.edit_guard) {
            let verdict = turn.cancel.run_until_cancelled(guard(changes)).await.ok_or_else(stopped)?;
            // By this code the journal knows that nothing was written, and that a save meanwhile is the user's.
            verdict.map_err(|error| Error::new(ErrorCode::StaleFile, error.message))?;
        }
        if turn.cancel.is_cancelled() {
            return Err(stopped());
        }
        let (started, is_command) = (Instant::now(), matches!(prepared.effect, Effect::Command(_)));
        let mut output = self.run_tool(prepared, access).await?;
        let duration_ms = started.elapsed().as_millis() as u64;
        if let Some(fresh) = fresh {
            let Context { files, ledger, .. } = context.clone();
            output.seen.extend(blocking(move || Ok(ledger.changed_since(&files, fresh))).await?);
        }
        let job = if let Some(Display::Command(run)) = &output.display { run.job_id.clone() } else { None };
        if let Some(job) = job.as_ref().filter(|_| is_command) {
            job_news::store_its_end(turn, job);
        }
        Ok(((output, duration_ms), job))
    }

    /// Meanwhile decides on each further effect that the tool asks for.
    async fn run_tool(&self, prepared: Prepared, access: Access) -> Result<Output> {
        let CallTools { turn, context, .. } = self.tools;
        let (questions, mut asked) = mpsc::channel::<Question>(1);
        let (bus, chat_id, id) = (turn.bus.clone(), context.chat_id.clone(), self.call.id.clone());
        let on_output = Arc::new(move |text: &str| {
            bus.emit(Some(&chat_id), Event::ToolOutput { id: id.clone(), text: text.into() })
        });
        let (call_id, cancel) = (self.call.id.clone(), turn.cancel.clone());
        let (hosts, ask_user) = (HostGate::of_turn(turn), turn.asker(&self.call.name));
        let running =
            Running { call_id, access, cancel, on_output, questions, hosts: Some(hosts), ask_user: Some(ask_user) };
        let mut work = std::pin::pin!(prepared.run(running));
        loop {
            let (effect, decided) = tokio::select! {
                output = &mut work => return output,
                Some(question) = asked.recv() => question,
            };
            let decision = self.decide_further(&effect).await;
            self.set_state(CallState::Executing);
            let _ = decided.send(decision);
        }
    }

    async fn decide_further(&self, effect: &Effect) -> Result<()> {
        match self.gate().await?.decide(&self.request(effect)).await? {
            Decision::Allowed { .. } | Decision::Applied(_) => Ok(()),
            Decision::Refused(error) | Decision::Denied(error) => Err(error),
        }
    }

    fn result_of(&self, Recorded { outcome, changed_files }: Recorded<(Output, u64)>) -> Result<CallResult> {
        let (output, duration_ms) = outcome?;
        let was_stopped = output.is_error && self.tools.turn.cancel.is_cancelled();
        let result = CallResult::of(self.call, output);
        let state = if was_stopped { CallState::Cancelled } else { result.state };
        Ok(CallResult { state, duration_ms, changed_files, ..result })
    }

    async fn run_hooks(&self, event: HookEvent, result: Option<&CallResult>) -> Result<(HookAnswer, Vec<Seen>)> {
        let (call, ledger) = (self.call, &self.tools.context.ledger);
        let mut fields = json!({});
        if let Some(CallResult { result, seen, .. }) = result.filter(|_| self.has_hooks(event)) {
            // A formatter's rewrite of a file that this call wrote must count as the agent's own.
            ledger.note(seen);
            if event == HookEvent::PostToolUseFailure {
                fields["error"] = json!(text_in(&result.content));
            }
        }
        let subject = HookSubject::Call(call, result.map(|result| &result.result));
        let point = HookPoint { event, subject, fields, call_id: call.id.as_str().into() };
        let (mut answer, rewritten) = self.tools.turn.hook_runner().run(point, ledger).await?;
        self.log.lock().await.append_all(std::mem::take(&mut answer.warnings)).await?;
        Ok((answer, rewritten))
    }

    fn has_hooks(&self, event: HookEvent) -> bool {
        self.tools.turn.options.extensions.hooks.at(event).next().is_some()
    }

    async fn gate(&self) -> Result<Gate<'_>> {
        let TurnContext { checkout, bus, chat_id, turn_id, task, cancel, options, .. } = self.tools.turn;
        let (mode, permissions) = self.tools.turn.mode_and_permissions().await?;
        Ok(Gate {
            checkout,
            bus,
            chat_id: Some(chat_id),
            turn_id: Some(turn_id),
            task: task.as_deref(),
            mode,
            permissions,
            rehearsing: if options.rehearses { Rehearsing::Always } else { Rehearsing::OnRequest },
            observer: self,
            cancel,
        })
    }

    fn request<'a>(&'a self, effect: &'a Effect) -> GateRequest<'a> {
        GateRequest { tool: &self.call.name, arguments: &self.call.arguments, effect, approved: None, by_hook: None }
    }

    fn set_state(&self, state: CallState) {
        let event = Event::ToolState { id: self.call.id.clone(), state };
        self.tools.turn.bus.emit(Some(&self.tools.context.chat_id), event);
    }
}

#[async_trait]
impl Observer for Attempt<'_, '_> {
    async fn before_asking(&self) -> Result<HookAnswer> {
        self.run_hooks(HookEvent::PermissionRequest, None).await.map(|(answer, _)| answer)
    }

    async fn waits_for_the_user(&self) {
        self.set_state(CallState::Waiting);
        let (kind, message) = ("permission_prompt", format!("Belay needs your approval for {}", self.call.name));
        let fields = json!({ "notification_type": kind, "title": "Belay", "message": message });
        let (subject, call_id) = (HookSubject::Name(kind), self.call.id.as_str().into());
        let point = HookPoint { event: HookEvent::Notification, subject, fields, call_id };
        // They run in the background, and say how they fared later.
        let _ = self.tools.turn.hook_runner().run(point, &self.tools.context.ledger).await;
    }

    async fn mode_and_permissions(&self) -> Result<Option<(Mode, Permissions)>> {
        self.tools.turn.mode_and_permissions().await.map(Some)
    }

    async fn decided(&self, decision: &Decision) -> Result<()> {
        let (allowed, reason, access) = match decision {
            Decision::Allowed { reason, access, .. } => (true, reason.clone(), *access),
            Decision::Applied(trial) => (true, "The user applied its rehearsal.".into(), trial.report.access),
            Decision::Refused(error) | Decision::Denied(error) => (false, error.message.clone(), Access::default()),
        };
        let only_reads = self.tools.only_reads(self.call);
        let entry = Entry::Decision { call_id: self.call.id.clone(), allowed, only_reads, reason, access };
        self.log.lock().await.append(entry).await?;
        self.tools.was_denied.fetch_or(matches!(decision, Decision::Denied(_)), Ordering::Relaxed);
        if allowed {
            self.set_state(CallState::Scheduled);
        }
        Ok(())
    }
}

/// A rename as the hooks see it for each other file that it changes, since a guard or a formatter goes by the path.
fn for_further_files(call: &Call, effect: &Effect) -> Vec<Call> {
    let Effect::Edit(changes) = effect else { return Vec::new() };
    let paths = changes.iter().map(|change| change.diff.path.as_str());
    let for_file = |path: &str| {
        let mut call = call.clone();
        call.arguments.as_object_mut()?.insert("path".into(), path.into());
        Some(call)
    };
    paths.filter(|path| call.name == RENAME_SYMBOL && call.arguments["path"] != *path).filter_map(for_file).collect()
}

/// A hook that does not know these arguments would turn an append into an overwrite by leaving them out.
fn with_its_manner(mut input: Value, call: &Call) -> Value {
    for name in ["if_exists", "whole_words"] {
        if let (Some(fields), Some(value)) = (input.as_object_mut(), call.arguments.get(name)) {
            fields.entry(name).or_insert_with(|| value.clone());
        }
    }
    input
}

/// Adds what hooks said and did.
fn add_hooks(result: &mut CallResult, answer: HookAnswer, rewritten: Vec<Seen>) {
    if answer.hides_result && answer.blocked.is_some() {
        result.result.content.clear();
    }
    let objection = answer.blocked.map(|reason| format!("The call ran, and a hook of the user's objects: {reason}"));
    result.result.content.extend(answer.context.iter().chain(&objection).map(|text| Part::text(from_belay(text))));
    result.changed_files += answer.changed_files;
    result.seen.extend(rewritten);
}
