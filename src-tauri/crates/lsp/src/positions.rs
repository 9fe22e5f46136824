//! The protocol's places in a text: a line, and UTF-16 units within it, each from 0.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use url::Url;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Position {
    pub line: usize,
    pub character: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub(crate) struct Range {
    pub start: Position,
    pub end: Position,
}

/// Each with its offset, and without its end.
pub(crate) struct Lines<'a>(Vec<(usize, &'a str)>);

/// A file's text as its server gets it: with LF at each line's end, as edits have it.
pub(crate) fn as_shown(text: &str) -> String {
    let lines = if text.contains('\n') { text.replace("\r\n", "\n") } else { text.replace('\r', "\n") };
    without_odd_breaks(&lines)
}

/// Servers disagree on whether these end a line, so each becomes a space of the same length.
pub(crate) fn without_odd_breaks(text: &str) -> String {
    text.replace('\r', " ").replace('\u{85}', "\u{a0}").replace(['\u{2028}', '\u{2029}'], "\u{2003}")
}

impl<'a> Lines<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut next = 0;
        let placed = |line: &'a str| {
            let start = next;
            next += line.len() + 1;
            (start, line)
        };
        Self(text.split('\n').map(placed).collect())
    }

    pub fn get(&self, line: usize) -> Option<&'a str> {
        self.0.get(line).map(|(_, text)| *text)
    }

    pub fn iter(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().map(|(_, text)| *text)
    }

    /// None past the last line, or inside a character. Past a line's end is its end, as the protocol says.
    pub fn offset(&self, position: Position) -> Option<usize> {
        let (start, line) = self.0.get(position.line)?;
        let mut units = 0;
        for (at, letter) in line.char_indices() {
            if units >= position.character {
                return (units == position.character).then_some(start + at);
            }
            units += letter.len_utf16();
        }
        (units <= position.character).then_some(start + line.len())
    }

    /// Where `name` stands in a line as a whole word.
    pub fn places_of(&self, name: &str, line: usize) -> Vec<Position> {
        let text = self.get(line).unwrap_or_default();
        let is_in_a_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let whole = text.match_indices(name).filter_map(|(at, _)| {
            let (before, after) = (text.split_at(at).0, text.split_at(at + name.len()).1);
            let is_whole = !before.ends_with(is_in_a_word) && !after.starts_with(is_in_a_word);
            is_whole.then(|| Position { line, character: before.encode_utf16().count() })
        });
        whole.collect()
    }
}

pub(crate) fn uri_of(full: &Path) -> String {
    Url::from_file_path(full).map(String::from).unwrap_or_default()
}

/// Relative if it is under `root`.
pub(crate) fn path_of(uri: &str, root: &Path) -> Option<PathBuf> {
    let full = Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()?;
    Some(full.strip_prefix(root).unwrap_or(&full).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_utf_16_units_and_only_real_line_ends() {
        let text = &as_shown("a\r\n😀é\rx\u{2028}\nlast");
        let offset = |line, character| Lines::of(text).offset(Position { line, character });
        assert_eq!(offset(1, 4), text.find('x'));
        assert_eq!(offset(2, 0), text.find("last"));
        assert_eq!(offset(0, 99), Some(1));
        assert_eq!((offset(1, 1), offset(3, 0)), (None, None));
        assert_eq!(Lines::of("😀 ax x").places_of("x", 0), [Position { line: 0, character: 6 }]);
    }
}
