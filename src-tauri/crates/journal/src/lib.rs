//! What the agent changed, and taking it back. Internal to Belay.

pub mod database;
