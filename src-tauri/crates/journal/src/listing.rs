//! What the user is told of a plan: beforehand row by row, and afterwards what became of each.

use std::collections::HashSet;
use std::path::Path;

use belay_base::{Error, Result};
use belay_workspace::{ChangeKind, LineDiff, slashed};
use serde::Serialize;
use ts_rs::TS;

use crate::journal::LockedJournal;
use crate::plan::{Plan, Scope, Sequence};
use crate::restore::Failures;
use crate::state::State;
use crate::steps::Step;

/// Lines are counted in this many files of a list.
const COUNTED_FILES: usize = 500;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChangedFile {
    pub path: String,
    pub kind: ChangeKind,
    pub entry: EntryKind,
    /// Lines. Both are 0 for a binary file, and past the first 500 files of a list.
    pub added: usize,
    pub removed: usize,
    /// The mode before and after, if it changed.
    pub modes: Option<(u32, u32)>,
    /// The commands that changed it. Empty if only file tools did.
    pub commands: Vec<String>,
    /// File tools changed it, so not all of its lines are the commands'.
    pub edited: bool,
    /// The one among them during which git's HEAD moved. Undo puts back files, not HEAD.
    pub moved_head: Option<String>,
    pub undoable: Undoable,
    /// Why it is not plainly undoable, and the other path that this is about.
    pub reason: Option<Reason>,
    pub because_of: Option<String>,
    /// Some change to it may have been the user's, and is undone only if chosen.
    pub uncertain: bool,
    /// The user has kept all of it.
    pub kept: bool,
    /// It is a folder or a huge file that came from here as a whole, and goes back as a whole.
    pub moved_from: Option<String>,
    /// A build made it.
    pub generated: bool,
    /// In a preview: the choices leave it, or replace it in spite of a conflict.
    pub left: bool,
    pub overwrites: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum EntryKind {
    File,
    Folder,
    Link,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Undoable {
    Yes,
    /// Only with `include`.
    IfChosen,
    /// Only with `overwrite`.
    Conflict,
    /// No choice helps.
    NotCovered,
}

/// Why something stays as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Reason {
    /// The change may have been the user's.
    Uncertain,
    /// It may be all that is left of something that is not put back.
    LastCopy,
    /// The same lines were changed again since.
    ChangedSince,
    /// Or two kinds of line end.
    MixedEncodings,
    /// It is sound only together with a file that stays.
    Together,
    /// A program has this database open.
    InUse,
    /// Something else is where it would go.
    Occupied,
    /// There is no copy of what it was.
    NoCopy,
    /// No copy can be made of what it is now.
    CannotSave,
    /// A folder holds other things too.
    NotEmpty,
    /// The user chose so.
    Left,
}

/// Git is on another branch than when the changes were made.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct BranchChange {
    pub then: String,
    pub now: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct UndoPreview {
    /// The changes that would be taken back, or for a redo brought back.
    pub files: Vec<ChangedFile>,
    /// Paths that the journal does not cover, if a command ran that could have changed them.
    pub not_covered: Vec<String>,
    pub branch: Option<BranchChange>,
    /// The turns of the chat that a redo would bring back.
    pub turns: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub commits: Option<crate::Commits>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct UndoOutcome {
    /// These were written, and exist.
    pub restored: Vec<String>,
    pub deleted: Vec<String>,
    pub moved: Vec<Moved>,
    /// All that was left, other than by a failure. A file that is restored too went back only in part.
    pub skipped: Vec<Skipped>,
    /// Those among the skipped that overwriting would take, and those that no choice would.
    pub conflicts: Vec<String>,
    pub not_covered: Vec<String>,
    pub failures: Vec<Error>,
    /// Those that were taken back.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub commits: Option<crate::Commits>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct Moved {
    pub from: String,
    pub to: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Skipped {
    pub path: String,
    pub reason: Reason,
    pub because_of: Option<String>,
}

impl Reason {
    pub fn is_conflict(self) -> bool {
        self.undoable() == Undoable::Conflict
    }

    fn undoable(self) -> Undoable {
        match self {
            Self::Uncertain | Self::LastCopy => Undoable::IfChosen,
            Self::ChangedSince | Self::MixedEncodings | Self::Together => Undoable::Conflict,
            Self::InUse | Self::Occupied | Self::NoCopy | Self::CannotSave => Undoable::NotCovered,
            Self::NotEmpty | Self::Left => Undoable::Yes,
        }
    }
}

impl UndoOutcome {
    /// Nothing was left untouched that should have been undone.
    pub fn is_complete(&self) -> bool {
        let holds_a_copy = self.skipped.iter().any(|skipped| skipped.reason == Reason::LastCopy);
        self.conflicts.is_empty() && self.not_covered.is_empty() && self.failures.is_empty() && !holds_a_copy
    }

    pub fn has_changed_files(&self) -> bool {
        !self.restored.is_empty() || !self.deleted.is_empty() || !self.moved.is_empty()
    }

    pub(crate) fn of(plans: &[Plan], sequence: &Sequence, failures: Failures) -> Self {
        let mut outcome = Self::default();
        let final_name = |at: usize| slashed(&sequence.final_paths[at]);
        let made = sequence.writes.iter().filter(|write| write.is_last && !failures.contains_key(&write.path));
        let removed: HashSet<_> = made
            .clone()
            .filter(|write| plans[write.plan].result() == Some(&State::Absent))
            .map(|write| plans[write.plan].path())
            .collect();
        for write in made.filter(|write| !plans[write.plan].follows_contents) {
            let plan = &plans[write.plan];
            match plan.result() {
                None if removed.contains(plan.path()) => {}
                None => outcome.moved.push(Moved { from: plan.name(), to: final_name(write.plan) }),
                Some(State::Absent) => outcome.deleted.push(plan.name()),
                Some(_) => outcome.restored.push(final_name(write.plan)),
            }
        }
        // What only made way for an older file or folder of that name is not missing afterwards.
        let present: HashSet<_> = outcome.restored.iter().flat_map(|path| Path::new(path).ancestors()).collect();
        outcome.deleted.retain(|path| !present.contains(Path::new(path)));
        for (at, plan) in
            plans.iter().enumerate().filter(|(_, plan)| is_listed(plan) && (!plan.goes() || plan.is_partial))
        {
            let reason = if plan.is_left { Reason::Left } else { plan.reason().unwrap_or(Reason::ChangedSince) };
            match reason.undoable() {
                Undoable::Conflict => outcome.conflicts.push(final_name(at)),
                Undoable::NotCovered => outcome.not_covered.push(final_name(at)),
                Undoable::Yes | Undoable::IfChosen => {}
            }
            let because_of = plan.because_of.as_deref().filter(|_| !plan.is_left).map(slashed);
            outcome.skipped.push(Skipped { path: final_name(at), reason, because_of });
        }
        for (at, plan) in plans.iter().enumerate().filter(|(_, plan)| plan.leaves_uncertain && plan.goes()) {
            if is_listed(plan) && !plan.is_partial && plan.result() != Some(&State::Absent) {
                outcome.skipped.push(Skipped { path: final_name(at), reason: Reason::Uncertain, because_of: None });
            }
        }
        // A folder that stays for the sake of a named file, or of a folder in it, needs no word of its own.
        let staying = plans.iter().filter(|plan| !plan.goes()).chain(sequence.not_empty.iter().map(|at| &plans[*at]));
        let explained: HashSet<&Path> = staying.flat_map(|plan| plan.path().ancestors().skip(1)).collect();
        for at in sequence.not_empty.iter().filter(|at| !explained.contains(plans[**at].path())) {
            outcome.skipped.push(Skipped { path: final_name(*at), reason: Reason::NotEmpty, because_of: None });
        }
        Self { failures: failures.into_values().collect(), ..outcome }
    }
}

pub(crate) fn is_listed(plan: &Plan) -> bool {
    !plan.is_aside && !plan.follows_contents
}

pub(crate) fn list(locked: &LockedJournal, plans: &[Plan], scope: Scope) -> Result<Vec<ChangedFile>> {
    let mut uncounted = COUNTED_FILES;
    let mut files = Vec::new();
    for plan in plans.iter().filter(|plan| is_listed(plan)) {
        let counts_lines = uncounted > 0 && !plan.is_generated && plan.back_to.is_none();
        uncounted -= usize::from(counts_lines);
        files.push(row(locked, plan, scope, counts_lines)?);
    }
    Ok(files)
}

pub(crate) fn branch_change(locked: &LockedJournal, steps: &[Step]) -> Option<BranchChange> {
    let then = steps.iter().rev().find_map(|step| step.branch.clone())?;
    locked.files.git_branch().filter(|now| *now != then).map(|now| BranchChange { then, now })
}

/// The change that is taken back, or by a redo brought back, from its start to its end.
pub(crate) fn ends<'a>(plan: &'a Plan, scope: Scope) -> [&'a State; 2] {
    let ends = match &plan.target {
        Some(target) if plan.obstacle.is_none() || plan.is_companion => [&target.state, &plan.track.now],
        _ => [plan.oldest(), plan.newest()],
    };
    if scope == Scope::Redo { [ends[1], ends[0]] } else { ends }
}

/// A file's bytes, or a link's target.
pub(crate) fn content(locked: &LockedJournal, plan: &Plan, state: &State) -> Result<Option<Vec<u8>>> {
    let planned = plan.target.as_ref().filter(|target| target.state == *state).and_then(|target| target.bytes.clone());
    match state {
        State::Link { target } => Ok(Some(target.clone())),
        _ if planned.is_some() => Ok(planned),
        _ => plan.track.content(locked, state),
    }
}

fn row(locked: &LockedJournal, plan: &Plan, scope: Scope, counts_lines: bool) -> Result<ChangedFile> {
    let [before, after] = ends(plan, scope);
    let (mut added, mut removed) = (0, 0);
    if counts_lines {
        let [old, new] = [content(locked, plan, before)?, content(locked, plan, after)?];
        let lacks_a_side = (before.is_file() && old.is_none()) || (after.is_file() && new.is_none());
        if !lacks_a_side {
            let diff = LineDiff::new(old.as_deref(), new.as_deref()).show("", |_| true);
            (added, removed) = (diff.added, diff.removed);
        }
    }
    let mut commands: Vec<_> = plan.steps.iter().filter_map(|step| step.command.clone()).collect();
    commands.dedup();
    let (path, moved_from) = match &plan.back_to {
        Some(to) if scope == Scope::Redo => (slashed(&to.path()), Some(plan.name())),
        from => (plan.name(), from.as_ref().map(|from| slashed(&from.path()))),
    };
    Ok(ChangedFile {
        path,
        kind: if moved_from.is_some() { ChangeKind::Created } else { kind(before, after) },
        entry: match [after, before, plan.oldest()].into_iter().find(|state| **state != State::Absent) {
            Some(State::Link { .. }) => EntryKind::Link,
            Some(state) if state.is_folder() => EntryKind::Folder,
            _ => EntryKind::File,
        },
        added,
        removed,
        modes: before.mode().zip(after.mode()).filter(|(before, after)| before != after),
        commands,
        edited: plan.steps.iter().any(|step| step.command.is_none()),
        moved_head: plan.steps.iter().find(|step| step.moved_head).and_then(|step| step.command.clone()),
        undoable: plan.reason().map_or(Undoable::Yes, Reason::undoable),
        reason: plan.reason(),
        because_of: plan.because_of.as_deref().map(slashed),
        uncertain: plan.has_uncertain,
        kept: scope != Scope::Redo && plan.is_kept(locked)?,
        moved_from,
        generated: plan.is_generated,
        left: plan.is_left,
        overwrites: plan.obstacle.is_some() && plan.goes(),
    })
}

pub(crate) fn kind(before: &State, after: &State) -> ChangeKind {
    match (before, after) {
        (State::Absent, _) => ChangeKind::Created,
        (_, State::Absent) => ChangeKind::Deleted,
        _ => ChangeKind::Modified,
    }
}
