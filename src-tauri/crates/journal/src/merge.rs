//! Taking a change out of a file that has been edited since, line by line, in the file's own bytes.

use std::ops::Range;
use std::time::{Duration, Instant};

use belay_workspace::{is_text, split_lines};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

const DIFF_LIMIT: Duration = Duration::from_secs(10);

/// Lines of the base, and what one side has in their place.
type Replacement<'a> = (Range<usize>, &'a [&'a [u8]]);

/// `base` with the changes of both sides, or None if they touch the same lines.
pub(crate) fn merge(base: &[u8], one: &[u8], other: &[u8]) -> Option<Vec<u8>> {
    if ![base, one, other].into_iter().all(is_text) {
        return None;
    }
    let [base, one, other] = [base, one, other].map(split_lines);
    let mut all = [replacements(&base, &one), replacements(&base, &other)].concat();
    all.sort_by_key(|(range, _)| (range.start, range.end));
    all.dedup();
    if all.windows(2).any(|pair| collide(&pair[0], &pair[1])) {
        return None;
    }
    let (mut lines, mut at) = (Vec::new(), 0);
    for (range, replacement) in all {
        lines.extend_from_slice(base.get(at..range.start)?);
        lines.extend_from_slice(replacement);
        at = range.end;
    }
    lines.extend_from_slice(&base[at..]);
    // A line without an end can't be followed by another: the two would run together.
    let merged = lines.concat();
    (split_lines(&merged).len() == lines.len()).then_some(merged)
}

fn replacements<'a>(base: &[&[u8]], side: &'a [&'a [u8]]) -> Vec<Replacement<'a>> {
    let ops = capture_diff_slices_deadline(Algorithm::Myers, base, side, Some(Instant::now() + DIFF_LIMIT));
    ops.iter().filter(|op| op.tag() != DiffTag::Equal).map(|op| (op.old_range(), &side[op.new_range()])).collect()
}

/// Neighbouring lines don't collide. Two insertions at one point do, since their order is unknown.
fn collide((first, _): &Replacement, (second, _): &Replacement) -> bool {
    first.end > second.start || (first.is_empty() && first == second)
}
