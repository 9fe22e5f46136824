//! Finding further files: by the `@path`s in a text, and in a folder.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use belay_base::{Notice, pattern};
use belay_workspace::real_path;
use regex::Regex;

/// In one folder and all below it.
const MAX_ENTRIES: usize = 5_000;

/// Each `@path` outside code, with where it stands. In a path, `\ ` is a blank.
pub fn mentions(text: &str) -> Vec<(Range<usize>, String)> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?ms)^[ \t]*```.*?^[ \t]*```|^[ \t]*~~~.*?^[ \t]*~~~|<!--.*?-->|`[^`\n]*`|(?:^|[\s(*：，])(@(?:\\ |[^\s`，。；：）、])+)",
        )
    });
    let found = TOKEN.captures_iter(text).filter_map(|token| token.get(1));
    let trimmed =
        found.map(|it| (it.start(), it.as_str().trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '*', '"'])));
    let named =
        |(start, word): (usize, &str)| Some((start..start + word.len(), word.strip_prefix('@')?.replace("\\ ", " ")));
    trimmed.filter_map(named).filter(|(_, path)| !path.is_empty()).collect()
}

/// The files in a folder at any depth, in order. A folder that `is_closed` counts as one. Hidden names do not.
pub fn pages_in(folder: &Path, is_closed: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>, Notice> {
    let (mut waiting, mut visited, mut files, mut count) = (vec![folder.to_owned()], HashSet::new(), Vec::new(), 0);
    while let Some(next) = waiting.pop() {
        let Ok(entries) = next.read_dir() else { continue };
        if !real_path(&next).is_ok_and(|real| visited.insert(real)) {
            continue;
        }
        for entry in entries.flatten() {
            count += 1;
            if count > MAX_ENTRIES {
                return Err(Notice::FolderTooFull { path: folder.display().to_string(), limit: MAX_ENTRIES });
            }
            let (path, name) = (entry.path(), entry.file_name());
            if name.as_encoded_bytes().starts_with(b".") || name == "node_modules" {
                continue;
            }
            if path.is_dir() && !is_closed(&path) { &mut waiting } else { &mut files }.push(path);
        }
    }
    files.sort();
    Ok(files)
}
