//! Replies that the server constrains to one call. A small model that may write freely talks about a change instead.

use std::sync::LazyLock;

use belay_base::pattern;
use regex::Regex;
use serde_json::{Value, json};

use super::forms::Written;
use crate::json::Lenient;
use crate::{Block, ToolSpec, portable, read_json};

/// In a tool's schema, and never sent: `examples`, each a `request` and its `arguments`; and `inLines`, which names
/// an argument that holds a file's text. In one string, a small model takes the file's last brace for the call's.
pub(crate) const HINTS: &str = "x-belay";
const LINES: &str = "lines";
const ANSWER: &str = "final_answer";

fn answer_tool() -> ToolSpec {
    ToolSpec {
        name: ANSWER.into(),
        description: "Tell the user the result, when all is done.".into(),
        parameters: json!({ "type": "object", "properties": { "text": { "type": "string" } }, "required": ["text"] }),
    }
}

pub(crate) fn reply_schema(tools: &[ToolSpec]) -> Value {
    let call = |tool: &ToolSpec| {
        let ToolSpec { name, mut parameters, .. } = as_constrained(tool);
        if parameters.get("additionalProperties").is_none() {
            parameters["additionalProperties"] = false.into();
        }
        json!({
            "type": "object",
            "properties": { "name": { "const": name }, "arguments": parameters },
            "required": ["name", "arguments"],
            "additionalProperties": false,
        })
    };
    json!({ "anyOf": Value::from_iter(tools.iter().chain([&answer_tool()]).map(call)) })
}

/// A line for each tool, since the schema itself would cost three times the tokens, and then their examples.
pub(super) fn describe(tools: &[ToolSpec]) -> String {
    let mut text = include_str!("schema.md").to_owned();
    for tool in tools.iter().chain([&answer_tool()]).map(as_constrained) {
        let names = tool.parameters["properties"].as_object().into_iter().flat_map(|properties| properties.keys());
        let marked =
            |name: &String| if tool.parameters["required"].lists(name) { name.clone() } else { format!("{name}?") };
        text += &format!(
            "- {}({}): {}\n",
            tool.name,
            names.map(marked).collect::<Vec<_>>().join(", "),
            tool.description.trim()
        );
    }
    let mut examples = String::new();
    for tool in tools {
        for example in tool.parameters[HINTS]["examples"].items() {
            let call = call_text(&tool.name, &example["arguments"], tools);
            examples += &format!("Request: {}\n{call}\n", example["request"].text());
        }
    }
    if examples.is_empty() { text } else { format!("{text}\n# Examples\n{examples}") }
}

/// An earlier reply, as the model would have had to write it.
pub(super) fn written(blocks: &[Block], tools: &[ToolSpec]) -> String {
    let (mut calls, mut said) = (Vec::new(), String::new());
    for block in blocks {
        match block {
            Block::Call(call) => calls.push(call_text(&call.name, &call.arguments, tools)),
            Block::Text { text, .. } => said += text,
            Block::Reasoning { .. } => {}
        }
    }
    if calls.is_empty() { call_text(ANSWER, &json!({ "text": said }), tools) } else { calls.join("\n") }
}

/// The call as its tool takes it.
pub(super) fn with_joined_lines(mut call: Written, tools: &[ToolSpec]) -> Written {
    let lines =
        call.arguments[LINES].as_array().and_then(|lines| lines.iter().map(Value::as_str).collect::<Option<Vec<_>>>());
    let text = lines.map(|lines| {
        lines.iter().map(|line| format!("{}\n", line.strip_suffix('\n').unwrap_or(line))).collect::<String>()
    });
    if let (Some(name), Some(text), Some(arguments)) =
        (in_lines(&call.name, tools), text, call.arguments.as_object_mut())
    {
        arguments.shift_remove(LINES);
        arguments.insert(name.into(), text.into());
    }
    call
}

/// The argument of this tool that is written as a list of lines.
fn in_lines<'a>(name: &str, tools: &'a [ToolSpec]) -> Option<&'a str> {
    tools.iter().find(|tool| tool.name == name)?.parameters[HINTS]["inLines"].as_str()
}

fn as_constrained(tool: &ToolSpec) -> ToolSpec {
    let mut constrained = portable::tool(tool);
    let Some(name) = tool.parameters[HINTS]["inLines"].as_str() else { return constrained };
    if let Some(properties) = constrained.parameters["properties"].as_object_mut() {
        properties.shift_remove(name);
        properties.insert(LINES.into(), json!({ "type": "array", "items": { "type": "string" } }));
    }
    let required = tool.parameters["required"].items().iter();
    constrained.parameters["required"] =
        required.map(|other| if other == name { LINES.into() } else { other.clone() }).collect();
    constrained
}

fn call_text(name: &str, arguments: &Value, tools: &[ToolSpec]) -> String {
    let mut arguments = arguments.clone();
    let text = in_lines(name, tools).and_then(|name| arguments.as_object_mut()?.shift_remove(name));
    if let Some(text) = text {
        arguments[LINES] = text.text().lines().collect();
    }
    spaced(&json!({ "name": name, "arguments": arguments }))
}

/// With a space after each colon and comma, as models write it, so that the server's cache still matches.
fn spaced(value: &Value) -> String {
    let field = |(name, value): (&String, &Value)| format!("{}: {}", json!(name), spaced(value));
    match value {
        Value::Object(fields) => format!("{{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(", ")),
        Value::Array(items) => format!("[{}]", items.iter().map(spaced).collect::<Vec<_>>().join(", ")),
        other => other.to_string(),
    }
}

/// Where the text of an answer starts, if `reply` is one.
pub(super) fn answer_start(reply: &str) -> Option<usize> {
    static START: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"^\{\s*"name"\s*:\s*"final_answer"\s*,\s*"arguments"\s*:\s*\{\s*"text"\s*:\s*""#));
    Some(START.find(reply)?.end())
}

/// The text of an answer that is whole, whatever the order of its fields.
pub(super) fn answer_in<'a>(name: &str, arguments: &'a Value) -> Option<&'a str> {
    arguments["text"].as_str().filter(|_| name == ANSWER)
}

/// As much of the inside of a JSON string as has come: its length, and what it says. None in mid-escape.
pub(super) fn decode(inside: &str) -> Option<(usize, String)> {
    let mut is_escaped = false;
    let is_end = |letter: char| {
        let is_end = letter == '"' && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        is_end
    };
    let piece = inside.split(is_end).next()?;
    Some((piece.len(), read_json(&format!("\"{piece}\"")).ok()?.as_str()?.into()))
}
