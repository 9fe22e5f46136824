use std::path::{Path, PathBuf};

use belay_base::{Error, ErrorCode, Result, now_ms};
use belay_journal::database::{Database, Lock};
use parking_lot::Mutex;
use rusqlite::{OptionalExtension, Params, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Entry;
use crate::policy::{Mode, Rule};

const MIGRATIONS: &[&str] = &[include_str!("schema_1.sql")];
const RECENT_WORKSPACES: u32 = 10;

pub(crate) type EntryId = i64;

pub(crate) struct Row {
    pub id: EntryId,
    pub parent: Option<EntryId>,
    pub entry: Entry,
}

/// The chats database. Any number of processes may have it open.
pub struct Store {
    pub(super) connection: Mutex<Database>,
    locks: PathBuf,
}

impl Store {
    pub(crate) fn open(home: &Path) -> Result<Self> {
        let connection = Database::open(&home.join("chats.db"), MIGRATIONS)?;
        // From the start: a page that is split keeps a stale copy of its rows, which erasing a chat would not reach.
        connection.pragma_update(None, "secure_delete", true).map_err(|error| connection.failure(error))?;
        Ok(Self { connection: Mutex::new(connection), locks: home.join("locks") })
    }

    pub fn create_chat(&self, workspace: &Path, title: &str, parent: Option<&str>) -> Result<String> {
        let id = belay_base::new_id();
        let sql = "INSERT INTO chats (id, workspace, title, parent, mode) VALUES (?, ?, ?, ?, ?)";
        let values = params![id, workspace.to_string_lossy(), title, parent, to_json(&Mode::default())?];
        // The chat's first message flushes it.
        self.write(false, |connection| connection.execute(sql, values))?;
        Ok(id)
    }

    pub fn workspace_of(&self, chat_id: &str) -> Result<PathBuf> {
        self.column("SELECT workspace FROM chats WHERE id = ?", chat_id).map(PathBuf::from)
    }

    pub fn mode(&self, chat_id: &str) -> Result<Mode> {
        from_json(&self.column("SELECT mode FROM chats WHERE id = ?", chat_id)?)
    }

    pub(crate) fn set_mode(&self, chat_id: &str, mode: Mode) -> Result<()> {
        self.execute("UPDATE chats SET mode = ? WHERE id = ?", params![to_json(&mode)?, chat_id])
    }

    /// The `allow` rules that hold for this chat alone.
    pub fn rules(&self, chat_id: &str) -> Result<Vec<Rule>> {
        from_json(&self.column("SELECT rules FROM chats WHERE id = ?", chat_id)?)
    }

    pub fn set_rules(&self, chat_id: &str, rules: &[Rule]) -> Result<()> {
        self.execute("UPDATE chats SET rules = ? WHERE id = ?", params![to_json(&rules)?, chat_id])
    }

    /// Newest first.
    pub fn recent_workspaces(&self) -> Result<Vec<PathBuf>> {
        let sql = "SELECT path FROM recent_workspaces ORDER BY rowid DESC LIMIT ?";
        self.query(sql, [RECENT_WORKSPACES], |row| row.get::<_, String>(0).map(PathBuf::from))
    }

    pub fn remember_workspace(&self, path: &Path) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO recent_workspaces (path) VALUES (?)", [path.to_string_lossy()])
    }

    /// The right to append to a chat, or None if a turn holds it, in this process or another.
    pub(crate) fn try_lock(&self, chat_id: &str) -> Result<Option<Lock>> {
        // Only ids that we made may name a file.
        self.workspace_of(chat_id)?;
        Lock::try_take(&self.locks.join(chat_id))
    }

    pub(crate) fn append(&self, chat_id: &str, parent: Option<EntryId>, entry: &Entry) -> Result<EntryId> {
        let body = to_json(entry)?;
        self.write(entry.is_flushed(), |connection| {
            connection
                .prepare_cached("INSERT INTO entries (chat_id, parent, at, body) VALUES (?, ?, ?, ?)")?
                .insert(params![chat_id, parent, now_ms() as i64, body])
        })
    }

    /// The entries of all of a chat's branches, oldest first.
    pub(crate) fn rows(&self, chat_id: &str) -> Result<Vec<Row>> {
        let sql = "SELECT id, parent, body FROM entries WHERE chat_id = ? ORDER BY id";
        let rows = self.query(sql, [chat_id], |row| Ok((row.get(0)?, row.get(1)?, row.get::<_, String>(2)?)))?;
        rows.into_iter().map(|(id, parent, body)| Ok(Row { id, parent, entry: from_json(&body)? })).collect()
    }

    pub(crate) fn row(&self, chat_id: &str, id: EntryId) -> Result<Option<Row>> {
        let sql = "SELECT parent, body FROM entries WHERE id = ? AND chat_id = ?";
        let found = self.query(sql, params![id, chat_id], |row| Ok((row.get(0)?, row.get::<_, String>(1)?)))?.pop();
        found.map(|(parent, body)| Ok(Row { id, parent, entry: from_json(&body)? })).transpose()
    }

    pub(crate) fn time_of(&self, id: EntryId) -> Result<u64> {
        let at =
            self.with(|connection| connection.query_row("SELECT at FROM entries WHERE id = ?", [id], |row| row.get(0)));
        at.map(|at: i64| at as u64)
    }

    pub(crate) fn head(&self, chat_id: &str) -> Result<Option<EntryId>> {
        let sql = "SELECT max(id) FROM entries WHERE chat_id = ?";
        self.with(|connection| connection.query_row(sql, [chat_id], |row| row.get(0)))
    }

    pub(super) fn column(&self, sql: &str, chat_id: &str) -> Result<String> {
        let found =
            self.with(|connection| connection.prepare_cached(sql)?.query_row([chat_id], |row| row.get(0)).optional());
        found?.ok_or_else(|| {
            Error::new(ErrorCode::NotFound, format!("There is no chat {chat_id}. `belay chats` lists the ids."))
        })
    }

    pub(super) fn execute(&self, sql: &str, params: impl Params) -> Result<()> {
        self.write(true, |connection| connection.execute(sql, params)).map(drop)
    }

    pub(super) fn query<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.with(|connection| connection.prepare_cached(sql)?.query_map(params, read)?.collect())
    }

    /// Every write survives a kill. A `flushed` one, and all before it, also survive a power cut.
    fn write<T>(&self, flushed: bool, work: impl FnOnce(&Database) -> rusqlite::Result<T>) -> Result<T> {
        self.with(|connection| {
            connection.pragma_update(None, "synchronous", if flushed { "FULL" } else { "NORMAL" })?;
            work(connection)
        })
    }

    fn with<T>(&self, work: impl FnOnce(&Database) -> rusqlite::Result<T>) -> Result<T> {
        let connection = self.connection.lock();
        work(&connection).map_err(|error| connection.failure(error))
    }
}

fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}

fn from_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| {
        let message = format!("This chat can't be read ({error}). If a newer Belay wrote it, update Belay.");
        Error::new(ErrorCode::Storage, message)
    })
}
