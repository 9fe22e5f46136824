//! What the user does with whole chats: listing, marking, finding, deleting and moving them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use belay_base::{Error, ErrorCode, Result};
use belay_journal::database::{Lock, failure};
use rusqlite::{Params, params};
use serde::Serialize;
use ts_rs::TS;

use super::Store;
use crate::{ChatStatus, ChatSummary};

const MAX_HITS: usize = 100;
/// Characters before the word that was found, and in all.
const EXCERPT: (usize, usize) = (12, 120);

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct ChatHit {
    pub chat: ChatSummary,
    /// From the newest message with one of the words. None if only the title has them.
    pub excerpt: Option<String>,
}

impl Store {
    pub(crate) fn chats(&self, workspace: &Path) -> Result<Vec<ChatSummary>> {
        self.summaries("workspace = ? AND NOT deleted", [workspace.to_string_lossy()])
    }

    /// Of every workspace.
    pub(crate) fn all_chats(&self, deleted: bool) -> Result<Vec<ChatSummary>> {
        self.summaries("deleted = ?", [deleted])
    }

    /// Newest first. Sub-tasks are left out, and so is a chat whose first entry was never written.
    fn summaries(&self, condition: &str, params: impl Params) -> Result<Vec<ChatSummary>> {
        let sql = format!(
            "SELECT chats.id, title, workspace, at, pinned, unread FROM chats
             JOIN entries ON entries.id = (SELECT max(id) FROM entries WHERE chat_id = chats.id)
             WHERE chats.parent IS NULL AND {condition} ORDER BY entries.id DESC"
        );
        self.query(&sql, params, |row| {
            Ok(ChatSummary {
                id: row.get(0)?,
                title: row.get(1)?,
                workspace: row.get(2)?,
                updated_at: row.get::<_, i64>(3)? as u64,
                status: ChatStatus::Idle,
                pinned: row.get(4)?,
                unread: row.get(5)?,
            })
        })
    }

    pub fn title(&self, chat_id: &str) -> Result<String> {
        self.column("SELECT title FROM chats WHERE id = ?", chat_id)
    }

    pub fn set_title(&self, chat_id: &str, title: &str) -> Result<()> {
        self.execute("UPDATE chats SET title = ? WHERE id = ?", [title, chat_id])
    }

    pub fn set_pinned(&self, chat_id: &str, pinned: bool) -> Result<()> {
        self.execute("UPDATE chats SET pinned = ? WHERE id = ?", params![pinned, chat_id])
    }

    pub fn set_unread(&self, chat_id: &str, unread: bool) -> Result<()> {
        self.execute("UPDATE chats SET unread = ? WHERE id = ?", params![unread, chat_id])
    }

    pub fn set_deleted(&self, chat_id: &str, deleted: bool) -> Result<()> {
        let _idle = deleted.then(|| self.lock_idle(chat_id)).transpose()?;
        self.execute("UPDATE chats SET deleted = ? WHERE id = ?", params![deleted, chat_id])
    }

    /// Removes a chat and its sub-tasks for good, overwriting their text in the database's files.
    pub fn erase(&self, chat_id: &str) -> Result<()> {
        let _idle = self.lock_idle(chat_id)?;
        let erase = |connection: &mut rusqlite::Connection| {
            connection.pragma_update(None, "secure_delete", true)?;
            let transaction = connection.transaction()?;
            for table in ["said", "queue", "entries"] {
                let family = "SELECT id FROM chats WHERE ?1 IN (id, parent)";
                transaction.execute(&format!("DELETE FROM {table} WHERE chat_id IN ({family})"), [chat_id])?;
            }
            transaction.execute("DELETE FROM chats WHERE ?1 IN (id, parent)", [chat_id])?;
            transaction.commit()?;
            connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")
        };
        erase(&mut self.connection.lock()).map_err(failure)
    }

    /// The newest of `chats` that hold each word of `query`, in any case, in their title or messages.
    /// It scans, since an index of words or trigrams can't find a Chinese word of two characters.
    pub(crate) fn search(&self, chats: Vec<ChatSummary>, query: &str) -> Result<Vec<ChatHit>> {
        let query = query.to_lowercase();
        let words: Vec<_> = query.split_whitespace().collect();
        let mut hits = Vec::new();
        for chat in chats {
            if words.is_empty() || hits.len() == MAX_HITS {
                break;
            }
            let sql = "SELECT text FROM said WHERE chat_id = ? ORDER BY rowid DESC";
            let (title, mut excerpt) = (chat.title.to_lowercase(), None);
            let mut found: HashMap<_, _> = words.iter().map(|word| (*word, title.contains(word))).collect();
            for text in self.query(sql, [&chat.id], |row| row.get::<_, String>(0))? {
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

    /// The folders that have chats, most recently begun first.
    pub fn workspaces(&self) -> Result<Vec<PathBuf>> {
        let sql = "SELECT workspace FROM chats WHERE NOT deleted AND parent IS NULL
                   GROUP BY workspace ORDER BY max(rowid) DESC";
        self.query(sql, [], |row| row.get::<_, String>(0).map(PathBuf::from))
    }

    /// Deleted chats too.
    pub fn chat_ids(&self, workspace: &Path) -> Result<Vec<String>> {
        let sql = "SELECT id FROM chats WHERE workspace = ? AND parent IS NULL";
        self.query(sql, [workspace.to_string_lossy()], |row| row.get(0))
    }

    pub fn move_chats(&self, from: &Path, to: &Path) -> Result<()> {
        self.execute("UPDATE chats SET workspace = ?2 WHERE workspace = ?1", [from, to].map(Path::to_string_lossy))
    }

    /// Keeps a turn from starting in the chat.
    pub fn lock_idle(&self, chat_id: &str) -> Result<Lock> {
        self.try_lock(chat_id)?.ok_or_else(|| {
            Error::new(ErrorCode::ChatBusy, "This chat is in the middle of a turn. Wait for it to end, or stop it.")
        })
    }
}

fn excerpt_at(text: &str, character: usize) -> String {
    let skipped = character.saturating_sub(EXCERPT.0);
    let part: String = text.chars().skip(skipped).take(EXCERPT.1).collect();
    let lead = if skipped > 0 { "…" } else { "" };
    format!("{lead}{}", part.split_whitespace().collect::<Vec<_>>().join(" "))
}
