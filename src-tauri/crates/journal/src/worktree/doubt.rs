//! Where git may have taken back the user's uncommitted work inside a worktree, going by the worktree's journal.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use belay_base::pattern;
use regex::Regex;

use super::baseline::{Advance, Baseline, Name};
use crate::arrival::Incoming;
use crate::state::State;
use crate::steps::Step;
use crate::store::Kind;

static SETS_BACK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\bgit\b[^;&|\n]*\b(stash|checkout|switch|reset|restore|clean|rebase|merge|pull|apply|show)\b")
});
static WORKS_ON_FILES: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(rm|mv|unlink|find|sed|git revert)\s"));

#[derive(Clone, Copy)]
pub(super) enum Doubt {
    /// Git ran, or nobody knows what did.
    Git,
    /// A script changed the file, which may have run git. It may as well be a formatter.
    Script,
}

/// Paths with uncommitted work, whose change is not known to be what a tool or an ordinary command meant to make.
pub(super) fn doubtful(
    baseline: &Baseline,
    entries: &[Incoming],
    steps: &[Step],
    advances: &HashMap<PathBuf, &Advance>,
) -> BTreeMap<PathBuf, Doubt> {
    let uncommitted: HashSet<_> = baseline.later.uncommitted.iter().map(Name::path).collect();
    // A file that is back under its committed name was not moved there: the user's own move was taken back.
    let new_files = entries.iter().filter(|it| it.base == State::Absent && !uncommitted.contains(&it.path));
    let new_contents: HashSet<_> = new_files.filter_map(|it| it.theirs.hash()).collect();
    let mut by_path: HashMap<&Path, Vec<&Step>> = HashMap::new();
    steps.iter().for_each(|step| by_path.entry(&step.change.path).or_default().push(step));
    let last_of_git = by_path.values().filter_map(|steps| taken_by_git(steps)).max();

    let doubt = |Incoming { path, base, theirs, .. }: &Incoming| {
        let since = advances.get(path).map_or(0, |advance| advance.at);
        let own: Vec<_> = by_path.get(&**path).into_iter().flatten().filter(|step| step.at >= since).copied().collect();
        let is_moved = *theirs == State::Absent && base.hash().is_some_and(|hash| new_contents.contains(hash));
        let is_explained = own.last().is_some_and(|last| last.change.after.has_content_of(theirs));
        let standing = without_round_trips(&own);
        // The work may have been moved to a file that git took back afterwards.
        let git_came_later = standing.last().is_some_and(|last| Some(last.id) < last_of_git);
        if is_moved {
            None
        } else if standing.iter().any(|step| is_gits(step)) {
            Some(Doubt::Git)
        } else if !uncommitted.contains(path) {
            None
        } else if !is_explained || git_came_later || standing.iter().any(|step| step.kind == Kind::User) {
            Some(Doubt::Git)
        } else {
            standing.iter().any(|step| is_a_scripts(step)).then_some(Doubt::Script)
        }
    };
    // What was brought over is uncommitted work of the user's by now.
    let is_at_stake = |path: &PathBuf| uncommitted.contains(path) || advances.contains_key(path);
    let changed = entries.iter().filter(|it| !it.theirs.has_content_of(&it.base) && is_at_stake(&it.path));
    changed.filter_map(|it| Some((it.path.clone(), doubt(it)?))).collect()
}

fn is_gits(step: &Step) -> bool {
    step.command.as_ref().is_some_and(|command| SETS_BACK.is_match(command))
}

fn is_a_scripts(step: &Step) -> bool {
    !step.names_its_path() && step.command.as_ref().is_some_and(|command| !WORKS_ON_FILES.is_match(command))
}

/// The id of a file's last step, if that is git's. A pop that only puts back what a stash took does not count.
fn taken_by_git(steps: &[&Step]) -> Option<i64> {
    let last = steps.last().filter(|last| is_gits(last))?;
    let is_put_back = steps.iter().any(|step| is_gits(step) && step.change.before.has_content_of(&last.change.after));
    (!is_put_back).then_some(last.id)
}

/// Leaves out each run of steps after which the file is as before it, such as a stash and its pop.
fn without_round_trips<'a>(mut steps: &[&'a Step]) -> Vec<&'a Step> {
    let mut standing = Vec::new();
    while let Some(first) = steps.first() {
        let back_at = steps.iter().rposition(|later| later.change.after.has_content_of(&first.change.before));
        standing.extend(back_at.is_none().then_some(*first));
        steps = &steps[back_at.unwrap_or_default() + 1..];
    }
    standing
}
