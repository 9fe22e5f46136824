#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]
#![cfg_attr(not(target_os = "linux"), allow(dead_code, unused_imports, reason = "some tests are for Linux alone"))]

mod documents;
mod formats;
mod kept;
mod matching;
mod merging;
mod mutations;
mod neighbours;
mod properties;
mod replays;
mod scratch;
mod syntax;
#[cfg(target_os = "linux")]
mod writing;
