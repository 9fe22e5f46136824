//! Changes that are taken back with no write, since the agent itself has replaced them.
//! They are stored as taken back all the same, or undoing the later change would bring them out again.

use std::collections::HashSet;

use belay_base::Result;

use super::file::{by_place, whole};
use super::{Moves, Place, Plan, Request, Scope, Track};
use crate::journal::LockedJournal;
use crate::lines::judge;
use crate::state::{Change, Marks};
use crate::steps::Step;

/// Adds them to the `changes` that an undo or redo is about to make.
pub(crate) fn add_moot_changes(
    locked: &LockedJournal,
    request: &Request,
    plans: &[Plan],
    changes: &mut Vec<Change>,
) -> Result<()> {
    let moves = Moves::load(locked.store())?;
    let planned: HashSet<_> = plans.iter().map(|plan| &plan.track.place).collect();
    let mut moot = Vec::new();
    for (place, steps) in by_place(request, &moves) {
        if planned.contains(&place) || place.is_covered() {
            continue;
        }
        // A redo may take another way than the undo's moves did, and would then not find the mark again.
        if request.scope == Scope::Undo && after(&place, changes) != place {
            continue;
        }
        let names: Vec<_> = steps.iter().flat_map(|step| moves.names(step)).collect();
        let plan = Plan::new(Track::load(locked, &moves, place, steps[0].id)?, steps, request, &names);
        if plan.is_aside || plan.is_left || plan.has_uncertain {
            continue;
        }
        let takes_back = marks(locked, &plan.track, &plan.steps, request.scope)?;
        if !takes_back.is_empty() {
            let now = &plan.track.now;
            moot.push(Change { takes_back, ..Change::new(plan.path().into(), now.clone(), now.clone()) });
        }
    }
    changes.splice(..0, moot);
    Ok(())
}

fn after(place: &Place, changes: &[Change]) -> Place {
    let mut place = place.clone();
    for change in changes {
        change.moved_from.iter().for_each(|from| place.follow(from, &change.path));
    }
    place
}

fn marks(locked: &LockedJournal, track: &Track, steps: &[Step], scope: Scope) -> Result<Marks> {
    Ok(match scope {
        Scope::Redo if steps.iter().all(|step| step.change.before == step.change.after) => whole(steps),
        Scope::Undo if track.ends_with(steps) => whole(steps),
        Scope::Undo if track.steps.len() > steps.len() => {
            let weave = track.weave(locked)?;
            let verdict = judge(&weave, weave.taking_back(&whole(steps)));
            if verdict.moot.is_empty() { Marks::default() } else { weave.marks(&verdict.moot, &whole(steps).whole) }
        }
        _ => Marks::default(),
    })
}
