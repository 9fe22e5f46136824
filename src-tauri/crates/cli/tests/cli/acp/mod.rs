//! `belay acp`, through the real `acpx` and through a client of our own. Both check each message against the schema.

mod acpx;
mod approvals;
mod buffers;
mod client;
mod diffs;
mod elsewhere;
mod endings;
mod schema;
mod sessions;
mod turns;
mod wire;
