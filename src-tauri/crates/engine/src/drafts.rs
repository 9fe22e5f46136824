//! What the user has typed and not yet sent or saved. It is kept with the chats, so it outlasts a kill.

use belay_base::{Error, ErrorCode, ProjectId, Result};
use serde::Serialize;
use ts_rs::TS;

use crate::Engine;

const MAX_BYTES: usize = 200_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct Draft {
    /// A chat's id or a project's path, with which it is erased or moved. Empty if it belongs to neither.
    pub owner: String,
    /// Whatever the host calls it.
    pub field: String,
    pub text: String,
}

impl Engine {
    pub fn drafts(&self) -> Result<Vec<Draft>> {
        self.0.chats.store.database().query("SELECT owner, field, text FROM drafts", [], |row| {
            Ok(Draft { owner: row.get(0)?, field: row.get(1)?, text: row.get(2)? })
        })
    }

    /// An empty `text` removes the draft.
    pub fn set_draft(&self, owner: &str, field: &str, text: &str) -> Result<()> {
        if text.len() > MAX_BYTES {
            let message = "This draft is larger than 200 MB, so it lasts only until the window closes. Shorten it.";
            return Err(Error::new(ErrorCode::LimitReached, message));
        }
        let written = self.0.chats.store.database().write(false, |connection| match text {
            "" => connection.execute("DELETE FROM drafts WHERE owner = ? AND field = ?", [owner, field]),
            _ => connection.execute("INSERT OR REPLACE INTO drafts VALUES (?, ?, ?)", [owner, field, text]),
        });
        written.map(drop)
    }

    pub(crate) fn erase_drafts(&self, project: &ProjectId) -> Result<()> {
        self.0.chats.store.database().execute("DELETE FROM drafts WHERE owner = ?", [project.as_str()]).map(drop)
    }

    /// Where both have a message, the two are joined. Of any other field, the one at `to` stays.
    pub(crate) fn move_drafts(&self, from: &ProjectId, to: &ProjectId) -> Result<()> {
        let sql = "INSERT INTO drafts SELECT ?2, field, text FROM drafts WHERE owner = ?1
                   ON CONFLICT DO UPDATE SET text = excluded.text || char(10, 10) || text WHERE field = 'message'";
        self.0.chats.store.database().execute(sql, [from.as_str(), to.as_str()])?;
        self.erase_drafts(from)
    }
}
