//! Runs the hooks of one point. It needs a checkout, and no turn.

use std::sync::Arc;

use belay_base::{CallId, ChatId, Error, ErrorCode, Result, TurnId, blocking};
use belay_journal::Author;
use belay_llm::{Call, ToolResult};
use belay_tools::{Effect, Ledger, Seen};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::answer::{HookAnswer, HookPermission};
use super::config::{Hook, HookAction, Hooks};
use super::dialect::{Dialect, HookEvent};
use super::process::HookProcess;
use super::session::Session;
use crate::checkout::{Checkout, Recorded};
use crate::policy::Mode;

const ROOT_VARIABLES: [&str; 3] = ["BELAY_PROJECT_DIR", "CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"];

#[derive(Clone)]
pub(crate) struct HookRunner<'a> {
    pub hooks: &'a Hooks,
    pub checkout: &'a Checkout,
    pub session: Arc<Session>,
    pub chat_id: &'a ChatId,
    pub turn_id: &'a TurnId,
    pub mode: Mode,
    /// In a sub-task, its kind.
    pub agent: Option<&'a str>,
    pub cancel: &'a CancellationToken,
}

pub(crate) struct HookPoint<'a> {
    pub event: HookEvent,
    pub subject: HookSubject<'a>,
    /// They join each hook's input.
    pub fields: Value,
    /// The call that the journal files the hooks' changes under.
    pub call_id: CallId,
}

/// What matchers look at.
#[derive(Clone, Copy)]
pub(crate) enum HookSubject<'a> {
    Nothing,
    /// Such as how a session starts.
    Name(&'a str),
    /// With its result, once it has run.
    Call(&'a Call, Option<&'a ToolResult>),
}

impl HookRunner<'_> {
    /// Runs the matching hooks in order, until one blocks. Also gives the files of the `ledger` that they rewrote.
    pub async fn run(&self, point: HookPoint<'_>, ledger: &Arc<Ledger>) -> Result<(HookAnswer, Vec<Seen>)> {
        let fits = |hook: &&Hook| match point.subject {
            HookSubject::Nothing => true,
            HookSubject::Name(name) => hook.knows(0, name, name),
            HookSubject::Call(call, _) => hook.may_match(&call.name),
        };
        let (hooks, mut answer) = (self.hooks.at(point.event).filter(fits).collect::<Vec<_>>(), HookAnswer::default());
        if hooks.is_empty() {
            return Ok((answer, Vec::new()));
        }
        let (files, ledger) = (self.checkout.files.clone(), ledger.clone());
        let (fresh, files, ledger) = blocking(move || Ok((ledger.fresh(&files), files, ledger))).await?;
        for hook in hooks {
            answer.add(match point.subject {
                HookSubject::Call(call, result) => {
                    let arguments = answer.input.clone().unwrap_or_else(|| call.arguments.clone());
                    self.run_for_call(hook, &point, Call { arguments, ..call.clone() }, result).await?
                }
                _ => self.run_one(hook, &point, self.input(hook.dialects[0], &point)).await?,
            });
            if answer.blocked.is_some() {
                break;
            }
        }
        Ok((answer, blocking(move || Ok(ledger.changed_since(&files, fresh))).await?))
    }

    /// Once for each view of the call that concerns the hook. Its `allow` counts only if it is for all of them.
    async fn run_for_call(
        &self,
        hook: &Hook,
        point: &HookPoint<'_>,
        call: Call,
        result: Option<&ToolResult>,
    ) -> Result<HookAnswer> {
        let mut answer = HookAnswer::default();
        for (at, dialect) in hook.dialects.iter().copied().enumerate() {
            let (files, copy) = (self.checkout.files.clone(), call.clone());
            let views = blocking(move || Ok(dialect.views(&copy, &files))).await?;
            let (mut is_known, mut allowing) = (false, 0);
            for view in &views {
                let Some(name) = view.names.iter().find(|name| hook.knows(at, name, &call.name)) else { continue };
                is_known = true;
                let is_unheard = point.event == HookEvent::PostToolUse
                    && result.is_some_and(|result| result.is_error && !dialect.hears_of_failures());
                if is_unheard || !self.meets_conditions(hook, &call.name, &view.input) {
                    continue;
                }
                let mut input = self.input(dialect, point);
                (input["tool_name"], input["tool_input"]) = (json!(name), view.input.clone());
                input["tool_use_id"] = json!(call.id);
                if let Some(result) = result {
                    input["tool_response"] = dialect.response(result, &view.input);
                }
                let mut one = self.run_one(hook, point, input).await?;
                if let Some(changed) = one.input.take().filter(|changed| *changed != view.input && result.is_none()) {
                    one.input = dialect.own_arguments(&call, &view.input, changed).filter(|_| views.len() == 1);
                    let unfit = "It would change this call, which it can do only for one edit of one file. Make it so.";
                    one.blocked = one.blocked.or(one.input.is_none().then(|| unfit.into()));
                }
                allowing += usize::from(one.permission == Some(HookPermission::Allow));
                answer.add(HookAnswer { hides_result: dialect.can_hide_results(), ..one });
                if answer.blocked.is_some() {
                    break;
                }
            }
            if is_known {
                answer.permission.take_if(|it| *it == HookPermission::Allow && allowing < views.len());
                break;
            }
        }
        Ok(answer)
    }

    fn meets_conditions(&self, hook: &Hook, tool: &str, input: &Value) -> bool {
        let root = self.checkout.files.root();
        hook.conditions.as_ref().is_none_or(|rules| rules.iter().any(|rule| rule.concerns(tool, input, root)))
    }

    fn input(&self, dialect: &dyn Dialect, point: &HookPoint) -> Value {
        let mut input = point.fields.clone();
        input["session_id"] = json!(self.chat_id);
        input["transcript_path"] = json!(self.session.transcript);
        input["cwd"] = json!(self.checkout.files.root());
        input["hook_event_name"] = json!(dialect.event_name(point.event));
        input["permission_mode"] = json!(match self.mode {
            Mode::Plan => "plan",
            Mode::Ask => "default",
            Mode::Edit => "acceptEdits",
            Mode::Auto => "auto",
            Mode::Full => "bypassPermissions",
        });
        if let Some(agent) = self.agent {
            input["agent_type"] = json!(agent);
        }
        input
    }

    async fn run_one(&self, hook: &Hook, point: &HookPoint<'_>, input: Value) -> Result<HookAnswer> {
        let event = point.event;
        if let Some(seal) = &hook.seal
            && let Err(error) = seal.check().await
        {
            // Neither a call nor a message gets past a guard that was changed.
            if matches!(event, HookEvent::PreToolUse | HookEvent::UserPromptSubmit) {
                return Ok(HookAnswer { blocked: Some(error.message), ..HookAnswer::default() });
            }
            return Ok(HookAnswer::did_not_run(event, &hook.action.line(), error.message));
        }
        if let HookAction::Unrunnable { description, cause } = &hook.action {
            return Ok(HookAnswer::in_place_of(event, description, cause));
        }
        let process = self.process(hook, input);
        if hook.in_background {
            // The journal would take all that the user saves meanwhile for the hook's work, so it does not record.
            self.session.in_background(async move { process.answer(process.run().await) });
            return Ok(HookAnswer::default());
        }
        let work =
            async { Ok((self.cancel.run_until_cancelled(process.run()).await.ok_or_else(Error::cancelled)??, None)) };
        let (author, effect) =
            (Author::call(self.chat_id, self.turn_id, &point.call_id), Effect::Outside(hook.action.line()));
        match self.checkout.recorded(author, &effect, self.cancel, work).await? {
            Recorded { outcome: Err(error), .. } if error.code == ErrorCode::Cancelled => Err(error),
            Recorded { outcome, changed_files } => Ok(HookAnswer { changed_files, ..process.answer(outcome) }),
        }
    }

    fn process(&self, hook: &Hook, input: Value) -> HookProcess {
        let (mut hook, cwd) = (hook.clone(), self.checkout.files.root());
        hook.variables.extend(ROOT_VARIABLES.map(|name| (name.into(), cwd.display().to_string())));
        if hook.event == HookEvent::SessionStart {
            hook.variables.insert("CLAUDE_ENV_FILE".into(), self.session.variables_file.display().to_string());
        }
        HookProcess { hook, input, shell: self.checkout.shell.clone(), cwd: cwd.into() }
    }
}
