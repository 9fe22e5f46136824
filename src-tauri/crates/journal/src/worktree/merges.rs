//! Bringing a worktree's changes over, and handing their conflicts back to it.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use belay_base::{Error, ErrorCode, Result, new_id, now_ms};
use belay_workspace::{FileChange, LineDiff, content_hash, encoding_of, slashed};
use tokio_util::sync::CancellationToken;

use super::WorktreeChanges;
use super::baseline::{Advance, Holds, Name};
use crate::arrival::Weighed;
use crate::copies::MAX_HELD_BYTES;
use crate::state::path_from;
use crate::{Author, Choices, Journal, Merge};

pub struct PastMerge {
    pub chat_id: String,
    /// It is undone as a turn of this id.
    pub id: String,
    /// The last entry of the chat's log at that time.
    pub chat_head: Option<i64>,
    /// Some file of it is not undone, or some folder if it has no files.
    pub stands: bool,
}

impl WorktreeChanges {
    pub fn preview(&self, project: &Journal, choices: &Choices) -> Result<Merge> {
        Ok(self.with_notes(self.arrival.preview(project, choices)?))
    }

    /// `head` is the last entry of the chat's log.
    pub fn bring_over(
        mut self,
        project: &Journal,
        choices: &Choices,
        chat_id: &str,
        head: Option<i64>,
        previewed: Option<&str>,
    ) -> Result<Merge> {
        let id = format!("merge-{}", new_id());
        let author = Author { turn_id: Some(id.clone()), ..Author::in_chat(chat_id, head) };
        let Self { baseline, arrival, .. } = &mut self;
        let merge = arrival.bring(project, choices, &author, None, |all, merge| {
            if previewed.is_some_and(|version| version != merge.version) {
                let message = "Nothing was brought over, since files have changed after the preview. Look at it again.";
                return Err(Error::new(ErrorCode::StaleFile, message));
            }
            let mut advances = Vec::new();
            for weighed in all.iter().filter(|weighed| !weighed.is_left) {
                let (path, incoming) = (weighed.path(), weighed.incoming);
                let holds = if weighed.writes() {
                    Holds::WhileMerged(id.clone())
                } else if incoming.theirs != incoming.base {
                    Holds::UnlessProjectHas(incoming.base.clone())
                } else {
                    continue;
                };
                let to = baseline.version(incoming.theirs.clone(), arrival.source.content(path, MAX_HELD_BYTES))?;
                advances.push(Advance { path: Name::of(path), to, holds, at: now_ms() as i64 });
            }
            baseline.advance(advances)
        })?;
        Ok(self.with_notes(merge))
    }

    /// Writes both sides of each conflict of lines into the worktree's file, between markers, and gives those files.
    /// What is made of them then counts as a change to the user's version.
    pub fn mark_conflicts(
        mut self,
        project: &Journal,
        worktree: &Arc<Journal>,
        choices: &Choices,
    ) -> Result<Vec<String>> {
        let all = self.arrival.weighed(project, &self.arrival.chosen(project, choices)?)?;
        let (mut edits, mut advances) = (Vec::new(), Vec::new());
        for Weighed { incoming, ours, marked, .. } in all.into_iter().filter(Weighed::blocks) {
            let path = &incoming.path;
            let ours_now =
                project.files.content(path, MAX_HELD_BYTES).filter(|it| ours.hash() == Some(&content_hash(it)));
            let before = worktree.files.content(path, MAX_HELD_BYTES);
            if marked.is_none() || ours_now.is_none() {
                continue;
            }
            let to = self.baseline.version(ours.with_mode(incoming.base.mode()), ours_now)?;
            let holds = Holds::UnlessWorktreeHas(incoming.theirs.clone());
            advances.push(Advance { path: Name::of(path), to, holds, at: now_ms() as i64 });
            // The file now holds the user's own lines, which git must not take back unnoticed.
            self.baseline.later.uncommitted.push(Name::of(path));
            edits.push(edit(path.clone(), before, marked));
        }
        if edits.is_empty() {
            return Ok(Vec::new());
        }
        let mut recording = worktree.begin_edit(Author::user(), &edits, &CancellationToken::new())?;
        let written = worktree.files.apply(&edits).inspect_err(|_| recording.refused());
        recording.finish().and(written)?;
        // Only now, since a base that has the user's lines would take them from a file that never got them.
        self.baseline.advance(advances)?;
        Ok(edits.iter().map(|edit| slashed(&edit.path)).collect())
    }

    fn with_notes(&self, merge: Merge) -> Merge {
        let is_overwritten = |path: &String| merge.files.iter().any(|file| file.overwrites && file.path == *path);
        let keeps_uncommitted =
            self.set_back.iter().map(|path| slashed(path)).filter(|it| !is_overwritten(it)).collect();
        Merge { keeps_uncommitted, not_brought: self.not_brought.clone(), ..merge }
    }
}

fn edit(path: PathBuf, before: Option<Vec<u8>>, after: Option<Vec<u8>>) -> FileChange {
    let diff = LineDiff::new(before.as_deref(), after.as_deref()).show(&slashed(&path), |_| true);
    let encoding = encoding_of(after.as_deref().unwrap_or_default());
    FileChange { path, alias: None, before, after, mode: None, moved_from: None, encoding, diff }
}

impl Journal {
    /// Of all chats, newest first. One that wrote nothing is left out.
    pub fn merges(&self) -> Result<Vec<PastMerge>> {
        let sql = "SELECT chat_id, actions.turn_id, chat_head, coalesce(
                       max(NOT taken_back)
                       FILTER (WHERE before ->> 'type' IN ('file', 'link') OR after ->> 'type' IN ('file', 'link')),
                       max(NOT taken_back)
                   ) FROM actions JOIN changes ON action = actions.id WHERE kind = 'apply' AND command IS NULL
                   GROUP BY actions.id ORDER BY actions.id DESC";
        self.locked(&self.lock()?)?.store().query(sql, [], |row| {
            Ok(PastMerge { chat_id: row.get(0)?, id: row.get(1)?, chat_head: row.get(2)?, stands: row.get(3)? })
        })
    }

    /// Each with the id of its merge, as far as it is not undone.
    pub(super) fn merged_paths(&self) -> Result<HashSet<(String, PathBuf)>> {
        let sql = "SELECT turn_id, path FROM changes WHERE turn_id GLOB 'merge-*' AND NOT taken_back";
        let rows =
            self.locked(&self.lock()?)?.store().query(sql, [], |row| Ok((row.get(0)?, path_from(row.get(1)?))))?;
        Ok(rows.into_iter().collect())
    }
}
