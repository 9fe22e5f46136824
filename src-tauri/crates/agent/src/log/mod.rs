//! The chat log: an append-only tree of entries, of which the newest is the chat's head.

mod cut_short;
mod deeds;
mod entry;
mod history;
mod queue;
mod screenshots;
mod store;
mod task_report;
mod underway;
mod version_1;
mod writer;
mod writing_mark;

pub(crate) use entry::{CallResult, Compaction, Entry, RepairedArguments, SetAside, Setup, WrittenNames};
pub(crate) use history::{History, Mark, branch};
pub(crate) use queue::Queue;
pub(crate) use screenshots::has_screenshot;
pub(crate) use store::Row;
pub use store::{ChatPlace, Store};
pub(crate) use task_report::TaskReport;
pub(crate) use writer::Writer;
pub use writing_mark::WritingMark;
