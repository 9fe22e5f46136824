//! Calls that leave the workspace: to a host, or to a tool that Belay did not write.

use belay_tools::Reach;
use belay_tools::web::parse_url;

use super::{Judgement, Mode, Policy, Rule, Verdict};

impl Policy {
    /// `allowed` is the rule that allows the tool as a whole.
    pub(super) fn judge_outside(&self, tool: &str, allowed: Option<&Rule>) -> Judgement {
        let asks = "Belay can't tell what this tool does, and it has no sandbox.";
        self.unless_allowed(allowed, asks, Rule::Tool { tool: tool.into() })
    }

    pub(super) fn judge_reach(&self, reach: &Reach, allowed: Option<&Rule>) -> Judgement {
        let covers = |rule: &&Rule| matches!(rule, Rule::Host { host } if covers(host, &reach.host));
        if let Some(rule) = self.permissions.deny.iter().find(covers) {
            return Judgement::denied_by(rule);
        }
        if let Some(rule) = self.permissions.ask.iter().find(covers).filter(|_| self.mode != Mode::Full) {
            return Judgement::asked_by(rule);
        }
        let own_rule = Rule::Host { host: reach.host.clone() };
        if !reach.private {
            let allowed = self.permissions.allow.iter().find(covers).or(allowed);
            return self.unless_allowed(allowed, &format!("No rule allows {}.", reach.host), own_rule);
        }
        // Whoever owns a public name can point it at this machine, so a rule for the name says nothing about that.
        let is_its_own_address =
            reach.host == "localhost" || reach.host.trim_matches(['[', ']']).parse::<std::net::IpAddr>().is_ok();
        let allowed = self.permissions.allow.iter().find(|rule| **rule == own_rule && is_its_own_address);
        let asks = format!("{} is on this machine or its private network.", reach.host);
        let mut judgement = self.unless_allowed(allowed, &asks, own_rule);
        judgement.proposed_rules.retain(|_| is_its_own_address);
        judgement
    }

    fn unless_allowed(&self, allowed: Option<&Rule>, asks: &str, proposed: Rule) -> Judgement {
        match (self.mode, allowed) {
            (Mode::Full, _) => Judgement::new(Verdict::Allow, "Full mode runs it."),
            (Mode::Plan, _) => Judgement::new(Verdict::Ask, "Plan mode asks before anything outside the workspace."),
            (_, Some(rule)) => Judgement::new(Verdict::Allow, format!("The rule `{rule}` allows it.")),
            (_, None) => Judgement { proposed_rules: vec![proposed], ..Judgement::new(Verdict::Ask, asks) },
        }
    }
}

/// `*.example.com` covers the subdomains, and `*` every host.
fn covers(pattern: &str, host: &str) -> bool {
    host_pattern(pattern)
        .is_some_and(|pattern| pattern.strip_prefix('*').map_or(pattern == host, |end| host.ends_with(end)))
}

/// A rule's host, spelled as a [`Reach`] has it. None if it could match nothing.
pub(super) fn host_pattern(written: &str) -> Option<String> {
    let written = written.trim();
    if written == "*" {
        return Some(written.into());
    }
    let (start, name) = written.strip_prefix("*.").map_or(("", written), |name| ("*.", name));
    // With a port of its own, or a path, the name would not leave this port standing.
    let url = parse_url(&format!("http://{name}:1")).ok().filter(|url| url.port() == Some(1) && url.path() == "/")?;
    Some(format!("{start}{}", url.host_str()?.trim_end_matches('.'))).filter(|_| !name.contains('*'))
}
