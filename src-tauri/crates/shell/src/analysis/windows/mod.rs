//! What Windows adds to the analysis: other names for a program, other shells, and other things to protect.

mod commands;
mod harm;

pub(super) use commands::{as_unix_command, is_fed, with_listed_files};
pub(super) use harm::blocked;

use super::among;
use super::call::{Call, base_name};
use super::wrappers::joined;
use crate::syntax::{Language, Word};

const EXTENSIONS: [&str; 5] = [".exe", ".com", ".cmd", ".bat", ".ps1"];
const POWERSHELL_OPTIONS_WITH_A_VALUE: &str =
    "-executionpolicy -ep -ex -exec -windowstyle -w -workingdirectory -wd -inputformat -outputformat -version";

/// `c:/git/cmd/git` for `C:\Git\cmd\Git.EXE`.
pub(super) fn plain_program(program: &str) -> String {
    let program = program.replace('\\', "/").to_lowercase();
    EXTENSIONS.iter().find_map(|extension| program.strip_suffix(extension)).unwrap_or(&program).into()
}

/// The same without its folder.
fn program_name(program: &str) -> String {
    base_name(&plain_program(program)).into()
}

/// The same for every name of one command, such as `del` and `Remove-Item`. For the generous match.
pub(super) fn command_name(program: &str) -> String {
    let name = program_name(program);
    commands::unix_name(&name).map_or(name, Into::into)
}

/// `cmd.exe` reads the arguments of a batch file again, and runs what follows an `&` in them.
pub(super) fn is_read_again_by_cmd(words: &[Word]) -> bool {
    let Some((program, arguments)) = words.split_first() else { return false };
    let program = program.text.to_lowercase();
    let is_special = |word: &Word| word.expands || word.glob || word.text.contains(['&', '|', '<', '>', '^', '%']);
    (program.ends_with(".cmd") || program.ends_with(".bat")) && arguments.iter().any(is_special)
}

/// The line that `call` hands to PowerShell or `cmd.exe`.
pub(super) fn inner_line(call: Call, outer: Language) -> Option<(Language, Word)> {
    let mut rest = call.arguments;
    if outer == Language::PowerShell && call.is("iex invoke-expression") {
        let line = rest.iter().find(|word| !word.text.starts_with('-'))?;
        return Some((Language::PowerShell, line.clone()));
    }
    if call.is("cmd") {
        // Git Bash needs `//c`. Without any of these, it runs its input.
        let at = rest.iter().position(|word| among(&word.text.to_lowercase(), "/c //c /k //k"));
        return Some((Language::Cmd, as_command_line(at.map_or(&[], |at| rest.split_at(at + 1).1))));
    }
    if !call.is("powershell pwsh") {
        return None;
    }
    while let Some(option) = rest.first().filter(|word| word.text.starts_with('-')) {
        let option = option.text.to_lowercase();
        if among(&option, "-file -f") {
            return None;
        }
        rest = rest.get(1 + usize::from(among(&option, POWERSHELL_OPTIONS_WITH_A_VALUE))..).unwrap_or_default();
    }
    Some((Language::PowerShell, joined(rest)))
}

/// One word is the whole line. Of several, those with a blank get their quotes back.
fn as_command_line(words: &[Word]) -> Word {
    let mut words = words.to_vec();
    if words.len() > 1 {
        for word in words.iter_mut().filter(|word| word.text.contains(' ')) {
            word.text = format!("\"{}\"", word.text);
        }
    }
    joined(&words)
}
