//! The agent loop, its gate and the chat log. Internal to Belay.
//!
//! [`Chats`] owns the log and starts turns. A turn asks the model, takes each
//! of its calls through the gate, and appends what happened to the log, which
//! hosts follow as [`Event`]s on the [`Bus`]. A [`Site`] is a workspace as the
//! gate sees it.

mod approval;
mod branches;
mod bus;
mod calls;
mod chat_tools;
mod chats;
mod context;
mod errand;
mod event;
mod extensions;
mod gate;
mod hooks;
mod log;
mod loops;
mod news;
mod opening;
mod pages;
pub mod policy;
mod prompt;
mod rewind;
mod site;
mod stream;
mod toolbox;
mod touched;
mod turn;

pub use approval::{Answer, Approval, CommandApproval, Scope, Subject};
pub use branches::ChatBranch;
pub use bus::{Bus, Events};
pub use chats::{ChatStatus, ChatSummary, Chats, Transcript};
pub use context::ContextUse;
pub use errand::TurnOptions;
pub use event::{CallState, Envelope, Event, Finish};
pub use extensions::{Extensions, Skill};
pub use hooks::Hooks;
pub use log::{ChatHit, Queued, Store};
pub use opening::Opening;
pub use pages::Page;
pub use rewind::{Idle, Rewind, Turns};
pub use site::Site;
