//! Spaces that separate no tokens in a programming language, but do in a command, a path or a selector.

use std::ops::Range;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use super::lines::{cut, line_start};
use super::syntax::{Syntax, has_extension, is_makefile};

const COMMANDS: &str = "bash bat cmd fish ksh ps1 sh zsh";
const STYLE_SHEETS: &str = "css less sass scss";
/// Parts of paths, options, variables and selectors.
const WORD_MARKS: &str = "/\\.-*~$#";
const SEPARATORS: &str = ",=:()[]{}";
/// How far before a match the start of a string is looked for.
const MAX_LEAD_BYTES: usize = 1_000;

/// A character that is not whitespace.
#[derive(Clone, Copy)]
struct Visible {
    character: char,
    follows_gap: bool,
    starts_line: bool,
}

/// Whether `quoted`, which loosely matches `found` in `text`, also means the same in the file at `path`.
pub(super) fn means_the_same(text: &str, found: &Range<usize>, quoted: &str, path: &Path) -> bool {
    let lead_start = line_start(text, found.start).max(found.start.saturating_sub(MAX_LEAD_BYTES));
    let lead = cut(text, text.floor_char_boundary(lead_start)..found.start);
    let mut open_quote = lead.chars().fold(None, quote_after);
    let real = visible(cut(text, found.clone()));
    for (pair, as_quoted) in real.windows(2).zip(visible(quoted).into_iter().skip(1)) {
        let (before, after) = (pair[0], pair[1]);
        open_quote = if after.starts_line { None } else { quote_after(open_quote, before.character) };
        let differs = after.follows_gap != as_quoted.follows_gap;
        if differs && matters(before.character, after.character, open_quote.is_some(), path) {
            return false;
        }
    }
    true
}

fn matters(before: char, after: char, is_in_string: bool, path: &Path) -> bool {
    let syntax = Syntax::of(path);
    if has_extension(path, COMMANDS) || syntax == Syntax::Staged || is_makefile(path) {
        return true;
    }
    if has_extension(path, STYLE_SHEETS) {
        return !"{};,:>(".contains(before) && !"{};,>)!".contains(after);
    }
    let is_program = matches!(syntax, Syntax::Braced | Syntax::Indented) && !has_extension(path, "yaml yml");
    if is_program && !is_in_string {
        return false;
    }
    // Any other text may hold a command.
    let touches = |marks: &str| marks.contains(before) || marks.contains(after);
    touches(WORD_MARKS) && !touches(SEPARATORS)
}

/// The mark of the string that is open after `character`.
fn quote_after(open_quote: Option<char>, character: char) -> Option<char> {
    match open_quote {
        Some(mark) => (mark != character).then_some(mark),
        None => matches!(character, '"' | '\'' | '`').then_some(character),
    }
}

fn visible(text: &str) -> Vec<Visible> {
    let mut found = Vec::new();
    let (mut follows_gap, mut starts_line) = (false, false);
    for character in text.replace('…', "...").nfd() {
        if character.is_whitespace() {
            follows_gap = true;
            starts_line |= character == '\n';
        } else {
            found.push(Visible { character, follows_gap, starts_line });
            (follows_gap, starts_line) = (false, false);
        }
    }
    found
}
