//! Whether a call runs, asks or is refused.

mod rule;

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
    pub fn judge(&self, _tool: &str, effect: &Effect) -> Judgement {
        let reads = matches!(effect, Effect::Nothing | Effect::Read(_));
        Judgement {
            verdict: if reads || self.mode == Mode::Full { Verdict::Allow } else { Verdict::Ask },
            reason: String::new(),
            access: Access::Full,
            parts: Vec::new(),
            proposed_rules: Vec::new(),
            offers_read_only_switch: false,
        }
    }
}
