//! The words of a rule, and how they match a part.

use belay_base::text::fits_wildcards;

use super::call::{base_name, gives_option};
use super::walk::{is_harmless, without_pager_option};
use super::{Part, windows};
use crate::syntax::{self, Word};

pub struct Phrase(Vec<String>);

impl Phrase {
    /// Fails, with the cause, unless `text` is the plain first words of one command.
    pub fn new(text: &str) -> Result<Self, &'static str> {
        let script = syntax::parse(text, 0);
        let command = match script.commands.as_slice() {
            [] => return Err("it names no command"),
            [command] if script.unclear.is_none() && command.writes.is_empty() && command.reads.is_empty() => command,
            _ => return Err("it must be the first words of one command; for a whole line, add `\"exact\": true`"),
        };
        if command.words.last().is_some_and(|word| word.glob && (word.text == "*" || word.text.ends_with(":*"))) {
            return Err("`*` is no wildcard here; give only the command's first words, as in `git status`");
        }
        let program = without_pager_option(&command.words);
        let assignments = command.assignments.iter().filter(|word| !is_harmless(word));
        let words: Vec<_> = assignments.chain(&program).map(|Word { text, .. }| text.clone()).collect();
        if words.is_empty() { Err("it names no command") } else { Ok(Self(words)) }
    }

    /// The strict match, for `allow`: the part starts with just these words.
    pub fn starts(&self, part: &Part) -> bool {
        part.words.starts_with(&self.spelled_for(part))
    }

    pub fn is_all_of(&self, part: &Part) -> bool {
        part.self_contained && part.words == self.spelled_for(part)
    }

    fn spelled_for(&self, part: &Part) -> Vec<String> {
        let mut words = self.0.clone();
        let program = words.iter_mut().find(|word| !syntax::is_assignment(word));
        if let Some(program) = program.filter(|_| part.is_on_windows) {
            *program = windows::plain_program(program);
        }
        words
    }

    /// The generous match, for `ask` and `deny`: under any wrapper, from any folder, with options in any place.
    pub fn occurs_in(&self, part: &Part) -> bool {
        if self.starts(part) {
            return true;
        }
        if !part.is_on_windows {
            return part.layers.iter().any(|words| self.describes(words));
        }
        let folded = Self(folded(&self.0));
        part.layers.iter().any(|words| folded.describes(&self::folded(words)))
    }

    fn describes(&self, words: &[String]) -> bool {
        let (Some((program, wanted)), Some((name, given))) = (self.0.split_first(), words.split_first()) else {
            return false;
        };
        let (options, operands): (Vec<_>, Vec<_>) = wanted.iter().partition(|word| word.starts_with('-'));
        let (mut operands, mut may_be_value) = (operands.into_iter().peekable(), false);
        for word in given {
            let is_option = word.starts_with(['-', '+']);
            if operands.next_if(|operand| *operand == word).is_none() && !is_option && !may_be_value {
                break;
            }
            may_be_value = is_option && !word.contains('=');
        }
        let has = |option: &str| given.iter().any(|word| word == option || gives_option(word, option));
        let has_letters = |option: &str| option.chars().skip(1).all(|letter| has(&format!("-{letter}")));
        base_name(program) == base_name(name)
            && operands.peek().is_none()
            && options.iter().all(|option| has(option) || (!option.starts_with("--") && has_letters(option)))
    }
}

/// A rule for a whole command, in which each `*` stands for any text. A last ` *` also stands for none.
pub struct Wildcards<'a>(pub &'a str);

impl Wildcards<'_> {
    /// The strict match, for `allow`.
    pub fn is_all_of(&self, part: &Part) -> bool {
        self.fits(&part.words.join(" "))
    }

    /// The generous match, for `ask` and `deny`: also as it was typed, under any wrapper and from any folder.
    pub fn occurs_in(&self, part: &Part) -> bool {
        let fits_layer = |words: &Vec<String>| {
            let Some((program, given)) = words.split_first() else { return false };
            let plain = [&[base_name(program).to_owned()], given].concat();
            self.fits(&words.join(" "))
                || self.fits(&plain.join(" "))
                || (part.is_on_windows && self.fits_folded(words))
        };
        self.is_all_of(part) || self.fits(&part.text) || part.layers.iter().any(fits_layer)
    }

    fn fits_folded(&self, words: &[String]) -> bool {
        let own: Vec<_> = self.0.split(' ').map(String::from).collect();
        Wildcards(&folded(&own).join(" ")).fits(&folded(words).join(" "))
    }

    pub fn fits(&self, line: &str) -> bool {
        let without_arguments = self.0.strip_suffix(" *").is_some_and(|start| fits_wildcards(start, line));
        without_arguments || fits_wildcards(self.0, line)
    }
}

/// A command without what makes no difference on Windows: its case, and which of its names the program has.
fn folded(words: &[String]) -> Vec<String> {
    let program = words.first().map(|program| windows::command_name(program));
    program.into_iter().chain(words.iter().skip(1).map(|word| word.to_lowercase())).collect()
}

/// `word` as one would type it.
pub fn quote(word: &str) -> String {
    let plain = |next: char| next.is_alphanumeric() || "_-+=./:@%,[".contains(next);
    match word.split_once('=') {
        _ if !word.is_empty() && word.chars().all(plain) => word.into(),
        Some((name, value)) if syntax::is_name(name) => format!("{name}='{}'", value.replace('\'', r"'\''")),
        _ => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
