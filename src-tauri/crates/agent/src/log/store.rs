use std::path::{Path, PathBuf};

use belay_base::{ChatId, Error, ErrorCode, Notice, ProjectId, Result, new_id, now_ms};
use belay_storage::{Lock, SharedDatabase};
use parking_lot::Mutex;
use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::entry::Entry;
use super::version_1::upgraded;
use crate::event::EntryId;
use crate::policy::{Mode, Rule};

const MIGRATIONS: &[&str] = &[include_str!("schema_1.sql"), include_str!("schema_2.sql"), include_str!("schema_3.sql")];

pub(crate) struct Row {
    pub id: EntryId,
    pub parent: Option<EntryId>,
    pub entry: Entry,
}

/// The project that a chat belongs to, and the folder in which it works.
#[derive(Clone, Debug)]
pub struct ChatPlace {
    pub project: ProjectId,
    pub checkout: PathBuf,
}

/// The chats database. Any number of processes may have it open. Every method blocks.
pub struct Store {
    database: SharedDatabase,
    locks: PathBuf,
    pub(super) queue_changes: Mutex<()>,
}

impl Store {
    pub(crate) fn open(home: &Path) -> Result<Self> {
        let database = SharedDatabase::open(&home.join("chats.db"), MIGRATIONS)?;
        Ok(Self { database, locks: home.join("locks"), queue_changes: Mutex::default() })
    }

    /// For what is kept about whole chats and means nothing to a turn, such as titles and pins.
    pub fn database(&self) -> &SharedDatabase {
        &self.database
    }

    pub fn create_chat(&self, place: &ChatPlace, title: &str, parent: Option<&ChatId>) -> Result<ChatId> {
        let (id, parent, mode) = (new_id(), parent.map(ChatId::as_str), to_json(&Mode::default())?);
        let sql = "INSERT INTO chats (id, workspace, checkout, title, parent, mode)
                   VALUES (?1, ?2, nullif(?3, ?2), ?4, ?5, ?6)";
        let values = params![id, place.project.as_str(), place.checkout.to_string_lossy(), title, parent, mode];
        // The chat's first message flushes it.
        self.database.write(false, |connection| connection.execute(sql, values))?;
        Ok(id.into())
    }

    pub fn place_of(&self, chat_id: &ChatId) -> Result<ChatPlace> {
        let sql = "SELECT workspace, coalesce(checkout, workspace) FROM chats WHERE id = ?";
        self.about(chat_id, sql, |row| {
            Ok(ChatPlace { project: row.get::<_, String>(0)?.into(), checkout: row.get::<_, String>(1)?.into() })
        })
    }

    pub fn mode(&self, chat_id: &ChatId) -> Result<Mode> {
        from_json(&self.about(chat_id, "SELECT mode FROM chats WHERE id = ?", |row| row.get::<_, String>(0))?)
    }

    pub(crate) fn set_mode(&self, chat_id: &ChatId, mode: Mode) -> Result<()> {
        self.database.execute("UPDATE chats SET mode = ? WHERE id = ?", [&to_json(&mode)?, chat_id.as_str()]).map(drop)
    }

    /// The `allow` rules that hold for this chat alone.
    pub fn rules(&self, chat_id: &ChatId) -> Result<Vec<Rule>> {
        from_json(&self.about(chat_id, "SELECT rules FROM chats WHERE id = ?", |row| row.get::<_, String>(0))?)
    }

    pub fn set_rules(&self, chat_id: &ChatId, rules: &[Rule]) -> Result<()> {
        let sql = "UPDATE chats SET rules = ? WHERE id = ?";
        self.database.execute(sql, [&to_json(&rules)?, chat_id.as_str()]).map(drop)
    }

    /// The right to append to a chat. Fails if a turn holds it, in this process or another.
    pub fn lock_idle(&self, chat_id: &ChatId) -> Result<Lock> {
        // Only ids that we made may name a file.
        self.place_of(chat_id)?;
        Lock::try_take(&self.locks.join(chat_id.as_str()))?.ok_or_else(|| {
            let work = if self.writing_mark(chat_id).exists() { "an undo, redo or merge" } else { "a turn" };
            let message = format!("This chat is in the middle of {work}. Wait for it to end, or stop it.");
            Error::new(ErrorCode::ChatBusy, message)
        })
    }

    /// Where the file is that stands during the chat's undo, redo or merge.
    pub(crate) fn writing_mark(&self, chat_id: &ChatId) -> PathBuf {
        self.locks.join(format!("{chat_id}.writing"))
    }

    /// Reads from the chat's own row. `sql` takes its id.
    pub fn about<T>(
        &self,
        chat_id: &ChatId,
        sql: &str,
        read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<T> {
        self.database.query(sql, [chat_id.as_str()], read)?.pop().ok_or_else(|| {
            Error::new(ErrorCode::NotFound, format!("There is no chat {chat_id}. Check the id in the list of chats."))
        })
    }

    pub(crate) fn append(&self, chat_id: &ChatId, parent: Option<EntryId>, entry: &Entry) -> Result<EntryId> {
        let body = to_json(entry)?;
        self.database.write(entry.is_flushed(), |connection| {
            connection
                .prepare_cached("INSERT INTO entries (chat_id, parent, at, body) VALUES (?, ?, ?, ?)")?
                .insert(params![chat_id.as_str(), parent, now_ms() as i64, body])
        })
    }

    /// The entries of all of a chat's branches, oldest first.
    pub(crate) fn rows(&self, chat_id: &ChatId) -> Result<Vec<Row>> {
        self.rows_where("chat_id = ?", [chat_id.as_str()])
    }

    pub(crate) fn row(&self, chat_id: &ChatId, id: EntryId) -> Result<Option<Row>> {
        Ok(self.rows_where("id = ? AND chat_id = ?", params![id, chat_id.as_str()])?.pop())
    }

    pub(crate) fn time_of(&self, id: EntryId) -> Result<u64> {
        let at = self.database.query("SELECT at FROM entries WHERE id = ?", [id], |row| row.get::<_, i64>(0))?.pop();
        Ok(at.unwrap_or_default() as u64)
    }

    pub(crate) fn last_finish(&self, chat_id: &ChatId) -> Result<Option<EntryId>> {
        let sql = r#"SELECT max(id) FROM entries WHERE chat_id = ? AND body GLOB '{"type":"finished"*'"#;
        self.about(chat_id, sql, |row| row.get(0))
    }

    pub(crate) fn head(&self, chat_id: &ChatId) -> Result<Option<EntryId>> {
        self.about(chat_id, "SELECT max(id) FROM entries WHERE chat_id = ?", |row| row.get(0))
    }

    fn rows_where(&self, condition: &str, params: impl rusqlite::Params) -> Result<Vec<Row>> {
        let sql = format!("SELECT id, parent, body FROM entries WHERE {condition} ORDER BY id");
        self.database.query(&sql, params, |row| {
            let entry = entry_in(row.get_ref(2)?.as_bytes().unwrap_or_default());
            Ok(Row { id: row.get(0)?, parent: row.get(1)?, entry })
        })
    }
}

/// One record that can't be read must not cost the whole chat. It stays in the database as it is.
fn entry_in(body: &[u8]) -> Entry {
    match serde_json::from_slice(body) {
        Ok(entry) => upgraded(entry),
        Err(error) => Notice::RecordDamaged { cause: error.to_string() }.into(),
    }
}

pub(super) fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}

pub(super) fn from_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| {
        let message = format!("This chat can't be read ({error}). If a newer Belay wrote it, update Belay.");
        Error::new(ErrorCode::Storage, message)
    })
}
