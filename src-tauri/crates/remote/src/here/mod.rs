//! The window's end.

mod app_state;
mod askpass;
mod board;
mod context;
mod drops;
mod host;
mod hosts;
mod loans;
mod memory;
mod names;
mod routing;
mod session;
mod ssh_config;
mod start;
mod transport;

pub use askpass::answer_for_ssh;
pub use context::{Programs, RemoteUpdates};
pub use hosts::Hosts;
pub use routing::RemoteWatch;
