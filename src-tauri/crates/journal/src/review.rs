//! The agent's changes as the user reviews them. A file's diff leads from what undo would make of it
//! to what it is now, so the user's own edits are not in it.

use std::collections::BTreeSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use belay_base::{Error, ErrorCode, Result};
use belay_workspace::{FileDiff, LineDiff, image_type, slashed};
use serde::Serialize;
use ts_rs::TS;

use crate::journal::LockedJournal;
use crate::lines::Hunks;
use crate::listing::{content, ends, is_listed, kind, list};
use crate::plan::{Chosen, Moves, Plan, Request, Scope, relative};
use crate::renames::before_renames;
use crate::state::{Marks, State};
use crate::steps::Step;
use crate::{Author, ChangedFile, Journal, Reason, Selection, UndoOutcome};

const MAX_IMAGE_BYTES: usize = 10_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FileReview {
    /// A link's diff is of its target.
    pub diff: FileDiff,
    pub kept_hunks: Vec<String>,
    /// With a conflict: from the file as it is now to what overwriting would make of it.
    pub conflict: Option<FileDiff>,
    /// `data:` URLs.
    pub image_before: Option<String>,
    pub image_after: Option<String>,
}

/// A state, with its content if that is at hand.
pub(crate) type Side<'a> = (&'a State, Option<Vec<u8>>);

impl FileReview {
    /// Of two versions that the journal need not know.
    #[doc(hidden)]
    pub fn of_versions(path: &str, old: Option<&[u8]>, new: Option<&[u8]>) -> Self {
        let diff = LineDiff::new(old, new).show(path, |_| true);
        let [image_before, image_after] = [old, new].map(|side| side.and_then(data_url));
        Self { diff, kept_hunks: Vec::new(), conflict: None, image_before, image_after }
    }

    pub(crate) fn between(path: &str, (before, old): Side, (after, new): Side) -> Self {
        let is_unknown = (before.is_file() && old.is_none()) || (after.is_file() && new.is_none());
        let [shown_old, shown_new] = [&old, &new].map(|side| side.as_deref().filter(|_| !is_unknown));
        let mut diff = LineDiff::new(shown_old, shown_new).show(path, |_| true);
        diff.kind = kind(before, after);
        diff.binary |= is_unknown;
        let [image_before, image_after] = [old, new].map(|side| side.as_deref().and_then(data_url));
        Self { diff, kept_hunks: Vec::new(), conflict: None, image_before, image_after }
    }
}

impl Journal {
    pub fn changes(&self, selection: &Selection) -> Result<Vec<ChangedFile>> {
        let lock = self.lock_when_current(|store| store.steps_in(selection))?;
        let locked = self.locked(&lock)?;
        let steps = locked.store().steps_in(selection)?;
        let plans = locked.plan(&Request {
            steps: &steps,
            chosen: &Chosen::default(),
            scope: Scope::Review,
            is_final: false,
        })?;
        list(&locked, &plans, Scope::Review)
    }

    /// Sorted. Quicker than [`Self::changes`], since it looks at no file.
    pub fn changed_paths(&self, selection: &Selection) -> Result<Vec<String>> {
        let changes = self.locked(&self.lock()?)?.store().steps_in(selection)?.into_iter().map(|step| step.change);
        let mut generated = crate::plan::Generated::new(&self.files);
        let files = changes.filter(|change| !change.uncertain && change.is_of_files() && !generated.has(&change.path));
        Ok(files.map(|change| slashed(&change.path)).collect::<BTreeSet<_>>().into_iter().collect())
    }

    pub fn review(&self, selection: &Selection, path: &str) -> Result<FileReview> {
        let lock = self.lock()?;
        let locked = self.locked(&lock)?;
        let plan = locked.plan_of(locked.store().steps_in(selection)?, path, Scope::Review)?;
        review(&locked, &plan.ok_or_else(|| gone(path))?, Scope::Review)
    }

    /// Marks a hunk, a file or everything as reviewed. Undoing its turn still takes it back.
    pub fn keep(&self, selection: &Selection, path: Option<&str>, hunk: Option<&str>) -> Result<()> {
        let lock = self.lock()?;
        self.locked(&lock)?.transaction(true, |locked| {
            let steps = locked.store().steps_in(selection)?;
            let Some((path, id)) = path.zip(hunk) else {
                let chosen = Chosen::only(self.files.root(), path)?;
                let plans =
                    locked.plan(&Request { steps: &steps, chosen: &chosen, scope: Scope::Review, is_final: false })?;
                let named: Vec<_> = plans.iter().filter(|plan| is_listed(plan)).collect();
                if let Some(path) = path.filter(|_| named.is_empty()) {
                    return Err(gone(path));
                }
                named.iter().try_for_each(|plan| locked.store().keep(&plan.whole()))?;
                return locked.store().keep(&before_renames(&steps, named.iter().flat_map(|plan| &plan.steps)));
            };
            let plan = locked.plan_of(steps.clone(), path, Scope::Review)?.ok_or_else(|| gone(path))?;
            let weave = plan.track.weave(locked)?;
            let hunks = Hunks::new(&weave, weave.taking_back(&plan.whole()));
            let hunk = hunks.list.iter().find(|hunk| hunk.id == id).ok_or_else(|| gone(path))?;
            if hunks.list.len() == 1 {
                locked.store().keep(&before_renames(&steps, plan.steps.iter()))?;
            }
            locked.store().keep(&Marks { whole: Vec::new(), parts: weave.parts(hunk.flips.keys().copied()) })
        })
    }

    /// Takes back a hunk, or what is not kept of a file or of everything. Redo brings it back.
    /// `head` is the last entry of the chat's log.
    pub fn revert(
        &self,
        selection: &Selection,
        path: Option<&str>,
        hunk: Option<&str>,
        head: Option<i64>,
    ) -> Result<UndoOutcome> {
        let chosen = Chosen::only(self.files.root(), path)?;
        let lock = self.lock_when_quiet(Some(&selection.chat_id), |store| store.steps_in(selection))?;
        let mut locked = self.locked(&lock)?;
        let steps = locked.store().steps_in(selection)?;
        let author = Author::in_chat(&selection.chat_id, head);
        let (plans, outcome) = locked.take_back(&author, &steps, &chosen, hunk.map_or(Scope::Unkept, Scope::Hunk))?;
        match path.filter(|_| !plans.iter().any(is_listed)) {
            Some(path) => Err(gone(path)),
            None => Ok(outcome),
        }
    }
}

impl LockedJournal<'_> {
    /// The plan for the one path that a row of the list names.
    pub fn plan_of(&self, mut steps: Vec<Step>, path: &str, scope: Scope) -> Result<Option<Plan>> {
        let (name, moves) = (slashed(&relative(self.files.root(), path)?), Moves::load(self.store())?);
        steps.retain(|step| moves.names(step).iter().any(|known| slashed(known) == name));
        let mut plans = self.plan(&Request { steps: &steps, chosen: &Chosen::default(), scope, is_final: false })?;
        plans.sort_by_key(|plan| (plan.name() == name, plan.back_to.is_none()));
        Ok(plans.pop())
    }
}

pub(crate) fn review(locked: &LockedJournal, plan: &Plan, scope: Scope) -> Result<FileReview> {
    let name = plan.name();
    if plan.back_to.is_some() {
        return Ok(FileReview::between(&name, (&State::Absent, None), (&State::Closed, None)));
    }
    let side = |state| content(locked, plan, state).map(|bytes| (state, bytes));
    let [before, after] = ends(plan, scope);
    let mut review = FileReview::between(&name, side(before)?, side(after)?);
    if scope != Scope::Redo && !review.diff.binary {
        let weave = plan.track.weave(locked)?;
        let hunks = Hunks::new(&weave, weave.taking_back(&plan.whole()));
        review.kept_hunks = hunks.list.iter().filter(|hunk| hunk.is_kept).map(|hunk| hunk.id.clone()).collect();
        review.diff = hunks.show(&name).unwrap_or(review.diff);
    }
    if let Some(target) = plan.target.as_ref().filter(|_| plan.obstacle.is_some_and(Reason::is_conflict)) {
        review.conflict = Some(FileReview::between(&name, side(&plan.track.now)?, side(&target.state)?).diff);
    }
    Ok(review)
}

fn data_url(bytes: &[u8]) -> Option<String> {
    let media_type = image_type(bytes).filter(|_| bytes.len() <= MAX_IMAGE_BYTES)?;
    Some(format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes)))
}

pub(crate) fn gone(path: &str) -> Error {
    Error::new(ErrorCode::StaleFile, format!("That change to {path} is no longer there. Look at the list again."))
}
