//! SQLite databases and file locks in a home that several processes share. Internal to Belay.
//!
//! A [`Database`] is one connection, migrated and checked for damage. A [`SharedDatabase`] serves many threads.
//! A [`Lock`] ends with its process. All of them block, so async code calls them through `belay_base::blocking`.

mod damage;
mod database;
mod lock;
mod shared;

pub use database::{Database, failure};
pub use lock::Lock;
pub use shared::SharedDatabase;
