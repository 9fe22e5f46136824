//! Finds tool calls in text that arrives in pieces. From where one may start, the text is held back until the reply
//! has ended, since only then is it known whether the model made the call or spoke of it.

use super::forms::{self, Found, Written};
use super::meaning::meant;
use super::prose::Prose;
use super::thinking::Thinking;
use super::{Calling, schema};
use crate::{Message, Stop, ToolSpec, portable, read_json};

/// Each costs a pass over the rest of the reply.
const MAX_FALSE_STARTS: usize = 200;
/// Held text is looked at again with each line, until it is this long.
const MAX_RECONSIDERED_BYTES: usize = 4_000;
pub(crate) enum Piece {
    Text(String),
    Thinking(String),
    Held(String),
    Call(Written),
}

pub(crate) struct Scanner<'a> {
    tools: &'a [ToolSpec],
    names: Vec<String>,
    history: &'a [Message],
    calling: Calling,
    thinking: Thinking,
    /// All but the thinking at the start.
    text: String,
    prose: Prose,
    /// So much of `text` has been given out.
    shown: usize,
    state: State,
}

#[derive(PartialEq)]
enum State {
    Unbegun,
    Showing,
    Holding,
    /// Under a schema: inside the string that holds the words for the user.
    Answering,
}

impl<'a> Scanner<'a> {
    pub fn new(tools: &'a [ToolSpec], history: &'a [Message], calling: Calling) -> Self {
        let names = tools.iter().map(|tool| portable::name(&tool.name)).collect();
        let (thinking, text, prose, shown) = Default::default();
        Self { tools, names, history, calling, thinking, text, prose, shown, state: State::Unbegun }
    }

    pub fn has_begun(&self) -> bool {
        self.state != State::Unbegun
    }

    pub fn push(&mut self, input: &str) -> Vec<Piece> {
        if input.is_empty() { Vec::new() } else { self.take_in(input, false) }
    }

    /// A reply that made native calls only speaks of any others.
    pub fn finish(mut self, stop: Stop, has_native_calls: bool) -> Vec<Piece> {
        let mut pieces = self.take_in("", true);
        if self.state == State::Answering {
            let undecoded = self.unshown();
            pieces.extend((!undecoded.starts_with('"')).then(|| Piece::Text(undecoded.into())));
            return pieces;
        }
        if self.calling == Calling::Schema && self.unshown().starts_with('{') {
            return pieces.into_iter().chain(self.constrained(stop)).collect();
        }
        let made = if has_native_calls { Vec::new() } else { self.made_calls() };
        for (start, found) in made {
            let before = self.show_up_to(start);
            pieces.extend((!before.trim().is_empty()).then_some(Piece::Text(before)));
            self.shown = start + found.length;
            if stop == Stop::Complete || !found.is_incomplete {
                pieces.extend(found.calls.into_iter().map(Piece::Call));
            }
        }
        let rest = self.show_up_to(self.text.len());
        let follows_a_call = matches!(pieces.last(), Some(Piece::Call(_)));
        pieces.extend((!follows_a_call || !rest.trim().is_empty()).then_some(Piece::Text(rest)));
        pieces
    }

    fn take_in(&mut self, input: &str, is_last: bool) -> Vec<Piece> {
        let (thought, text) = self.thinking.split(input, is_last);
        let mut pieces = Vec::from_iter((!thought.is_empty()).then_some(Piece::Thinking(thought)));
        self.text += &text;
        if self.state == State::Holding && self.calling != Calling::Schema && text.contains('\n') {
            let held = self.text.get(self.shown..).unwrap_or_default();
            if held.len() < MAX_RECONSIDERED_BYTES && forms::is_ruled_out(held, self.tools) {
                self.prose.step(held);
                self.state = State::Showing;
            }
        }
        if matches!(self.state, State::Unbegun | State::Showing) {
            let may_be_a_call = self.prose.find_start(&self.text, &self.names, is_last);
            self.state = if may_be_a_call { State::Holding } else { State::Showing };
            pieces.push(Piece::Text(self.show_up_to(self.prose.at)));
        }
        if self.state == State::Holding {
            match schema::answer_start(self.unshown()).filter(|_| self.calling == Calling::Schema) {
                Some(start) => (self.shown, self.state) = (self.shown + start, State::Answering),
                None if text.is_empty() => {}
                None => pieces.push(Piece::Held(text)),
            }
        }
        if let Some((length, words)) =
            (self.state == State::Answering).then(|| schema::decode(self.unshown())).flatten()
        {
            self.shown += length;
            pieces.push(Piece::Text(words));
        }
        pieces
    }

    /// A call that the output limit cut is dropped.
    fn constrained(&mut self, stop: Stop) -> Vec<Piece> {
        let whole = read_json(self.unshown()).unwrap_or_default();
        if let Some(words) = schema::answer_in(whole["name"].as_str().unwrap_or_default(), &whole["arguments"]) {
            return vec![Piece::Text(words.into())];
        }
        match forms::json_calls(self.unshown(), false) {
            Some(calls) => {
                calls.into_iter().map(|call| Piece::Call(schema::with_joined_lines(call, self.tools))).collect()
            }
            None if stop == Stop::Complete => vec![Piece::Text(self.unshown().into())],
            None => Vec::new(),
        }
    }

    /// Those that the model meant, each with its offset.
    fn made_calls(&mut self) -> Vec<(usize, Found)> {
        let mut all = self.written_calls();
        all.retain(|(start, _)| *start >= self.prose.thinking_ended_at);
        meant(&self.text, all, self.calling, self.history)
    }

    fn written_calls(&mut self) -> Vec<(usize, Found)> {
        let (mut all, mut false_starts) = (Vec::new(), 0);
        while self.prose.find_start(&self.text, &self.names, true) {
            let rest = self.text.get(self.prose.at..).unwrap_or_default();
            match forms::read(rest, self.tools) {
                Some(found) => {
                    let start = self.prose.at;
                    self.prose.skip(found.length);
                    all.push((start, found));
                }
                None if false_starts == MAX_FALSE_STARTS || forms::is_unclosed_call(rest, &self.names) => {
                    return Vec::new();
                }
                None => {
                    false_starts += 1;
                    self.prose.step(rest);
                }
            }
        }
        all
    }

    fn slice(&self, from: usize, to: usize) -> &str {
        self.text.get(from..to).unwrap_or_default()
    }

    fn unshown(&self) -> &str {
        self.slice(self.shown, self.text.len())
    }

    fn show_up_to(&mut self, end: usize) -> String {
        let from = std::mem::replace(&mut self.shown, end);
        self.slice(from, end).into()
    }
}
