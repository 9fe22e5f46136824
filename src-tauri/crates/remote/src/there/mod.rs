//! The host's end: `belay remote`.

mod asks;
mod daemon;
mod dropped;
mod entrance;
mod relays;
mod session;

pub use daemon::daemon;
pub use entrance::join;
