#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod bench;
mod gate;
mod model;
#[cfg(target_os = "linux")]
mod ordinary_jobs;
mod reads;
mod settings;
mod turns;
mod types;
