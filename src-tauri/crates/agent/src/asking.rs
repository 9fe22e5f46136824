//! An approval for a command that can be rehearsed. It stays open, and changes, until the user decides.

use std::pin::pin;

use belay_base::Result;
use belay_shell::Access;
use belay_tools::CommandPlan;
use tokio_util::sync::CancellationToken;

use crate::approval::{Answer, Approval, Subject};
use crate::bus::{Bus, OpenApproval};
use crate::checkout::Checkout;
use crate::rehearsal::{Rehearsal, Trial};

pub(crate) struct Asking<'a> {
    pub checkout: &'a Checkout,
    pub bus: &'a Bus,
    pub plan: &'a CommandPlan,
    pub approval: Approval,
    /// The level that is proposed.
    pub access: Access,
    pub cancel: &'a CancellationToken,
}

pub(crate) enum Outcome {
    Answered(Answer),
    Applies(Box<Trial>),
    /// The answer denies it.
    Discarded(Answer),
}

impl Asking<'_> {
    /// Fails only if it is stopped.
    pub async fn ask(self, starts_rehearsing: bool) -> Result<Outcome> {
        let first = if starts_rehearsing { Rehearsal::Running {} } else { Rehearsal::Offered {} };
        let mut open = self.bus.open(self.with(first));
        let mut wanted = starts_rehearsing.then_some(self.access);
        let mut trial = None;
        loop {
            let answer = match wanted.take() {
                Some(access) => self.rehearse(&mut open, access, &mut trial).await?,
                None => open.answer(self.cancel).await?,
            };
            if answer.apply == Some(true) {
                let Some(ready) = trial.take() else { continue };
                // A file may have been saved since the changes were shown.
                match ready.describe().await {
                    Rehearsal::Done { changes, .. } if changes.conflicts == 0 => {
                        return Ok(Outcome::Applies(ready.into()));
                    }
                    other => open.show(self.with(other)),
                }
                trial = Some(ready);
                continue;
            }
            let was_rehearsed = trial.is_some();
            if let Some(old) = trial.take() {
                old.discard().await;
            }
            if answer.rehearse != Some(true) {
                return Ok(if was_rehearsed && !answer.allow {
                    Outcome::Discarded(answer)
                } else {
                    Outcome::Answered(answer)
                });
            }
            wanted = Some(answer.access.unwrap_or(self.access));
            open.show(self.with(Rehearsal::Running {}));
        }
    }

    /// Gives the next answer. One that comes before the end stops the rehearsal.
    async fn rehearse(&self, open: &mut OpenApproval<'_>, access: Access, trial: &mut Option<Trial>) -> Result<Answer> {
        let (stop, chat_id) = (self.cancel.child_token(), self.approval.chat_id.as_deref().unwrap_or_default());
        let mut work = pin!(Trial::run(self.checkout, self.plan, access, chat_id, &stop));
        let outcome = tokio::select! {
            outcome = &mut work => outcome,
            answer = open.answer(self.cancel) => {
                stop.cancel();
                drop(work.await);
                return answer;
            }
        };
        let shown = match outcome {
            Ok(done) => trial.insert(done).describe().await,
            Err(error) => Rehearsal::Failed { error },
        };
        if !self.cancel.is_cancelled() {
            open.show(self.with(shown));
        }
        open.answer(self.cancel).await
    }

    fn with(&self, rehearsal: Rehearsal) -> Approval {
        let mut approval = self.approval.clone();
        if let Subject::Command(command) = &mut approval.subject {
            command.rehearsal = Some(rehearsal.into());
        }
        approval
    }
}
