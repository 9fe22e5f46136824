//! What policy decides about a call, and why.

use std::collections::BTreeMap;

use belay_base::{ApprovalReason, Error, ErrorCode, PartNote, Refusal};
use belay_shell::Access;
use serde::Serialize;
use ts_rs::TS;

use super::rule::Rule;

#[derive(Clone, Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    /// One or two sentences, for the chat log, the dialog, and the model if it is refused.
    pub reason: String,
    /// `reason` as a type: the first if it asks, and the second if it is refused.
    pub why_it_asks: Option<ApprovalReason>,
    pub refusal: Option<Refusal>,
    /// The level that a command runs with, or that its dialog proposes.
    pub access: Access,
    pub parts: Vec<PartVerdict>,
    /// The `allow` rules that would let this call run unasked; empty if none can.
    pub proposed_rules: Vec<Rule>,
    /// The same, for each level that the user could choose instead.
    pub rules_by_access: BTreeMap<Access, Vec<Rule>>,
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
    /// What `note` is made of.
    pub notes: Vec<PartNote>,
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

impl Judgement {
    pub(crate) fn allow(reason: impl Into<String>) -> Self {
        Self {
            verdict: Verdict::Allow,
            reason: reason.into(),
            why_it_asks: None,
            refusal: None,
            access: Access::Default,
            parts: Vec::new(),
            proposed_rules: Vec::new(),
            rules_by_access: BTreeMap::new(),
            offers_read_only_switch: false,
        }
    }

    pub(super) fn ask(why: ApprovalReason) -> Self {
        let reason = why.to_string();
        Self { verdict: Verdict::Ask, why_it_asks: Some(why), ..Self::allow(reason) }
    }

    pub(super) fn refuse(refusal: Refusal) -> Self {
        let error = Error::from(refusal.clone());
        Self { verdict: Verdict::Refuse(error.code), refusal: Some(refusal), ..Self::allow(error.message) }
    }

    pub(super) fn denied_by(rule: &Rule) -> Self {
        Self::refuse(Refusal::ByRule { rule: rule.to_string() })
    }

    pub(super) fn asked_by(rule: &Rule) -> Self {
        Self::ask(ApprovalReason::RuleAsks { rule: rule.to_string() })
    }

    /// It asks for a reason that no rule or switch could settle.
    pub(crate) fn ask_anyway(self, why: ApprovalReason) -> Self {
        Self { access: self.access, parts: self.parts, ..Self::ask(why) }
    }
}
