//! Files that go only together: those of a database, and all that is in a `.git`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use belay_workspace::FileSystemService;

use super::databases::{database_of, is_in_use, is_index};
use super::places::Moves;
use super::{Plan, Request, Track};
use crate::Reason;
use crate::state::{Marks, State};

/// A deleted repository is never poured into one that has taken its place. One row says so for all its files.
pub(super) fn spare_new_repositories(
    files: &FileSystemService,
    request: &Request,
    moves: &Moves,
    plans: &mut Vec<Plan>,
) {
    let deletions =
        request.steps.iter().filter(|step| step.change.before.is_folder() && step.change.after == State::Absent);
    for step in deletions.filter(|step| step.change.path.ends_with(".git")) {
        let place = moves.place_of(step);
        if place.is_covered() || files.node(&place.path).is_none() {
            continue;
        }
        let path = place.path.clone();
        plans.retain(|plan| plan.back_to.is_some() || !plan.path().starts_with(&path));
        let track = Track { place, steps: Vec::new(), kept: Marks::default(), now: State::Closed };
        let mut plan = Plan::new(track, vec![step.clone()], request, &moves.names(step));
        plan.block(Reason::Occupied, Some(&path));
        plans.push(plan);
    }
}

pub(super) fn keep_together(files: &FileSystemService, plans: &mut [Plan]) {
    let mut families: BTreeMap<PathBuf, Vec<usize>> = BTreeMap::new();
    for (at, plan) in plans.iter().enumerate().filter(|(_, plan)| plan.back_to.is_none()) {
        families.entry(family(plan.path())).or_default().push(at);
    }
    for (head, members) in families {
        if !members.iter().any(|at| plans[*at].target.is_some()) {
            continue;
        }
        if is_in_use(files, &head) {
            members.iter().for_each(|at| plans[*at].block(Reason::InUse, None));
            continue;
        }
        // A choice for one of them is meant for all.
        if members.iter().any(|at| plans[*at].overwrites) {
            members.iter().for_each(|at| plans[*at].overwrites = true);
        }
        let matters = |plan: &&Plan| !plan.follows_contents && !is_index(plan.path());
        let staying = members.iter().map(|at| &plans[*at]).filter(matters).find(|plan| !plan.goes());
        let Some(staying) = staying.map(|plan| plan.path().to_owned()) else { continue };
        for at in members {
            if plans[at].goes() && !plans[at].follows_contents {
                plans[at].block(Reason::Together, Some(&staying));
            }
            plans[at].overwrites = false;
        }
    }
}

fn family(path: &Path) -> PathBuf {
    let repository = path.ancestors().filter(|above| above.ends_with(".git")).last();
    repository.map_or_else(|| database_of(path), Into::into)
}
