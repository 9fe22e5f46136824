//! A program and its arguments, read by the usual conventions.

use super::among;
use crate::syntax::Word;

/// Options that come before a subcommand and take a value.
const LEADING_OPTIONS: &str = "-C -c --git-dir --work-tree --namespace --config-env --prefix --cwd --dir --filter \
    --manifest-path --config --context -w --workspace";

#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    /// Without its folder.
    pub name: &'a str,
    pub arguments: &'a [Word],
}

impl<'a> Call<'a> {
    pub fn new(words: &'a [Word]) -> Self {
        match words.split_first() {
            Some((program, arguments)) => Self { name: base_name(&program.text), arguments },
            None => Self { name: "", arguments: &[] },
        }
    }

    pub fn is(self, names: &str) -> bool {
        among(self.name, names)
    }

    pub fn texts(self) -> impl Iterator<Item = &'a str> {
        self.arguments.iter().map(|word| word.text.as_str())
    }

    pub fn has_word(self, words: &str) -> bool {
        self.texts().any(|text| among(text, words))
    }

    /// Whether one of `options` is given: `-r` also within `-fr`, and `--force` also as `--forc` or `--force=x`.
    pub fn has(self, options: &str) -> bool {
        let is_pattern = |before: &str| before == "-e" && self.is("grep egrep fgrep rg");
        let given = self.texts().zip([""].into_iter().chain(self.texts())).filter(|(_, before)| !is_pattern(before));
        let mut given = given.map(|(text, _)| text).take_while(|text| *text != "--");
        given.any(|text| options.split_ascii_whitespace().any(|option| gives_option(text, option)))
    }

    pub fn operands(self) -> impl Iterator<Item = &'a str> {
        self.texts().filter(|text| !text.starts_with('-'))
    }

    pub fn first_operand(self) -> &'a str {
        self.operands().next().unwrap_or_default()
    }

    /// For `git -C x push -f`, the call `push -f`.
    pub fn subcommand(self) -> Self {
        let mut rest = self.arguments;
        while let Some(option) = rest.first().filter(|word| word.text.starts_with(['-', '+'])) {
            rest = rest.get(1 + usize::from(among(&option.text, LEADING_OPTIONS))..).unwrap_or_default();
        }
        rest.split_first().map_or(Self::new(&[]), |(name, arguments)| Self { name: &name.text, arguments })
    }

    /// The options before the subcommand.
    pub fn leading(self) -> Self {
        let subcommand = self.subcommand();
        let count = self.arguments.len().saturating_sub(subcommand.arguments.len() + 1);
        Self { arguments: self.arguments.split_at(count).0, ..self }
    }

    /// For `python -m pip install`, the call `pip install`.
    pub fn module(self) -> Option<Self> {
        let (option, module) = self.arguments.split_first()?;
        (self.name.starts_with("python") && option.text == "-m").then(|| Self::new(module))
    }
}

pub(super) fn base_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

/// Whether the program is the system's, and not a file that a command could have put there.
pub(super) fn is_installed(program: &Word) -> bool {
    program.text.rsplit_once('/').is_none_or(|(folder, _)| among(folder, "/bin /usr/bin"))
}

pub(super) fn gives_option(text: &str, option: &str) -> bool {
    match (text.strip_prefix("--"), option.strip_prefix("--")) {
        (Some(given), Some(wanted)) => {
            !given.is_empty() && wanted.starts_with(given.split('=').next().unwrap_or(given))
        }
        (None, None) => text.starts_with('-') && option.strip_prefix('-').is_some_and(|letter| text.contains(letter)),
        _ => false,
    }
}
