//! Names that are not UTF-8. In text, each such byte is written as `\xE9`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

pub(crate) fn escaped(name: &OsStr) -> String {
    let mut text = String::new();
    for chunk in name.as_encoded_bytes().utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02X}")));
    }
    text
}

/// What an absolute `path` stands for, if it has such names and nothing has those very letters.
pub(crate) fn unescaped(path: &Path) -> Option<PathBuf> {
    let has_escape = |name: &OsStr| name.as_encoded_bytes().windows(2).any(|pair| pair == b"\\x");
    if !has_escape(path.as_os_str()) {
        return None;
    }
    let mut found = PathBuf::new();
    for name in path {
        if !has_escape(name) || found.join(name).symlink_metadata().is_ok() {
            found.push(name);
            continue;
        }
        let mut names = found.read_dir().ok()?.flatten().map(|entry| entry.file_name());
        found.push(names.find(|other| *name == *escaped(other))?);
    }
    Some(found)
}
