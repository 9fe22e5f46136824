//! The definitions in source files, by each grammar's own tags query.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use belay_base::Result;
use belay_base::text::clip;
use tree_sitter::{Parser, QueryCursor, StreamingIterator};

use super::{Finder, Found, Hit, Query, Skipped};
use crate::grammars::Grammar;
use crate::place::open_regular;
use crate::walk::Entry;
use crate::{FileSystemService, decode};

const MAX_SOURCE_BYTES: u64 = 2_000_000;
const MAX_LINE_BYTES: usize = 160;

/// Each definition's first line.
pub type Definitions = Vec<Hit>;

impl FileSystemService {
    /// Of one file, or of the files directly in a folder.
    pub fn definitions(&self, query: Query) -> Result<Found<Definitions>> {
        self.find(query, &Outline)
    }
}

struct Outline;

impl Finder for Outline {
    type Item = Definitions;

    fn wants(&self, within: &Path, entry: &Entry) -> bool {
        !entry.kind.is_dir() && Grammar::of(within).is_some()
    }

    fn take(&self, entry: &Entry, skipped: &Skipped) -> Option<Definitions> {
        let read = || {
            let (mut file, _) =
                open_regular(entry.folder, entry.name.as_ref()).ok().filter(|(_, size)| *size <= MAX_SOURCE_BYTES)?;
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes).ok()?;
            definitions_in(&decode(&bytes), Grammar::of(entry.path)?)
        };
        let found = read();
        skipped.unreadable.fetch_add(usize::from(found.is_none()), Relaxed);
        found.filter(|found| !found.is_empty())
    }

    fn descends(&self, _: &Path) -> bool {
        false
    }
}

fn definitions_in(source: &str, grammar: &Grammar) -> Option<Definitions> {
    let (language, query) = (grammar.language(), grammar.tags()?);
    let mut parser = Parser::new();
    parser.set_language(&language).ok()?;
    let tree = parser.parse(source, None)?;
    let lines: Vec<_> = source.split('\n').collect();
    let mut found = BTreeMap::new();
    let mut cursor = QueryCursor::new();
    let mut matches = cursor.matches(query, tree.root_node(), source.as_bytes());
    while let Some(one) = matches.next() {
        let captured =
            |prefix| one.captures().iter().find(|it| query.capture_names()[it.index as usize].starts_with(prefix));
        if let Some(name) = captured("definition").and(captured("name")) {
            let row = name.node.start_position().row;
            found.insert(row, clip(lines.get(row)?.trim_end(), MAX_LINE_BYTES));
        }
    }
    Some(found.into_iter().map(|(row, text)| Hit { line: row as u64 + 1, text: text.into() }).collect())
}
