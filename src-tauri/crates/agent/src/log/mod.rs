//! The chat log: an append-only tree of entries, of which the newest is the chat's head.

mod entry;
mod history;
mod store;
mod writer;

pub(crate) use entry::{CallResult, Entry};
pub(crate) use history::{History, branch};
pub use store::Store;
pub(crate) use store::{EntryId, Row};
pub(crate) use writer::Writer;
