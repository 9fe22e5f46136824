//! Programs that run other programs.

use super::among;
use super::call::Call;
use crate::syntax::Word;

pub(super) enum Wrapped<'a> {
    /// The words after the wrapper's own, which may start with assignments.
    Command(&'a [Word]),
    /// Text that a shell reads.
    Script(Word),
    /// A shell that reads its standard input.
    Input,
}

/// A name, its options that take a value, and the number of operands before the command.
const WRAPPERS: [(&str, &str, usize); 18] = [
    ("builtin", "", 0),
    ("busybox", "", 0),
    ("caffeinate", "-t -w", 0),
    ("chroot", "", 1),
    ("command", "", 0),
    ("doas", "-u -C", 0),
    ("env", "-u --unset -C --chdir -a --argv0", 0),
    ("exec", "-a", 0),
    ("flock", "-w -E --timeout", 1),
    ("ionice", "-c -n", 0),
    ("nice", "-n --adjustment", 0),
    ("nohup", "", 0),
    ("setsid", "", 0),
    ("stdbuf", "-i -o -e", 0),
    ("sudo", "-u -g -h -p -C -D -R -T -U --user --group --chdir", 0),
    ("time", "-f -o --format --output", 0),
    ("timeout", "-k -s --kill-after --signal", 1),
    ("xargs", "-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars", 0),
];

pub(super) fn unwrap(call: Call<'_>) -> Option<Wrapped<'_>> {
    let value_of = |option: fn(&str) -> bool| call.arguments.iter().skip_while(|word| !option(&word.text)).nth(1);
    match call.name {
        "bash" | "sh" | "zsh" | "dash" | "ksh" | "ash" | "fish" => shell(call),
        "eval" => Some(Wrapped::Script(joined(call.arguments))),
        "watch" => Some(Wrapped::Script(joined(after_options(call.arguments, "-n --interval")))),
        "trap" => after_options(call.arguments, "").first().cloned().map(Wrapped::Script),
        "su" | "flock" if call.has_word("-c") => value_of(|text| text == "-c").cloned().map(Wrapped::Script),
        "env" if call.texts().next() == Some("-S") => Some(Wrapped::Script(joined(call.arguments.get(1..)?))),
        "command" if call.texts().next().is_some_and(|first| among(first, "-v -V")) => None,
        _ => {
            let (_, valued, operands) = WRAPPERS.iter().find(|(name, ..)| *name == call.name)?;
            after_options(call.arguments, valued).get(*operands..).filter(|rest| !rest.is_empty()).map(Wrapped::Command)
        }
    }
}

/// Whether a rule for the wrapped command can speak for the wrapper too. `own` has only the wrapper's arguments.
pub(super) fn is_transparent(own: Call) -> bool {
    let options_among = |known: &str| own.texts().all(|text| !text.starts_with('-') || among(text, known));
    !own.arguments.iter().any(|word| word.expands || word.glob)
        && match own.name {
            "env" => options_among("-i -u --"),
            "time" => options_among("-p -v"),
            "exec" => own.arguments.is_empty(),
            "xargs" => !own.has("-a --arg-file --process-slot-var"),
            "bash" | "sh" | "dash" => !own.has("-i -O --rcfile --init-file"),
            // Other shells have a syntax of their own.
            _ => own.is("builtin caffeinate command eval ionice nice nohup setsid stdbuf timeout trap watch"),
        }
}

/// The commands of `find`'s `-exec` and its like.
pub(super) fn run_by_find(call: Call<'_>) -> Vec<&[Word]> {
    let (mut commands, mut rest) = (Vec::new(), if call.name == "find" { call.arguments } else { &[] });
    while let Some(at) = rest.iter().position(|word| among(&word.text, "-exec -execdir -ok -okdir")) {
        let command = rest.split_at(at + 1).1;
        let after_braces = |at: usize| at > 0 && command[at - 1].text == "{}";
        let ends = |at: &usize| command[*at].text == ";" || (command[*at].text == "+" && after_braces(*at));
        let (command, after) = command.split_at((0..command.len()).find(ends).unwrap_or(command.len()));
        commands.push(command);
        rest = after;
    }
    commands
}

fn shell(call: Call<'_>) -> Option<Wrapped<'_>> {
    let rest = after_options(call.arguments, "-o +o -O +O -eo -euo -euxo --rcfile --init-file");
    let options = Call { arguments: call.arguments.split_at(call.arguments.len() - rest.len()).0, ..call };
    match rest.first() {
        Some(script) if options.has("-c") => Some(Wrapped::Script(script.clone())),
        _ if options.has_word("--version --help") => None,
        Some(file) if !options.has("-s") && file.text != "/dev/stdin" && !file.text.starts_with("<(") => None,
        _ => Some(Wrapped::Input),
    }
}

fn after_options<'a>(mut words: &'a [Word], valued: &str) -> &'a [Word] {
    while let Some(option) = words.first().filter(|word| word.text.starts_with(['-', '+'])) {
        words = words.get(1 + usize::from(among(&option.text, valued))..).unwrap_or_default();
        if option.text == "--" {
            break;
        }
    }
    words
}

pub(super) fn joined(words: &[Word]) -> Word {
    let texts: Vec<_> = words.iter().map(|word| word.text.as_str()).collect();
    Word { text: texts.join(" "), expands: words.iter().any(|word| word.expands || word.glob), ..Word::default() }
}
