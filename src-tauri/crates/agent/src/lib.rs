//! The agent loop, its gate and the chat log. Internal to Belay.

mod approval;
mod event;
pub mod policy;

pub use approval::{Answer, Approval, CommandApproval, Scope, Subject};
pub use event::{CallState, Envelope, Event, Finish};
