//! Deletions that name all that they delete.

use std::path::{Path, PathBuf};

use super::among;
use super::call::Call;
use super::paths::Folders;
use crate::syntax::Word;

const REMADE: &str = "*.pyc *.pyo *.class __pycache__ .pytest_cache .mypy_cache .ruff_cache node_modules";
/// A `find` with any other option could match more than its name says.
const NARROWING: &str = "-name -type -maxdepth -mindepth -prune -depth -not -path -print -delete -exec -r -f -rf -fr";

/// Each is in the workspace, where the journal can tell what is at risk, or in the sandbox's own temp folder.
pub(super) fn removes_named(call: Call, folders: &Folders) -> bool {
    let is_known = |word: &Word| {
        let is_plain = |path: &PathBuf| {
            let is_gits = path.iter().any(|name| name == ".git");
            !is_gits && !path.is_symlink() && folders.holds(path) && !folders.is_root(path)
        };
        let paths = folders.likeliest(word);
        !word.expands && !folders.gave_up_on_globs() && (word.glob || !paths.is_empty()) && paths.iter().all(is_plain)
    };
    let mut operands = call.arguments.iter().filter(|word| word.expands || !word.text.starts_with('-'));
    call.is("rm rimraf") && folders.are_inside() && operands.all(|word| is_in_temp(word, folders) || is_known(word))
}

/// A `find` that matches only what builds make anew.
pub(super) fn finds_remade(call: Call, folders: &Folders) -> bool {
    let texts: Vec<_> = call.texts().collect();
    let filters = texts.split(|text| among(text, "-delete -exec")).next().unwrap_or_default();
    let names_remade = |at: usize| {
        let is_negated = at.checked_sub(1).is_some_and(|before| among(filters[before], "-not !"));
        filters[at] == "-name" && !is_negated && filters.get(at + 1).is_some_and(|name| among(name, REMADE))
    };
    call.is("find")
        && folders.are_inside()
        && (0..filters.len()).any(names_remade)
        && texts.iter().all(|text| *text != "," && (!text.starts_with('-') || among(text, NARROWING)))
        && call.arguments.iter().all(|word| !word.expands)
}

fn is_in_temp(word: &Word, folders: &Folders) -> bool {
    let by_variable = ["$TMPDIR/", "${TMPDIR}/"].iter().find_map(|start| word.text.strip_prefix(start));
    let rest =
        by_variable.filter(|_| word.expands).or(word.text.strip_prefix("/tmp/").filter(|_| cfg!(target_os = "linux")));
    let is_plain = |rest: &str| !rest.contains(['$', '`', '\\']) && !rest.split('/').any(|name| name == "..");
    // The workspace itself may be under `/tmp`.
    rest.is_some_and(|rest| is_plain(rest) && !folders.overlaps(&Path::new("/tmp").join(rest), word.glob))
}
