#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod bench;
mod gate;
mod model;
mod reads;
mod settings;
mod turns;
mod types;
