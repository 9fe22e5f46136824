//! Carries an edit over to text that matched loosely: lines that it keeps stay as the file has them,
//! and new lines are indented as the file is.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::carry;
use super::lines::{TAB_WIDTH, blank, cut, filled, indent, line_end, width};
use crate::text::Splice;

/// In lines.
const MAX_LOOK_BACK: usize = 200;

/// `found` is the part of `text` that matches `old`, from its first to its last visible character.
pub(super) fn fit(text: &str, found: Range<usize>, old: &str, new: &str) -> Splice {
    let (old, new) = (Block::of(old), Block::of(new));
    let (before, after) = (text.split_at(found.start).0, text.split_at(found.end).1);
    let line_start = before.rfind('\n').map_or(0, |at| at + 1);
    let starts_line = before.split_at(line_start).1.trim().is_empty();
    let rest_of_line = after.split('\n').next().filter(|rest| rest.trim().is_empty()).unwrap_or_default();
    let mut range = if starts_line { line_start } else { found.start }..found.end + rest_of_line.len();

    let real: Vec<_> = text.get(range.clone()).unwrap_or_default().split('\n').collect();
    let (mut ahead, mut behind) = (new.ahead - old.ahead, new.behind - old.behind);
    let steps = Steps::around(text, line_start..range.end);
    let mut body = merge(&old.lines, &new.lines, &real, starts_line, ahead > 0, steps);
    let ends_line = after.len() == rest_of_line.len() || after.split_at(rest_of_line.len()).1.starts_with('\n');
    if !ends_line && let Some(last) = old.lines.last() {
        // The file's own gap after the match stays.
        body.truncate(body.strip_suffix(carry::trail(last)).unwrap_or(&body).len());
    }
    if new.lines.is_empty() {
        (ahead, behind) = (0, ahead + behind);
    }
    // The file may lack a blank line that the edit removes. The break between two lines must not go in its place.
    let keeps_break = new.behind > 0 && !(new.lines.is_empty() && starts_line);
    while behind < 0
        && let Some(rest) = after_break(text.split_at(range.end).1)
        && (!keeps_break || after_break(rest).is_some())
    {
        (range.end, behind) = (text.len() - rest.len(), behind + 1);
    }
    while ahead < 0
        && let Some(rest) = before_break(text.split_at(range.start).0)
        && (new.ahead == 0 || before_break(rest).is_some())
    {
        (range.start, ahead) = (rest.len(), ahead + 1);
    }
    let breaks = |count: isize| "\n".repeat(count.max(0).unsigned_abs());
    Splice { range, text: format!("{}{body}{}", breaks(ahead), breaks(behind)) }
}

fn after_break(text: &str) -> Option<&str> {
    text.trim_start_matches([' ', '\t']).strip_prefix('\n')
}

fn before_break(text: &str) -> Option<&str> {
    text.trim_end_matches([' ', '\t']).strip_suffix('\n')
}

/// The width of one level, as the lines beside a match show it.
#[derive(Clone, Copy)]
struct Steps {
    /// Into the block that the match is in.
    above: Option<isize>,
    /// Into the block that its last line opens.
    below: Option<isize>,
}

impl Steps {
    fn around(text: &str, lines: Range<usize>) -> Self {
        let own = cut(text, lines.clone());
        let [first, last] = [filled(own).next(), filled(own).next_back()].map(|line| line.map_or(0, width));
        let outer = filled(cut(text, 0..lines.start)).rev().take(MAX_LOOK_BACK).map(width).find(|outer| *outer < first);
        let next = filled(cut(text, line_end(text, lines.end)..text.len())).next().map(width);
        Self { above: outer.map(|outer| first - outer), below: next.map(|next| next - last).filter(|step| *step > 0) }
    }
}

/// A text's lines from the first to the last that is not blank, and how many line breaks lie around them.
struct Block<'a> {
    ahead: isize,
    lines: Vec<&'a str>,
    behind: isize,
}

impl<'a> Block<'a> {
    fn of(text: &'a str) -> Self {
        let all: Vec<_> = text.split('\n').collect();
        let Some((first, last)) =
            all.iter().position(|line| !blank(line)).zip(all.iter().rposition(|line| !blank(line)))
        else {
            return Self { ahead: 0, lines: Vec::new(), behind: all.len() as isize - 1 };
        };
        Self { ahead: first as isize, lines: all[first..=last].to_vec(), behind: (all.len() - 1 - last) as isize }
    }
}

/// With `after_break`, the edit puts a line break before the first new line.
fn merge(old: &[&str], new: &[&str], real: &[&str], starts_line: bool, after_break: bool, steps: Steps) -> String {
    let owned = pair(old, real);
    let own_line = |at: usize| owned[at].last().copied().unwrap_or_default();
    // A first line that is quoted without its indentation says nothing about the others'.
    let is_shifted_alike = |at: usize| blank(old[at]) || width(own_line(at)) - width(old[at]) == width(own_line(0));
    let lacks_indentation = old.first().is_some_and(|first| indent(first).is_empty());
    let bare_first = !starts_line || (lacks_indentation && !(1..old.len()).all(is_shifted_alike));
    let anchors = (usize::from(bare_first && old.len() > 1)..old.len()).filter(|at| !blank(old[*at]));
    let anchors: Vec<_> = anchors.map(|at| (at, width(old[at]), indent(own_line(at)))).collect();
    let indenter = Indenter::new(anchors, old.iter().chain(new), steps);

    let mut lines: Vec<String> = Vec::new();
    let mut blanks_written = 0;
    for op in capture_diff_slices(Algorithm::Myers, old, new) {
        let replaced = &owned[op.old_range()];
        match (op.tag(), owned.get(op.old_range().start).and_then(|lines| lines.split_last())) {
            (DiffTag::Equal, _) => {
                lines.extend(replaced.concat().into_iter().skip(std::mem::take(&mut blanks_written)).map(Into::into))
            }
            (DiffTag::Insert, Some((_, unquoted_blanks))) if leads_into_next(new[op.new_range().end - 1]) => {
                blanks_written = unquoted_blanks.len();
                lines.extend(unquoted_blanks.iter().map(|&line| line.into()))
            }
            (DiffTag::Replace, Some((_, unquoted_blanks))) => {
                lines.extend(unquoted_blanks.iter().map(|&line| line.into()))
            }
            _ => {}
        }
        for (nth, at) in op.new_range().enumerate().filter(|_| op.tag() != DiffTag::Equal) {
            let near = op.old_range().start + nth.min(replaced.len().saturating_sub(1));
            let lead = match new[at] {
                line if blank(line) => String::new(),
                line if at == 0 && ((!starts_line && !after_break) || indent(line) == indent(old[0])) => {
                    indent(own_line(0)).into()
                }
                line => indenter.indent(width(line), near),
            };
            let (quoted, own) =
                if replaced.len() == op.new_range().len() { (old[near], own_line(near)) } else { ("", "") };
            lines.push(lead + &carry::line(quoted, new[at], own));
        }
    }
    lines.join("\n")
}

/// A decorator, an attribute or a comment, which a blank line must not part from the line below.
fn leads_into_next(line: &str) -> bool {
    ["@", "#", "//", "/*", "*/"].iter().any(|start| line.trim_start().starts_with(start))
}

/// For each quoted line, the file's lines that it stands for: itself, after any blank lines that were not quoted.
/// A quoted blank line that the file lacks stands for none.
fn pair<'a>(old: &[&str], mut real: &'a [&'a str]) -> Vec<&'a [&'a str]> {
    let mut take = |line: &&str| {
        let blanks = real.iter().take_while(|line| blank(line)).count();
        let (taken, rest) = real.split_at(if blank(line) { blanks.min(1) } else { (blanks + 1).min(real.len()) });
        real = rest;
        taken
    };
    old.iter().map(&mut take).collect()
}

struct Indenter<'a> {
    /// Each quoted line's position and width, with the indentation that the file has there.
    anchors: Vec<(usize, isize, &'a str)>,
    /// The width of one level in the edit.
    quoted_step: isize,
    /// And in the file.
    real_step: isize,
    tabs: bool,
}

impl<'a> Indenter<'a> {
    fn new<'b>(anchors: Vec<(usize, isize, &'a str)>, quoted: impl Iterator<Item = &'b &'b str>, steps: Steps) -> Self {
        let smallest_step = |mut widths: Vec<isize>| {
            widths.sort_unstable();
            widths.windows(2).map(|pair| pair[1] - pair[0]).filter(|step| *step > 1).min()
        };
        let quoted: Vec<_> = quoted.filter(|line| !blank(line)).collect();
        let tabs = match anchors.iter().find(|(_, _, real)| !real.is_empty()) {
            Some((_, _, real)) => real.starts_with('\t'),
            None => quoted.iter().any(|line| line.starts_with('\t')),
        };
        let seen = smallest_step(anchors.iter().map(|(_, quoted, _)| *quoted).collect())
            .zip(smallest_step(anchors.iter().map(|(_, _, real)| width(real)).collect()));
        let guessed = smallest_step(quoted.iter().map(|line| width(line)).collect()).unwrap_or(TAB_WIDTH);
        let quotes_tabs = quoted.iter().any(|line| line.starts_with('\t'));
        let own_step = steps.below.or(steps.above.filter(|_| quotes_tabs)).unwrap_or(guessed);
        let (quoted_step, real_step) = seen.unwrap_or((guessed, if tabs { TAB_WIDTH } else { own_step }));
        Self { anchors, quoted_step, real_step, tabs }
    }

    /// What a line that the edit indents by `wanted` gets, near the quoted line `near`.
    fn indent(&self, wanted: isize, near: usize) -> String {
        let closest = self.anchors.iter().min_by_key(|(at, quoted, _)| ((wanted - quoted).abs(), at.abs_diff(near)));
        let (quoted, real) = closest.map_or((0, ""), |(_, quoted, real)| (*quoted, *real));
        if quoted == wanted {
            return real.into();
        }
        let (levels, rest) = ((wanted - quoted) / self.quoted_step, (wanted - quoted) % self.quoted_step);
        let total = (width(real) + levels * self.real_step + rest).max(0);
        let tabs = if self.tabs { total / TAB_WIDTH } else { 0 };
        "\t".repeat(tabs.unsigned_abs()) + &" ".repeat((total - tabs * TAB_WIDTH).unsigned_abs())
    }
}
