//! Which stored changes count as one: what a turn did to a file with nobody else's change between.

use std::collections::HashSet;

use crate::state::{Marks, State};
use crate::steps::Step;
use crate::store::Kind;

/// The id from which `steps` must be replayed, so that the change `first` and all that later ones name is there.
pub(crate) fn start_of(steps: &[Step], first: i64) -> i64 {
    let mut start = first;
    for step in steps.iter().rev() {
        if step.id < start {
            break;
        }
        let Marks { whole, parts } = &step.change.takes_back;
        start = whole.iter().copied().chain(parts.iter().map(|part| part.first)).fold(start, i64::min);
    }
    start
}

/// Each is a slice of `steps`, and never empty.
pub(super) fn runs<'a>(steps: &'a [Step], kept: &Marks) -> Vec<&'a [Step]> {
    let parts = || steps.iter().flat_map(|step| &step.change.takes_back.parts).chain(&kept.parts);
    let firsts: HashSet<_> = parts().map(|part| part.first).collect();
    let lasts: HashSet<_> = parts().map(|part| part.last).collect();
    let kept: HashSet<_> = kept.whole.iter().collect();
    let owners = |twins: &'a [Step]| -> Vec<_> {
        twins.iter().map(|step| (&step.change.turn_id, step.change.uncertain, kept.contains(&step.id))).collect()
    };
    let goes_on = |one: &&'a [Step], next: &&'a [Step]| {
        let (last, first) = (&one[one.len() - 1], &next[0]);
        is_agents(last)
            && is_agents(first)
            && last.change.after == first.change.before
            && !lasts.contains(&last.id)
            && !firsts.contains(&first.id)
            && owners(one) == owners(next)
    };
    let changes: Vec<_> = steps.chunk_by(are_twins).collect();
    let mut rest = steps;
    let lengths = changes.chunk_by(goes_on).map(|run| run.iter().map(|twins| twins.len()).sum::<usize>());
    lengths.filter_map(|length| rest.split_off(..length)).collect()
}

pub(super) fn ends(run: &[Step]) -> (&State, &State) {
    (&run[0].change.before, &run[run.len() - 1].change.after)
}

/// An uncertain change is stored once for each command that may have made it.
fn are_twins(one: &Step, next: &Step) -> bool {
    let is_uncertain = one.change.uncertain && next.change.uncertain;
    let is_same = one.change.before == next.change.before && one.change.after == next.change.after;
    is_uncertain && is_same && one.action != next.action
}

fn is_agents(step: &Step) -> bool {
    matches!(step.kind, Kind::Edit | Kind::Command | Kind::Job | Kind::Apply)
}
