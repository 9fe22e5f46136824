//! Edits as the protocol shows them.

use agent_client_protocol_schema::v1::{Diff, ToolCallContent, ToolCallLocation, ToolCallUpdateFields, ToolKind};
use belay_engine::{ChangeKind, FileDiff, Hunk, LineEnd, LineKind};

use crate::folder::Folder;

/// A diff for each hunk, with its lines of context. That is all that an approval or a stored chat has of a file.
pub(crate) fn edit_fields(diffs: &[FileDiff], folder: &Folder) -> ToolCallUpdateFields {
    let mut content: Vec<ToolCallContent> = Vec::new();
    let mut locations = Vec::new();
    for diff in diffs {
        let path = folder.for_client(&diff.path);
        for hunk in &diff.hunks {
            let old_text = (diff.kind != ChangeKind::Created).then(|| text_without(hunk, LineKind::Added));
            content.push(Diff::new(&path, text_without(hunk, LineKind::Removed)).old_text(old_text).into());
        }
        content.extend(what_no_hunk_shows(diff).map(Into::into));
        locations.push(ToolCallLocation::new(path).line(diff.hunks.first().and_then(first_changed_line)));
    }
    let only_deletes = !diffs.is_empty() && diffs.iter().all(|diff| diff.kind == ChangeKind::Deleted);
    let kind = if only_deletes { ToolKind::Delete } else { ToolKind::Edit };
    ToolCallUpdateFields::new().title(title(diffs)).kind(kind).content(content).locations(locations)
}

fn title(diffs: &[FileDiff]) -> Option<String> {
    match diffs {
        [] => None,
        [diff] => Some(format!("{} {}", verb(diff), diff.path)),
        [first, second] => {
            Some(format!("{} {}, {} {}", verb(first), first.path, verb(second).to_lowercase(), second.path))
        }
        _ => Some(format!("Change {} files", diffs.len())),
    }
}

fn verb(diff: &FileDiff) -> &'static str {
    match diff.kind {
        ChangeKind::Created => "Create",
        ChangeKind::Deleted => "Delete",
        _ => "Edit",
    }
}

fn what_no_hunk_shows(diff: &FileDiff) -> Option<String> {
    if diff.omitted_lines > 0 {
        return Some(format!("{} more lines of {} are not shown.", diff.omitted_lines, diff.path));
    }
    // In the protocol, a deleted file looks like an emptied one.
    let says_too_little = diff.hunks.is_empty() || diff.kind == ChangeKind::Deleted;
    says_too_little
        .then(|| format!("{} {}{}.", verb(diff), diff.path, if diff.binary { ", which is not text" } else { "" }))
}

fn text_without(hunk: &Hunk, other_side: LineKind) -> String {
    let mut text = String::new();
    for line in hunk.lines.iter().filter(|line| line.kind != other_side) {
        text += &line.text;
        if line.end != Some(LineEnd::None) {
            text.push('\n');
        }
    }
    text
}

fn first_changed_line(hunk: &Hunk) -> Option<u32> {
    let context = hunk.lines.iter().take_while(|line| line.kind == LineKind::Context).count();
    u32::try_from(hunk.new_start + context).ok()
}
