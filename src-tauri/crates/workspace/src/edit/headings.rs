//! The sections of a text that has headings in the place of indented blocks.

use std::collections::BTreeSet;

use super::lines::{blank, line_end, lines_from};
use super::syntax::Syntax;

const FENCES: [&str; 2] = ["```", "~~~"];
/// From the outermost.
const LATEX_LEVELS: [&str; 6] = ["part", "chapter", "section", "subsection", "subsubsection", "paragraph"];
const UNDERLINE_MARKS: &str = "=-~^\"'*+#";
const MIN_UNDERLINE: usize = 3;

#[derive(Clone, Copy)]
enum Heading {
    /// A lower number is further out.
    Level(usize),
    /// In reStructuredText, the order in which a text first uses each mark gives the levels.
    Underlined(char),
}

pub(super) fn is_heading(text: &str, start: usize, syntax: Syntax) -> bool {
    heading(text, start, syntax).is_some()
}

/// The end of the section whose heading is the line at `start`. None if that is no heading.
pub(super) fn section_end(text: &str, start: usize, syntax: Syntax) -> Option<usize> {
    let own = heading(text, start, syntax)?;
    let outer_marks = match own {
        Heading::Underlined(mark) => marks_up_to(text, mark),
        Heading::Level(_) => BTreeSet::new(),
    };
    let ends_section = |next| match (own, next) {
        (Heading::Level(own), Heading::Level(next)) => next <= own,
        (Heading::Underlined(own), Heading::Underlined(next)) => next == own || outer_marks.contains(&next),
        _ => true,
    };
    Some(first_heading(text, line_end(text, start), syntax, ends_section))
}

/// The start of the first heading from `from` on, or the end of the text.
pub(super) fn next_heading(text: &str, from: usize, syntax: Syntax) -> usize {
    first_heading(text, from, syntax, |_| true)
}

/// The mark with which the line at `start` is underlined.
pub(super) fn underline(text: &str, start: usize) -> Option<char> {
    let mut lines = lines_from(text, start).map(|(_, line)| line.trim_end());
    let (title, rule) = (lines.next()?, lines.next()?);
    let mark = rule.chars().next().filter(|mark| UNDERLINE_MARKS.contains(*mark))?;
    let is_rule = rule.len() >= MIN_UNDERLINE.min(title.len()) && rule.chars().all(|c| c == mark);
    let is_title = title.contains(char::is_alphanumeric) && !title.starts_with([' ', '\t', '-', '|']);
    (is_rule && is_title).then_some(mark)
}

/// The marks with which `text` underlines headings before it first uses `mark`.
fn marks_up_to(text: &str, mark: char) -> BTreeSet<char> {
    lines_from(text, 0).filter_map(|(at, _)| underline(text, at)).take_while(|used| *used != mark).collect()
}

fn first_heading(text: &str, from: usize, syntax: Syntax, is_wanted: impl Fn(Heading) -> bool) -> usize {
    let mut in_fence = false;
    for (at, line) in lines_from(text, from) {
        in_fence ^= syntax == Syntax::Markdown && FENCES.iter().any(|fence| line.trim_start().starts_with(fence));
        if !in_fence && !blank(line) && heading(text, at, syntax).is_some_and(&is_wanted) {
            return at;
        }
    }
    text.len()
}

fn heading(text: &str, start: usize, syntax: Syntax) -> Option<Heading> {
    let line = lines_from(text, start).next()?.1;
    let level = match syntax {
        Syntax::Braced | Syntax::Indented | Syntax::Sql => None,
        Syntax::Markdown => marks_before(line, '#').or_else(|| "=-".find(underline(text, start)?).map(|at| at + 1)),
        Syntax::Sectioned => line.starts_with('[').then_some(1),
        Syntax::Staged => line.split(' ').next()?.eq_ignore_ascii_case("from").then_some(1),
        Syntax::Unknown if is_name_in_brackets(line) => Some(1),
        Syntax::Unknown => match underline(text, start) {
            Some(mark) => return Some(Heading::Underlined(mark)),
            None => latex_level(line).or_else(|| marks_before(line, '=')),
        },
    };
    level.map(Heading::Level)
}

/// As in Markdown's `## Title` and AsciiDoc's `== Title`.
fn marks_before(line: &str, mark: char) -> Option<usize> {
    let title = line.trim_start_matches(mark);
    Some(line.len() - title.len()).filter(|count| *count > 0 && title.starts_with(' '))
}

/// A shell's test has a space after its bracket.
fn is_name_in_brackets(line: &str) -> bool {
    line.starts_with('[') && !line.trim_start_matches('[').starts_with(' ') && line.trim_end().ends_with(']')
}

fn latex_level(line: &str) -> Option<usize> {
    let command = line.trim_start().strip_prefix('\\')?.split(['{', '[', '*']).next()?;
    LATEX_LEVELS.iter().position(|name| *name == command)
}
