//! What Claude models need, on Anthropic, Vertex and Bedrock alike.

use serde_json::{Value, json};

use super::{Prompt, thinking_budget};
use crate::Dropped;
use crate::history::Turn;
use crate::json::compact;
use crate::parameter::Parameter;

const MIN_BUDGET: u64 = 1024;
/// The last user message gets a cache marker, to write the cache, and the one before, to read it.
pub(super) const MARKED_MESSAGES: usize = 2;

/// The run of tool calls since the user's last request. With a budget it must start with thinking, which one that
/// another model began does not.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Run {
    #[default]
    Unbegun,
    BeganWithThinking,
    BeganWithout,
}

impl Run {
    pub fn after(self, turn: &Turn) -> Self {
        match turn {
            Turn::User(user) if user.results.is_empty() => Self::Unbegun,
            _ if self != Self::Unbegun => self,
            _ if turn.holds(Dropped::Reasoning) => Self::BeganWithThinking,
            _ => Self::BeganWithout,
        }
    }
}

/// The fields that ask for the reasoning effort, and to see the thinking.
pub(super) fn thinking(prompt: &Prompt, run: Run) -> Value {
    // Unless this is asked for, the newer models' notes between their calls come empty.
    let display = prompt.may_send(Parameter::ThinkingDisplay).then_some("summarized");
    let adaptive = compact(json!({ "type": "adaptive", "display": display }));
    match prompt.account.reasoning_effort.as_deref() {
        None if prompt.model.is_claude_5() && display.is_some() => json!({ "thinking": adaptive }),
        None => json!({}),
        Some("none") => json!({ "thinking": { "type": "disabled" } }),
        Some(effort) if prompt.model.thinking_budget => {
            let budget = thinking_budget(effort).min(prompt.reply_room * 3 / 4);
            if budget < MIN_BUDGET || run == Run::BeganWithout {
                return json!({});
            }
            json!({ "thinking": { "type": "enabled", "budget_tokens": budget } })
        }
        Some(effort) => json!({
            "thinking": adaptive,
            "output_config": { "effort": if effort == "minimal" { "low" } else { effort } },
        }),
    }
}

/// The contents that get a cache marker.
pub(super) fn cached(messages: &mut [Value]) -> impl Iterator<Item = &mut Vec<Value>> {
    let users = messages.iter_mut().rev().filter(|message| message["role"] == "user");
    users.take(MARKED_MESSAGES).filter_map(|message| message["content"].as_array_mut())
}
