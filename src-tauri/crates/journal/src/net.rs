//! What a chat's undos and redos come to together, for telling the model.

use std::collections::{BTreeMap, HashSet};

use belay_base::Result;
use belay_workspace::{ChangeKind, FileDiff, LineDiff, slashed};
use rusqlite::params;

use crate::Journal;
use crate::listing::kind;
use crate::state::{State, path_from};
use crate::store::Kind;

/// Lines are compared in this many files.
const COMPARED_FILES: usize = 20;

pub struct NetChange {
    pub path: String,
    pub kind: ChangeKind,
    pub moved_from: Option<String>,
    /// The last word was a redo's.
    pub is_redo: bool,
    pub diff: Option<FileDiff>,
    /// The chat has edited it with a file tool, so the model may know its text.
    pub was_edited: bool,
}

impl Journal {
    /// Of those that were made since the chat's log reached the entry `head`.
    pub fn net_changes(&self, chat_id: &str, head: i64) -> Result<Vec<NetChange>> {
        let lock = self.lock()?;
        let locked = self.locked(&lock)?;
        let store = locked.store();
        let mut steps =
            store.steps("chat_id = ? AND kind IN ('undo', 'redo') AND chat_head >= ?", params![chat_id, head])?;
        // An undo that was redone, and that redo, cancel out.
        let undone: HashSet<_> = steps.iter().filter(|step| step.is_taken_back).map(|step| step.id).collect();
        steps.retain(|step| !step.is_taken_back && !step.change.takes_back.whole.iter().any(|id| undone.contains(id)));
        let mut by_path = BTreeMap::new();
        for step in steps.iter().filter(|step| step.change.is_of_files()) {
            by_path.entry(&step.change.path).or_insert((step, step)).1 = step;
        }
        let sql =
            "SELECT DISTINCT path FROM actions JOIN changes ON actions.id = action WHERE chat_id = ? AND kind = 'edit'";
        let edited: HashSet<_> = store.query(sql, [chat_id], |row| Ok(path_from(row.get(0)?)))?.into_iter().collect();
        let mut changes = Vec::new();
        for (path, (first, last)) in by_path {
            let (before, after, name) = (&first.change.before, &last.change.after, slashed(path));
            if before == after && last.change.moved_from.is_none() {
                continue;
            }
            let bytes = |state: &State| state.hash().map_or(Ok(None), |hash| store.bytes(hash));
            let sides = if changes.len() < COMPARED_FILES { bytes(before)?.zip(bytes(after)?) } else { None };
            changes.push(NetChange {
                kind: kind(before, after),
                moved_from: last.change.moved_from.as_deref().map(slashed),
                is_redo: last.kind == Kind::Redo,
                diff: sides.map(|(old, new)| LineDiff::new(Some(&old), Some(&new)).show(&name, |_| true)),
                was_edited: edited.contains(path),
                path: name,
            });
        }
        Ok(changes)
    }
}
