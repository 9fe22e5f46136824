//! The protocol, through the real `belay serve`.

pub mod client;
mod configuration;
mod kills;
mod queue;
mod settings;
mod wire;
mod workspaces;
