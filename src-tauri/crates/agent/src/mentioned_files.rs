//! The files that a message names with `@`. Small texts go to the model with it.

use std::sync::LazyLock;

use belay_base::pattern;
use belay_tools::Ledger;
use belay_workspace::{FileSystemService, is_text};
use regex::Regex;

const MAX_FILE_BYTES: u64 = 30_000;
const MAX_FILES: usize = 10;
const MAX_MENTIONS: usize = 200;

/// Those that the model does not have yet, up to `room` bytes in all. It blocks.
pub(crate) fn mentioned_files(message: &str, files: &FileSystemService, ledger: &Ledger, mut room: u64) -> Vec<String> {
    static MENTION: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?:^|[^A-Za-z0-9_`])@(?:"([^"\n]+)"|([^\s，。；：、！？（）]+))"#));
    let mut paths = Vec::new();
    if !message.contains('@') {
        return paths;
    }
    for found in MENTION.captures_iter(message).take(MAX_MENTIONS) {
        let written = found.get(1).or(found.get(2)).map_or("", |path| path.as_str());
        let bare = written.trim_end_matches(['.', ',', ';', ':', '!', '?', ')']);
        let size = |path: &str| {
            let file = files.readable_unasked(path).and_then(|_| files.resolve(path)).ok()?.metadata().ok()?;
            file.is_file().then_some(file.len())
        };
        let Some((path, size)) = [written, bare].into_iter().find_map(|path| Some((path.to_owned(), size(path)?)))
        else {
            continue;
        };
        let fits = size <= MAX_FILE_BYTES.min(room) && paths.len() < MAX_FILES;
        let is_new = !paths.contains(&path) && !ledger.has_whole(files, &path);
        if fits && is_new && files.read_bytes(&path).is_ok_and(|bytes| is_text(&bytes)) {
            room -= size;
            paths.push(path);
        }
    }
    paths
}
