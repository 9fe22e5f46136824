//! How commands and jobs stand.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Why the wait for a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
#[non_exhaustive]
pub enum Ending {
    /// A command that a signal ended has the code 128 plus that signal.
    Exited {
        code: i32,
    },
    TimedOut {
        seconds: u64,
    },
    Stopped,
    /// It goes on, as a job.
    Running,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct JobInfo {
    pub id: String,
    pub chat_id: Option<String>,
    pub command: String,
    pub started_at: u64,
    pub ending: Ending,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct JobOutput {
    pub job: JobInfo,
    /// The end of the output, with its colours.
    pub output: String,
}
