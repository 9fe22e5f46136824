//! The rules that are about commands, and how each matches a part of a line.

use belay_shell::{Access, Part, Phrase, Wildcards};

use super::rule::Rule;

pub(super) struct CommandRule<'a> {
    pub rule: &'a Rule,
    pub text: &'a str,
    pub access: Access,
    form: Form<'a>,
}

enum Form<'a> {
    Exact,
    FirstWords(Phrase),
    Wildcards(Wildcards<'a>),
}

impl<'a> CommandRule<'a> {
    pub fn all(rules: &'a [Rule]) -> Vec<Self> {
        rules.iter().filter_map(Self::of).collect()
    }

    pub fn of(rule: &'a Rule) -> Option<Self> {
        let first_words = |text| Phrase::new(text).map_or(Form::Exact, Form::FirstWords);
        let (text, access, form) = match rule {
            Rule::Prefix(text) => (text, None, first_words(text)),
            Rule::Command { command, access, exact: Some(true) } => (command, *access, Form::Exact),
            Rule::Command { command, access, .. } => (command, *access, first_words(command)),
            Rule::Matches { matches } => (matches, None, Form::Wildcards(Wildcards(matches.trim()))),
            _ => return None,
        };
        Some(Self { rule, text: text.trim(), access: access.unwrap_or_default(), form })
    }

    /// The generous match, for `ask` and `deny`.
    pub fn occurs_in(&self, part: &Part) -> bool {
        match &self.form {
            _ if self.text == part.text => true,
            Form::Exact => false,
            Form::FirstWords(phrase) => phrase.occurs_in(part),
            Form::Wildcards(wildcards) => wildcards.occurs_in(part),
        }
    }

    /// The same for a whole line, as with `curl * | sh`.
    pub fn occurs_as(&self, line: &str) -> bool {
        self.text == line || matches!(&self.form, Form::Wildcards(wildcards) if wildcards.fits(line))
    }

    /// The strict match, for `allow`.
    pub fn starts(&self, part: &Part) -> bool {
        match &self.form {
            Form::Exact => false,
            Form::FirstWords(phrase) => phrase.starts(part),
            Form::Wildcards(wildcards) => wildcards.is_all_of(part),
        }
    }

    pub fn is_exactly(&self, part: &Part) -> bool {
        let same_words = matches!(&self.form, Form::FirstWords(phrase) if phrase.is_all_of(part));
        part.self_contained
            && (self.text == part.text || (same_words && part.writes.is_empty() && part.reads.is_empty()))
    }
}
