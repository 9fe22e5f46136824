//! What the user is shown of changes that come from elsewhere.

use std::collections::HashSet;
use std::path::Path;

use belay_base::Error;
use belay_workspace::{ChangeKind, FileDiff, FileSystemService, LineDiff, content_hash, slashed};
use serde::Serialize;
use ts_rs::TS;

use super::{Arrival, Weighed};
use crate::EntryKind;
use crate::journal::LockedJournal;
use crate::listing::kind;
use crate::state::State;

const MAX_LISTED: usize = 5_000;
/// Diffs are given until they have this many lines together.
const MAX_DIFF_LINES: usize = 30_000;
const MAX_COMPARED_BYTES: u64 = 2_000_000;

/// What bringing over a worktree's changes, or applying a rehearsal, does to the workspace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Merge {
    /// Clashes come first, and what is in `.git` or a cache last.
    pub files: Vec<MergedFile>,
    /// Those past the first 5,000.
    pub unlisted: usize,
    /// The clashes that no choice has settled. While there is one, nothing is written.
    pub conflicts: usize,
    /// In the worktree, git or a script took back uncommitted work in these files. Here it stays.
    pub keeps_uncommitted: Vec<String>,
    /// Nested repositories, build output and closed folders of the worktree, which are not brought over.
    pub not_brought: Vec<String>,
    /// Differs once other files would be written, or one of them has changed here. The other side's files may
    /// change further, as the log of a job does.
    pub version: String,
    /// Once it is made: the writes that failed.
    pub failures: Vec<Error>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MergedFile {
    pub path: String,
    pub kind: ChangeKind,
    pub entry: EntryKind,
    /// Of the new file, or of the one that is deleted.
    pub size: u64,
    pub modes: Option<(u32, u32)>,
    /// From the file as it is now. With a clash, to both sides between markers, or to what overwriting would make.
    pub diff: Option<FileDiff>,
    /// It was changed on both sides, and gets both changes.
    pub is_merged: bool,
    pub clash: Option<Clash>,
    pub left: bool,
    pub overwrites: bool,
    /// The `.git` or the cache that holds it.
    pub bulk: Option<String>,
}

/// Why a change can't simply be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Clash {
    SameLines,
    /// And it can't be merged by lines.
    BothChanged,
    /// It was changed there, and deleted or moved here.
    DeletedHere,
    DeletedThere,
    /// It has the markers of a conflict: git's, or one that was handed to the agent.
    Unsettled,
    /// A file is where a folder is needed, or a folder that is not empty where a file is.
    InTheWay,
    /// The user may not write in its folder.
    ReadOnly,
    /// It is open, or has a log that belongs to another version.
    Database,
    /// The journal has no room for a copy.
    NoRoom,
    /// A hook or a setting of git's, which the sandbox does not let a command write.
    Protected,
}

impl Clash {
    pub fn can_be_overwritten(self) -> bool {
        !matches!(self, Self::InTheWay | Self::ReadOnly | Self::Database | Self::NoRoom | Self::Protected)
    }
}

pub(super) fn list(locked: &LockedJournal, arrival: &Arrival, all: &[Weighed]) -> Merge {
    let mut rows: Vec<_> = all.iter().filter(|it| it.clash.is_some() || it.result != it.ours).collect();
    // A folder that comes or goes with what is in it needs no row.
    let folders: HashSet<&Path> = rows.iter().filter_map(|it| it.incoming.path.parent()).collect();
    let follows_contents =
        |it: &Weighed| kind(&it.ours, &it.result) != ChangeKind::Modified && folders.contains(it.path());
    rows.retain(|it| it.clash.is_some() || !follows_contents(it));
    rows.sort_by_key(|it| (it.clash.is_none(), it.incoming.bulk.is_some()));
    let mut merge = Merge {
        unlisted: rows.len().saturating_sub(MAX_LISTED),
        conflicts: all.iter().filter(|it| it.blocks()).count(),
        ..Merge::default()
    };
    let mut diff_lines = 0;
    for weighed in rows.into_iter().take(MAX_LISTED) {
        let is_compared = diff_lines < MAX_DIFF_LINES && weighed.incoming.bulk.is_none();
        let diff = if is_compared { diff(locked.files, &arrival.source, weighed) } else { None };
        diff_lines += diff.iter().flat_map(|diff| &diff.hunks).map(|hunk| hunk.lines.len()).sum::<usize>();
        merge.files.push(MergedFile { diff, ..row(locked.files, &arrival.source, weighed) });
    }
    let replaced = |it: &Weighed| {
        (slashed(it.path()), kind(&it.ours, &it.result), it.ours.is_file().then(|| locked.files.stat(it.path())))
    };
    let replaced: Vec<_> = all.iter().filter(|it| it.writes()).map(replaced).collect();
    Merge { version: content_hash(format!("{replaced:?}").as_bytes()), ..merge }
}

fn row(here: &FileSystemService, source: &FileSystemService, weighed: &Weighed) -> MergedFile {
    let Weighed { incoming, ours, result, .. } = weighed;
    let (files, state) = if *result == State::Absent { (here, ours) } else { (source, result) };
    let size = files.stat(&incoming.path).filter(|_| state.is_file()).map_or(0, |stat| stat.size);
    MergedFile {
        path: slashed(&incoming.path),
        kind: kind(ours, result),
        entry: match state {
            State::Link { .. } => EntryKind::Link,
            state if state.is_folder() => EntryKind::Folder,
            _ => EntryKind::File,
        },
        size: weighed.merged.as_ref().map_or(size, |bytes| bytes.len() as u64),
        modes: ours.mode().zip(result.mode()).filter(|(old, new)| old != new),
        diff: None,
        is_merged: weighed.merged.is_some(),
        clash: weighed.clash,
        left: weighed.is_left,
        overwrites: weighed.overwrites && weighed.writes(),
        bulk: incoming.bulk.as_deref().map(slashed),
    }
}

/// None if a side is too large, or only a mode changes.
fn diff(here: &FileSystemService, source: &FileSystemService, weighed: &Weighed) -> Option<FileDiff> {
    let side = |files: &FileSystemService, state: &State| match state {
        State::Link { target } => Some(Some(target.clone())),
        state if state.is_file() => files.content(weighed.path(), MAX_COMPARED_BYTES).map(Some),
        _ => Some(None),
    };
    if weighed.result.has_content_of(&weighed.ours) {
        return None;
    }
    let old = side(here, &weighed.ours)?;
    let of_both = weighed.merged.as_ref().or(weighed.marked.as_ref().filter(|_| !weighed.overwrites));
    let new = if of_both.is_some() { of_both.cloned() } else { side(source, &weighed.result)? };
    Some(LineDiff::new(old.as_deref(), new.as_deref()).show(&slashed(weighed.path()), |_| true))
}
