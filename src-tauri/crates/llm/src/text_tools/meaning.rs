//! Telling the calls that a model makes from those that it speaks of.

use std::sync::LazyLock;

use belay_base::pattern;
use belay_base::text::tail;
use regex::Regex;

use super::Calling;
use super::forms::Found;
use crate::{Message, Part};

const LEAD_IN_BYTES: usize = 300;

/// The last sentence before a call that is only offered, declined or quoted.
static HOLDS_BACK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)([?？]|<!--|((not|n't|never) (run|call|do|send|execute)|confirm before|if you|would|yourself).*:| (is|contains|says|reads) ?:)\z",
    )
});
/// One before an example, unless it also announces what the model does next.
static OF_AN_EXAMPLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)example|for instance|e\.g\.|beispiel|exemple|ejemplo|例如|示例|比如|(looks? like|like this) ?:\z")
});
static ANNOUNCES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\A(now|first|next|then)\b|\bI(['’]ll| will|['’]m going)|let me|let['’]s|我来|我将|让我")
});
static SENTENCE_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"[.!] +[A-Z]|\n|。."));

/// Of the `written` calls in `reply`, each with its offset.
pub(super) fn meant(
    reply: &str,
    written: Vec<(usize, Found)>,
    calling: Calling,
    history: &[Message],
) -> Vec<(usize, Found)> {
    let slice = |from: usize, to: usize| reply.get(from..to).unwrap_or_default();
    let calls_natively = calling == Calling::Native && history.iter().any(has_native_calls);
    let mut made = Vec::new();
    // The calls from `next` on have been judged. Those that follow with nothing between share one lead-in.
    let (mut next, mut run_from, mut ends_the_reply) = (reply.len(), 0, true);
    for (start, found) in written.into_iter().rev() {
        let (before, end) = (slice(0, start), start + found.length);
        if !slice(end, next).trim().is_empty() {
            (run_from, ends_the_reply) = (made.len(), false);
        }
        next = start;
        // Words may follow a call if the model was told to use the tags for nothing else, or if another call ends them.
        let may_be_followed =
            found.is_tagged && !is_in_a_sentence(before) && (calling != Calling::Native || !made.is_empty());
        let is_data = calls_natively && !found.is_tagged || repeats(slice(start, end), history);
        if only_speaks_of_it(before) {
            made.truncate(run_from);
        } else if !is_data && (ends_the_reply || may_be_followed) {
            made.push((start, found));
        }
    }
    made.reverse();
    made
}

fn only_speaks_of_it(before: &str) -> bool {
    let words = tail(before.trim_end(), LEAD_IN_BYTES);
    // Each such end takes in the first letter of the next sentence.
    let start = SENTENCE_END.find_iter(words).last().map_or(0, |end| words.floor_char_boundary(end.end() - 1));
    let sentence = words.split_at(start).1.trim_start();
    // What stands directly before may be another call.
    if sentence.ends_with(['>', '}', ']', ')']) {
        return false;
    }
    HOLDS_BACK.is_match(sentence) || OF_AN_EXAMPLE.is_match(sentence) && !ANNOUNCES.is_match(sentence)
}

fn is_in_a_sentence(before: &str) -> bool {
    let line = before.rsplit('\n').next().unwrap_or_default();
    !line.trim().is_empty() && line.ends_with([' ', '"', '\'', '(', '“'])
}

fn has_native_calls(message: &Message) -> bool {
    matches!(message, Message::Assistant(reply) if reply.origin.is_some() && !reply.calls_in_text && reply.calls().next().is_some())
}

/// Whether a file, a page or the user had this very call. Line by line, since a read numbers the lines.
fn repeats(call: &str, history: &[Message]) -> bool {
    let mut given = history.iter().flat_map(|message| match message {
        Message::User(parts) => parts.as_slice(),
        Message::Tool(result) => &result.content,
        Message::Assistant(_) => &[],
    });
    given.any(|part| matches!(part, Part::Text { text } if call.lines().all(|line| text.contains(line.trim()))))
}
