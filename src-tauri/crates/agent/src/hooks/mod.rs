//! The user's own commands, run at five points of a turn. The journal watches each as it does any command.

mod answer;
mod config;
mod turn;

use belay_base::{Error, Result};
use belay_shell::Line;
use belay_tools::{Context, Effect, Seen, blocking};
use serde_json::{Value, json};

pub(crate) use answer::{Permission, Said};
pub(crate) use config::HookEvent;
pub use config::Hooks;

use crate::errand::Errand;

/// One point of a turn.
pub(crate) struct Occasion<'a> {
    pub event: HookEvent,
    /// What matchers look at.
    pub subject: Option<&'a str>,
    /// The call that the journal files the hooks' changes under.
    pub call_id: &'a str,
}

impl Errand {
    /// Runs the matching hooks in order, until one blocks. `fields` join each one's input.
    /// Also gives the files that the model had read and the hooks rewrote.
    pub async fn run_hooks(
        &self,
        Occasion { event, subject, call_id }: Occasion<'_>,
        context: &Context,
        fields: impl FnOnce() -> Value,
    ) -> Result<(Said, Vec<Seen>)> {
        let extensions = self.site.extensions.read().clone();
        let (hooks, mut said) = (extensions.hooks.matching(event, subject), Said::default());
        if hooks.is_empty() {
            return Ok((said, Vec::new()));
        }
        let (root, mut input) = (self.site.files.root(), fields());
        input["session_id"] = json!(self.chat_id);
        input["cwd"] = json!(root);
        input["hook_event_name"] = json!(format!("{event:?}"));
        let (files, ledger) = (context.files.clone(), context.ledger.clone());
        let (fresh, files, ledger) = blocking(move || Ok((ledger.fresh(&files), files, ledger))).await?;
        for hook in hooks {
            if let Some(seal) = &hook.seal
                && let Err(error) = seal.check().await
            {
                // A call must not get past a guard by changing it.
                if event == HookEvent::PreToolUse {
                    said.blocked = Some(error.message);
                    break;
                }
                said.warn(event, &hook.command, &format!("did not run. {error}"));
                continue;
            }
            let mut variables = hook.variables.clone();
            variables.extend(
                ["BELAY_PROJECT_DIR", "CLAUDE_PROJECT_DIR"].map(|name| (name.into(), root.display().to_string())),
            );
            let text = format!("{input}\n");
            let (command, limit_seconds) = (&hook.command, hook.seconds());
            let line = Line { command, cwd: root, variables: &variables, input: text.as_bytes(), limit_seconds };
            let recording =
                self.site.record(self.author(call_id), &Effect::Outside(command.clone()), &self.cancel).await?;
            let ran = self.cancel.run_until_cancelled(self.site.shell.pipe(line)).await;
            said.changed_files += self.site.settle(recording, None).await;
            match ran.ok_or_else(Error::cancelled)? {
                Ok(ran) => said.add(event, command, &ran),
                Err(error) => said.warn(event, command, &format!("did not start. {error}")),
            }
            if said.blocked.is_some() {
                break;
            }
            if let Some(changed) = said.input.clone().filter(|_| event == HookEvent::PreToolUse) {
                input["tool_input"] = changed;
            }
        }
        Ok((said, blocking(move || Ok(ledger.changed_since(&files, fresh))).await?))
    }
}
