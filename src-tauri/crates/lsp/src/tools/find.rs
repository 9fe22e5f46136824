//! `find_symbol`.

use std::collections::BTreeSet;

use async_trait::async_trait;
use belay_base::text::clip;
use belay_base::{Error, ErrorCode, Result, blocking};
use belay_llm::{Part, ToolSpec};
use belay_tools::{Context, Effect, Output, Prepared, Tool, parse, spec};
use belay_workspace::{FileSystemService, slashed};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::symbol::{Location, Symbol, ask_at, locations_in};
use super::{Servers, in_time};
use crate::positions::{Lines, as_shown};

const MAX_ROWS: usize = 200;
const LINE_BYTES: usize = 200;
const TYPE_BYTES: usize = 4_000;

pub(super) struct FindSymbol(pub Servers);

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    path: String,
    line: usize,
    name: String,
    what: What,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum What {
    Definition,
    References,
    Type,
}

#[async_trait]
impl Tool for FindSymbol {
    fn spec(&self) -> ToolSpec {
        spec::<Arguments>("find_symbol", "Look up a name that is on this line.")
    }

    fn only_reads(&self) -> bool {
        true
    }

    async fn prepare(&self, arguments: Value, context: &Context) -> Result<Prepared> {
        let Arguments { path, line, name, what } = parse(arguments)?;
        let symbol = Symbol::new(&self.0, context, &path, line, &name)?;
        Ok(Prepared::new(Effect::Read(symbol.place.names()), move |running| async move {
            let found = running.cancel.run_until_cancelled(in_time(&symbol.server, find(&symbol, what))).await;
            Ok(Output::outside(vec![Part::text(found.ok_or_else(Error::cancelled)??)], false))
        }))
    }
}

async fn find(symbol: &Symbol, what: What) -> Result<String> {
    let session = symbol.server.session().await?;
    let shown = if what == What::Type { vec![symbol.path()] } else { symbol.related_files().await };
    let current = session.about(&shown).await?;
    // The line may have the name in a string or a comment too, where a server knows little or nothing of it.
    let mut best = Vec::new();
    for at in symbol.locations(&current)? {
        let answer = match what {
            What::Definition => ask_at(&current, &at, "definition", json!({})).await?,
            What::References => {
                ask_at(&current, &at, "references", json!({ "context": { "includeDeclaration": true } })).await?
            }
            What::Type => ask_at(&current, &at, "hover", json!({})).await?,
        };
        let (described, found) = (words_in(&answer["contents"]), locations_in(&answer, session.files.root()));
        if !described.trim().is_empty() {
            return Ok(clip(described.trim(), TYPE_BYTES).into());
        }
        if found.len() > best.len() {
            best = found;
        }
    }
    if !best.is_empty() {
        let files = session.files.clone();
        return blocking(move || Ok(rows(&best, &files))).await;
    }
    let message = format!("The language server knows nothing of `{}` there. Use search_files.", symbol.name);
    Err(Error::new(ErrorCode::NotFound, message))
}

fn words_in(contents: &Value) -> String {
    match contents {
        Value::Array(parts) => parts.iter().map(words_in).collect::<Vec<_>>().join("\n"),
        one => one.as_str().or(one["value"].as_str()).unwrap_or_default().into(),
    }
}

/// A line is quoted only from a file that the model may read unasked.
fn rows(found: &[Location], files: &FileSystemService) -> String {
    let (mut rows, mut hidden) = (Vec::new(), 0);
    for in_one_file in found.chunk_by(|one, next| one.0 == next.0) {
        let (path, name) = (&in_one_file[0].0, slashed(&in_one_file[0].0));
        if path.is_relative() && files.readable(&name).is_err() {
            hidden += in_one_file.len();
            continue;
        }
        let text = files.readable_unasked(&name).and_then(|place| files.text_at(&place)).unwrap_or_default();
        let text = as_shown(&text);
        let lines = Lines::of(&text);
        for line in in_one_file.iter().map(|(_, position)| position.line).collect::<BTreeSet<_>>() {
            let quoted = clip(lines.get(line).unwrap_or_default().trim(), LINE_BYTES);
            rows.push(format!("{name}:{}: {quoted}", line.saturating_add(1)));
        }
    }
    let left_out = rows.len().saturating_sub(MAX_ROWS);
    rows.truncate(MAX_ROWS);
    rows.extend((left_out > 0).then(|| format!("[{left_out} more are left out. Use search_files on a folder.]")));
    rows.extend((hidden > 0).then(|| format!("[In files that you may not read: {hidden}.]")));
    rows.join("\n")
}
