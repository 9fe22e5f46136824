//! Carrying out an undo, a redo or a restore. The intent is on disk first, so the same code finishes it after a kill.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use belay_base::{Error, ErrorCode, Result};
use belay_workspace::slashed;

use crate::Author;
use crate::journal::LockedJournal;
use crate::progress::Meter;
use crate::state::{Change, State};
use crate::steps::Step;
use crate::store::{Kind, OpenAction};
use crate::writing::{Made, Writer, changed_meanwhile};
use crate::writing_in::broken_off;

/// The paths at which a change was not made, with the reason.
pub(crate) type Failures = BTreeMap<PathBuf, Error>;

impl LockedJournal<'_> {
    /// Makes `changes`. Those before a move are made before it, and those after it only if it was made.
    pub fn restore(&mut self, kind: Kind, author: &Author, mut changes: Vec<Change>) -> Result<Failures> {
        if changes.is_empty() {
            return Ok(Failures::new());
        }
        self.part_names(&mut changes);
        let meter = self.meter_unless_stopped(author)?;
        let action = self.transaction(true, |locked| {
            let action = locked.open_write(kind, author)?;
            changes.iter().try_for_each(|change| locked.store().add_change(action, change)).map(|()| action)
        })?;
        self.carry_out(action, &self.store().steps_of(action)?, &meter)
    }

    /// An undo or redo that was cut short is finished, unless it was stopped.
    /// An edit is taken back, unless all of it was written.
    pub fn recover(&mut self) -> Result<()> {
        for (action, steps) in self.cut_writes()? {
            if let Some(folder) = self.other_folder()? {
                tracing::warn!(kind = ?action.kind, "putting off a write that was cut short in another folder");
                self.put_off(&action, &steps, folder)?;
            }
        }
        self.take_up()?;
        for (action, steps) in self.cut_writes()? {
            let changes: Vec<_> = steps.iter().map(|step| &step.change).collect();
            self.writer().remove_staged(&changes, |path| self.state(path) == State::Absent);
            tracing::warn!(kind = ?action.kind, "settling a write that was cut short");
            if action.kind != Kind::Edit && self.stopped_mark(action.id).exists() {
                let has_moves = changes.iter().any(|change| change.moved_from.is_some());
                self.give_up(action.id, &steps, |_| !has_moves)?;
                continue;
            }
            if action.kind != Kind::Edit {
                let (written, rest) = self.split_off_written(steps);
                self.transaction(true, |locked| locked.settle(&written, |_| false))?;
                self.carry_out(action.id, &rest, &Meter::default())?;
                self.drop_repeated_steps(action.id)?;
                continue;
            }
            if changes.iter().any(|change| self.writer().is_untouched(change) || self.writer().is_torn(change)) {
                self.writer().unmake(changes.iter().copied());
            }
            self.transaction(true, |locked| {
                locked.settle(&steps, |_| false)?;
                locked.store().close_action(action.id)
            })?;
        }
        Ok(())
    }

    /// Each with the steps that are not settled yet.
    fn cut_writes(&self) -> Result<Vec<(OpenAction, Vec<Step>)>> {
        let mut writes = Vec::new();
        for action in self.store().open_actions()?.into_iter().filter(|action| action.kind.writes()) {
            let mut steps = self.store().steps_of(action.id)?;
            steps.retain(|step| action.settled_to.is_none_or(|settled| step.id > settled));
            writes.push((action, steps));
        }
        Ok(writes)
    }

    /// Keeps those of the planned `steps` that were really made. None was, at a path that `failed`.
    /// Gives the other paths that are as they were, such as those of a subfolder that a copy has replaced.
    pub fn settle(&mut self, steps: &[Step], failed: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
        let mut untouched = Vec::new();
        for step in steps {
            self.root.expect()?;
            let change = &step.change;
            let needs_no_write = change.before == change.after && !change.takes_back.is_empty();
            if failed(&change.path)
                || (change.moved_from.is_none() && !needs_no_write && self.writer().is_untouched(change))
            {
                self.store().remove_change(step.id)?;
                if !failed(&change.path) && change.before != change.after {
                    untouched.push(change.path.clone());
                }
                continue;
            }
            self.store().mark_made(step)?;
            if let Some(from) = &change.moved_from {
                self.move_in_snapshot(from, &change.path)?;
            }
        }
        let written = || steps.iter().map(|step| &step.change).filter(|change| change.moved_from.is_none());
        self.absorb_paths(written().map(|change| &change.path))?;
        // The umask decides the mode of what an edit creates.
        for change in written().filter(|change| change.before == State::Absent) {
            let now = self.state(&change.path);
            if now != change.after && now.has_content_of(&change.after) {
                self.store().correct_result(&change.path, &change.after, &now)?;
            }
        }
        Ok(untouched)
    }

    /// Files are written in the order of their paths. One that comes before a written one was written too,
    /// even if the user has changed it since. A file with hard links may have been written through another name.
    fn split_off_written(&self, steps: Vec<Step>) -> (Vec<Step>, Vec<Step>) {
        let stage_end = steps.iter().find(|step| step.change.moved_from.is_some()).map_or(i64::MAX, |step| step.id);
        let is_put = |step: &&Step| {
            let Change { before, after, .. } = &step.change;
            step.id < stage_end && after.is_file() && !before.has_content_of(after)
        };
        let is_written = |step: &&Step| {
            let Change { path, after, .. } = &step.change;
            self.peek(path, None).has_content_of(after) && !self.files.has_other_names(path)
        };
        let last = steps.iter().filter(is_put).filter(is_written).map(|step| step.change.path.clone()).max();
        let is_earlier = |step: &Step| last.as_ref().is_some_and(|last| step.change.path < *last);
        steps
            .into_iter()
            .partition(|step| is_put(&step) && is_earlier(step) && !self.writer().is_untouched(&step.change))
    }

    /// If it is stopped, this puts back what it has written, and fails.
    pub fn carry_out(&mut self, action: i64, steps: &[Step], meter: &Meter) -> Result<Failures> {
        let outcome = self.write_stages(action, steps, meter);
        if outcome.is_err() && self.store().open_actions()?.iter().any(|open| open.id == action) {
            meter.note_cut();
            self.root.expect().map_err(broken_off)?;
        }
        outcome
    }

    /// A move is a stage of its own, and is settled before the next, since it changes what the paths mean.
    fn write_stages(&mut self, action: i64, steps: &[Step], meter: &Meter) -> Result<Failures> {
        let is_move = |step: &Step| step.change.moved_from.is_some();
        let writes = steps.iter().filter(|step| !is_move(step) && step.change.before != step.change.after);
        meter.begin(writes.count(), self.stopped_mark(action));
        if steps.iter().any(is_move) && meter.go_past_stopping().is_err() {
            return Err(self.give_up(action, steps, |_| false)?);
        }
        let mut failures = Failures::new();
        let mut has_failed_move = false;
        for stage in steps.chunk_by(|one, next| !is_move(one) && !is_move(next)) {
            let changes = stage.iter().map(|step| &step.change);
            let failed = if has_failed_move {
                changes.map(|change| (change.path.clone(), not_reached(&change.path))).collect()
            } else {
                let Made { failures, reached } = self.writer().make(changes, meter);
                if meter.go_past_stopping().is_err() {
                    return Err(self.give_up(action, steps, |path| reached.contains(path))?);
                }
                failures
            };
            has_failed_move |= is_move(&stage[0]) && !failed.is_empty();
            let untouched = self.transaction(true, |locked| {
                let untouched = locked.settle(stage, |path| failed.contains_key(path))?;
                locked.store().note_settled(action, stage[stage.len() - 1].id).map(|()| untouched)
            })?;
            failures.extend(failed);
            failures.extend(untouched.iter().map(|path| (path.clone(), changed_meanwhile(path))));
        }
        self.transaction(false, |locked| locked.store().close_action(action))?;
        Ok(failures)
    }

    pub fn writer(&self) -> Writer<'_> {
        Writer { files: self.files, root: &self.root, store: self.store() }
    }
}

fn not_reached(path: &Path) -> Error {
    let name = slashed(path);
    Error::new(
        ErrorCode::Conflict,
        format!("{name} was left as it is, since a move before it failed. Mend that, then try again."),
    )
}
