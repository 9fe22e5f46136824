//! A branch of the log, as the model sees it.

use belay_llm::{Call, Message, Part, ToolSpec};
use belay_tools::Ledger;
use std::sync::Arc;

use super::{Entry, EntryId, Row};
use crate::policy::Mode;

/// The rows from the first to `head`, leaving out branches that a rewind abandoned.
pub(crate) fn branch(rows: Vec<Row>, head: Option<EntryId>) -> Vec<Row> {
    let mut wanted = head;
    let mut path = Vec::new();
    for row in rows.into_iter().rev() {
        if Some(row.id) == wanted {
            wanted = row.parent;
            path.push(row);
        }
    }
    path.reverse();
    path
}

#[derive(Default)]
pub(crate) struct History {
    pub system: String,
    pub tools: Vec<ToolSpec>,
    pub messages: Vec<Message>,
    pub ledger: Arc<Ledger>,
    /// The mode that the model was last told of.
    pub mode: Option<Mode>,
    pub turns: u32,
    /// The last turn has no `Finished`.
    pub in_turn: bool,
    /// The last reply's calls that have no result yet.
    pub open_calls: Vec<OpenCall>,
}

pub(crate) struct OpenCall {
    pub call: Call,
    /// It was let through, and could have changed something.
    pub started: bool,
}

impl History {
    pub fn add(&mut self, entry: Entry) {
        match entry {
            Entry::Setup { system, tools } => (self.system, self.tools) = (system, tools),
            Entry::User { text, turn, .. } => {
                (self.turns, self.in_turn) = (turn, true);
                self.messages.push(Message::User(vec![Part::text(text)]));
            }
            Entry::Note { text, mode } => {
                self.mode = mode.or(self.mode);
                self.messages.push(Message::User(vec![Part::text(text)]));
            }
            Entry::Reply { reply, .. } => {
                self.open_calls = reply.calls().map(|call| OpenCall { call: call.clone(), started: false }).collect();
                self.messages.push(Message::Assistant(reply));
            }
            Entry::Decision { call_id, allowed, only_reads, .. } => {
                for open in self.open_calls.iter_mut().filter(|open| open.call.id == call_id) {
                    open.started = allowed && !only_reads;
                }
            }
            Entry::Result(call) => {
                self.open_calls.retain(|open| open.call.id != call.result.call_id);
                self.ledger.note(&call.seen);
                self.messages.push(Message::Tool(call.result));
            }
            Entry::Finished { .. } => self.in_turn = false,
            Entry::Notice { .. } | Entry::Error { .. } | Entry::Rewound { .. } => {}
        }
    }
}
