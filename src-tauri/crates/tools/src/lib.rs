//! The tools that a model can call. Internal to Belay.
//!
//! A [`Tool`] turns arguments into a [`Prepared`] call, which states its
//! [`Effect`] before anything happens. Running that gives an [`Output`]. The
//! [`Registry`] holds the tools on offer.

mod commands;
mod display;
mod files;
mod registry;
mod tool;

pub use commands::CommandPlan;
pub use display::{CommandRun, Display, FileRead, Todo, TodoStatus};
pub use files::{Fresh, Ledger, Seen, edit};
pub use registry::Registry;
pub use tool::{Context, Effect, Output, Prepared, Running, Tool, blocking, parse, spec};
