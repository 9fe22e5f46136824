//! The three-way merge of two texts that come from one. Changes that touch each other clash, unless they are the same.

use std::collections::HashSet;
use std::ops::Range;

use crate::partial::{share_an_encoding, spliced};
use crate::{Replacement, encoding_of, is_text, replacements, split_lines};

const OURS: &str = "<<<<<<< the user's folder";
const BETWEEN: &str = "=======";
const THEIRS: &str = ">>>>>>> this worktree";

#[derive(Debug, PartialEq)]
pub enum TextMerge {
    Clean(Vec<u8>),
    /// With both sides of each clash, between markers.
    Marked(Vec<u8>),
    /// A version is no text, or the two would mix encodings.
    Impossible,
}

pub fn merge_texts(base: &[u8], ours: &[u8], theirs: &[u8]) -> TextMerge {
    let is_in_one_encoding = share_an_encoding(ours, theirs) && (base.is_empty() || share_an_encoding(base, ours));
    if !is_in_one_encoding || ![base, ours, theirs].into_iter().all(is_text) {
        return TextMerge::Impossible;
    }
    merge_lines(base, ours, theirs).unwrap_or(TextMerge::Impossible)
}

fn merge_lines(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<TextMerge> {
    let manner = Manner::of(theirs);
    let [base, ours, theirs] = [base, ours, theirs].map(split_lines);
    let (our_changes, their_changes) = (replacements(&base, &ours), replacements(&base, &theirs));
    let (mut merged, mut done, mut has_clash) = (Vec::new(), 0, false);
    for region in regions(&our_changes, &their_changes) {
        merged.extend(base.get(done..region.start)?.concat());
        done = region.end;
        let original = base.get(region.clone())?.concat();
        let our_text = spliced(&base, &ours, within(&our_changes, &region), region.clone())?.concat();
        let their_text = spliced(&base, &theirs, within(&their_changes, &region), region.clone())?.concat();
        if our_text == original || our_text == their_text {
            merged.extend(their_text);
        } else if their_text == original {
            merged.extend(our_text);
        } else {
            has_clash = true;
            manner.mark(&mut merged, &our_text, &their_text);
        }
    }
    merged.extend(base.get(done..)?.concat());
    Some(if has_clash { TextMerge::Marked(merged) } else { TextMerge::Clean(merged) })
}

/// The stretches of the base that either side has changed. Those that touch are one.
fn regions(ours: &[Replacement], theirs: &[Replacement]) -> Vec<Range<usize>> {
    let mut changed: Vec<_> = ours.iter().chain(theirs).map(|change| change.old.clone()).collect();
    changed.sort_by_key(|lines| lines.start);
    let mut joined: Vec<Range<usize>> = Vec::new();
    for lines in changed {
        match joined.last_mut() {
            Some(last) if lines.start <= last.end => last.end = last.end.max(lines.end),
            _ => joined.push(lines),
        }
    }
    joined
}

/// Those of the sorted `changes` that are in `region`, or touch it.
fn within<'a>(changes: &'a [Replacement], region: &Range<usize>) -> &'a [Replacement] {
    let first = changes.partition_point(|change| change.old.end < region.start);
    let end = changes.partition_point(|change| change.old.start <= region.end);
    changes.get(first..end).unwrap_or_default()
}

/// Whether a text still has a marker that [`merge_texts`] or git wrote.
pub fn has_clash_markers(text: &[u8]) -> bool {
    let manner = Manner::of(text);
    let markers = ["<<<<<<< ", THEIRS].map(|marker| manner.encode(marker));
    let starts = |line: &[u8], marker: &[u8]| line.strip_prefix(manner.bom).unwrap_or(line).starts_with(marker);
    split_lines(text).into_iter().any(|line| markers.iter().any(|marker| starts(line, marker)))
}

/// Whether `later` lacks one of the changes that lead from `old` to `new`, rather than having changed it further.
pub fn lacks_a_change(old: &[u8], new: &[u8], later: &[u8]) -> bool {
    misses_a_change([old, new, later], true)
}

/// Whether `later` has the very lines of `old` again where one of the changes to `new` was.
pub fn reverts_a_change(old: &[u8], new: &[u8], later: &[u8]) -> bool {
    misses_a_change([old, new, later], false)
}

/// With `counts_gone_lines`, a change is also missed if other lines stand in place of all that it brought.
fn misses_a_change(versions: [&[u8]; 3], counts_gone_lines: bool) -> bool {
    if !versions.into_iter().all(is_text) {
        return versions[0] != versions[1] && versions[2] == versions[0];
    }
    let [old, new, later] = versions.map(split_lines);
    let (old_lines, later_lines): (HashSet<_>, HashSet<_>) = (old.iter().collect(), later.iter().collect());
    let later_changes = replacements(&old, &later);
    replacements(&old, &new).iter().any(|change| {
        let brought: Vec<_> = new[change.new.clone()].iter().filter(|line| !old_lines.contains(line)).collect();
        let kept = brought.iter().filter(|line| later_lines.contains(*line)).count();
        let is_as_before = within(&later_changes, &change.old).is_empty();
        // Lines that are still there were only moved.
        if brought.is_empty() {
            is_as_before
        } else {
            kept < brought.len() && (is_as_before || (counts_gone_lines && kept == 0))
        }
    })
}

/// How a text is written, so that markers fit in.
struct Manner {
    bom: &'static [u8],
    /// For UTF-16: `LE` or `BE`.
    width: &'static str,
    line_end: &'static str,
}

impl Manner {
    fn of(text: &[u8]) -> Self {
        let boms: [&[u8]; 3] = [b"\xEF\xBB\xBF", b"\xFF\xFE", b"\xFE\xFF"];
        let bom = boms.into_iter().find(|bom| text.starts_with(bom)).unwrap_or_default();
        let width = encoding_of(text).strip_prefix("UTF-16").unwrap_or_default();
        let plain = Self { bom, width, line_end: "\n" };
        let first_line = split_lines(text).first().copied().unwrap_or_default();
        let line_end = ["\r\n", "\r"].into_iter().find(|end| first_line.ends_with(&plain.encode(end)));
        Self { line_end: line_end.unwrap_or("\n"), ..plain }
    }

    fn encode(&self, ascii: &str) -> Vec<u8> {
        match self.width {
            "LE" => ascii.bytes().flat_map(|byte| [byte, 0]).collect(),
            "BE" => ascii.bytes().flat_map(|byte| [0, byte]).collect(),
            _ => ascii.into(),
        }
    }

    fn mark(&self, merged: &mut Vec<u8>, ours: &[u8], theirs: &[u8]) {
        let is_at_the_start = merged.is_empty();
        if is_at_the_start {
            merged.extend(self.bom);
        }
        for (marker, side) in [(OURS, ours), (BETWEEN, theirs), (THEIRS, &[][..])] {
            merged.extend(self.encode(&format!("{marker}{}", self.line_end)));
            merged.extend(side.strip_prefix(self.bom).filter(|_| is_at_the_start).unwrap_or(side));
            if !["\n", "\r"].iter().any(|end| merged.ends_with(&self.encode(end))) {
                merged.extend(self.encode(self.line_end));
            }
        }
    }
}
