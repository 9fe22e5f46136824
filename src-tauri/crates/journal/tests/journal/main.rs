#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]
#![cfg(unix)]

mod coverage;
#[cfg(target_os = "linux")]
mod kills;
mod lines;
mod model;
mod moves;
mod rearranged;
mod review;
mod site;
mod stored;
mod undo;
mod walks;
