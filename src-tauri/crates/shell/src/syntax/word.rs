//! Quotes and expansions.

use belay_base::Hazard;

use super::{Scanner, Word, is_name_character};

impl Scanner<'_> {
    pub(super) fn word(&mut self) -> Option<Word> {
        let (start, mut word) = (self.rest, Word::default());
        let (mut in_braces, mut in_brackets, mut has_choices) = (false, false, false);
        while let Some(next) = self.peek() {
            let before = self.rest;
            if self.eat("<(") || self.eat(">(") {
                self.substitution();
                word.text.push_str(self.since(before));
                word.expands = true;
                continue;
            }
            if " \t\n;&|()<>".contains(next) {
                break;
            }
            self.next();
            // A continued line does not part `$` from its quote.
            while next == '$' && self.eat("\\\n") {}
            match next {
                '\\' if self.eat("\n") => {}
                '\\' => {
                    word.text.push(self.next().unwrap_or('\\'));
                    word.quoted = true;
                }
                '\'' => self.single_quoted(&mut word),
                '"' => self.interpolated(&mut word, Some('"')),
                '$' if self.eat("'") => self.escaped(&mut word),
                '$' if self.rest.starts_with('"') => {}
                '$' => self.dollar(&mut word),
                '`' => self.backticks(&mut word, false),
                _ => {
                    has_choices |= in_braces && (next == ',' || (next == '.' && self.rest.starts_with('.')));
                    in_braces |= next == '{';
                    in_brackets |= next == '[';
                    word.expands |= next == '}' && has_choices;
                    word.glob |=
                        matches!(next, '*' | '?') || (next == ']' && in_brackets) || (next == '}' && has_choices);
                    word.text.push(next);
                }
            }
        }
        (start.len() > self.rest.len()).then_some(word)
    }

    fn single_quoted(&mut self, word: &mut Word) {
        word.quoted = true;
        word.text.push_str(self.take_while(|next| next != '\''));
        if !self.eat("'") {
            self.unclear(Hazard::OpenQuote);
        }
    }

    /// The inside of double quotes, or a here-document, which has no `end`.
    pub(super) fn interpolated(&mut self, word: &mut Word, end: Option<char>) {
        word.quoted = true;
        loop {
            match self.next() {
                next if next == end => return,
                None => return self.unclear(Hazard::OpenQuote),
                Some('\\') if self.eat("\n") => {}
                Some('\\') if self.rest.starts_with(['$', '`', '\\']) || self.peek() == end => {
                    word.text.extend(self.next())
                }
                Some('$') => self.dollar(word),
                Some('`') => self.backticks(word, end.is_some()),
                Some(other) => word.text.push(other),
            }
        }
    }

    /// The inside of `$'…'`. A numeric escape could spell anything, so it counts as unknown.
    fn escaped(&mut self, word: &mut Word) {
        word.quoted = true;
        loop {
            match self.next() {
                Some('\'') => return,
                None => return self.unclear(Hazard::OpenQuote),
                Some('\\') => match self.next() {
                    Some('n') => word.text.push('\n'),
                    Some('t') => word.text.push('\t'),
                    Some('r') => word.text.push('\r'),
                    Some(plain @ ('\\' | '\'' | '"')) => word.text.push(plain),
                    other => {
                        word.text.extend(['\\'].into_iter().chain(other));
                        word.expands = true;
                    }
                },
                Some(other) => word.text.push(other),
            }
        }
    }

    fn dollar(&mut self, word: &mut Word) {
        while self.eat("\\\n") {}
        let start = self.rest;
        if self.eat("((") {
            self.nested(Self::arithmetic);
        } else if self.eat("(") {
            self.substitution();
        } else if self.eat("{") {
            self.nested(Self::parameter);
        } else if self.rest.starts_with('[') {
            self.unclear(Hazard::OldArithmetic);
        } else if self.rest.starts_with(['?', '$', '!', '#', '@', '*', '-']) {
            self.next();
        } else {
            self.take_while(is_name_character);
        }
        word.expands |= start.len() > self.rest.len();
        word.text.extend(["$", self.since(start)]);
    }

    /// A line break in here does not start the here-documents of the line around it.
    fn substitution(&mut self) {
        let outer = std::mem::take(&mut self.pending);
        self.nested(|scanner| scanner.list(true));
        if !std::mem::replace(&mut self.pending, outer).is_empty() {
            self.unclear(Hazard::OpenHereDocument);
        }
    }

    fn backticks(&mut self, word: &mut Word, in_quotes: bool) {
        let mut source = String::new();
        loop {
            match self.next() {
                Some('`') => break,
                None => break self.unclear(Hazard::OpenBacktick),
                Some('\\') if self.rest.starts_with(['$', '`', '\\']) || (in_quotes && self.rest.starts_with('"')) => {
                    source.extend(self.next());
                }
                Some(other) => source.push(other),
            }
        }
        self.rescan(&source, |scanner| scanner.list(false));
        word.text.extend(["`", &source, "`"]);
        word.expands = true;
    }

    /// The inside of `${…}`.
    fn parameter(&mut self) {
        self.eat("#");
        let named = !self.take_while(is_name_character).is_empty() || ["@", "*", "?"].iter().any(|name| self.eat(name));
        let plain = ["}", ":-", ":+", ":?", "-", "+", "#", "%", "/", "^", ",", "[@]}", "[0]}"];
        self.evaluates |= !named || !plain.iter().any(|operator| self.rest.starts_with(operator));
        let mut inner = Word::default();
        loop {
            match self.next() {
                Some('}') => return,
                None => return self.unclear(Hazard::OpenBrace),
                // What these mean here depends on the quotes around, and on the version of bash.
                Some('\'') => self.unclear(Hazard::QuoteInExpansion),
                Some('<' | '>') if self.rest.starts_with('(') => self.unclear(Hazard::ProcessInExpansion),
                Some('\\') => drop(self.next()),
                Some('"') => self.interpolated(&mut inner, Some('"')),
                Some('$') => self.dollar(&mut inner),
                Some('`') => self.backticks(&mut inner, false),
                Some(_) => {}
            }
        }
    }

    /// The inside of `((…))`.
    pub(super) fn arithmetic(&mut self) {
        let (mut open, mut inner) = (0_usize, Word::default());
        loop {
            match self.next() {
                Some('(') => open += 1,
                Some(')') if open > 0 => open -= 1,
                Some(')') if self.eat(")") => break,
                // Bash then reads it again, as two subshells.
                Some(')') | None => break self.unclear(Hazard::FalseArithmetic),
                Some('\'' | '"' | '\\') => self.unclear(Hazard::QuotesInArithmetic),
                Some('$') => self.dollar(&mut inner),
                Some('`') => self.backticks(&mut inner, false),
                Some(other) => self.evaluates |= !other.is_ascii_digit() && !" \t+-*/%<>=!&|^~?:,".contains(other),
            }
        }
        self.evaluates |= inner.expands;
    }
}
