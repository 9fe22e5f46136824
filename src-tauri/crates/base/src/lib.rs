//! What every other crate shares: [`Error`] with its [`ErrorCode`], ids, the
//! clock, and the one place where [`text`] is cut. Internal to Belay.

mod error;
pub mod text;

use std::time::{SystemTime, UNIX_EPOCH};

pub use error::{Error, ErrorCode, Result};

/// A unique id. Ids sort by the time they were made.
pub fn new_id() -> String {
    uuid::Uuid::now_v7().simple().to_string()
}

/// Milliseconds since the Unix epoch; 0 for a time before it.
pub fn epoch_ms(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

pub fn now_ms() -> u64 {
    epoch_ms(SystemTime::now())
}
