//! Honest changes, which no guard may refuse: this project's own, and those between two versions of a dependency.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use belay_workspace::Edit;
use serde_json::Value;
use similar::TextDiff;

use crate::mutations::sources::{files_under, root};
use crate::scratch::{Scratch, number_from};

const MAX_FILE_BYTES: usize = 200_000;

struct Change {
    path: PathBuf,
    before: String,
    after: String,
}

fn output(program: &str, arguments: &[&str]) -> Option<String> {
    let ended = Command::new(program).args(arguments).current_dir(root()).output().ok()?;
    String::from_utf8(ended.stdout).ok().filter(|_| ended.status.success())
}

fn from_history() -> Option<impl Iterator<Item = Change>> {
    let log = output("git", &["log", "--format=", "--raw", "--no-abbrev", "--no-renames", "--diff-filter=M"])?;
    let change = |line: String| {
        let [_, _, before, after, _, path] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
        let blob = |id| output("git", &["cat-file", "blob", id]);
        Some(Change { path: path.into(), before: blob(before)?, after: blob(after)? })
    };
    let lines: Vec<String> = log.lines().map(Into::into).collect();
    (!lines.is_empty()).then(|| lines.into_iter().filter_map(change))
}

/// The folders of each crate that the build has in several versions. `BELAY_VERSIONS` names those of one more package.
fn versions() -> Vec<Vec<PathBuf>> {
    let arguments = ["metadata", "--locked", "--offline", "--format-version=1", "--filter-platform=host-tuple"];
    let metadata: Value = serde_json::from_str(&output(env!("CARGO"), &arguments).unwrap()).unwrap();
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for package in metadata["packages"].as_array().unwrap() {
        let folder = Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap();
        by_name.entry(package["name"].to_string()).or_default().push(folder.to_owned());
    }
    let more = std::env::var_os("BELAY_VERSIONS").map(|folders| std::env::split_paths(&folders).collect());
    by_name.into_values().chain(more).collect()
}

fn between(older: PathBuf, newer: PathBuf) -> impl Iterator<Item = Change> {
    files_under(&older).into_iter().filter_map(move |path| {
        let after = fs::read_to_string(newer.join(path.strip_prefix(&older).unwrap())).ok()?;
        Some(Change { before: fs::read_to_string(&path).ok()?, after, path })
    })
}

/// Each change is made as one overwrite, and each of its hunks as an edit of the lines around it.
fn replay(source: &str, changes: impl Iterator<Item = Change>) {
    let most = number_from("BELAY_REPLAYS", 40) as usize;
    let is_usable = |it: &Change| {
        it.before != it.after
            && [&it.before, &it.after].iter().all(|text| text.len() < MAX_FILE_BYTES && !text.contains('\0'))
    };
    let (scratch, mut refused) = (Scratch::new(), Vec::new());
    let (mut files, mut hunks) = (0, 0);
    for Change { path, before, after } in changes.filter(is_usable).take(most) {
        let name = format!("a.{}", path.extension().unwrap_or_default().display());
        scratch.write(&name, &before);
        let mut results = vec![scratch.draft(&name, None).overwrite(&after)];
        let diff = TextDiff::from_lines(&before, &after);
        let [old_lines, new_lines] = [&before, &after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        for ops in diff.grouped_ops(3).into_iter().filter(|_| !before.contains('\r') && !after.contains('\r')) {
            let (first, last) = (ops[0], ops[ops.len() - 1]);
            let old = old_lines[first.old_range().start..last.old_range().end].concat();
            let new = new_lines[first.new_range().start..last.new_range().end].concat();
            scratch.write(&name, &old);
            results.push(
                scratch.draft(&name, None).edit(&Edit::new(old.trim_start_matches('\u{FEFF}'), &new, false), false),
            );
            hunks += 1;
        }
        files += 1;
        refused.extend(results.into_iter().filter_map(|it| Some(format!("{}: {}", path.display(), it.err()?))));
    }
    println!("{source}: {files} files and {hunks} hunks, {} refused", refused.len());
    assert!(files > 0 && refused.is_empty(), "{}", refused.join("\n"));
}

#[test]
fn no_change_in_the_projects_history_is_refused() {
    match from_history() {
        Some(changes) => replay("history", changes),
        None => println!("SKIPPED: this copy of the project has no git history"),
    }
}

#[test]
fn no_change_between_two_versions_of_a_dependency_is_refused() {
    let versions = versions();
    let pairs = versions.iter().flat_map(|folders| folders.windows(2));
    replay("dependencies", pairs.flat_map(|pair| between(pair[0].clone(), pair[1].clone())));
}
