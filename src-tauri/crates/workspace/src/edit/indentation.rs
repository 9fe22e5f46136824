//! A quote's indentation is a hint too. Where it is not the file's, the new lines' level must still be certain.

use std::collections::HashSet;
use std::ops::Range;

use belay_base::{Error, ErrorCode, Result};

use super::blocks::{continues_block, defines};
use super::lines::{blank, closes, cut, filled, indent, line_start, opens, whole_lines, width};
use super::syntax::Syntax;
use super::{Target, hint, long_strings, survivors};
use crate::text::Splice;

/// For a quote that leaves out some of its line's indentation. More of it in `new` may be meant to add to that,
/// or to stand for it.
pub(super) fn check_start(text: &str, found: &Range<usize>, old: &str, new: &str) -> Result<()> {
    let [quoted, wanted] = [old, new].map(|side| side.split('\n').next().unwrap_or_default());
    if blank(quoted) || blank(wanted) || width(wanted) <= width(quoted) {
        return Ok(());
    }
    let message = format!(
        "has indentation before that text, to which the new text's own would be added. Quote the line with all of \
         its indentation, and give the new lines all of theirs\n{}",
        hint::real_lines(text, found)
    );
    Err(Error::new(ErrorCode::NoMatch, message))
}

/// A line that the edit keeps must not change its level only because the quote's first line lacks indentation.
pub(super) fn check_survivors(text: &str, found: &Range<usize>, old: &str, splice: &Splice) -> Result<()> {
    if old.contains('\n') && survivors::would_shift(text, found, old, splice) {
        return Err(refusal(text, found));
    }
    Ok(())
}

/// A hunk's unchanged line that lacks its mark, the leading space, seems to be indented by one space less.
/// The `+` lines may then be right as they are, or one short as well.
pub(super) fn check_marks(text: &str, found: &Range<usize>, old: &str, new: &str) -> Result<()> {
    let real = filled(cut(text, whole_lines(text, found)));
    let kept: HashSet<&str> = filled(new).collect();
    let lacks_mark =
        filled(old).zip(real).any(|(quoted, real)| kept.contains(quoted) && width(quoted) + 1 == width(real));
    let mut old_lines = filled(old);
    let only_removes = filled(new).all(|line| old_lines.any(|quoted| quoted == line));
    if !lacks_mark || only_removes {
        return Ok(());
    }
    let message = format!(
        "has those lines with one more space of indentation, so that of the new lines is in doubt. Start each \
         unchanged line with a space, and then give all of its own indentation\n{}",
        hint::real_lines(text, found)
    );
    Err(Error::new(ErrorCode::NoMatch, message))
}

/// `found` is where `old` stands in `text` letter for letter.
pub(super) fn check_exact(target: Target, found: &Range<usize>, old: &str, new: &str) -> Result<()> {
    let Target { text, syntax, .. } = target;
    let adds_lines = filled(new).count() > filled(old).count();
    if adds_lines && syntax != Syntax::Braced && ends_inside_indentation(text, found, old) {
        return Err(refusal(text, found));
    }
    let lead = cut(text, line_start(text, found.start)..found.start);
    let level = width(lead);
    if level == 0 || old.starts_with('\n') {
        return Ok(());
    }
    let code = without_margin_lines(target, new);
    let (is_one_line, new) = (filled(old).count() == 1, code.as_str());
    if is_one_line && starts_next_part(new, level) {
        return Ok(());
    }
    let starts_badly = blank(lead) && is_one_line && !second_line_fits(new, level);
    let level_matters = syntax == Syntax::Indented || (blank(lead) && syntax != Syntax::Braced);
    let strands_first = blank(lead) && moves_first_line_down(old, new);
    if starts_badly || strands_first || (level_matters && leaves_block(old, new, level)) {
        return Err(refusal(text, found));
    }
    Ok(())
}

/// The lines of a long string and those of a preprocessor stand where they do, whatever block they are in.
fn without_margin_lines(target: Target, new: &str) -> String {
    let literal: HashSet<&str> = long_strings::inner_lines(target, new).into_iter().collect();
    let is_directive = |line: &str| target.syntax == Syntax::Braced && line.starts_with('#') && !line.starts_with("#[");
    let lines =
        new.split('\n').enumerate().filter(|(at, line)| *at == 0 || !(literal.contains(line) || is_directive(line)));
    lines.map(|(_, line)| line).collect::<Vec<_>>().join("\n")
}

/// A second line that is indented, but less than the first, can only have the file's own indentation:
/// counted from the first line it would be deeper, with nothing that opens a block.
fn starts_next_part(new: &str, level: isize) -> bool {
    let mut lines = filled(new);
    let (Some(first), Some(second)) = (lines.next(), lines.next()) else { return false };
    let goes_on = opens(first) || first.trim_end().ends_with('\\') || is_item(first);
    let is_own_part = continues_block(second) || defines(second);
    !goes_on && is_own_part && (1..level).contains(&width(second)) && lines.all(|line| width(line) > 0)
}

/// Such a line would leave its indentation behind.
fn moves_first_line_down(old: &str, new: &str) -> bool {
    let first = old.split('\n').next().unwrap_or_default();
    let count_further = |side: &str| side.split('\n').skip(1).filter(|line| *line == first).count();
    !blank(first) && new.split('\n').next() != Some(first) && count_further(new) > count_further(old)
}

fn ends_inside_indentation(text: &str, found: &Range<usize>, old: &str) -> bool {
    let ends_with_indentation = old.rsplit_once('\n').is_some_and(|(_, last)| !last.is_empty() && blank(last));
    ends_with_indentation && cut(text, found.end..text.len()).starts_with([' ', '\t'])
}

/// After a quote with no indentation, further lines may be indented for the file, or from the first line on.
fn second_line_fits(new: &str, level: isize) -> bool {
    let mut lines = filled(new);
    let (Some(first), Some(second)) = (lines.next(), lines.next()) else { return true };
    // Two spaces are also what a line needs that goes on with a list's item.
    if level == 2 && width(second) == 2 && first.starts_with("- ") && !is_item(second) {
        return false;
    }
    match (opens(first), closes(second)) {
        (true, false) => width(second) > level,
        (false, true) => true,
        _ => width(second) >= level,
    }
}

/// Whether a new line falls left of `level`, the indentation that the quote's first line lacks, with no sign that
/// this is meant. Further quoted lines are such a sign, as they show the file's own indentation.
fn leaves_block(old: &str, new: &str, level: isize) -> bool {
    let (first, rest) = old.split_once('\n').unwrap_or((old, ""));
    let quoted: HashSet<&str> = filled(rest).collect();
    let quotes_margin = quoted.iter().any(|line| width(line) == 0);
    let further = new.split_once('\n').map_or("", |(_, further)| further);
    let mut to_the_left = filled(further).filter(|line| width(line) < level && !quoted.contains(line));
    to_the_left.any(|line| quoted.is_empty() || line.trim() == first.trim() || (width(line) == 0 && !quotes_margin))
}

/// `found` is where `old` stands in `text` but for whitespace, from its first to its last visible character.
pub(super) fn check_loose(text: &str, found: &Range<usize>, old: &str, new: &str, syntax: Syntax) -> Result<()> {
    let starts_line = blank(cut(text, line_start(text, found.start)..found.start));
    let real = filled(cut(text, whole_lines(text, found))).map(width);
    let mut levels: Vec<(isize, isize)> = filled(old).map(width).zip(real).collect();
    let is_flat = filled(old).all(|line| indent(line).is_empty());
    if is_flat && syntax == Syntax::Braced {
        // A line before a closing bracket is indented from that.
        let is_cut = starts_line && levels.first().is_some_and(|(_, real)| *real > 0) && !closes(old);
        return if is_cut { check_start(text, found, old, new) } else { Ok(()) };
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
