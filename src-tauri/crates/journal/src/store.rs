//! The journal's tables.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use belay_base::{Result, now_ms};
use rusqlite::types::Type;
use rusqlite::{Params, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::database::Database;
use crate::state::{Change, Known, path_bytes, path_from};
use crate::{Author, Selection};

const MIGRATIONS: &[&str] = &[include_str!("schema_1.sql")];

pub(crate) struct Store(Database);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Kind {
    Edit,
    Command,
    /// A command that went on after its call.
    Job,
    Undo,
    Redo,
}

pub(crate) struct OpenAction {
    pub id: i64,
    pub kind: Kind,
    pub turn_id: Option<String>,
    pub at: i64,
}

/// A stored change, with what is known of the action that made it.
#[derive(Clone)]
pub(crate) struct Step {
    pub id: i64,
    pub change: Change,
    pub command: Option<String>,
    pub moved_head: bool,
}

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        Database::open(path, MIGRATIONS).map(Self)
    }

    /// Every transaction survives a kill. A `flushed` one, and all before it, also survive a power cut.
    pub fn begin(&self, flushed: bool) -> Result<()> {
        let synchronous = if flushed { "FULL" } else { "NORMAL" };
        self.0
            .execute_batch(&format!("PRAGMA synchronous = {synchronous}; BEGIN IMMEDIATE"))
            .map_err(|error| self.0.failure(error))
    }

    pub fn end(&self, commit: bool) -> Result<()> {
        let committed =
            if commit { self.0.execute_batch("COMMIT").map_err(|error| self.0.failure(error)) } else { Ok(()) };
        if !self.0.is_autocommit() {
            self.0.execute_batch("ROLLBACK").map_err(|error| self.0.failure(error))?;
        }
        committed
    }

    pub fn generation(&self) -> Result<i64> {
        self.number("SELECT generation FROM meta", [])
    }

    pub fn snapshot(&self) -> Result<BTreeMap<PathBuf, Known>> {
        let rows = self.query("SELECT path, state, coalesce(stat, 'null') FROM snapshot", [], |row| {
            Ok((path_from(row.get(0)?), Known { state: from_json(row, 1)?, stat: from_json(row, 2)? }))
        })?;
        Ok(rows.into_iter().collect())
    }

    /// Gives the new generation.
    pub fn update_snapshot(&self, entries: &[(PathBuf, Option<Known>)]) -> Result<i64> {
        for (path, known) in entries {
            match known {
                None => self.execute("DELETE FROM snapshot WHERE path = ?", [path_bytes(path)])?,
                Some(Known { state, stat }) => self.execute(
                    "INSERT OR REPLACE INTO snapshot VALUES (?, ?, ?)",
                    params![path_bytes(path), json(state), stat.as_ref().map(json)],
                )?,
            }
        }
        self.number("UPDATE meta SET generation = generation + 1 RETURNING generation", [])
    }

    pub fn open_action(&self, kind: Kind, author: &Author, command: Option<&str>, head: Option<String>) -> Result<i64> {
        let Author { chat_id, turn_id, call_id } = author;
        self.number(
            "INSERT INTO actions (kind, chat_id, turn_id, call_id, command, at, head)
             VALUES (? ->> '$', ?, ?, ?, ?, ?, ?) RETURNING id",
            params![json(&kind), chat_id, turn_id, call_id, command, now_ms() as i64, head],
        )
    }

    pub fn open_actions(&self) -> Result<Vec<OpenAction>> {
        self.query("SELECT id, json_quote(kind), turn_id, at FROM actions WHERE is_open ORDER BY id", [], |row| {
            Ok(OpenAction { id: row.get(0)?, kind: from_json(row, 1)?, turn_id: row.get(2)?, at: row.get(3)? })
        })
    }

    /// `head` is where git's HEAD is now.
    pub fn note_head(&self, action: i64, head: Option<String>) -> Result<()> {
        self.execute("UPDATE actions SET moved_head = coalesce(head != ?, 0) WHERE id = ?", params![head, action])
    }

    pub fn become_job(&self, action: i64) -> Result<()> {
        self.execute("UPDATE actions SET kind = ? ->> '$' WHERE id = ?", params![json(&Kind::Job), action])
    }

    pub fn close_action(&self, action: i64) -> Result<()> {
        self.execute("UPDATE actions SET is_open = 0 WHERE id = ?", [action])
    }

    pub fn add_change(&self, action: i64, change: &Change) -> Result<()> {
        let Change { path, before, after, uncertain, turn_id, takes_back } = change;
        self.execute(
            "INSERT INTO changes (action, turn_id, path, before, after, uncertain, takes_back)
             VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![action, turn_id, path_bytes(path), json(before), json(after), uncertain, json(takes_back)],
        )
    }

    pub fn remove_change(&self, id: i64) -> Result<()> {
        self.execute("DELETE FROM changes WHERE id = ?", [id])
    }

    /// Taking back an undo's change brings back the changes that it took back.
    pub fn mark_taken_back(&self, id: i64) -> Result<()> {
        self.execute("UPDATE changes SET taken_back = 1 WHERE id = ?", [id])?;
        self.execute(
            "UPDATE changes SET taken_back = 0
             WHERE id IN (SELECT value FROM changes, json_each(takes_back) WHERE changes.id = ?)",
            [id],
        )
    }

    pub fn steps_of(&self, action: i64) -> Result<Vec<Step>> {
        self.steps("action = ?", [action])
    }

    pub fn steps_in(&self, selection: &Selection) -> Result<Vec<Step>> {
        let condition = "chat_id = ? AND changes.turn_id IN (SELECT value FROM json_each(?))";
        self.steps(condition, [&selection.chat_id, &json(&selection.turn_ids)])
    }

    /// What is left to redo of the chat's last undo that is not wholly redone.
    pub fn steps_of_last_undo(&self, chat_id: &str) -> Result<Vec<Step>> {
        let condition = "action = (SELECT max(action) FROM changes JOIN actions ON actions.id = action
                                   WHERE chat_id = ? AND kind = 'undo' AND NOT taken_back)";
        self.steps(condition, [chat_id])
    }

    /// Oldest first, without those that were taken back.
    fn steps(&self, condition: &str, params: impl Params) -> Result<Vec<Step>> {
        let sql = format!(
            "SELECT changes.id, path, before, after, uncertain, changes.turn_id, takes_back, command, moved_head
             FROM changes JOIN actions ON actions.id = action
             WHERE NOT taken_back AND {condition} ORDER BY changes.id"
        );
        self.query(&sql, params, |row| {
            let change = Change {
                uncertain: row.get(4)?,
                turn_id: row.get(5)?,
                takes_back: from_json(row, 6)?,
                ..Change::new(path_from(row.get(1)?), from_json(row, 2)?, from_json(row, 3)?)
            };
            Ok(Step { id: row.get(0)?, change, command: row.get(7)?, moved_head: row.get(8)? })
        })
    }

    pub fn keep(&self, chat_id: &str, path: &Path, hunk: &str) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO kept VALUES (?, ?, ?)", params![chat_id, path_bytes(path), hunk])
    }

    pub fn kept(&self, chat_id: &str, path: &Path) -> Result<HashSet<String>> {
        let sql = "SELECT hunk FROM kept WHERE chat_id = ? AND path = ?";
        Ok(self.query(sql, params![chat_id, path_bytes(path)], |row| row.get(0))?.into_iter().collect())
    }

    pub fn number(&self, sql: &str, params: impl Params) -> Result<i64> {
        self.0
            .prepare_cached(sql)
            .and_then(|mut query| query.query_row(params, |row| row.get(0)))
            .map_err(|error| self.0.failure(error))
    }

    pub fn execute(&self, sql: &str, params: impl Params) -> Result<()> {
        self.0
            .prepare_cached(sql)
            .and_then(|mut statement| statement.execute(params))
            .map(drop)
            .map_err(|error| self.0.failure(error))
    }

    pub fn query<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut query = self.0.prepare_cached(sql).map_err(|error| self.0.failure(error))?;
        query.query_map(params, read).and_then(Iterator::collect).map_err(|error| self.0.failure(error))
    }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

fn from_json<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into()))
}
