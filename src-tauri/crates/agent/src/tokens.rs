//! Estimating tokens. The counts that a provider reports correct the estimate, upwards only.

use belay_llm::{Block, Message, Part};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// For sizing text that is not there yet. Code and other scripts take more tokens than English does.
pub(crate) const BYTES_PER_TOKEN: usize = 3;
const IMAGE_TOKENS: u64 = 1_600;
const FRAME_TOKENS: u64 = 8;

/// What fills a request, in estimated tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[non_exhaustive]
pub struct ContextUse {
    /// The system prompt, with the user's instructions.
    pub prompt: u64,
    pub tools: u64,
    /// What the user and the model said.
    pub messages: u64,
    /// What tools gave back.
    pub results: u64,
}

impl ContextUse {
    pub(crate) fn fixed(self) -> u64 {
        self.prompt + self.tools
    }

    pub(crate) fn total(self) -> u64 {
        self.fixed() + self.messages + self.results
    }
}

pub(crate) fn text_tokens(text: &str) -> u64 {
    let beyond_ascii = text.len() - text.chars().count();
    (text.len() / 4 + beyond_ascii / 8) as u64
}

pub(crate) fn message_tokens(message: &Message) -> u64 {
    let part = |part: &Part| if let Part::Text { text } = part { text_tokens(text) } else { IMAGE_TOKENS };
    let block = |block: &Block| match block {
        Block::Text { text, .. } | Block::Reasoning { text, .. } => text_tokens(text),
        Block::Call(call) => 2 * FRAME_TOKENS + text_tokens(&call.arguments.to_string()),
    };
    FRAME_TOKENS
        + match message {
            Message::User(parts) => parts.iter().map(part).sum::<u64>(),
            Message::Tool(result) => result.content.iter().map(part).sum(),
            Message::Assistant(reply) => reply.blocks.iter().map(block).sum(),
        }
}
