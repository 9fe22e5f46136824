//! The forms in which models write a call as text.

use std::sync::LazyLock;

use belay_base::pattern;
use regex::Regex;
use serde_json::{Map, Value};

use super::literals::{bracketed, is_name, python_calls};
use super::{CLOSE, OPEN};
use crate::json::Lenient;
use crate::{ToolSpec, portable, read_json};

const FUNCTION: &str = "<function=";
const FUNCTION_END: &str = "</function>";
/// What opens and closes a call. Models often leave out the last closing tag.
pub(super) const TAGS: [(&str, &str); 5] = [
    (OPEN, CLOSE),
    (FUNCTION, FUNCTION_END),
    ("[TOOL_CALLS]", "</s>"),
    ("<|python_tag|>", "<|eom_id|>"),
    ("<|tool_call_start|>", "<|tool_call_end|>"),
];
/// A file's content may hold the closing tag, but hardly more often than this.
const MAX_TAGS_INSIDE: usize = 50;

pub(crate) struct Written {
    pub name: String,
    pub arguments: Value,
}

pub(super) struct Found {
    pub calls: Vec<Written>,
    /// In bytes.
    pub length: usize,
    pub is_tagged: bool,
    /// It can't be read, or lacks its closing tag. In a reply that was cut, that is where.
    pub is_incomplete: bool,
}

/// The calls that `text` starts with.
pub(super) fn read(text: &str, tools: &[ToolSpec]) -> Option<Found> {
    match TAGS.iter().find(|(open, _)| text.starts_with(open)) {
        Some((open, close)) => tagged(text, open, close, tools),
        None => bare(text, tools),
    }
}

/// Whether the start of a reply's rest shows already that it is no call, whatever follows.
pub(super) fn is_ruled_out(text: &str, tools: &[ToolSpec]) -> bool {
    static MENTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^<tool_call>\s*([^\s{<\[\w]|[\w.-]+,? +\w)"));
    if TAGS.iter().any(|(open, _)| text.starts_with(open)) {
        return MENTION.is_match(text);
    }
    bracketed(text).is_some() && bare(text, tools).is_none()
}

/// Whatever follows such a start is inside its arguments.
pub(super) fn is_unclosed_call(text: &str, names: &[String]) -> bool {
    let is_a_call =
        text.split_once('(').is_some_and(|(name, _)| names.iter().any(|known| known == name.trim_start_matches('[')));
    is_a_call && bracketed(text).is_none()
}

/// Without tags, only a known tool's name tells a call from other data.
fn bare(text: &str, tools: &[ToolSpec]) -> Option<Found> {
    let value = bracketed(text)?;
    let calls = json_calls(value, false).or_else(|| python_calls(value)).filter(|calls| !calls.is_empty())?;
    let are_known = calls.iter().all(|call| tool_named(&call.name, tools).is_some());
    are_known.then_some(Found { calls, length: value.len(), is_tagged: false, is_incomplete: false })
}

fn tagged(text: &str, open: &str, close: &str, tools: &[ToolSpec]) -> Option<Found> {
    let from = if open == FUNCTION { 0 } else { open.len() };
    let found = |calls, length, is_incomplete| Found { calls, length, is_tagged: true, is_incomplete };
    let closed = text.match_indices(close).take(MAX_TAGS_INSIDE).map(|(at, _)| (at, at + close.len()));
    let reopened = text.match_indices(open).nth(1).map(|(at, _)| (at, at));
    for (end, length) in closed.clone().chain(reopened).chain([(text.len(), text.len())]) {
        let inside = text.get(from..if open == FUNCTION { length } else { end })?;
        if let Some(calls) = any_form(inside.trim(), tools).filter(|calls| !calls.is_empty()) {
            // Qwen sometimes writes only the second of its two outer tags.
            let rest = text.get(length..)?;
            let stray = rest.trim_start().strip_prefix(CLOSE).map_or(0, |after| rest.len() - after.len());
            return Some(found(calls, length + stray, end == text.len()));
        }
    }
    let (end, length) = closed.clone().next().unwrap_or((text.len(), text.len()));
    Some(found(vec![broken(text.get(from..end)?.trim())?], length, true))
}

/// It still makes a call, with its text for arguments, so that the model is told what went wrong.
fn broken(text: &str) -> Option<Written> {
    let name = match text.strip_prefix(FUNCTION) {
        Some(rest) => rest.split('>').next().filter(|name| is_name(name))?,
        None if text.starts_with('{') => {
            text.split_once("\"name\"").and_then(|(_, rest)| rest.split('"').nth(1)).unwrap_or_default()
        }
        None => return None,
    };
    Some(Written { name: name.into(), arguments: text.into() })
}

fn any_form(text: &str, tools: &[ToolSpec]) -> Option<Vec<Written>> {
    let single = || function_element(text, tools).or_else(|| name_then_arguments(text, tools)).map(|call| vec![call]);
    json_calls(text, true).or_else(single).or_else(|| python_calls(text))
}

pub(super) fn json_calls(text: &str, is_tagged: bool) -> Option<Vec<Written>> {
    match read_json(text).ok()? {
        Value::Array(calls) => calls.iter().map(|call| json_call(call, is_tagged)).collect(),
        call => Some(vec![json_call(&call, is_tagged)?]),
    }
}

fn json_call(call: &Value, is_tagged: bool) -> Option<Written> {
    let call = call.get("function").filter(|inner| inner.is_object()).unwrap_or(call);
    let mut beside = call.as_object()?.clone();
    beside.shift_remove("name");
    // A tool's own description has a name and `parameters` too.
    if !is_tagged && beside.contains_key("description") {
        return None;
    }
    // Without a field of their own, the arguments are whatever stands beside the name.
    let own = call.get("arguments").or(call.get("parameters")).cloned();
    Some(Written { name: call["name"].text().into(), arguments: own.or(is_tagged.then(|| beside.into()))? })
}

/// Qwen's `<function=name><parameter=key>value</parameter></function>`, or Llama's, with JSON inside.
fn function_element(text: &str, tools: &[ToolSpec]) -> Option<Written> {
    static BETWEEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"</parameter>\s*<parameter="));
    let (name, inside) = text.strip_prefix(FUNCTION)?.strip_suffix(FUNCTION_END)?.split_once('>')?;
    let (name, inside) = (Some(name.trim_matches('"')).filter(|name| is_name(name))?, inside.trim());
    let Some(parameters) = inside.strip_prefix("<parameter=") else {
        let arguments = if inside.is_empty() { Map::new().into() } else { read_json(inside).ok()? };
        return Some(Written { name: name.into(), arguments });
    };
    let pairs = BETWEEN.split(parameters.strip_suffix("</parameter>")?).map(|parameter| {
        let (key, value) = parameter.split_once('>')?;
        // The tags have lines of their own.
        let value = value.strip_prefix('\n').unwrap_or(value);
        Some((key.trim_matches('"'), value.strip_suffix('\n').unwrap_or(value)))
    });
    typed(name, pairs.collect::<Option<_>>()?, tools)
}

/// GLM's `name<arg_key>key</arg_key><arg_value>value</arg_value>`, or Mistral's `name[ARGS]{…}`.
fn name_then_arguments(text: &str, tools: &[ToolSpec]) -> Option<Written> {
    static BETWEEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"</arg_value>\s*<arg_key>"));
    let (name, rest) = text.split_at(text.find(['<', '[', '{'])?);
    let name = Some(name.trim()).filter(|name| is_name(name))?;
    let Some(pairs) = rest.strip_prefix("<arg_key>") else {
        let arguments = read_json(rest.trim_start_matches("[ARGS]")).ok().filter(Value::is_object)?;
        return Some(Written { name: name.into(), arguments });
    };
    let pairs = BETWEEN.split(pairs.strip_suffix("</arg_value>")?).map(|pair| {
        let (key, value) = pair.split_once("</arg_key>")?;
        Some((key, value.trim_start().strip_prefix("<arg_value>")?))
    });
    typed(name, pairs.collect::<Option<_>>()?, tools)
}

/// Between tags, `5` is a number only where the tool takes one.
fn typed(name: &str, pairs: Vec<(&str, &str)>, tools: &[ToolSpec]) -> Option<Written> {
    let schema = tool_named(name, tools).map_or(&Value::Null, |tool| &tool.parameters);
    let mut arguments = Map::new();
    for (key, text) in pairs {
        let is_text = matches!(schema["properties"][key]["type"].text(), "string" | "");
        let value = read_json(text).ok().filter(|_| !is_text).unwrap_or(text.into());
        if arguments.insert(key.into(), value).is_some() {
            return None;
        }
    }
    Some(Written { name: name.into(), arguments: arguments.into() })
}

fn tool_named<'a>(name: &str, tools: &'a [ToolSpec]) -> Option<&'a ToolSpec> {
    tools.iter().find(|tool| portable::name(&tool.name) == name)
}
