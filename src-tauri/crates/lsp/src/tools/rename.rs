//! `rename_symbol`: the server's edits, as one edit of Belay's own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use belay_base::{Error, ErrorCode, Result, blocking};
use belay_llm::ToolSpec;
use belay_tools::{Context, Prepared, RENAME_SYMBOL, Tool, edit_with_notes, parse, spec};
use belay_workspace::{FileChange, FileSystemService, slashed};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::symbol::{Location, Symbol, ask_at, checked_name, locations_in};
use super::{Servers, in_time};
use crate::greeting::each;
use crate::positions::{Lines, Range, path_of, without_odd_breaks};
use crate::session::Current;

const NAMED_FILES: usize = 10;

pub(super) struct RenameSymbol(pub Servers);

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    path: String,
    line: usize,
    name: String,
    new_name: String,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
struct TextEdit {
    range: Range,
    new_text: String,
}

type Edits = BTreeMap<PathBuf, BTreeSet<TextEdit>>;
/// As the server saw them.
type Texts = BTreeMap<PathBuf, std::sync::Arc<str>>;

#[async_trait]
impl Tool for RenameSymbol {
    fn spec(&self) -> ToolSpec {
        spec::<Arguments>(
            RENAME_SYMBOL,
            "Rename a name that is on this line, in all files. They need not be read first.",
        )
    }

    async fn prepare(&self, arguments: Value, context: &Context) -> Result<Prepared> {
        let Arguments { path, line, name, new_name } = parse(arguments)?;
        let (symbol, new_name) =
            (Symbol::new(&self.0, context, &path, line, &name)?, checked_name(&new_name, "new_name")?);
        let (edits, texts) = in_time(&symbol.server, plan(&symbol, &new_name)).await?;
        let context = context.clone();
        blocking(move || {
            let (mut changes, mut notes) = (Vec::new(), Vec::new());
            for (path, edits) in &edits {
                changes.push(change(
                    path,
                    &symbol.name,
                    edits,
                    texts.get(path).map_or("", |text| text),
                    &context.files,
                )?);
            }
            let untouched = texts.iter().filter(|(path, text)| still_has(text, &symbol.name, edits.get(*path)));
            notes.extend(naming(&format!("`{}` is left, as text or as another symbol, in", symbol.name), untouched));
            let clashing =
                texts.iter().filter(|(path, text)| edits.contains_key(*path) && still_has(text, &new_name, None));
            notes.extend(naming(&format!("Check for a clash: `{new_name}` was already in"), clashing));
            Ok(edit_with_notes(changes, notes, &context))
        })
        .await
    }
}

/// Positions in a file that the server read by itself may not fit its encoding, so it is shown those and asked again.
async fn plan(symbol: &Symbol, new_name: &str) -> Result<(Edits, Texts)> {
    let (session, mut shown) = (symbol.server.session().await?, symbol.related_files().await);
    loop {
        let current = session.about(&shown).await?;
        let at = starting_point(symbol, &current).await?;
        let edits =
            edits_in(&ask_at(&current, &at, "rename", json!({ "newName": new_name })).await?, session.files.root())?;
        if edits.is_empty() {
            let message = format!("The language server can't rename `{}` there. Use replace_in_file.", symbol.name);
            return Err(Error::new(ErrorCode::NoMatch, message));
        }
        let unshown: Vec<_> = edits.keys().filter(|path| !shown.contains(path)).cloned().collect();
        for path in &unshown {
            session.files.writable(&slashed(path))?;
        }
        if unshown.is_empty() {
            return Ok((edits, shown.iter().filter_map(|path| Some((path.clone(), current.text(path)?))).collect()));
        }
        shown.extend(unshown);
    }
}

/// Its definition, since from a use TypeScript only gives an import another name.
async fn starting_point(symbol: &Symbol, current: &Current<'_>) -> Result<Location> {
    let (uses, mut meanings) = (symbol.locations(current)?, Vec::new());
    for at in &uses {
        let answer = ask_at(current, at, "definition", json!({})).await.unwrap_or_default();
        let definitions = locations_in(&answer, current.session.files.root());
        if !definitions.is_empty() && meanings.iter().all(|(_, known)| *known != definitions) {
            meanings.push((at, definitions));
        }
    }
    let has_the_name = |(path, position): &&Location| {
        current
            .text(path)
            .is_some_and(|text| Lines::of(&text).places_of(&symbol.name, position.line).contains(position))
    };
    match meanings.as_slice() {
        [] => Ok(uses[0].clone()),
        [(at, definitions)] => Ok(definitions.iter().find(has_the_name).unwrap_or(at).clone()),
        _ => {
            let message = format!("That line has several symbols named `{}`. Give a line with only one.", symbol.name);
            Err(Error::new(ErrorCode::AmbiguousMatch, message))
        }
    }
}

fn edits_in(answer: &Value, root: &Path) -> Result<Edits> {
    let mut files: Vec<_> =
        each(&answer["documentChanges"]).map(|it| (it["textDocument"]["uri"].as_str(), &it["edits"])).collect();
    if files.is_empty() {
        files.extend(
            answer["changes"].as_object().into_iter().flatten().map(|(uri, edits)| (Some(uri.as_str()), edits)),
        );
    }
    let mut all = Edits::new();
    for (uri, edits) in files {
        let path = uri.and_then(|uri| path_of(uri, root)).ok_or_else(|| unfit("would also move or make files"))?;
        let edits = Vec::<TextEdit>::deserialize(edits).map_err(|_| unfit("gave edits that can't be read"))?;
        if path.is_absolute() || path.iter().any(|part| part == "node_modules" || part == "site-packages") {
            return Err(unfit(&format!("would change {}, which is not the project's own", path.display())));
        }
        all.entry(path).or_default().extend(edits);
    }
    all.retain(|_, edits| !edits.is_empty());
    Ok(all)
}

fn change(
    path: &Path,
    name: &str,
    edits: &BTreeSet<TextEdit>,
    shown: &str,
    files: &FileSystemService,
) -> Result<FileChange> {
    let file = format!("./{}", slashed(path));
    let mut draft = files.draft(files.writable(&file)?, None)?;
    // The result quotes the changed lines.
    if files.readable_unasked(&file).is_err() {
        return Err(unfit(&format!("would change {}, which is not read unasked", slashed(path))));
    }
    let text = without_odd_breaks(draft.text().unwrap_or_default());
    let lines = Lines::of(&text);
    if text != shown {
        return Err(draft.stale());
    }
    let placed = |edit: &TextEdit| {
        let range = lines.offset(edit.range.start)?..lines.offset(edit.range.end)?;
        is_at_the_name(&text, &range, name).then(|| (range, edit.new_text.clone()))
    };
    let replacements = edits.iter().map(placed).collect::<Option<_>>();
    let misplaced = || unfit(&format!("would change text in {} that is not `{name}`", slashed(path)));
    draft.replace_ranges(replacements.ok_or_else(misplaced)?)?;
    draft.finish()
}

/// An edit replaces the name or a part of it, or text in one line that has it, as `name as other` does.
/// One that only adds text must be in a line with the name.
fn is_at_the_name(text: &str, range: &std::ops::Range<usize>, name: &str) -> bool {
    let Some(old) = text.get(range.clone()) else { return false };
    if old.is_empty() {
        let (before, after) = text.split_at(range.start);
        let line = [before.rsplit('\n').next(), after.split('\n').next()].map(Option::unwrap_or_default).concat();
        return line.contains(name);
    }
    let mut starts = range.end.saturating_sub(name.len())..=range.start;
    let is_a_part = starts.any(|start| text.get(start..).is_some_and(|rest| rest.starts_with(name)));
    is_a_part || (old.contains(name) && !old.contains('\n'))
}

/// Whether `text` has `name` outside of the `edits`.
fn still_has(text: &str, name: &str, edits: Option<&BTreeSet<TextEdit>>) -> bool {
    let lines = Lines::of(text);
    let mut places = (0..lines.iter().count()).flat_map(|line| lines.places_of(name, line));
    places.any(|at| !edits.into_iter().flatten().any(|edit| (edit.range.start..edit.range.end).contains(&at)))
}

fn naming<'a, T>(start: &str, files: impl Iterator<Item = (&'a PathBuf, T)>) -> Option<String> {
    let mut names: Vec<_> = files.map(|(path, _)| slashed(path)).collect();
    if names.len() > NAMED_FILES {
        let more = names.split_off(NAMED_FILES).len();
        names.push(format!("{more} more"));
    }
    (!names.is_empty()).then(|| format!("{start} {}.", names.join(", ")))
}

fn unfit(what: &str) -> Error {
    let message = format!("The language server {what}. Nothing was changed. Use replace_in_file instead.");
    Error::new(ErrorCode::InvalidArguments, message)
}
