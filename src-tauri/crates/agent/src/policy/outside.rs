//! Calls that leave the workspace: to a host, or to a tool that Belay did not write.

use belay_base::ApprovalReason;
use belay_shell::Access;
use belay_tools::Reach;

use super::hosts::covers;
use super::{Judgement, Mode, Policy, Rule};

impl Policy {
    /// `allowed` is the rule that allows the tool as a whole.
    pub(super) fn judge_outside(&self, tool: &str, allowed: Option<&Rule>) -> Judgement {
        self.unless_allowed(allowed, ApprovalReason::OutsideTool, Rule::Tool { tool: tool.into() })
    }

    /// `access` is the job's.
    pub(super) fn judge_input(&self, access: Access) -> Judgement {
        match self.mode {
            Mode::Full => Judgement::allow("Full mode runs it."),
            Mode::Auto if access == Access::Default => Judgement::allow("The job runs in the sandbox."),
            _ => Judgement::ask(ApprovalReason::InputToJob),
        }
    }

    pub(super) fn judge_reach(&self, reach: &Reach, allowed: Option<&Rule>) -> Judgement {
        let covers = |rule: &&Rule| matches!(rule, Rule::Host { host } if covers(host, &reach.host));
        if let Some(rule) = self.permissions.deny.iter().find(covers) {
            return Judgement::denied_by(rule);
        }
        if let Some(rule) = self.permissions.ask.iter().find(covers).filter(|_| self.mode != Mode::Full) {
            return Judgement::asked_by(rule);
        }
        if reach.is_chats_own && self.mode == Mode::Auto {
            return Judgement::allow("It is the chat's own server, in the sandbox.");
        }
        let own_rule = Rule::Host { host: reach.host.clone() };
        if !reach.private {
            let allowed = self.permissions.allow.iter().find(covers).or(allowed);
            return self.unless_allowed(allowed, ApprovalReason::NoRuleForHost { host: reach.host.clone() }, own_rule);
        }
        // Whoever owns a public name can point it at this machine, so a rule for the name says nothing about that.
        let is_its_own_address =
            reach.host == "localhost" || reach.host.trim_matches(['[', ']']).parse::<std::net::IpAddr>().is_ok();
        let allowed = self.permissions.allow.iter().find(|rule| **rule == own_rule && is_its_own_address);
        let asks = ApprovalReason::PrivateHost { host: reach.host.clone() };
        let mut judgement = self.unless_allowed(allowed, asks, own_rule);
        judgement.proposed_rules.retain(|_| is_its_own_address);
        judgement
    }

    fn unless_allowed(&self, allowed: Option<&Rule>, asks: ApprovalReason, proposed: Rule) -> Judgement {
        match (self.mode, allowed) {
            (Mode::Full, _) => Judgement::allow("Full mode runs it."),
            (Mode::Plan, _) => Judgement::ask(ApprovalReason::OutsideInPlanMode),
            (_, Some(rule)) => Judgement::allow(format!("The rule `{rule}` allows it.")),
            (_, None) => Judgement { proposed_rules: vec![proposed], ..Judgement::ask(asks) },
        }
    }
}
