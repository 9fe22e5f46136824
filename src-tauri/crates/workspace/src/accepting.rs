//! What is left of a planned edit when the user refuses some of it.

use belay_base::{Error, ErrorCode, Result};
use serde::Deserialize;
use ts_rs::TS;

use crate::{FileChange, LineDiff, with_hunks};

/// A hunk of a file's diff, or without one all of that file.
#[derive(Clone, Debug, PartialEq, Deserialize, TS)]
#[non_exhaustive]
pub struct RefusedPart {
    pub path: String,
    #[ts(optional)]
    pub hunk: Option<String>,
}

pub struct Accepted {
    pub changes: Vec<FileChange>,
    /// In words, each part that is not among them.
    pub left_out: Vec<String>,
}

/// The two halves of a move are accepted or refused together, since either alone would lose or double the file.
pub fn accepted(changes: &[FileChange], refused: &[RefusedPart]) -> Result<Accepted> {
    let names = |part: &RefusedPart, change: &FileChange| {
        let has_hunk = |id: &String| change.diff.hunks.iter().any(|hunk| hunk.id == *id);
        part.path == change.diff.path && part.hunk.as_ref().is_none_or(has_hunk)
    };
    if let Some(unknown) = refused.iter().find(|part| !changes.iter().any(|change| names(part, change))) {
        let message =
            format!("The answer refuses a part of {} that the edit does not have. Nothing was changed.", unknown.path);
        return Err(Error::new(ErrorCode::InvalidArguments, message));
    }
    let is_touched = |change: &FileChange| refused.iter().any(|part| names(part, change));
    let mut accepted = Accepted { changes: Vec::new(), left_out: Vec::new() };
    for change in changes {
        let is_other_half = |other: &&FileChange| {
            other.moved_from.as_ref() == Some(&change.path) || change.moved_from.as_ref() == Some(&other.path)
        };
        if !is_touched(change) && !changes.iter().filter(is_other_half).any(is_touched) {
            accepted.changes.push(change.clone());
            continue;
        }
        let path = &change.diff.path;
        let is_refused = |id: &str| {
            refused.iter().any(|part| part.path == *path && part.hunk.as_deref().is_none_or(|hunk| hunk == id))
        };
        let has_a_rest = change.diff.hunks.iter().any(|hunk| !is_refused(&hunk.id));
        let Some((old, new)) = change.before.as_deref().zip(change.after.as_deref()).filter(|_| has_a_rest) else {
            accepted.left_out.push(format!("all of {path}"));
            continue;
        };
        let after = with_hunks(old, new, &change.diff, |id| !is_refused(id))?;
        let encoding = encoding_rs::Encoding::for_label(change.encoding.as_bytes());
        let diff = LineDiff::in_encoding(Some(old), Some(&after), encoding).show(path, |_| true);
        let hunks = change.diff.hunks.iter().filter(|hunk| is_refused(&hunk.id));
        let lines = hunks.filter_map(|hunk| Some(hunk.replacements().first()?.old.start + 1));
        accepted.left_out.extend(lines.map(|line| format!("the change from line {line} of {path}")));
        accepted.changes.push(FileChange { after: Some(after), diff, ..change.clone() });
    }
    Ok(accepted)
}
