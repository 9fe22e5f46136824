//! The agent loop, its gate and the chat log. Internal to Belay.
//!
//! [`Chats`] owns the log and starts turns. A turn asks the model, takes each of its calls through the gate, and
//! appends what happened to the log, which hosts follow as [`Event`]s on the [`Bus`]. It works in a [`Checkout`],
//! with the [`TurnOptions`] that it was given at its start.

mod agent_kind;
mod approval;
mod asking;
mod branches;
mod briefing;
mod bus;
mod calls;
mod chat_tools;
mod chats;
mod checkout;
mod claims;
mod command_template;
mod compaction;
mod event;
mod extensions;
mod filling;
mod first_times;
mod front_matter;
mod gate;
pub mod hooks;
mod host_gate;
pub mod instructions;
mod job_news;
mod log;
mod loops;
mod mentioned_files;
mod message_hooks;
mod named_files;
mod opening;
mod pages;
pub mod policy;
mod prompt;
mod rehearsal;
mod replies;
mod rewind;
mod session_end;
mod shell_line;
mod stream;
mod tokens;
mod toolbox;
mod touched;
mod turn;
mod turn_context;
mod user_command;

pub use agent_kind::{AgentKind, Bounds, REVIEWER};
pub use approval::{Answer, Approval, CommandApproval, Scope, Subject};
pub use branches::ChatBranch;
pub use bus::{Bus, ChatStatus, Events};
pub use chats::{Chats, NextOptions};
pub use checkout::Checkout;
pub use command_template::{CommandTemplate, Piece, Slot};
pub use event::{Activity, CallState, Envelope, Event, Finish, Queued};
pub use extensions::{EditGuard, Extensions};
pub use front_matter::MarkdownFile;
pub use log::{ChatPlace, Store};
pub use opening::Opening;
pub use pages::{Page, Transcript};
pub use prompt::{Skill, worktree_note};
pub use rehearsal::Rehearsal;
pub use rewind::{Idle, Rewind, Turns};
pub use tokens::ContextUse;
pub use turn_context::TurnOptions;
pub use user_command::run_for_user;
