//! How commands and jobs stand.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Access;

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct JobInfo {
    pub id: String,
    pub chat_id: Option<String>,
    pub command: String,
    pub started_at: u64,
    pub ending: Ending,
    /// Those that it listens on. They are found on Linux only.
    #[serde(default)]
    pub ports: Vec<u16>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct JobOutput {
    pub job: JobInfo,
    /// The end of the output, with its colours.
    pub output: String,
}

/// How a command stands when a call returns.
#[derive(Clone, Debug)]
pub struct Report {
    pub ending: Ending,
    /// The job that the command is, or that holds what it left running.
    pub job_id: Option<String>,
    /// Its shell has exited, and other processes of it still run.
    pub lingers: bool,
    pub command: String,
    pub access: Access,
    pub started_at: u64,
    pub seconds: u64,
    pub ports: Vec<u16>,
    /// The hosts that it did not reach since the last report, each with a sentence on why.
    pub failed_hosts: BTreeMap<String, String>,
    /// It failed at a package cache, which is writable for the next command.
    pub can_be_repeated: bool,
    /// The wait was for some text, which has not come.
    pub missed_text: bool,
    /// What it printed since the last report: plain, and without its middle if it is long.
    pub text: String,
    /// The end of all that it printed, with its colours.
    pub coloured: String,
    /// The level that would probably have worked, if a failure looks like the sandbox's doing.
    pub more_access: Option<Access>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Captured {
    pub stdout: String,
    pub stderr: String,
    pub ending: Ending,
}
