//! Changes as the user reviews them: a chat's, those that are uncommitted, or a branch's.

mod choosing;
mod correction;
mod of_chat;
mod of_git;
mod patch;
mod renames;
mod reviewer;

use belay_base::{Error, ErrorCode, Result};
use belay_journal::{ChangedFile, FileReview, Sides};
use belay_workspace::{content_hash, decode};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub(crate) use choosing::Chosen;
pub(crate) use reviewer::for_model;

use crate::{Span, Workspace};

/// Past this many lines of a list, a file's hunks come only when it is asked for.
const MAX_SENT_LINES: usize = 60_000;

#[derive(Clone, Debug, PartialEq, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum ReviewScope {
    /// The agent's, less what is committed.
    Changes {
        chat_id: String,
        span: Span,
    },
    Uncommitted,
    /// From where the branch left `base`, or else the main branch, to the working files.
    Branch {
        base: Option<String>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct Review {
    pub files: Vec<ReviewFile>,
    pub base: Option<String>,
    /// The chat's files that are left out since they are committed.
    pub committed: usize,
    /// Files past the first 5,000, nested repositories, and names that are not Unicode.
    pub unlisted: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReviewFile {
    pub path: String,
    pub renamed_from: Option<String>,
    /// Changes whenever either side does.
    pub version: String,
    /// Git's modes before and after, if they differ.
    pub modes: Option<(u32, u32)>,
    pub review: FileReview,
    /// Only of a chat's changes.
    pub changed: Option<ChangedFile>,
    /// Git ignores it, or it is in a nested repository.
    pub is_ignored: bool,
    /// The new side is the file as it is now.
    pub is_on_disk: bool,
    pub is_too_large: bool,
    pub is_deferred: bool,
}

/// A file of a review, with its two versions.
pub(crate) struct Pair {
    pub file: ReviewFile,
    /// What its hunks lead from and to.
    shown: Sides,
    /// All of the agent's change, kept or not. None if a side is not known.
    whole: Option<Sides>,
    /// Before the hunks that are committed were taken out.
    all_hunks: belay_workspace::FileDiff,
    /// When the agent first changed it.
    since: i64,
    /// By the agent.
    pub is_created: bool,
    pub modes: [Option<u32>; 2],
    pub drafts: Vec<Vec<u8>>,
}

impl Workspace {
    /// With `only`, just the files at those paths. It changes nothing.
    pub async fn review(&self, scope: &ReviewScope, only: Option<&[String]>) -> Result<Review> {
        let (mut review, pairs) = self.pairs(scope).await?;
        let mut room = MAX_SENT_LINES;
        for Pair { mut file, .. } in pairs.into_iter().filter(|it| only.is_none_or(|only| only.contains(&it.file.path)))
        {
            let lines = file.review.diff.hunks.iter().map(|hunk| hunk.lines.len()).sum();
            file.is_deferred = lines > room && only.is_none();
            if file.is_deferred {
                file.review.diff.hunks.clear();
            } else {
                room = room.saturating_sub(lines);
            }
            review.files.push(file);
        }
        Ok(review)
    }

    /// Those of a file's new side, for the context around its hunks.
    pub async fn review_lines(&self, scope: &ReviewScope, path: &str) -> Result<Vec<String>> {
        let (_, pairs) = self.pairs(scope).await?;
        let pair = pairs.into_iter().find(|pair| pair.file.path == path).ok_or_else(|| changed_since(path))?;
        let text = decode(pair.shown[1].as_deref().unwrap_or_default());
        let lines = text.split_terminator(if text.contains('\n') { '\n' } else { '\r' });
        Ok(lines.map(|line| line.trim_end_matches('\r').into()).collect())
    }

    /// The review lacks its files.
    async fn pairs(&self, scope: &ReviewScope) -> Result<(Review, Vec<Pair>)> {
        match scope {
            ReviewScope::Changes { chat_id, span } => self.engine.chat(chat_id)?.uncommitted_pairs(*span).await,
            ReviewScope::Uncommitted => self.pairs_since(&self.git()?.head().await?).await,
            ReviewScope::Branch { base } => {
                let (name, commit) = self.git()?.fork_point(base.as_deref()).await?;
                let (review, pairs) = self.pairs_since(&commit).await?;
                Ok((Review { base: Some(name), ..review }, pairs))
            }
        }
    }
}

impl Pair {
    fn new(review: FileReview, shown: Sides, modes: [Option<u32>; 2]) -> Self {
        let hashes = shown.each_ref().map(|side| side.as_deref().map(content_hash));
        let file = ReviewFile {
            path: review.diff.path.clone(),
            renamed_from: None,
            version: content_hash(format!("{hashes:?}{modes:?}").as_bytes()),
            modes: modes[0].zip(modes[1]).filter(|(old, new)| old != new),
            review,
            changed: None,
            is_ignored: false,
            is_on_disk: true,
            is_too_large: false,
            is_deferred: false,
        };
        Self {
            all_hunks: file.review.diff.clone(),
            file,
            shown,
            whole: None,
            since: 0,
            is_created: false,
            modes,
            drafts: Vec::new(),
        }
    }

    pub fn old_path(&self) -> &str {
        self.file.renamed_from.as_deref().unwrap_or(&self.file.path)
    }

    /// A folder or a huge file, of which only the move is known.
    pub fn is_moved_whole(&self) -> bool {
        self.file.changed.as_ref().is_some_and(|changed| changed.moved_from.is_some())
    }
}

fn changed_since(path: &str) -> Error {
    Error::new(ErrorCode::StaleFile, format!("{path} has changed since it was shown. Look at it again."))
}
