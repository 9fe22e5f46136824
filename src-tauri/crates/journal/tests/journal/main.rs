#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]
#![cfg_attr(not(target_os = "linux"), allow(dead_code, unused_imports, reason = "some tests are for Linux alone"))]
#![cfg(unix)]

mod batches;
mod coverage;
#[cfg(target_os = "linux")]
mod kills;
mod lines;
mod model;
mod moves;
mod rearranged;
mod review;
mod site;
mod stopping;
mod stored;
mod undo;
mod vanishing;
mod walks;
