//! Jupyter notebooks, as cells.

use belay_base::text::clip;
use belay_base::{Error, ErrorCode, Result};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

/// Of each output, when all cells are shown.
const MAX_OUTPUT_BYTES: usize = 2_000;

#[derive(Deserialize)]
pub(crate) struct Notebook<'a> {
    #[serde(borrow)]
    pub cells: Vec<Cell<'a>>,
    #[serde(rename = "nbformat")]
    _version: u32,
}

#[derive(Deserialize)]
pub(crate) struct Cell<'a> {
    id: Option<String>,
    cell_type: String,
    #[serde(borrow)]
    pub source: &'a RawValue,
    #[serde(default)]
    outputs: Vec<Value>,
}

/// Spares other JSON files from being loaded whole.
pub(super) fn may_start_one(head: &str) -> bool {
    head.trim_start().starts_with('{') && (head.contains("\"cells\"") || head.contains("\"nbformat\""))
}

impl<'a> Notebook<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }

    pub(super) fn show(&self, only: Option<&str>) -> Result<String> {
        let cells = self.cells.iter().enumerate().map(|(at, cell)| (cell.id(at), cell));
        let mut text = String::new();
        for (id, cell) in cells.clone().filter(|(id, _)| only.is_none_or(|only| only == id)) {
            text += &format!("[cell {id}: {}]\n{}\n", cell.cell_type, joined(cell.source).trim_end());
            for output in cell.outputs.iter().map(|it| output(it, only.is_some())) {
                let room = if only.is_some() { usize::MAX } else { MAX_OUTPUT_BYTES };
                let rest = if output.len() > room { " (`cell_id` shows the rest)" } else { "" };
                text += &format!("[output]\n{}{rest}\n", clip(output.trim_end(), room));
            }
        }
        match only.filter(|_| text.is_empty()) {
            None => Ok(text),
            Some(id) => {
                let ids = cells.map(|(id, _)| id).collect::<Vec<_>>().join(", ");
                Err(Error::new(
                    ErrorCode::NotFound,
                    format!("There is no cell `{id}`. Use one of: {}", clip(&ids, 2_000)),
                ))
            }
        }
    }
}

impl Cell<'_> {
    pub fn is_code(&self) -> bool {
        self.cell_type == "code"
    }

    /// Older notebooks have no ids, so their cells go by number, from 1.
    pub fn id(&self, at: usize) -> String {
        self.id.clone().unwrap_or_else(|| (at + 1).to_string())
    }
}

/// A notebook's text is a string, or a list of them.
pub(crate) fn joined(raw: &RawValue) -> String {
    text_of(&serde_json::from_str(raw.get()).unwrap_or_default())
}

fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts.iter().filter_map(Value::as_str).collect(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// With `in_full`, also the forms that only say the same at greater length, such as HTML.
fn output(output: &Value, in_full: bool) -> String {
    if output["output_type"] == "error" {
        let mut text = format!("{}: {}", text_of(&output["ename"]), text_of(&output["evalue"]));
        for entry in output["traceback"].as_array().into_iter().flatten() {
            text += &format!("\n{}", without_colours(&text_of(entry)));
        }
        return text;
    }
    let Some(forms) = output["data"].as_object() else { return text_of(&output["text"]) };
    let form = |(kind, data): (&String, &Value)| match text_of(data) {
        text if kind == "text/plain" => text,
        text if kind == "text/markdown" || kind == "text/latex" => format!("<{kind}>\n{text}"),
        text if is_text(kind) && in_full => format!("<{kind}>\n{text}"),
        text if is_text(kind) => format!("<{kind}, {} kB; `cell_id` shows it>", text.len().div_ceil(1_000)),
        // Binary data is stored as base64.
        data if kind.starts_with("image/") && !kind.contains("svg") => {
            format!("<{kind}, {} kB>", data.len() * 3 / 4_000)
        }
        data => format!("<{kind}, {} kB>", data.len().div_ceil(1_000)),
    };
    forms.iter().map(form).collect::<Vec<_>>().join("\n")
}

fn is_text(kind: &str) -> bool {
    kind.starts_with("text/") || kind.ends_with("json")
}

/// IPython colours a traceback with a terminal's codes.
fn without_colours(text: &str) -> String {
    let mut pieces = text.split("\u{1B}[");
    let first = pieces.next().unwrap_or_default();
    let after_codes =
        pieces.map(|piece| piece.split_once(|c: char| c.is_ascii_alphabetic()).map_or(piece, |(_, rest)| rest));
    [first].into_iter().chain(after_codes).collect()
}
