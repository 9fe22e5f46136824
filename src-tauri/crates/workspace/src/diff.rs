//! A change to a file, as a person reads it.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use belay_base::text::clip;
use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};
use similar::{Algorithm, ChangeTag, DiffOp, DiffTag, TextDiff, capture_diff_slices_deadline, group_diff_ops};
use ts_rs::TS;

use crate::text::{Format, lines_in};

const CONTEXT_LINES: usize = 3;
const MAX_SHOWN_LINES: usize = 50_000;
const MAX_LINE_BYTES: usize = 10_000;
/// What a long line keeps before its first change.
const LEAD_BYTES: usize = 1_000;
/// Changed words are marked in runs of changed lines up to this long, and in lines up to this wide.
const MARKED_LINES: usize = 40;
const MARKED_BYTES: usize = 600;
const DIFF_LIMIT: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FileDiff {
    /// Relative to the workspace, with `/` between its parts.
    pub path: String,
    pub kind: ChangeKind,
    /// The file's encoding, unless it is plain UTF-8.
    pub encoding: Option<String>,
    /// The encoding before, if the change is to another one, or adds or removes a BOM.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub earlier_encoding: Option<String>,
    pub crlf: bool,
    /// The content is not text, so there are no hunks.
    pub binary: bool,
    pub added: usize,
    pub removed: usize,
    pub hunks: Vec<Hunk>,
    /// Lines left out of `hunks` because the diff is too long to show.
    pub omitted_lines: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ChangeKind {
    Created,
    Modified,
    Deleted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Hunk {
    /// It stays the same while other hunks come and go.
    pub id: String,
    /// The number of the hunk's first line before the change, from 1.
    pub old_start: usize,
    pub new_start: usize,
    pub lines: Vec<DiffLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct DiffLine {
    pub kind: LineKind,
    /// Without its line end.
    pub text: String,
    /// The changed words, as `[start, end)` in UTF-16 units.
    pub marks: Vec<(usize, usize)>,
    /// Only where a change has lines that end in different ways.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub end: Option<LineEnd>,
    /// The line is too long, so `text` is a part of it, with `…` for the rest.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(skip)]
    pub cut: bool,
    /// It is the file's last line and has no line end, whether or not that is a change.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(skip)]
    pub unended: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum LineEnd {
    Lf,
    Crlf,
    Cr,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum LineKind {
    Context,
    Added,
    Removed,
}

/// Two versions of a file, compared by lines of their own bytes. None stands for no file.
pub struct LineDiff<'a> {
    old: Side<'a>,
    new: Side<'a>,
    groups: Vec<(String, Vec<DiffOp>)>,
}

struct Side<'a> {
    exists: bool,
    /// None if it is binary.
    format: Option<Format>,
    lines: Vec<&'a [u8]>,
}

impl<'a> LineDiff<'a> {
    pub fn new(before: Option<&'a [u8]>, after: Option<&'a [u8]>) -> Self {
        Self::in_encoding(before, after, None)
    }

    pub(crate) fn in_encoding(
        before: Option<&'a [u8]>,
        after: Option<&'a [u8]>,
        encoding: Option<&'static Encoding>,
    ) -> Self {
        let [old, new] = [before, after].map(|version| {
            let bytes = version.unwrap_or_default();
            let format = encoding.map(|told| Format::told(bytes, told)).or_else(|| Format::of(bytes, None));
            Side {
                exists: version.is_some(),
                format,
                lines: format.map(|it| lines_in(bytes, it.encoding)).unwrap_or_default(),
            }
        });
        let mut diff = Self { old, new, groups: Vec::new() };
        if !diff.is_binary() {
            let deadline = Some(Instant::now() + DIFF_LIMIT);
            let ops = capture_diff_slices_deadline(Algorithm::Myers, &diff.old.lines, &diff.new.lines, deadline);
            let mut alike = HashMap::new();
            let named = group_diff_ops(ops, CONTEXT_LINES).into_iter().map(|ops| (diff.name(&ops, &mut alike), ops));
            diff.groups = named.collect();
        }
        diff
    }

    /// A diff whose hunks the caller has found and named. `lines` are those of `before` and of `after`.
    pub fn of_hunks(
        before: Option<&[u8]>,
        after: Option<&[u8]>,
        lines: [Vec<&'a [u8]>; 2],
        groups: Vec<(String, Vec<DiffOp>)>,
    ) -> Self {
        let side = |version: Option<&[u8]>, lines| Side {
            exists: version.is_some(),
            format: Format::of(version.unwrap_or_default(), None),
            lines,
        };
        let [old, new] = lines;
        Self { old: side(before, old), new: side(after, new), groups }
    }

    /// Each hunk's id and its lines.
    pub fn hunks(&self) -> &[(String, Vec<DiffOp>)] {
        &self.groups
    }

    /// The diff for people, of the hunks that are `shown`.
    pub fn show(&self, path: &str, shown: impl Fn(&str) -> bool) -> FileDiff {
        let latest = if self.new.exists { &self.new } else { &self.old };
        let mut diff = FileDiff {
            path: path.into(),
            kind: match (self.old.exists, self.new.exists) {
                (false, _) => ChangeKind::Created,
                (true, true) => ChangeKind::Modified,
                (true, false) => ChangeKind::Deleted,
            },
            encoding: latest.format.and_then(Format::label),
            earlier_encoding: self.earlier_encoding(),
            crlf: latest.decoded(0).ends_with("\r\n"),
            binary: self.is_binary(),
            added: 0,
            removed: 0,
            hunks: Vec::new(),
            omitted_lines: 0,
        };
        let mut room = MAX_SHOWN_LINES;
        for (id, ops) in self.groups.iter().filter(|(id, _)| shown(id)) {
            let mut lines = Vec::new();
            for op in ops {
                let (removed, added) = (op.old_range().len(), op.new_range().len());
                let length = if op.tag() == DiffTag::Equal { added } else { removed + added };
                if op.tag() != DiffTag::Equal {
                    (diff.removed, diff.added) = (diff.removed + removed, diff.added + added);
                }
                lines.extend(self.lines(op, room));
                diff.omitted_lines += length.saturating_sub(room);
                room = room.saturating_sub(length);
            }
            if let Some(first) = ops.first().filter(|_| !lines.is_empty()) {
                let (old_start, new_start) = (first.old_range().start + 1, first.new_range().start + 1);
                diff.hunks.push(Hunk { id: id.clone(), old_start, new_start, lines });
            }
        }
        diff
    }

    fn earlier_encoding(&self) -> Option<String> {
        let (old, new) = self.old.format.zip(self.new.format).filter(|_| self.old.exists && self.new.exists)?;
        let has_letters = |side: &Side| !side.lines.iter().all(|line| line.is_ascii());
        let is_unicode = |format: Format| format.encoding.name().starts_with("UTF-");
        // Which legacy encoding a text seems to have can turn on one line.
        let differs = old != new && (is_unicode(old) || is_unicode(new));
        let is_certain = old.bom != new.bom || (has_letters(&self.old) && has_letters(&self.new));
        (differs && is_certain).then(|| old.label().unwrap_or("UTF-8".into()))
    }

    fn is_binary(&self) -> bool {
        self.old.format.is_none() || self.new.format.is_none()
    }

    /// Hunks with the very same lines are told apart by their order.
    fn name(&self, ops: &[DiffOp], alike: &mut HashMap<blake3::Hash, usize>) -> String {
        let mut hasher = blake3::Hasher::new();
        for op in ops {
            for lines in [&self.old.lines[op.old_range()], &self.new.lines[op.new_range()]] {
                hasher.update(&lines.concat()).update(b"\0");
            }
        }
        let hash = hasher.finalize();
        format!("{:.16}-{}", hash.to_hex(), alike.entry(hash).and_modify(|earlier| *earlier += 1).or_default())
    }

    fn lines(&self, op: &DiffOp, room: usize) -> Vec<DiffLine> {
        let new = |kind| op.new_range().map(move |at| self.new.line(at, kind));
        if op.tag() == DiffTag::Equal {
            return new(LineKind::Context).take(room).collect();
        }
        let old = op.old_range().map(|at| self.old.line(at, LineKind::Removed));
        let mut lines: Vec<_> = old.chain(new(LineKind::Added)).take(room).collect();
        let old_ends = op.old_range().map(|at| self.old.end(at));
        let ends: Vec<_> = old_ends.chain(op.new_range().map(|at| self.new.end(at))).take(room).collect();
        let first = ends.iter().find(|end| **end != LineEnd::None);
        let are_mixed = ends.iter().any(|end| *end != LineEnd::None && Some(end) != first);
        for (line, end) in lines.iter_mut().zip(&ends) {
            line.end = (are_mixed || (*end == LineEnd::None && first.is_some())).then_some(*end);
        }
        self.cut_around_changes(op, &mut lines);
        if lines.len() <= MARKED_LINES
            && let Some((removed, added)) = lines.split_at_mut_checked(op.old_range().len())
        {
            removed.iter_mut().zip(added).for_each(|(old, new)| mark_words(old, new));
        }
        lines
    }

    /// Two long lines that start alike would look the same, so both are shown from shortly before they differ.
    fn cut_around_changes(&self, op: &DiffOp, lines: &mut [DiffLine]) {
        let Some((removed, added)) = lines.split_at_mut_checked(op.old_range().len()) else { return };
        let is_long = |(line, _): &(&mut DiffLine, usize)| line.text.len() > MAX_LINE_BYTES / 2;
        let removed = removed.iter_mut().zip(op.old_range()).filter(is_long);
        let added = added.iter_mut().zip(op.new_range()).filter(is_long);
        for ((old_line, old_at), (new_line, new_at)) in removed.zip(added) {
            let (old, new) = (self.old.text(old_at), self.new.text(new_at));
            let shared = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
            let excess = old.len().max(new.len()).saturating_sub(MAX_LINE_BYTES);
            let start = old.ceil_char_boundary(shared.saturating_sub(LEAD_BYTES).min(excess));
            if start == 0 {
                continue;
            }
            for (line, whole) in [(old_line, old), (new_line, new)] {
                line.text = format!("…{}", clip(whole.get(start..).unwrap_or_default(), MAX_LINE_BYTES));
                line.cut = true;
            }
        }
    }
}

impl Side<'_> {
    fn decoded(&self, at: usize) -> String {
        let Some((format, line)) = self.format.zip(self.lines.get(at)) else { return String::new() };
        if at == 0 { format } else { format.bare() }.decode(line).into()
    }

    fn text(&self, at: usize) -> String {
        self.decoded(at).trim_end_matches(['\r', '\n']).into()
    }

    fn line(&self, at: usize, kind: LineKind) -> DiffLine {
        let whole = self.text(at);
        let text = clip(&whole, MAX_LINE_BYTES).into();
        let cut = whole.len() > MAX_LINE_BYTES;
        let unended = at + 1 == self.lines.len() && self.end(at) == LineEnd::None;
        DiffLine { kind, text, marks: Vec::new(), end: None, cut, unended }
    }

    fn end(&self, at: usize) -> LineEnd {
        match self.decoded(at).as_bytes() {
            [.., b'\r', b'\n'] => LineEnd::Crlf,
            [.., b'\n'] => LineEnd::Lf,
            [.., b'\r'] => LineEnd::Cr,
            _ => LineEnd::None,
        }
    }
}

/// Lines that have little in common get no marks: nearly all of them would be marked.
fn mark_words(old: &mut DiffLine, new: &mut DiffLine) {
    if old.text.len().max(new.text.len()) > MARKED_BYTES {
        return;
    }
    let (old_words, new_words) = (words(&old.text), words(&new.text));
    let diff = TextDiff::from_slices(&old_words, &new_words);
    let shared = diff.iter_all_changes().filter(|change| change.tag() == ChangeTag::Equal);
    let shared: usize = shared.map(|change| change.value().trim().len()).sum();
    let visible = |words: &[&str]| words.iter().map(|word| word.trim().len()).sum::<usize>();
    if shared * 2 < visible(&old_words).min(visible(&new_words)) {
        return;
    }
    let (mut at, mut marks) = ([0, 0], [Vec::new(), Vec::new()]);
    for change in diff.iter_all_changes() {
        let length = change.value().encode_utf16().count();
        if change.tag() == ChangeTag::Equal {
            at = at.map(|at| at + length);
            continue;
        }
        let side = usize::from(change.tag() == ChangeTag::Insert);
        match marks[side].last_mut() {
            Some((_, end)) if *end == at[side] => *end += length,
            _ => marks[side].push((at[side], at[side] + length)),
        }
        at[side] += length;
    }
    [old.marks, new.marks] = marks;
}

/// Runs of letters and digits, and each other character alone.
fn words(line: &str) -> Vec<&str> {
    let is_part = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let pieces = line.split_inclusive(|c| !is_part(c));
    let apart = pieces.flat_map(|piece| <[_; 2]>::from(piece.split_at(piece.trim_end_matches(|c| !is_part(c)).len())));
    apart.filter(|word| !word.is_empty()).collect()
}
