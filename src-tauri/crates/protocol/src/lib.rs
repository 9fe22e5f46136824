//! The one protocol between the engine and whatever shows it. Internal to Belay.
//!
//! `table.rs` declares each request. A [`Connection`] is one client, and answers requests by name. The window
//! passes its Tauri commands to one, and so does [`serve`] with JSON-RPC. Both hand on its [`Updates`].
//! The window's TypeScript client is generated from the same table.

mod channel;
mod connection;
mod handlers;
mod hosts;
mod interrupt;
mod replies;
mod request;
mod serve;
pub mod table;
#[cfg(test)]
mod typescript;
mod updates;

pub use channel::Channel;
pub use connection::{Caller, Connection};
pub use hosts::{HostAsks, HostFolders, HostPhase, HostQuestion, HostStatus};
pub use interrupt::interrupt;
pub use replies::{MenuEntry, Picked, Signal};
pub use request::{Declaration, Reply};
pub use serve::serve;
pub use updates::{Update, Updates};
