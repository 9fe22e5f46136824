//! Runs a call that the gate let through, while the journal records.

use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_base::{ErrorCode, Result};
use belay_journal::Recording;
use belay_llm::Call;
use belay_shell::Access;
use belay_tools::{Display, Effect, Output, Prepared, Question, Running, blocking};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use super::{Calls, Log, stopped};
use crate::gate::Decision;
use crate::log::{CallResult, Entry};
use crate::{CallState, Event};

/// By then the quick parts of a command, such as a `sed` before the tests, are done.
const GLANCE_AFTER: Duration = Duration::from_secs(2);
/// Where a glance has to walk a large folder, the pause after it is this many times as long.
const GLANCE_PAUSE: u32 = 20;
const OLD_BUDGET: &str = "The lower undoBudgetMb would drop earlier versions of files, so the old limit still holds. `belay budget` says which, and how to accept that.";

impl Calls {
    pub(super) async fn execute(
        &self,
        call: &Call,
        prepared: Prepared,
        access: Access,
        log: &Log<'_>,
    ) -> Result<CallResult> {
        self.set_state(call, CallState::Scheduled);
        self.touched.lock().add(&self.context.files, &call.arguments, &prepared.effect);
        let author = self.errand.author(&call.id);
        let mut recording = self.errand.site.record(author, &prepared.effect, &self.errand.cancel).await?;
        let site = &self.errand.site;
        if site.journal.holds_old_budget() && site.is_first_time(&self.context.chat_id, "old budget") {
            log.lock().append(Entry::Notice { text: OLD_BUDGET.into() })?;
        }
        let (files, ledger) = (self.context.files.clone(), self.context.ledger.clone());
        let fresh = match prepared.effect {
            Effect::Command(_) | Effect::Outside(_) => {
                Some(blocking(move || Ok((ledger.fresh(&files), ledger, files))).await?)
            }
            _ => None,
        };

        self.set_state(call, CallState::Executing);
        let started = Instant::now();
        let glance = recording.as_ref().filter(|_| fresh.is_some()).map(|recording| keep_glancing(recording.glance()));
        let output = match self.errand.cancel.is_cancelled() {
            true => Err(stopped()),
            false => self.run(call, prepared, access, log).await,
        };
        glance.iter().for_each(JoinHandle::abort);
        if output.as_ref().is_err_and(|error| matches!(error.code, ErrorCode::StaleFile | ErrorCode::Cancelled)) {
            recording.iter_mut().for_each(Recording::refused);
        }
        let duration_ms = started.elapsed().as_millis() as u64;

        let job = match output.as_ref().map(|output| &output.display) {
            Ok(Some(Display::Command(run))) => run.job_id.clone(),
            _ => None,
        };
        let changed_files = self.errand.site.settle(recording, job).await;
        let mut output = output?;
        if let Some((fresh, ledger, files)) = fresh {
            output.seen.extend(blocking(move || Ok(ledger.changed_since(&files, fresh))).await?);
        }
        let result = CallResult::of(call, output);
        let state = if result.result.is_error && self.errand.cancel.is_cancelled() {
            CallState::Cancelled
        } else {
            result.state
        };
        Ok(CallResult { state, duration_ms, changed_files, ..result })
    }

    /// Runs the call, and meanwhile decides on each further effect that it asks for.
    async fn run(&self, call: &Call, prepared: Prepared, access: Access, log: &Log<'_>) -> Result<Output> {
        let (questions, mut asked) = mpsc::channel::<Question>(1);
        let (bus, chat_id, id) = (self.errand.bus.clone(), self.context.chat_id.clone(), call.id.clone());
        let on_output =
            move |text: &str| bus.emit(Some(&chat_id), Event::ToolOutput { id: id.clone(), text: text.into() });
        let cancel = self.errand.cancel.clone();
        let running = Running { call_id: call.id.clone(), access, cancel, on_output: Arc::new(on_output), questions };
        let mut work = std::pin::pin!(prepared.run(running));
        loop {
            let (effect, decided) = tokio::select! {
                output = &mut work => return output,
                Some(question) = asked.recv() => question,
            };
            let decision = self.decide(call, &effect, None, log).await.and_then(|decision| match decision {
                Decision::Allowed { .. } => Ok(()),
                Decision::Refused(error) | Decision::Denied(error) => Err(error),
            });
            self.set_state(call, CallState::Executing);
            let _ = decided.send(decision);
        }
    }
}

/// If it fails, the look at the command's end finds the same changes.
fn keep_glancing(glance: impl Fn() -> Result<()> + Clone + Send + 'static) -> JoinHandle<()> {
    tokio::spawn(async move {
        let mut pause = GLANCE_AFTER;
        loop {
            tokio::time::sleep(pause).await;
            let started = Instant::now();
            let _ = blocking(glance.clone()).await;
            pause = (started.elapsed() * GLANCE_PAUSE).max(GLANCE_AFTER / 2);
        }
    })
}
