//! The one place that decides whether a prepared call may run: policy first, then the user.

use belay_base::{Error, ErrorCode, Result, new_id};
use belay_journal::Coverage;
use belay_shell::Access;
use belay_tools::{CommandPlan, Effect, Reach};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::hooks::Permission;
use crate::policy::{Judgement, Mode, Policy, Rule, Verdict};
use crate::{Answer, Approval, Bus, CommandApproval, Site, Subject};

pub(crate) const DENIED_WITH_WORDS: &str = "The user denied this, and said: ";

pub(crate) struct Gate<'a> {
    pub site: &'a Site,
    pub bus: &'a Bus,
    pub chat_id: Option<&'a str>,
    pub turn_id: Option<&'a str>,
    pub mode: Mode,
    /// `allow` rules besides the workspace's.
    pub allow: Vec<Rule>,
    /// The user has just asked for this very command, at this level.
    pub approved: Option<Access>,
    /// It can always make the call ask, and allows no more than an `allow` rule could.
    pub by_hook: Option<Permission>,
    pub cancel: &'a CancellationToken,
}

pub(crate) enum Decision {
    Allowed {
        access: Access,
        reason: String,
    },
    /// By policy.
    Refused(Error),
    /// By the user, or for want of one.
    Denied(Error),
}

impl Gate<'_> {
    /// Fails only if it is stopped. Calls `on_wait` before it asks the user.
    pub async fn decide(
        self,
        tool: &str,
        arguments: &Value,
        effect: &Effect,
        on_wait: impl FnOnce(),
    ) -> Result<Decision> {
        let mut permissions = self.site.permissions.read().clone();
        permissions.allow.extend(self.allow.iter().cloned());
        let sandbox = matches!(effect, Effect::Command(_)) && belay_shell::has_sandbox().await;
        let policy = Policy { mode: self.mode, permissions, sandbox, root: self.site.files.root().into() };
        let mut judgement = policy.judge(tool, effect);
        match (judgement.verdict, &self.by_hook) {
            (Verdict::Ask, Some(Permission::Allow)) if !judgement.proposed_rules.is_empty() => {
                (judgement.verdict, judgement.reason) = (Verdict::Allow, "A hook allows it.".into());
            }
            (Verdict::Allow | Verdict::Ask, Some(Permission::Ask(reason))) => {
                (judgement.verdict, judgement.reason) = (Verdict::Ask, format!("A hook asks first: {reason}"));
                (judgement.proposed_rules, judgement.offers_read_only_switch) = (Vec::new(), false);
            }
            _ => {}
        }
        let coverage = self.coverage(effect, &judgement).await?;
        if !coverage.at_risk.is_empty() {
            let paths: Vec<_> = coverage.at_risk.iter().map(|uncovered| uncovered.path.as_str()).collect();
            judgement.reason =
                format!("Undo can't cover what this deletes, moves or overwrites: {}.", paths.join(", "));
            (judgement.verdict, judgement.proposed_rules) = (Verdict::Ask, Vec::new());
        }
        match (judgement.verdict, self.approved) {
            (Verdict::Refuse(code), _) => return Ok(Decision::Refused(Error::new(code, judgement.reason))),
            (Verdict::Allow, _) => return Ok(Decision::Allowed { access: judgement.access, reason: judgement.reason }),
            (Verdict::Ask, Some(access)) if access == judgement.access => {
                return Ok(Decision::Allowed { access, reason: "The user asked to run it again.".into() });
            }
            (Verdict::Ask, _) => {}
        }
        let mut subject = self.subject(arguments, effect, &judgement, sandbox);
        if let Subject::Command(command) = &mut subject {
            (command.not_covered, command.at_risk) = (coverage.not_covered, coverage.at_risk);
        }
        let approval = Approval {
            id: new_id(),
            chat_id: self.chat_id.map(Into::into),
            workspace: self.site.files.root().display().to_string(),
            tool: tool.into(),
            reason: judgement.reason.clone(),
            subject,
            proposed_rules: judgement.proposed_rules.clone(),
        };
        on_wait();
        let answer = self.bus.ask(approval, self.cancel).await?;
        Ok(if answer.allow {
            let reason = format!("{} The user approved it.", judgement.reason);
            Decision::Allowed { access: answer.access.unwrap_or(judgement.access), reason }
        } else {
            Decision::Denied(denial(&answer))
        })
    }

    /// Of a command that asks anyway, or that would destroy something unasked. Plan mode lets none write.
    async fn coverage(&self, effect: &Effect, judgement: &Judgement) -> Result<Coverage> {
        let Effect::Command(plan) = effect else { return Ok(Coverage::default()) };
        let may_ask = !plan.analysis.footprint.destroys.is_empty() && !matches!(self.mode, Mode::Plan | Mode::Full);
        match judgement.verdict {
            Verdict::Ask => self.site.coverage(plan, self.turn_id, self.cancel).await,
            Verdict::Allow if may_ask => self.site.coverage(plan, self.turn_id, self.cancel).await,
            _ => Ok(Coverage::default()),
        }
    }

    fn subject(&self, arguments: &Value, effect: &Effect, judgement: &Judgement, sandbox: bool) -> Subject {
        match effect {
            Effect::Nothing | Effect::Outside(_) => Subject::Call { arguments: arguments.clone() },
            Effect::Reach(Reach { url, host, private }) => {
                Subject::Web { url: url.clone(), host: host.clone(), private: *private, arguments: arguments.clone() }
            }
            Effect::Read(paths) => {
                Subject::Read { paths: paths.iter().map(|path| path.display().to_string()).collect() }
            }
            Effect::Edit(changes) => {
                Subject::Edit { diffs: changes.iter().map(|change| change.diff.clone()).collect() }
            }
            Effect::Command(plan) => Subject::Command(self.command(plan, judgement, sandbox)),
        }
    }

    fn command(&self, plan: &CommandPlan, judgement: &Judgement, sandbox: bool) -> CommandApproval {
        let fixed = !sandbox || matches!(self.mode, Mode::Plan | Mode::Full);
        CommandApproval {
            command: plan.command.clone(),
            description: plan.description.clone(),
            cwd: plan.cwd.display().to_string(),
            timeout_seconds: plan.timeout_seconds,
            background: plan.background,
            parts: judgement.parts.clone(),
            access: judgement.access,
            access_choices: if fixed {
                vec![judgement.access]
            } else {
                vec![Access::Default, Access::Network, Access::Full]
            },
            offers_read_only_switch: judgement.offers_read_only_switch,
            not_covered: Vec::new(),
            at_risk: Vec::new(),
        }
    }
}

fn denial(answer: &Answer) -> Error {
    let message = match answer.feedback.as_deref().map(str::trim).filter(|feedback| !feedback.is_empty()) {
        _ if answer.unattended => {
            "Denied: this needs approval, and nobody is there to give it. Do without it, or say what should be allowed."
                .into()
        }
        Some(feedback) => format!("{DENIED_WITH_WORDS}{feedback}"),
        None => "The user denied this. Do not repeat it; ask what they want instead.".into(),
    };
    Error::new(ErrorCode::Denied, message)
}
