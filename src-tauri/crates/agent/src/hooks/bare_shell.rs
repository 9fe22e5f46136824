//! A hook's input quotes files and the model, so no shell may take it for its script.

use std::path::Path;

use belay_base::{Error, ErrorCode, Result};
use belay_shell::Line;

const SHELLS: [&str; 9] = ["sh", "bash", "dash", "ash", "zsh", "ksh", "fish", "pwsh", "powershell"];
const STANDARD_INPUT: [&str; 4] = ["-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"];
const LONG_OPTIONS_WITH_A_VALUE: [&str; 3] = ["--rcfile", "--init-file", "-ExecutionPolicy"];

pub(super) fn refuse_bare_shell(line: &Line) -> Result<()> {
    let words: Vec<_> = match line.arguments {
        Some(arguments) => [line.command].into_iter().chain(arguments.iter().map(String::as_str)).collect(),
        None => line.command.split_whitespace().filter(|word| !is_unset_variable(word, line)).collect(),
    };
    if !runs_its_input(&words) {
        return Ok(());
    }
    let message = "A shell without a script would run the hook's input. Name the script in `command` or `args`.";
    Err(Error::new(ErrorCode::InvalidSettings, message))
}

/// The shell leaves such a word out.
fn is_unset_variable(word: &str, line: &Line) -> bool {
    let Some(name) = word.strip_prefix('$').map(|name| name.trim_matches(['{', '}'])) else { return false };
    let is_name = !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    is_name && !line.variables.contains_key(name) && std::env::var_os(name).is_none_or(|value| value.is_empty())
}

fn runs_its_input(words: &[&str]) -> bool {
    if words.iter().any(|word| word.starts_with('<')) {
        return false;
    }
    let name = |word: &str| Path::new(word).file_name().unwrap_or_default().to_string_lossy().replace(".exe", "");
    let is_lead = |word: &str| word.starts_with('-') || word.contains('=') || matches!(&*name(word), "env" | "exec");
    let mut words = words.iter().copied().skip_while(|word| is_lead(word));
    if !words.next().is_some_and(|program| SHELLS.contains(&name(program).as_str())) {
        return false;
    }
    while let Some(word) = words.next() {
        if word == "-" || !word.starts_with(['-', '+']) {
            return STANDARD_INPUT.contains(&word) && (word != "-" || words.next().is_none());
        }
        // PowerShell's options are words that start with a capital.
        let is_word = word.starts_with("--") || (word.len() > 2 && word.chars().nth(1).is_some_and(char::is_uppercase));
        if !is_word && word.contains('s') {
            return true;
        }
        if LONG_OPTIONS_WITH_A_VALUE.contains(&word) || (!is_word && word.ends_with(['o', 'O'])) {
            words.next();
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::runs_its_input;

    #[test]
    fn an_options_value_is_no_script() {
        let runs = |line: &str| runs_its_input(&line.split(' ').collect::<Vec<_>>());
        let bare = "bash;/bin/sh -e;bash -o pipefail;bash -euo pipefail;bash +O extglob;bash -s x;bash -es -- x;sh -;\
                    bash /dev/stdin;bash --rcfile x;env -i A=1 zsh;pwsh.exe -NoProfile -Command -";
        for line in bare.split(';') {
            assert!(runs(line), "{line}");
        }
        let scripted = "bash a.sh;bash -o pipefail a.sh -s;sh -c cat;sh -ec cat;./bash.sh;env A=1 python3 a.py;\
                        pwsh -ExecutionPolicy Bypass -File a.ps1;bash -- a.sh;bash -s < a.sh";
        for line in scripted.split(';') {
            assert!(!runs(line), "{line}");
        }
    }
}
