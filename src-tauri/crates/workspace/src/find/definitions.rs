//! The definitions in source files, by each grammar's own tags query.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use belay_base::Result;
use belay_base::text::clip;
use tree_sitter::{Language, Parser, QueryCursor, StreamingIterator};

use super::{Finder, Found, Hit, Query, Skipped};
use crate::place::open_regular;
use crate::walk::Entry;
use crate::{FileSystemService, decode};

const MAX_SOURCE_BYTES: u64 = 2_000_000;
const MAX_LINE_BYTES: usize = 160;
/// What TypeScript's own query leaves out.
const TYPESCRIPT_EXTRAS: &str = "(type_alias_declaration name: (_) @name) @definition.type
    (enum_declaration name: (_) @name) @definition.type";

/// Each definition's first line.
pub type Definitions = Vec<Hit>;

struct Grammar {
    extensions: &'static [&'static str],
    language: fn() -> Language,
    queries: &'static [&'static str],
    compiled: OnceLock<Option<tree_sitter::Query>>,
}

const fn grammar(extensions: &'static [&str], language: fn() -> Language, queries: &'static [&str]) -> Grammar {
    Grammar { extensions, language, queries, compiled: OnceLock::new() }
}

const TYPESCRIPT: &[&str] =
    &[tree_sitter_javascript::TAGS_QUERY, tree_sitter_typescript::TAGS_QUERY, TYPESCRIPT_EXTRAS];

static GRAMMARS: [Grammar; 10] = [
    grammar(&["rs"], || tree_sitter_rust::LANGUAGE.into(), &[tree_sitter_rust::TAGS_QUERY]),
    grammar(&["py", "pyi"], || tree_sitter_python::LANGUAGE.into(), &[tree_sitter_python::TAGS_QUERY]),
    grammar(
        &["js", "jsx", "mjs", "cjs"],
        || tree_sitter_javascript::LANGUAGE.into(),
        &[tree_sitter_javascript::TAGS_QUERY],
    ),
    grammar(&["ts", "mts", "cts"], || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(), TYPESCRIPT),
    grammar(&["tsx"], || tree_sitter_typescript::LANGUAGE_TSX.into(), TYPESCRIPT),
    grammar(&["go"], || tree_sitter_go::LANGUAGE.into(), &[tree_sitter_go::TAGS_QUERY]),
    grammar(&["java"], || tree_sitter_java::LANGUAGE.into(), &[tree_sitter_java::TAGS_QUERY]),
    grammar(&["c"], || tree_sitter_c::LANGUAGE.into(), &[tree_sitter_c::TAGS_QUERY]),
    grammar(
        &["h", "cc", "cpp", "cxx", "hh", "hpp", "hxx"],
        || tree_sitter_cpp::LANGUAGE.into(),
        &[tree_sitter_cpp::TAGS_QUERY],
    ),
    grammar(&["cs"], || tree_sitter_c_sharp::LANGUAGE.into(), &[tree_sitter_c_sharp::TAGS_QUERY]),
];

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
        !entry.kind.is_dir() && grammar_of(within).is_some()
    }

    fn take(&self, entry: &Entry, skipped: &Skipped) -> Option<Definitions> {
        let read = || {
            let (mut file, _) =
                open_regular(entry.folder, entry.name.as_ref()).ok().filter(|(_, size)| *size <= MAX_SOURCE_BYTES)?;
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes).ok()?;
            grammar_of(entry.path)?.definitions(&decode(&bytes))
        };
        let found = read();
        skipped.unreadable.fetch_add(usize::from(found.is_none()), Relaxed);
        found.filter(|found| !found.is_empty())
    }

    fn descends(&self, _: &Path) -> bool {
        false
    }
}

fn grammar_of(path: &Path) -> Option<&'static Grammar> {
    let extension = path.extension()?.to_str()?.to_lowercase();
    GRAMMARS.iter().find(|grammar| grammar.extensions.contains(&extension.as_str()))
}

impl Grammar {
    fn definitions(&self, source: &str) -> Option<Definitions> {
        let language = (self.language)();
        let query =
            self.compiled.get_or_init(|| tree_sitter::Query::new(&language, &self.queries.join("\n")).ok()).as_ref()?;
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
}
