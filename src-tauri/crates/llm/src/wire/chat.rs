//! OpenAI's Chat Completions, as most providers and local servers speak it.

use serde_json::{Value, json};

use super::{AFTER_RESULTS, Prompt, append, field, garbled, sort};
use crate::draft::{Draft, IN_TAGS, Kind, arguments_text};
use crate::failure::Failure;
use crate::history::{Turn, images, text_of};
use crate::json::{Lenient, compact, merge, object};
use crate::parameter::Parameter;
use crate::{Block, Part, Provider, Stage, Stop, ToolSpec, Usage};

pub(super) fn body(prompt: &Prompt) -> Value {
    let (account, model) = (&prompt.account, prompt.model.id.as_str());
    // OpenAI's own reasoning models refuse the old name, which is the only one that many other servers know.
    let is_openai = ["gpt-5", "gpt-6", "o1", "o3", "o4"].iter().any(|family| model.starts_with(family));
    // Mistral reports it unasked.
    let asks_for_usage = account.provider != Provider::Mistral && prompt.may_send(Parameter::StreamOptions);
    let format = |schema| json!({ "type": "json_schema", "json_schema": { "name": "call", "schema": schema } });
    let mut body = json!({
        "model": model,
        "stream": true,
        "stream_options": asks_for_usage.then(|| json!({ "include_usage": true })),
        "temperature": account.temperature,
        (if is_openai { "max_completion_tokens" } else { "max_tokens" }): account.max_output_tokens,
        "tools": Value::from_iter(prompt.tools.iter().map(tool)),
        "response_format": prompt.reply_schema.as_ref().map(format),
        "return_progress": prompt.is_llama_cpp.then_some(true),
    });
    let extras = match (account.provider, account.reasoning_effort.as_deref()) {
        (Provider::OpenRouter, effort) => json!({
            "reasoning": effort.map(|effort| json!({ "effort": effort })),
            "session_id": prompt.chat_id,
            "cache_control": (model.contains("claude") && prompt.may_send(Parameter::Caching)).then(|| json!({ "type": "ephemeral" })),
        }),
        (Provider::DeepSeek | Provider::Kimi | Provider::Glm, Some("none")) => {
            json!({ "thinking": { "type": "disabled" } })
        }
        (_, effort) => json!({ "reasoning_effort": effort }),
    };
    merge(&mut body, &extras);
    body
}

pub(super) fn messages(prompt: &Prompt, turns: &[Turn]) -> Vec<Value> {
    let mut messages = Vec::new();
    let keeps_roles_apart = prompt.model.is_mistral() || !prompt.may_send(Parameter::UserAfterTool);
    let blank = blank_reasoning(prompt);
    for turn in turns {
        match turn {
            Turn::Model(blocks) => messages.push(assistant(blocks, blank)),
            Turn::User(turn) => {
                messages.extend(turn.results.iter().map(|result| {
                    let (id, content) = (result.call_id.as_str().into(), text_of(&result.content).into());
                    object([("role", "tool".into()), ("tool_call_id", id), ("content", content)])
                }));
                let words = user(&turn.parts_with_result_images());
                if keeps_roles_apart && words.is_some() && !turn.results.is_empty() {
                    messages.push(json!({ "role": "assistant", "content": AFTER_RESULTS }));
                }
                messages.extend(words);
            }
        }
    }
    messages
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

/// DeepSeek and Kimi want `reasoning_content` on each of the model's messages, and Kimi refuses an empty one.
fn blank_reasoning(prompt: &Prompt) -> Option<&'static str> {
    let provider = prompt.account.provider;
    if matches!(provider, Provider::OpenRouter | Provider::Groq) || !prompt.may_send(Parameter::BlankReasoning) {
        None
    } else if provider == Provider::Kimi || prompt.model.is_of(&["kimi"]) {
        Some(" ")
    } else {
        (provider == Provider::DeepSeek || prompt.model.is_of(&["deepseek"])).then_some("")
    }
}

fn assistant(blocks: &[Block], blank_reasoning: Option<&str>) -> Value {
    let turn = sort(blocks);
    let calls = turn.calls.iter().map(|call| {
        let function = object([("name", call.name.as_str().into()), ("arguments", call.arguments.to_string().into())]);
        let (id, extra) = (call.id.as_str().into(), field(&call.opaque, "extra_content").cloned().into());
        compact(object([("id", id), ("type", "function".into()), ("function", function), ("extra_content", extra)]))
    });
    let mut message = compact(object([("role", "assistant".into()), ("tool_calls", calls.collect())]));
    message["content"] = Some(turn.text.as_str()).filter(|text| !text.is_empty()).into();
    let opaque = turn.reasoning_opaque.unwrap_or(&Value::Null);
    if let Some(blank) = blank_reasoning.filter(|_| turn.reasoning.is_empty()) {
        message["reasoning_content"] = blank.into();
    } else if opaque["field"] == IN_TAGS {
        message["content"] = format!("<think>{}</think>{}", turn.reasoning, turn.text).into();
    } else if opaque["field"] == "content" {
        let thinking = json!({ "type": "thinking", "thinking": [{ "type": "text", "text": turn.reasoning }] });
        let text = (!turn.text.is_empty()).then(|| json!({ "type": "text", "text": turn.text }));
        message["content"] = [thinking].into_iter().chain(text).collect();
    } else if opaque["field"] == "reasoning_content" {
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
    content(&delta["content"], draft);
    reading_progress(&event["prompt_progress"], draft);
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
        reason @ ("error" | "abort" | "insufficient_system_resource" | "network_error") => return Err(garbled(reason)),
        "length" | "model_length" | "model_context_window_exceeded" => draft.stop = Stop::Length,
        _ if matches!(native.as_str(), "length" | "max_tokens" | "max_output_tokens") => draft.stop = Stop::Length,
        "content_filter" | "sensitive" => draft.stop = Stop::Refused,
        _ => {}
    }
    draft.is_whole = true;
    Ok(())
}

/// Mistral's reasoning models send a list of parts.
fn content(content: &Value, draft: &mut Draft) {
    draft.text(0, content.text());
    for part in content.items() {
        if part["type"] == "thinking" {
            let thinking = &part["thinking"];
            draft.reasoning(0, thinking.text());
            thinking.items().iter().for_each(|piece| draft.reasoning(0, piece["text"].text()));
            draft.slot(Kind::Reasoning, 0).opaque["field"] = "content".into();
        } else {
            draft.text(0, part.as_str().unwrap_or(part["text"].text()));
        }
    }
}

/// llama.cpp's count of the request's tokens, without those that it had cached.
fn reading_progress(progress: &Value, draft: &mut Draft) {
    let [read, total] =
        ["processed", "total"].map(|name| progress[name].count().saturating_sub(progress["cache"].count()));
    if read > 0 && total > 0 {
        draft.stage(Stage::Reading { percent: Some((read.min(total) * 100 / total) as u8) });
    }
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
    // With the user's own key for the model's maker, OpenRouter's `cost` is only its fee.
    let upstream = usage["cost_details"]["upstream_inference_cost"].as_f64().filter(|_| usage["is_byok"] == true);
    Usage {
        input_tokens: usage["prompt_tokens"].count(),
        output_tokens: usage["completion_tokens"].count(),
        cache_read_tokens: details["cached_tokens"].count().max(usage["prompt_cache_hit_tokens"].count()),
        cache_write_tokens: details["cache_write_tokens"].count(),
        cost_usd: usage["cost"].as_f64().map(|cost| cost + upstream.unwrap_or(0.0)).filter(|cost| *cost >= 0.0),
    }
}
