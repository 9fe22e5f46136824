//! Each host's status as the window shows it, and the questions that wait for the user.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use belay_base::{Error, ErrorCode, Result};
use belay_protocol::{HostAsks, HostPhase, HostQuestion, HostStatus};
use parking_lot::Mutex;
use tokio::sync::{oneshot, watch};

/// By host.
pub(super) type Board = watch::Sender<BTreeMap<String, HostStatus>>;

/// One host's entry on the board. It is there from the first attempt to connect until the host is forgotten.
pub(super) struct Status {
    own: watch::Sender<HostStatus>,
    board: Board,
    /// Questions come one at a time.
    asking: tokio::sync::Mutex<()>,
    answer: Mutex<Option<(u32, oneshot::Sender<Option<String>>)>>,
}

static QUESTIONS_ASKED: AtomicU32 = AtomicU32::new(0);

/// Takes the question off the board, also when the one who asked gives up.
struct Asked<'a>(&'a Status);

impl Drop for Asked<'_> {
    fn drop(&mut self) {
        self.0.change(|status| status.question = None);
    }
}

impl Status {
    pub fn new(board: &Board, host: String, lent: Vec<String>) -> Self {
        let phase = HostPhase::Disconnected;
        let status = HostStatus { host: host.clone(), phase, problem: None, restarts: 0, question: None, lent };
        board.send_modify(|board| drop(board.insert(host, status.clone())));
        let (asking, answer) = Default::default();
        Self { own: watch::Sender::new(status), board: board.clone(), asking, answer }
    }

    pub fn get(&self) -> HostStatus {
        self.own.borrow().clone()
    }

    pub fn change(&self, change: impl FnOnce(&mut HostStatus)) {
        self.own.send_if_modified(|status| {
            let before = status.clone();
            change(status);
            let has_changed = *status != before;
            self.board.send_if_modified(|board| {
                let entry = board.get_mut(&status.host).filter(|_| has_changed);
                entry.map(|entry| entry.clone_from(status)).is_some()
            });
            has_changed
        });
    }

    pub fn set_phase(&self, phase: HostPhase, problem: Option<String>) {
        self.change(|status| (status.phase, status.problem) = (phase, problem));
    }

    pub async fn wait_for(&self, holds: impl FnMut(&HostStatus) -> bool) {
        // It fails only without a sender, and `self` has one.
        let _ = self.own.subscribe().wait_for(holds).await;
    }

    /// Returns once `limit` has passed with no question open and no program being sent.
    pub async fn stalled(&self, limit: Duration) {
        let has_reason = |status: &HostStatus| status.question.is_some() || status.phase == HostPhase::Installing;
        while tokio::time::timeout(limit, self.wait_for(has_reason)).await.is_ok() {
            self.wait_for(|status| !has_reason(status)).await;
        }
    }

    /// None is a no.
    pub async fn ask(&self, about: HostAsks) -> Option<String> {
        let _alone = self.asking.lock().await;
        let id = QUESTIONS_ASKED.fetch_add(1, Ordering::Relaxed);
        let (sender, answered) = oneshot::channel();
        *self.answer.lock() = Some((id, sender));
        let _asked = Asked(self);
        self.change(|status| status.question = Some(HostQuestion { id, about }));
        answered.await.ok().flatten()
    }

    pub fn answer(&self, id: u32, text: Option<String>) -> Result<()> {
        let waiting = self.answer.lock().take_if(|(open, _)| *open == id);
        let taken = waiting.and_then(|(_, sender)| sender.send(text).ok());
        taken.ok_or_else(|| Error::new(ErrorCode::NotFound, "That question is no longer open. Connect again."))
    }
}
