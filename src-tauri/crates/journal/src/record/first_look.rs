//! The first copy of a workspace, which takes no lock while it reads.

use std::collections::HashMap;
use std::path::PathBuf;

use belay_base::Result;
use belay_workspace::tree::{Scanner, Sight};
use tokio_util::sync::CancellationToken;

use super::Look;
use crate::Journal;
use crate::copies::{Copied, Copy, Wanted, next_batch, read_batch};

/// Copies wait in memory up to this size, and are then stored together.
const GATHERED_BYTES: u64 = 32_000_000;
/// An edit may have to wait for one commit.
const COPIES_IN_A_COMMIT: usize = 2_000;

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

    /// The same, for a call that can't go on without it.
    pub(crate) fn wait_for_first_look(&self, cancel: &CancellationToken) -> Result<()> {
        if self.is_ready() {
            return Ok(());
        }
        self.status.lock().waiting_calls += 1;
        let looked = self.first_look(cancel);
        self.status.lock().waiting_calls -= 1;
        looked
    }

    fn copy_and_look(&self, scanner: &mut Scanner, cancel: &CancellationToken) -> Result<()> {
        let generation = self.memory.lock().store.generation()?;
        let is_stopped = || {
            self.files.give_way(&|| cancel.is_cancelled());
            cancel.is_cancelled()
        };
        let (look, root) = (Look::looking(), self.files.hold_root());
        let scan =
            scanner.scan(&self.files, &Sight { named: &look.named, keeps_open: None, is_stopped: &is_stopped })?;
        let wanted = self.locked(&self.lock_unless(cancel)?)?.wanted(&scan.nodes, &look);
        self.copy_ahead(wanted, &is_stopped)?;

        let lock = self.lock_unless(cancel)?;
        let mut locked = self.locked(&lock)?;
        let is_current = locked.memory.generation == Some(generation) && root.expect().is_ok();
        if is_current && locked.store().open_actions()?.is_empty() {
            return locked.transaction(false, |locked| locked.take_in(scan, &look));
        }
        // The snapshot or the folder has moved on, or another process's command names paths that the scan passed over.
        scanner.reset();
        locked.transaction(false, |locked| locked.look(scanner, &look))
    }

    fn copy_ahead(&self, mut wanted: Vec<Wanted>, is_stopped: &dyn Fn() -> bool) -> Result<()> {
        let staging = self.memory.lock().store.large_folder.clone();
        let budget = self.limits.read().for_snapshot();
        let room = || self.memory.lock().store.used_bytes().map(|used| budget.saturating_sub(used));
        in_path_order_while_all_fit(&mut wanted, room()?);
        self.status.lock().files_to_copy = wanted.len();
        let mut left = &wanted[..];
        let (mut gathered, mut gathered_bytes) = (Vec::new(), 0);
        loop {
            let batch = next_batch(&mut left, room()?.saturating_sub(gathered_bytes));
            if batch.is_empty() || is_stopped() {
                return self.store_ahead(gathered, is_stopped);
            }
            let copies = read_batch(&self.files, &batch, &staging)?;
            gathered_bytes += copies.iter().map(|(.., copy)| copy.bytes()).sum::<u64>();
            gathered.extend(copies);
            // A short run that is stopped keeps what it has stored, so the first lots are small.
            let copied = std::mem::replace(&mut self.status.lock().copied_files, wanted.len() - left.len());
            if gathered_bytes >= GATHERED_BYTES || gathered.len() * 2 > copied {
                self.store_ahead(std::mem::take(&mut gathered), is_stopped)?;
                gathered_bytes = 0;
            }
        }
    }

    /// In the order of their hashes, so that each commit rewrites a small part of that index.
    fn store_ahead(&self, mut copies: Vec<(PathBuf, Copied, Copy)>, is_stopped: &dyn Fn() -> bool) -> Result<()> {
        copies.sort_unstable_by(|one, other| other.2.hash.cmp(&one.2.hash));
        while !copies.is_empty() && !is_stopped() {
            let mut next = copies.drain(copies.len().saturating_sub(COPIES_IN_A_COMMIT)..).rev();
            let mut memory = self.memory.lock();
            memory.store.begin(false)?;
            let added = next.try_for_each(|(path, copied, copy)| {
                memory.ready_made.insert(path, copied);
                memory.store.add_copy(copy)
            });
            memory.store.end(added.is_ok()).and(added)?;
        }
        Ok(())
    }
}

/// Neighbours are quicker to read together. The order by worth matters only where the room may end.
fn in_path_order_while_all_fit(wanted: &mut [Wanted], mut room: u64) {
    let fits = |file: &&Wanted| room.checked_sub(file.stat.size).map(|left| room = left).is_some();
    let fitting = wanted.iter().take_while(fits).count();
    wanted[..fitting].sort_unstable_by(|one, other| one.path.as_os_str().cmp(other.path.as_os_str()));
}
