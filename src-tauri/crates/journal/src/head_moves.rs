//! The commands during which git's HEAD moved. The journal only knows of them: it never writes in a repository.

use belay_base::{Result, time_of_id};
use serde::Serialize;
use ts_rs::TS;

use crate::store::json;
use crate::{Journal, Selection};

/// Each position is a branch's reference and its commit, with a blank between them, or else a commit alone.
pub struct HeadMove {
    pub before: Option<String>,
    pub after: String,
    /// When the command started, in milliseconds since the Unix epoch. One that was rehearsed ran before the journal
    /// heard of it, so it has the start of its turn.
    pub at: i64,
}

/// Commits that some turns made, and that can be taken back: nothing was pushed or built on them.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct Commits {
    pub branch: String,
    /// The newest one's hash.
    pub tip: String,
    /// Newest first.
    pub subjects: Vec<String>,
}

/// This is no method, since [`Commits`] is part of the engine's public surface.
pub fn commits(branch: String, tip: String, subjects: Vec<String>) -> Commits {
    Commits { branch, tip, subjects }
}

impl Journal {
    /// Oldest first.
    pub fn head_moves(&self, selection: &Selection) -> Result<Vec<HeadMove>> {
        let sql = "SELECT head, head_after, at, iif(kind = 'apply' AND command NOT NULL, turn_id, '')
                   FROM actions WHERE chat_id = ? AND head_after NOT NULL
                   AND head IS NOT head_after AND turn_id IN (SELECT value FROM json_each(?)) ORDER BY id";
        let lock = self.lock()?;
        self.locked(&lock)?.store().query(sql, [&selection.chat_id, &json(&selection.turn_ids)], |row| {
            let rehearsed_in: String = row.get(3)?;
            let at = time_of_id(&rehearsed_in).unwrap_or(row.get(2)?);
            Ok(HeadMove { before: row.get(0)?, after: row.get(1)?, at })
        })
    }
}
