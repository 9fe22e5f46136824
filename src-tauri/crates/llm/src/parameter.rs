//! The parts of a request that it can do without, and the words in which servers refuse them.

use std::collections::BTreeMap;
use std::time::SystemTime;

use belay_base::Notice;

use crate::Account;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Parameter {
    Temperature,
    Effort,
    OutputLimit,
    /// Asking to see the model's thinking.
    ThinkingDisplay,
    EncryptedReasoning,
    /// An empty `reasoning_content`, where another model made the call.
    BlankReasoning,
    StreamOptions,
    /// Streaming a call's arguments before they are whole.
    EagerStreaming,
    Caching,
    /// Without them, the tools are described in the prompt.
    NativeTools,
    /// The schema that constrains a small model's reply.
    ReplySchema,
    /// A user's message right after a call's result.
    UserAfterTool,
}

const NO_TOOLS: &[&str] = &[
    "does not support tools",
    "support tool use",
    "tool calling is not supported",
    "function calling is not enabled",
    "tools param requires --jinja",
    "--enable-auto-tool-choice",
];
pub(crate) const ROLE_ORDER: &[&str] = &["after role 'tool'", "roles must alternate"];
const NAMES: [(Parameter, &[&str]); 12] = [
    (Parameter::Temperature, &["temperature"]),
    (Parameter::ThinkingDisplay, &["summary", "summaries", "display", "include_thoughts", "includethoughts"]),
    (Parameter::EncryptedReasoning, &["encrypted content is not supported", "reasoning.encrypted_content"]),
    (Parameter::Effort, &["effort", "output_config"]),
    (Parameter::BlankReasoning, &["reasoning_content"]),
    (Parameter::StreamOptions, &["stream_options", "include_usage"]),
    (Parameter::EagerStreaming, &["eager_input_streaming", "anthropic_beta", "beta flag"]),
    (Parameter::Caching, &["cachepoint", "cache_control", "prompt caching", "prompt_cache_key"]),
    (
        Parameter::OutputLimit,
        &["max_tokens", "max_completion_tokens", "max_output_tokens", "maxoutputtokens", "maxtokens"],
    ),
    (Parameter::NativeTools, NO_TOOLS),
    (Parameter::ReplySchema, &["response_format", "schema", "grammar", "invalid format", "structured output"]),
    (Parameter::UserAfterTool, ROLE_ORDER),
];
/// A refusal with one of these is about thinking in the history, and not about asking for it.
const OF_THE_HISTORY: &[&str] =
    &["signature", "messages.", "messages[", "block", "item", "encrypted", "conversation", "reasoning_content"];

impl Parameter {
    /// Those that a refusal may mean, the likeliest first. `said` is in lower case.
    pub fn named_in(said: &str) -> Vec<Self> {
        let says = |words: &[&str]| words.iter().any(|word| said.contains(word));
        let mut named: Vec<_> =
            NAMES.iter().filter(|(_, words)| says(words)).map(|(parameter, _)| *parameter).collect();
        if says(&["think", "reasoning"]) && !says(OF_THE_HISTORY) {
            named.extend([Self::Effort, Self::ThinkingDisplay]);
        }
        named
    }

    /// What is shown and remembered. A setting's label has its value, so that another value is tried afresh.
    pub fn label(self, account: &Account) -> String {
        match self {
            Self::Temperature => format!("temperature: {}", account.temperature.unwrap_or_default()),
            Self::Effort => format!("effort: {}", account.reasoning_effort.as_deref().unwrap_or_default()),
            Self::OutputLimit => format!("maxOutputTokens: {}", account.max_output_tokens.unwrap_or_default()),
            Self::ThinkingDisplay => "thinking summaries".into(),
            Self::EncryptedReasoning => "reasoning.encrypted_content".into(),
            Self::BlankReasoning => "reasoning_content".into(),
            Self::StreamOptions => "stream_options".into(),
            Self::EagerStreaming => "eager_input_streaming".into(),
            Self::Caching => "prompt caching".into(),
            Self::NativeTools => "tools".into(),
            Self::ReplySchema => "response_format".into(),
            Self::UserAfterTool => "user after tool".into(),
        }
    }

    pub fn is_in(self, refused: &BTreeMap<String, SystemTime>, account: &Account) -> bool {
        refused.contains_key(&self.label(account))
    }

    /// None where the user loses nothing.
    pub fn notice(self, account: &Account, model: &str) -> Option<Notice> {
        match self {
            Self::UserAfterTool | Self::BlankReasoning => None,
            Self::NativeTools => Some(Notice::NativeToolsRefused { model: model.into() }),
            _ => Some(Notice::ParameterRefused { model: model.into(), parameter: self.label(account) }),
        }
    }
}
