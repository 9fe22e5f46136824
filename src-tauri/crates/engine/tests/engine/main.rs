#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]
#![cfg_attr(not(target_os = "linux"), allow(dead_code, unused_imports, reason = "some tests are for Linux alone"))]

mod arguments;
mod bench;
mod browse;
mod browser;
mod chat_list;
mod claims;
mod composing;
mod context;
#[cfg(unix)]
mod encodings;
mod extending;
mod gate;
mod intent;
mod jobs;
#[cfg(target_os = "linux")]
mod languages;
mod loops;
mod mcp;
mod model;
mod opening_facts;
#[cfg(target_os = "linux")]
mod ordinary_jobs;
mod pages;
mod prompt;
mod reads;
mod released;
mod reviewing;
mod settings;
mod small_models;
mod switching;
mod talk;
mod tasks;
mod telemetry;
mod tour;
mod turns;
mod undo;
mod web;
