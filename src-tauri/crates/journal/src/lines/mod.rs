//! Following each line of a file through all changes to it, whoever made them.
//!
//! A [`Weave`] is replayed from a file's stored changes. It holds every line that the file has had, in one order.
//! Each place that a change touched is a piece, which shows some of these lines and hides others.
//! Undo, revert and redo turn pieces off and on, and Keep marks them, so none of them depends on a line's text.

mod anchors;
mod collisions;
mod fabric;
mod hunks;
mod render;
mod runs;
mod stretches;
mod version;
mod weave;

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline};

pub(crate) use collisions::{judge, reverting_unkept};
pub(crate) use hunks::Hunks;
pub(crate) use render::{Rendered, render};
pub(crate) use runs::start_of;
pub(crate) use weave::{Flips, Weave};

const DIFF_LIMIT: Duration = Duration::from_secs(10);

/// Some lines of the old side, and those of the new side that stand for them.
struct Stretch {
    old: Range<usize>,
    new: Range<usize>,
    is_equal: bool,
}

/// Both sides in full. Equal stretches and others take turns.
fn compare<T: Ord + std::hash::Hash>(old: &[T], new: &[T]) -> Vec<Stretch> {
    compare_by(Algorithm::Myers, old, new)
}

fn compare_by<T: Ord + std::hash::Hash>(algorithm: Algorithm, old: &[T], new: &[T]) -> Vec<Stretch> {
    let ops = capture_diff_slices_deadline(algorithm, old, new, Some(Instant::now() + DIFF_LIMIT));
    let is_equal = |op: &DiffOp| op.tag() == DiffTag::Equal;
    let (mut old_at, mut new_at) = (0, 0);
    let mut stretches = Vec::new();
    for alike in ops.chunk_by(|one, next| is_equal(one) == is_equal(next)) {
        let old = old_at..old_at + alike.iter().map(|op| op.old_range().len()).sum::<usize>();
        let new = new_at..new_at + alike.iter().map(|op| op.new_range().len()).sum::<usize>();
        (old_at, new_at) = (old.end, new.end);
        stretches.push(Stretch { old, new, is_equal: is_equal(&alike[0]) });
    }
    stretches
}

fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start.max(other.start) < one.end.min(other.end)
}
