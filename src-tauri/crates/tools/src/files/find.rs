//! `list_files` and `list_code_definition_names`, and the page of results that a search shares with them.

use belay_base::Result;
use belay_workspace::{Found, Hit, Listed, Place, Query};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{FileCall, given, looking, one_line, room};
use crate::{Context, Display, Effect, Output, Prepared};

const MAX_BYTES: usize = 30_000;
pub(super) const MAX_ENTRIES: usize = 1_000;
pub(super) const MAX_FILES: usize = 300;
pub(super) const TAKE_IGNORED: &str = "`include_ignored` takes them in";

#[derive(Deserialize, JsonSchema)]
pub(super) struct ListFiles {
    path: Option<String>,
    /// A glob, or part of the name
    pattern: Option<String>,
    recursive: Option<bool>,
    include_ignored: Option<bool>,
}

impl FileCall for ListFiles {
    const NAME: &str = "list_files";
    const DESCRIPTION: &str = include_str!("list_files.md");
    const ONLY_READS: bool = true;

    fn prepare(self, context: Context) -> Result<Prepared> {
        let place = folder(&self.path, &context)?;
        Ok(looking(Effect::Nothing, move |cancel| {
            let pattern = given(&self.pattern);
            let spans_folders = pattern.is_some_and(|it| it.contains("**") || it.trim_end_matches('/').contains('/'));
            let depth = if spans_folders || self.recursive == Some(true) { usize::MAX } else { 1 };
            let (include_ignored, is_stopped) = (self.include_ignored == Some(true), &|| cancel.is_cancelled());
            let query = Query { place: &place, include_ignored, max_files: MAX_ENTRIES, is_stopped };
            let found = context.files.list_for_model(query, pattern, depth)?;
            let mut page = Page::new(&context);
            let shown = found.files.iter().take_while(|(name, kind)| page.add(one_line(name) + mark(kind))).count();
            let note = match found.total_files {
                0 if depth == 1 && pattern.is_some() => "Nothing here matches; `recursive` looks in subfolders.".into(),
                0 => "Nothing found.".into(),
                total if shown < total => format!("The first {shown} of {total} entries. Narrow `path` or `pattern`."),
                _ if depth == 1 && pattern.is_some() && self.recursive.is_none() => {
                    "Only this folder's own entries; `recursive` looks in subfolders.".into()
                }
                _ => String::new(),
            };
            let text = page.end([note, found.skipped.note(TAKE_IGNORED)]);
            Ok(Output::new(text, Display::Listed { entries: found.total_files }))
        }))
    }
}

fn mark(kind: &Listed) -> &'static str {
    match kind {
        Listed::File => "",
        Listed::Folder => "/",
        Listed::Link { dangling: false } => " (link)",
        Listed::Link { dangling: true } => " (link to nothing)",
        Listed::Special => " (pipe, socket or device: not readable)",
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct ListDefinitions {
    path: Option<String>,
}

impl FileCall for ListDefinitions {
    const NAME: &str = "list_code_definition_names";
    const DESCRIPTION: &str = include_str!("list_code_definition_names.md");
    const ONLY_READS: bool = true;

    fn prepare(self, context: Context) -> Result<Prepared> {
        let place = folder(&self.path, &context)?;
        Ok(looking(Effect::Read(place.names()), move |cancel| {
            let is_stopped = &|| cancel.is_cancelled();
            let query = Query { place: &place, include_ignored: false, max_files: MAX_FILES, is_stopped };
            let found = context.files.definitions(query)?;
            let (mut page, files) = (Page::new(&context), found.total_files);
            let definitions = page.add_hits(&found);
            let kept: usize = found.files.iter().map(|(_, hits)| hits.len()).sum();
            let note = match files {
                0 => "No definitions in a known language. Subfolders are not entered: name one, or use search_files.",
                _ if definitions < kept || files > found.files.len() => {
                    "There are more. Name a file, or use search_files."
                }
                _ => "",
            };
            let text = page.end([note.into(), found.skipped.note("name one to see it")]);
            Ok(Output::new(text, Display::Definitions { definitions, files }))
        }))
    }
}

pub(super) fn folder(path: &Option<String>, context: &Context) -> Result<Place> {
    context.files.readable(given(path).unwrap_or("."))
}

/// A result's lines, up to its room.
pub(super) struct Page {
    lines: Vec<String>,
    left: usize,
}

impl Page {
    pub fn new(context: &Context) -> Self {
        Self { lines: Vec::new(), left: room(context, MAX_BYTES) }
    }

    /// False if it does not fit.
    pub fn add(&mut self, line: String) -> bool {
        let Some(left) = self.left.checked_sub(line.len() + 1) else { return false };
        self.left = left;
        self.lines.push(line);
        true
    }

    /// Each file's name, then its lines. Gives how many fitted.
    fn add_hits(&mut self, found: &Found<Vec<Hit>>) -> usize {
        let lines = found.files.iter().flat_map(|(name, hits)| {
            hits.iter().enumerate().map(move |(at, Hit { line, text })| match at {
                0 => format!("{}\n{line}\t{text}", one_line(name)),
                _ => format!("{line}\t{text}"),
            })
        });
        lines.map_while(|line| self.add(line).then_some(())).count()
    }

    pub fn end(mut self, notes: [String; 2]) -> String {
        self.lines.extend(notes.iter().filter(|note| !note.is_empty()).map(|note| format!("[{note}]")));
        self.lines.join("\n")
    }
}
