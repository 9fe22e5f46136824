//! Google's Gemini API, also on Vertex.

use serde_json::{Value, json};

use super::{Prompt, field, garbled, thinking_budget};
use crate::draft::{Draft, Kind};
use crate::failure::Failure;
use crate::history::{Turn, UserTurn, images, text_of};
use crate::json::{Lenient, compact};
use crate::parameter::Parameter;
use crate::{Block, Call, Dropped, Part, Stop, Usage};

/// What Google accepts on a call that it did not sign.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

pub(super) fn body(prompt: &Prompt) -> Value {
    let account = &prompt.account;
    let tools = prompt.tools.iter().map(
        |tool| json!({ "name": tool.name, "description": tool.description, "parametersJsonSchema": tool.parameters }),
    );
    json!({
        "generationConfig": compact(json!({
            "temperature": account.temperature,
            "maxOutputTokens": account.max_output_tokens,
            "thinkingConfig": thinking(prompt, is_before_3(prompt)),
        })),
        "tools": (!prompt.tools.is_empty()).then(|| [json!({ "functionDeclarations": Value::from_iter(tools) })]),
        "systemInstruction": prompt.system.as_ref().map(|text| json!({ "parts": [{ "text": text }] })),
    })
}

fn is_before_3(prompt: &Prompt) -> bool {
    ["gemini-1", "gemini-2", "gemma"].iter().any(|family| prompt.model.id.contains(family))
}

pub(super) fn messages(prompt: &Prompt, turns: &[Turn]) -> Vec<Value> {
    let is_before_3 = is_before_3(prompt);
    let (mut contents, mut calls) = (Vec::new(), Vec::new());
    for turn in turns {
        match turn {
            Turn::Model(blocks) => {
                calls = super::sort(blocks).calls;
                contents.push(json!({ "role": "model", "parts": model_parts(blocks, !is_before_3) }));
            }
            Turn::User(user) => {
                // Results have a content to themselves, with exactly as many parts as there were calls.
                let rest = if is_before_3 { user.parts_with_result_images() } else { user.parts.clone() };
                let both = [results(user, &calls, !is_before_3), rest.iter().map(part).collect()];
                contents.extend(
                    both.iter()
                        .filter(|parts| !parts.is_empty())
                        .map(|parts| json!({ "role": "user", "parts": parts })),
                );
            }
        }
    }
    contents
}

fn thinking(prompt: &Prompt, is_before_3: bool) -> Value {
    let effort = prompt.account.reasoning_effort.as_deref();
    let takes_a_budget = is_before_3 && !prompt.model.is_of(&["gemma"]);
    let mut config = match effort {
        None => json!({}),
        Some(effort) if takes_a_budget => json!({ "thinkingBudget": thinking_budget(effort) }),
        Some("none") => json!({ "thinkingLevel": "minimal" }),
        Some("xhigh" | "max") => json!({ "thinkingLevel": "high" }),
        Some(level) => json!({ "thinkingLevel": level }),
    };
    let thinks = effort.map_or(prompt.model.reasoning == Some(true), |effort| effort != "none");
    if thinks && prompt.may_send(Parameter::ThinkingDisplay) {
        config["includeThoughts"] = true.into();
    }
    config
}

fn model_parts(blocks: &[Block], needs_signature: bool) -> Vec<Value> {
    let mut placeholder = needs_signature.then(|| json!(NO_SIGNATURE));
    let parts = blocks.iter().filter_map(|block| match block {
        Block::Text { text, opaque } => Some(json!({ "text": text, "thoughtSignature": field(opaque, "signature") })),
        Block::Reasoning { text, opaque } => {
            Some(json!({ "text": text, "thought": true, "thoughtSignature": field(opaque, "signature")? }))
        }
        Block::Call(call) => {
            // Of parallel calls, only the first is signed.
            let signature = field(&call.opaque, "signature").cloned().or(placeholder.take());
            let mut function = compact(json!({ "id": field(&call.opaque, "id"), "name": call.name }));
            function["args"] = call.arguments.clone();
            Some(json!({ "functionCall": function, "thoughtSignature": signature }))
        }
    });
    parts.map(compact).collect()
}

fn results(user: &UserTurn, calls: &[&Call], with_images: bool) -> Vec<Value> {
    let responses = user.results.iter().zip(calls).map(|(result, call)| {
        let images = images(&result.content).filter(|_| with_images).map(|(media_type, data)| image(media_type, data));
        json!({ "functionResponse": compact(json!({
            "id": field(&call.opaque, "id"),
            "name": result.name,
            "response": { (if result.is_error { "error" } else { "output" }): text_of(&result.content) },
            "parts": Value::from_iter(images),
        })) })
    });
    responses.collect()
}

fn part(part: &Part) -> Value {
    match part {
        Part::Text { text } => json!({ "text": text }),
        Part::Image { media_type, data } => image(media_type, data),
    }
}

fn image(media_type: &str, data: &str) -> Value {
    json!({ "inlineData": { "mimeType": media_type, "data": data } })
}

pub(super) fn read(event: &Value, draft: &mut Draft) -> Result<(), Failure> {
    let (candidate, usage) = (&event["candidates"][0], &event["usageMetadata"]);
    candidate["content"]["parts"].items().iter().for_each(|part| read_part(part, draft));
    if usage["promptTokenCount"].is_u64() {
        draft.usage = Usage {
            input_tokens: usage["promptTokenCount"].count(),
            output_tokens: usage["candidatesTokenCount"].count() + usage["thoughtsTokenCount"].count(),
            cache_read_tokens: usage["cachedContentTokenCount"].count(),
            ..Usage::default()
        };
    }
    draft.stop = match candidate["finishReason"].text() {
        _ if event["promptFeedback"]["blockReason"].is_string() => Stop::Refused,
        "" | "FINISH_REASON_UNSPECIFIED" => return Ok(()),
        "STOP" => Stop::Complete,
        "MAX_TOKENS" | "CONTINUATION" => Stop::Length,
        "SAFETY" | "RECITATION" | "LANGUAGE" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII" | "IMAGE_SAFETY" => {
            Stop::Refused
        }
        reason @ "MISSING_THOUGHT_SIGNATURE" => {
            return Err(Failure { is_passing: false, suspects: [Dropped::Reasoning].into(), ..garbled(reason) });
        }
        reason => return Err(garbled(reason)),
    };
    draft.is_whole = true;
    Ok(())
}

fn read_part(part: &Value, draft: &mut Draft) {
    let (signature, text) = (&part["thoughtSignature"], part["text"].text());
    if let Some(call) = part.get("functionCall") {
        let opaque = compact(json!({ "id": call["id"], "signature": signature }));
        return draft.whole_call(call["id"].text(), call["name"].text(), &call["args"]).opaque = opaque;
    }
    let kind = if part["thought"] == true { Kind::Reasoning } else { Kind::Text };
    // A signed part stays apart. An empty one, which could not be sent back, signs the text before it.
    let key = if signature.is_string() && !text.trim().is_empty() { draft.new_key() } else { draft.running_key(kind) };
    if kind == Kind::Text {
        draft.text(key, text)
    } else {
        draft.reasoning(key, text)
    }
    if signature.is_string() {
        draft.slot(kind, key).opaque = json!({ "signature": signature });
    }
}
