//! `search_files`.

use std::collections::BTreeSet;

use belay_base::Result;
use belay_workspace::{FoundLine, Matched, Query, SearchOptions};
use schemars::JsonSchema;
use serde::Deserialize;

use super::find::{MAX_ENTRIES, MAX_FILES, Page, TAKE_IGNORED, folder};
use super::seen::Seen;
use super::{FileCall, given, looking, one_line};
use crate::{Context, Display, Effect, Output, Prepared};

const MAX_CONTEXT_LINES: usize = 50;

#[derive(Deserialize, JsonSchema)]
pub(super) struct SearchFiles {
    pattern: String,
    path: Option<String>,
    /// *.rs, or !*.md to exclude
    glob: Option<String>,
    include_ignored: Option<bool>,
    context: Option<usize>,
    files_only: Option<bool>,
    multiline: Option<bool>,
}

impl FileCall for SearchFiles {
    const NAME: &str = "search_files";
    const DESCRIPTION: &str = include_str!("search_files.md");
    const ONLY_READS: bool = true;

    fn prepare(self, context: Context) -> Result<Prepared> {
        let place = folder(&self.path, &context)?;
        Ok(looking(Effect::Read(place.names()), move |cancel| {
            let options = SearchOptions {
                glob: given(&self.glob),
                context: self.context.unwrap_or(0).min(MAX_CONTEXT_LINES),
                files_only: self.files_only == Some(true),
                multiline: self.multiline == Some(true),
            };
            let query = Query {
                place: &place,
                include_ignored: self.include_ignored == Some(true),
                max_files: if options.files_only { MAX_ENTRIES } else { MAX_FILES },
                is_stopped: &|| cancel.is_cancelled(),
            };
            let (found, matches) = context.files.search(query, &self.pattern, options)?;
            let (mut page, files) = (Page::new(&context), found.total_files);
            let mut seen = Vec::new();
            let left_out = if options.files_only {
                let shown = found.files.iter().take_while(|(name, _)| page.add(one_line(name))).count();
                (shown < files).then(|| format!("The first {shown} of {files} files."))
            } else {
                let shown = add_lines(&mut page, &found.files, &mut seen);
                (shown < matches).then(|| format!("{shown} of {matches} matching lines in {files} files."))
            };
            let note = match left_out {
                _ if matches == 0 => "No matches.".into(),
                Some(count) => format!("{count} Narrow `pattern`, `path` or `glob`."),
                None if self.context > Some(MAX_CONTEXT_LINES) => format!("`context` is at most {MAX_CONTEXT_LINES}."),
                None => String::new(),
            };
            seen.retain(|_| place.in_workspace());
            let text = page.end([note, found.skipped.note(TAKE_IGNORED)]);
            Ok(Output { seen, ..Output::new(text, Display::Searched { matches, files }) })
        }))
    }
}

/// Each file's name, then its lines. Gives how many matching lines fitted.
fn add_lines(page: &mut Page, files: &[(String, Matched)], seen: &mut Vec<Seen>) -> usize {
    let mut matches = 0;
    for (name, Matched { lines, hash }) in files {
        let mut heading = Some(format!("{}\n", one_line(name)));
        let fits = |line: &&FoundLine| page.add(heading.take().unwrap_or_default() + &numbered(line));
        let shown: Vec<_> = lines.iter().take_while(fits).collect();
        matches += shown.iter().filter(|line| line.is_match).count();
        let whole: BTreeSet<_> = shown.iter().filter(|line| !line.is_cut).map(|line| line.number).collect();
        if let Some(hash) = hash.as_ref().filter(|_| !whole.is_empty()) {
            seen.push(Seen::in_a_search(name, hash, whole));
        }
        if shown.len() < lines.len() {
            break;
        }
    }
    matches
}

fn numbered(line: &FoundLine) -> String {
    let mark = if line.is_match { "" } else { "-" };
    format!("{}{mark}\t{}", line.number, line.text)
}
