//! A single file that is renamed is stored as a deletion and a new file. Keep has to reach across that.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use crate::state::{Marks, State};
use crate::steps::Step;

/// The changes among `steps` that wrote what `kept` have, while it had an earlier name.
/// They stay kept if the rename is undone.
pub(crate) fn before_renames<'s>(steps: &'s [Step], kept: impl Iterator<Item = &'s Step>) -> Marks {
    let deletions = steps.iter().filter(|step| step.change.after == State::Absent);
    let by_content: HashMap<_, _> =
        deletions.filter_map(|step| Some(((step.action, step.change.before.hash()?), step))).collect();
    let mut by_path: HashMap<&Path, Vec<&Step>> = HashMap::new();
    for step in steps {
        by_path.entry(&step.change.path).or_default().push(step);
    }
    let mut found = BTreeSet::new();
    let mut waiting: Vec<_> = kept.collect();
    while let Some(step) = waiting.pop() {
        let Some(deletion) = step.change.after.hash().and_then(|hash| by_content.get(&(step.action, hash))) else {
            continue;
        };
        let at_old_name = by_path.get(deletion.change.path.as_path()).into_iter().flatten();
        waiting.extend(at_old_name.filter(|earlier| earlier.id < deletion.id && found.insert(earlier.id)));
    }
    Marks { whole: found.into_iter().collect(), parts: Vec::new() }
}
