//! A file that stands while a chat's undo, redo or merge runs, so that the user hears of one that a kill cut short.

use std::fs;
use std::path::PathBuf;

use belay_base::ChatId;

use super::store::Store;

/// Dropping it removes the file. Only the holder of the chat's lock may have one.
pub struct WritingMark(PathBuf);

impl WritingMark {
    /// A full disk must not stand between the user and an undo, so the file may be missing.
    pub(crate) fn make(store: &Store, chat_id: &ChatId) -> Self {
        let path = path_of(store, chat_id);
        let _ = fs::write(&path, "");
        Self(path)
    }

    pub(crate) fn stands(store: &Store, chat_id: &ChatId) -> bool {
        path_of(store, chat_id).exists()
    }

    /// The one that a killed process left.
    pub(super) fn take_over(store: &Store, chat_id: &ChatId) -> Option<Self> {
        Self::stands(store, chat_id).then(|| Self(path_of(store, chat_id)))
    }
}

impl Drop for WritingMark {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

fn path_of(store: &Store, chat_id: &ChatId) -> PathBuf {
    store.locks.join(format!("{chat_id}.writing"))
}
