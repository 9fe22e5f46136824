use std::fmt::Display;
use std::io;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::sentences::{Refusal, if_known};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. Programs branch on `code`; `message` names the cause and the next step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS, thiserror::Error)]
#[error("{message}")]
#[ts(rename = "Failure")]
#[non_exhaustive]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    /// With `outside_workspace`: the folder that the user could add to `additionalDirectories`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub folder: Option<String>,
    /// With `denied` and `blocked_command`, for a call that was not let through. `message` is its sentence.
    #[serde(default, deserialize_with = "if_known", skip_serializing_if = "Option::is_none")]
    #[ts(as = "Option<Refusal>", optional)]
    pub refusal: Option<Box<Refusal>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorCode {
    FileNotFound,
    PermissionDenied,
    OutsideWorkspace,
    FileTooLarge,
    EncodingError,
    /// A folder, pipe or device where a file was expected, or the reverse.
    WrongFileType,
    /// The file's content is damaged, or in a format that can't be read.
    UnreadableFile,
    /// An ignore file or a rule keeps the path from the model.
    IgnoredPath,
    StaleFile,
    UnreadFile,
    NoMatch,
    AmbiguousMatch,
    DiskFull,
    Io,
    BlockedCommand,
    Denied,
    Timeout,
    Cancelled,
    InvalidArguments,
    /// An id that names no chat, approval, job, tool or provider.
    NotFound,
    LimitReached,
    Conflict,
    /// Git or one of its hooks refused. The message has what they printed.
    GitFailed,
    ChatBusy,
    NoWorkspace,
    NoModel,
    InvalidSettings,
    Storage,
    /// The provider refused the key, or there is none.
    BadKey,
    QuotaSpent,
    RateLimited,
    Overloaded,
    ContextOverflow,
    ModelNotFound,
    Network,
    /// Any other failure of the provider.
    Provider,
    Internal,
    /// The machine that has the folder is not connected.
    HostAway,
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), folder: None, refusal: None }
    }

    /// Explains a failed file operation on `subject`, usually a path.
    pub fn io(subject: impl Display, error: &io::Error) -> Self {
        use io::ErrorKind as Kind;
        let (code, advice) = match error.kind() {
            Kind::NotFound => (ErrorCode::FileNotFound, "does not exist. Check the path."),
            Kind::PermissionDenied | Kind::ReadOnlyFilesystem => {
                (ErrorCode::PermissionDenied, "can't be accessed: permission denied. Check its owner and mode.")
            }
            Kind::IsADirectory => (ErrorCode::WrongFileType, "is a folder. Name a file in it."),
            Kind::NotADirectory => (ErrorCode::WrongFileType, "has a file where a folder is needed. Check the path."),
            Kind::NotSeekable => (ErrorCode::WrongFileType, "is a pipe, socket or device. Name a regular file."),
            Kind::StorageFull | Kind::QuotaExceeded => {
                (ErrorCode::DiskFull, "can't be written: the disk is full. Free some space, then try again.")
            }
            _ => return Self::new(ErrorCode::Io, format!("{subject}: {error}.")),
        };
        Self::new(code, format!("{subject} {advice}"))
    }

    pub fn cancelled() -> Self {
        Self::new(ErrorCode::Cancelled, "The user stopped this before it finished.")
    }

    /// A fault in Belay itself.
    pub fn internal(cause: impl Display) -> Self {
        Self::new(ErrorCode::Internal, format!("Belay hit a bug: {cause}. Try again, and report it if it repeats."))
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        let is_blocked = matches!(refusal, Refusal::Blocked { .. });
        let error =
            Self::new(if is_blocked { ErrorCode::BlockedCommand } else { ErrorCode::Denied }, refusal.to_string());
        Self { refusal: Some(refusal.into()), ..error }
    }
}
