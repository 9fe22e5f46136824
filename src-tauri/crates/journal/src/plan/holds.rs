//! A file that the changes created may be all that is left of one that they destroyed: its archive, or its new name.

use std::collections::HashMap;
use std::path::PathBuf;

use super::Plan;
use crate::Reason;
use crate::state::State;
use crate::store::Kind;

/// What can't be put back, by what could be a copy of it.
#[derive(Default)]
struct Losses {
    /// Anything could hold it.
    any: Option<PathBuf>,
    by_action: HashMap<i64, PathBuf>,
    by_hash: HashMap<String, PathBuf>,
}

pub(super) fn hold_last_copies(plans: &mut [Plan]) {
    let losses = Losses::among(plans);
    for plan in plans {
        let Some(result) = plan.result().filter(|result| !result.has_content_of(&plan.track.now)) else { continue };
        if !plan.track.now.is_file() || plan.is_included || plan.is_generated {
            continue;
        }
        let is_removed = *result == State::Absent;
        let hashes = plan.steps.iter().map(|step| &step.change.after).chain([&plan.track.now]).filter_map(State::hash);
        let same_content = hashes.filter_map(|hash| losses.by_hash.get(hash));
        let same_action = plan.steps.iter().filter_map(|step| losses.by_action.get(&step.action));
        if let Some(lost) = same_content.chain(same_action.chain(&losses.any).filter(|_| is_removed)).next().cloned() {
            (plan.doubt, plan.because_of) = (Some(Reason::LastCopy), Some(lost));
        }
    }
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
            losses.by_hash.extend(
                hashes.filter(|hash| plan.track.now.hash() != Some(hash)).map(|hash| (hash.into(), path.clone())),
            );
            let Some(reason) = plan.reason() else { continue };
            let was_deleted = !plan.newest().is_file() && !is_move;
            // While a job idles, a deletion is most likely the user's own.
            let is_idle = reason == Reason::Uncertain && plan.steps.iter().all(|step| step.kind == Kind::Job);
            let is_beyond_choice = !reason.is_conflict() && reason != Reason::Uncertain;
            if is_beyond_choice || (was_deleted && !is_idle) {
                losses.any.get_or_insert(path.clone());
            }
            losses.by_action.extend(plan.steps.iter().filter(|_| !is_idle).map(|step| (step.action, path.clone())));
        }
        losses
    }
}
