//! The user's own commands, run at fixed points of a turn. The journal records each as it does any command.

mod answer;
mod bare_shell;
mod config;
mod dialect;
mod process;
mod runner;
mod session;
mod shell_choice;
mod transcript;

pub(crate) use answer::{HookAnswer, HookPermission};
pub use config::{Hook, HookAction, Hooks, Matcher, fill_in_variables};
pub use dialect::{CallView, Dialect, HookEvent, OwnNames};
pub(crate) use runner::{HookPoint, HookRunner, HookSubject};
pub(crate) use session::{Farewell, Session, Sessions};
pub use shell_choice::Shells;
