//! A change to a file, as a person reads it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FileDiff {
    /// Relative to the workspace, with `/` between its parts.
    pub path: String,
    pub kind: ChangeKind,
    /// The file's encoding, unless it is plain UTF-8.
    pub encoding: Option<String>,
    pub crlf: bool,
    /// The content is not text, so there are no hunks.
    pub binary: bool,
    pub added: usize,
    pub removed: usize,
    pub hunks: Vec<Hunk>,
    /// Lines left out of `hunks` because the diff is too long to show.
    pub omitted_lines: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ChangeKind {
    Created,
    Modified,
    Deleted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Hunk {
    /// The number of the hunk's first line before the change, from 1.
    pub old_start: usize,
    pub new_start: usize,
    pub lines: Vec<DiffLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct DiffLine {
    pub kind: LineKind,
    /// Without its line end.
    pub text: String,
    /// The changed words, as `[start, end)` in UTF-16 units.
    pub marks: Vec<(usize, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum LineKind {
    Context,
    Added,
    Removed,
}
