//! Telling the calls that a model makes from those that it speaks of.

use std::sync::LazyLock;

use belay_base::pattern;
use belay_base::text::tail;
use regex::Regex;

use super::Calling;
use super::forms::Found;
use crate::{Message, Part};

const LEAD_IN_BYTES: usize = 300;

/// The end of the words before a call that is an example, a quotation or an offer.
static LEAD_IN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)((for example|for instance|an example|e\.g\.|beispiel|exemple|ejemplo|例如|示例|比如)[^.。\n]*[.。]?",
        r"|(example|looks? like|like this|would be|contains|says|reads|(syntax|line|format) is|yourself) ?:",
        r"|example:\s+[^\n]*|(not|n't|never) (run|call|do|send|execute)[^.\n]*:|(should|shall|may) I [^.\n]*\?|<!--)\z",
    ))
});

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
        if LEAD_IN.is_match(tail(before.trim_end(), LEAD_IN_BYTES)) {
            made.truncate(run_from);
        } else if !is_data && (ends_the_reply || may_be_followed) {
            made.push((start, found));
        }
    }
    made.reverse();
    made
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
