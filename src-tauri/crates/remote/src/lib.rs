//! Folders on other machines. Internal to Belay.
//!
//! A window's [`Hosts`] starts `belay remote` there, through `ssh` or another command. That is [`join`], which leads
//! to a [`daemon`] with an engine of its own. Between the two ends runs a `Link`, which delivers each message once,
//! however often the connection breaks.

mod address;
mod here;
mod link;
mod message;
#[cfg(unix)]
mod there;
mod tunnels;

pub use address::is_address;
pub use here::{Hosts, Programs, RemoteUpdates, RemoteWatch, answer_for_ssh};
pub use message::version;
#[cfg(unix)]
pub use there::{daemon, join};
