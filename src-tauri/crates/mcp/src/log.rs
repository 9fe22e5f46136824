//! The end of what a server has said besides its answers. It stays in memory, since it may hold keys.

use std::collections::VecDeque;
use std::sync::Arc;

use belay_base::text::clip;
use parking_lot::Mutex;

const MAX_LINES: usize = 500;
const LINE_BYTES: usize = 2_000;

#[derive(Clone, Default)]
pub(crate) struct Log(Arc<Mutex<VecDeque<String>>>);

impl Log {
    pub fn add(&self, line: &str) {
        if line.trim().is_empty() {
            return;
        }
        let mut lines = self.0.lock();
        if lines.len() == MAX_LINES {
            lines.pop_front();
        }
        lines.push_back(clip(line.trim_end(), LINE_BYTES).into());
    }

    pub fn lines(&self) -> Vec<String> {
        self.0.lock().iter().cloned().collect()
    }
}
