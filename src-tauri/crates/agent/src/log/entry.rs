//! What the log stores. Entries are JSON that every later release must read:
//! add variants, and fields with defaults, but change none.

use belay_base::Error;
use belay_llm::{Block, Call, Part, Reply, ToolResult, ToolSpec};
use belay_tools::{Display, Output, Seen};
use serde::{Deserialize, Serialize};

use super::EntryId;
use crate::policy::Mode;
use crate::{CallState, Event, Finish};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum Entry {
    /// Replayed as stored, so that an update of Belay does not break a chat's cached prefix.
    Setup {
        system: String,
        tools: Vec<ToolSpec>,
    },
    User {
        text: String,
        turn: u32,
        turn_id: String,
    },
    /// A fact for the model. `mode` is set when the fact is a change of mode.
    Note {
        text: String,
        mode: Option<Mode>,
    },
    /// A fact for the user.
    Notice {
        text: String,
    },
    Reply {
        reply: Reply,
        reasoning_ms: u64,
        context_window: Option<u64>,
    },
    /// Written before the call runs, so recovery knows which calls may have started.
    Decision {
        call_id: String,
        allowed: bool,
        only_reads: bool,
        reason: String,
    },
    Result(Box<CallResult>),
    Error {
        error: Error,
    },
    Finished {
        reason: Finish,
    },
    /// Its parent is not the entry before it. `from` is the head that a redo returns to.
    Rewound {
        from: Option<EntryId>,
        /// Files were undone along with it.
        with_files: bool,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CallResult {
    pub result: ToolResult,
    pub state: CallState,
    pub duration_ms: u64,
    pub changed_files: usize,
    pub display: Option<Display>,
    pub error: Option<Error>,
    pub seen: Vec<Seen>,
}

impl Entry {
    /// Every entry survives a kill. These also wait for the disk, and so survive a power cut along with all before them.
    pub fn is_flushed(&self) -> bool {
        matches!(
            self,
            Self::User { .. } | Self::Finished { .. } | Self::Decision { allowed: true, only_reads: false, .. }
        )
    }

    pub fn events(&self) -> Vec<Event> {
        vec![match self {
            Self::Setup { .. } | Self::Note { .. } | Self::Decision { .. } | Self::Rewound { .. } => return Vec::new(),
            Self::Reply { reply, reasoning_ms, context_window } => {
                return reply_events(reply, *reasoning_ms, *context_window);
            }
            Self::User { text, turn, .. } => Event::User { text: text.clone(), turn: *turn },
            Self::Notice { text } => Event::Notice { text: text.clone() },
            Self::Result(call) => Event::ToolResult {
                id: call.result.call_id.clone(),
                is_error: call.result.is_error,
                state: call.state,
                duration_ms: call.duration_ms,
                changed_files: call.changed_files,
                display: call.display.clone(),
                error: call.error.clone(),
            },
            Self::Error { error } => Event::Error { code: error.code, message: error.message.clone() },
            Self::Finished { reason } => Event::Finished { reason: *reason },
        }]
    }
}

fn reply_events(reply: &Reply, reasoning_ms: u64, context_window: Option<u64>) -> Vec<Event> {
    let blocks = reply.blocks.iter().filter_map(|block| match block {
        Block::Text { text, .. } | Block::Reasoning { text, .. } if text.is_empty() => None,
        Block::Text { text, .. } => Some(Event::Text { text: text.clone() }),
        Block::Reasoning { text, .. } => Some(Event::Reasoning { text: text.clone() }),
        Block::Call(Call { id, name, arguments, .. }) => {
            Some(Event::ToolCall { id: id.clone(), name: name.clone(), arguments: arguments.clone() })
        }
    });
    let usage = reply.origin.is_some().then_some(Event::Usage {
        input_tokens: reply.usage.input_tokens,
        output_tokens: reply.usage.output_tokens,
        cached_tokens: reply.usage.cache_read_tokens,
        cost_usd: reply.usage.cost_usd,
        context_window,
        reasoning_ms,
    });
    [Event::Step {}].into_iter().chain(blocks).chain(usage).collect()
}

impl CallResult {
    pub fn of(call: &Call, output: Output) -> Self {
        let Output { content, display, is_error, seen } = output;
        Self {
            result: ToolResult { call_id: call.id.clone(), name: call.name.clone(), content, is_error },
            state: if is_error { CallState::Error } else { CallState::Success },
            duration_ms: 0,
            changed_files: 0,
            display,
            error: None,
            seen,
        }
    }

    pub fn failed(call: &Call, state: CallState, error: Error) -> Self {
        let output = Output { content: vec![Part::text(&error.message)], is_error: true, ..Output::default() };
        Self { state, error: Some(error), ..Self::of(call, output) }
    }
}
