//! The branches that going back and editing a message have left in a chat's log.

use std::collections::{HashMap, HashSet};

use belay_base::{ChatId, Error, ErrorCode, Result};
use serde::Serialize;
use ts_rs::TS;

use crate::event::EntryId;
use crate::log::{Entry, Store};

const TITLE_BYTES: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct ChatBranch {
    pub id: i64,
    /// The first turn that the shown branch does not have, and its message. For the shown branch, its last.
    pub turn: u32,
    pub title: String,
    pub turns: u32,
    /// Of its last entry, in milliseconds since the Unix epoch.
    pub at: u64,
    pub current: bool,
}

/// A chat's turns, by the entries that begin them.
pub(crate) struct TurnTree {
    turns: HashMap<EntryId, Node>,
    shown: Option<EntryId>,
}

struct Node {
    previous: Option<EntryId>,
    text: String,
    /// The newest entry that has no later turn above it.
    end: EntryId,
}

impl TurnTree {
    pub fn load(store: &Store, chat_id: &ChatId) -> Result<Self> {
        store.place_of(chat_id)?;
        let mut tree = Self { turns: HashMap::new(), shown: None };
        let mut turn_of = HashMap::new();
        for row in store.rows(chat_id)? {
            tree.shown = row.parent.and_then(|parent| turn_of.get(&parent).copied());
            if let Entry::User { text, .. } = row.entry {
                tree.turns.insert(row.id, Node { previous: tree.shown, text, end: row.id });
                tree.shown = Some(row.id);
            }
            turn_of.extend(tree.shown.map(|turn| (row.id, turn)));
            if let Some(turn) = tree.shown.and_then(|turn| tree.turns.get_mut(&turn)) {
                turn.end = row.id;
            }
        }
        Ok(tree)
    }

    /// The shown one first, then the newest.
    pub fn branches(&self, store: &Store) -> Result<Vec<ChatBranch>> {
        let continued: HashSet<_> = self.turns.values().filter_map(|turn| turn.previous).collect();
        let mut others: Vec<_> =
            self.turns.keys().filter(|id| !continued.contains(id) && self.shown != Some(**id)).collect();
        others.sort_by_key(|id| std::cmp::Reverse(**id));
        let shown = self.line_to(self.shown);
        let mut branches = Vec::new();
        for last in [self.shown].into_iter().chain(others.into_iter().copied().map(Some)) {
            let line = self.line_to(last);
            let shared = line.iter().zip(&shown).take_while(|(one, other)| one == other).count();
            let turn = (shared + 1).min(line.len());
            let text = turn.checked_sub(1).map_or("", |at| &self.turns[&line[at]].text);
            branches.push(ChatBranch {
                id: last.unwrap_or_default(),
                turn: turn as u32,
                title: belay_base::text::head(text.trim().lines().next().unwrap_or_default(), TITLE_BYTES).into(),
                turns: line.len() as u32,
                at: last.map_or(Ok(belay_base::now_ms()), |last| store.time_of(self.turns[&last].end))?,
                current: last == self.shown,
            });
        }
        Ok(branches)
    }

    /// The entry at which the branch `id` ends. None if it is the shown one.
    pub fn end_of(&self, id: i64) -> Result<Option<EntryId>> {
        if id == self.shown.unwrap_or_default() {
            return Ok(None);
        }
        let missing = || Error::new(ErrorCode::NotFound, "This chat has no such branch. Look at the list again.");
        self.turns.get(&id).map(|turn| Some(turn.end)).ok_or_else(missing)
    }

    /// Oldest first.
    fn line_to(&self, last: Option<EntryId>) -> Vec<EntryId> {
        let mut line: Vec<_> = std::iter::successors(last, |id| self.turns.get(id)?.previous).collect();
        line.reverse();
        line
    }
}
