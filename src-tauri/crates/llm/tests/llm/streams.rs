//! Writes a model's answer in each protocol. Every answer counts 100 input tokens, 40 of them cached, and 20 output.

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wire {
    Anthropic,
    Responses,
    Chat,
    OpenRouter,
    Gemini,
    Bedrock,
    Ollama,
}

#[derive(Clone, Copy, Debug)]
pub enum Out<'a> {
    /// The text and its signature.
    Think(&'a str, &'a str),
    Say(&'a str),
    /// The id, the name and the text of the arguments.
    Call(&'a str, &'a str, &'a str),
}

pub const RICH: [Out; 4] = [
    Out::Think("Weigh 中文", "sig-1"),
    Out::Say("Héllo 🧗\n"),
    Out::Call("c1", "read_file", r#"{"path":"é\n.rs"}"#),
    Out::Call("c2", "list", ""),
];

impl Wire {
    pub fn whole(self, outs: &[Out]) -> Vec<u8> {
        self.stream(outs, false)
    }

    pub fn stream(self, outs: &[Out], hits_limit: bool) -> Vec<u8> {
        self.frame(&self.events(outs, hits_limit))
    }

    pub fn events(self, outs: &[Out], hits_limit: bool) -> Vec<Value> {
        let pick = |length, whole| if hits_limit { length } else { whole };
        match self {
            Self::Anthropic => anthropic(outs, pick("max_tokens", "end_turn")),
            Self::Responses => responses(outs, pick("incomplete", "completed")),
            Self::Chat | Self::OpenRouter => chat(outs, pick("length", "stop"), self == Self::OpenRouter),
            Self::Gemini => gemini(outs, pick("MAX_TOKENS", "STOP")),
            Self::Bedrock => bedrock(outs, pick("max_tokens", "end_turn")),
            Self::Ollama => ollama(outs, pick("length", "stop")),
        }
    }

    pub fn frame(self, events: &[Value]) -> Vec<u8> {
        let frame = |event: &Value| match self {
            Self::Anthropic | Self::Responses => {
                format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap_or("x")).into()
            }
            Self::Chat => format!("data: {event}\n\n").into(),
            Self::OpenRouter => format!(": WAIT\n\ndata: {event}\n\n").into(),
            Self::Gemini => format!("data: {event}\r\n\r\n").into(),
            Self::Ollama => format!("{event}\n").into(),
            Self::Bedrock => aws_frame(event),
        };
        let end = if matches!(self, Self::Chat | Self::OpenRouter) { "data: [DONE]\n\n" } else { "" };
        events.iter().flat_map(frame).chain(end.bytes()).collect()
    }
}

fn halves(text: &str) -> [&str; 2] {
    text.split_at(text.floor_char_boundary(text.len() / 2)).into()
}

fn object(arguments: &str) -> Value {
    serde_json::from_str(arguments).unwrap_or(json!({}))
}

fn anthropic(outs: &[Out], stop: &str) -> Vec<Value> {
    let usage = json!({ "input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 1 });
    let mut events = vec![json!({ "type": "message_start", "message": { "usage": usage } }), json!({ "type": "ping" })];
    for (index, out) in outs.iter().enumerate() {
        let (start, kind, field, text) = match *out {
            Out::Think(text, _) => (json!({ "type": "thinking", "signature": "" }), "thinking_delta", "thinking", text),
            Out::Say(text) => (json!({ "type": "text", "text": "" }), "text_delta", "text", text),
            Out::Call(id, name, text) => (
                json!({ "type": "tool_use", "id": id, "name": name, "input": {} }),
                "input_json_delta",
                "partial_json",
                text,
            ),
        };
        let delta = |delta| json!({ "type": "content_block_delta", "index": index, "delta": delta });
        events.push(json!({ "type": "content_block_start", "index": index, "content_block": start }));
        events.extend(halves(text).map(|half| delta(json!({ "type": kind, field: half }))));
        if let Out::Think(_, signature) = out {
            events.push(delta(json!({ "type": "signature_delta", "signature": signature })));
        }
        events.push(json!({ "type": "content_block_stop", "index": index }));
    }
    events.push(json!({ "type": "message_delta", "delta": { "stop_reason": stop }, "usage": { "output_tokens": 20 } }));
    events.push(json!({ "type": "message_stop" }));
    events
}

fn responses(outs: &[Out], status: &str) -> Vec<Value> {
    let mut events = Vec::new();
    for (index, out) in outs.iter().enumerate() {
        let (mut item, kind, text) = match *out {
            Out::Think(text, signature) => {
                let summary = json!([{ "type": "summary_text", "text": text }]);
                (
                    json!({ "type": "reasoning", "summary": summary, "encrypted_content": signature }),
                    "reasoning_summary_text",
                    text,
                )
            }
            Out::Say(text) => (
                json!({ "type": "message", "phase": "commentary", "content": [{ "text": text }] }),
                "output_text",
                text,
            ),
            Out::Call(id, name, text) => (
                json!({ "type": "function_call", "call_id": id, "name": name, "arguments": text }),
                "function_call_arguments",
                text,
            ),
        };
        item["id"] = format!("item-{index}").into();
        let added = json!({ "type": item["type"], "call_id": item["call_id"], "name": item["name"] });
        events.push(json!({ "type": "response.output_item.added", "output_index": index, "item": added }));
        events.extend(
            halves(text)
                .map(|half| json!({ "type": format!("response.{kind}.delta"), "output_index": index, "delta": half })),
        );
        events.push(json!({ "type": "response.output_item.done", "output_index": index, "item": item }));
    }
    let usage = json!({ "input_tokens": 100, "input_tokens_details": { "cached_tokens": 40 }, "output_tokens": 20 });
    events.push(json!({ "type": format!("response.{status}"), "response": { "usage": usage } }));
    events
}

pub fn delta(delta: Value) -> Value {
    json!({ "choices": [{ "delta": delta }] })
}

pub fn finish(reason: &str) -> Value {
    json!({ "choices": [{ "finish_reason": reason }] })
}

fn chat(outs: &[Out], reason: &str, is_router: bool) -> Vec<Value> {
    let mut events = Vec::new();
    for (index, out) in outs.iter().enumerate() {
        let detail = |field: &str, text: &str| json!([{ "type": "reasoning.text", "index": 0, field: text }]);
        let call = |call: Value| delta(json!({ "content": null, "tool_calls": [call] }));
        match *out {
            Out::Think(text, signature) if is_router => {
                events.extend(
                    halves(text)
                        .map(|half| delta(json!({ "reasoning": half, "reasoning_details": detail("text", half) }))),
                );
                events.push(delta(json!({ "reasoning_details": detail("signature", signature) })));
            }
            Out::Think(text, _) => events.extend(halves(text).map(|half| delta(json!({ "reasoning_content": half })))),
            Out::Say(text) => events.extend(halves(text).map(|half| delta(json!({ "content": half })))),
            Out::Call(id, name, text) => {
                events.push(call(json!({ "index": index, "id": id, "function": { "name": name } })));
                events.extend(
                    halves(text).map(|half| call(json!({ "index": index, "function": { "arguments": half } }))),
                );
            }
        }
    }
    let routed = json!({ "choices": [{ "finish_reason": "tool_calls", "native_finish_reason": reason }] });
    let usage =
        json!({ "prompt_tokens": 100, "prompt_tokens_details": { "cached_tokens": 40 }, "completion_tokens": 20 });
    events.extend([if is_router { routed } else { finish(reason) }, json!({ "choices": [], "usage": usage })]);
    events
}

fn gemini(outs: &[Out], reason: &str) -> Vec<Value> {
    let (mut parts, mut signature) = (Vec::new(), None);
    for out in outs {
        match *out {
            Out::Think(text, signed) => {
                signature = Some(signed);
                parts.extend(halves(text).map(|half| json!({ "text": half, "thought": true })));
            }
            Out::Say(text) => parts.extend(halves(text).map(|half| json!({ "text": half }))),
            Out::Call(_, name, text) => {
                parts.push(json!({ "functionCall": { "name": name, "args": object(text) }, "thoughtSignature": signature.take() }));
            }
        }
    }
    let chunk = |part| json!({ "candidates": [{ "content": { "parts": [part] } }], "usageMetadata": { "promptTokenCount": 7 } });
    let mut last = chunk(json!({ "text": "", "thoughtSignature": signature }));
    last["candidates"][0]["finishReason"] = reason.into();
    last["usageMetadata"] = json!({ "promptTokenCount": 100, "cachedContentTokenCount": 40, "candidatesTokenCount": 5, "thoughtsTokenCount": 15 });
    parts.into_iter().map(chunk).chain([last]).collect()
}

fn bedrock(outs: &[Out], reason: &str) -> Vec<Value> {
    let mut events = vec![json!({ "messageStart": { "role": "assistant", "p": "abc" } })];
    for (index, out) in outs.iter().enumerate() {
        let delta = |delta| json!({ "contentBlockDelta": { "contentBlockIndex": index, "delta": delta } });
        match *out {
            Out::Think(text, signature) => {
                events.extend(halves(text).map(|half| delta(json!({ "reasoningContent": { "text": half } }))));
                events.push(delta(json!({ "reasoningContent": { "signature": signature } })));
            }
            Out::Say(text) => events.extend(halves(text).map(|half| delta(json!({ "text": half })))),
            Out::Call(id, name, text) => {
                let start = json!({ "toolUse": { "toolUseId": id, "name": name } });
                events.push(json!({ "contentBlockStart": { "contentBlockIndex": index, "start": start } }));
                events.extend(halves(text).map(|half| delta(json!({ "toolUse": { "input": half } }))));
            }
        }
    }
    let usage = json!({ "inputTokens": 60, "cacheReadInputTokens": 40, "outputTokens": 20 });
    events.extend([json!({ "messageStop": { "stopReason": reason } }), json!({ "metadata": { "usage": usage } })]);
    events
}

fn ollama(outs: &[Out], reason: &str) -> Vec<Value> {
    let messages = outs.iter().flat_map(|out| match *out {
        Out::Think(text, _) => halves(text).map(|half| json!({ "content": "", "thinking": half })).to_vec(),
        Out::Say(text) => halves(text).map(|half| json!({ "content": half })).to_vec(),
        Out::Call(_, name, text) => {
            vec![json!({ "tool_calls": [{ "function": { "name": name, "arguments": object(text) } }] })]
        }
    });
    let last = json!({ "done": true, "done_reason": reason, "prompt_eval_count": 100, "eval_count": 20 });
    messages.map(|message| json!({ "message": message, "done": false })).chain([last]).collect()
}

fn aws_frame(event: &Value) -> Vec<u8> {
    let (name, payload) = event.as_object().unwrap().iter().next().unwrap();
    let key = if name.ends_with("Exception") { ":exception-type" } else { ":event-type" };
    let header = [&[key.len() as u8], key.as_bytes(), &[7, 0, name.len() as u8], name.as_bytes()].concat();
    let payload = payload.to_string().into_bytes();
    let lengths = [16 + header.len() + payload.len(), header.len()].map(|length| (length as u32).to_be_bytes());
    with_crc([with_crc(lengths.concat()), header, payload].concat())
}

fn with_crc(mut bytes: Vec<u8>) -> Vec<u8> {
    let step = |crc: u32, _| if crc & 1 == 1 { (crc >> 1) ^ 0xEDB8_8320 } else { crc >> 1 };
    let crc = bytes.iter().fold(!0, |crc, byte| (0..8).fold(crc ^ u32::from(*byte), step));
    bytes.extend((!crc).to_be_bytes());
    bytes
}
