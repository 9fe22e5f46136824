//! The user's own commands, run at five points of a turn. The journal records each as it does any command.

mod answer;
mod bare_shell;
mod config;
mod runner;

pub(crate) use answer::{HookAnswer, HookPermission};
pub(crate) use config::HookEvent;
pub use config::Hooks;
pub(crate) use runner::{HookPoint, HookRunner};
