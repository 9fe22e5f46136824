//! The hosts that the user's SSH configuration names.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::address::is_word;

const MAX_FILES: usize = 500;
const MAX_FILE_BYTES: u64 = 10_000_000;

/// In the order of the files, without patterns. `ssh` itself reports a mistake in them.
pub(super) fn hosts(home: &Path) -> Vec<String> {
    let mut found = Vec::new();
    add_hosts(home, &home.join(".ssh/config"), &mut BTreeSet::new(), &mut found);
    found
}

fn add_hosts(home: &Path, file: &Path, read: &mut BTreeSet<PathBuf>, found: &mut Vec<String>) {
    let fits = fs::metadata(file).is_ok_and(|file| file.is_file() && file.len() <= MAX_FILE_BYTES);
    if !fits || read.len() >= MAX_FILES || !read.insert(file.into()) {
        return;
    }
    let bytes = fs::read(file).unwrap_or_default();
    for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines() {
        let is_gap = |letter: char| letter.is_whitespace() || letter == '=';
        let Some((keyword, rest)) = line.trim().split_once(is_gap) else { continue };
        let words = shlex::split(&rest.trim_start_matches(is_gap).replace('\\', "/")).unwrap_or_default();
        for word in words {
            if keyword.eq_ignore_ascii_case("host") && is_word(&word, "+") && !found.contains(&word) {
                found.push(word);
            } else if keyword.eq_ignore_ascii_case("include") {
                included(home, &word).iter().for_each(|file| add_hosts(home, file, read, found));
            }
        }
    }
}

fn included(home: &Path, pattern: &str) -> Vec<PathBuf> {
    let home = PathBuf::from(glob::Pattern::escape(&home.to_string_lossy()));
    let full = pattern.strip_prefix("~/").map_or_else(|| home.join(".ssh").join(pattern), |rest| home.join(rest));
    glob::glob(&full.to_string_lossy()).into_iter().flatten().flatten().collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    #[test]
    fn hosts_come_from_the_configuration_and_all_that_it_includes() {
        let home = tempfile::Builder::new().prefix("home [1]").tempdir().unwrap();
        fs::create_dir_all(home.path().join(".ssh/conf.d")).unwrap();
        let config = "\u{feff}Host one two # a comment\r\n  HostName 192.0.2.1\r\nInclude conf.d/* \"~/my hosts\" config\r\n\
                      # Host hidden\nhost=three\nHost * !not web-? one\nMatch host four\n\tHOST = \"five\"\n";
        fs::write(home.path().join(".ssh/config"), config).unwrap();
        fs::write(home.path().join(".ssh/conf.d/work"), b"# caf\xe9\nHost work.example\nInclude config\n").unwrap();
        fs::write(home.path().join("my hosts"), "Host pi").unwrap();
        assert_eq!(super::hosts(home.path()), ["one", "two", "work.example", "pi", "three", "five"]);
    }
}
