//! The tools that a model can call. Internal to Belay.
//!
//! A [`Tool`] turns arguments into a [`Prepared`] call, which states its
//! [`Effect`] before anything happens. Running that gives an [`Output`]. The
//! [`Registry`] holds the tools on offer, and a [`ToolSource`] adds those that the user configured.

mod arguments;
mod checker;
mod commands;
mod discovered;
mod display;
mod files;
mod outside;
mod registry;
mod seal;
mod tool;

pub use arguments::parse;
pub use checker::{Checker, RENAME_SYMBOL, Verdict};
pub use commands::{CommandPlan, EXECUTE_COMMAND, applied_output};
pub use discovered::Discovered;
pub use display::{
    CommandRun, Display, FileRead, Todo, TodoStatus, WebHit, data_url, found_display, page_display, stopped_command,
    task_display, text_in, web_hit,
};
pub use files::{Fresh, Ledger, Seen, edit, edit_with_notes, files_matching};
pub use outside::{Offer, OutsideTool, ToolSource};
pub use registry::Registry;
pub use seal::Seal;
pub use tool::{AskUser, Context, Effect, Output, Prepared, Question, Reach, Running, Tool, spec};
