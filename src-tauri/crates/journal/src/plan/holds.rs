//! A file that the changes wrote may be all that is left of one that they destroyed: its archive, or its new name.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use belay_base::Result;
use belay_workspace::is_text;

use super::{Plan, Target};
use crate::Reason;
use crate::journal::LockedJournal;
use crate::listing::content;
use crate::state::State;
use crate::steps::Step;
use crate::store::Kind;

/// What is not put back, by what could be a copy of it.
#[derive(Default)]
struct Losses {
    /// Any new file could hold it.
    in_any: Option<PathBuf>,
    /// Its deletion may be the user's own, so only what a command made is suspected.
    in_any_by_a_command: Option<PathBuf>,
    by_action: HashMap<i64, PathBuf>,
    /// By a content that it had, and then by its [`course`].
    by_hash: HashMap<String, BTreeMap<String, PathBuf>>,
    /// The journal has no copy of these, so a file that was there before is suspected too.
    uncopied_by_action: HashMap<i64, PathBuf>,
    /// An archive or a database that was there before could have taken it in.
    in_any_binary: Option<PathBuf>,
}

pub(super) fn hold_last_copies(locked: &LockedJournal, plans: &mut [Plan]) -> Result<()> {
    let losses = Losses::among(plans);
    for plan in plans {
        let Some(target) = plan.target.as_ref().filter(|_| plan.result().is_some()) else { continue };
        let now = &plan.track.now;
        if !now.is_file() || target.state.has_content_of(now) || plan.is_included || plan.is_generated {
            continue;
        }
        let lost = match losses.with_content_of(plan, target) {
            None if target.state == State::Absent => losses.in_new_file(plan),
            None => losses.in_old_file(locked, plan)?,
            found => found,
        };
        if let Some(lost) = lost.cloned() {
            (plan.doubt, plan.because_of) = (Some(Reason::LastCopy), Some(lost));
        }
    }
    Ok(())
}

impl Losses {
    fn among(plans: &[Plan]) -> Self {
        let (mut losses, empty) = (Self::default(), belay_workspace::content_hash(&[]));
        for plan in plans.iter().filter(|plan| !plan.goes() && !plan.is_generated && !plan.follows_contents) {
            let is_move = plan.back_to.is_some();
            let had_content = plan.oldest().is_file() || *plan.oldest() == State::Closed;
            if !is_move && (!had_content || plan.oldest().has_content_of(plan.newest())) {
                continue;
            }
            let path = plan.path().to_owned();
            let hashes = plan.steps.iter().filter_map(|step| step.change.before.hash()).filter(|hash| *hash != empty);
            let course = course(plan);
            for hash in hashes.filter(|hash| plan.track.now.hash() != Some(hash)) {
                losses.by_hash.entry(hash.into()).or_default().insert(course.clone(), path.clone());
            }
            let Some(reason) = plan.reason() else { continue };
            let is_uncertain = reason == Reason::Uncertain;
            // While a job idles, a deletion is most likely the user's own.
            if is_uncertain && plan.steps.iter().all(|step| step.kind == Kind::Job) {
                continue;
            }
            let was_deleted = !plan.newest().is_file() && !is_move;
            // So is a change to a file that is still there, and that no command names.
            if is_uncertain && !was_deleted && !is_move && !plan.steps.iter().any(Step::names_its_path) {
                continue;
            }
            if reason == Reason::NoCopy || (was_deleted && !is_uncertain) {
                losses.in_any_binary.get_or_insert(path.clone());
            }
            if !is_uncertain && (was_deleted || !reason.is_conflict()) {
                losses.in_any.get_or_insert(path.clone());
            } else if was_deleted {
                losses.in_any_by_a_command.get_or_insert(path.clone());
            }
            let actions = || plan.steps.iter().map(|step| (step.action, path.clone()));
            losses.by_action.extend(actions());
            if reason == Reason::NoCopy {
                losses.uncopied_by_action.extend(actions());
            }
        }
        losses
    }

    /// The file has the very content of a loss, or got it by a change that is taken back.
    fn with_content_of(&self, plan: &Plan, target: &Target) -> Option<&PathBuf> {
        let goes = |step: &&Step| target.state == State::Absent || target.takes_back.touches(step.id);
        let states = plan.steps.iter().filter(goes).map(|step| &step.change.after).chain([&plan.track.now]);
        let mut alike = states.filter_map(State::hash).filter_map(|hash| self.by_hash.get(hash)).flatten();
        alike.find(|(its_course, _)| **its_course != course(plan)).map(|(_, path)| path)
    }

    fn in_new_file(&self, plan: &Plan) -> Option<&PathBuf> {
        let same_action = plan.steps.iter().find_map(|step| self.by_action.get(&step.action));
        let by_a_command = self.in_any_by_a_command.as_ref().filter(|_| is_by_a_command(plan));
        same_action.or(self.in_any.as_ref()).or(by_a_command)
    }

    /// Lines that a text took in from a file of which there is a copy are found by `carried`.
    fn in_old_file(&self, locked: &LockedJournal, plan: &Plan) -> Result<Option<&PathBuf>> {
        let same_action = plan.steps.iter().find_map(|step| self.uncopied_by_action.get(&step.action));
        let any = self.in_any_binary.as_ref();
        if same_action.is_some() || any.is_none() || !is_by_a_command(plan) {
            return Ok(same_action);
        }
        let is_text = content(locked, plan, &plan.track.now)?.is_some_and(|bytes| is_text(&bytes));
        Ok(any.filter(|_| !is_text))
    }
}

/// Stands for the contents that a file went through. Of two with the same course, neither took the other's place.
fn course(plan: &Plan) -> String {
    let states = plan.steps.iter().flat_map(|step| [&step.change.before, &step.change.after]);
    let hashes: Vec<_> = states.map(|state| state.hash().unwrap_or_default()).collect();
    belay_workspace::content_hash(hashes.join(" ").as_bytes())
}

fn is_by_a_command(plan: &Plan) -> bool {
    plan.steps.iter().any(|step| step.kind != Kind::Edit)
}
