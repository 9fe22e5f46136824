//! Anthropic's Messages API, also on Vertex.

use serde_json::{Value, json};

use super::{Prompt, Run, append, claude, field};
use crate::draft::{Draft, Kind};
use crate::history::{Turn, images, text_of};
use crate::json::{Lenient, compact, merge, object};
use crate::parameter::Parameter;
use crate::{Block, Part, Provider, Stop, ToolResult, Usage};

const VERTEX_VERSION: &str = "vertex-2023-10-16";

pub(super) fn body(prompt: &Prompt, run: Run) -> Value {
    let account = &prompt.account;
    let marker = cache_marker(prompt);
    let on_vertex = account.provider == Provider::Vertex;
    // Gateways refuse a field that they don't know.
    let is_eager = (account.is_official() || on_vertex) && prompt.may_send(Parameter::EagerStreaming);
    let tools = prompt.tools.iter().map(|tool| {
        compact(json!({
            "name": tool.name,
            "description": tool.description,
            "input_schema": tool.parameters,
            "eager_input_streaming": is_eager.then_some(true),
        }))
    });
    let mut body = json!({
        "model": (!on_vertex).then_some(&prompt.model.id),
        "anthropic_version": on_vertex.then(|| account.api_version.as_deref().unwrap_or(VERTEX_VERSION)),
        "stream": true,
        "max_tokens": prompt.reply_room,
        "temperature": account.temperature,
        "tools": Value::from_iter(tools),
        "system": prompt.system.as_ref().map(|text| [compact(json!({ "type": "text", "text": text, "cache_control": marker }))]),
    });
    merge(&mut body, &claude::thinking(prompt, run));
    body
}

pub(super) fn messages(turns: &[Turn]) -> Vec<Value> {
    turns.iter().map(message).collect()
}

pub(super) fn mark_for_caching(prompt: &Prompt, messages: &mut [Value]) {
    let Some(marker) = cache_marker(prompt) else { return };
    for last in claude::cached(messages).filter_map(|content| content.last_mut()) {
        last["cache_control"] = marker.clone();
    }
}

fn cache_marker(prompt: &Prompt) -> Option<Value> {
    prompt.may_send(Parameter::Caching).then(|| json!({ "type": "ephemeral" }))
}

fn message(turn: &Turn) -> Value {
    let (role, content): (_, Value) = match turn {
        Turn::User(user) => ("user", user.results.iter().map(result).chain(user.parts.iter().map(part)).collect()),
        Turn::Model(blocks) => ("assistant", blocks.iter().filter_map(block).collect()),
    };
    object([("role", role.into()), ("content", content)])
}

fn result(result: &ToolResult) -> Value {
    // A local server's chat template may not expect a list.
    let has_images = images(&result.content).next().is_some();
    let content: Value =
        if has_images { result.content.iter().map(part).collect() } else { text_of(&result.content).into() };
    json!({ "type": "tool_result", "tool_use_id": result.call_id, "content": content, "is_error": result.is_error })
}

fn part(part: &Part) -> Value {
    match part {
        Part::Text { text } => json!({ "type": "text", "text": text }),
        Part::Image { media_type, data } => {
            json!({ "type": "image", "source": { "type": "base64", "media_type": media_type, "data": data } })
        }
    }
}

fn block(block: &Block) -> Option<Value> {
    Some(match block {
        Block::Text { text, .. } => json!({ "type": "text", "text": text }),
        Block::Reasoning { text, opaque } => match field(opaque, "data") {
            Some(data) => json!({ "type": "redacted_thinking", "data": data }),
            None => json!({ "type": "thinking", "thinking": text, "signature": field(opaque, "signature")? }),
        },
        Block::Call(call) => json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments }),
    })
}

pub(super) fn read(event: &Value, draft: &mut Draft) {
    let key = event["index"].count();
    match event["type"].text() {
        "message_start" => count(&event["message"]["usage"], &mut draft.usage),
        "content_block_start" => content(key, &event["content_block"], draft),
        "content_block_delta" => content(key, &event["delta"], draft),
        "message_delta" => {
            count(&event["usage"], &mut draft.usage);
            match event["delta"]["stop_reason"].text() {
                "max_tokens" | "model_context_window_exceeded" => draft.stop = Stop::Length,
                "refusal" => draft.stop = Stop::Refused,
                _ => {}
            }
        }
        "message_stop" => draft.is_whole = true,
        _ => {}
    }
}

fn content(key: u64, content: &Value, draft: &mut Draft) {
    match content["type"].text() {
        "text" | "text_delta" => draft.text(key, content["text"].text()),
        "thinking" | "thinking_delta" | "signature_delta" | "redacted_thinking" => {
            draft.reasoning(key, content["thinking"].text());
            for name in ["signature", "data"] {
                append(&mut draft.slot(Kind::Reasoning, key).opaque, name, &content[name]);
            }
        }
        "tool_use" => {
            // Anthropic starts with an empty input, but a gateway may put the whole of it here.
            let input = content["input"].as_object().filter(|input| !input.is_empty());
            let arguments = input.map(|_| content["input"].to_string()).unwrap_or_default();
            draft.call(key, content["id"].text(), content["name"].text(), &arguments);
        }
        // A tool that the server runs itself streams its input too, and is none of ours.
        "input_json_delta" if draft.has(Kind::Call, key) => draft.call(key, "", "", content["partial_json"].text()),
        _ => {}
    }
}

/// The counts are running totals, and a later event may leave some out.
fn count(counts: &Value, usage: &mut Usage) {
    let latest = |name: &str, known: u64| if counts[name].is_u64() { counts[name].count() } else { known };
    let fresh = latest("input_tokens", usage.input_tokens - usage.cache_read_tokens - usage.cache_write_tokens);
    usage.cache_read_tokens = latest("cache_read_input_tokens", usage.cache_read_tokens);
    usage.cache_write_tokens = latest("cache_creation_input_tokens", usage.cache_write_tokens);
    usage.input_tokens = fresh + usage.cache_read_tokens + usage.cache_write_tokens;
    usage.output_tokens = latest("output_tokens", usage.output_tokens);
}
