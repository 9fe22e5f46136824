//! The one way to a side effect: policy decides, then the user if need be, and what passes runs while the journal records.

use async_trait::async_trait;
use belay_base::{ApprovalReason, ChatId, Error, ErrorCode, PartNote, Refusal, Result, TurnId, new_id};
use belay_journal::{Author, Coverage};
use belay_shell::Access;
use belay_tools::{CommandPlan, Effect, Output, Reach};
use belay_workspace::{Accepted, FileChange, accepted};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::approval::{Answer, Approval, CommandApproval, Subject};
use crate::asking::{Asking, Outcome};
use crate::bus::Bus;
use crate::checkout::{Checkout, Recorded, WithJob};
use crate::hooks::{HookAnswer, HookPermission};
use crate::policy::{Judgement, LEVELS, Mode, Permissions, Policy, Verdict};
use crate::rehearsal::{Rehearsing, Trial};

pub(crate) struct Gate<'a> {
    pub checkout: &'a Checkout,
    pub bus: &'a Bus,
    pub chat_id: Option<&'a ChatId>,
    pub turn_id: Option<&'a TurnId>,
    pub task: Option<&'a str>,
    pub mode: Mode,
    pub permissions: Permissions,
    pub rehearsing: Rehearsing,
    pub observer: &'a dyn Observer,
    pub cancel: &'a CancellationToken,
}

/// A prepared call that wants to run.
pub(crate) struct GateRequest<'a> {
    pub tool: &'a str,
    pub arguments: &'a Value,
    pub effect: &'a Effect,
    /// The user has just asked for this very command, at this level.
    pub approved: Option<Access>,
    /// It can always make the call ask, and allows no more than an `allow` rule could.
    pub by_hook: Option<HookPermission>,
}

/// Hears how a call fares at the gate.
#[async_trait]
pub(crate) trait Observer: Sync {
    /// What hooks say about a call that is about to ask.
    async fn before_asking(&self) -> Result<HookAnswer> {
        Ok(HookAnswer::default())
    }

    async fn waits_for_the_user(&self) {}

    /// As they are now, if the user can change them while an approval waits.
    async fn mode_and_permissions(&self) -> Result<Option<(Mode, Permissions)>> {
        Ok(None)
    }

    /// If this fails, the call does not run.
    async fn decided(&self, _decision: &Decision) -> Result<()> {
        Ok(())
    }
}

/// For what belongs to no call of a chat.
pub(crate) struct Unlogged;

impl Observer for Unlogged {}

pub(crate) enum Decision {
    Allowed {
        access: Access,
        reason: String,
        part: Option<PartOfEdit>,
    },
    /// The user takes the changes that a rehearsal made.
    Applied(Box<Trial>),
    /// By policy.
    Refused(Error),
    /// By the user, or for want of one.
    Denied(Error),
}

/// What the user accepted of an edit, if that was not all.
pub(crate) struct PartOfEdit {
    pub changes: Vec<FileChange>,
    /// For the model.
    pub note: String,
}

pub(crate) enum Performed<T> {
    Ran(Recorded<T>),
    /// It did not run, since its rehearsal was applied.
    Applied(Recorded<Output>),
    Denied(Error),
}

impl Gate<'_> {
    /// Gate, record, run and settle. `run` gets what was granted. If this fails, nothing ran.
    pub async fn perform<T, F>(
        &self,
        request: GateRequest<'_>,
        author: Author,
        run: impl FnOnce(Access, Option<PartOfEdit>) -> F,
    ) -> Result<Performed<T>>
    where
        F: Future<Output = Result<WithJob<T>>>,
    {
        match self.decide(&request).await? {
            Decision::Allowed { access, part, .. } => {
                let narrowed = part.as_ref().map(|part| Effect::Edit(part.changes.clone().into()));
                let effect = match narrowed.as_ref().unwrap_or(request.effect) {
                    effect if self.checkout.needs_no_journal(effect, access) => &Effect::Nothing,
                    effect => effect,
                };
                self.checkout.recorded(author, effect, self.cancel, run(access, part)).await.map(Performed::Ran)
            }
            Decision::Applied(trial) => trial.apply(author).await.map(Performed::Applied),
            Decision::Refused(error) => Err(error),
            Decision::Denied(error) => Ok(Performed::Denied(error)),
        }
    }

    /// By itself, this is for a further effect of a call that is already being recorded.
    pub async fn decide(&self, request: &GateRequest<'_>) -> Result<Decision> {
        let decision = self.judge_and_ask(request).await.map_err(|_| stopped())?;
        self.observer.decided(&decision).await.map(|()| decision)
    }

    /// Fails only if it is stopped.
    async fn judge_and_ask(&self, request: &GateRequest<'_>) -> Result<Decision> {
        let root = self.checkout.files.root();
        let sandbox = matches!(request.effect, Effect::Command(_)) && belay_shell::has_sandbox().await;
        let policy = Policy { mode: self.mode, permissions: self.permissions.clone(), sandbox, root: root.into() };
        let mut judgement = policy.judge(request.tool, request.effect);
        match (judgement.verdict, request.by_hook.clone()) {
            (Verdict::Ask, Some(HookPermission::Allow)) if !judgement.proposed_rules.is_empty() => {
                (judgement.verdict, judgement.reason) = (Verdict::Allow, "A hook allows it.".into());
            }
            (Verdict::Allow | Verdict::Ask, Some(HookPermission::Ask(reason))) => {
                judgement = judgement.ask_anyway(ApprovalReason::HookAsks { reason });
            }
            _ => {}
        }
        let coverage = self.coverage(request.effect, &judgement).await?;
        let mut paths: Vec<_> = coverage.at_risk.iter().map(|uncovered| uncovered.path.as_str()).collect();
        if judgement.parts.iter().any(|part| part.notes.contains(&PartNote::DeletesCovered)) {
            paths.extend(coverage.repositories.iter().map(String::as_str));
        }
        if !paths.is_empty() {
            judgement = judgement.ask_anyway(ApprovalReason::UndoCannotCover { paths: paths.join(", ") });
        }
        if let Some(refusal) = judgement.refusal {
            return Ok(Decision::Refused(refusal.into()));
        }
        let access = judgement.access;
        if judgement.verdict == Verdict::Allow {
            return Ok(Decision::Allowed { access, reason: judgement.reason, part: None });
        }
        if request.approved == Some(access) {
            return Ok(Decision::Allowed { access, reason: "The user asked to run it again.".into(), part: None });
        }
        let by_hook = self.observer.before_asking().await?;
        if let Some(reason) = by_hook.blocked {
            return Ok(Decision::Refused(Refusal::ByHook { reason }.into()));
        }
        if by_hook.permission == Some(HookPermission::Allow) && !judgement.proposed_rules.is_empty() {
            return Ok(Decision::Allowed { access, reason: "A hook allows it.".into(), part: None });
        }

        let mut subject = self.subject(request.arguments, request.effect, &judgement, sandbox);
        if let Subject::Command(command) = &mut subject {
            (command.not_covered, command.at_risk) = (coverage.not_covered, coverage.at_risk);
        }
        let approval = Approval {
            id: new_id(),
            chat_id: self.chat_id.map(ChatId::to_string),
            workspace: root.display().to_string(),
            tool: request.tool.into(),
            task: self.task.map(Into::into),
            reason: judgement.reason.clone(),
            why: judgement.why_it_asks,
            subject,
            proposed_rules: judgement.proposed_rules,
        };
        self.observer.waits_for_the_user().await;
        let (answer, trial) = match self.ask(approval, request.effect, access).await? {
            Outcome::Answered(answer) if answer.allow => (answer, None),
            Outcome::Applies(trial) => (Answer::allow(), Some(trial)),
            Outcome::Answered(answer) => return Ok(Decision::Denied(answer.refusal().into())),
            Outcome::Discarded(answer) => return Ok(Decision::Denied(discarded(answer.refusal()))),
        };
        let reason = format!("{} The user approved it.", judgement.reason);
        let mut access = answer.access.unwrap_or(access);
        // An approval does not outweigh what the user has forbidden while it waited.
        if let Some((mode, permissions)) = self.observer.mode_and_permissions().await? {
            let now = Policy { mode, permissions, ..policy }.judge(request.tool, request.effect);
            if let Some(refusal) = now.refusal {
                return Ok(Decision::Refused(refusal.into()));
            }
            if mode == Mode::Plan && trial.is_some() {
                return Ok(Decision::Refused(Refusal::EditInPlanMode.into()));
            }
            if mode == Mode::Plan {
                access = now.access;
            }
        }
        if let Some(trial) = trial {
            return Ok(Decision::Applied(trial));
        }
        let (Effect::Edit(changes), Some(refused @ [_, ..])) = (request.effect, answer.refused.as_deref()) else {
            return Ok(Decision::Allowed { access, reason, part: None });
        };
        Ok(match accepted(changes, refused) {
            Ok(Accepted { changes, .. }) if changes.is_empty() => Decision::Denied(answer.refusal().into()),
            Ok(Accepted { changes, left_out }) => {
                let words = answer.feedback.map(|words| format!(" They said: {words}")).unwrap_or_default();
                let note = format!(
                    "The user refused a part of this edit, which was not made: {}.{words}",
                    left_out.join("; ")
                );
                Decision::Allowed { access, reason, part: Some(PartOfEdit { changes, note }) }
            }
            Err(error) => Decision::Refused(error),
        })
    }

    async fn ask(&self, approval: Approval, effect: &Effect, access: Access) -> Result<Outcome> {
        let Self { checkout, bus, cancel, rehearsing, .. } = *self;
        if let Effect::Command(plan) = effect
            && rehearsing != Rehearsing::Never
            && self.mode != Mode::Plan
            && !plan.background
            && belay_shell::rehearsal_problem(&checkout.home).await.is_none()
        {
            return Asking { checkout, bus, plan, approval, access, cancel }
                .ask(rehearsing == Rehearsing::Always)
                .await;
        }
        bus.ask(approval, cancel).await.map(Outcome::Answered)
    }

    /// Of a command that asks anyway, or that would destroy something unasked. Plan mode lets none write.
    async fn coverage(&self, effect: &Effect, judgement: &Judgement) -> Result<Coverage> {
        let Effect::Command(plan) = effect else { return Ok(Coverage::default()) };
        let may_ask = !plan.analysis.footprint.destroys.is_empty() && !matches!(self.mode, Mode::Plan | Mode::Full);
        match judgement.verdict {
            _ if self.checkout.needs_no_journal(effect, judgement.access) => Ok(Coverage::default()),
            Verdict::Ask => self.checkout.coverage(plan, self.turn_id, self.cancel).await,
            Verdict::Allow if may_ask => self.checkout.coverage(plan, self.turn_id, self.cancel).await,
            _ => Ok(Coverage::default()),
        }
    }

    fn subject(&self, arguments: &Value, effect: &Effect, judgement: &Judgement, sandbox: bool) -> Subject {
        match effect {
            Effect::Nothing | Effect::Outside(_) | Effect::Input(_) => Subject::Call { arguments: arguments.clone() },
            Effect::Reach(reach) => {
                let Reach { url, host, private, command, .. } = reach.clone();
                Subject::Web { url, host, private, arguments: arguments.clone(), command }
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
            access_choices: if fixed { vec![judgement.access] } else { LEVELS.into() },
            rules_by_access: judgement.rules_by_access.clone(),
            offers_read_only_switch: judgement.offers_read_only_switch,
            also_writes: self.checkout.shell.writable().iter().map(|folder| folder.display().to_string()).collect(),
            not_covered: Vec::new(),
            at_risk: Vec::new(),
            rehearsal: None,
        }
    }
}

fn discarded(refusal: Refusal) -> Error {
    let mut error = Error::from(refusal);
    error.message += "\nIt was only rehearsed on a copy of the files, and its changes were discarded.";
    error
}

pub(crate) fn not_run(why: &str) -> Error {
    Error::new(ErrorCode::Cancelled, format!("Not run: {why}. It changed nothing."))
}

pub(crate) fn stopped() -> Error {
    not_run("the user stopped the turn first")
}
