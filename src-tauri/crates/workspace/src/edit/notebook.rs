//! Edits to a notebook's cells, as splices into its JSON.

use belay_base::{Error, ErrorCode, Result};
use serde_json::Value;
use serde_json::value::RawValue;

use super::syntax::Syntax;
use super::{Edit, Placed, Target, guards};
use crate::read::notebook::{Notebook, joined};
use crate::text::Splice;

pub(super) fn is_one(text: &str) -> bool {
    Notebook::parse(text).is_some()
}

/// None if `text` is no notebook, or if the edit quotes its JSON rather than a cell's source.
pub(super) fn edit(target: Target, edit: &Edit, is_guarded: bool) -> Option<Result<Placed>> {
    let text = target.text;
    let notebook = Notebook::parse(text)?;
    let sources: Vec<_> = notebook.cells.iter().map(|cell| joined(cell.source)).collect();
    for exact_only in [true, target.exact_only] {
        let (mut splices, mut ids) = (Vec::new(), Vec::new());
        for (at, (cell, source)) in notebook.cells.iter().zip(&sources).enumerate() {
            let in_cell = Target { text: source, syntax: Syntax::Unknown, history: None, exact_only, ..target };
            let found = match edit.place(in_cell, 0) {
                Ok(placed) => placed.splices,
                Err(error) if error.code == ErrorCode::AmbiguousMatch && !edit.old.is_empty() => {
                    return Some(Err(error));
                }
                Err(_) => continue,
            };
            let syntax = if cell.is_code() { Syntax::Indented } else { Syntax::Markdown };
            if is_guarded && let Err(error) = guards::check_splices(Target { syntax, ..in_cell }, &found) {
                return Some(Err(error));
            }
            splices.push(rewrite(text, cell.source, source.clone(), found));
            ids.push(cell.id(at));
        }
        if splices.len() > 1 && !edit.all {
            let message = format!("has that text in the cells {}. Quote more of the lines around it", ids.join(", "));
            return Some(Err(Error::new(ErrorCode::AmbiguousMatch, message)));
        }
        if !splices.is_empty() {
            return Some(Ok(Placed { splices, note: None }));
        }
    }
    let in_json = edit.place(Target { exact_only: true, ..target }, 0).is_ok();
    let all_cells = Target { text: &sources.join("\n\n"), syntax: Syntax::Unknown, history: None, ..target };
    edit.place(all_cells, 0).err().filter(|_| !in_json).map(Err)
}

/// The cell's new source, laid out as the old one was. Lines that stay keep their escapes.
fn rewrite(text: &str, raw: &RawValue, mut source: String, splices: Vec<Splice>) -> Splice {
    splices.into_iter().rev().for_each(|splice| source.replace_range(splice.range, &splice.text));
    let (json, range) = (raw.get(), span(text, raw));
    let Ok(old_lines) = serde_json::from_str::<Vec<&RawValue>>(json) else {
        return Splice { range, text: Value::from(source).to_string() };
    };
    let known: std::collections::HashMap<_, _> = old_lines.iter().map(|line| (joined(line), line.get())).collect();
    let encode = |line: &str| known.get(line).map_or_else(|| Value::from(line).to_string(), |kept| (*kept).to_owned());
    let lines: Vec<_> = source.split_inclusive('\n').map(encode).collect();
    let inner = json.trim_start_matches('[').trim_end_matches(']');
    let lead = inner.strip_suffix(inner.trim_start()).unwrap_or_default();
    let trail = inner.strip_prefix(inner.trim_end()).unwrap_or_default();
    let separator = match old_lines.as_slice() {
        [first, second, ..] => text.get(span(text, first).end..span(text, second).start).unwrap_or(",").into(),
        _ => format!(",{lead}"),
    };
    Splice { range, text: format!("[{lead}{}{trail}]", lines.join(&separator)) }
}

/// Where `raw`, which borrows from `text`, lies in it.
fn span(text: &str, raw: &RawValue) -> std::ops::Range<usize> {
    let start = raw.get().as_ptr() as usize - text.as_ptr() as usize;
    start..start + raw.get().len()
}
