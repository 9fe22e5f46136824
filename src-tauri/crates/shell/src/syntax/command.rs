//! Lists, keywords and simple commands.

use belay_base::Hazard;

use super::{Scanner, Simple, Word, is_assignment};

/// These only arrange the commands around them.
const KEYWORDS: [&str; 12] = ["if", "then", "elif", "else", "fi", "while", "until", "do", "done", "{", "}", "!"];

impl Scanner<'_> {
    /// Reads commands up to the end, or past the closing parenthesis if the list is `enclosed`.
    pub(super) fn list(&mut self, enclosed: bool) {
        loop {
            self.skip_blanks();
            if self.rest.is_empty() {
                if enclosed {
                    self.unclear(Hazard::OpenParenthesis);
                }
                return;
            } else if self.eat(")") {
                if enclosed {
                    return;
                }
                self.unclear(Hazard::StrayParenthesis);
            } else if self.eat("\n") {
                self.here_documents();
            } else if self.eat(";;&") || self.eat(";;") || self.eat(";&") {
                self.case_pattern();
            } else if self.rest.starts_with("((") {
                self.arithmetic_command();
            } else if self.eat("(") {
                self.nested(|scanner| scanner.list(true));
            } else if self.rest.starts_with("&>") || !(self.eat(";") || self.eat("&") || self.eat("|")) {
                self.command();
            }
        }
    }

    fn command(&mut self) {
        let (start, outer) = (self.rest, std::mem::take(&mut self.evaluates));
        let (mut simple, mut documents, mut text) = (Simple::default(), Vec::new(), "");
        loop {
            if !self.redirect(&mut simple, &mut documents) {
                let before = self.rest;
                let Some(mut word) = self.word() else { break };
                if text.is_empty() && !word.quoted && self.keyword(&word.text, &mut simple) {
                    text = self.since(start);
                    break;
                } else if simple.words.is_empty() && is_assignment(&self.since(before).replace("\\\n", "")) {
                    simple.assignments.push(word);
                    self.array();
                } else {
                    // As in `declare x=(a b)`.
                    if word.text.ends_with('=') && is_assignment(&word.text) && self.rest.starts_with('(') {
                        let elements = self.array();
                        let texts: Vec<_> = elements.iter().map(|element| element.text.as_str()).collect();
                        word.text += &format!("({})", texts.join(" "));
                        word.expands |= elements.iter().any(|element| element.expands);
                    }
                    simple.words.push(word);
                }
            }
            text = self.since(start);
            self.skip_blanks();
        }
        simple.evaluates = std::mem::replace(&mut self.evaluates, outer);
        if let ([name], true) = (simple.words.as_slice(), self.rest.starts_with('(')) {
            self.function(&name.text);
            if self.eat("()") {
                return;
            }
        }
        simple.piped = self.rest.starts_with('|') && !self.rest.starts_with("||");
        simple.text = text.into();
        documents.iter_mut().for_each(|document| document.command = self.script.commands.len());
        let has_words = [&simple.words, &simple.assignments, &simple.writes, &simple.reads].map(Vec::len) != [0; 4];
        if has_words || simple.evaluates || !documents.is_empty() {
            self.script.commands.push(simple);
        }
        self.pending.append(&mut documents);
    }

    /// If `word` is a keyword, reads what belongs to it.
    fn keyword(&mut self, word: &str, simple: &mut Simple) -> bool {
        match word {
            "for" | "select" => self.loop_head(simple),
            "case" => {
                self.next_word();
                self.next_word();
                self.nested(Self::case_pattern);
            }
            "[[" => self.condition(simple),
            "function" => {
                let name = self.next_word().unwrap_or_default();
                self.function(&name.text);
            }
            "time" => {
                self.skip_option("-p");
                self.skip_option("--");
            }
            "coproc" => self.unclear(Hazard::Coprocess),
            _ => return word == "esac" || KEYWORDS.contains(&word),
        }
        true
    }

    fn next_word(&mut self) -> Option<Word> {
        self.skip_blanks();
        self.word()
    }

    fn skip_option(&mut self, option: &str) {
        self.skip_blanks();
        let Some(after) = self.rest.strip_prefix(option) else { return };
        if after.trim_start_matches("\\\n").starts_with([' ', '\t', '\n']) {
            self.rest = after;
        }
    }

    fn function(&mut self, name: &str) {
        self.unclear(Hazard::DefinesFunction);
        self.script.functions.push((name.into(), self.script.commands.len()));
    }

    /// A loop sets its variable, which might be `PATH`.
    fn loop_head(&mut self, simple: &mut Simple) {
        let Some(name) = self.next_word() else { return };
        simple.assignments.push(Word { text: format!("{}=", name.text), expands: true, ..name });
        self.skip_blanks();
        if self.eat("in") {
            while self.next_word().is_some() {}
        }
    }

    /// Reads the elements of an array, if one starts here.
    fn array(&mut self) -> Vec<Word> {
        let mut elements = Vec::new();
        if self.eat("(") {
            // An element can have an index, which is arithmetic.
            self.evaluates = true;
            loop {
                if let Some(element) = self.next_word() {
                    elements.push(element);
                } else if !self.eat("\n") {
                    break;
                }
            }
            if !self.eat(")") {
                self.unclear(Hazard::OpenArray);
            }
        }
        elements
    }

    fn case_pattern(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            self.here_documents();
            self.skip_blanks();
        }
        // After `(` or `|`, `esac` is a pattern like any other.
        let mut may_end = !self.eat("(");
        while let Some(word) = self.next_word() {
            if may_end && word.text == "esac" && !word.quoted {
                return;
            }
            may_end = false;
            self.skip_blanks();
            if !self.eat("|") {
                break;
            }
        }
        if !self.eat(")") || self.evaluates {
            self.unclear(Hazard::OddCasePattern);
        }
    }

    /// Between `[[` and `]]`, operators are operands, and numbers are compared as arithmetic.
    fn condition(&mut self, simple: &mut Simple) {
        simple.words.push(Word { text: "[[".into(), ..Word::default() });
        loop {
            match self.next_word() {
                Some(word) if word.text == "]]" && !word.quoted => return,
                Some(word) => {
                    self.evaluates |= ["-eq", "-ne", "-lt", "-le", "-gt", "-ge"].contains(&word.text.as_str());
                    simple.words.push(word);
                }
                None if ["&&", "|", "(", ")", "<", ">"].iter().any(|operator| self.eat(operator)) => {}
                None => return self.unclear(Hazard::OpenCondition),
            }
        }
    }

    fn arithmetic_command(&mut self) {
        let (start, outer) = (self.rest, std::mem::take(&mut self.evaluates));
        self.eat("((");
        self.nested(Self::arithmetic);
        if std::mem::replace(&mut self.evaluates, outer) {
            let text = self.since(start).into();
            self.script.commands.push(Simple { text, evaluates: true, ..Simple::default() });
        }
    }
}
