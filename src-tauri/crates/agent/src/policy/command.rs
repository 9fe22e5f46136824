//! Judging a command line: the strictest of its parts decides.

use belay_base::{ApprovalReason, PartNotes, Refusal, text};
use belay_shell::Access;
use belay_tools::CommandPlan;

use super::part::{Case, Ruling};
use super::{Judgement, Mode, PartVerdict, Policy, Rule, Standing, Verdict};

const MAX_QUOTED_BYTES: usize = 120;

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
                // A rule's level holds also when the model forgets to ask for it.
                let levels =
                    [Access::Full, Access::Network, Access::Default].into_iter().filter(|level| *level >= asked);
                let mut judgements = levels.map(|level| self.at_level(&case, plan, level));
                let allowed = judgements.find(|judgement| judgement.verdict == Verdict::Allow);
                allowed.unwrap_or_else(|| self.at_level(&case, plan, asked.max(plan.analysis.needs())))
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
            judgement.proposed_rules = self.proposal(&rulings, plan, access);
        }
        let parts = rulings.into_iter().map(|ruling| PartVerdict {
            note: notes(&ruling).to_string(),
            text: ruling.text,
            standing: ruling.standing,
            notes: ruling.notes,
        });
        Judgement { access, parts: parts.collect(), ..judgement }
    }

    fn proposal(&self, rulings: &[Ruling], plan: &CommandPlan, access: Access) -> Vec<Rule> {
        let remedies: Option<Vec<_>> = rulings.iter().map(|ruling| ruling.remedy.clone()).collect();
        let mut rules = Vec::new();
        for rule in remedies.filter(|_| self.mode != Mode::Plan).into_iter().flatten().flatten() {
            if rule == Rule::exactly(&plan.command) {
                return vec![rule.with_access(access)];
            }
            let rule = rule.with_access(access);
            if !rules.contains(&rule) {
                rules.push(rule);
            }
        }
        rules
    }
}
