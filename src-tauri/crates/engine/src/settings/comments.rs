//! A value that is replaced or removed would take its comments along. This puts them back.

use std::collections::HashMap;

use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, parse_to_ast};
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// `after`, with each comment that only `before` has, where it stood among what is left.
pub(super) fn with_all_of(before: &str, after: &str) -> String {
    let (_, old) = tokens(before);
    let (starts, new) = tokens(after);
    let mut lost = HashMap::<&str, isize>::new();
    for (comments, count) in [(&old, 1), (&new, -1)] {
        comments.iter().filter(|token| is_comment(token)).for_each(|it| *lost.entry(it).or_default() += count);
    }
    let line_end = if before.contains("\r\n") { "\r\n" } else { "\n" };
    let mut places = Vec::new();
    for change in capture_diff_slices(Algorithm::Myers, &old, &new) {
        for token in change.old_range().filter(|_| change.tag() != DiffTag::Equal).map(|at| old[at]) {
            if let Some(count @ 1..) = lost.get_mut(token) {
                *count -= 1;
                places.push((starts.get(change.new_range().end).copied().unwrap_or(after.len()), token));
            }
        }
    }
    let mut text = after.to_owned();
    for (next_token, comment) in places.into_iter().rev() {
        let (at, indentation) = line_of(after, &starts, next_token);
        let starts_line = at == 0 || after.as_bytes().get(at - 1) == Some(&b'\n');
        let lead = if starts_line { "" } else { line_end };
        text.insert_str(at, &format!("{lead}{indentation}{comment}{line_end}"));
    }
    text
}

/// Where a line can go in before the token at `offset`, and that token's indentation.
fn line_of<'a>(text: &'a str, starts: &[usize], offset: usize) -> (usize, &'a str) {
    let head = text.split_at(offset).0;
    let line = head.rsplit('\n').next().unwrap_or_default();
    let (indentation, _) = line.split_at(line.len() - line.trim_start_matches([' ', '\t']).len());
    let line_start = offset - line.len();
    // The line may begin inside a comment of several lines.
    let can_go_above = starts.binary_search(&(line_start + indentation.len())).is_ok() || line.is_empty();
    (if can_go_above { line_start } else { offset }, indentation)
}

/// The start and the text of each token, comments included.
fn tokens(text: &str) -> (Vec<usize>, Vec<&str>) {
    let collect = CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
    let found = parse_to_ast(text, &collect, &ParseOptions::default()).ok().and_then(|parsed| parsed.tokens);
    let ranges = found.into_iter().flatten().map(|token| token.range);
    ranges.filter_map(|range| Some((range.start, text.get(range.start..range.end)?.trim_end()))).unzip()
}

fn is_comment(token: &str) -> bool {
    token.starts_with('/')
}
