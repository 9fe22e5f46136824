//! The journal knows a renamed file as one that was deleted and one that was created.

use std::collections::HashSet;

use belay_journal::FileReview;
use belay_workspace::{ChangeKind, split_lines};

use super::Pair;

/// Past this many comparisons, only equal files are joined.
const MAX_COMPARISONS: usize = 2_500;

pub(super) fn join_renames(pairs: Vec<Pair>) -> Vec<Pair> {
    let is = |pair: &Pair, kind| pair.file.review.diff.kind == kind && pair.whole.is_some() && !pair.file.is_ignored;
    let (mut deleted, mut others): (Vec<_>, Vec<_>) = pairs.into_iter().partition(|pair| is(pair, ChangeKind::Deleted));
    let compares =
        deleted.len() * others.iter().filter(|pair| is(pair, ChangeKind::Created)).count() <= MAX_COMPARISONS;
    for created in others.iter_mut().filter(|pair| is(pair, ChangeKind::Created)) {
        let Some(new) = created.shown[1].as_deref().filter(|bytes| !bytes.is_empty()) else { continue };
        let find =
            |fits: &dyn Fn(&[u8]) -> bool| deleted.iter().position(|it| it.shown[0].as_deref().is_some_and(fits));
        if let Some(at) = find(&|old| old == new).or_else(|| find(&|old| compares && are_alike(old, new))) {
            *created = joined(&deleted.remove(at), created);
        }
    }
    others.extend(deleted);
    others.sort_by(|one, other| one.file.path.cmp(&other.file.path));
    others
}

/// They share at least half of their bytes, line by line.
fn are_alike(old: &[u8], new: &[u8]) -> bool {
    let known: HashSet<_> = split_lines(old).into_iter().collect();
    let shared: usize = split_lines(new).iter().filter(|line| known.contains(*line)).map(|line| line.len()).sum();
    shared * 2 >= old.len().max(new.len())
}

fn joined(deleted: &Pair, created: &Pair) -> Pair {
    let sides = [deleted.shown[0].clone(), created.shown[1].clone()];
    let review = FileReview::of_versions(&created.file.path, sides[0].as_deref(), sides[1].as_deref());
    let mut pair = Pair::new(review, sides.clone(), [deleted.modes[0], created.modes[1]]);
    pair.whole = Some(sides);
    pair.file.renamed_from = Some(deleted.file.path.clone());
    pair.file.changed.clone_from(&created.file.changed);
    pair.file.is_on_disk = created.file.is_on_disk;
    pair
}
