//! Judging a call by its tool and its effect. Each kind of effect has a file beside this one.

use belay_base::{ApprovalReason, Refusal};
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
        let restricts_tool = |rule: &&Rule| matches!(rule, Rule::Tool { tool: named } if may_name(named, tool));
        if let Some(rule) = self.permissions.deny.iter().find(restricts_tool) {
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
        let asking = match self.mode {
            Mode::Full => self.asking_in_every_mode(tool, effect),
            _ => self.permissions.ask.iter().find(restricts_tool).map(Rule::to_string),
        };
        match asking.filter(|_| !matches!(judgement.verdict, Verdict::Refuse(_))) {
            Some(rule) => judgement.ask_anyway(ApprovalReason::RuleAsks { rule }),
            None => judgement,
        }
    }

    /// Such a rule is about a call if it would deny that call.
    fn asking_in_every_mode(&self, tool: &str, effect: &Effect) -> Option<String> {
        let deny = Some(self.permissions.ask_in_every_mode.clone()).filter(|rules| !rules.is_empty())?;
        let trial =
            Self { permissions: Permissions { deny, ..Permissions::default() }, root: self.root.clone(), ..*self };
        if let Refusal::ByRule { rule } = trial.judge(tool, effect).refusal? { Some(rule) } else { None }
    }
}

/// A `*` stands for any text, as in `mcp__github__*`.
pub fn names(pattern: &str, tool: &str) -> bool {
    belay_base::text::fits_wildcards(pattern, tool)
}

/// The generous match, for what restricts. A server's tool whose name had to change has `-` for each unfit letter and
/// ends in a hash, where other agents have `_` and no hash.
pub(crate) fn may_name(pattern: &str, tool: &str) -> bool {
    let unhashed = without_hash(tool).map(|name| name.replace('-', "_"));
    names(pattern, tool) || unhashed.is_some_and(|name| names(&pattern.replace(['-', '.'], "_"), &name))
}

/// None unless it is the changed name of a server's tool.
pub fn without_hash(tool: &str) -> Option<&str> {
    let (name, hash) = tool.rsplit_once('_').filter(|_| tool.starts_with("mcp__"))?;
    (hash.len() == 8 && hash.bytes().all(|digit| digit.is_ascii_hexdigit())).then_some(name)
}
