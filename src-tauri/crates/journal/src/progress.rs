//! How far a chat's undo, redo or merge is, and stopping it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use belay_base::{Error, ErrorCode, Result};
use parking_lot::Mutex;
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tokio_util::task::task_tracker::TaskTrackerToken;
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct WriteProgress {
    /// In files, folders and links. Both are 0 while the writes are planned.
    pub done: usize,
    pub total: usize,
    /// What was written is being put back.
    pub is_stopping: bool,
    /// False once something is written that is not safe to put back: a move, a database or a huge file.
    pub can_stop: bool,
}

/// The writes that are under way, by the id of their chat.
#[derive(Clone, Default)]
pub struct Writes {
    meters: Arc<Mutex<HashMap<String, Arc<Meter>>>>,
    watched: TaskTracker,
}

/// While this lives, its chat's writes can be watched and stopped.
pub struct Watched {
    writes: Writes,
    chat_id: String,
    _counted: TaskTrackerToken,
}

#[derive(Default)]
pub(crate) struct Meter {
    pub stop: CancellationToken,
    is_past_stopping: Mutex<bool>,
    /// A stop makes this file, so that it outlasts a kill.
    mark: OnceLock<PathBuf>,
    done: AtomicUsize,
    total: AtomicUsize,
    was_cut: AtomicBool,
}

impl Writes {
    pub fn watch(&self, chat_id: &str) -> Watched {
        let watched = Watched { writes: self.clone(), chat_id: chat_id.into(), _counted: self.watched.token() };
        self.meters.lock().insert(chat_id.into(), Arc::default());
        if self.watched.is_closed() {
            self.stop(chat_id);
        }
        watched
    }

    /// Stops all, and any that come later. It waits until each is put back or, if it was too late for that, done.
    pub async fn close(&self) {
        self.watched.close();
        let chat_ids: Vec<_> = self.meters.lock().keys().cloned().collect();
        chat_ids.iter().for_each(|chat_id| self.stop(chat_id));
        self.watched.wait().await;
    }

    pub fn progress(&self, chat_id: &str) -> Option<WriteProgress> {
        let meter = self.meters.lock().get(chat_id).cloned()?;
        let (done, total) = (meter.done.load(Relaxed), meter.total.load(Relaxed));
        let can_stop = !*meter.is_past_stopping.lock();
        Some(WriteProgress { done: done.min(total), total, is_stopping: meter.stop.is_cancelled(), can_stop })
    }

    pub fn stop(&self, chat_id: &str) {
        let meter = self.meter(Some(chat_id));
        let is_past_stopping = meter.is_past_stopping.lock();
        if !*is_past_stopping && !meter.stop.is_cancelled() {
            meter.stop.cancel();
            meter.leave_mark();
        }
    }

    /// Of what nobody watches, one that nobody sees.
    pub(crate) fn meter(&self, chat_id: Option<&str>) -> Arc<Meter> {
        chat_id.and_then(|chat_id| self.meters.lock().get(chat_id).cloned()).unwrap_or_default()
    }
}

impl Watched {
    /// Whether its write has failed halfway, and is left for the journal to finish later.
    pub fn was_cut(&self) -> bool {
        self.writes.meter(Some(&self.chat_id)).was_cut.load(Relaxed)
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        self.writes.meters.lock().remove(&self.chat_id);
    }
}

impl Meter {
    pub fn begin(&self, total: usize, mark: PathBuf) {
        self.total.store(total, Relaxed);
        self.mark.get_or_init(|| mark);
        self.leave_mark();
    }

    /// If that fails, the next start after a kill finishes the writes.
    fn leave_mark(&self) {
        if let Some(mark) = self.mark.get().filter(|_| self.stop.is_cancelled()) {
            let _ = std::fs::write(mark, "");
        }
    }

    /// From now on a stop is ignored. Fails if one has come already.
    pub fn go_past_stopping(&self) -> Result<()> {
        let mut is_past_stopping = self.is_past_stopping.lock();
        *is_past_stopping = !self.stop.is_cancelled();
        if *is_past_stopping { Ok(()) } else { Err(stopped()) }
    }

    pub fn note_cut(&self) {
        self.was_cut.store(true, Relaxed);
    }

    pub fn count(&self, done: usize) {
        self.done.fetch_add(done, Relaxed);
    }
}

pub(crate) fn stopped() -> Error {
    Error::new(ErrorCode::Cancelled, "Stopped. Whatever was written has been put back.")
}
