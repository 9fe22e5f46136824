//! A long transcript in pieces, from its end backwards.

use belay_base::Result;
use belay_tools::Display;
use serde::Serialize;
use ts_rs::TS;

use crate::log::{Entry, EntryId, branch};
use crate::{Chats, Event};

/// A page has this many entries, and then the rest of the turn that they begin in.
const PAGE_ENTRIES: usize = 60;

/// Some whole turns of a chat.
#[derive(Clone, Debug, Serialize, TS)]
#[non_exhaustive]
pub struct Page {
    pub events: Vec<Event>,
    /// Where the page before this one ends. None at the chat's start.
    pub earlier: Option<i64>,
}

impl Chats {
    pub fn page(&self, chat_id: &str, end: Option<EntryId>) -> Result<Page> {
        let (mut entries, mut earlier) = (Vec::new(), end);
        while let Some(id) = earlier.take()
            && let Some(row) = self.store.row(chat_id, id)?
        {
            let is_full = entries.len() >= PAGE_ENTRIES && matches!(row.entry, Entry::User { .. });
            entries.push(row.entry);
            earlier = row.parent;
            if is_full {
                break;
            }
        }
        Ok(Page { events: entries.iter().rev().flat_map(Entry::events).collect(), earlier })
    }

    pub fn totals(&self, chat_id: &str, end: EntryId) -> Result<Vec<Event>> {
        let mut events = self.all_up_to(chat_id, Some(end))?.events;
        events.retain(|event| match event {
            Event::ToolResult { display, .. } => matches!(display, Some(Display::Todos { .. } | Display::Task { .. })),
            other => matches!(other, Event::Usage { .. } | Event::Compacted { .. }),
        });
        Ok(events)
    }

    pub(crate) fn all_up_to(&self, chat_id: &str, end: Option<EntryId>) -> Result<Page> {
        let rows = branch(self.store.rows(chat_id)?, end);
        Ok(Page { events: rows.iter().flat_map(|row| row.entry.events()).collect(), earlier: None })
    }
}
