//! A server's form, put to the user as one question a field.

use belay_base::text::clip;
use belay_tools::AskUser;
use serde_json::{Map, Value, json};

const MAX_FIELDS: usize = 50;
const QUESTION_BYTES: usize = 5_000;

/// None if the user skips a field that is needed, or all of them.
pub(crate) async fn fill_in(heading: &str, schema: &Value, user: &AskUser) -> Option<Value> {
    let heading = clip(heading, QUESTION_BYTES);
    let fields = schema["properties"].as_object().cloned().unwrap_or_default();
    if fields.is_empty() {
        let agrees = ask_for(&heading, &json!({ "type": "boolean" }), user).await?;
        return (agrees == true).then(|| json!({}));
    }
    if fields.len() > MAX_FIELDS {
        return None;
    }
    let mut content = Map::new();
    for (name, field) in &fields {
        let title = field["title"].as_str().unwrap_or(name);
        let about = clip(field["description"].as_str().unwrap_or_default(), QUESTION_BYTES);
        let is_required = schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
        match ask_for(&format!("{heading}\n\n{title}: {about}"), field, user).await {
            Some(value) => drop(content.insert(name.clone(), value)),
            None if is_required => return None,
            None => {}
        }
    }
    (!content.is_empty()).then_some(content.into())
}

/// Asks until the answer fits the field, or the user skips it.
async fn ask_for(question: &str, field: &Value, user: &AskUser) -> Option<Value> {
    let is_list = field["type"] == "array";
    let choices = choices(if is_list { &field["items"] } else { field });
    let mut options: Vec<_> = choices.iter().map(|(label, _)| label.clone()).collect();
    if options.is_empty() && !field["default"].is_null() {
        options.push(field["default"].as_str().map_or_else(|| field["default"].to_string(), Into::into));
    }
    let mut question = question.trim_end_matches([':', ' ']).to_owned();
    if is_list {
        question += "\n\nTo choose several, type them with commas between.";
    }
    if field["type"] == "integer" || field["type"] == "number" {
        let bound =
            |word: &str, key: &str| field.get(key).map(|number| format!(" {word} {number}")).unwrap_or_default();
        question += &format!("\n\nGive a number{}{}.", bound("from", "minimum"), bound("up to", "maximum"));
    }
    let mut lead = "";
    loop {
        let answer = user(format!("{lead}{question}"), options.clone()).await?;
        let chosen = |text: &str| {
            let found = choices.iter().find(|(label, value)| label.eq_ignore_ascii_case(text.trim()) || value == text);
            found.map(|(_, value)| value.clone())
        };
        let value = match field["type"].as_str() {
            _ if is_list => answer.split(',').map(chosen).collect(),
            _ if !choices.is_empty() => chosen(&answer),
            Some("integer") => answer.trim().parse::<i64>().ok().map(Into::into),
            Some("number") => answer.trim().parse::<serde_json::Number>().ok().map(Into::into),
            _ => Some(answer.as_str().into()),
        };
        if let Some(value) = value.filter(|value| is_in_range(value, field)) {
            return Some(value);
        }
        lead = "That answer does not fit.\n\n";
    }
}

/// Each label with its value. Empty for a field that takes any text or number.
fn choices(field: &Value) -> Vec<(String, Value)> {
    if field["type"] == "boolean" {
        return vec![("Yes".into(), true.into()), ("No".into(), false.into())];
    }
    let values = field["enum"].as_array().into_iter().flatten().enumerate();
    let plain = values.map(|(at, value)| (field["enumNames"].get(at).unwrap_or(value), value));
    let titled = field["oneOf"].as_array().or(field["anyOf"].as_array()).into_iter().flatten();
    let all = plain.chain(titled.map(|choice| (&choice["title"], &choice["const"])));
    all.filter_map(|(label, value)| Some((label.as_str()?.to_owned(), value.clone()))).collect()
}

fn is_in_range(value: &Value, field: &Value) -> bool {
    let Some(number) = value.as_f64() else { return true };
    field["minimum"].as_f64().is_none_or(|least| number >= least)
        && field["maximum"].as_f64().is_none_or(|most| number <= most)
}
