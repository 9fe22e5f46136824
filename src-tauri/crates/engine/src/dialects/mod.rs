//! What people wrote for other agents. Each format has one reader, which gives Belay's own types and adds to `notes`
//! whatever it leaves out.

mod agent;
mod claude_settings;
mod command;
mod gemini_settings;
mod hooks;
mod manifest;
mod names;
mod paths;
mod rules;
mod servers;
mod shapes;
mod tools;

use std::path::Path;

use belay_base::{Error, ErrorCode, Notice, Result};
use serde_json::{Map, Value};

pub(crate) use agent::read_agent;
pub(crate) use claude_settings::read_claude_settings;
pub(crate) use command::{CommandFile, CommandPlace, read_markdown_command, read_toml_command};
pub(crate) use gemini_settings::{gemini_servers, read_gemini_settings};
pub(crate) use hooks::WrittenHooks;
pub(crate) use manifest::{Manifest, read_object};
pub(crate) use names::{Names, has_script_ending};
pub(crate) use paths::glob_below;
pub(crate) use rules::{is_claudes_rule, translate_rules};
pub(crate) use servers::{read_servers, server_notes};

use crate::settings::parse;

pub(crate) type Object = Map<String, Value>;

/// JSON with comments.
pub(crate) fn object(file: &Path, text: &str) -> Result<Object> {
    parse(file, text)
}

/// A text, or a list of them. Anything else in a list is given as its JSON, so that it is not lost.
pub(crate) fn texts(value: Option<Value>) -> Vec<String> {
    match value {
        None | Some(Value::Null) => Vec::new(),
        Some(Value::String(text)) => vec![text],
        Some(Value::Array(items)) => items.into_iter().flat_map(|item| texts(Some(item))).collect(),
        Some(other) => vec![other.to_string()],
    }
}

/// Takes the object under `key`, which is empty if there is none.
fn section(file: &Path, from: &mut Object, key: &str) -> Result<Object> {
    match from.shift_remove(key) {
        Some(Value::Object(fields)) => Ok(fields),
        None | Some(Value::Null) => Ok(Object::new()),
        Some(Value::Array(items)) if items.is_empty() => Ok(Object::new()),
        Some(_) => {
            let message = format!("In {}, `{key}` must be an object. Correct the file.", file.display());
            Err(Error::new(ErrorCode::InvalidSettings, message))
        }
    }
}

fn inner(value: Option<Value>) -> Object {
    if let Some(Value::Object(fields)) = value { fields } else { Object::new() }
}

fn without_effect(keys: impl IntoIterator<Item = impl Into<String>>) -> Option<Notice> {
    let keys: Vec<String> = keys.into_iter().map(Into::into).filter(|key| key != "$schema").collect();
    (!keys.is_empty()).then(|| Notice::KeysWithoutEffect { keys: keys.join(", ") })
}
