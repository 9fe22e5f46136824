use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Hazard;

sentences! {
    /// Why a call needs the user's approval.
    pub enum ApprovalReason {
        RuleAsks { rule: String } = "The rule `{rule}` asks first.",
        HookAsks { reason: String } = "A hook asks first: {reason}",
        CommandPart { part: String, notes: PartNotes } = "This needs approval. `{part}`: {notes}.",
        UndoCannotCover { paths: String } = "Undo can't cover what this deletes, moves or overwrites: {paths}.",
        MayHoldSecrets { path: String } = "{path} may hold secrets.",
        ProtectedFile { path: String } = "{path} controls git or an agent.",
        NoRuleForEdit = "No rule allows this edit.",
        NoRuleForHost { host: String } = "No rule allows {host}.",
        PrivateHost { host: String } = "{host} is on this machine or its private network.",
        InputToJob = "The job may run what it is sent.",
        OutsideTool = "Belay can't tell what this tool does, and it has no sandbox.",
        OutsideInPlanMode = "Plan mode asks before anything outside the workspace.",
    }
}

sentences! {
    /// A few words on one part of a command line.
    pub enum PartNote {
        Hazard { hazard: Hazard } = "{hazard}",
        Unclear { hazard: Hazard } = "can't be checked: {hazard}",
        YourRule { rule: String } = "your rule: {rule}",
        YourRuleAsks { rule: String } = "your rule asks: {rule}",
        NoRule = "no rule",
        NoRuleForNetwork = "no rule for network access",
        NoRuleForGit = "no rule for git access",
        NoRuleForFullAccess = "no rule for full access",
        WantsNetwork = "wants network access",
        WantsGit = "wants git access",
        WantsFullAccess = "wants full access",
        PlanModeAsks = "plan mode asks",
        Sandboxed = "runs in the sandbox",
        EverydayGit = "everyday git",
        DeletesCovered = "deletes what undo covers or a build remakes",
        OnlyReads = "only reads",
        NoProgram = "no program",
        Writes { path: String } = "writes {path}",
        ReadsSecret { path: String } = "reads {path}, which may hold secrets",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct PartNotes(Vec<PartNote>);

impl From<Vec<PartNote>> for PartNotes {
    fn from(notes: Vec<PartNote>) -> Self {
        Self(notes)
    }
}

impl fmt::Display for PartNotes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts: Vec<_> = self.0.iter().map(PartNote::to_string).collect();
        formatter.write_str(&texts.join(" · "))
    }
}
