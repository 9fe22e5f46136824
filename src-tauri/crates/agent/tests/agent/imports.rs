//! The crate's files form layers: none imports, however indirectly, a file that imports it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

fn sources(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(sources(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            found.insert(path.clone(), fs::read_to_string(path).unwrap());
        }
    }
    found
}

/// For each file, those that define what it imports.
fn imports(files: &BTreeMap<PathBuf, String>) -> BTreeMap<&Path, BTreeSet<&Path>> {
    let definition = Regex::new(r"(?m)^pub(?:\(\w+\))? (?:async )?(?:struct|enum|trait|type|const|fn) (\w+)").unwrap();
    let (import, word) =
        (Regex::new(r"(?:crate|super|self)::((?:\w+::)*)(\{[^;]*\}|\w+)").unwrap(), Regex::new(r"\w+").unwrap());
    let mut homes: BTreeMap<&str, Vec<&Path>> = BTreeMap::new();
    for (path, text) in files {
        definition
            .captures_iter(text)
            .for_each(|found| homes.entry(found.get(1).unwrap().as_str()).or_default().push(path));
    }
    let mut all = BTreeMap::new();
    for (path, text) in files {
        let mut imported = BTreeSet::new();
        for found in import.captures_iter(text) {
            // Of two items with one name, the module on the way tells which is meant.
            let module = found[1].split("::").next().filter(|name| !name.is_empty()).map(String::from);
            let is_meant = |home: &&Path| match &module {
                Some(module) => home.with_extension("").iter().any(|part| part == module.as_str()),
                None => home.parent() == path.parent(),
            };
            let names = word.find_iter(&found[2]).filter_map(|name| homes.get(name.as_str()));
            imported.extend(names.flatten().copied().filter(is_meant).filter(|home| home != path));
        }
        all.insert(path.as_path(), imported);
    }
    all
}

/// What is left once all files that import nothing more have been taken away, again and again.
fn in_circles(files: &BTreeMap<PathBuf, String>) -> Vec<&Path> {
    let mut left = imports(files);
    while let Some(free) = left.iter().find(|(_, uses)| uses.iter().all(|used| !left.contains_key(used))) {
        let free = *free.0;
        left.remove(free);
    }
    left.into_keys().collect()
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut files = sources(&root);
    assert_eq!(in_circles(&files), [""; 0].map(Path::new));
    files.get_mut(&root.join("gate.rs")).unwrap().push_str("use crate::turn::Turn;");
    assert!(in_circles(&files).contains(&root.join("gate.rs").as_path()));
}
