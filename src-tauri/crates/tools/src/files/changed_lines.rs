//! Where an edit went, for the model: its lines with their numbers, as a read would give them.

use belay_base::text::clip;
use belay_workspace::{ChangeKind, FileDiff, Hunk, LineKind};

const MAX_LINES: usize = 24;
/// A longer run of changed lines is shown by this many at either end, the line beside it included.
const END_LINES: usize = 3;
const MAX_LINE_BYTES: usize = 160;

/// Starts with a line break. Empty for a file that is new or gone.
pub(super) fn changed_lines(diff: &FileDiff) -> String {
    if diff.kind != ChangeKind::Modified {
        return String::new();
    }
    let lines: Vec<_> = diff.hunks.iter().flat_map(near_changes).collect();
    let runs: Vec<_> = lines.chunk_by(|(number, _), (next, _)| number + 1 == *next).collect();
    let mut shown: Vec<String> = Vec::new();
    for (at, run) in runs.iter().enumerate() {
        if shown.len() >= MAX_LINES {
            shown.push(format!("[{} more places, from line {}.]", runs.len() - at, run[0].0));
            break;
        }
        shown.extend((at > 0).then(|| "…".into()));
        let is_long = run.len() > 2 * END_LINES + 1;
        for (nth, (number, text)) in run.iter().enumerate() {
            if !is_long || nth < END_LINES || nth >= run.len() - END_LINES {
                shown.push(format!("{number}\t{}", clip(text, MAX_LINE_BYTES)));
            } else if nth == END_LINES {
                shown.push("…".into());
            }
        }
    }
    shown.iter().map(|line| format!("\n{line}")).collect()
}

/// The added lines, and those beside an added or a removed one.
fn near_changes(hunk: &Hunk) -> Vec<(usize, &str)> {
    let is_changed = |at: usize| hunk.lines.get(at).is_some_and(|line| line.kind != LineKind::Context);
    let present = hunk.lines.iter().enumerate().filter(|(_, line)| line.kind != LineKind::Removed);
    let numbered = present.zip(hunk.new_start..);
    let near = numbered.filter(|((at, _), _)| (at.saturating_sub(1)..=at + 1).any(is_changed));
    near.map(|((_, line), number)| (number, line.text.as_str())).collect()
}
