//! The commands of PowerShell and `cmd.exe` as the Unix commands that do the same, which the analysis knows.

use super::super::among;
use super::program_name;
use crate::syntax::{Language, Simple, Word};

/// A Unix command, and its names on Windows.
const NAMES: [(&str, &str); 7] = [
    ("rm", "remove-item rm ri del erase rd rmdir"),
    ("mv", "move-item mv mi move"),
    ("cp", "copy-item cp cpi copy"),
    ("cd", "set-location cd sl chdir"),
    ("cat", "get-content cat gc type"),
    ("ls", "get-childitem ls gci dir"),
    ("shutdown", "stop-computer restart-computer"),
];
/// Their value names no file.
const OPTIONS_WITH_A_VALUE: &str =
    "-erroraction -ea -filter -include -exclude -encoding -tail -totalcount -head -depth -credential";

pub(super) fn unix_name(name: &str) -> Option<&'static str> {
    NAMES.iter().find(|(_, names)| among(name, names)).map(|(unix, _)| *unix)
}

/// `rm -r a/b` for `Remove-Item -Recurse -Path a\b`, or for `rd /s a\b`.
pub(in crate::analysis) fn as_unix_command(words: &[Word], language: Language) -> Option<Vec<Word>> {
    let (program, arguments) = words.split_first()?;
    let name = unix_name(&program_name(&program.text))?;
    let (mut unix, mut destination) = (vec![plain(name)], None);
    let mut arguments = arguments.iter();
    while let Some(word) = arguments.next() {
        let lower = word.text.to_lowercase();
        let is_switch = lower.starts_with('/') && (language == Language::Cmd || among(&lower, "/s /q /f"));
        if is_switch {
            unix.extend(lower.split('/').any(|switch| switch == "s").then(|| plain("-r")));
        } else if !lower.starts_with('-') {
            unix.push(as_path(word, &word.text));
        } else if let Some((_, value)) = word.text.split_once(':').filter(|_| lower.contains("path:")) {
            unix.push(as_path(word, value));
        } else if is_recurse(&lower) {
            unix.push(plain("-r"));
        } else if lower.len() > 2 && "-force".starts_with(&lower) {
            unix.push(plain("-f"));
        } else if lower.len() > 3 && "-destination".starts_with(&lower) {
            destination = arguments.next().map(|word| as_path(word, &word.text));
        } else if among(&lower, OPTIONS_WITH_A_VALUE) {
            arguments.next();
        }
    }
    unix.extend(destination);
    Some(unix)
}

/// PowerShell takes any start of an option's name. Bash's `-rf` fails there, but says what was meant.
fn is_recurse(option: &str) -> bool {
    let name = option.strip_suffix(":$true").unwrap_or(option);
    (name.len() > 1 && "-recurse".starts_with(name)) || among(name, "-rf -fr")
}

/// In PowerShell, a command takes the files that come down its pipe as arguments.
pub(in crate::analysis) fn is_fed(before: &Simple, command: &Simple) -> bool {
    before.piped && is(command, "rm mv cp")
}

/// `Remove-Item x/*` for the second half of `Get-ChildItem x | Remove-Item`. None if a filter narrows the list.
pub(in crate::analysis) fn with_listed_files(before: &Simple, command: &Simple) -> Option<Vec<Word>> {
    if !before.piped || !is(before, "ls") || !is(command, "rm") {
        return None;
    }
    let mut words = command.words.clone();
    let mut folders = Vec::new();
    for word in before.words.iter().skip(1) {
        match word.text.to_lowercase().as_str() {
            option if is_recurse(option) => words.push(word.clone()),
            "-force" | "-path" | "-literalpath" | "-file" | "-directory" => {}
            option if option.starts_with('-') => return None,
            _ => folders.push(word.clone()),
        }
    }
    let folder = folders.pop().unwrap_or(plain("."));
    words.push(Word { text: format!("{}/*", folder.text), glob: true, ..folder });
    folders.is_empty().then_some(words)
}

fn is(command: &Simple, unix_names: &str) -> bool {
    let name = command.words.first().and_then(|program| unix_name(&program_name(&program.text)));
    name.is_some_and(|name| among(name, unix_names))
}

fn as_path(word: &Word, text: &str) -> Word {
    Word { text: text.replace('\\', "/"), ..word.clone() }
}

fn plain(text: &str) -> Word {
    Word { text: text.into(), ..Word::default() }
}
