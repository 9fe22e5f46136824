//! Putting back what a stopped undo, redo or merge has written.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_base::{Error, ErrorCode, Result};
use belay_workspace::slashed;
use belay_workspace::tree::Node;

use crate::Author;
use crate::journal::LockedJournal;
use crate::progress::{Meter, stopped};
use crate::state::Change;
use crate::steps::Step;

const NAMED_PATHS: usize = 10;

impl LockedJournal<'_> {
    pub fn meter_unless_stopped(&self, author: &Author) -> Result<Arc<Meter>> {
        let meter = self.journal.writes.meter(author.chat_id.as_deref());
        if meter.stop.is_cancelled() { Err(stopped()) } else { Ok(meter) }
    }

    /// Puts back what a stopped action has `reached`, and gives the report.
    pub fn give_up(&mut self, action: i64, steps: &[Step], reached: impl Fn(&Path) -> bool) -> Result<Error> {
        let changes = || steps.iter().map(|step| &step.change).filter(|change| change.moved_from.is_none());
        // A folder may have been opened for the writes in it.
        let was_opened = |change: &Change| change.before.is_folder() && self.files.node(&change.path).is_some();
        let written = changes().filter(|change| reached(&change.path) || was_opened(change));
        let written: Vec<_> = written.map(|change| self.keeping_a_later_mode(change)).collect();
        let mut stuck = self.writer().unmake(written.iter());
        stuck.retain(|path, _| reached(path));
        self.root.expect()?;
        // What someone has changed since is stored as their change, so the history has the version from before.
        let is_made = |change: &&Change| self.peek(&change.path, None).has_content_of(&change.after);
        let (made, saved): (Vec<_>, Vec<_>) =
            changes().filter(|change| stuck.contains_key(&change.path)).partition(is_made);
        let made: HashSet<_> = made.into_iter().map(|change| change.path.as_path()).collect();
        self.transaction(true, |locked| {
            locked.look_at(saved.iter().map(|change| &change.path))?;
            locked.settle(steps, |path| !made.contains(path))?;
            locked.store().close_action(action)
        })?;
        let _ = fs::remove_file(self.stopped_mark(action));
        // A folder that stays for the sake of a file in it needs no word of its own.
        let above: HashSet<_> = stuck.keys().flat_map(|path| path.ancestors().skip(1)).collect();
        let names: Vec<_> = stuck.keys().filter(|path| !above.contains(path.as_path())).map(|it| slashed(it)).collect();
        Ok(if names.is_empty() { stopped() } else { stopped_but_for(&names) })
    }

    /// So that putting `change` back does not undo a `chmod` that came after it.
    fn keeping_a_later_mode(&self, change: &Change) -> Change {
        let is_later = |mode: u32| ![change.before.mode(), change.after.mode()].contains(&Some(mode));
        match self.files.node(&change.path) {
            Some(Node::File { mode, .. }) if change.before.is_file() && is_later(mode) => {
                Change { before: change.before.with_mode(Some(mode)), ..change.clone() }
            }
            _ => change.clone(),
        }
    }

    pub fn stopped_mark(&self, action: i64) -> PathBuf {
        self.journal.folder.join(format!("stopped-{action}"))
    }
}

fn stopped_but_for(names: &[String]) -> Error {
    let message = format!(
        "Stopped. Files that were written, and have changed since or can't be put back: {} ({}). \
         The history of each has its earlier version. All else has been put back.",
        names.len(),
        names[..names.len().min(NAMED_PATHS)].join(", ")
    );
    Error::new(ErrorCode::Cancelled, message)
}
