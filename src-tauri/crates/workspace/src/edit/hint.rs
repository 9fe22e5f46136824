//! What to tell a model whose text is not in the file: the real lines that are most like it.

use std::collections::HashMap;
use std::ops::Range;

use belay_base::text::clip;
use belay_base::{Error, ErrorCode};

const MAX_QUOTED_LINES: usize = 30;
const MAX_LINE_BYTES: usize = 400;

pub(super) fn no_match(text: &str, old: &str) -> Error {
    let Some(lines) = nearest(text, old) else {
        return Error::new(ErrorCode::NoMatch, "has nothing like that text. Read it again, and quote it exactly");
    };
    let numbered = text.lines().enumerate().skip(lines.start).take(lines.len());
    let quoted: String = numbered.map(|(at, line)| format!("\n{}\t{}", at + 1, clip(line, MAX_LINE_BYTES))).collect();
    let message =
        format!("does not have that text. Quote it exactly, without line numbers\nThe nearest lines:{quoted}");
    Error::new(ErrorCode::NoMatch, message)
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

/// From 1.
pub(super) fn line_number(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count() + 1
}

/// The first line that is `wanted`, or else that starts with it. Lines before `from` come last.
pub(super) fn line_after(text: &str, from: usize, wanted: &str) -> Option<Range<usize>> {
    let mut end = 0;
    let lines = text.split_inclusive('\n').map(|line| {
        end += line.len();
        (line.trim(), end - line.len()..end)
    });
    let starting = lines.filter(|(line, _)| line.starts_with(wanted.trim()));
    starting.min_by_key(|(line, range)| (*line != wanted.trim(), range.end <= from)).map(|(_, range)| range)
}
