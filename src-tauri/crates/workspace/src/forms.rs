//! Unicode spells an accented letter as one character or as several. Both are the same text to whoever reads it.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// `text` as it is, composed and decomposed, each once.
pub(crate) fn normal_forms(text: &str) -> Vec<String> {
    let mut forms = vec![text.to_owned()];
    if !text.is_ascii() {
        forms.extend([text.nfc().collect(), text.nfd().collect()]);
        forms.sort();
        forms.dedup();
    }
    forms
}

pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
}

/// Whether two names are the same text, in whichever forms.
pub fn is_same_text(one: &str, other: &str) -> bool {
    composed(one) == composed(other)
}

pub(crate) fn composed_path(path: &Path) -> Cow<'_, Path> {
    match path.to_str().map(composed) {
        Some(Cow::Owned(text)) => PathBuf::from(text).into(),
        _ => path.into(),
    }
}

/// The other spellings of `path`.
pub(crate) fn other_paths(path: &Path) -> Vec<PathBuf> {
    let Some(text) = path.to_str().filter(|text| !text.is_ascii()) else { return Vec::new() };
    normal_forms(text).into_iter().filter(|form| form != text).map(PathBuf::from).collect()
}

/// An absolute `path`, with each name that is not there spelled as the one entry that is the same text.
pub fn as_on_disk(path: &Path) -> PathBuf {
    let mut found = PathBuf::new();
    for component in path.components() {
        found.push(component);
        if component.as_os_str().is_ascii() || found.symlink_metadata().is_ok() {
            continue;
        }
        let wanted = composed_path(component.as_ref());
        let entries = found.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        let same: Vec<_> = entries.filter(|entry| composed_path(entry.file_name().as_ref()) == wanted).collect();
        if let [one] = same.as_slice() {
            found = one.path();
        }
    }
    found
}

/// A regular expression in which each letter outside of a class matches in any of its forms.
pub(crate) fn in_any_form(pattern: &str) -> String {
    let mut widened = String::new();
    let mut open_classes = 0_usize;
    let mut characters = pattern.chars().peekable();
    while let Some(character) = characters.next() {
        let mut letter = String::from(character);
        match character {
            '\\' => letter.extend(characters.next()),
            '[' => open_classes += 1,
            ']' => open_classes = open_classes.saturating_sub(1),
            _ if open_classes == 0 && character.is_alphabetic() => {
                letter.extend(std::iter::from_fn(|| characters.next_if(|next| continues_letter(*next))));
                let forms = normal_forms(&letter);
                if forms.len() > 1 {
                    letter = format!("(?:{})", forms.join("|"));
                }
            }
            _ => {}
        }
        widened += &letter;
    }
    widened
}

/// An accent, or a later part of a Korean syllable.
pub(crate) fn continues_letter(c: char) -> bool {
    !c.is_ascii() && (is_combining_mark(c) || ('\u{1160}'..='\u{11FF}').contains(&c))
}
