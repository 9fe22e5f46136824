//! Judging a call by its tool and its effect. Each kind of effect has a file beside this one.

use belay_base::ApprovalReason;
use belay_tools::Effect;

use super::judgement::{Judgement, Verdict};
use super::mode::Mode;
use super::rule::{Permissions, Rule};

/// Everything that a judgement depends on, besides the call.
pub struct Policy {
    pub mode: Mode,
    pub permissions: Permissions,
    /// This machine has a working sandbox.
    pub sandbox: bool,
    /// The workspace's absolute path.
    pub root: std::path::PathBuf,
}

impl Policy {
    pub fn judge(&self, tool: &str, effect: &Effect) -> Judgement {
        let names_tool = |rule: &&Rule| matches!(rule, Rule::Tool { tool: named } if names(named, tool));
        if let Some(rule) = self.permissions.deny.iter().find(names_tool) {
            return Judgement::denied_by(rule);
        }
        let allowed = self.permissions.allow.iter().find(names_tool);
        let judgement = match effect {
            Effect::Nothing => Judgement::allow("It touches nothing that is protected."),
            Effect::Read(paths) => self.judge_read(paths),
            Effect::Edit(changes) => self.judge_edit(changes, allowed),
            Effect::Command(plan) => self.judge_command(plan, allowed),
            Effect::Outside(_) => self.judge_outside(tool, allowed),
            Effect::Input(access) => self.judge_input(*access),
            Effect::Reach(reach) => self.judge_reach(reach, allowed),
        };
        match self.permissions.ask.iter().find(names_tool) {
            Some(rule) if self.mode != Mode::Full && !matches!(judgement.verdict, Verdict::Refuse(_)) => {
                judgement.ask_anyway(ApprovalReason::RuleAsks { rule: rule.to_string() })
            }
            _ => judgement,
        }
    }
}

/// A `*` stands for any text, as in `mcp__github__*`.
pub fn names(pattern: &str, tool: &str) -> bool {
    belay_base::text::fits_wildcards(pattern, tool)
}
