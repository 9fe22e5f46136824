//! The protocol, through the real `belay serve`.

pub mod client;
mod configuration;
mod queue;
mod wire;
mod workspaces;
