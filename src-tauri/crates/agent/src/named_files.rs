//! The files that a request names. A small model gets them even without an `@`, since it would sooner guess than look.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use belay_base::text::{head, own_words};
use belay_base::{new_id, pattern};
use belay_llm::Call;
use belay_tools::Ledger;
use belay_workspace::{FileSystemService, Listed, Query, SearchOptions, is_secret};
use regex::Regex;
use serde_json::json;

use crate::mentioned_files::mentioned_files;

const MAX_FILES: usize = 4;
const MAX_LISTED: usize = 50_000;
/// The rest of a long message is likely pasted output, and that of a test has no imports.
const MAX_REQUEST_BYTES: usize = 4_000;
const MAX_IDENTIFIERS: usize = 3;

pub(crate) struct NamedFiles<'a> {
    pub files: &'a FileSystemService,
    pub ledger: &'a Ledger,
    /// For all of them together.
    pub max_bytes: u64,
    pub is_stopped: &'a (dyn Fn() -> bool + Sync),
}

impl NamedFiles<'_> {
    /// Reads of those that the model does not have yet. It blocks.
    pub fn reads(&self, request: &str, is_for_a_small_model: bool) -> Vec<Call> {
        let request = own_words(request);
        let mut paths = mentioned_files(request, self.files, self.ledger, self.max_bytes);
        if is_for_a_small_model && paths.is_empty() {
            paths = self.guessed(head(request, MAX_REQUEST_BYTES));
        }
        let read =
            |path| Call { id: new_id(), name: "read_file".into(), arguments: json!({ "path": path }), opaque: None };
        paths.into_iter().map(read).collect()
    }

    fn guessed(&self, request: &str) -> Vec<String> {
        let names = names_in(request);
        let all = if names.is_empty() { Vec::new() } else { self.all_files().unwrap_or_default() };
        let mut paths: Vec<_> = names.iter().filter_map(|name| by_name(name, &all)).collect();
        if paths.is_empty() {
            paths = self.by_identifier(request);
        }
        let tested: Vec<_> = paths.iter().flat_map(|path| self.tested_by(path, &all)).collect();
        paths.extend(tested);
        let mut known = HashSet::new();
        paths.retain(|path| known.insert(path.clone()) && !is_secret(Path::new(path)));
        let (mut reads, mut room) = (Vec::new(), self.max_bytes);
        for path in paths {
            let size = self.files.root().join(&path).metadata().map_or(u64::MAX, |file| file.len());
            if size <= room && reads.len() < MAX_FILES && !self.ledger.has_whole(self.files, &path) {
                room -= size;
                reads.push(path);
            }
        }
        reads
    }

    /// The files that hold a word such as `max_len` or `parseHeader`, if there are only a few.
    fn by_identifier(&self, request: &str) -> Vec<String> {
        static WORD: LazyLock<Regex> =
            LazyLock::new(|| pattern("[A-Za-z0-9_]*([A-Za-z0-9]_[A-Za-z0-9]|[a-z][A-Z])[A-Za-z0-9_]*"));
        let words = WORD.find_iter(request).take(MAX_IDENTIFIERS);
        words.filter_map(|word| self.holding(word.as_str())).flatten().collect()
    }

    /// If `path` is a test, the files of its language that it imports. Given only the test, the model edits that.
    fn tested_by(&self, path: &str, all: &[String]) -> Vec<String> {
        static TEST: LazyLock<Regex> = LazyLock::new(|| pattern("(?i)(^|[/_.-])(tests?|spec|check)[/_.-]"));
        static IMPORT: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?m)^\s*(from|import|use|source|#include|\.) .*|require\(.*"));
        let Some(extension) = Path::new(path).extension().filter(|_| TEST.is_match(path)) else { return Vec::new() };
        let text = self.files.readable(path).and_then(|place| self.files.text_at(&place)).unwrap_or_default();
        let lines = IMPORT.find_iter(head(&text, MAX_REQUEST_BYTES));
        let words =
            lines.flat_map(|line| line.as_str().split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
        words.filter_map(|word| by_name(&format!("{word}.{}", extension.display()), all)).collect()
    }

    fn all_files(&self) -> Option<Vec<String>> {
        let place = &self.files.readable(".").ok()?;
        let query = Query { place, include_ignored: false, max_files: MAX_LISTED, is_stopped: self.is_stopped };
        let listed = self.files.list_for_model(query, None, usize::MAX).ok()?.files;
        Some(listed.into_iter().filter(|(_, kind)| *kind == Listed::File).map(|(path, _)| path).collect())
    }

    fn holding(&self, word: &str) -> Option<Vec<String>> {
        let place = &self.files.readable(".").ok()?;
        let query = Query { place, include_ignored: false, max_files: MAX_FILES, is_stopped: self.is_stopped };
        let (found, _) = self.files.search(query, &format!(r"\b{word}\b"), SearchOptions::default()).ok()?;
        (found.total_files <= MAX_FILES).then(|| found.files.into_iter().map(|(path, _)| path).collect())
    }
}

fn names_in(request: &str) -> Vec<&str> {
    // Chinese has no spaces around a name, and a name may be Chinese.
    static ASCII: LazyLock<Regex> = LazyLock::new(|| pattern(r"[A-Za-z0-9_./-]+"));
    static ANY: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\w./-]+"));
    let words = ASCII.find_iter(request).chain(ANY.find_iter(request));
    let words = words.map(|word| word.as_str().trim_end_matches('.').trim_start_matches("./"));
    words.filter(|word| word.contains(['.', '/']) || word.ends_with("file") && *word != "file").collect()
}

/// The file with this path, or the only one whose path ends in it.
fn by_name(name: &str, all: &[String]) -> Option<String> {
    let ending = format!("/{name}");
    let mut ending_so = all.iter().filter(|path| path.ends_with(&ending));
    let only = ending_so.next().filter(|_| ending_so.next().is_none());
    all.iter().find(|path| *path == name).or(only).cloned()
}
