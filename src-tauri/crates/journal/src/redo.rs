//! Taking back an undo or a revert, newest first. What a redo leaves does not stand in the way of the next.

use belay_base::Result;

use crate::journal::LockedJournal;
use crate::listing::list;
use crate::plan::{Chosen, Moves, Request, Scope};
use crate::review::{gone, review};
use crate::steps::Step;
use crate::{Author, Choices, FileReview, Journal, UndoOutcome, UndoPreview};

/// The undo that a redo would take back.
#[derive(Clone, Copy, Debug)]
pub struct PendingUndo {
    /// The last entry of the chat's log at that time.
    pub chat_head: Option<i64>,
}

impl Journal {
    pub fn pending_undo(&self, chat_id: &str) -> Result<Option<PendingUndo>> {
        let steps = self.locked(&self.lock()?)?.store().steps_to_redo(chat_id)?;
        Ok(steps.iter().rfind(|step| !step.is_passed).map(|step| PendingUndo { chat_head: step.chat_head }))
    }

    pub fn preview_redo(&self, chat_id: &str, choices: &Choices) -> Result<UndoPreview> {
        let chosen = Chosen::new(self.files.root(), choices)?;
        let lock = self.lock_when_current(|store| store.steps_to_redo(chat_id))?;
        let locked = self.locked(&lock)?;
        let steps = steps_to_redo(&locked, chat_id, &chosen)?;
        let plans = locked.plan(&Request { steps: &steps, chosen: &chosen, scope: Scope::Redo, is_final: false })?;
        let branch = crate::listing::branch_change(&locked, &steps);
        Ok(UndoPreview { files: list(&locked, &plans, Scope::Redo)?, branch, ..UndoPreview::default() })
    }

    pub fn review_redo(&self, chat_id: &str, path: &str) -> Result<FileReview> {
        let lock = self.lock()?;
        let locked = self.locked(&lock)?;
        let steps = steps_to_redo(&locked, chat_id, &Chosen::default())?;
        review(&locked, &locked.plan_of(steps, path, Scope::Redo)?.ok_or_else(|| gone(path))?, Scope::Redo)
    }

    /// `head` is the last entry of the chat's log.
    pub fn redo(&self, chat_id: &str, choices: &Choices, head: Option<i64>) -> Result<UndoOutcome> {
        let chosen = Chosen::new(self.files.root(), choices)?;
        let lock = self.lock_when_quiet(Some(chat_id), |store| store.steps_to_redo(chat_id))?;
        let mut locked = self.locked(&lock)?;
        let steps = steps_to_redo(&locked, chat_id, &chosen)?;
        let (plans, outcome) = locked.take_back(&Author::in_chat(chat_id, head), &steps, &chosen, Scope::Redo)?;
        let aside: std::collections::HashSet<_> =
            plans.iter().filter(|plan| plan.is_aside).flat_map(|plan| &plan.steps).map(|step| step.id).collect();
        locked.transaction(false, |locked| {
            steps
                .iter()
                .filter(|step| !aside.contains(&step.id))
                .try_for_each(|step| locked.store().mark_passed(step.id))
        })?;
        Ok(outcome)
    }
}

/// Those of the newest undo that no redo has passed. One that was passed is taken when it is named, or is all that is left.
fn steps_to_redo(locked: &LockedJournal, chat_id: &str, chosen: &Chosen) -> Result<Vec<Step>> {
    let mut steps = locked.store().steps_to_redo(chat_id)?;
    chosen.check(locked, &steps)?;
    let moves = Moves::load(locked.store())?;
    let is_named = |step: &&Step| {
        let named = [&chosen.only, &chosen.overwrite, &chosen.include];
        moves.names(step).iter().any(|name| named.iter().any(|paths| paths.has(name)))
    };
    let newest = steps.iter().rfind(is_named).or_else(|| steps.iter().rfind(|step| !step.is_passed)).or(steps.last());
    let action = newest.map(|step| step.action);
    steps.retain(|step| Some(step.action) == action);
    Ok(steps)
}
