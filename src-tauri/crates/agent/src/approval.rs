//! What the user is asked, and what they can answer.

use std::collections::BTreeMap;

use belay_base::{ApprovalReason, Refusal};
use belay_journal::Uncovered;
use belay_shell::Access;
use belay_workspace::{FileDiff, RefusedPart};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::policy::{PartVerdict, Rule};
use crate::rehearsal::Rehearsal;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Approval {
    pub id: String,
    /// None for a command that the user ran outside any chat.
    pub chat_id: Option<String>,
    pub workspace: String,
    pub tool: String,
    /// The title of the sub-task that asks, if one does.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub task: Option<String>,
    /// Why this asks.
    pub reason: String,
    /// `reason` as a type. A question of the model's has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub why: Option<ApprovalReason>,
    pub subject: Subject,
    /// What an answer with `remember` saves. Empty if no rule could allow this.
    pub proposed_rules: Vec<Rule>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
#[non_exhaustive]
pub enum Subject {
    Command(CommandApproval),
    #[non_exhaustive]
    Edit {
        diffs: Vec<FileDiff>,
    },
    #[non_exhaustive]
    Read {
        paths: Vec<String>,
    },
    /// The model's question. The answer's `feedback` is the reply, be it an option or not.
    #[non_exhaustive]
    Question {
        question: String,
        options: Vec<String>,
    },
    /// A request over the network. `private` says that it leads to this machine or its private network.
    #[non_exhaustive]
    Web {
        url: String,
        host: String,
        private: bool,
        arguments: serde_json::Value,
        /// The sandboxed command that waits to reach the host. Allowing it holds for the chat, until Belay quits.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        command: Option<String>,
    },
    /// A call of an outside tool, or one that asks only because a rule or a hook says so.
    #[non_exhaustive]
    Call {
        arguments: serde_json::Value,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CommandApproval {
    pub command: String,
    pub description: Option<String>,
    pub cwd: String,
    /// Ends the command. Without it, a command that runs for 30 s becomes a job.
    pub timeout_seconds: Option<u64>,
    pub background: bool,
    pub parts: Vec<PartVerdict>,
    /// The proposed level.
    pub access: Access,
    /// The levels that the user can choose from. Just `full` where there is no sandbox.
    pub access_choices: Vec<Access>,
    /// What an answer with `remember` saves at each of those levels. Empty if there is no choice.
    pub rules_by_access: BTreeMap<Access, Vec<Rule>>,
    pub offers_read_only_switch: bool,
    /// The folders besides the workspace in which a sandboxed command may write.
    pub also_writes: Vec<String>,
    /// Paths in the workspace whose changes could not be undone.
    pub not_covered: Vec<String>,
    /// Those among them that the command names to delete, move or overwrite.
    pub at_risk: Vec<Uncovered>,
    /// None if it can't be rehearsed. Whenever this changes, the approval is sent again with the same id.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub rehearsal: Option<Box<Rehearsal>>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
#[ts(optional_fields)]
#[non_exhaustive]
pub struct Answer {
    pub allow: bool,
    /// With a denial: what to do instead. To a question: the reply.
    pub feedback: Option<String>,
    /// One of the command's `accessChoices`, instead of the proposed level.
    pub access: Option<Access>,
    /// Saves the proposed rules, with the granted access.
    pub remember: Option<Scope>,
    /// Switches on `allowReadOnlyCommands`.
    pub allow_read_only_commands: Option<bool>,
    /// With `allow`, the parts of an edit that are not to be made. `feedback` then goes to the model too.
    pub refused: Option<Vec<RefusedPart>>,
    /// Rehearses the command, at `access`. The approval stays open.
    pub rehearse: Option<bool>,
    /// With `allow`, applies the rehearsal's changes in place of a run. If they now conflict, the approval stays open.
    pub apply: Option<bool>,
    #[serde(skip)]
    unattended: bool,
}

/// Where a rule holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Scope {
    Chat,
    Workspace,
    Everywhere,
}

impl Answer {
    pub fn allow() -> Self {
        Self { allow: true, ..Self::default() }
    }

    pub fn deny(feedback: Option<String>) -> Self {
        Self { feedback, ..Self::default() }
    }

    /// To a question.
    pub fn reply(text: impl Into<String>) -> Self {
        Self { feedback: Some(text.into()), ..Self::allow() }
    }

    /// A denial because there is nobody to ask.
    pub fn unattended() -> Self {
        Self { unattended: true, ..Self::default() }
    }

    pub(crate) fn refusal(&self) -> Refusal {
        match self.feedback.as_deref().map(str::trim).filter(|words| !words.is_empty()) {
            _ if self.unattended => Refusal::Unattended,
            Some(words) => Refusal::ByUserWithWords { words: words.into() },
            None => Refusal::ByUser,
        }
    }
}
