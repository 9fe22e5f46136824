#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[cfg(unix)]
mod analysis;
#[cfg(unix)]
mod footprint;
mod interpreters;
mod windows;
