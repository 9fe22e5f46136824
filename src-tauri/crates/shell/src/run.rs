//! One command, from its start until its last process is gone.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::ChildStdin;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::launch::Attendants;
use crate::network::{Contacts, Listening};
use crate::output::Output;
use crate::process::{Members, Tree};
use crate::sandbox::Circumstances;
use crate::{Ending, Lifetime};

/// Between TERM and KILL.
const GRACE: Duration = Duration::from_millis(1_500);
/// For processes that end just after the shell, as those of `>(…)` do.
const SETTLE: Duration = Duration::from_millis(200);
/// For a killed process to go, and for its pipes to close. One that Belay may not signal could hold them for good.
const LAST_WAIT: Duration = Duration::from_secs(2);
const SLOWEST_POLL: Duration = Duration::from_millis(250);

pub(crate) struct Run {
    pub command: String,
    pub circumstances: Circumstances,
    pub has_caches: bool,
    pub lifetime: Lifetime,
    pub members: Members,
    pub contacts: Arc<Contacts>,
    /// Only a command that was started in the background has one.
    pub input: tokio::sync::Mutex<Option<ChildStdin>>,
    pub started: Instant,
    pub started_at: u64,
    pub output: Mutex<Output>,
    /// Set if errors are kept apart from the output.
    pub errors: Option<Mutex<Output>>,
    pub phase: watch::Sender<Phase>,
    pub stop: CancellationToken,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    Running,
    /// The shell has exited with this code, and left processes behind.
    Lingering(i32),
    Ended(Ending),
}

impl Run {
    pub fn ending(&self) -> Ending {
        if let Phase::Ended(ending) = *self.phase.borrow() { ending } else { Ending::Running }
    }

    pub async fn reaches(&self, wanted: impl Fn(Phase) -> bool) {
        // The sender lives as long as `self`.
        let _ = self.phase.subscribe().wait_for(|phase| wanted(*phase)).await;
    }

    pub async fn ended(&self) {
        self.reaches(|phase| matches!(phase, Phase::Ended(_))).await;
    }

    /// Waits for its shell, and stops what that leaves running. Gives the phase from before the stop.
    pub async fn stop_at_its_end(&self, cancel: &CancellationToken) -> Phase {
        let stops = self.stop.clone().drop_guard();
        cancel.run_until_cancelled(self.reaches(|phase| phase != Phase::Running)).await;
        let phase = *self.phase.borrow();
        drop(stops);
        self.ended().await;
        phase
    }

    /// It blocks.
    pub fn ports(&self) -> Vec<u16> {
        if self.ending() == Ending::Running { Listening::ports_of(&self.members.process_ids()) } else { Vec::new() }
    }

    pub async fn supervise(self: Arc<Self>, mut tree: Tree, attendants: Attendants, limit_seconds: Option<u64>) {
        let ((stdout, stderr), run) = (tree.pipes(), self.clone());
        let mut reading = tokio::spawn(async move {
            tokio::join!(pump(stdout, &run.output), pump(stderr, run.errors.as_ref().unwrap_or(&run.output)));
        });
        let seconds = limit_seconds.unwrap_or_default();
        let ending = tokio::select! {
            biased;
            () = self.stop.cancelled() => Ending::Stopped,
            code = self.run_out(&mut tree) => Ending::Exited { code },
            () = self.contacts.wait(Duration::from_secs(seconds)), if limit_seconds.is_some() => Ending::TimedOut { seconds },
        };
        match ending {
            Ending::Exited { .. } => tree.release(),
            _ => end(tree).await,
        }
        let _ = timeout(LAST_WAIT, &mut reading).await;
        reading.abort();
        // A program that gave up waiting would fail again at once, so the question stays until it is answered.
        if matches!(ending, Ending::Exited { code: 1.. }) && self.contacts.is_asking() {
            self.contacts.give_up();
            self.stop.run_until_cancelled(self.contacts.answered()).await;
        }
        drop(attendants);
        self.phase.send_replace(Phase::Ended(ending));
    }

    async fn run_out(&self, tree: &mut Tree) -> i32 {
        let code = tree.exit_code().await.unwrap_or(1);
        if timeout(SETTLE, gone(tree)).await.is_err() {
            self.phase.send_replace(Phase::Lingering(code));
            gone(tree).await;
        }
        code
    }
}

pub(crate) async fn end(mut tree: Tree) {
    tree.terminate();
    let _ = timeout(GRACE, gone(&mut tree)).await;
    tree.kill();
    if timeout(LAST_WAIT, gone(&mut tree)).await.is_ok() {
        tree.release();
    }
}

async fn gone(tree: &mut Tree) {
    let mut pause = Duration::from_millis(2);
    while tree.is_alive() {
        sleep(pause).await;
        pause = SLOWEST_POLL.min(pause * 2);
    }
}

async fn pump(pipe: Option<impl AsyncRead + Unpin>, output: &Mutex<Output>) {
    let (Some(mut pipe), mut buffer) = (pipe, vec![0; 64 * 1024]) else { return };
    while let Ok(count @ 1..) = pipe.read(&mut buffer).await {
        output.lock().push(&buffer[..count]);
    }
}
