//! What every other crate shares: [`Error`] with its [`ErrorCode`], ids, the typed sentences such as [`Notice`],
//! the clock, and the one place where [`text`] is cut. Internal to Belay.

mod address;
mod error;
mod ids;
pub mod json_lines;
mod platform;
mod sentences;
pub mod text;

use std::time::{SystemTime, UNIX_EPOCH};

pub use address::parse_url;
pub use error::{Error, ErrorCode, Result};
pub use ids::{CallId, ChatId, ProjectId, TurnId, new_id, time_of_id};
pub use platform::Platform;
pub use sentences::{ApprovalReason, Diagnosis, Hazard, Notice, PartNote, PartNotes, Refusal, if_known};

/// Milliseconds since the Unix epoch; 0 for a time before it.
pub fn epoch_ms(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

pub fn now_ms() -> u64 {
    epoch_ms(SystemTime::now())
}

/// Runs file or database work off the async threads. A panic in it becomes an error.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}

/// For a regular expression that stands in the source.
#[expect(clippy::expect_used, reason = "a mistake in one fails every test that uses it")]
pub fn pattern(text: &'static str) -> regex::Regex {
    regex::Regex::new(text).expect("a valid pattern")
}
