#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]
#![cfg_attr(not(target_os = "linux"), allow(dead_code, unused_imports, reason = "some tests are for Linux alone"))]
#![cfg(unix)]

mod acp;
#[cfg(target_os = "linux")]
mod doctor;
#[cfg(target_os = "linux")]
mod faults;
mod files;
#[cfg(target_os = "linux")]
mod losing;
mod mcp;
#[allow(dead_code, reason = "the engine's tests use the rest")]
#[path = "../../../engine/tests/engine/model.rs"]
mod model;
#[cfg(unix)]
mod pipes;
mod place;
mod providers;
#[cfg(target_os = "linux")]
mod remote;
mod run;
mod serve;
#[cfg(target_os = "linux")]
mod shell;
mod stored;
mod undo;
mod waiting;
