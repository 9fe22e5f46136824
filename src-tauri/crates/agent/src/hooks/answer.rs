//! What hooks said, read from their exit status and output.

use belay_base::Notice;
use belay_base::text::clip;
use belay_shell::{Captured, Ending};
use serde::Deserialize;
use serde_json::Value;

use super::config::HookEvent;

const BLOCKS: i32 = 2;
const CONTEXT_BYTES: usize = 20_000;
const QUOTED_BYTES: usize = 500;

/// The sum of all hooks that ran for one event.
#[derive(Default)]
pub(crate) struct HookAnswer {
    /// The reason. No later hook ran.
    pub blocked: Option<String>,
    pub permission: Option<HookPermission>,
    pub input: Option<Value>,
    /// For the model.
    pub context: Vec<String>,
    /// For the user.
    pub warnings: Vec<Notice>,
    pub changed_files: usize,
}

#[derive(Clone)]
pub(crate) enum HookPermission {
    Allow,
    /// With the reason.
    Ask(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Printed {
    decision: Option<String>,
    reason: Option<String>,
    system_message: Option<String>,
    #[serde(rename = "continue")]
    goes_on: Option<bool>,
    stop_reason: Option<String>,
    hook_specific_output: Option<Specific>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Specific {
    permission_decision: Option<Decided>,
    permission_decision_reason: Option<String>,
    updated_input: Option<Value>,
    additional_context: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Decided {
    Allow,
    Ask,
    Deny,
}

impl HookAnswer {
    pub(super) fn add(&mut self, point: HookEvent, command: &str, ran: &Captured) {
        let (event, command) = (point.to_string(), quoted(command));
        let warning = match ran.ending {
            Ending::Exited { code: 0 } => match self.read(point, ran.stdout.trim()) {
                Ok(()) => return,
                Err(error) => Notice::HookPrintedBadJson { event, command, cause: error.to_string() },
            },
            Ending::Exited { code: BLOCKS } => return self.block(Some(&ran.stderr)),
            Ending::Exited { code } => Notice::HookFailed { event, command, status: code, output: quoted(&ran.stderr) },
            Ending::TimedOut { seconds } => Notice::HookTimedOut { event, command, seconds },
            _ => Notice::HookStopped { event, command },
        };
        self.warnings.push(warning);
    }

    pub(super) fn did_not_run(&mut self, event: HookEvent, command: &str, cause: String) {
        self.warnings.push(Notice::HookDidNotRun { event: event.to_string(), command: quoted(command), cause });
    }

    fn read(&mut self, event: HookEvent, output: &str) -> serde_json::Result<()> {
        if !output.starts_with('{') {
            let is_heard = matches!(event, HookEvent::SessionStart | HookEvent::UserPromptSubmit);
            self.tell(Some(output).filter(|_| is_heard));
            return Ok(());
        }
        let Printed { decision, reason, system_message, goes_on, stop_reason, hook_specific_output } =
            serde_json::from_str(output)?;
        let specific = hook_specific_output.unwrap_or_default();
        let reason = specific.permission_decision_reason.or(reason);
        match specific.permission_decision {
            // At `Stop`, to block would be to go on.
            _ if goes_on == Some(false) && event == HookEvent::Stop => {}
            _ if goes_on == Some(false) => self.block(stop_reason.or(reason).as_deref()),
            _ if decision.as_deref() == Some("block") => self.block(reason.as_deref()),
            Some(Decided::Deny) => self.block(reason.as_deref()),
            Some(Decided::Ask) => self.permission = Some(HookPermission::Ask(reason_in(reason.as_deref()))),
            Some(Decided::Allow) => drop(self.permission.get_or_insert(HookPermission::Allow)),
            None => {}
        }
        self.input = specific.updated_input.or(self.input.take());
        self.tell(specific.additional_context.as_deref());
        self.warnings.extend(system_message.map(|text| Notice::HookSays { text: quoted(&text) }));
        Ok(())
    }

    fn block(&mut self, reason: Option<&str>) {
        self.blocked = Some(reason_in(reason));
    }

    fn tell(&mut self, context: Option<&str>) {
        let context = context.map(str::trim).filter(|text| !text.is_empty());
        self.context.extend(context.map(|text| format!("A hook of the user's adds: {}", clip(text, CONTEXT_BYTES))));
    }
}

fn reason_in(text: Option<&str>) -> String {
    clip(text.map(str::trim).filter(|text| !text.is_empty()).unwrap_or("It gave no reason."), CONTEXT_BYTES).into()
}

fn quoted(text: &str) -> String {
    clip(text.trim(), QUOTED_BYTES).into()
}
