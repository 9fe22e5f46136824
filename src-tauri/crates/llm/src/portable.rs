//! Names and schemas in the form that every provider takes.

use serde_json::{Map, Value, json};

use crate::ToolSpec;
use crate::json::Lenient;
use crate::text_tools::HINTS;

const MAX_NAME: usize = 64;
const MAX_CALL_ID: usize = 40;

pub(crate) fn tool(spec: &ToolSpec) -> ToolSpec {
    // Bedrock refuses an empty description.
    let description = if spec.description.trim().is_empty() { &spec.name } else { &spec.description };
    ToolSpec { name: name(&spec.name), description: description.clone(), parameters: schema(&spec.parameters) }
}

/// A name that needs changing gets a hash of itself, so that `a.b` and `a_b` stay apart.
pub(crate) fn name(name: &str) -> String {
    if name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.len() <= MAX_NAME
        && name.chars().all(is_safe)
    {
        return name.into();
    }
    let stem: String = name.chars().map(|letter| if is_safe(letter) { letter } else { '_' }).take(50).collect();
    format!("t_{stem}_{:08x}", hash(name))
}

/// FNV-1a, which is the same in every release.
pub(crate) fn hash(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

pub(crate) fn is_call_id(id: &str) -> bool {
    (1..=MAX_CALL_ID).contains(&id.len()) && id.chars().all(is_safe)
}

fn is_safe(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-')
}

/// The result may accept more than `schema` does: a tool checks its own arguments.
fn schema(schema: &Value) -> Value {
    let mut root = schema.as_object().cloned().unwrap_or_default();
    let mut properties = schema["properties"].as_object().cloned().unwrap_or_default();
    for union in ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| root.shift_remove(key)) {
        for (name, property) in union.items().iter().filter_map(|branch| branch["properties"].as_object()).flatten() {
            properties.entry(name).or_insert_with(|| property.clone());
        }
    }
    root.shift_remove("$schema");
    root.shift_remove(HINTS);
    root.insert("type".into(), "object".into());
    root.insert("properties".into(), properties.into());
    let mut root = root.into();
    spell_out(&mut root);
    root
}

/// Replaces boolean schemas, and gives each array its `items`.
fn spell_out(schema: &mut Value) {
    let Value::Object(fields) = schema else { return *schema = Map::new().into() };
    if fields.get("type").is_some_and(|kind| kind == "array" || kind.lists("array")) {
        fields.entry("items").or_insert(json!({}));
    }
    for (key, value) in fields {
        match (key.as_str(), value) {
            ("properties", Value::Object(properties)) => {
                properties.retain(|_, property| *property != false);
                properties.values_mut().for_each(spell_out);
            }
            ("anyOf" | "oneOf" | "allOf", Value::Array(branches)) => branches.iter_mut().for_each(spell_out),
            ("items", items) => spell_out(items),
            _ => {}
        }
    }
}
