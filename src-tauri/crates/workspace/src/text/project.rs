//! What `.gitattributes` and `.editorconfig` files say of a file's encoding and line ends.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use ec4rs::{ConfigParser, Properties, PropertiesSource};
use ignore::gitignore::GitignoreBuilder;

use super::{Declared, decode};

const EDITOR_CONFIG: &str = ".editorconfig";
const GIT_ATTRIBUTES: &str = ".gitattributes";
const MAX_FILE_BYTES: u64 = 1_000_000;
/// A macro may name itself, so these bound what one line expands to.
const MAX_MACRO_DEPTH: usize = 2;
const MAX_ATTRIBUTES: usize = 32;

/// The attributes that each `[attr]` line gives a name to.
type Macros<'a> = HashMap<&'a str, &'a str>;

/// The texts that a call is about to give to such files, by their absolute paths. They outrank what is on disk.
pub(crate) type Unwritten = HashMap<PathBuf, String>;

#[derive(Default)]
pub(crate) struct Conventions {
    pub encoding: Option<Declared>,
    pub line_end: Option<&'static str>,
}

/// Of `.gitattributes`, then of `.editorconfig`: git acts on its own, whatever an editor did. `file` is absolute.
pub(crate) fn conventions(file: &Path, unwritten: &Unwritten) -> [Conventions; 2] {
    [git_attributes(file, unwritten), editor_config(file, unwritten)]
}

pub(crate) fn holds_conventions(file: &Path) -> bool {
    file.ends_with(EDITOR_CONFIG) || file.ends_with(GIT_ATTRIBUTES)
}

fn editor_config(file: &Path, unwritten: &Unwritten) -> Conventions {
    let mut innermost_first = Vec::new();
    for folder in file.ancestors().skip(1) {
        let Some(text) = read(&folder.join(EDITOR_CONFIG), unwritten) else { continue };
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
    let encoding = value("charset")
        .and_then(|label| Some(Declared::named(&label).loosely()?.with_bom(label.starts_with("utf-16"))));
    Conventions { encoding, line_end: value("end_of_line").and_then(|name| line_end(&name)) }
}

fn git_attributes(file: &Path, unwritten: &Unwritten) -> Conventions {
    let mut innermost_first = Vec::new();
    for folder in file.ancestors().skip(1) {
        innermost_first.extend(read(&folder.join(GIT_ATTRIBUTES), unwritten).map(|text| (folder, text)));
        if folder.join(".git").exists() {
            let of_this_copy = read(&folder.join(".git/info/attributes"), unwritten);
            innermost_first.splice(..0, of_this_copy.map(|text| (folder, text)));
            break;
        }
    }
    let definitions = innermost_first.iter().rev().flat_map(|(_, text)| text.lines());
    let macros: Macros =
        definitions.filter_map(|line| line.trim().strip_prefix("[attr]")?.split_once([' ', '\t'])).collect();
    let mut found = Conventions::default();
    let mut is_text = true;
    for (folder, text) in innermost_first.iter().rev() {
        for attribute in text.lines().flat_map(|line| attributes(line, &macros, folder, file)) {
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
fn attributes<'a>(line: &'a str, macros: &Macros<'a>, folder: &Path, file: &Path) -> Vec<&'a str> {
    let line = line.trim();
    let quoted = line.strip_prefix('"').and_then(|rest| rest.split_once('"'));
    let Some((pattern, rest)) = quoted.or_else(|| line.split_once([' ', '\t'])) else { return Vec::new() };
    let given = expanded(rest, macros, MAX_MACRO_DEPTH);
    let may_matter = given.iter().any(|it| ["encoding", "eol", "text", "binary"].iter().any(|name| it.contains(name)));
    let matches = || {
        // To git, braces offer no choice.
        let pattern = pattern.replace('{', "[{]").replace('}', "[}]");
        let glob = GitignoreBuilder::new(folder).add_line(None, &pattern).and_then(|builder| builder.build());
        glob.is_ok_and(|glob| glob.matched(file, false).is_ignore())
    };
    if may_matter && !line.starts_with("[attr]") && matches() { given } else { Vec::new() }
}

fn expanded<'a>(attributes: &'a str, macros: &Macros<'a>, depth: usize) -> Vec<&'a str> {
    let expand = |name| match macros.get(name).filter(|_| depth > 0) {
        Some(meaning) => expanded(meaning, macros, depth - 1),
        None => vec![name],
    };
    attributes.split_whitespace().take(MAX_ATTRIBUTES).flat_map(expand).collect()
}

fn line_end(name: &str) -> Option<&'static str> {
    match name {
        "lf" => Some("\n"),
        "crlf" => Some("\r\n"),
        "cr" => Some("\r"),
        _ => None,
    }
}

fn read(file: &Path, unwritten: &Unwritten) -> Option<String> {
    if let Some(text) = unwritten.get(file) {
        return (text.len() as u64 <= MAX_FILE_BYTES).then(|| text.clone());
    }
    fs::metadata(file).ok().filter(|file| file.is_file() && file.len() <= MAX_FILE_BYTES)?;
    Some(decode(&fs::read(file).ok()?).into())
}
