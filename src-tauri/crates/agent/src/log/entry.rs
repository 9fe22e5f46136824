//! What the log stores. Entries are JSON that every later release must read:
//! add variants, and fields with defaults, but change none.

use std::collections::BTreeMap;

use belay_base::{Error, Notice, Refusal, if_known};
use belay_llm::{Block, Call, Part, Reply, ToolResult, ToolSpec};
use belay_shell::Access;
use belay_tools::{Display, Output, Seen, data_url};
use serde::{Deserialize, Serialize};

use crate::event::{CallState, EntryId, Event, Finish};
use crate::policy::Mode;
use crate::prompt::{Variant, from_belay};
use crate::tokens::ContextUse;

const NOTE_BYTES: usize = 1_000;

pub(crate) type RepairedArguments = BTreeMap<String, serde_json::Value>;
pub(crate) type WrittenNames = BTreeMap<String, String>;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum Entry {
    Setup(Setup),
    User {
        text: String,
        /// What a command stands for. If it is empty, the model is told nothing.
        for_model: Option<String>,
        turn: u32,
        turn_id: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        images: Vec<Part>,
    },
    /// The turn that has just finished goes on.
    Woken {},
    /// The user's words in the middle of a turn.
    Steer {
        text: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        images: Vec<Part>,
    },
    /// An instruction file that the system prompt lacks, or has an older version of.
    Instructions {
        path: String,
        hash: String,
        text: String,
    },
    SetAside(SetAside),
    Compaction(Compaction),
    /// The model no longer gets the browser's screenshots in this entry and those before it.
    ScreenshotsDropped {
        up_to: EntryId,
    },
    /// A provider refused a request as too large, so this model's window is taken to be no more than this.
    Window {
        model: String,
        tokens: u64,
        /// By the settings or the server. Once they say otherwise, this entry is void.
        declared: Option<u64>,
    },
    /// A fact for the model. `mode` is set when the fact is a change of mode.
    Note {
        text: String,
        mode: Option<Mode>,
    },
    /// Files have changed since the model read them. Each has its new hash, unless it is gone.
    Stale {
        text: String,
        files: Vec<(String, Option<String>)>,
    },
    /// What the user's undos and redos come to. It replaces one that has only notices after it. Empty says nothing.
    TookBack {
        text: String,
    },
    /// A fact for the user.
    Notice {
        text: String,
        #[serde(default, deserialize_with = "if_known")]
        notice: Option<Notice>,
    },
    Reply {
        reply: Reply,
        reasoning_ms: u64,
        context_window: Option<u64>,
        context: ContextUse,
        /// By a call's id. Hooks, the gate and the hosts get these; the model is shown its own.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        repaired: RepairedArguments,
        /// By a call's id, where the model knows its tool by another name.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        written_names: WrittenNames,
    },
    /// Belay itself made the reads since the user's message. The model gets their files as the start of that message.
    Attached {},
    /// Belay itself made the calls since the message `request`, a `/` command. The model gets `text` in place of both.
    Filled {
        request: EntryId,
        text: String,
    },
    /// Written before the call runs, so recovery knows which calls may have started.
    Decision {
        call_id: String,
        allowed: bool,
        only_reads: bool,
        reason: String,
        #[serde(default)]
        access: Access,
    },
    Result(Box<CallResult>),
    Error {
        error: Error,
    },
    Finished {
        reason: Finish,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        planned: bool,
    },
    /// Its parent is not the entry before it. `from` is the head that a redo returns to.
    Rewound {
        from: Option<EntryId>,
        /// Files were undone along with it.
        with_files: bool,
    },
}

/// Replayed as stored, so that an update of Belay does not break a chat's cached prefix.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Setup {
    pub variant: Variant,
    pub system: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub preface: String,
    pub tools: Vec<ToolSpec>,
    /// The path and hash of each instruction file in `system`.
    pub instructions: Vec<(String, String)>,
    /// The folder that `system` names, and what ends it: the list of skills, and any words of servers and agents.
    #[serde(default)]
    pub workspace: String,
    #[serde(default)]
    pub skills: String,
}

/// For the model, `text` takes the place of each large result before an entry.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SetAside {
    pub before: EntryId,
    pub over_tokens: u64,
    pub text: String,
}

/// For the model, `text` takes the place of all messages before `kept_from`, or without that of all.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Compaction {
    pub kept_from: Option<EntryId>,
    pub text: String,
    pub summary: String,
    pub by_model: bool,
    pub cost_usd: Option<f64>,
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

impl From<Notice> for Entry {
    fn from(notice: Notice) -> Self {
        Self::Notice { text: notice.to_string().trim_end().into(), notice: Some(notice) }
    }
}

impl Entry {
    /// Belay's own words to the model.
    pub fn note(text: &str) -> Self {
        Self::Note { text: from_belay(text), mode: None }
    }

    /// A reply that no model finished.
    pub fn unfinished(block: Block) -> Self {
        let reply = Reply { blocks: vec![block], ..Reply::default() };
        let (context, repaired, written_names) = Default::default();
        Self::Reply { reply, reasoning_ms: 0, context_window: None, context, repaired, written_names }
    }

    /// Every entry survives a kill. These also wait for the disk, and so survive a power cut along with all before them.
    pub fn is_flushed(&self) -> bool {
        matches!(
            self,
            Self::User { .. }
                | Self::Steer { .. }
                | Self::Finished { .. }
                | Self::Decision { allowed: true, only_reads: false, .. }
        )
    }

    pub fn events(&self) -> Vec<Event> {
        vec![match self {
            Self::Note { .. }
            | Self::Stale { .. }
            | Self::TookBack { .. }
            | Self::Decision { .. }
            | Self::Attached {}
            | Self::Filled { .. }
            | Self::Window { .. }
            | Self::ScreenshotsDropped { .. }
            | Self::Rewound { .. } => {
                return Vec::new();
            }
            Self::Setup(setup) => {
                return setup.instructions.iter().map(|(path, _)| Event::Instructions { path: path.clone() }).collect();
            }
            Self::Reply { reply, reasoning_ms, context_window, context, repaired, .. } => {
                return reply_events(reply, repaired, *reasoning_ms, *context_window, *context);
            }
            Self::Instructions { path, .. } => Event::Instructions { path: path.clone() },
            Self::Steer { text, images } => {
                Event::Steered { text: text.clone(), images: images.iter().filter_map(data_url).collect() }
            }
            Self::Woken {} => Event::Woken {},
            Self::SetAside(_) => Event::Compacted { summary: None, by_model: false, cost_usd: None },
            Self::Compaction(Compaction { summary, by_model, cost_usd, .. }) => {
                Event::Compacted { summary: Some(summary.clone()), by_model: *by_model, cost_usd: *cost_usd }
            }
            Self::User { text, turn, images, .. } => {
                Event::User { text: text.clone(), turn: *turn, images: images.iter().filter_map(data_url).collect() }
            }
            Self::Notice { text, notice } => Event::Notice { text: text.clone(), notice: notice.clone() },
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
            Self::Finished { reason, planned } => Event::Finished { reason: *reason, planned: *planned },
        }]
    }
}

fn reply_events(
    reply: &Reply,
    repaired: &RepairedArguments,
    reasoning_ms: u64,
    context_window: Option<u64>,
    context: ContextUse,
) -> Vec<Event> {
    let blocks = reply.blocks.iter().filter_map(|block| match block {
        Block::Text { text, .. } | Block::Reasoning { text, .. } if text.is_empty() => None,
        Block::Text { text, .. } => Some(Event::Text { text: text.clone() }),
        Block::Reasoning { text, .. } => Some(Event::Reasoning { text: text.clone() }),
        Block::Call(Call { id, name, arguments, .. }) => {
            let arguments = repaired.get(id).unwrap_or(arguments).clone();
            Some(Event::ToolCall { id: id.clone(), name: name.clone(), arguments })
        }
    });
    let usage = reply.origin.is_some().then_some(Event::Usage {
        input_tokens: reply.usage.input_tokens,
        output_tokens: reply.usage.output_tokens,
        cached_tokens: reply.usage.cache_read_tokens,
        cost_usd: reply.usage.cost_usd,
        context_window,
        context,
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

    /// What the user said in answer to a question, or with a denial.
    pub fn users_words(&self) -> Option<String> {
        if let Some(Display::Answered { question, answer: Some(answer), .. }) = &self.display {
            return Some(format!("(Asked: {question})\n{answer}"));
        }
        let Refusal::ByUserWithWords { words } = self.error.as_ref()?.refusal.as_deref()? else { return None };
        Some(format!("(On denying a call of {}:)\n{words}", self.result.name))
    }

    /// Tools keep to their room by themselves, but for a note. This holds errors and reports to it too.
    pub fn clipped(mut self, room: usize) -> Self {
        for part in &mut self.result.content {
            if let Part::Text { text } = part
                && text.len() > room.saturating_add(NOTE_BYTES)
            {
                *text = format!("{}\n[The rest does not fit in your context.]", belay_base::text::head(text, room));
            }
        }
        self
    }

    pub fn failed(call: &Call, state: CallState, error: Error) -> Self {
        let output = Output { content: vec![Part::text(&error.message)], is_error: true, ..Output::default() };
        Self { state, error: Some(error), ..Self::of(call, output) }
    }
}
