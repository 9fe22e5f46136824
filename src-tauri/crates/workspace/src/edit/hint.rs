//! What to tell a model whose edit has no certain place: why, and the real lines that are nearest.

use std::collections::HashMap;
use std::ops::Range;

use belay_base::text::clip;
use belay_base::{Error, ErrorCode};

use super::lines::{count_breaks, cut, line_number};

pub(super) const NAMED_LINES: usize = 10;
const MAX_QUOTED_LINES: usize = 30;
const MAX_LINE_BYTES: usize = 400;

pub(super) fn no_match(text: &str, old: &str) -> Error {
    let Some(lines) = nearest(text, old) else {
        return Error::new(ErrorCode::NoMatch, "has nothing like that text. Read it again, and quote it exactly");
    };
    let message = format!("does not have that text. Quote it exactly, without line numbers\n{}", quoted(text, lines));
    Error::new(ErrorCode::NoMatch, message)
}

pub(super) fn no_anchor(text: &str, anchor: &str) -> Error {
    let first_line = clip(anchor.trim().lines().next().unwrap_or_default(), MAX_LINE_BYTES);
    let lines = nearest(text, anchor).map(|lines| quoted(text, lines)).unwrap_or_default();
    let message = format!("does not have `{first_line}` where the patch names it. Quote that line exactly\n{lines}");
    Error::new(ErrorCode::NoMatch, message)
}

pub(super) fn inside_word(text: &str, found: &Range<usize>) -> Error {
    let cause = "has that text only as a part of a longer word or number. Quote whole words";
    Error::new(ErrorCode::NoMatch, format!("{cause}\n{}", real_lines(text, found)))
}

/// `but` says which of the hunk's hints does not agree.
pub(super) fn elsewhere(text: &str, found: &Range<usize>, but: &str) -> Error {
    let line = line_number(text, found.start);
    let advice = "Correct the hunk's lines or its place";
    let message = format!("has the hunk's text at line {line}, but {but}. {advice}\n{}", real_lines(text, found));
    Error::new(ErrorCode::NoMatch, message)
}

/// The hunk's lines are at `exact`, and its other hints point to `alike`.
pub(super) fn other_whitespace(text: &str, exact: &Range<usize>, alike: &Range<usize>) -> Error {
    let message = format!(
        "has the hunk's text at line {}, and with other whitespace in the place that the patch names. \
         Quote the lines that you mean exactly\n{}",
        line_number(text, exact.start),
        real_lines(text, alike)
    );
    Error::new(ErrorCode::AmbiguousMatch, message)
}

pub(super) fn ambiguous(text: &str, found: &[Range<usize>], advice: &str) -> Error {
    let lines = line_numbers(text, found);
    let message =
        format!("has that text more than once, at lines {lines}. Quote more of the lines around it, or {advice}");
    Error::new(ErrorCode::AmbiguousMatch, message)
}

pub(super) fn left_in_words(text: &str, found: &[Range<usize>]) -> String {
    format!("The text was left where it is a part of a longer word, at lines {}.", line_numbers(text, found))
}

/// The lines of `found`, and one on either side.
pub(super) fn real_lines(text: &str, found: &Range<usize>) -> String {
    let first = line_number(text, found.start) - 1;
    let count = (count_breaks(cut(text, found.clone()).trim_end()) + 1).min(MAX_QUOTED_LINES);
    quoted(text, first.saturating_sub(1)..first + count + 1)
}

fn line_numbers(text: &str, found: &[Range<usize>]) -> String {
    let named = found.iter().take(NAMED_LINES);
    let mut lines: Vec<_> = named.map(|range| line_number(text, range.start).to_string()).collect();
    lines.dedup();
    lines.extend((found.len() > NAMED_LINES).then(|| "more".into()));
    lines.join(", ")
}

fn quoted(text: &str, lines: Range<usize>) -> String {
    let numbered = text.lines().enumerate().skip(lines.start).take(lines.len());
    let quoted: String = numbered.map(|(at, line)| format!("\n{}\t{}", at + 1, clip(line, MAX_LINE_BYTES))).collect();
    format!("The nearest lines:{quoted}")
}

/// The run of lines that shares the most with `old`, where a word counts for more the rarer it is.
fn nearest(text: &str, old: &str) -> Option<Range<usize>> {
    let mut counts: HashMap<_, u32> = words(old).map(|word| (word, 0)).collect();
    for word in words(text) {
        counts.entry(word).and_modify(|count| *count += 1);
    }
    let score = |line| words(line).filter_map(|word| Some(1.0 / f64::from(*counts.get(word)?))).sum::<f64>();
    let scores: Vec<_> = text.lines().map(score).collect();
    let length = old.trim().lines().count().clamp(1, MAX_QUOTED_LINES).min(scores.len().max(1));
    let sums = scores.windows(length).map(|run| run.iter().sum::<f64>()).enumerate();
    let (start, _) = sums.rev().filter(|(_, sum)| *sum > 0.0).max_by(|one, other| one.1.total_cmp(&other.1))?;
    Some(start.saturating_sub(1)..start + length + 1)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}
