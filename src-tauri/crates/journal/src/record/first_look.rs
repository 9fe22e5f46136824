//! The first copy of a workspace, which takes no lock while it reads.

use std::collections::HashMap;

use belay_base::Result;
use belay_workspace::tree::{Scanner, Sight};
use tokio_util::sync::CancellationToken;

use super::Look;
use crate::Journal;
use crate::copies::{Wanted, next_batch, read_batch};

impl Journal {
    /// Copies the workspace, once. Edits go on meanwhile.
    pub fn first_look(&self, cancel: &CancellationToken) -> Result<()> {
        let mut scanner = self.scanner(cancel)?;
        if self.status.lock().ready {
            return Ok(());
        }
        let looked = self.copy_and_look(&mut scanner, cancel);
        self.memory.lock().ready_made = HashMap::new();
        self.status.lock().ready = looked.is_ok();
        looked.inspect_err(|_| scanner.reset())
    }

    fn copy_and_look(&self, scanner: &mut Scanner, cancel: &CancellationToken) -> Result<()> {
        let generation = self.memory.lock().store.generation()?;
        let is_stopped = || {
            self.files.give_way(&|| cancel.is_cancelled());
            cancel.is_cancelled()
        };
        let look = Look::looking();
        let scan =
            scanner.scan(&self.files, &Sight { named: &look.named, keeps_open: None, is_stopped: &is_stopped })?;
        let wanted = self.locked(&self.lock_unless(cancel)?)?.wanted(&scan.nodes, &look);
        self.copy_ahead(&wanted, &is_stopped)?;

        let lock = self.lock_unless(cancel)?;
        let mut locked = self.locked(&lock)?;
        if locked.memory.generation == Some(generation) && locked.store().open_actions()?.is_empty() {
            return locked.transaction(false, |locked| locked.take_in(scan, &look));
        }
        // The snapshot has moved on, or a command of another process names paths that the scan has passed over.
        scanner.reset();
        locked.transaction(false, |locked| locked.look(scanner, &look))
    }

    fn copy_ahead(&self, wanted: &[Wanted], is_stopped: &dyn Fn() -> bool) -> Result<()> {
        let limits = *self.limits.read();
        let staging = self.memory.lock().store.large_folder.clone();
        let mut left = wanted;
        self.status.lock().files_to_copy = wanted.len();
        loop {
            let room = limits.for_snapshot().saturating_sub(self.memory.lock().store.used_bytes()?);
            let batch = next_batch(&mut left, room);
            if batch.is_empty() || is_stopped() {
                return Ok(());
            }
            let copies = read_batch(&self.files, &batch, &staging)?;
            let mut memory = self.memory.lock();
            memory.store.begin(false)?;
            let added = copies.into_iter().try_for_each(|(path, copied, copy)| {
                memory.ready_made.insert(path, copied);
                memory.store.add_copy(copy)
            });
            memory.store.end(added.is_ok()).and(added)?;
            self.status.lock().copied_files = wanted.len() - left.len();
        }
    }
}
