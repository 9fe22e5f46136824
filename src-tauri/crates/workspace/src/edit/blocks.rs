//! How far a function, class, key or heading reaches, judged by indentation and by headings.

use super::lines::{blank, closes, filled, line_end, lines_from, width};
use super::syntax::Syntax;

/// Marks that open and close a text of several lines, whose own indentation says nothing.
const LONG_QUOTES: [&str; 3] = ["\"\"\"", "'''", "`"];
const DEFINING_WORDS: [&str; 5] = ["class", "def", "fn", "func", "function"];
const MODIFIERS: [&str; 4] = ["async", "export", "pub", "pub(crate)"];
const FENCES: [&str; 2] = ["```", "~~~"];

/// The end of the block that the line at `start` opens, with the blank lines after it. None if it opens none.
pub(super) fn block_end(text: &str, start: usize, syntax: Syntax) -> Option<usize> {
    let (_, head) = lines_from(text, start).next()?;
    let body = line_end(text, start);
    if let Some(level) = heading_level(head, syntax) {
        return Some(section_end(text, body, level, syntax));
    }
    let first = filled(text.get(body..)?).next()?;
    let has_body = width(first) > width(head) || (width(first) == width(head) && goes_on(head, first, syntax));
    has_body.then(|| indented_end(text, body, head, syntax))
}

/// For a function or class that is all on the line at `start`: its end, with the blank lines after it.
pub(super) fn one_line_definition_end(text: &str, start: usize, syntax: Syntax) -> Option<usize> {
    let (_, line) = lines_from(text, start).next()?;
    let word = line.split_whitespace().find(|word| !MODIFIERS.contains(word))?;
    (syntax.is_code() && DEFINING_WORDS.contains(&word)).then(|| end_of_blanks(text, start + line.len()))
}

/// The end of the block that holds the line at `start`.
pub(super) fn enclosing_end(text: &str, start: usize, syntax: Syntax) -> usize {
    if matches!(syntax, Syntax::Markdown | Syntax::Sectioned) {
        return section_end(text, line_end(text, start), usize::MAX, syntax);
    }
    let mut lines = lines_from(text, start);
    let own = lines.next().map_or(0, |(_, line)| width(line));
    lines.find(|(_, line)| !blank(line) && width(line) < own).map_or(text.len(), |(at, _)| at)
}

pub(super) fn heading_level(line: &str, syntax: Syntax) -> Option<usize> {
    let hashes = line.len() - line.trim_start_matches('#').len();
    match syntax {
        Syntax::Markdown if hashes > 0 && line.trim_start_matches('#').starts_with(' ') => Some(hashes),
        Syntax::Sectioned if line.starts_with('[') => Some(1),
        _ => None,
    }
}

fn section_end(text: &str, body: usize, level: usize, syntax: Syntax) -> usize {
    let mut in_fence = false;
    for (at, line) in lines_from(text, body) {
        in_fence ^= FENCES.iter().any(|fence| line.trim_start().starts_with(fence));
        if !in_fence && heading_level(line, syntax).is_some_and(|next| next <= level) {
            return at;
        }
    }
    text.len()
}

fn indented_end(text: &str, body: usize, head: &str, syntax: Syntax) -> usize {
    let mut open_quote = None;
    for (at, line) in lines_from(text, body) {
        let is_inside = blank(line) || width(line) > width(head) || is_aside(line, syntax);
        let is_continuation = width(line) == width(head) && goes_on(head, line, syntax);
        if open_quote.is_none() && !is_inside && !is_continuation {
            return at;
        }
        let toggles = |quote: &&str| line.matches(quote).count() % 2 == 1;
        open_quote = match open_quote {
            Some(quote) => Some(quote).filter(|quote| !toggles(quote)),
            // A backtick in a comment or a sentence may have no partner.
            None => LONG_QUOTES.into_iter().find(toggles).filter(|quote| *quote != "`" || line.ends_with("`\n")),
        };
        if open_quote.is_none() && is_continuation && is_last_of_block(line) {
            return end_of_blanks(text, at + line.len());
        }
    }
    text.len()
}

/// Whether `line`, which is indented as `head` is, still belongs to it.
fn goes_on(head: &str, line: &str, syntax: Syntax) -> bool {
    let line = line.trim();
    let is_list_of_key =
        head.trim_end().ends_with(':') && line.starts_with("- ") && !head.trim_start().starts_with('-');
    let is_label = syntax == Syntax::Braced && line.ends_with(':') && !head.trim_end().ends_with(':');
    closes(line) || line == "{" || line == "where" || is_list_of_key || is_label
}

fn is_last_of_block(line: &str) -> bool {
    closes(line) && line.trim().chars().all(|c| "})];,".contains(c)) && line.contains('}')
}

/// Comments and preprocessor lines often start at the margin, whatever block they are in.
fn is_aside(line: &str, syntax: Syntax) -> bool {
    syntax.is_code() && (line.starts_with("//") || (line.starts_with('#') && !line.starts_with("#[")))
}

fn end_of_blanks(text: &str, from: usize) -> usize {
    lines_from(text, from).find(|(_, line)| !blank(line)).map_or(text.len(), |(at, _)| at)
}
