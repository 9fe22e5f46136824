//! Indentation that a quote leaves out stays in the file, and goes to whichever line comes first in the new text.

use std::ops::Range;

use super::lines::{blank, cut, filled, line_end, line_start, width};
use crate::text::Splice;

/// Whether `splice` would give that indentation to a later line of the quote, which has another.
/// `found` is where `old` stands in `text`.
pub(super) fn would_shift(text: &str, found: &Range<usize>, old: &str, splice: &Splice) -> bool {
    let start = line_start(text, found.start);
    let end = line_end(text, splice.range.end);
    if !blank(cut(text, start..found.start)) {
        return false;
    }
    let result = [cut(text, start..splice.range.start), &splice.text, cut(text, splice.range.end..end)].concat();
    let before: Vec<&str> = filled(cut(text, start..end)).collect();
    let after: Vec<&str> = filled(&result).collect();
    let (Some(quoted), Some(first), Some(new_first)) = (filled(old).next(), before.first(), after.first()) else {
        return false;
    };
    let level = width(first);
    width(quoted) < level && width(new_first) >= level && (pulls_in(&before, &after) || pulls_out(&before, &after))
}

/// Whether the new first line is, or may be a changed form of, one that stood further left.
fn pulls_in(before: &[&str], after: &[&str]) -> bool {
    let (first, new_first) = (before[0], after[0]);
    let is_outer = |line: &str| width(line) < width(first);
    let loses_outer = |is_meant: &dyn Fn(&str) -> bool| {
        let count = |lines: &[&str]| lines.iter().filter(|line| is_outer(line) && is_meant(line)).count();
        count(after) < count(before)
    };
    if loses_outer(&|line| line.trim() == new_first.trim()) {
        return true;
    }
    if before.iter().any(|line| !is_outer(line) && line.trim() == new_first.trim()) {
        return false;
    }
    let word = first_word(new_first);
    loses_outer(&|_| true) || (word != first_word(first) && loses_outer(&|line| first_word(line) == word))
}

/// Whether the new first line stood further right, and leaves the next line of its block there.
/// A block that is unwrapped moves as a whole.
fn pulls_out(before: &[&str], after: &[&str]) -> bool {
    let [new_first, second, ..] = after else { return false };
    let is_parted =
        |pair: &[&str]| pair[0].trim() == new_first.trim() && pair[1] == *second && width(pair[0]) == width(second);
    width(second) > width(new_first) && new_first.trim() != before[0].trim() && before.windows(2).any(is_parted)
}

fn first_word(line: &str) -> &str {
    line.trim_start().split([' ', '(', ':', '=']).next().unwrap_or_default()
}
