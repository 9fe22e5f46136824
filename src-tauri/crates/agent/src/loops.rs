//! Noticing a model that goes round in circles.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use belay_llm::{Message, Part};

const MAX_CYCLE: usize = 5;
const WARN_AT: usize = 3;
const PAUSE_AT: usize = 6;
/// A reply is stuck once this much of its end is one piece over and over, at least ten times.
pub(crate) const STUCK_BYTES: usize = 4_000;

#[derive(Default)]
pub(crate) struct Loops {
    /// A digest of each of the last steps' calls and results.
    steps: VecDeque<u64>,
    warned_of_calls: bool,
    warned_of_text: bool,
}

#[derive(PartialEq)]
pub(crate) enum Verdict {
    Fine,
    Warn,
    Pause,
}

impl Loops {
    /// `messages` end with a reply and its results.
    pub fn after_step(&mut self, messages: &[Message]) -> Verdict {
        let Some(digest) = digest(messages) else { return Verdict::Fine };
        self.steps.push_front(digest);
        self.steps.truncate(MAX_CYCLE * PAUSE_AT);
        let rounds = |cycle: usize| {
            1 + self.steps.iter().zip(self.steps.iter().skip(cycle)).take_while(|(one, other)| one == other).count()
                / cycle
        };
        let rounds = (1..=MAX_CYCLE).map(rounds).max().unwrap_or(1);
        match (rounds, std::mem::replace(&mut self.warned_of_calls, rounds >= WARN_AT)) {
            (PAUSE_AT.., _) => Verdict::Pause,
            (WARN_AT.., false) => Verdict::Warn,
            _ => Verdict::Fine,
        }
    }

    pub fn after_stuck_text(&mut self) -> Verdict {
        if std::mem::replace(&mut self.warned_of_text, true) { Verdict::Pause } else { Verdict::Warn }
    }
}

/// None for a step that made no call, or only waited for jobs.
fn digest(messages: &[Message]) -> Option<u64> {
    let at = messages.iter().rposition(|message| matches!(message, Message::Assistant(_)))?;
    let [Message::Assistant(reply), results @ ..] = &messages[at..] else { return None };
    let mut hasher = None;
    for (call, result) in reply.calls().zip(results) {
        let Message::Tool(result) = result else { continue };
        if !(call.name == "manage_job" && call.arguments["action"] == "wait" && !result.is_error) {
            let hasher = hasher.get_or_insert_with(DefaultHasher::new);
            (&call.name, call.arguments.to_string()).hash(hasher);
            result
                .content
                .iter()
                .for_each(|(Part::Text { text: content } | Part::Image { data: content, .. })| content.hash(hasher));
        }
    }
    hasher.map(|hasher| hasher.finish())
}

/// Rules and tables of numbers repeat too, so the piece must have letters in it.
pub(crate) fn is_stuck(text: &str) -> bool {
    let end = belay_base::text::tail(text, STUCK_BYTES);
    let bytes = end.as_bytes();
    text.len() >= STUCK_BYTES
        && (1..=STUCK_BYTES / 10).any(|period| bytes[period..] == bytes[..bytes.len() - period])
        && end.contains(char::is_alphabetic)
}
