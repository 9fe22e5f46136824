//! What `.gitattributes` and `.editorconfig` files say of a file's encoding and line ends.

use std::fs;
use std::path::Path;

use ec4rs::{ConfigParser, Properties, PropertiesSource};
use ignore::gitignore::GitignoreBuilder;

use super::{Declared, decode};

const MAX_FILE_BYTES: u64 = 1_000_000;

#[derive(Default)]
pub(crate) struct Conventions {
    pub encoding: Option<Declared>,
    pub line_end: Option<&'static str>,
}

/// Of `.gitattributes`, then of `.editorconfig`: git acts on its own, whatever an editor did. `file` is absolute.
pub(crate) fn conventions(file: &Path) -> [Conventions; 2] {
    [git_attributes(file), editor_config(file)]
}

fn editor_config(file: &Path) -> Conventions {
    let mut innermost_first = Vec::new();
    for folder in file.ancestors().skip(1) {
        let Some(text) = read(&folder.join(".editorconfig")) else { continue };
        let Ok(parser) = ConfigParser::new(text.as_bytes()) else { continue };
        let is_root = parser.is_root;
        innermost_first.push((folder, parser.map_while(Result::ok).collect::<Vec<_>>()));
        if is_root {
            break;
        }
    }
    let mut properties = Properties::new();
    for (folder, sections) in innermost_first.iter().rev() {
        for section in sections {
            // A section has no way to fail.
            let _ = section.apply_to(&mut properties, file.strip_prefix(folder).unwrap_or(file));
        }
    }
    let value = |key| properties.get_raw_for_key(key).filter_unset().into_option().map(str::to_lowercase);
    let encoding = value("charset").and_then(|label| {
        let declared = Declared::named(&label).loosely()?;
        Some(Declared { has_bom: declared.has_bom || label.starts_with("utf-16"), ..declared })
    });
    Conventions { encoding, line_end: value("end_of_line").and_then(|name| line_end(&name)) }
}

fn git_attributes(file: &Path) -> Conventions {
    let mut innermost_first = Vec::new();
    for folder in file.ancestors().skip(1) {
        innermost_first.extend(read(&folder.join(".gitattributes")).map(|text| (folder, text)));
        if folder.join(".git").exists() {
            innermost_first.splice(..0, read(&folder.join(".git/info/attributes")).map(|text| (folder, text)));
            break;
        }
    }
    let mut found = Conventions::default();
    let mut is_text = true;
    for (folder, text) in innermost_first.iter().rev() {
        for attribute in text.lines().flat_map(|line| attributes(line, folder, file)) {
            match attribute.split_once('=').unwrap_or((attribute, "")) {
                ("working-tree-encoding" | "encoding", label) if !label.is_empty() => {
                    found.encoding = Some(Declared::named(label));
                }
                ("-working-tree-encoding" | "!working-tree-encoding" | "-encoding", _) => found.encoding = None,
                ("eol" | "-eol" | "!eol", name) => found.line_end = line_end(name),
                ("text" | "!text", _) => is_text = true,
                ("-text" | "binary", _) => is_text = false,
                _ => {}
            }
        }
    }
    Conventions { line_end: found.line_end.filter(|_| is_text), ..found }
}

/// The attributes that one line gives to `file`.
fn attributes<'a>(line: &'a str, folder: &Path, file: &Path) -> Vec<&'a str> {
    let line = line.trim();
    let quoted = line.strip_prefix('"').and_then(|rest| rest.split_once('"'));
    let Some((pattern, rest)) = quoted.or_else(|| line.split_once([' ', '\t'])) else { return Vec::new() };
    let may_matter = ["encoding", "eol", "text", "binary"].iter().any(|name| rest.contains(name));
    let matches = || {
        let glob = GitignoreBuilder::new(folder).add_line(None, pattern).and_then(|builder| builder.build());
        glob.is_ok_and(|glob| glob.matched(file, false).is_ignore())
    };
    if may_matter && matches() { rest.split_whitespace().collect() } else { Vec::new() }
}

fn line_end(name: &str) -> Option<&'static str> {
    match name {
        "lf" => Some("\n"),
        "crlf" => Some("\r\n"),
        "cr" => Some("\r"),
        _ => None,
    }
}

fn read(file: &Path) -> Option<String> {
    fs::metadata(file).ok().filter(|file| file.is_file() && file.len() <= MAX_FILE_BYTES)?;
    Some(decode(&fs::read(file).ok()?).into())
}
