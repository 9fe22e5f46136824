//! Redirections and here-documents.

use belay_base::Hazard;

use super::{Scanner, Simple, Word};

/// Each comes before those that it starts with.
const OPERATORS: [&str; 12] = ["<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">"];

pub(super) struct HereDocument {
    /// The index of the command that reads it.
    pub command: usize,
    end: Word,
    strips_tabs: bool,
}

impl Scanner<'_> {
    /// Reads a redirection, if one starts here.
    pub(super) fn redirect(&mut self, simple: &mut Simple, documents: &mut Vec<HereDocument>) -> bool {
        let after_variable = after_variable(self.rest);
        let after_number = after_variable.unwrap_or_else(|| after_number(self.rest));
        let rest = if after_number.starts_with('&') { self.rest } else { after_number };
        let Some(operator) = OPERATORS.into_iter().find(|operator| rest.starts_with(operator)) else { return false };
        if rest.starts_with("<(") || rest.starts_with(">(") {
            return false;
        }
        self.evaluates |= after_variable.is_some();
        self.rest = rest;
        self.eat(operator);
        self.skip_blanks();
        let Some(target) = self.word() else {
            self.unclear(Hazard::NoRedirectionTarget);
            return true;
        };
        let number = target.text.strip_suffix('-').unwrap_or(&target.text);
        let is_descriptor = number.chars().all(|next| next.is_ascii_digit());
        match operator {
            "<<<" => simple.input = Some(target),
            "<<" | "<<-" => documents.push(HereDocument { command: 0, end: target, strips_tabs: operator == "<<-" }),
            "<&" | ">&" if is_descriptor => {}
            "<" | "<&" => simple.reads.push(target),
            "<>" => {
                simple.reads.push(target.clone());
                simple.writes.push(target);
            }
            _ => simple.writes.push(target),
        }
        true
    }

    /// Reads the text of each here-document that the last line opened.
    pub(super) fn here_documents(&mut self) {
        for document in std::mem::take(&mut self.pending) {
            let text = self.lines_of(&document);
            let (mut input, outer) = (Word::default(), std::mem::take(&mut self.evaluates));
            if document.end.quoted {
                input.text = text;
            } else {
                self.rescan(&text, |scanner| scanner.interpolated(&mut input, None));
            }
            let evaluates = std::mem::replace(&mut self.evaluates, outer);
            if let Some(command) = self.script.commands.get_mut(document.command) {
                command.input = Some(input);
                command.evaluates |= evaluates;
            }
        }
    }

    fn lines_of(&mut self, document: &HereDocument) -> String {
        let (mut text, mut line) = (String::new(), String::new());
        while !self.rest.is_empty() {
            let piece = self.take_while(|next| next != '\n');
            self.next();
            line.push_str(if document.strips_tabs && line.is_empty() { piece.trim_start_matches('\t') } else { piece });
            let backslashes = piece.len() - piece.trim_end_matches('\\').len();
            if !document.end.quoted && backslashes % 2 == 1 {
                line.pop();
                continue;
            }
            match line.strip_prefix(&document.end.text) {
                Some("") => return text,
                // Inside a substitution, bash also ends the text at such a line.
                Some(more) if self.depth > 0 && more.contains(')') => self.unclear(Hazard::HereDocumentInLine),
                _ => {}
            }
            text.extend([std::mem::take(&mut line).as_str(), "\n"]);
        }
        self.unclear(Hazard::OpenHereDocument);
        text
    }
}

/// What follows `{name}`, which has bash put a new descriptor's number into that variable.
fn after_variable(text: &str) -> Option<&str> {
    let name = text.strip_prefix('{')?;
    let rest = name.trim_start_matches(|next: char| next.is_ascii_alphanumeric() || next == '_');
    rest.strip_prefix('}').filter(|_| rest.len() < name.len())
}

/// What follows the descriptor's number that `text` may start with. A continued line does not end the number.
fn after_number(mut text: &str) -> &str {
    while let Some(rest) = text.strip_prefix(|next: char| next.is_ascii_digit()) {
        text = rest.trim_start_matches("\\\n");
    }
    text
}
