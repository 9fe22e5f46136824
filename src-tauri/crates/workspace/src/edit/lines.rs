//! Lines, and where they lie in a text.

use std::ops::Range;

pub(super) const TAB_WIDTH: isize = 4;

pub(super) fn blank(line: &str) -> bool {
    line.trim().is_empty()
}

pub(super) fn indent(line: &str) -> &str {
    line.strip_suffix(line.trim_start()).unwrap_or_default()
}

/// Of a line's indentation.
pub(super) fn width(line: &str) -> isize {
    indent(line).chars().map(|c| if c == '\t' { TAB_WIDTH } else { 1 }).sum()
}

/// The lines that are not blank.
pub(super) fn filled(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split('\n').filter(|line| !blank(line))
}

pub(super) fn cut(text: &str, range: Range<usize>) -> &str {
    text.get(range).unwrap_or_default()
}

pub(super) fn count_breaks(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

/// From 1.
pub(super) fn line_number(text: &str, offset: usize) -> usize {
    count_breaks(cut(text, 0..text.floor_char_boundary(offset))) + 1
}

pub(super) fn line_start(text: &str, offset: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..offset]).map_or(0, |at| at + 1)
}

/// Where the line after that of `offset` starts.
pub(super) fn line_end(text: &str, offset: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[offset..]).map_or(text.len(), |at| offset + at + 1)
}

/// The whole lines that `range` touches.
pub(super) fn whole_lines(text: &str, range: &Range<usize>) -> Range<usize> {
    line_start(text, range.start)..line_end(text, range.end.saturating_sub(1).max(range.start))
}

/// Each line from `offset` on, with its end and the offset of its start.
pub(super) fn lines_from(text: &str, mut offset: usize) -> impl Iterator<Item = (usize, &str)> {
    cut(text, offset..text.len()).split_inclusive('\n').map(move |line| {
        offset += line.len();
        (offset - line.len(), line)
    })
}

/// Whether the line after this one is expected to be indented further.
pub(super) fn opens(line: &str) -> bool {
    let code = line.split(" #").next().and_then(|code| code.split(" //").next()).unwrap_or_default();
    code.trim_end().ends_with([':', '{', '(', '['])
}

pub(super) fn closes(line: &str) -> bool {
    line.trim_start().starts_with(['}', ')', ']'])
}
