#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod accounts;
mod clouds;
mod dialects;
mod failures;
mod histories;
mod kept;
mod kit;
mod local;
mod models;
mod parameters;
mod reading;
mod refusals;
mod requests;
mod server;
mod streams;
mod strict;
mod text_tools;
