//! How far a chat's undo, redo or merge is, and stopping it.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use belay_base::{Error, ErrorCode};
use parking_lot::Mutex;
use serde::Serialize;
use tokio_util::sync::CancellationToken;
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
}

/// The writes that are under way, by the id of their chat.
#[derive(Clone, Default)]
pub struct Writes(Arc<Mutex<HashMap<String, Arc<Meter>>>>);

/// While this lives, its chat's writes can be watched and stopped.
pub struct Watched {
    writes: Writes,
    chat_id: String,
}

#[derive(Default)]
pub(crate) struct Meter {
    pub stop: CancellationToken,
    done: AtomicUsize,
    total: AtomicUsize,
}

impl Writes {
    pub fn watch(&self, chat_id: &str) -> Watched {
        self.0.lock().insert(chat_id.into(), Arc::default());
        Watched { writes: self.clone(), chat_id: chat_id.into() }
    }

    pub fn progress(&self, chat_id: &str) -> Option<WriteProgress> {
        let meter = self.0.lock().get(chat_id).cloned()?;
        let (done, total) = (meter.done.load(Relaxed), meter.total.load(Relaxed));
        Some(WriteProgress { done: done.min(total), total, is_stopping: meter.stop.is_cancelled() })
    }

    pub fn stop(&self, chat_id: &str) {
        self.meter(Some(chat_id)).stop.cancel();
    }

    /// Of what nobody watches, one that nobody sees.
    pub(crate) fn meter(&self, chat_id: Option<&str>) -> Arc<Meter> {
        chat_id.and_then(|chat_id| self.0.lock().get(chat_id).cloned()).unwrap_or_default()
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        self.writes.0.lock().remove(&self.chat_id);
    }
}

impl Meter {
    pub fn expect(&self, total: usize) {
        self.total.store(total, Relaxed);
    }

    pub fn count_one(&self) {
        self.done.fetch_add(1, Relaxed);
    }
}

pub(crate) fn stopped() -> Error {
    Error::new(ErrorCode::Cancelled, "Stopped. Every file is as it was.")
}
