//! Finds the simple commands of a bash line.
//!
//! Policy needs no tree, only each command that could run, so this is one pass that never backtracks. That bounds
//! its time and depth on any input, which a full grammar does not. What it can't follow it reports as unclear.

#[cfg(all(test, unix))]
mod brush;
mod command;
#[cfg(all(test, unix))]
mod comparison;
mod redirect;
mod windows;
mod word;

/// Bounds recursion, here and through wrappers such as `bash -c`.
pub const MAX_DEPTH: usize = 24;

use belay_base::Hazard;

#[derive(Debug, Default)]
pub struct Script {
    /// A substitution comes before the command that holds it.
    pub commands: Vec<Simple>,
    pub unclear: Option<Hazard>,
    /// Each function's name, and the index of its first command.
    pub functions: Vec<(String, usize)>,
    pub too_deep: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Simple {
    pub text: String,
    pub assignments: Vec<Word>,
    pub words: Vec<Word>,
    pub writes: Vec<Word>,
    pub reads: Vec<Word>,
    /// A here-document or here-string.
    pub input: Option<Word>,
    /// Its output goes into a pipe.
    pub piped: bool,
    /// It has an expansion that treats a variable's value as code, as arithmetic does.
    pub evaluates: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Word {
    /// Without quotes. Expansions stay as they are written.
    pub text: String,
    /// Its value is known only when it runs.
    pub expands: bool,
    pub glob: bool,
    pub quoted: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Language {
    #[default]
    Bash,
    PowerShell,
    Cmd,
}

pub fn parse_in(language: Language, source: &str, depth: usize) -> Script {
    if language == Language::Bash {
        return parse(source, depth);
    }
    let mut scanner = Scanner::new(source, depth, Script::default());
    scanner.windows_list(language, false);
    scanner.script
}

pub fn parse(source: &str, depth: usize) -> Script {
    let mut scanner = Scanner::new(source, depth, Script::default());
    scanner.list(false);
    scanner.script
}

struct Scanner<'a> {
    rest: &'a str,
    depth: usize,
    script: Script,
    /// Here-documents whose text starts on the next line.
    pending: Vec<redirect::HereDocument>,
    evaluates: bool,
}

impl<'a> Scanner<'a> {
    fn new(rest: &'a str, depth: usize, script: Script) -> Self {
        Self { rest, depth, script, pending: Vec::new(), evaluates: false }
    }

    fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|next| !wanted(next)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// What was read since `earlier` was the rest.
    fn since(&self, earlier: &'a str) -> &'a str {
        earlier.split_at(earlier.len() - self.rest.len()).0
    }

    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.rest.starts_with('#') {
            self.take_while(|next| next != '\n');
        }
    }

    fn unclear(&mut self, why: Hazard) {
        self.script.unclear.get_or_insert(why);
    }

    fn nested(&mut self, scan: impl FnOnce(&mut Self)) {
        if self.depth >= MAX_DEPTH {
            (self.script.too_deep, self.rest) = (true, "");
            return;
        }
        self.depth += 1;
        scan(self);
        self.depth -= 1;
    }

    /// Scans text that the shell reads a second time, such as that between backticks.
    fn rescan(&mut self, source: &str, scan: impl FnOnce(&mut Scanner)) {
        let mut inner = Scanner::new(source, self.depth, std::mem::take(&mut self.script));
        inner.nested(|inner| scan(inner));
        self.evaluates |= inner.evaluates;
        self.script = inner.script;
    }
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_name_character)
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

pub fn is_assignment(text: &str) -> bool {
    text.split_once('=').is_some_and(|(name, _)| is_name(name.strip_suffix('+').unwrap_or(name)))
}
