//! A small model's tools: a few of Belay's own, each with a few flat arguments. It can't overwrite a file with them,
//! because it would leave most of the file out.

use belay_llm::{Call, ToolSpec};
use serde_json::{Value, json};

/// Those that stand for one of `own`.
pub(super) fn in_place_of(own: &[ToolSpec]) -> Vec<ToolSpec> {
    let mut simple: Vec<ToolSpec> = serde_json::from_str(include_str!("parts/simple_tools.json")).unwrap_or_default();
    simple.retain(|tool| {
        let name = stands_for(&tool.name).map_or(tool.name.as_str(), |(name, ..)| name);
        own.iter().any(|own| own.name == name)
    });
    simple
}

/// The call as rules, hooks and the window know it. None unless it has a name that only a small model is told.
pub(crate) fn as_own_call(call: &Call) -> Option<Call> {
    let (name, argument, value) = stands_for(&call.name)?;
    let mut own = Call { name: name.into(), ..call.clone() };
    if let Some(arguments) = own.arguments.as_object_mut() {
        arguments.insert(argument.into(), value);
    }
    Some(own)
}

/// Belay's own tool, and the argument that makes it this one.
fn stands_for(name: &str) -> Option<(&'static str, &'static str, Value)> {
    match name {
        "create_file" => Some(("write_file", "if_exists", json!("refuse"))),
        "append_to_file" => Some(("write_file", "if_exists", json!("append"))),
        "rename_in_file" => Some(("replace_in_file", "whole_words", json!(true))),
        _ => None,
    }
}
