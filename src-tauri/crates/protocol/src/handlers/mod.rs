//! One function for each request in the table, by its name.

mod accounts;
mod changes;
mod chats;
mod extensions;
mod files;
mod review;
mod settings;
mod terminals;
mod turns;
mod workspaces;
mod worktrees;

pub(crate) use accounts::*;
pub(crate) use changes::*;
pub(crate) use chats::*;
pub(crate) use extensions::*;
pub(crate) use files::*;
pub(crate) use review::*;
pub(crate) use settings::*;
pub(crate) use terminals::*;
pub(crate) use turns::*;
pub(crate) use workspaces::*;
pub(crate) use worktrees::*;
