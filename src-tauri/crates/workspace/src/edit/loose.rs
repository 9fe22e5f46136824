//! Matching that forgives whitespace, typography and Unicode normal form, and nothing else.
//! Line breaks count; blank lines do not.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::exact::{occurrences, splits_word};
use super::lines::{blank, cut, filled, line_end, line_start};
use crate::forms::continues_letter;

/// Pairs that are one token when they touch, and two when they don't.
const OPERATORS: [&str; 28] = [
    "==", "!=", "<=", ">=", "++", "--", "&&", "||", "<<", ">>", "->", "=>", "+=", "-=", "*=", "/=", ":=", "::", "//",
    "/*", "**", "..", "*/", "|=", "&=", "^=", "%=", "??",
];
/// More than this many matches are never told apart.
const MAX_MATCHES: usize = 1_000;
/// How many of a quote's words are tried for the one that the text has least often.
const TRIED_WORDS: usize = 4;

/// The ranges of `text` that match `old`, each from its first to its last visible character.
pub(super) fn matches(text: &str, old: &str, whole_lines: bool) -> Vec<Range<usize>> {
    let (wanted, _) = skeleton(old);
    let mut found = Vec::new();
    for part in likely_parts(text, old) {
        if wanted.is_empty() || found.len() >= MAX_MATCHES {
            break;
        }
        let inside = matches_in(cut(text, part.clone()), old, &wanted, whole_lines);
        found.extend(inside.into_iter().map(|range| part.start + range.start..part.start + range.end));
    }
    found.retain(|range| !splits_word(text, range));
    found
}

/// The runs of lines around each occurrence of a rare word of `old`. Only those need a closer look.
fn likely_parts(text: &str, old: &str) -> Vec<Range<usize>> {
    let composed: String = old.nfc().collect();
    let mut words: Vec<&str> = composed.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').collect();
    words.sort_by_key(|word| std::cmp::Reverse(word.len()));
    let words = words.into_iter().filter(|word| !word.is_empty()).take(TRIED_WORDS);
    let Some(rarest) = words.min_by_key(|word| occurrences(text, word).take(MAX_MATCHES).count()) else {
        return Vec::from_iter(Some(0..text.len()));
    };
    let reach = filled(old).count();
    let mut parts: Vec<Range<usize>> = Vec::new();
    let mut looked_up_to = 0;
    for hit in occurrences(text, rarest) {
        if hit.start < looked_up_to {
            continue;
        }
        // One part serves for all hits in the next lines too.
        looked_up_to = lines_on(text, hit.start, reach);
        let part = lines_back(text, hit.start, reach)..lines_on(text, looked_up_to, reach);
        match parts.last_mut().filter(|last| last.end >= part.start) {
            Some(last) => last.end = part.end,
            None => parts.push(part),
        }
    }
    parts
}

/// The whole lines in which a match of `old` can lie that overlaps `range`.
pub(super) fn lines_around(text: &str, range: Range<usize>, old: &str) -> Range<usize> {
    let reach = filled(old).count();
    lines_back(text, range.start, reach)..lines_on(text, range.end, reach)
}

/// The end of the `count`th line from `offset` on that is not blank.
fn lines_on(text: &str, mut offset: usize, mut count: usize) -> usize {
    while count > 0 && offset < text.len() {
        let end = line_end(text, offset);
        count -= usize::from(!blank(cut(text, offset..end)));
        offset = end;
    }
    offset
}

fn lines_back(text: &str, offset: usize, mut count: usize) -> usize {
    let mut offset = line_start(text, offset);
    while count > 1 && offset > 0 {
        let start = line_start(text, offset - 1);
        count -= usize::from(!blank(cut(text, start..offset)));
        offset = start;
    }
    offset
}

/// `wanted` is the skeleton of `old`.
fn matches_in(text: &str, old: &str, wanted: &str, whole_lines: bool) -> Vec<Range<usize>> {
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
        // A gap has the origin of the character after it.
        let splits_letter =
            |at: usize| at > 0 && origins.get(at) == origins.get(at - 1) && plain.as_bytes()[at - 1] > b' ';
        !splits_letter(range.start)
            && !splits_letter(range.end)
            && apart(before, starts_line, &|c| wanted.starts_with(|first| join(c, first)))
            && apart(after, ends_line, &|c| wanted.ends_with(|last| join(last, c)))
    };
    let in_text = |range: Range<usize>| {
        let last = origins[range.end - 1] as usize;
        origins[range.start] as usize..last + letter_at(text, last).len()
    };
    occurrences(&plain, wanted).filter(stands_alone).take(MAX_MATCHES).map(in_text).collect()
}

/// The text with plain typography and only the whitespace that separates tokens or lines,
/// and for each of its bytes the offset that it came from.
fn skeleton(text: &str) -> (String, Vec<u32>) {
    let (mut plain, mut origins) = (String::new(), Vec::new());
    let mut gap = None;
    let mut next = 0;
    for (at, c) in text.char_indices() {
        if at < next {
            continue;
        }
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
        let letter = letter_at(text, at);
        next = at + letter.len();
        match c {
            '…' => plain.push_str("..."),
            _ if letter.len() == 1 => plain.push(c),
            _ => plain.extend(letter.nfd().map(plain_form)),
        }
        origins.resize(plain.len(), at as u32);
    }
    (plain, origins)
}

/// The character at `offset`, with its accents.
fn letter_at(text: &str, offset: usize) -> &str {
    let first_end = text.ceil_char_boundary(offset + 1);
    let rest = cut(text, first_end..text.len()).trim_start_matches(continues_letter);
    cut(text, offset..text.len() - rest.len())
}

pub(super) fn plain_form(c: char) -> char {
    match c {
        '‘' | '’' | '‚' | '‛' => '\'',
        '“' | '”' | '„' | '‟' => '"',
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        c => c,
    }
}

/// Whether these two would be parts of one token with nothing between them.
fn join(first: char, second: char) -> bool {
    let in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$' || continues_letter(c);
    let is_operator = || OPERATORS.iter().any(|operator| operator.chars().eq([first, second]));
    (in_word(first) && in_word(second))
        || (first.is_ascii_punctuation() && second.is_ascii_punctuation() && is_operator())
}
