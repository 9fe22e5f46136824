//! Matching that forgives whitespace and typography, and nothing else. Line breaks count; blank lines do not.

use std::ops::Range;

use super::matching::occurrences;

/// Pairs that are one token when they touch, and two when they don't.
const OPERATORS: [&str; 28] = [
    "==", "!=", "<=", ">=", "++", "--", "&&", "||", "<<", ">>", "->", "=>", "+=", "-=", "*=", "/=", ":=", "::", "//",
    "/*", "**", "..", "*/", "|=", "&=", "^=", "%=", "??",
];
/// More than this many matches are never told apart.
const MAX_MATCHES: usize = 1_000;

/// The ranges of `text` that match `old`, each from its first to its last visible character.
pub(super) fn matches(text: &str, old: &str, whole_lines: bool) -> Vec<Range<usize>> {
    let (wanted, _) = skeleton(old);
    if wanted.is_empty() {
        return Vec::new();
    }
    let lead = old.strip_suffix(old.trim_start()).unwrap_or_default();
    let starts_line = whole_lines || lead.len() > 1 || lead.contains(['\n', '\t']);
    let ends_line = whole_lines || old.strip_prefix(old.trim_end()).is_some_and(|trail| trail.contains('\n'));
    let (plain, origins) = skeleton(text);
    let stands_alone = |range: &Range<usize>| {
        let before = plain.get(..range.start).and_then(|before| before.chars().next_back());
        let after = plain.get(range.end..).and_then(|after| after.chars().next());
        let apart = |outside: Option<char>, line_edge: bool, joins: &dyn Fn(char) -> bool| {
            outside.is_none_or(|c| c == '\n' || !(line_edge || joins(c)))
        };
        apart(before, starts_line, &|c| wanted.starts_with(|first| join(c, first)))
            && apart(after, ends_line, &|c| wanted.ends_with(|last| join(last, c)))
    };
    let in_text = |range: Range<usize>| {
        let last = origins[range.end - 1] as usize;
        origins[range.start] as usize..text.ceil_char_boundary(last + 1)
    };
    occurrences(&plain, &wanted).filter(stands_alone).take(MAX_MATCHES).map(in_text).collect()
}

/// The text with plain typography and only the whitespace that separates tokens or lines,
/// and for each of its bytes the offset that it came from.
fn skeleton(text: &str) -> (String, Vec<u32>) {
    let (mut plain, mut origins) = (String::new(), Vec::new());
    let mut gap = None;
    for (at, c) in text.char_indices() {
        if c.is_whitespace() {
            gap = Some(if c == '\n' { c } else { gap.unwrap_or(' ') });
            continue;
        }
        let c = plain_form(c);
        if let Some((gap, last)) = gap.take().zip(plain.chars().next_back())
            && (gap == '\n' || join(last, c))
        {
            plain.push(gap);
        }
        match c {
            '…' => plain.push_str("..."),
            c => plain.push(c),
        }
        origins.resize(plain.len(), at as u32);
    }
    (plain, origins)
}

fn plain_form(c: char) -> char {
    match c {
        '‘' | '’' | '‚' | '‛' => '\'',
        '“' | '”' | '„' | '‟' => '"',
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        c => c,
    }
}

/// Whether these two would be parts of one token with nothing between them.
fn join(first: char, second: char) -> bool {
    let in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    (in_word(first) && in_word(second)) || OPERATORS.iter().any(|operator| operator.chars().eq([first, second]))
}
