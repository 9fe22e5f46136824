//! OpenAI's Responses API, used without server-side storage.

use serde_json::{Value, json};

use super::{Prompt, field};
use crate::draft::{Draft, Kind};
use crate::failure::Failure;
use crate::history::{Turn, images, text_of};
use crate::json::{Lenient, compact};
use crate::parameter::Parameter;
use crate::{Block, Part, Stop, ToolResult, Usage};

pub(super) fn body(prompt: &Prompt) -> Value {
    let account = &prompt.account;
    let tools = prompt.tools.iter().map(|tool| {
        json!({
            "type": "function",
            "name": tool.name,
            "description": tool.description,
            "parameters": tool.parameters,
            "strict": false,
        })
    });
    let (reasons, effort) = (prompt.model.reasoning, account.reasoning_effort.as_deref());
    let shows_thinking = (reasons == Some(true) || effort.is_some()) && prompt.may_send(Parameter::ThinkingDisplay);
    let keeps_thinking = reasons != Some(false) && prompt.may_send(Parameter::EncryptedReasoning);
    json!({
        "model": prompt.model.id,
        "stream": true,
        "store": false,
        "include": keeps_thinking.then_some(["reasoning.encrypted_content"]),
        "prompt_cache_key": prompt.may_send(Parameter::Caching).then_some(&prompt.chat_id),
        "reasoning": compact(json!({ "effort": effort, "summary": shows_thinking.then_some("auto") })),
        "temperature": account.temperature,
        "max_output_tokens": account.max_output_tokens,
        "tools": Value::from_iter(tools),
        "instructions": prompt.system,
    })
}

pub(super) fn messages(turns: &[Turn]) -> Vec<Value> {
    let mut input = Vec::new();
    for turn in turns {
        match turn {
            Turn::Model(blocks) => {
                // An item's id ties it to its reasoning, so ids go back only along with all of that.
                let is_lost = |block: &Block| matches!(block, Block::Reasoning { .. }) && item(block, true).is_none();
                let with_ids = !blocks.iter().any(is_lost);
                input.extend(blocks.iter().filter_map(|block| item(block, with_ids)));
            }
            Turn::User(user) => {
                input.extend(user.results.iter().map(output));
                if !user.parts.is_empty() {
                    input.push(json!({ "type": "message", "role": "user", "content": parts(&user.parts) }));
                }
            }
        }
    }
    input
}

fn parts(parts: &[Part]) -> Value {
    let part = |part: &Part| match part {
        Part::Text { text } => json!({ "type": "input_text", "text": text }),
        Part::Image { media_type, data } => {
            json!({ "type": "input_image", "image_url": format!("data:{media_type};base64,{data}"), "detail": "auto" })
        }
    };
    parts.iter().map(part).collect()
}

fn output(result: &ToolResult) -> Value {
    let content = &result.content;
    let output = if images(content).next().is_some() { parts(content) } else { text_of(content).into() };
    json!({ "type": "function_call_output", "call_id": result.call_id, "output": output })
}

fn item(block: &Block, with_ids: bool) -> Option<Value> {
    let id = |opaque| field(opaque, "id").filter(|_| with_ids);
    match block {
        // Nothing is stored, so the server could not find an item that comes without its content.
        Block::Reasoning { opaque, .. } => {
            opaque.clone().filter(|item| with_ids && !item["encrypted_content"].text().is_empty())
        }
        Block::Text { text, opaque } => Some(compact(json!({
            "type": "message",
            "role": "assistant",
            "id": id(opaque),
            "phase": field(opaque, "phase"),
            "status": "completed",
            "content": [{ "type": "output_text", "text": text, "annotations": [] }],
        }))),
        Block::Call(call) => Some(compact(json!({
            "type": "function_call",
            "id": id(&call.opaque),
            "call_id": call.id,
            "name": call.name,
            "arguments": call.arguments.to_string(),
        }))),
    }
}

pub(super) fn read(event: &Value, draft: &mut Draft) -> Result<(), Failure> {
    let (key, delta, response) = (event["output_index"].count(), event["delta"].text(), &event["response"]);
    match event["type"].text() {
        "response.output_text.delta" | "response.refusal.delta" => draft.text(key, delta),
        "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => draft.reasoning(key, delta),
        "response.reasoning_summary_part.added" if event["summary_index"].count() > 0 => draft.reasoning(key, "\n\n"),
        "response.function_call_arguments.delta" => draft.call(key, "", "", delta),
        "response.output_item.added" if event["item"]["type"] == "function_call" => {
            draft.call(key, event["item"]["call_id"].text(), event["item"]["name"].text(), "");
        }
        "response.output_item.done" => item_done(key, &event["item"], draft),
        "response.completed" | "response.incomplete" => {
            let (usage, details) = (&response["usage"], &response["usage"]["input_tokens_details"]);
            draft.usage = Usage {
                input_tokens: usage["input_tokens"].count(),
                output_tokens: usage["output_tokens"].count(),
                cache_read_tokens: details["cached_tokens"].count(),
                cache_write_tokens: details["cache_write_tokens"].count(),
                cost_usd: None,
            };
            if response["incomplete_details"]["reason"] == "content_filter" {
                draft.stop = Stop::Refused;
            } else if event["type"] == "response.incomplete" || response["status"] == "incomplete" {
                draft.stop = Stop::Length;
            }
            draft.is_whole = true;
        }
        "response.failed" => return Err(Failure::of_event(&response["error"])),
        "error" => return Err(Failure::of_event(event)),
        _ => {}
    }
    Ok(())
}

/// Some servers send no deltas, so a finished item also supplies what has not been streamed.
fn item_done(key: u64, item: &Value, draft: &mut Draft) {
    let text = |list: &str| item[list].items().iter().map(|part| part["text"].text()).collect::<Vec<_>>();
    match item["type"].text() {
        "reasoning" => {
            if !draft.has(Kind::Reasoning, key) {
                draft.reasoning(key, &[text("summary"), text("content")].concat().join("\n\n"));
            }
            let (id, summary, content) = (&item["id"], item["summary"].items(), &item["encrypted_content"]);
            draft.slot(Kind::Reasoning, key).opaque =
                json!({ "type": "reasoning", "id": id, "summary": summary, "encrypted_content": content });
        }
        "message" => {
            if !draft.has_streamed_text(key) {
                draft.text(key, &text("content").concat());
            }
            draft.slot(Kind::Text, key).opaque = compact(json!({ "id": item["id"], "phase": item["phase"] }));
        }
        "function_call" => {
            let (id, arguments) = (item["call_id"].text(), item["arguments"].text());
            // llama.cpp numbers no items, and finishes them all at the end.
            let key = draft.key_of_call(id).unwrap_or(key);
            let is_streamed = draft.key_of_call(id).is_some() && !draft.slot(Kind::Call, key).text.is_empty();
            draft.call(key, id, item["name"].text(), if is_streamed { "" } else { arguments });
            let slot = draft.slot(Kind::Call, key);
            slot.opaque = compact(json!({ "id": item["id"] }));
            if !arguments.is_empty() {
                slot.text = arguments.into();
            }
            if item["status"] == "incomplete" {
                draft.stop = Stop::Length;
            }
        }
        _ => {}
    }
}
