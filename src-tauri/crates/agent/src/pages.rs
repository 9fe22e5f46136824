//! A chat's transcript: whole, or in pieces from its end backwards.

use belay_base::{ChatId, Result};
use belay_tools::Display;
use serde::Serialize;
use ts_rs::TS;

use crate::bus::Bus;
use crate::event::{EntryId, Event};
use crate::log::{Entry, Queue, Store, branch};

/// A page has this many entries, and then the rest of the turn that they begin in.
const PAGE_ENTRIES: usize = 60;

/// A chat so far. Live events with a higher `seq` continue it.
#[derive(Clone, Debug, Serialize, TS)]
#[non_exhaustive]
pub struct Transcript {
    pub seq: u64,
    pub events: Vec<Event>,
    /// Where the page before this one ends, if only the last page was asked for and there is more.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub earlier: Option<i64>,
}

/// Some whole turns of a chat.
#[derive(Clone, Debug, Serialize, TS)]
#[non_exhaustive]
pub struct Page {
    pub events: Vec<Event>,
    /// Where the page before this one ends. None at the chat's start.
    pub earlier: Option<i64>,
}

pub(crate) fn transcript(store: &Store, bus: &Bus, chat_id: &ChatId, paged: bool) -> Result<Transcript> {
    let (seq, held) = bus.position(chat_id, || store.head(chat_id))?;
    let mut events = vec![Event::Mode { mode: store.mode(chat_id)? }];
    let page = if paged { store.page(chat_id, held.head)? } else { store.all_up_to(chat_id, held.head)? };
    events.extend(page.events);
    events.extend(held.unlogged);
    let messages = Queue { store, bus, chat_id }.shown()?;
    events.extend((!messages.is_empty()).then_some(Event::Queue { messages }));
    Ok(Transcript { seq, events, earlier: page.earlier })
}

impl Store {
    pub fn page(&self, chat_id: &ChatId, end: Option<EntryId>) -> Result<Page> {
        let (mut entries, mut earlier) = (Vec::new(), end);
        while let Some(id) = earlier.take()
            && let Some(row) = self.row(chat_id, id)?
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

    pub fn totals(&self, chat_id: &ChatId, end: EntryId) -> Result<Vec<Event>> {
        let mut events = self.all_up_to(chat_id, Some(end))?.events;
        events.retain(|event| match event {
            Event::ToolResult { display, .. } => matches!(display, Some(Display::Todos { .. } | Display::Task { .. })),
            other => matches!(other, Event::Usage { .. } | Event::Compacted { .. }),
        });
        Ok(events)
    }

    fn all_up_to(&self, chat_id: &ChatId, end: Option<EntryId>) -> Result<Page> {
        let rows = branch(self.rows(chat_id)?, end);
        Ok(Page { events: rows.iter().flat_map(|row| row.entry.events()).collect(), earlier: None })
    }
}
