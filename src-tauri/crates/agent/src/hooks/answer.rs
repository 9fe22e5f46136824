//! What hooks said, read from their exit status and output.

use belay_base::Notice;
use belay_base::text::clip;
use belay_shell::{Captured, Ending};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::dialect::HookEvent;

const BLOCKS: i32 = 2;
/// A shell's statuses for a program that is missing, or can't be run.
const COULD_NOT_START: [i32; 2] = [126, 127];
const CONTEXT_BYTES: usize = 20_000;
const QUOTED_BYTES: usize = 500;

/// What one hook said, or the sum of all that ran for one event.
#[derive(Default)]
pub(crate) struct HookAnswer {
    /// The reason. No later hook ran.
    pub blocked: Option<String>,
    /// The model must not get the result of the call that is `blocked`.
    pub hides_result: bool,
    pub permission: Option<HookPermission>,
    pub input: Option<Value>,
    /// For the model.
    pub context: Vec<String>,
    /// For the user.
    pub warnings: Vec<Notice>,
    pub changed_files: usize,
}

#[derive(Clone, PartialEq)]
pub(crate) enum HookPermission {
    Allow,
    /// With the reason.
    Ask(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Printed {
    decision: Option<Decided>,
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
    /// Gemini CLI's, which holds only the fields that change.
    #[serde(rename = "tool_input")]
    changed_fields: Option<Map<String, Value>>,
    additional_context: Option<String>,
    /// At `PermissionRequest`.
    decision: Option<Behaviour>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Behaviour {
    behavior: Decided,
    message: Option<String>,
    updated_input: Option<Value>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Decided {
    #[serde(alias = "approve")]
    Allow,
    Ask,
    #[serde(alias = "block")]
    Deny,
    #[serde(other)]
    Unknown,
}

impl HookAnswer {
    /// For a call that changes several files. It is allowed only if it is for each.
    pub fn add_for_another_file(&mut self, other: Self) {
        if !matches!(self.permission, Some(HookPermission::Ask(_))) && other.permission != Some(HookPermission::Allow) {
            self.permission = other.permission;
        }
        self.context.extend(other.context);
        self.changed_files += other.changed_files;
    }

    /// `shown` is the `tool_input` that the hook got.
    pub(super) fn of(point: HookEvent, command: &str, ran: &Captured, shown: &Value) -> Self {
        let (event, command, output) = (point.to_string(), quoted(command), ran.stdout.trim());
        let mut answer = Self::default();
        let warning = match ran.ending {
            Ending::Exited { code: 0 } => match answer.read(point, output, shown) {
                Ok(()) => return answer,
                Err(error) => {
                    if serde_json::from_str::<Value>(output).is_ok() {
                        answer.ask_in_doubt(point, "Belay does not understand its answer.");
                    }
                    Notice::HookPrintedBadJson { event, command, cause: error.to_string() }
                }
            },
            Ending::Exited { code: BLOCKS } => {
                answer.block(Some(if ran.stderr.trim().is_empty() { output } else { &ran.stderr }));
                return answer;
            }
            Ending::Exited { code } => {
                let mut said = Self::default();
                answer.blocked = said.read(point, output, shown).ok().and(said.blocked);
                if COULD_NOT_START.contains(&code) {
                    answer.ask_in_doubt(point, &format!("`{command}` could not be started."));
                }
                Notice::HookFailed { event, command, status: code, output: quoted(&ran.stderr) }
            }
            Ending::TimedOut { seconds } => Notice::HookTimedOut { event, command, seconds },
            _ => Notice::HookStopped { event, command },
        };
        answer.warnings.push(warning);
        answer
    }

    pub(super) fn did_not_run(event: HookEvent, command: &str, cause: String) -> Self {
        let mut answer = Self::default();
        answer.ask_in_doubt(event, &format!("`{}` did not run. {cause}", quoted(command)));
        answer.warnings.push(Notice::HookDidNotRun { event: event.to_string(), command: quoted(command), cause });
        answer
    }

    /// For a guard that Belay can't run.
    pub(super) fn in_place_of(event: HookEvent, description: &str, cause: &str) -> Self {
        let (mut answer, reason) = (Self::default(), format!("Belay can't run `{}`: {cause}.", quoted(description)));
        if event == HookEvent::UserPromptSubmit {
            answer.block(Some(&format!("{reason} Remove that hook, or switch it off.")));
        }
        answer.ask_in_doubt(event, &reason);
        answer
    }

    pub(super) fn add(&mut self, later: Self) {
        if !matches!(self.permission, Some(HookPermission::Ask(_))) {
            self.permission = later.permission.or(self.permission.take());
        }
        (self.blocked, self.hides_result) = (later.blocked, later.hides_result);
        self.input = later.input.or(self.input.take());
        self.context.extend(later.context);
        self.warnings.extend(later.warnings);
        self.changed_files += later.changed_files;
    }

    fn read(&mut self, event: HookEvent, output: &str, shown: &Value) -> serde_json::Result<()> {
        let is_heard = matches!(event, HookEvent::SessionStart | HookEvent::UserPromptSubmit);
        let is_object = |text: &&str| serde_json::from_str::<Map<_, _>>(text).is_ok();
        let whole = Some(output).filter(|output| output.starts_with('{'));
        // A script may print other lines before its answer.
        let last_line = output.lines().last().filter(is_object).filter(|_| whole.is_some() || !is_heard);
        let json = whole.filter(is_object).or(last_line).or(whole);
        let Some(json) = json else {
            self.tell(Some(output).filter(|_| is_heard));
            return Ok(());
        };
        let Printed { decision, reason, system_message, goes_on, stop_reason, hook_specific_output } =
            serde_json::from_str(json)?;
        let specific = hook_specific_output.unwrap_or_default();
        // Belay can't change a call that is already prepared, so an `allow` that needs that leaves it to the user.
        let behaviour = specific.decision.filter(|it| it.updated_input.is_none() || it.behavior == Decided::Deny);
        let decisions = [decision, specific.permission_decision, behaviour.as_ref().map(|it| it.behavior)];
        let reason = specific.permission_decision_reason.or(reason).or(behaviour.and_then(|it| it.message));
        let reason = reason.or(system_message.clone());
        if goes_on == Some(false) {
            // At a stop, to block would be to go on.
            if !matches!(event, HookEvent::Stop | HookEvent::SubagentStop) {
                self.block(stop_reason.or(reason).as_deref());
            }
        } else if decisions.contains(&Some(Decided::Deny)) {
            self.block(reason.as_deref());
        } else if decisions.contains(&Some(Decided::Ask)) {
            self.permission = Some(HookPermission::Ask(reason_in(reason.as_deref())));
        } else if decisions.contains(&Some(Decided::Unknown)) {
            self.ask_in_doubt(event, "Belay does not know its decision.");
        } else if decisions[1..].contains(&Some(Decided::Allow)) {
            // The outer `allow` only says that the hook has no objection.
            self.permission = Some(HookPermission::Allow);
        }
        let merged = specific.changed_fields.map(|changed| {
            shown.as_object().cloned().unwrap_or_default().into_iter().chain(changed).collect::<Value>()
        });
        self.input = specific.updated_input.or(merged);
        self.tell(specific.additional_context.as_deref());
        self.warnings.extend(system_message.map(|text| Notice::HookSays { text: quoted(&text) }));
        Ok(())
    }

    /// A call does not pass unchecked: the user checks it.
    fn ask_in_doubt(&mut self, event: HookEvent, reason: &str) {
        if matches!(event, HookEvent::PreToolUse | HookEvent::PermissionRequest) {
            self.permission = Some(HookPermission::Ask(reason.into()));
        }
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
