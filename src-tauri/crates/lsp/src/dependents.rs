//! Which other files an edit may break. A server reports only on files that it is asked about.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use belay_base::blocking;
use belay_workspace::{FileChange, LineKind, Query, SearchOptions, decode};
use regex::Regex;
use tokio::time::Instant;

use crate::positions::as_shown;
use crate::server::Server;

const MAX_NAMES: usize = 40;
const MAX_FOUND: usize = 2_000;
/// Others import these by their folder's name.
const FOLDER_MODULES: [&str; 4] = ["index", "mod", "__init__", "lib"];

static DECLARATION: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let keyword = "function|class|def|fn|func|type|interface|struct|enum|trait|export const|pub const";
    Regex::new(&format!(r"\b(?:{keyword})\s+(?:\([^)]*\)\s*)?(\w{{2,}})")).ok()
});

/// First the files that mention a declaration that was changed, then those that mention a changed file.
pub(crate) async fn dependents(server: &Arc<Server>, changes: &[&FileChange], deadline: Instant) -> Vec<PathBuf> {
    let declared = changes.iter().flat_map(|change| declared_around(change));
    let modules = changes.iter().filter_map(|change| module_name(&change.path));

    let mut found = Vec::new();
    for names in [declared.take(MAX_NAMES).collect(), modules.take(MAX_NAMES).collect()] {
        found.extend(mentioning(server, names, deadline).await);
    }
    let mut known: BTreeSet<_> = changes.iter().map(|change| change.path.clone()).collect();
    found.retain(|path| known.insert(path.clone()));
    found
}

/// The server's files that have one of `names` as a whole word. Ignored, secret and hidden ones are left out.
pub(crate) async fn mentioning(server: &Arc<Server>, names: BTreeSet<String>, deadline: Instant) -> Vec<PathBuf> {
    if names.is_empty() {
        return Vec::new();
    }
    let names: Vec<_> = names.iter().map(|name| regex::escape(name)).collect();
    let (pattern, server) = (format!(r"\b{{start-half}}(?:{})\b{{end-half}}", names.join("|")), server.clone());
    let search = blocking(move || {
        let extensions: Vec<_> = server.config.extensions.iter().map(|it| it.trim_start_matches('.')).collect();
        let (place, is_stopped) = (server.files.readable(".")?, || Instant::now() > deadline);
        let query = Query { place: &place, include_ignored: false, max_files: MAX_FOUND, is_stopped: &is_stopped };
        let glob = format!("*.{{{}}}", extensions.join(","));
        let options = SearchOptions { glob: Some(&glob), context: 0, files_only: true, multiline: false };
        server.files.search(query, &pattern, options)
    });
    search.await.map(|(found, _)| found.files.into_iter().map(|(name, _)| name.into()).collect()).unwrap_or_default()
}

/// The names that the changed lines declared, and those of the declarations that hold them.
fn declared_around(change: &FileChange) -> BTreeSet<String> {
    let text = as_shown(&decode(change.before.as_deref().unwrap_or_default()));
    let (lines, mut names) = (text.lines().collect::<Vec<_>>(), BTreeSet::new());
    let indent = |line: &str| line.len() - line.trim_start().len();
    let name_in = |line: &str| Some(DECLARATION.as_ref()?.captures(line)?[1].to_owned());
    for hunk in change.diff.hunks.iter().take(MAX_NAMES) {
        let (mut above, mut follows_a_change) = (hunk.old_start.saturating_sub(1), false);
        for line in &hunk.lines {
            names.extend(name_in(&line.text).filter(|_| line.kind == LineKind::Removed));
            let is_changed = line.kind != LineKind::Context && !line.text.trim().is_empty();
            let mut depth = if is_changed && !follows_a_change { indent(&line.text) } else { 0 };
            for outer in lines.iter().take(above).rev().filter(|outer| !outer.trim().is_empty()) {
                if depth == 0 {
                    break;
                } else if indent(outer) < depth && !outer.trim_start().starts_with(')') {
                    depth = indent(outer);
                    names.extend(name_in(outer));
                }
            }
            follows_a_change = is_changed;
            above += usize::from(line.kind != LineKind::Added);
        }
    }
    names
}

fn module_name(path: &Path) -> Option<String> {
    let stem = path.file_name()?.to_str()?.split('.').next().filter(|stem| !stem.is_empty())?;
    let folder = path.parent().and_then(Path::file_name).and_then(|name| name.to_str());
    Some(folder.filter(|_| FOLDER_MODULES.contains(&stem)).unwrap_or(stem).into())
}
