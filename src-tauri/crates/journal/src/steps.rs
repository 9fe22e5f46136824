//! The stored changes, and what the user has kept of them.

use std::path::Path;

use belay_base::Result;
use rusqlite::{Params, params};

use crate::Selection;
use crate::state::{Change, Marks, State, path_bytes, path_from};
use crate::store::{Kind, Store, from_json, json};

/// A stored change, with what is known of the action that made it.
#[derive(Clone)]
pub(crate) struct Step {
    pub id: i64,
    pub change: Change,
    /// All of it is.
    pub is_taken_back: bool,
    pub is_passed: bool,
    pub action: i64,
    pub kind: Kind,
    pub at: i64,
    pub chat_id: Option<String>,
    pub chat_head: Option<i64>,
    pub command: Option<String>,
    pub moved_head: bool,
    pub branch: Option<String>,
}

impl Step {
    pub fn names_its_path(&self) -> bool {
        self.command.as_ref().is_some_and(|command| command.contains(&belay_workspace::slashed(&self.change.path)))
    }

    /// It came from a worktree.
    pub fn is_merge(&self) -> bool {
        self.kind == Kind::Apply && self.command.is_none()
    }

    /// The user did it with their own hands.
    pub fn is_users(&self) -> bool {
        self.chat_id.is_none()
    }
}

impl Store {
    pub fn add_change(&self, action: i64, change: &Change) -> Result<()> {
        let Change { path, before, after, moved_from, uncertain, turn_id, takes_back, replaces, .. } = change;
        self.execute(
            "INSERT INTO changes (action, turn_id, path, before, after, uncertain, takes_back, moved_from, parts,
                                  replaces, before_at, after_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                action,
                turn_id,
                path_bytes(path),
                json(before),
                json(after),
                uncertain,
                json(&takes_back.whole),
                moved_from.as_deref().map(path_bytes),
                json(&takes_back.parts),
                json(replaces),
                change.before_at,
                change.after_at,
            ],
        )
    }

    pub fn remove_change(&self, id: i64) -> Result<()> {
        self.execute("DELETE FROM changes WHERE id = ?", [id])
    }

    /// More is now known of what a change left behind.
    pub fn correct_result(&self, path: &Path, recorded: &State, better: &State) -> Result<()> {
        let sql = "UPDATE changes SET after = ? WHERE path = ? AND after = ? AND moved_from IS NULL";
        self.execute(sql, params![json(better), path_bytes(path), json(recorded)])
    }

    /// Notes what follows for other changes, now that this one is made.
    pub fn mark_made(&self, step: &Step) -> Result<()> {
        for id in &step.change.takes_back.whole {
            self.execute("UPDATE changes SET taken_back = 1 WHERE id = ?", [id])?;
            // Taking back an undo's change brings back the changes that it took back.
            self.execute(
                "UPDATE changes SET taken_back = 0 WHERE id IN (
                     SELECT value FROM changes, json_each(takes_back) WHERE changes.id = ?1
                     UNION ALL SELECT value ->> 'last' FROM changes, json_each(parts) WHERE changes.id = ?1)",
                [id],
            )?;
        }
        for id in &step.change.replaces {
            self.execute("UPDATE changes SET taken_back = 1 WHERE id = ?", [id])?;
        }
        // The user chose this very content, and it may hold lines of their own.
        if !step.change.replaces.is_empty() {
            self.keep(&Marks { whole: vec![step.id], parts: Vec::new() })?;
        }
        Ok(())
    }

    pub fn mark_passed(&self, id: i64) -> Result<()> {
        self.execute("UPDATE changes SET passed = 1 WHERE id = ? AND NOT taken_back", [id])
    }

    pub fn steps_of(&self, action: i64) -> Result<Vec<Step>> {
        self.steps("action = ?", [action])
    }

    /// Without those that were taken back.
    pub fn steps_in(&self, selection: &Selection) -> Result<Vec<Step>> {
        let condition = "chat_id = ? AND NOT taken_back AND changes.turn_id IN (SELECT value FROM json_each(?))";
        self.steps(condition, [&selection.chat_id, &json(&selection.turn_ids)])
    }

    /// What the chat's undos and reverts did, as far as it is not redone.
    pub fn steps_to_redo(&self, chat_id: &str) -> Result<Vec<Step>> {
        self.steps("chat_id = ? AND kind = 'undo' AND NOT taken_back", [chat_id])
    }

    /// Without moves.
    pub fn steps_at(&self, path: &Path) -> Result<Vec<Step>> {
        self.steps("path = ? AND moved_from IS NULL", [path_bytes(path)])
    }

    pub fn moves(&self) -> Result<Vec<Step>> {
        self.steps("moved_from NOT NULL", [])
    }

    /// Oldest first.
    pub fn steps(&self, condition: &str, params: impl Params) -> Result<Vec<Step>> {
        let sql = format!(
            "SELECT changes.id, path, before, after, moved_from, uncertain, changes.turn_id, takes_back, parts, replaces,
                    before_at, after_at, taken_back, passed, action, json_quote(kind), at, chat_id, chat_head, command,
                    moved_head, branch
             FROM changes JOIN actions ON actions.id = action WHERE {condition} ORDER BY changes.id"
        );
        self.query(&sql, params, |row| {
            let change = Change {
                path: path_from(row.get(1)?),
                before: from_json(row, 2)?,
                after: from_json(row, 3)?,
                moved_from: row.get::<_, Option<Vec<u8>>>(4)?.map(path_from),
                uncertain: row.get(5)?,
                turn_id: row.get(6)?,
                takes_back: Marks { whole: from_json(row, 7)?, parts: from_json(row, 8)? },
                replaces: from_json(row, 9)?,
                before_at: row.get(10)?,
                after_at: row.get(11)?,
            };
            Ok(Step {
                id: row.get(0)?,
                change,
                is_taken_back: row.get(12)?,
                is_passed: row.get(13)?,
                action: row.get(14)?,
                kind: from_json(row, 15)?,
                at: row.get(16)?,
                chat_id: row.get(17)?,
                chat_head: row.get(18)?,
                command: row.get(19)?,
                moved_head: row.get(20)?,
                branch: row.get(21)?,
            })
        })
    }

    pub fn keep(&self, marks: &Marks) -> Result<()> {
        let sql = "INSERT INTO kept_lines SELECT ?1, ?2
                   WHERE NOT EXISTS (SELECT * FROM kept_lines WHERE change = ?1 AND part IS ?2)";
        for id in &marks.whole {
            self.execute(sql, params![id, None::<String>])?;
        }
        for part in &marks.parts {
            self.execute(sql, params![part.last, json(part)])?;
        }
        Ok(())
    }

    pub fn kept(&self, steps: &[Step]) -> Result<Marks> {
        let mut marks = Marks::default();
        for step in steps {
            let sql = "SELECT coalesce(part, 'null') FROM kept_lines WHERE change = ?";
            for part in self.query(sql, [step.id], |row| from_json(row, 0))? {
                match part {
                    Some(part) => marks.parts.push(part),
                    None => marks.whole.push(step.id),
                }
            }
        }
        Ok(marks)
    }
}
