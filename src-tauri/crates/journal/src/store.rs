//! The journal's database: transactions, the snapshot and the actions.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use belay_base::{Result, now_ms};
use belay_storage::Database;
use belay_workspace::Footprint;
use rusqlite::types::Type;
use rusqlite::{Params, Row, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Author;
use crate::state::{Known, path_bytes, path_from};

const MIGRATIONS: &[&str] = &[
    include_str!("schema_1.sql"),
    include_str!("schema_2.sql"),
    include_str!("schema_3.sql"),
    include_str!("schema_4.sql"),
];
/// More than there are.
const CACHED_STATEMENTS: usize = 100;

pub(crate) struct Store {
    database: Database,
    /// Holds the copies that are too large for the database.
    pub large_folder: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Kind {
    Edit,
    Command,
    /// A command that went on after its call.
    Job,
    Undo,
    Redo,
    /// Of a version from the history.
    Restore,
    /// Of changes that were made elsewhere: in a worktree, or with a `command` in a rehearsal.
    Apply,
    /// Of the versions that a removed worktree held.
    Shelve,
    /// What a look found while nothing of the agent's ran.
    User,
}

pub(crate) struct OpenAction {
    pub id: i64,
    pub kind: Kind,
    pub turn_id: Option<String>,
    pub at: i64,
    pub command: String,
    pub footprint: Footprint,
    pub settled_to: Option<i64>,
}

impl Kind {
    /// Belay itself writes the files, so the changes are stored beforehand.
    pub fn writes(self) -> bool {
        matches!(self, Self::Edit | Self::Undo | Self::Redo | Self::Restore | Self::Apply)
    }
}

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        let database = Database::open(path, MIGRATIONS)?;
        database.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        Ok(Self { database, large_folder: path.with_file_name("large") })
    }

    /// Every transaction survives a kill. A `flushed` one, and all before it, also survive a power cut.
    pub fn begin(&self, flushed: bool) -> Result<()> {
        let synchronous = if flushed { "FULL" } else { "NORMAL" };
        self.database
            .execute_batch(&format!("PRAGMA synchronous = {synchronous}; BEGIN IMMEDIATE"))
            .map_err(|error| self.database.failure(error))
    }

    pub fn end(&self, commit: bool) -> Result<()> {
        let committed = if commit {
            self.database.execute_batch("COMMIT").map_err(|error| self.database.failure(error))
        } else {
            Ok(())
        };
        if !self.database.is_autocommit() {
            self.database.execute_batch("ROLLBACK").map_err(|error| self.database.failure(error))?;
        }
        committed
    }

    pub fn generation(&self) -> Result<i64> {
        self.number("SELECT generation FROM meta", [])
    }

    pub fn snapshot(&self) -> Result<BTreeMap<PathBuf, Known>> {
        let sql = "SELECT path, state, coalesce(stat, 'null'), coalesce(identity, 'null') FROM snapshot";
        let rows = self.query(sql, [], |row| {
            let known = Known { state: from_json(row, 1)?, stat: from_json(row, 2)?, identity: from_json(row, 3)? };
            Ok((path_from(row.get(0)?), known))
        })?;
        Ok(rows.into_iter().collect())
    }

    /// Gives the new generation.
    pub fn update_snapshot(&self, entries: &[(PathBuf, Option<Known>)]) -> Result<i64> {
        for (path, known) in entries {
            match known {
                None => self.execute("DELETE FROM snapshot WHERE path = ?", [path_bytes(path)])?,
                Some(Known { state, stat, identity }) => self.execute(
                    "INSERT OR REPLACE INTO snapshot VALUES (?, ?, ?, ?)",
                    params![path_bytes(path), json(state), stat.as_ref().map(json), identity.as_ref().map(json)],
                )?,
            }
        }
        self.number("UPDATE meta SET generation = generation + 1 RETURNING generation", [])
    }

    pub fn open_action(&self, kind: Kind, author: &Author, branch: Option<String>) -> Result<i64> {
        let Author { chat_id, turn_id, call_id, chat_head } = author;
        self.number(
            "INSERT INTO actions (kind, chat_id, turn_id, call_id, chat_head, at, branch)
             VALUES (? ->> '$', ?, ?, ?, ?, ?, ?) RETURNING id",
            params![json(&kind), chat_id, turn_id, call_id, chat_head, now_ms() as i64, branch],
        )
    }

    /// `head` is where git's HEAD is as the command starts.
    pub fn note_command(&self, action: i64, command: &str, footprint: &Footprint, head: Option<String>) -> Result<()> {
        let sql = "UPDATE actions SET command = ?, footprint = ?, head = ? WHERE id = ?";
        self.execute(sql, params![command, json(footprint), head, action])
    }

    pub fn open_actions(&self) -> Result<Vec<OpenAction>> {
        let sql =
            "SELECT id, json_quote(kind), turn_id, at, coalesce(footprint, '{}'), settled_to, coalesce(command, '')
                   FROM actions WHERE is_open ORDER BY id";
        self.query(sql, [], |row| {
            Ok(OpenAction {
                id: row.get(0)?,
                kind: from_json(row, 1)?,
                turn_id: row.get(2)?,
                at: row.get(3)?,
                footprint: from_json(row, 4)?,
                settled_to: row.get(5)?,
                command: row.get(6)?,
            })
        })
    }

    /// `head` and `branch` are git's, as of now.
    pub fn note_head(&self, action: i64, head: Option<String>, branch: Option<String>) -> Result<()> {
        let sql = "UPDATE actions SET moved_head = coalesce(head != ?1, 0), head_after = ?1, branch = ?2
                   WHERE id = ?3 AND kind IN ('command', 'apply')";
        self.execute(sql, params![head, branch, action])
    }

    /// The action's changes up to `change` are made, or given up.
    pub fn note_settled(&self, action: i64, change: i64) -> Result<()> {
        self.execute("UPDATE actions SET settled_to = ? WHERE id = ?", [change, action])
    }

    pub fn become_job(&self, action: i64) -> Result<()> {
        self.execute("UPDATE actions SET kind = ? ->> '$' WHERE id = ?", params![json(&Kind::Job), action])
    }

    pub fn close_action(&self, action: i64) -> Result<()> {
        self.execute("UPDATE actions SET is_open = 0 WHERE id = ?", [action])
    }

    pub fn number(&self, sql: &str, params: impl Params) -> Result<i64> {
        self.database
            .prepare_cached(sql)
            .and_then(|mut query| query.query_row(params, |row| row.get(0)))
            .map_err(|error| self.database.failure(error))
    }

    pub fn execute(&self, sql: &str, params: impl Params) -> Result<()> {
        self.database
            .prepare_cached(sql)
            .and_then(|mut statement| statement.execute(params))
            .map(drop)
            .map_err(|error| self.database.failure(error))
    }

    pub fn query<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut query = self.database.prepare_cached(sql).map_err(|error| self.database.failure(error))?;
        query.query_map(params, read).and_then(Iterator::collect).map_err(|error| self.database.failure(error))
    }
}

pub(crate) fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

pub(crate) fn from_json<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into()))
}
