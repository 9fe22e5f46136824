//! A quote's indentation is a hint too. Where it is not the file's, the new lines' level must still be certain.

use std::ops::Range;

use belay_base::{Error, ErrorCode, Result};

use super::hint;
use super::lines::{blank, closes, cut, filled, indent, line_start, opens, whole_lines, width};
use super::syntax::Syntax;

/// `found` is where `old` stands in `text` letter for letter.
pub(super) fn check_exact(text: &str, found: &Range<usize>, old: &str, new: &str) -> Result<()> {
    let lead = cut(text, line_start(text, found.start)..found.start);
    let lacks_indentation = !lead.is_empty() && blank(lead) && !old.starts_with('\n') && filled(old).count() == 1;
    let mut new_lines = filled(new);
    let (Some(first), Some(second)) = (new_lines.next(), new_lines.next()) else { return Ok(()) };
    // The further lines may be indented for the file, or from the first line on.
    let is_for_the_file = match (opens(first), closes(second)) {
        (true, false) => width(second) > width(lead),
        (false, true) => true,
        _ => width(second) >= width(lead),
    };
    if lacks_indentation && !is_for_the_file { Err(refusal(text, found)) } else { Ok(()) }
}

/// `found` is where `old` stands in `text` but for whitespace, from its first to its last visible character.
pub(super) fn check_loose(text: &str, found: &Range<usize>, old: &str, new: &str, syntax: Syntax) -> Result<()> {
    let starts_line = blank(cut(text, line_start(text, found.start)..found.start));
    let real = filled(cut(text, whole_lines(text, found))).map(width);
    let mut levels: Vec<(isize, isize)> = filled(old).map(width).zip(real).collect();
    let is_flat = filled(old).all(|line| indent(line).is_empty());
    if is_flat && syntax == Syntax::Braced {
        return Ok(());
    }
    // A quote may begin at its first line's first word.
    let is_bare = levels.len() > 1 && levels[0].0 == 0 && levels[1..].iter().all(|(quoted, real)| quoted == real);
    let skips_first = !starts_line || is_bare;
    levels.drain(..usize::from(skips_first).min(levels.len()));
    let is_as_in_the_file = levels.iter().all(|(quoted, real)| quoted == real);
    if is_as_in_the_file || is_certain(levels, old, new, skips_first, syntax) {
        return Ok(());
    }
    Err(refusal(text, found))
}

/// `levels` has each line's indentation in the quote and in the file.
fn is_certain(mut levels: Vec<(isize, isize)>, old: &str, new: &str, skips_first: bool, syntax: Syntax) -> bool {
    let first_is_bare = levels.first().is_some_and(|(quoted, _)| *quoted == 0) && levels.len() > 1 && !skips_first;
    let shift = levels.first().map_or(0, |(quoted, real)| real - quoted);
    let is_even = levels.iter().all(|(quoted, real)| real - quoted == shift);
    if first_is_bare && !is_even && filled(old).skip(1).all(|line| width(line) > 0) {
        levels.remove(0);
    }
    levels.sort_unstable();
    let has_same_shape = levels.windows(2).all(|pair| pair[0].0.cmp(&pair[1].0) == pair[0].1.cmp(&pair[1].1));
    if !has_same_shape || syntax == Syntax::Braced {
        return has_same_shape;
    }
    let (Some((lowest, _)), Some((highest, _))) = (levels.first(), levels.last()) else { return true };
    let (old, new): (Vec<_>, Vec<_>) = (filled(old).collect(), filled(new).collect());
    let keeps_first = old.first().zip(new.first()).is_none_or(|(old, new)| width(old) == width(new));
    let is_quoted = |line: &str| levels.iter().any(|(quoted, _)| *quoted == width(line));
    let deepest = if is_even { *lowest } else { *highest };
    // A step to the right that nothing opens is more likely a line with the file's own indentation.
    let is_explained = |pair: &[&str]| {
        let (above, line) = (pair[0], pair[1]);
        let steps_in = width(line) > width(above);
        let is_known = is_quoted(line) || width(line) > deepest;
        is_known && (!steps_in || opens(above) || old.windows(2).any(|quoted| quoted == pair) || is_item(above))
    };
    keeps_first && new.windows(2).all(is_explained)
}

fn is_item(line: &str) -> bool {
    line.trim_start().starts_with(['-', '*'])
}

fn refusal(text: &str, found: &Range<usize>) -> Error {
    let message = format!(
        "has that text with other indentation, so the new lines could land in the wrong block. \
         Quote whole lines with their own indentation, and indent the new ones as they should be\n{}",
        hint::real_lines(text, found)
    );
    Error::new(ErrorCode::NoMatch, message)
}
