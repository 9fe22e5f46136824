//! Runs the hooks of one point. It needs a checkout, and no turn.

use std::collections::BTreeMap;
use std::sync::Arc;

use belay_base::{CallId, ChatId, Error, ErrorCode, Result, TurnId, blocking};
use belay_journal::Author;
use belay_shell::{Captured, Line};
use belay_tools::{Effect, Ledger, Seen};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::answer::HookAnswer;
use super::bare_shell::refuse_bare_shell;
use super::config::{Hook, HookEvent, Hooks};
use crate::checkout::{Checkout, Recorded};

const ROOT_VARIABLES: [&str; 2] = ["BELAY_PROJECT_DIR", "CLAUDE_PROJECT_DIR"];

pub(crate) struct HookRunner<'a> {
    pub hooks: &'a Hooks,
    pub checkout: &'a Checkout,
    pub chat_id: &'a ChatId,
    pub turn_id: &'a TurnId,
    pub cancel: &'a CancellationToken,
}

pub(crate) struct HookPoint<'a> {
    pub event: HookEvent,
    /// What matchers look at.
    pub subject: Option<&'a str>,
    /// The call that the journal files the hooks' changes under.
    pub call_id: CallId,
}

impl HookRunner<'_> {
    /// Runs the matching hooks in order, until one blocks. `fields` join each one's input.
    /// Also gives the files of the `ledger` that the hooks rewrote.
    pub async fn run(
        &self,
        HookPoint { event, subject, call_id }: HookPoint<'_>,
        ledger: &Arc<Ledger>,
        fields: impl FnOnce() -> Value,
    ) -> Result<(HookAnswer, Vec<Seen>)> {
        let hooks = self.hooks.matching(event, subject);
        let mut answer = HookAnswer::default();
        if hooks.is_empty() {
            return Ok((answer, Vec::new()));
        }
        let mut input = fields();
        input["session_id"] = json!(self.chat_id);
        input["cwd"] = json!(self.checkout.files.root());
        input["hook_event_name"] = json!(event.to_string());
        let (files, ledger) = (self.checkout.files.clone(), ledger.clone());
        let (fresh, files, ledger) = blocking(move || Ok((ledger.fresh(&files), files, ledger))).await?;
        for hook in hooks {
            if let Some(seal) = &hook.seal
                && let Err(error) = seal.check().await
            {
                // Neither a call nor a message gets past a guard that was changed.
                if matches!(event, HookEvent::PreToolUse | HookEvent::UserPromptSubmit) {
                    answer.blocked = Some(error.message);
                    break;
                }
                answer.did_not_run(event, &hook.line(), error.message);
                continue;
            }
            let Recorded { outcome, changed_files } = self.run_one(hook, &input, &call_id).await?;
            answer.changed_files += changed_files;
            match outcome {
                Ok(ran) => answer.add(event, &hook.line(), &ran),
                Err(error) if error.code == ErrorCode::Cancelled => return Err(error),
                Err(error) => answer.did_not_run(event, &hook.line(), error.message),
            }
            if answer.blocked.is_some() {
                break;
            }
            if let Some(changed) = answer.input.clone().filter(|_| event == HookEvent::PreToolUse) {
                input["tool_input"] = changed;
            }
        }
        Ok((answer, blocking(move || Ok(ledger.changed_since(&files, fresh))).await?))
    }

    async fn run_one(&self, hook: &Hook, input: &Value, call_id: &CallId) -> Result<Recorded<Captured>> {
        let cwd = self.checkout.files.root();
        let mut variables = hook.variables.clone();
        variables.extend(ROOT_VARIABLES.map(|name| (name.into(), cwd.display().to_string())));
        // With no shell to expand them, the variables are put in here.
        let arguments: Option<Vec<_>> =
            hook.args.as_ref().map(|args| args.iter().map(|argument| fill_in(argument, &variables)).collect());
        let command = if arguments.is_some() { fill_in(&hook.command, &variables) } else { hook.command.clone() };
        let input = format!("{input}\n");
        let line = Line {
            command: &command,
            arguments: arguments.as_deref(),
            cwd,
            variables: &variables,
            input: input.as_bytes(),
            limit_seconds: hook.seconds(),
        };
        let work = async {
            refuse_bare_shell(&line)?;
            let ran = self.cancel.run_until_cancelled(self.checkout.shell.pipe(line)).await;
            Ok((ran.ok_or_else(Error::cancelled)??, None))
        };
        let author = Author::call(self.chat_id, self.turn_id, call_id);
        self.checkout.recorded(author, &Effect::Outside(hook.line()), self.cancel, work).await
    }
}

fn fill_in(text: &str, variables: &BTreeMap<String, String>) -> String {
    variables.iter().fold(text.into(), |text, (name, value)| text.replace(&format!("${{{name}}}"), value))
}
