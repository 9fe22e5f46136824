//! JSON with comments, and mistakes reported by file, line and key.

use std::path::Path;

use belay_base::{Error, ErrorCode, Result, text};
use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde_path_to_error::Segment;

use super::{Checked, Settings};

pub(crate) fn parse<T: Checked>(file: &Path, source: &str) -> Result<T> {
    parse_with(source, |line, what| {
        let message = format!("{}, line {line}: {what}. Correct the file; Belay has not changed it.", file.display());
        Error::new(ErrorCode::InvalidSettings, message)
    })
}

/// For the settings as a change would leave them. The mistake is in that change, and in no line of the file.
pub(super) fn check_change(source: &str) -> Result<()> {
    let mistake = |_, what| Error::new(ErrorCode::InvalidSettings, format!("Nothing was saved: {what}. Correct it."));
    parse_with::<Settings>(source, mistake).map(drop)
}

fn parse_with<T: Checked>(source: &str, mistake: impl Fn(usize, String) -> Error) -> Result<T> {
    let tree = parse_to_ast(source, &CollectOptions::default(), &ParseOptions::default())
        .map_err(|error| mistake(error.line_display(), error.kind().to_string()))?;
    let Some(root) = tree.value else { return Ok(T::default()) };
    let line_at = |offset| text::head(source, offset).matches('\n').count() + 1;
    if root.as_object().is_none() {
        return Err(mistake(line_at(root.start()), "the settings must be one object, in `{` and `}`".into()));
    }
    if let Some((offset, key)) = repeated_key(&root) {
        return Err(mistake(line_at(offset), format!("`{key}` is there twice, and only one could count")));
    }
    serde_path_to_error::deserialize(serde_json::Value::from(root.clone()))
        .map_err(|error| (error.path().iter().map(key_of).collect(), error.inner().to_string()))
        .and_then(|settings: T| settings.check().map(|()| settings))
        .map_err(|(keys, cause)| mistake(line_at(offset_of(&root, &keys)), format!("in `{}`, {cause}", keys.join("."))))
}

fn key_of(segment: &Segment) -> String {
    if let Segment::Seq { index } = segment { index.to_string() } else { segment.to_string() }
}

/// Where the value at `keys` starts, or the nearest one around it.
fn offset_of(value: &Value, keys: &[String]) -> usize {
    let inner = keys.split_first().and_then(|(key, rest)| {
        let child = match value {
            Value::Object(object) => &object.get(key)?.value,
            Value::Array(array) => array.elements.get(key.parse::<usize>().ok()?)?,
            _ => return None,
        };
        Some(offset_of(child, rest))
    });
    inner.unwrap_or(value.start())
}

/// A second `deny` would otherwise replace the first without a word.
fn repeated_key(value: &Value) -> Option<(usize, String)> {
    let mut seen = std::collections::HashSet::new();
    value.as_object()?.properties.iter().find_map(|property| {
        let key = property.name.as_str();
        if seen.insert(key) { repeated_key(&property.value) } else { Some((property.start(), key.into())) }
    })
}
