//! Giving each field of an object the name and the place that its schema has for it.

use belay_base::text::clip;
use serde_json::{Map, Value};

use super::{Mistake, Owner, QUOTED_BYTES, names, quoted, values};

type Fields = Map<String, Value>;

/// `at` is the way to this object, such as `edits[0].`.
pub(super) fn repair(mut given: Fields, schema: &Value, at: &str, owner: Owner) -> Result<Fields, Mistake> {
    let known = names_in(schema);
    if owner == Owner::Belay {
        given = unwrapped(given);
        take_line_range(&mut given, &known)?;
        gather_single_entry(&mut given, schema)?;
    }
    let mut fields = renamed(given, schema, at, owner)?;
    if owner == Owner::Belay {
        write_out_json(&mut fields)?;
    }
    let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
    let mut repaired = Fields::new();
    for (name, value) in fields {
        let field_schema = &schema["properties"][&name];
        let is_optional = !required.contains(&name.as_str().into());
        if is_optional && values::means_left_out(&value, field_schema) {
            continue;
        }
        let value = values::repair(value, field_schema, &format!("{at}{name}"), owner)?;
        repaired.insert(name, value);
    }
    let missing = required.iter().filter_map(Value::as_str).find(|name| !repaired.contains_key(*name));
    match missing {
        Some(name) if owner == Owner::Belay => {
            Err(format!("`{at}{name}` is missing. It is {}", values::describe(&schema["properties"][name])))
        }
        _ => Ok(repaired),
    }
}

pub(super) fn names_in(schema: &Value) -> Vec<&str> {
    schema["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str).collect()
}

fn renamed(given: Fields, schema: &Value, at: &str, owner: Owner) -> Result<Fields, Mistake> {
    let known = names_in(schema);
    let is_closed = owner == Owner::Belay || schema["additionalProperties"] == false;
    // An outside tool may take more names than it lists, and gets those as they are.
    let is_free = |name: &&str| is_closed || !given.contains_key(*name);
    let mut fields = Fields::new();
    for (name, value) in &given {
        let name = match names::meant(name, &known).filter(is_free) {
            Some(meant) => meant,
            None if !is_closed || schema.get("patternProperties").is_some() => name,
            None if value.is_null() => continue,
            None => return Err(unknown(name, &known, at)),
        };
        put(&mut fields, name, value.clone(), at)?;
    }
    Ok(fields)
}

fn put(fields: &mut Fields, name: &str, value: Value, at: &str) -> Result<(), Mistake> {
    match fields.get(name).filter(|earlier| !earlier.is_null()) {
        None => drop(fields.insert(name.into(), value)),
        Some(earlier) if *earlier == value || value.is_null() => {}
        Some(earlier) => {
            let both = format!("{} and {}", quoted(earlier), quoted(&value));
            return Err(format!("`{at}{name}` is given twice under different names, as {both}. Give it once"));
        }
    }
    Ok(())
}

fn unknown(name: &str, known: &[&str], at: &str) -> Mistake {
    let name = clip(name, QUOTED_BYTES);
    let guess = names::nearest(&name, known).map(|near| format!(" Did you mean `{near}`?")).unwrap_or_default();
    format!("There is no argument `{at}{name}`.{guess} The names here are: {}", known.join(", "))
}

/// Some models put the arguments inside the envelope of a call.
fn unwrapped(given: Fields) -> Fields {
    match given.iter().next() {
        Some((name, Value::Object(inner))) if given.len() == 1 && names::is_among(name, "arguments parameters") => {
            inner.clone()
        }
        _ => given,
    }
}

/// A first and a last line become `offset` and `limit`.
fn take_line_range(given: &mut Fields, known: &[&str]) -> Result<(), Mistake> {
    if !(known.contains(&"offset") && known.contains(&"limit")) {
        return Ok(());
    }
    if let Some(first) = take_line(given, names::FIRST_LINE)? {
        put(given, "offset", first.into(), "")?;
    }
    let Some(last) = take_line(given, names::LAST_LINE)? else { return Ok(()) };
    let first = given.get("offset").and_then(values::whole_number).unwrap_or(1).max(1);
    if last < first {
        return Err(format!("The last line, {last}, is before the first. Give `offset` and `limit`"));
    }
    put(given, "limit", (last - first + 1).into(), "")
}

fn take_line(given: &mut Fields, synonyms: &str) -> Result<Option<i64>, Mistake> {
    let Some(name) = given.keys().find(|name| names::is_among(name, synonyms)).cloned() else { return Ok(None) };
    let Some(value) = given.shift_remove(&name).filter(|value| !value.is_null()) else { return Ok(None) };
    let line = values::whole_number(&value);
    line.map(Some).ok_or_else(|| format!("`{name}` must be a whole number, not {}", quoted(&value)))
}

/// Fields of a list's entry that stand beside the list, as `old_text` may beside `edits`, go into its one entry.
fn gather_single_entry(given: &mut Fields, schema: &Value) -> Result<(), Mistake> {
    let known = names_in(schema);
    for list in &known {
        let list_schema = &schema["properties"][list];
        let inner = names_in(&list_schema["items"]);
        let is_stray = |name: &&String| names::meant(name, &known).is_none() && names::meant(name, &inner).is_some();
        let strays: Vec<String> = given.keys().filter(is_stray).cloned().collect();
        for name in strays {
            let Some(value) = given.shift_remove(&name).filter(|value| !value.is_null()) else { continue };
            let slot = given.entry(*list).or_insert_with(|| Fields::new().into());
            let mut entries = values::as_list(slot.take(), list_schema);
            let [Value::Object(entry)] = entries.as_mut_slice() else {
                return Err(format!("`{name}` belongs in each entry of `{list}` that it is meant for, not beside it"));
            };
            put(entry, &name, value, &format!("{list}[0]."))?;
            *slot = entries.into();
        }
    }
    Ok(())
}

/// For a JSON file, content that comes as an object or a list can only be its text.
fn write_out_json(fields: &mut Fields) -> Result<(), Mistake> {
    let path = fields.get("path").and_then(Value::as_str).unwrap_or_default().to_lowercase();
    let is_json = [".json", ".jsonc", ".ipynb", ".geojson", ".webmanifest"].iter().any(|end| path.ends_with(end));
    if let Some(content) = fields.get_mut("content").filter(|content| content.is_object() || content.is_array())
        && is_json
    {
        if has_inexact_number(content) {
            let cause = "as an object, a fraction or a very long number may lose digits";
            return Err(format!("`content` must be a string with the file's text: {cause}"));
        }
        *content = format!("{content:#}\n").into();
    }
    Ok(())
}

/// Such a number has lost its spelling by now: 1.10 has become 1.1.
fn has_inexact_number(value: &Value) -> bool {
    match value {
        Value::Array(entries) => entries.iter().any(has_inexact_number),
        Value::Object(fields) => fields.values().any(has_inexact_number),
        other => other.is_f64(),
    }
}
