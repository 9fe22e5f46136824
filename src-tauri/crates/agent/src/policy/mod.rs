//! Whether a call runs, asks or is refused.

mod command;
mod files;
mod outside;
mod part;
mod rule;

use std::fmt;
use std::str::FromStr;

use belay_base::ErrorCode;
use belay_shell::Access;
use belay_tools::Effect;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use rule::{Permissions, Rule};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Mode {
    Plan,
    #[default]
    Ask,
    Edit,
    Auto,
    Full,
}

/// Everything that a judgement depends on, besides the call.
pub struct Policy {
    pub mode: Mode,
    pub permissions: Permissions,
    /// This machine has a working sandbox.
    pub sandbox: bool,
    /// The workspace's absolute path.
    pub root: std::path::PathBuf,
}

#[derive(Clone, Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    /// One or two sentences, for the chat log, the dialog, and the model if it is refused.
    pub reason: String,
    /// The level that a command runs with, or that its dialog proposes.
    pub access: Access,
    pub parts: Vec<PartVerdict>,
    /// The `allow` rules that would let this call run unasked; empty if none can.
    pub proposed_rules: Vec<Rule>,
    /// Switching on `allowReadOnlyCommands` would let this call run unasked.
    pub offers_read_only_switch: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Allow,
    Ask,
    Refuse(ErrorCode),
}

/// One simple command of a command line, as the dialog lists it.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct PartVerdict {
    pub text: String,
    pub standing: Standing,
    /// A few words: `deletes files`, `no rule · writes gen.log`, `your rule: pytest`.
    pub note: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Standing {
    Allowed,
    Asks,
    /// It asks, and deserves a warning.
    Risky,
}

impl Policy {
    pub fn judge(&self, tool: &str, effect: &Effect) -> Judgement {
        let names_tool = |rule: &&Rule| matches!(rule, Rule::Tool { tool: named } if names(named, tool));
        if let Some(rule) = self.permissions.deny.iter().find(names_tool) {
            return Judgement::denied_by(rule);
        }
        let allowed = self.permissions.allow.iter().find(names_tool);
        let judgement = match effect {
            Effect::Nothing => Judgement::new(Verdict::Allow, "It touches nothing that is protected."),
            Effect::Read(paths) => self.judge_read(paths),
            Effect::Edit(changes) => self.judge_edit(changes, allowed),
            Effect::Command(plan) => self.judge_command(plan, allowed),
            Effect::Outside(_) => self.judge_outside(tool, allowed),
            Effect::Reach(reach) => self.judge_reach(reach, allowed),
        };
        match self.permissions.ask.iter().find(names_tool) {
            Some(rule) if self.mode != Mode::Full && !matches!(judgement.verdict, Verdict::Refuse(_)) => {
                Judgement { access: judgement.access, parts: judgement.parts, ..Judgement::asked_by(rule) }
            }
            _ => judgement,
        }
    }
}

/// A `*` at the end stands for any rest, as in `mcp__github__*`.
pub fn names(pattern: &str, tool: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == tool, |start| tool.starts_with(start))
}

impl Judgement {
    fn new(verdict: Verdict, reason: impl Into<String>) -> Self {
        Self {
            verdict,
            reason: reason.into(),
            access: Access::Default,
            parts: Vec::new(),
            proposed_rules: Vec::new(),
            offers_read_only_switch: false,
        }
    }

    fn denied_by(rule: &Rule) -> Self {
        let reason = format!("The user's rule `{rule}` denies this. Do without it, and do not work around it.");
        Self::new(Verdict::Refuse(ErrorCode::Denied), reason)
    }

    fn asked_by(rule: &Rule) -> Self {
        Self::new(Verdict::Ask, format!("The rule `{rule}` asks first."))
    }
}

impl Mode {
    const ALL: [Self; 5] = [Self::Plan, Self::Ask, Self::Edit, Self::Auto, Self::Full];
}

impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Plan => "plan",
            Self::Ask => "ask",
            Self::Edit => "edit",
            Self::Auto => "auto",
            Self::Full => "full",
        })
    }
}

impl FromStr for Mode {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|mode| mode.to_string() == name);
        known.ok_or_else(|| format!("`{name}` is no mode; use plan, ask, edit, auto or full"))
    }
}
