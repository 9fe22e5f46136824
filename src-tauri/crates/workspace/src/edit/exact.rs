//! Finding text letter for letter, and telling whether it stands at the edges of words.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use crate::forms::continues_letter;

/// Every occurrence, overlapping ones too.
pub(super) fn occurrences<'a>(text: &'a str, part: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let finder = memchr::memmem::Finder::new(part);
    let mut from = 0;
    std::iter::from_fn(move || {
        let at = from + finder.find(text.as_bytes().get(from..)?)?;
        from = at + 1;
        Some(at..at + part.len())
    })
}

/// Whether `range` starts or ends inside a word, a number or an accented letter.
pub(super) fn splits_word(text: &str, range: &Range<usize>) -> bool {
    is_inside_word(text, range.start) || is_inside_word(text, range.end)
}

/// Whether `range` starts or ends at the hyphen of a name such as `background-color`. That may also be a minus,
/// so it is a reason to refuse a match, but none to prefer another.
pub(super) fn splits_compound(text: &str, range: &Range<usize>) -> bool {
    let bytes = text.as_bytes();
    let joins_letters = |from: Option<usize>| {
        let around = from.and_then(|from| bytes.get(from..from + 3));
        matches!(around, Some([left, b'-', right]) if left.is_ascii_alphabetic() && right.is_ascii_alphabetic())
    };
    joins_letters(range.start.checked_sub(2)) || joins_letters(range.end.checked_sub(1))
}

fn is_inside_word(text: &str, offset: usize) -> bool {
    let Some((before, after)) = text.split_at_checked(offset) else { return true };
    let (mut before, mut after) = (before.chars().rev(), after.chars());
    let (Some(last), Some(next)) = (before.next(), after.next()) else { return false };
    let is_digit = |c: Option<char>| c.is_some_and(|c| c.is_ascii_digit());
    match (last, next) {
        _ if continues_letter(next) => true,
        ('0'..='9', '.') => is_digit(after.next()),
        ('.', '0'..='9') => is_digit(before.next()),
        // The letter of an escape such as `\n` is no part of the word after it.
        ('n' | 'r' | 't', _) if before.next() == Some('\\') => false,
        _ => is_in_word(last) && is_in_word(next),
    }
}

/// Chinese, Japanese, Thai and their like put no gap between words, so any character may be at an edge.
fn is_in_word(c: char) -> bool {
    let has_no_gaps = matches!(c, '\u{0E00}'..='\u{11FF}' | '\u{1780}'..='\u{17FF}' | '\u{2E80}'..);
    c == '_' || c == '$' || (!has_no_gaps && (c.is_alphanumeric() || is_combining_mark(c)))
}
