//! Finds the simple commands of a line for PowerShell or `cmd.exe`.
//!
//! This is no full reading of either, so such a line is always unclear. What it finds can block a line, or match an
//! `ask` or `deny` rule, and never allows anything.

use belay_base::Hazard;

use super::{Language, Scanner, Simple, Word};

const SINGLE_QUOTES: [char; 3] = ['\'', '‘', '’'];
const DOUBLE_QUOTES: [char; 3] = ['"', '“', '”'];
/// What follows each of these is a command of its own.
const LEADS: &str = "= += . return call do else";

impl Scanner<'_> {
    /// Up to the end, or to the parenthesis that closes one `within`.
    pub(super) fn windows_list(&mut self, language: Language, within: bool) {
        let is_cmd = language == Language::Cmd;
        self.unclear(if is_cmd { Hazard::CommandPrompt } else { Hazard::PowerShell });
        let (mut simple, mut start) = (Simple::default(), self.rest);
        loop {
            self.skip_windows_blanks(language);
            let text = self.since(start);
            if self.eat(">") {
                self.windows_redirection(language, &mut simple);
            } else if self.eat("(") {
                self.nested(|scanner| scanner.windows_list(language, true));
            } else if let Some(word) = self.windows_word(language) {
                simple.words.push(word);
            } else {
                let end = self.next();
                simple.piped = end == Some('|') && !self.eat("|");
                simple.text = text.trim().into();
                self.add_windows_command(std::mem::take(&mut simple));
                if end.is_none() || (within && end == Some(')')) {
                    return;
                }
                start = self.rest;
            }
        }
    }

    fn add_windows_command(&mut self, mut simple: Simple) {
        let is_lead = |word: &Word| LEADS.split(' ').any(|lead| word.text.eq_ignore_ascii_case(lead));
        let is_assignment = simple.words.first().is_some_and(|word| word.expands && !word.quoted);
        let lead = simple.words.iter().take(if is_assignment { 2 } else { 1 }).position(is_lead);
        simple.words.drain(..lead.map_or(0, |at| at + 1));
        if !simple.words.is_empty() || !simple.writes.is_empty() {
            self.script.commands.push(simple);
        }
    }

    fn skip_windows_blanks(&mut self, language: Language) {
        let continuations = if language == Language::Cmd { ["^\n", "^\r\n"] } else { ["`\n", "`\r\n"] };
        loop {
            self.take_while(|next| next == ',' || (next.is_whitespace() && !matches!(next, '\n' | '\r')));
            if language == Language::PowerShell && self.eat("<#") {
                self.rest = self.rest.split_once("#>").map_or("", |(_, after)| after);
            } else if language == Language::PowerShell && self.eat("#") {
                self.take_while(|next| !matches!(next, '\n' | '\r'));
            } else if !continuations.iter().any(|continuation| self.eat(continuation)) {
                return;
            }
        }
    }

    fn windows_redirection(&mut self, language: Language, simple: &mut Simple) {
        simple.words.pop_if(|word| matches!(word.text.as_str(), "1" | "2" | "*"));
        self.eat(">");
        if self.eat("&") {
            self.next();
            return;
        }
        self.skip_windows_blanks(language);
        let is_file = |word: &Word| !["nul", "$null"].iter().any(|none| word.text.eq_ignore_ascii_case(none));
        simple.writes.extend(self.windows_word(language).filter(is_file));
    }

    fn windows_word(&mut self, language: Language) -> Option<Word> {
        let (start, mut word) = (self.rest, Word::default());
        let is_cmd = language == Language::Cmd;
        while let Some(next) = self.peek() {
            if next.is_whitespace() || ",|&()>".contains(next) || (!is_cmd && ";{}".contains(next)) {
                break;
            }
            self.next();
            match next {
                '"' if is_cmd => {
                    word.text += self.take_while(|next| next != '"');
                    word.quoted = self.eat("\"");
                }
                '^' if is_cmd => word.text.extend(self.next()),
                _ if is_cmd => word.text.push(next),
                '`' => word.text.extend(self.next()),
                '@' if self.rest.starts_with(['\'', '"']) => self.here_string(&mut word),
                '$' => self.powershell_variable(&mut word),
                _ if SINGLE_QUOTES.contains(&next) => self.powershell_string(&mut word, SINGLE_QUOTES),
                _ if DOUBLE_QUOTES.contains(&next) => self.powershell_string(&mut word, DOUBLE_QUOTES),
                _ => word.text.push(next),
            }
        }
        word.expands |= is_cmd && word.text.contains('%');
        // The commands expand these, so quotes make no difference.
        word.glob = word.text.contains(['*', '?']);
        word.quoted &= !word.text.starts_with('~');
        (start.len() > self.rest.len()).then_some(word)
    }

    fn powershell_string(&mut self, word: &mut Word, quotes: [char; 3]) {
        word.quoted = true;
        let expands = quotes == DOUBLE_QUOTES;
        while let Some(next) = self.next() {
            match next {
                // A doubled quote stands for one.
                _ if quotes.contains(&next) && self.rest.starts_with(quotes) => word.text.extend(self.next()),
                _ if quotes.contains(&next) => return,
                '`' if expands => word.text.extend(self.next()),
                '$' if expands => self.powershell_variable(word),
                _ => word.text.push(next),
            }
        }
    }

    fn here_string(&mut self, word: &mut Word) {
        let end = if self.next() == Some('"') { "\n\"@" } else { "\n'@" };
        let (text, after) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        word.text += text;
        word.quoted = true;
        self.rest = after;
    }

    fn powershell_variable(&mut self, word: &mut Word) {
        let start = self.rest;
        if self.eat("(") {
            self.nested(|scanner| scanner.windows_list(Language::PowerShell, true));
        } else if self.eat("{") {
            self.take_while(|next| next != '}');
            self.eat("}");
        }
        word.text.extend(["$", self.since(start)]);
        word.expands = true;
    }
}
