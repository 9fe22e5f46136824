//! OpenAI's Chat Completions, as compatible servers, OpenRouter, DeepSeek and LM Studio speak it.

use serde_json::{Value, json};

use super::{Prompt, append, field, garbled, sort};
use crate::draft::{Draft, Kind, arguments_text};
use crate::failure::Failure;
use crate::history::{Turn, images, text_of};
use crate::json::{Lenient, compact, merge, object};
use crate::{Block, Part, Provider, Stop, ToolSpec, Usage};

pub(super) fn body(prompt: &Prompt) -> Value {
    let (account, model) = (prompt.account, prompt.model.id.as_str());
    // OpenAI's own reasoning models refuse the old name, which is the only one that many other servers know.
    let is_openai = ["gpt-5", "gpt-6", "o1", "o3", "o4"].iter().any(|family| model.starts_with(family));
    let mut body = json!({
        "model": model,
        "stream": true,
        "stream_options": { "include_usage": true },
        "temperature": account.temperature,
        (if is_openai { "max_completion_tokens" } else { "max_tokens" }): account.max_output_tokens,
        "tools": Value::from_iter(prompt.tools.iter().map(tool)),
    });
    let extras = match (account.provider, account.reasoning_effort.as_deref()) {
        (Provider::OpenRouter, effort) => json!({
            "reasoning": effort.map(|effort| json!({ "effort": effort })),
            "session_id": prompt.chat_id,
            "cache_control": model.contains("claude").then(|| json!({ "type": "ephemeral" })),
        }),
        (Provider::DeepSeek, Some("none")) => json!({ "thinking": { "type": "disabled" } }),
        (_, effort) => json!({ "reasoning_effort": effort }),
    };
    merge(&mut body, &extras);
    let mut messages = Vec::from_iter(prompt.system.iter().map(|text| json!({ "role": "system", "content": text })));
    for turn in &prompt.turns {
        match turn {
            Turn::Model(blocks) => messages.push(assistant(blocks, account.provider)),
            Turn::User(turn) => {
                messages.extend(turn.results.iter().map(|result| {
                    let (id, content) = (result.call_id.as_str().into(), text_of(&result.content).into());
                    object([("role", "tool".into()), ("tool_call_id", id), ("content", content)])
                }));
                messages.extend(user(&turn.parts_with_result_images()));
            }
        }
    }
    body["messages"] = messages.into();
    body
}

pub(super) fn tool(tool: &ToolSpec) -> Value {
    json!({ "type": "function", "function": tool })
}

fn user(parts: &[Part]) -> Option<Value> {
    let part = |part: &Part| match part {
        Part::Text { text } => json!({ "type": "text", "text": text }),
        Part::Image { media_type, data } => {
            json!({ "type": "image_url", "image_url": { "url": format!("data:{media_type};base64,{data}") } })
        }
    };
    // Not every server takes a list.
    let content: Value =
        if images(parts).next().is_some() { parts.iter().map(part).collect() } else { text_of(parts).into() };
    (!parts.is_empty()).then(|| json!({ "role": "user", "content": content }))
}

fn assistant(blocks: &[Block], provider: Provider) -> Value {
    let turn = sort(blocks);
    let calls = turn.calls.iter().map(|call| {
        let function = object([("name", call.name.as_str().into()), ("arguments", call.arguments.to_string().into())]);
        let (id, extra) = (call.id.as_str().into(), field(&call.opaque, "extra_content").cloned().into());
        compact(object([("id", id), ("type", "function".into()), ("function", function), ("extra_content", extra)]))
    });
    let mut message = compact(object([("role", "assistant".into()), ("tool_calls", calls.collect())]));
    message["content"] = Some(turn.text).filter(|text| !text.is_empty()).into();
    let opaque = turn.reasoning_opaque.unwrap_or(&Value::Null);
    if provider == Provider::DeepSeek || opaque["field"] == "reasoning_content" {
        message["reasoning_content"] = turn.reasoning.into();
    } else if opaque["details"].is_array() {
        message["reasoning_details"] = opaque["details"].clone();
    } else if !turn.reasoning.is_empty() {
        message["reasoning"] = turn.reasoning.into();
    }
    message
}

pub(super) fn read(event: &Value, draft: &mut Draft) -> Result<(), Failure> {
    let choice = &event["choices"][0];
    let delta = &choice["delta"];
    reasoning(delta, draft);
    draft.text(0, delta["content"].text());
    draft.text(0, delta["refusal"].text());
    for call in delta["tool_calls"].items() {
        let (key, function) = (call["index"].count(), &call["function"]);
        draft.call(key, call["id"].text(), function["name"].text(), &arguments_text(&function["arguments"]));
        // Gemini's signature, where it is reached through this protocol.
        if let Some(extra) = call.get("extra_content") {
            draft.slot(Kind::Call, key).opaque = json!({ "extra_content": extra });
        }
    }
    if event["usage"].is_object() {
        draft.usage = usage(&event["usage"]);
    }
    // OpenRouter can say `tool_calls` of a call that was cut off; only the native reason tells.
    let native = choice["native_finish_reason"].text().to_lowercase();
    match choice["finish_reason"].text() {
        "" => return Ok(()),
        _ if choice["error"].is_object() => return Err(Failure::of_event(&choice["error"])),
        reason @ ("error" | "abort" | "insufficient_system_resource") => return Err(garbled(reason)),
        "length" | "model_length" => draft.stop = Stop::Length,
        _ if matches!(native.as_str(), "length" | "max_tokens" | "max_output_tokens") => draft.stop = Stop::Length,
        "content_filter" => draft.stop = Stop::Refused,
        _ => {}
    }
    draft.is_whole = true;
    Ok(())
}

/// Reasoning goes back in the field in which it came. Where it comes in several, it is shown once.
fn reasoning(delta: &Value, draft: &mut Draft) {
    let details = delta["reasoning_details"].items();
    match ["reasoning_content", "reasoning"].into_iter().find(|name| !delta[name].text().is_empty()) {
        Some(name) => {
            draft.reasoning(0, delta[name].text());
            draft.slot(Kind::Reasoning, 0).opaque["field"] = name.into();
        }
        None => details
            .iter()
            .for_each(|detail| draft.reasoning(0, detail.get("text").unwrap_or(&detail["summary"]).text())),
    }
    for detail in details.iter().filter(|detail| detail.is_object()) {
        let kept = &mut draft.slot(Kind::Reasoning, 0).opaque["details"];
        let mut list = if let Value::Array(list) = kept.take() { list } else { Vec::new() };
        let continues = |last: &&mut Value| {
            last["type"] == detail["type"]
                && last["index"] == detail["index"]
                && detail["type"] != "reasoning.encrypted"
        };
        match list.last_mut().filter(continues) {
            Some(last) => {
                ["text", "summary", "signature"].into_iter().for_each(|name| append(last, name, &detail[name]))
            }
            None => list.push(detail.clone()),
        }
        *kept = list.into();
    }
    // OpenRouter's encrypted details can come last, yet belong before the text and the calls.
    draft.lead_with(Kind::Reasoning, 0);
}

fn usage(usage: &Value) -> Usage {
    let details = &usage["prompt_tokens_details"];
    Usage {
        input_tokens: usage["prompt_tokens"].count(),
        output_tokens: usage["completion_tokens"].count(),
        cache_read_tokens: details["cached_tokens"].count().max(usage["prompt_cache_hit_tokens"].count()),
        cache_write_tokens: details["cache_write_tokens"].count(),
        cost_usd: usage["cost"].as_f64().filter(|cost| *cost >= 0.0),
    }
}
