//! Only Linux has a watcher that can be proved to have caught up. Elsewhere every look is a walk.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub(super) enum InotifyQueue {}

impl InotifyQueue {
    pub fn new(_: &Path) -> Option<Self> {
        None
    }

    pub fn add(&self, _: &Path) {}

    pub fn has_run_out(&self) -> bool {
        false
    }

    pub fn changed(&self) -> Option<BTreeSet<PathBuf>> {
        None
    }
}
