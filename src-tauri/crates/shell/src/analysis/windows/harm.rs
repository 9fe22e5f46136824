//! Commands that are blocked on Windows, whichever shell runs them.

use belay_base::Hazard;
use belay_workspace::from_git_bash;

use super::super::among;
use super::super::call::Call;
use super::super::harm::deletes_trees;
use super::super::paths::Folders;
use crate::syntax::Word;

const SYSTEM_FOLDERS: [&str; 4] = ["windows", "program files", "program files (x86)", "programdata"];
/// Variables, and a folder of the kind that each stands for.
const VARIABLES: [(&str, &str); 5] = [
    ("home userprofile homepath", "c:/users/me"),
    ("appdata localappdata", "c:/users/me/appdata/local"),
    ("systemroot windir", "c:/windows"),
    ("programfiles programfiles(x86) programw6432 programdata", "c:/program files"),
    ("systemdrive homedrive", "c:"),
];

/// `call` is in its Unix form, where it has one.
pub(in crate::analysis) fn blocked(call: Call, folders: &Folders) -> Option<Hazard> {
    let names_vital = || {
        let from_here = |word| folders.wholly_named(word).iter().any(|path| is_vital(&path.to_string_lossy()));
        call.arguments.iter().any(|word| is_vital(&with_folders(word)) || from_here(word))
    };
    let has_switch = |switches: &str| call.texts().any(|text| among(&text.to_lowercase(), switches));
    match call.name {
        _ if deletes_trees(call) && names_vital() => Some(Hazard::DeletesSystem),
        "format" if call.texts().any(is_drive) => Some(Hazard::FormatsDisk),
        "format-volume" | "clear-disk" | "remove-partition" => Some(Hazard::FormatsDisk),
        "dd" if call.texts().any(|text| text.starts_with("of=") && text.to_lowercase().contains("physicaldrive")) => {
            Some(Hazard::OverwritesDisk)
        }
        "icacls" | "takeown" if has_switch("/t //t /r //r") && changes_modes(call) && names_vital() => {
            Some(Hazard::ChangesSystemModes)
        }
        _ => None,
    }
}

fn changes_modes(call: Call) -> bool {
    let changes = |text: &str| ["grant", "deny", "remove", "reset", "set"].iter().any(|verb| text.starts_with(verb));
    call.name == "takeown" || call.texts().any(|text| changes(&text.trim_start_matches('/').to_lowercase()))
}

fn is_drive(text: &str) -> bool {
    text.trim_end_matches(['/', '\\']).strip_suffix(':').is_some_and(|letter| letter.len() == 1)
}

/// The word, with a folder in place of the `~` or the variable that it starts with.
fn with_folders(word: &Word) -> String {
    let text = word.text.to_lowercase().replace('\\', "/");
    let (first, rest) = text.split_once('/').unwrap_or((&text, ""));
    let name = match first {
        "~" if !word.quoted || !rest.is_empty() => "home",
        _ if word.expands => first.trim_matches(['$', '{', '}', '%']).trim_start_matches("env:"),
        _ => return text,
    };
    match VARIABLES.iter().find(|(names, _)| among(name, names)) {
        Some((_, folder)) => format!("{folder}/{rest}"),
        None => text,
    }
}

/// A drive, a system folder or a user's folder, or all that is in one.
fn is_vital(path: &str) -> bool {
    let path = path.replace('\\', "/");
    let path = path.strip_prefix("//?/").unwrap_or(&path);
    let path = from_git_bash(path).unwrap_or(path.into()).to_lowercase();
    let rest = match path.split_once('/') {
        Some((first, rest)) if is_drive(first) || (first.is_empty() && !rest.starts_with('/')) => rest,
        _ => return is_drive(&path),
    };
    let mut names = Vec::new();
    for name in rest.split('/') {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            name => names.push(name),
        }
    }
    names.pop_if(|last| matches!(*last, "*" | "*.*"));
    match names.as_slice() {
        [] | ["users"] | ["users", _] | ["windows", "system32" | "syswow64"] => true,
        [name] => SYSTEM_FOLDERS.contains(name),
        _ => false,
    }
}
