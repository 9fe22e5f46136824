//! Belay as an editor's agent, over version 1 of the Agent Client Protocol. Internal to Belay.
//!
//! [`serve`] reads the client's messages and hands them to the `Agent`, which has a `Session` for each open chat.
//! A session starts turns. Its `Follower` turns their events into updates and their approvals into requests, which go
//! out through the `Peer`. `Buffers` keeps edits away from what the user has not saved.

mod agent;
mod approvals;
mod buffers;
mod calls;
mod choices;
mod commands;
mod diffs;
mod folder;
mod follower;
mod lines;
mod listing;
mod models;
mod names;
mod narrator;
mod peer;
mod prompt;
mod prompt_order;
mod results;
mod serve;
mod servers;
mod session;

pub use serve::{Ending, serve};
