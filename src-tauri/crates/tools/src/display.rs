use belay_shell::{Access, Ending};
use belay_workspace::FileDiff;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A tool's result as the window shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
#[non_exhaustive]
pub enum Display {
    #[non_exhaustive]
    Read {
        files: Vec<FileRead>,
    },
    #[non_exhaustive]
    Listed {
        entries: usize,
    },
    #[non_exhaustive]
    Searched {
        matches: usize,
        files: usize,
    },
    #[non_exhaustive]
    Definitions {
        definitions: usize,
        files: usize,
    },
    #[non_exhaustive]
    Edited {
        diffs: Vec<FileDiff>,
    },
    Command(CommandRun),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct FileRead {
    pub path: String,
    /// The first and last line shown, if that was not the whole file.
    pub lines: Option<(u64, u64)>,
    /// What the file is, unless it is UTF-8 text: `GBK`, `PDF`, `PNG 640×480`.
    pub format: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CommandRun {
    pub command: String,
    /// The end of the output, with its colours.
    pub output: String,
    pub ending: Ending,
    /// The job that the command became, or that holds what it left running.
    pub job_id: Option<String>,
    pub access: Access,
    /// The level that would probably have worked, if the failure looks like the sandbox's doing.
    pub more_access: Option<Access>,
}
