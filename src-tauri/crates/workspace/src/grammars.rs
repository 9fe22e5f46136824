//! The tree-sitter grammars that Belay carries.

use std::path::Path;
use std::sync::OnceLock;

use tree_sitter::Language;

/// What TypeScript's own query leaves out.
const TYPESCRIPT_EXTRAS: &str = "(type_alias_declaration name: (_) @name) @definition.type
    (enum_declaration name: (_) @name) @definition.type";

pub(crate) struct Grammar {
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

impl Grammar {
    pub fn of(path: &Path) -> Option<&'static Self> {
        let extension = path.extension()?.to_str()?.to_lowercase();
        GRAMMARS.iter().find(|grammar| grammar.extensions.contains(&extension.as_str()))
    }

    pub fn language(&self) -> Language {
        (self.language)()
    }

    /// The query that finds definitions.
    pub fn tags(&self) -> Option<&tree_sitter::Query> {
        self.compiled.get_or_init(|| tree_sitter::Query::new(&self.language(), &self.queries.join("\n")).ok()).as_ref()
    }

    pub fn has_preprocessor(&self) -> bool {
        self.extensions.iter().any(|extension| matches!(*extension, "c" | "cpp"))
    }
}
