//! Giving a value the type that its schema asks for.

use belay_llm::read_json;
use serde_json::Value;

use super::{Mistake, Owner, fields, names, quoted};

/// Up to here, a floating-point number holds each whole number exactly.
const MAX_EXACT: f64 = 9e15;

/// `at` is the way to this value, such as `edits[0].old_text`.
pub(super) fn repair(value: Value, schema: &Value, at: &str, owner: Owner) -> Result<Value, Mistake> {
    let repaired = match (only_type(schema), &value) {
        (None, _) => return Ok(value),
        (_, Value::Null) => None,
        (Some("array"), _) => return list(value, schema, at, owner),
        (Some("object"), _) => match parsed(&value).unwrap_or_else(|| value.clone()) {
            Value::Object(given) => Some(fields::repair(given, schema, &format!("{at}."), owner)?.into()),
            _ => None,
        },
        (Some("string"), Value::String(text)) => choice(text, schema).map(Value::from),
        // Ids look like numbers. Elsewhere a number has lost its spelling: 1.10 has become 1.1.
        (Some("string"), Value::Number(number)) if number.is_u64() && (at == "id" || at.ends_with("_id")) => {
            Some(number.to_string().into())
        }
        (Some("integer"), _) => {
            let minimum = schema["minimum"].as_i64().unwrap_or(i64::MIN);
            let is_huge = value.is_u64() && !value.is_i64();
            if is_huge {
                Some(value.clone())
            } else {
                whole_number(&value).filter(|it| *it >= minimum).map(Value::from)
            }
        }
        (Some("number"), _) => parsed(&value).or_else(|| Some(value.clone())).filter(Value::is_number),
        (Some("boolean"), _) => flag(&value).map(Value::from),
        _ => None,
    };
    match (repaired, owner) {
        (Some(repaired), _) => Ok(repaired),
        (None, Owner::Outside) => Ok(value),
        (None, Owner::Belay) => Err(format!("`{at}` must be {}, not {}", describe(schema), quoted(&value))),
    }
}

/// Some models fill in every argument, with null or an empty string where they mean none.
pub(super) fn means_left_out(value: &Value, schema: &Value) -> bool {
    match schema["type"].as_str() {
        None => false,
        Some("string") if schema.get("enum").is_none() => value.is_null(),
        Some(_) => value.is_null() || value == "",
    }
}

/// What the schema asks for, in words.
pub(super) fn describe(schema: &Value) -> String {
    let choices = choices(schema);
    if !choices.is_empty() {
        return format!("one of {}", choices.join(", "));
    }
    match only_type(schema) {
        Some("array") => format!("a list, each entry {}", describe(&schema["items"])),
        Some("object") => format!("an object with {}", fields::names_in(schema).join(", ")),
        Some("integer") if schema["minimum"] == 0 => "a whole number from 0".into(),
        Some("integer") => "a whole number".into(),
        Some("number") => "a number".into(),
        Some("boolean") => "true or false".into(),
        _ => "a string".into(),
    }
}

pub(super) fn whole_number(value: &Value) -> Option<i64> {
    let number = parsed(value).unwrap_or_else(|| value.clone());
    let exact = number.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < MAX_EXACT);
    number.as_i64().or(exact.map(|number| number as i64))
}

/// A list may come as its JSON text, or as its single entry.
pub(super) fn as_list(value: Value, schema: &Value) -> Vec<Value> {
    let holds_text = schema["items"]["type"] == "string";
    match (parsed(&value), value) {
        (_, Value::Array(entries)) => entries,
        // `[1]` may be a file's name.
        (Some(Value::Array(entries)), _) if !holds_text || entries.iter().all(Value::is_string) => entries,
        (_, single) => vec![single],
    }
}

fn list(value: Value, schema: &Value, at: &str, owner: Owner) -> Result<Value, Mistake> {
    let starts_like_list = |text: &&str| text.trim_start().strip_prefix('[').is_some_and(starts_like_entry);
    if let Some(Err(cause)) = value.as_str().filter(starts_like_list).map(read_json) {
        return Err(format!("`{at}` must be a list, and is a string that is no valid JSON: {cause}"));
    }
    let mut entries = Vec::new();
    for (index, entry) in as_list(value, schema).into_iter().enumerate() {
        entries.push(repair(entry, &schema["items"], &format!("{at}[{index}]"), owner)?);
    }
    Ok(entries.into())
}

fn starts_like_entry(text: &str) -> bool {
    text.trim_start().starts_with(['{', '"', '\''])
}

/// None where the schema allows several types, null aside.
fn only_type(schema: &Value) -> Option<&str> {
    let Some(types) = schema["type"].as_array() else { return schema["type"].as_str() };
    let mut types = types.iter().filter_map(Value::as_str).filter(|name| *name != "null");
    types.next().filter(|_| types.next().is_none())
}

/// The value that a string holds as JSON text.
fn parsed(value: &Value) -> Option<Value> {
    read_json(value.as_str()?).ok()
}

fn flag(value: &Value) -> Option<bool> {
    let spelled = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_lowercase());
    match spelled.as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}

fn choice<'a>(text: &'a str, schema: &'a Value) -> Option<&'a str> {
    let choices = choices(schema);
    if choices.is_empty() { Some(text) } else { names::meant(text, &choices) }
}

fn choices(schema: &Value) -> Vec<&str> {
    schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}
