//! The six wire protocols. Each writes a request's `body` and the `messages` that go into it, and `read`s the events
//! of its answer into a draft.

mod anthropic;
mod bedrock;
mod body;
mod chat;
mod claude;
mod gemini;
mod ollama;
mod responses;

use std::collections::BTreeMap;
use std::time::SystemTime;

use belay_base::Result;
use reqwest::Url;
use serde_json::{Value, json};

pub(crate) use self::body::Body;
use self::claude::Run;
use crate::auth::{Cloud, Server};
use crate::draft::Draft;
use crate::failure::Failure;
use crate::frames::Framing;
use crate::history::Turn;
use crate::http::{join, root};
use crate::parameter::Parameter;
use crate::{Account, Block, Call, ModelInfo, Provider, ToolSpec};

/// Stands between a call's result and the user's next words, where the one may not follow the other.
const AFTER_RESULTS: &str = "I have the results.";

#[derive(Clone, Copy)]
pub(crate) enum Protocol {
    Anthropic,
    Responses,
    Chat,
    Gemini,
    Bedrock,
    Ollama,
}

/// All of a request but its history, ready to be written in any protocol.
pub(crate) struct Prompt {
    pub account: Account,
    pub model: ModelInfo,
    pub system: Option<String>,
    pub tools: Vec<ToolSpec>,
    pub chat_id: String,
    pub reply_room: u64,
    pub context_window: Option<u64>,
    /// The server is to allow no reply but one that fits this.
    pub reply_schema: Option<Value>,
    pub is_llama_cpp: bool,
    /// By their labels.
    pub refused: BTreeMap<String, SystemTime>,
}

impl Prompt {
    fn may_send(&self, parameter: Parameter) -> bool {
        !parameter.is_in(&self.refused, &self.account)
    }
}

impl Protocol {
    pub fn of(provider: Provider, model: &str) -> Self {
        match provider {
            Provider::Vertex if model.contains("claude") => Self::Anthropic,
            _ => provider.facts().protocol,
        }
    }

    pub async fn url(self, server: &Server, model: &str) -> Result<Url> {
        let version = if matches!(self, Self::Gemini) { "v1beta1" } else { "v1" };
        let base = server.base(Cloud { version, ..Cloud::RUNTIME }).await?;
        let generate = format!("{}:streamGenerateContent", model.trim_start_matches("models/"));
        let mut url = match (self, server.account.provider) {
            (Self::Anthropic, Provider::Vertex) => {
                join(&base, &["publishers", "anthropic", "models", &format!("{model}:streamRawPredict")])
            }
            (Self::Anthropic, _) => join(&root(&base), &["v1", "messages"]),
            (Self::Responses, _) => join(&base, &["responses"]),
            (Self::Chat, Provider::LmStudio) => join(&root(&base), &["v1", "chat", "completions"]),
            (Self::Chat, _) => join(&base, &["chat", "completions"]),
            (Self::Gemini, Provider::Vertex) => join(&base, &["publishers", "google", "models", &generate]),
            (Self::Gemini, _) => join(&root(&base), &["v1beta", "models", &generate]),
            (Self::Bedrock, _) => join(&base, &["model", model, "converse-stream"]),
            (Self::Ollama, _) => join(&root(&base), &["api", "chat"]),
        };
        match self {
            Self::Gemini => _ = url.query_pairs_mut().append_pair("alt", "sse"),
            Self::Bedrock => url.set_path(&url.path().replace(':', "%3A")),
            _ => {}
        }
        Ok(url)
    }

    /// Without the history.
    fn body(self, prompt: &Prompt, run: Run) -> Value {
        crate::json::compact(match self {
            Self::Anthropic => anthropic::body(prompt, run),
            Self::Responses => responses::body(prompt),
            Self::Chat => chat::body(prompt),
            Self::Gemini => gemini::body(prompt),
            Self::Bedrock => bedrock::body(prompt, run),
            Self::Ollama => ollama::body(prompt),
        })
    }

    fn history_field(self) -> &'static str {
        match self {
            Self::Responses => "input",
            Self::Gemini => "contents",
            Self::Anthropic | Self::Chat | Self::Bedrock | Self::Ollama => "messages",
        }
    }

    /// Where the system prompt has no field of its own.
    fn system_message(self, prompt: &Prompt) -> Option<Value> {
        let text = prompt.system.as_ref().filter(|_| matches!(self, Self::Chat | Self::Ollama))?;
        Some(json!({ "role": "system", "content": text }))
    }

    /// `turns` must not part a call from its result.
    fn messages(self, prompt: &Prompt, turns: &[Turn]) -> Vec<Value> {
        match self {
            Self::Anthropic => anthropic::messages(turns),
            Self::Responses => responses::messages(turns),
            Self::Chat => chat::messages(prompt, turns),
            Self::Gemini => gemini::messages(prompt, turns),
            Self::Bedrock => bedrock::messages(prompt, turns),
            Self::Ollama => ollama::messages(turns),
        }
    }

    fn mark_for_caching(self, prompt: &Prompt, last_messages: &mut [Value]) {
        match self {
            Self::Anthropic => anthropic::mark_for_caching(prompt, last_messages),
            Self::Bedrock => bedrock::mark_for_caching(prompt, last_messages),
            Self::Responses | Self::Chat | Self::Gemini | Self::Ollama => {}
        }
    }

    pub fn framing(self) -> Framing {
        match self {
            Self::Bedrock => Framing::AwsEvents,
            Self::Ollama => Framing::Lines,
            _ => Framing::Sse,
        }
    }

    pub fn read(self, event: &Value, draft: &mut Draft) -> Result<(), Failure> {
        match self {
            Self::Anthropic => anthropic::read(event, draft),
            Self::Responses => responses::read(event, draft)?,
            Self::Chat => chat::read(event, draft)?,
            Self::Gemini => gemini::read(event, draft)?,
            Self::Bedrock => bedrock::read(event, draft)?,
            Self::Ollama => ollama::read(event, draft),
        }
        Ok(())
    }
}

/// A model's turn for a protocol that has one field for each kind of block.
#[derive(Default)]
struct Sorted<'a> {
    text: String,
    reasoning: String,
    reasoning_opaque: Option<&'a Value>,
    calls: Vec<&'a Call>,
}

fn sort(blocks: &[Block]) -> Sorted<'_> {
    let mut sorted = Sorted::default();
    for block in blocks {
        match block {
            Block::Text { text, .. } => sorted.text += text,
            Block::Reasoning { text, opaque } => {
                sorted.reasoning += text;
                sorted.reasoning_opaque = opaque.as_ref();
            }
            Block::Call(call) => sorted.calls.push(call),
        }
    }
    sorted
}

fn field<'a>(opaque: &'a Option<Value>, name: &str) -> Option<&'a Value> {
    opaque.as_ref()?.get(name)
}

/// Adds a piece to a text that streams into a block's opaque data.
fn append(opaque: &mut Value, name: &str, piece: &Value) {
    if let Some(piece) = piece.as_str().filter(|piece| !piece.is_empty()) {
        match &mut opaque[name] {
            Value::String(text) => text.push_str(piece),
            other => *other = piece.into(),
        }
    }
}

/// The model's output was not usable, and the provider said so. Another sample usually is.
fn garbled(reason: &str) -> Failure {
    let message = format!("The provider ended the reply with `{reason}`. Try again, or switch the model.");
    Failure::passing(belay_base::ErrorCode::Provider, message)
}

/// For a model that takes a number of tokens in place of an effort.
fn thinking_budget(effort: &str) -> u64 {
    match effort {
        "none" => 0,
        "minimal" => 1024,
        "low" => 4096,
        "medium" => 10_000,
        "high" => 16_000,
        _ => 24_000,
    }
}

/// For a model that knows only `low`, `medium` and `high`.
fn three_levels(effort: &str) -> &str {
    match effort {
        "minimal" => "low",
        "xhigh" | "max" => "high",
        level => level,
    }
}
