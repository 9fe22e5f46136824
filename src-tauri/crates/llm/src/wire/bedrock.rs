//! Amazon Bedrock's ConverseStream.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::{AFTER_RESULTS, Prompt, Run, append, claude, field, garbled, three_levels};
use crate::draft::{Draft, Kind};
use crate::failure::Failure;
use crate::history::{Turn, UserTurn, text_of};
use crate::json::{Lenient, compact, object};
use crate::parameter::Parameter;
use crate::{Block, Part, Stop, Usage};

pub(super) fn body(prompt: &Prompt, run: Run) -> Value {
    let account = &prompt.account;
    let is_claude = prompt.model.is_of(&["claude"]);
    let marker = cache_marker(prompt);
    let tools = prompt.tools.iter().map(|tool| {
        let schema = json!({ "json": tool.parameters });
        json!({ "toolSpec": { "name": tool.name, "description": tool.description, "inputSchema": schema } })
    });
    let system =
        prompt.system.as_ref().map(|text| Value::from_iter([json!({ "text": text })].into_iter().chain(marker)));
    // A thinking budget must be below the limit, and Claude's default limit here is too low for a whole file.
    let max_tokens = if is_claude && prompt.may_send(Parameter::OutputLimit) {
        Some(prompt.reply_room)
    } else {
        account.max_output_tokens
    };
    json!({
        "inferenceConfig": compact(json!({ "maxTokens": max_tokens, "temperature": account.temperature })),
        "additionalModelRequestFields": if is_claude { claude_fields(prompt, run) } else { effort(prompt) },
        "toolConfig": compact(json!({ "tools": Value::from_iter(tools) })),
        "system": system,
    })
}

pub(super) fn messages(prompt: &Prompt, turns: &[Turn]) -> Vec<Value> {
    let mut messages = Vec::new();
    for turn in turns {
        match turn {
            Turn::Model(blocks) => messages.push(message("assistant", blocks.iter().filter_map(block).collect())),
            Turn::User(user) => messages.extend(user_messages(user, has_rich_results(prompt))),
        }
    }
    messages
}

pub(super) fn mark_for_caching(prompt: &Prompt, messages: &mut [Value]) {
    let (is_claude, marker) = (prompt.model.is_of(&["claude"]), cache_marker(prompt));
    // Nova refuses a marker beside a result.
    let takes_marker =
        |content: &&mut Vec<Value>| is_claude || content.iter().all(|block| block["toolResult"].is_null());
    claude::cached(messages).filter(takes_marker).for_each(|content| content.extend(marker.clone()));
}

fn cache_marker(prompt: &Prompt) -> Option<Value> {
    let model = &prompt.model;
    let is_cached =
        has_rich_results(prompt) && model.price.map_or(model.is_of(&["claude"]), |price| price.cache_read.is_some());
    (is_cached && prompt.may_send(Parameter::Caching)).then(|| json!({ "cachePoint": { "type": "default" } }))
}

fn has_rich_results(prompt: &Prompt) -> bool {
    prompt.model.is_of(&["claude", "nova"])
}

fn claude_fields(prompt: &Prompt, run: Run) -> Value {
    let mut fields = claude::thinking(prompt, run);
    // Otherwise Bedrock holds a long call back until it is whole, which can take minutes.
    if !prompt.tools.is_empty() && prompt.may_send(Parameter::EagerStreaming) {
        fields["anthropic_beta"] = json!(["fine-grained-tool-streaming-2025-05-14"]);
    }
    fields
}

/// Each maker has a field of its own.
fn effort(prompt: &Prompt) -> Value {
    let model = &prompt.model;
    match prompt.account.reasoning_effort.as_deref() {
        None => json!({}),
        Some("none") if model.is_of(&["nova"]) => json!({}),
        Some(effort) if model.is_of(&["nova"]) => {
            let level = three_levels(effort);
            json!({ "reasoningConfig": { "type": "enabled", "maxReasoningEffort": level } })
        }
        Some(effort) if model.is_of(&["gpt-"]) && !model.is_of(&["gpt-oss"]) => {
            json!({ "reasoning": { "effort": effort } })
        }
        Some(effort) => json!({ "reasoning_effort": effort }),
    }
}

fn message(role: &str, content: Vec<Value>) -> Value {
    object([("role", role.into()), ("content", content.into())])
}

/// Only Claude and Nova take a status or an image in a result, or other content beside results.
fn user_messages(user: &UserTurn, has_rich_results: bool) -> Vec<Value> {
    let results = user.results.iter().map(|result| {
        let status = if result.is_error { "error" } else { "success" };
        let content: Value = if has_rich_results {
            result.content.iter().map(part).collect()
        } else {
            json!([{ "text": text_of(&result.content) }])
        };
        let status = has_rich_results.then_some(status);
        json!({ "toolResult": compact(json!({ "toolUseId": result.call_id, "content": content, "status": status })) })
    });
    let parts = if has_rich_results { user.parts.clone() } else { user.parts_with_result_images() };
    if has_rich_results || user.results.is_empty() || parts.is_empty() {
        return vec![message("user", results.chain(parts.iter().map(part)).collect())];
    }
    let between = message("assistant", vec![json!({ "text": AFTER_RESULTS })]);
    vec![message("user", results.collect()), between, message("user", parts.iter().map(part).collect())]
}

fn part(part: &Part) -> Value {
    match part {
        Part::Text { text } => json!({ "text": text }),
        Part::Image { media_type, data } => {
            json!({ "image": { "format": media_type.trim_start_matches("image/"), "source": { "bytes": data } } })
        }
    }
}

fn block(block: &Block) -> Option<Value> {
    Some(match block {
        Block::Text { text, .. } => json!({ "text": text }),
        Block::Reasoning { text, opaque } => json!({ "reasoningContent": match field(opaque, "redactedContent") {
            Some(data) => json!({ "redactedContent": data }),
            None => json!({ "reasoningText": { "text": text, "signature": field(opaque, "signature")? } }),
        } }),
        Block::Call(call) => json!({ "toolUse": { "toolUseId": call.id, "name": call.name, "input": call.arguments } }),
    })
}

pub(super) fn read(event: &Value, draft: &mut Draft) -> Result<(), Failure> {
    let Some((name, event)) = event.as_object().and_then(|event| event.iter().next()) else { return Ok(()) };
    let (key, delta) = (event["contentBlockIndex"].count(), &event["delta"]);
    match name.as_str() {
        "contentBlockStart" if event["start"]["toolUse"].is_object() => {
            let call = &event["start"]["toolUse"];
            draft.call(key, call["toolUseId"].text(), call["name"].text(), "");
        }
        "contentBlockDelta" if delta["toolUse"].is_object() => {
            draft.call(key, "", "", delta["toolUse"]["input"].text())
        }
        "contentBlockDelta" if delta["reasoningContent"].is_object() => {
            draft.reasoning(key, delta["reasoningContent"]["text"].text());
            let opaque = &mut draft.slot(Kind::Reasoning, key).opaque;
            append(opaque, "signature", &delta["reasoningContent"]["signature"]);
            if let Some(piece) = delta["reasoningContent"]["redactedContent"].as_str() {
                opaque["redactedContent"] = joined(opaque["redactedContent"].text(), piece).into();
            }
        }
        "contentBlockDelta" => draft.text(key, delta["text"].text()),
        "messageStop" => {
            draft.stop = match event["stopReason"].text() {
                "max_tokens" | "model_context_window_exceeded" => Stop::Length,
                "guardrail_intervened" | "content_filtered" | "refusal" => Stop::Refused,
                reason @ ("malformed_model_output" | "malformed_tool_use") => return Err(garbled(reason)),
                _ => Stop::Complete,
            };
            draft.is_whole = true;
        }
        "metadata" => {
            let count = |name: &str| event["usage"][name].count();
            let (read, written) = (count("cacheReadInputTokens"), count("cacheWriteInputTokens"));
            draft.usage = Usage {
                input_tokens: count("inputTokens") + read + written,
                output_tokens: count("outputTokens"),
                cache_read_tokens: read,
                cache_write_tokens: written,
                cost_usd: None,
            };
        }
        _ => {}
    }
    Ok(())
}

/// Each piece of base64 has its own padding, so it is their bytes that join.
fn joined(first: &str, second: &str) -> String {
    match (BASE64_STANDARD.decode(first), BASE64_STANDARD.decode(second)) {
        (Ok(first), Ok(second)) => BASE64_STANDARD.encode([first, second].concat()),
        _ => [first, second].concat(),
    }
}
