//! What is stored about whole chats and folders, and means nothing to a turn: titles, marks, search, recent folders.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use belay_agent::{ChatStatus, Chats};
use belay_base::{ChatId, Error, ProjectId, Result};
use belay_storage::SharedDatabase;
use rusqlite::{Params, params};
use serde::Serialize;
use ts_rs::TS;

use crate::accounts::ModelChoice;

const RECENT_PROJECTS: u32 = 10;
const MAX_HITS: usize = 100;
/// Characters before the word that was found, and in all.
const EXCERPT: (usize, usize) = (12, 120);

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChatSummary {
    pub id: String,
    pub title: String,
    pub workspace: String,
    /// Milliseconds since the Unix epoch.
    pub updated_at: u64,
    /// In this process.
    pub status: ChatStatus,
    pub pinned: bool,
    pub unread: bool,
    /// The chat's own. Without them it follows the settings.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub model: Option<ModelChoice>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub effort: Option<String>,
    /// The folder in which it works, unless that is `workspace`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub checkout: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct ChatHit {
    pub chat: ChatSummary,
    /// From the newest message with one of the words. None if only the title has them.
    pub excerpt: Option<String>,
}

/// Every method blocks.
pub(crate) struct Catalogue<'a>(pub &'a Chats);

impl Catalogue<'_> {
    pub fn of_project(&self, project: &ProjectId) -> Result<Vec<ChatSummary>> {
        self.summaries("workspace = ? AND NOT deleted", [project.as_str()])
    }

    /// Of every project.
    pub fn all(&self, deleted: bool) -> Result<Vec<ChatSummary>> {
        self.summaries("deleted = ?", [deleted])
    }

    pub fn summary(&self, chat_id: &ChatId) -> Result<Option<ChatSummary>> {
        Ok(self.summaries("chats.id = ? AND NOT deleted", [chat_id.as_str()])?.pop())
    }

    pub fn title(&self, chat_id: &ChatId) -> Result<String> {
        self.0.store.about(chat_id, "SELECT title FROM chats WHERE id = ?", |row| row.get(0))
    }

    pub fn set_title(&self, chat_id: &ChatId, title: &str) -> Result<()> {
        self.execute("UPDATE chats SET title = ? WHERE id = ?", [title, chat_id])
    }

    pub fn set_pinned(&self, chat_id: &ChatId, pinned: bool) -> Result<()> {
        self.execute("UPDATE chats SET pinned = ? WHERE id = ?", params![pinned, chat_id.as_str()])
    }

    pub fn set_unread(&self, chat_id: &ChatId, unread: bool) -> Result<()> {
        self.execute("UPDATE chats SET unread = ? WHERE id = ?", params![unread, chat_id.as_str()])
    }

    pub fn set_deleted(&self, chat_id: &ChatId, deleted: bool) -> Result<()> {
        let _idle = deleted.then(|| self.0.store.lock_idle(chat_id)).transpose()?;
        self.execute("UPDATE chats SET deleted = ? WHERE id = ?", params![deleted, chat_id.as_str()])
    }

    /// The chat's own model and effort.
    pub fn model(&self, chat_id: &ChatId) -> Result<(Option<ModelChoice>, Option<String>)> {
        let sql = "SELECT model ->> 'account', model ->> 'model', effort FROM chats WHERE id = ?";
        self.0.store.about(chat_id, sql, |row| Ok((model_at(row, 0)?, row.get(2)?)))
    }

    pub fn set_model(&self, chat_id: &ChatId, model: Option<&ModelChoice>, effort: Option<&str>) -> Result<()> {
        let model = model.map(serde_json::to_string).transpose().map_err(Error::internal)?;
        self.execute("UPDATE chats SET model = ?, effort = ? WHERE id = ?", params![model, effort, chat_id.as_str()])
    }

    /// Removes a chat and its sub-tasks for good, overwriting their text in the database's files.
    pub fn erase(&self, chat_id: &ChatId) -> Result<()> {
        let _idle = self.0.store.lock_idle(chat_id)?;
        self.database().write(true, |connection| {
            let transaction = connection.transaction()?;
            for table in ["said", "queue", "underway", "job_ends", "entries"] {
                let family = "SELECT id FROM chats WHERE ?1 IN (id, parent)";
                transaction.execute(&format!("DELETE FROM {table} WHERE chat_id IN ({family})"), [chat_id.as_str()])?;
            }
            transaction.execute("DELETE FROM drafts WHERE owner = ?", [chat_id.as_str()])?;
            transaction.execute("DELETE FROM chats WHERE ?1 IN (id, parent)", [chat_id.as_str()])?;
            transaction.commit()?;
            connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")
        })
    }

    /// The newest chats that hold each word of `query`, in any case, in their title or messages.
    /// It scans, since an index of words or trigrams can't find a Chinese word of two characters.
    pub fn search(&self, query: &str) -> Result<Vec<ChatHit>> {
        let query = query.to_lowercase();
        let words: Vec<_> = query.split_whitespace().collect();
        let mut hits = Vec::new();
        for chat in self.all(false)? {
            if words.is_empty() || hits.len() == MAX_HITS {
                break;
            }
            let sql = "SELECT text FROM said WHERE chat_id = ? ORDER BY rowid DESC";
            let (title, mut excerpt) = (chat.title.to_lowercase(), None);
            let mut found: HashMap<_, _> = words.iter().map(|word| (*word, title.contains(word))).collect();
            for text in self.database().query(sql, [&chat.id], |row| row.get::<_, String>(0))? {
                let lower = text.to_lowercase();
                for word in &words {
                    let Some((before, _)) = lower.split_once(word) else { continue };
                    found.insert(word, true);
                    excerpt.get_or_insert_with(|| excerpt_at(&text, before.chars().count()));
                }
            }
            if found.values().all(|is_found| *is_found) {
                hits.push(ChatHit { chat, excerpt });
            }
        }
        Ok(hits)
    }

    /// The projects that have chats, most recently begun first.
    pub fn projects(&self) -> Result<Vec<PathBuf>> {
        let sql = "SELECT workspace FROM chats WHERE NOT deleted AND parent IS NULL
                   AND EXISTS (SELECT 1 FROM entries WHERE chat_id = chats.id)
                   GROUP BY workspace ORDER BY max(rowid) DESC";
        self.database().query(sql, [], |row| row.get::<_, String>(0).map(PathBuf::from))
    }

    /// Newest first.
    pub fn recent_projects(&self) -> Result<Vec<PathBuf>> {
        let sql = "SELECT path FROM recent_workspaces ORDER BY rowid DESC LIMIT ?";
        self.database().query(sql, [RECENT_PROJECTS], |row| row.get::<_, String>(0).map(PathBuf::from))
    }

    pub fn remember(&self, project: &ProjectId) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO recent_workspaces (path) VALUES (?)", [project.as_str()])
    }

    /// Deleted chats too.
    pub fn chat_ids(&self, project: &ProjectId) -> Result<Vec<ChatId>> {
        let sql = "SELECT id FROM chats WHERE workspace = ? AND parent IS NULL";
        self.database().query(sql, [project.as_str()], |row| row.get::<_, String>(0).map(ChatId::from))
    }

    /// Oldest first, deleted ones too.
    pub fn chats_in(&self, checkout: &Path) -> Result<Vec<ChatId>> {
        let sql = "SELECT id FROM chats WHERE checkout = ? AND parent IS NULL ORDER BY rowid";
        self.database().query(sql, [checkout.to_string_lossy()], |row| row.get::<_, String>(0).map(ChatId::from))
    }

    /// Its chats work in their project's folder from now on.
    pub fn leave_checkout(&self, checkout: &Path) -> Result<()> {
        self.execute("UPDATE chats SET checkout = NULL WHERE checkout = ?", [checkout.to_string_lossy()])
    }

    pub fn move_chats(&self, from: &ProjectId, to: &ProjectId) -> Result<()> {
        self.execute("UPDATE chats SET workspace = ?2 WHERE workspace = ?1", [from.as_str(), to.as_str()])
    }

    /// Newest first. Sub-tasks are left out, and so is a chat whose first entry was never written.
    fn summaries(&self, condition: &str, params: impl Params) -> Result<Vec<ChatSummary>> {
        let sql = format!(
            "SELECT chats.id, title, workspace, at, pinned, unread, model ->> 'account', model ->> 'model', effort,
                    checkout FROM chats
             JOIN entries ON entries.id = (SELECT max(id) FROM entries WHERE chat_id = chats.id)
             WHERE chats.parent IS NULL AND {condition} ORDER BY entries.id DESC"
        );
        self.database().query(&sql, params, |row| {
            Ok(ChatSummary {
                id: row.get(0)?,
                title: row.get(1)?,
                workspace: row.get(2)?,
                updated_at: row.get::<_, i64>(3)? as u64,
                status: self.0.bus.status(&row.get::<_, String>(0)?),
                pinned: row.get(4)?,
                unread: row.get(5)?,
                model: model_at(row, 6)?,
                effort: row.get(8)?,
                checkout: row.get(9)?,
            })
        })
    }

    fn execute(&self, sql: &str, params: impl Params) -> Result<()> {
        self.database().execute(sql, params).map(drop)
    }

    fn database(&self) -> &SharedDatabase {
        self.0.store.database()
    }
}

/// From two columns: the account and the model.
fn model_at(row: &rusqlite::Row, at: usize) -> rusqlite::Result<Option<ModelChoice>> {
    let (account, model): (Option<String>, Option<String>) = (row.get(at)?, row.get(at + 1)?);
    Ok(account.zip(model).map(|(account, model)| ModelChoice::new(account, model)))
}

fn excerpt_at(text: &str, character: usize) -> String {
    let skipped = character.saturating_sub(EXCERPT.0);
    let part: String = text.chars().skip(skipped).take(EXCERPT.1).collect();
    let lead = if skipped > 0 { "…" } else { "" };
    format!("{lead}{}", part.split_whitespace().collect::<Vec<_>>().join(" "))
}
