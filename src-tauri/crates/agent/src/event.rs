//! What hosts see of a chat. A stored chat is replayed as the same events that it gave live.

use belay_base::{Error, ErrorCode, Notice};
use belay_tools::Display;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::approval::Approval;
use crate::policy::Mode;
use crate::tokens::ContextUse;

/// An entry of the chat log, by its row.
pub(crate) type EntryId = i64;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Envelope {
    /// None for the approval of a command that the user ran outside any chat.
    pub chat_id: Option<String>,
    /// Rises with each event, also across restarts. A transcript holds all of its chat's events up to its own `seq`.
    pub seq: u64,
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[ts(rename = "ChatEvent")]
#[non_exhaustive]
pub enum Event {
    /// A turn starts in this chat. Live only.
    #[non_exhaustive]
    Chat { id: String },
    /// The user's request. Turns count from 1. The text is empty if the user only let the turn before go on.
    #[non_exhaustive]
    User {
        text: String,
        turn: u32,
        /// As `data:` URLs.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        #[ts(as = "Option<Vec<String>>", optional)]
        images: Vec<String>,
    },
    /// A job has ended, so the last turn goes on. Another `finished` follows.
    #[non_exhaustive]
    Woken {},
    /// What the user said to steer the turn, as the model gets it.
    #[non_exhaustive]
    Steered {
        text: String,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        #[ts(as = "Option<Vec<String>>", optional)]
        images: Vec<String>,
    },
    /// The messages that wait now. A transcript ends with this if there are any.
    #[non_exhaustive]
    Queue { messages: Vec<Queued> },
    /// The model has this instruction file. It comes again when the file changes, and after a summary.
    #[non_exhaustive]
    Instructions { path: String },
    /// A summary is being written. Live only.
    #[non_exhaustive]
    Compacting {},
    /// The model's history was shortened: by a `summary`, or without one by setting old tool output aside.
    #[non_exhaustive]
    Compacted { summary: Option<String>, by_model: bool, cost_usd: Option<f64> },
    /// The call `id` runs a sub-task in the chat `chatId`. Live only: its result names the chat too.
    #[non_exhaustive]
    Task { id: String, chat_id: String },
    #[non_exhaustive]
    Mode { mode: Mode },
    /// The model is asked for a reply.
    #[non_exhaustive]
    Step {},
    /// What a slow model is busy with while there is nothing to show. Any later event ends it. Live only.
    #[non_exhaustive]
    Progress {
        activity: Activity,
        /// For `reading` in percent, and for `writing` in characters.
        amount: Option<u64>,
    },
    #[non_exhaustive]
    Text { text: String },
    #[non_exhaustive]
    Reasoning { text: String },
    /// A piece of a call's arguments. If no `toolCall` with this id comes before the step's end, the call was cut off.
    #[non_exhaustive]
    ToolCallDelta { id: String, name: String, text: String },
    /// The attempt failed: drop all since the last `step`. The next one starts after `waitMs`.
    #[non_exhaustive]
    Retry { attempt: u32, max_attempts: u32, wait_ms: u64, message: String },
    /// A whole call, before it is validated. A later reply may use the same id again.
    #[non_exhaustive]
    ToolCall { id: String, name: String, arguments: Value },
    /// Ends a reply.
    #[non_exhaustive]
    Usage {
        input_tokens: u64,
        output_tokens: u64,
        cached_tokens: u64,
        /// Null where the model has no known price.
        cost_usd: Option<f64>,
        context_window: Option<u64>,
        /// What filled the request.
        context: ContextUse,
        reasoning_ms: u64,
    },
    #[non_exhaustive]
    ToolState { id: String, state: CallState },
    /// A piece of a running command's output, with its colours. A flood is thinned out.
    #[non_exhaustive]
    ToolOutput { id: String, text: String },
    #[non_exhaustive]
    ToolResult {
        id: String,
        is_error: bool,
        state: CallState,
        duration_ms: u64,
        /// How many files the journal saw this call change.
        changed_files: usize,
        display: Option<Display>,
        error: Option<Error>,
    },
    #[non_exhaustive]
    Approval { approval: Box<Approval> },
    #[non_exhaustive]
    ApprovalClosed { id: String },
    /// Something that Belay did or saw, in a sentence for the user.
    #[non_exhaustive]
    Notice {
        text: String,
        /// `text` as a type. Some notices of older chats have none.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        notice: Option<Notice>,
    },
    /// The chat went back to an earlier message, or forward again: load its transcript anew. Live only.
    #[non_exhaustive]
    Rewound {},
    #[non_exhaustive]
    Error { code: ErrorCode, message: String },
    #[non_exhaustive]
    Finished {
        reason: Finish,
        /// The model's last reply was made in plan mode.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        #[ts(as = "Option<bool>", optional)]
        planned: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Activity {
    /// A local server loads the model.
    Loading,
    /// It reads the request.
    Reading,
    /// The model writes what may be a call.
    Writing,
}

/// A message that the user typed during a turn.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct Queued {
    pub id: String,
    pub text: String,
    /// It reaches the model at the running turn's next step. Otherwise it opens a turn once that one is done.
    pub steers: bool,
    /// An earlier turn left it behind, so it waits until the user sends it.
    pub parked: bool,
    /// As `data:` URLs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<String>>", optional)]
    pub images: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum CallState {
    Validating,
    /// For the user's approval.
    Waiting,
    Scheduled,
    Executing,
    Success,
    Error,
    /// Stopped, denied, or skipped after a denial.
    Cancelled,
}

/// Why a turn ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Finish {
    Done,
    Stopped,
    StepLimit,
    CostLimit,
    /// The model kept repeating itself.
    Loop,
    Failed,
    /// Belay was killed, or the machine went down.
    Interrupted,
}
