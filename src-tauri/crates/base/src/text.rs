//! Cutting text without splitting a character.

use std::borrow::Cow;

/// In a message, this starts what an editor has embedded after the user's words.
pub const FROM_EDITOR: &str = "\n\n<from_editor name=";

/// A message without what an editor has embedded, where an `@` is no mention.
pub fn own_words(message: &str) -> &str {
    message.split_once(FROM_EDITOR).map_or(message, |(words, _)| words)
}

/// The longest start of `text` that fits in `max_bytes`.
pub fn head(text: &str, max_bytes: usize) -> &str {
    text.split_at(text.floor_char_boundary(max_bytes)).0
}

/// The longest end of `text` that fits in `max_bytes`.
pub fn tail(text: &str, max_bytes: usize) -> &str {
    text.split_at(text.ceil_char_boundary(text.len().saturating_sub(max_bytes))).1
}

/// `text`, or its first `max_bytes` followed by an ellipsis.
pub fn clip(text: &str, max_bytes: usize) -> Cow<'_, str> {
    if text.len() <= max_bytes { text.into() } else { format!("{}…", head(text, max_bytes)).into() }
}

/// Whether `pattern` is all of `text`, where each `*` stands for any run of letters.
pub fn fits_wildcards(pattern: &str, text: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let Some(mut rest) = text.strip_prefix(start).and_then(|rest| rest.strip_suffix(end)) else { return false };
    for piece in middle.split('*') {
        let Some((_, after)) = rest.split_once(piece) else { return false };
        rest = after;
    }
    true
}
