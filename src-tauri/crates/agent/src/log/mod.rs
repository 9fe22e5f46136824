//! The chat log: an append-only tree of entries, of which the newest is the chat's head.

mod entry;
mod history;
mod queue;
mod shelf;
mod store;
mod writer;

pub(crate) use entry::{CallResult, Compaction, Entry, RepairedArguments, SetAside, Setup};
pub(crate) use history::{History, Mark, branch};
pub use queue::Queued;
pub use shelf::ChatHit;
pub use store::Store;
pub(crate) use store::{EntryId, Row};
pub(crate) use writer::Writer;
