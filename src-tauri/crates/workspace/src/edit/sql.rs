//! How far an SQL statement reaches, which is seldom told by its indentation.

use super::lines::{cut, line_end, lines_from};

/// A line that starts with one of these starts a statement, whether or not the one before has its `;`.
const STATEMENT_STARTS: [&str; 4] = ["alter", "create", "drop", "go"];
/// What has statements of its own, so that its first `;` does not end it.
const ROUTINES: [&str; 5] = ["function", "package", "proc", "procedure", "trigger"];

/// The end of the statement that the line at `start` is in, or that it is a comment on.
pub(super) fn statement_end(text: &str, start: usize) -> usize {
    let mut lines = lines_from(text, start).filter(|(_, line)| !code(line).is_empty()).peekable();
    let Some(&(first, _)) = lines.peek() else { return text.len() };
    let head = code(cut(text, first..line_end(text, first)));
    let is_routine = head.split_whitespace().any(|word| is_among(&ROUTINES, word));
    for (at, line) in lines {
        let first_word = line.split(char::is_whitespace).next().unwrap_or_default();
        if at > first && is_among(&STATEMENT_STARTS, first_word) {
            return at;
        }
        if !is_routine && code(line).ends_with(';') {
            return at + line.len();
        }
    }
    text.len()
}

/// Without its comment.
fn code(line: &str) -> &str {
    line.split("--").next().unwrap_or_default().trim()
}

fn is_among(words: &[&str], word: &str) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}
