//! Edits as the protocol shows them.

use agent_client_protocol_schema::v1::{Diff, ToolCallContent, ToolCallLocation, ToolCallUpdateFields, ToolKind};
use belay_engine::{ChangeKind, DiffLine, FileDiff, Hunk, LineEnd, LineKind};

use crate::folder::Folder;

/// A diff for each hunk, with its lines of context. That is all that an approval or a stored chat has of a file.
pub(crate) fn edit_fields(diffs: &[FileDiff], folder: &Folder) -> ToolCallUpdateFields {
    let mut content: Vec<ToolCallContent> = Vec::new();
    let mut locations = Vec::new();
    for diff in diffs {
        let path = folder.for_client(&diff.path);
        // Before the hunks, of which there may be thousands.
        content.extend(what_is_left_out(diff).into_iter().map(Into::into));
        for hunk in &diff.hunks {
            let old_text = (diff.kind != ChangeKind::Created).then(|| text_without(hunk, LineKind::Added));
            content.push(Diff::new(&path, text_without(hunk, LineKind::Removed)).old_text(old_text).into());
        }
        content.extend(what_no_hunk_shows(diff).into_iter().map(Into::into));
        locations.push(ToolCallLocation::new(path).line(diff.hunks.first().and_then(first_changed_line)));
    }
    let mut title = title(diffs);
    let only_deletes = !diffs.is_empty() && diffs.iter().all(|diff| diff.kind == ChangeKind::Deleted);
    let mut kind = if only_deletes { ToolKind::Delete } else { ToolKind::Edit };
    if let Some((from, to)) = as_move(diffs) {
        title = Some(format!("Move {from} to {to}"));
        kind = ToolKind::Move;
    }
    if diffs.iter().any(is_partial) {
        title = title.map(|title| format!("{title} (shown in part)"));
    }
    ToolCallUpdateFields::new().title(title).kind(kind).content(content).locations(locations)
}

/// The two paths, if one text only changes its place.
fn as_move(diffs: &[FileDiff]) -> Option<(&str, &str)> {
    let [new, old] = diffs else { return None };
    let ([added], [removed]) = (&new.hunks[..], &old.hunks[..]) else { return None };
    let is_pair = new.kind == ChangeKind::Created && old.kind == ChangeKind::Deleted;
    let is_whole = !is_partial(new) && !is_partial(old);
    let is_same = text_without(added, LineKind::Removed) == text_without(removed, LineKind::Added);
    (is_pair && is_whole && is_same).then_some((&old.path, &new.path))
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

fn is_partial(diff: &FileDiff) -> bool {
    diff.omitted_lines > 0 || changed_lines(diff).any(|line| line.cut)
}

fn what_is_left_out(diff: &FileDiff) -> Vec<String> {
    let FileDiff { path, omitted_lines, added, removed, .. } = diff;
    let mut notes = Vec::new();
    if *omitted_lines > 0 {
        notes.push(format!(
            "{omitted_lines} more lines of {path} are not shown. In all, {added} are added and {removed} removed."
        ));
    }
    if changed_lines(diff).any(|line| line.cut) {
        notes.push(format!("A changed line of {path} is too long to show. More may change where it is cut at `…`."));
    }
    notes
}

fn what_no_hunk_shows(diff: &FileDiff) -> Vec<String> {
    let path = &diff.path;
    let mut notes = Vec::new();
    // In the protocol, a deleted file looks like an emptied one.
    if diff.hunks.is_empty() || diff.kind == ChangeKind::Deleted {
        notes.push(format!("{} {path}{}.", verb(diff), if diff.binary { ", which is not text" } else { "" }));
    }
    if let Some(earlier) = &diff.earlier_encoding {
        let now = diff.encoding.as_deref().unwrap_or("UTF-8");
        notes.push(format!("The encoding of {path} changes from {earlier} to {now}."));
    }
    // Editors show all line ends alike.
    if changed_lines(diff).any(|line| matches!(line.end, Some(LineEnd::Crlf | LineEnd::Cr))) {
        notes.push(format!("The changed lines of {path} differ in their line ends (LF, CRLF or CR)."));
    }
    let looks_unchanged = |hunk| text_without(hunk, LineKind::Added) == text_without(hunk, LineKind::Removed);
    if notes.is_empty() && !is_partial(diff) && diff.hunks.iter().any(looks_unchanged) {
        notes.push(format!("Bytes of {path} change that do not show as text."));
    }
    notes
}

fn changed_lines(diff: &FileDiff) -> impl Iterator<Item = &DiffLine> {
    diff.hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| line.kind != LineKind::Context)
}

fn text_without(hunk: &Hunk, other_side: LineKind) -> String {
    let mut text = String::new();
    for line in hunk.lines.iter().filter(|line| line.kind != other_side) {
        text += &line.text;
        text += match line.end {
            _ if line.unended => "",
            Some(LineEnd::None) => "",
            Some(LineEnd::Crlf) => "\r\n",
            Some(LineEnd::Cr) => "\r",
            _ => "\n",
        };
    }
    text
}

fn first_changed_line(hunk: &Hunk) -> Option<u32> {
    let context = hunk.lines.iter().take_while(|line| line.kind == LineKind::Context).count();
    u32::try_from(hunk.new_start + context).ok()
}
