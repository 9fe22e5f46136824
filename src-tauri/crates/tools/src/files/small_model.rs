//! What a small model's edits get besides: it leaves out most of a file, breaks JSON unawares, and stops
//! halfway through a rename.

use std::collections::{BTreeSet, HashSet};

use belay_base::{Error, ErrorCode, Result};
use belay_workspace::{Draft, Query, SearchOptions};
use serde::de::IgnoredAny;

use super::one_line;
use crate::Context;

const MAX_NAMED_FILES: usize = 8;
/// A shorter word is too likely to be another thing's name as well.
const MIN_NAME_LETTERS: usize = 4;

/// It is not told of `write_file`, but may call that all the same.
pub(super) fn check_overwrite(draft: &Draft, content: &str, context: &Context) -> Result<()> {
    if !context.is_for_a_small_model {
        return Ok(());
    }
    let new: HashSet<_> = content.lines().map(str::trim).collect();
    let old: Vec<_> = draft.text().unwrap_or_default().lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let lost = old.iter().filter(|line| !new.contains(*line)).count();
    if lost > 1 && lost * 2 > old.len() {
        let message =
            "That would drop most of the file's lines. Nothing was changed. Use replace_in_file or append_to_file.";
        return Err(Error::new(ErrorCode::Conflict, message));
    }
    Ok(())
}

/// Keeps a JSON file valid, if it is new or was so. One with comments never was.
pub(super) struct JsonCheck {
    applies: bool,
}

impl JsonCheck {
    pub fn before(path: &str, draft: &Draft, context: &Context) -> Self {
        let is_json = path.to_lowercase().ends_with(".json");
        Self {
            applies: context.is_for_a_small_model && is_json && (draft.before().is_none() || mistake(draft).is_none()),
        }
    }

    pub fn after(self, draft: &Draft) -> Result<()> {
        let Some(mistake) = self.applies.then(|| mistake(draft)).flatten() else { return Ok(()) };
        let message = format!(
            "The file would not be valid JSON: {mistake}. Nothing was changed. \
             Put each key and each closing bracket on a line of its own, with commas between the keys."
        );
        Err(Error::new(ErrorCode::InvalidArguments, message))
    }
}

fn mistake(draft: &Draft) -> Option<serde_json::Error> {
    serde_json::from_str::<IgnoredAny>(draft.text()?).err()
}

/// If the edit swaps one name for another, a note of the files that still have the old one.
pub(super) fn renamed_in_part(old: &str, new: &str, path: &str, draft: &Draft, context: &Context) -> Option<String> {
    if !context.is_for_a_small_model {
        return None;
    }
    let (before, after) = (words(old), words(new));
    let gone: Vec<_> = before.difference(&after).collect();
    let [name] = gone.as_slice() else { return None };
    let is_compound = name.contains(['_', '-']) || name.chars().skip(1).any(char::is_uppercase);
    let is_a_name =
        name.len() >= MIN_NAME_LETTERS && name.starts_with(char::is_alphabetic) && (is_compound || old == **name);
    if !is_a_name || after.difference(&before).count() != 1 {
        return None;
    }
    let place = &context.files.readable(".").ok()?;
    let query = Query { place, include_ignored: false, max_files: MAX_NAMED_FILES, is_stopped: &|| false };
    let options = SearchOptions { files_only: true, ..SearchOptions::default() };
    let (found, _) = context.files.search(query, &format!(r"\b{name}\b"), options).ok()?;
    let stays_here = words(draft.text()?).contains(*name);
    let holders = found.files.iter().map(|(holder, _)| holder).filter(|holder| *holder != path || stays_here);
    let holders: Vec<_> = holders.map(|holder| one_line(holder)).collect();
    (!holders.is_empty()).then(|| format!("{name} is still in: {}", holders.join(", ")))
}

fn words(text: &str) -> BTreeSet<&str> {
    let pieces = text.split(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '_' | '-'));
    pieces.map(|piece| piece.trim_matches('-')).filter(|piece| !piece.is_empty()).collect()
}
