//! Finds tool calls in text that arrives in pieces.

use std::mem::take;

use serde_json::{Value, json};

use super::{CLOSE, OPEN};
use crate::json::Lenient;
use crate::{Stop, read_json};

pub(crate) enum Piece {
    Text(String),
    Call { name: String, arguments: Value },
}

#[derive(Default)]
pub(crate) struct Scanner {
    /// What may be the start of a call, or the call so far.
    held: String,
    state: State,
    has_begun: bool,
}

/// Strings are followed, so that a file's content can hold the closing tag.
#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Text,
    Call,
    String,
    Escape,
}

impl Scanner {
    pub fn push(&mut self, input: &str) -> Vec<Piece> {
        let (mut pieces, mut text) = (Vec::new(), String::new());
        self.has_begun |= !input.is_empty();
        for letter in input.chars() {
            if self.state == State::Text {
                self.read_text(letter, &mut text);
                continue;
            }
            self.held.push(letter);
            self.state = match (self.state, letter) {
                (State::Call, '"') | (State::Escape, _) => State::String,
                (State::String, '\\') => State::Escape,
                (State::String, '"') => State::Call,
                (state, _) => state,
            };
            if self.state == State::Call && self.held.ends_with(CLOSE) {
                pieces.extend([Piece::Text(take(&mut text)), call(&take(&mut self.held))]);
                self.state = State::Text;
            }
        }
        pieces.push(Piece::Text(text));
        pieces
    }

    pub fn has_begun(&self) -> bool {
        self.has_begun
    }

    /// Models often leave out the last closing tag, so an open call counts, unless the reply was cut.
    pub fn finish(self, stop: Stop) -> Option<Piece> {
        if self.state == State::Text {
            Some(Piece::Text(self.held))
        } else {
            (stop == Stop::Complete).then(|| call(&self.held))
        }
    }

    /// The tag starts a call only where an object follows it: a model may also just mention it.
    fn read_text(&mut self, letter: char, text: &mut String) {
        let has_tag = self.held.starts_with(OPEN);
        if has_tag && letter == '{' {
            (self.held, self.state) = (letter.into(), State::Call);
            return;
        }
        if letter == '<' {
            text.push_str(&take(&mut self.held));
        }
        self.held.push(letter);
        if !(OPEN.starts_with(&self.held) || has_tag && letter.is_whitespace()) {
            text.push_str(&take(&mut self.held));
        }
    }
}

/// Broken JSON still makes a call, with its text for arguments, so that the model is told what went wrong.
fn call(text: &str) -> Piece {
    let text = text.trim_end().trim_end_matches(CLOSE).trim_end();
    match read_json(text) {
        Ok(call) => {
            // Without a field of their own, the arguments are whatever stands beside the name.
            let mut beside = call.as_object().cloned().unwrap_or_default();
            beside.shift_remove("name");
            let arguments = call.get("arguments").or(call.get("parameters")).cloned().unwrap_or(json!(beside));
            Piece::Call { name: call["name"].text().into(), arguments }
        }
        Err(_) => {
            let name = text.split_once("\"name\"").and_then(|(_, rest)| rest.split('"').nth(1));
            Piece::Call { name: name.unwrap_or_default().into(), arguments: text.into() }
        }
    }
}
