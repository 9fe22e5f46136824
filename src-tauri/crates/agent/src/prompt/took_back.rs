//! What the model is told of the user's undos and redos: one message, with what they come to together.

use belay_base::text::head;
use belay_journal::NetChange;
use belay_workspace::{ChangeKind, Hunk, LineKind};

use super::notes::{from_belay, list};

const DETAIL_BYTES: usize = 3_000;
const QUOTED_LINES: usize = 12;
const QUOTED_LINE_BYTES: usize = 200;

pub(crate) fn took_back(changes: &[NetChange]) -> String {
    let mut text = String::new();
    for (is_redo, did) in [(false, "took back"), (true, "brought back")] {
        let paths: Vec<_> =
            changes.iter().filter(|change| change.is_redo == is_redo).map(|change| change.path.clone()).collect();
        if !paths.is_empty() {
            text += &format!("The user {did} changes to {}. ", list(&paths));
        }
    }
    if text.is_empty() {
        return text;
    }
    text += "Read a file again before you edit it.";
    let mut room = DETAIL_BYTES;
    for detail in changes.iter().filter_map(detail) {
        if detail.len() < room {
            room -= detail.len();
            text += &format!("\n{detail}");
        }
    }
    from_belay(&text)
}

fn detail(change: &NetChange) -> Option<String> {
    let path = &change.path;
    if let Some(from) = &change.moved_from {
        return Some(format!("{from:?} was moved to {path:?}."));
    }
    match change.kind {
        ChangeKind::Deleted => Some(format!("{path:?} is gone.")),
        ChangeKind::Created => Some(format!("{path:?} is there again.")),
        _ => {
            let hunks = &change.diff.as_ref().filter(|diff| !diff.hunks.is_empty())?.hunks;
            let places: Vec<_> = hunks.iter().map(|hunk| place(hunk, change.was_edited)).collect();
            Some(format!("{path:?} changed only here:\n{}", places.join("\n")))
        }
    }
}

/// A file that only a command has changed may be one that the model must not read, so its text is not quoted.
fn place(hunk: &Hunk, quotes: bool) -> String {
    let first = hunk.lines.iter().take_while(|line| line.kind == LineKind::Context).count();
    let mut text = format!("from line {}", hunk.new_start + first);
    let changed = hunk.lines.iter().filter(|line| quotes && line.kind != LineKind::Context);
    for (count, line) in changed.enumerate().take(QUOTED_LINES + 1) {
        let sign = if line.kind == LineKind::Added { '+' } else { '-' };
        text += &if count < QUOTED_LINES {
            format!("\n{sign}{}", head(&line.text, QUOTED_LINE_BYTES))
        } else {
            "\n…".into()
        };
    }
    text
}
