//! Judging a command line: the strictest of its parts decides.

use belay_base::{ApprovalReason, PartNotes, Refusal, text};
use belay_shell::{Access, joined};
use belay_tools::CommandPlan;

use super::part::{Case, Ruling};
use super::{Judgement, Mode, PartVerdict, Policy, Rule, Standing, Verdict};

const MAX_QUOTED_BYTES: usize = 120;
/// The levels that a dialog offers.
pub(crate) const LEVELS: [Access; 4] = [Access::Default, Access::Git, Access::Network, Access::Full];

impl Policy {
    /// `by_tool` is an `allow` rule for the whole tool.
    pub(super) fn judge_command(&self, plan: &CommandPlan, by_tool: Option<&Rule>) -> Judgement {
        if let Some(hazard) = plan.analysis.blocked {
            return Judgement::refuse(Refusal::Blocked { hazard: Some(hazard), cause: hazard.to_string() });
        }
        let case = Case::new(self, plan, by_tool);
        if let Some(rule) = case.denial() {
            return Judgement::denied_by(rule);
        }
        let asked = plan.access.unwrap_or_default();
        match self.mode {
            Mode::Full => Judgement { access: Access::Full, ..Judgement::allow("Full mode runs any command.") },
            Mode::Plan if !self.sandbox => Judgement::refuse(Refusal::NoSandboxInPlanMode),
            Mode::Plan if asked > Access::Default => Judgement::refuse(Refusal::AccessInPlanMode),
            Mode::Plan => self.at_level(&case, plan, Access::ReadOnly),
            // Rules then count whatever level they name.
            _ if !self.sandbox => Judgement { access: Access::Full, ..self.at_level(&case, plan, Access::Default) },
            _ => {
                let mut judgement = self.in_sandbox(&case, plan);
                if judgement.verdict == Verdict::Ask {
                    let rules_at = |level| (level, self.proposal(&case, plan, level));
                    judgement.rules_by_access = LEVELS.map(rules_at).into();
                }
                judgement
            }
        }
    }

    fn in_sandbox(&self, case: &Case, plan: &CommandPlan) -> Judgement {
        let needs = plan.analysis.needs();
        match plan.access {
            Some(Access::Default) => self.at_level(case, plan, Access::Default),
            Some(asked) => self.at_level(case, plan, joined(asked, needs)),
            // A rule's level holds also when the model names none.
            None => {
                let levels = LEVELS.into_iter().rev().filter(|level| !case.falls_short_of_a_rule(*level));
                let mut judgements = levels.map(|level| self.at_level(case, plan, level));
                let allowed = judgements.find(|judgement| judgement.verdict == Verdict::Allow);
                allowed.unwrap_or_else(|| self.at_level(case, plan, needs))
            }
        }
    }

    fn at_level(&self, case: &Case, plan: &CommandPlan, access: Access) -> Judgement {
        let switch = self.permissions.allow_read_only_commands;
        let rulings = case.rulings(access, switch);
        let passes = |rulings: &[Ruling]| rulings.iter().all(|ruling| ruling.standing == Standing::Allowed);
        let part = |ruling: &Ruling| text::clip(&ruling.text, MAX_QUOTED_BYTES).into_owned();
        let notes = |ruling: &Ruling| PartNotes::from(ruling.notes.clone());
        let quoted = |ruling: &Ruling| format!("`{}`: {}.", part(ruling), notes(ruling));
        let with = |standing| rulings.iter().find(|ruling| ruling.standing == standing);
        let mut judgement = match with(Standing::Risky).or(with(Standing::Asks)) {
            Some(ruling) => Judgement::ask(ApprovalReason::CommandPart { part: part(ruling), notes: notes(ruling) }),
            None => {
                let reasons: Vec<_> = rulings.iter().take(5).map(quoted).collect();
                Judgement::allow(format!("Allowed. {}", reasons.join(" ")))
            }
        };
        if judgement.verdict == Verdict::Ask {
            judgement.offers_read_only_switch = !switch && passes(&case.rulings(access, true));
            judgement.proposed_rules = self.proposal(case, plan, access);
        }
        let parts = rulings.into_iter().map(|ruling| PartVerdict {
            note: notes(&ruling).to_string(),
            text: ruling.text,
            standing: ruling.standing,
            notes: ruling.notes,
        });
        Judgement { access, parts: parts.collect(), ..judgement }
    }

    /// A level above the default goes only into the rules of the parts that need it.
    fn proposal(&self, case: &Case, plan: &CommandPlan, access: Access) -> Vec<Rule> {
        let rulings = case.rulings(access, self.permissions.allow_read_only_commands);
        let for_line = || vec![Rule::exactly(&plan.command).with_access(access)];
        let is_known = rulings.iter().any(|ruling| ruling.needs > Access::Default);
        let lacking = rulings.iter().filter(|ruling| ruling.standing != Standing::Allowed).count();
        if self.mode == Mode::Plan || rulings.iter().any(|ruling| ruling.remedy.is_none()) {
            return Vec::new();
        }
        // Nothing tells which of several parts the level is for.
        if access > Access::Default && !is_known && lacking > 1 {
            return for_line();
        }
        let mut rules = Vec::new();
        for ruling in rulings {
            let level = if is_known && ruling.needs <= Access::Default { Access::Default } else { access };
            for rule in ruling.remedy.into_iter().flatten() {
                if rule == Rule::exactly(&plan.command) {
                    return for_line();
                }
                let rule = rule.with_access(level);
                if !rules.contains(&rule) {
                    rules.push(rule);
                }
            }
        }
        rules
    }
}
