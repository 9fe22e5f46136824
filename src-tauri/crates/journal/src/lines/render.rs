//! The file that some pieces give, if that is a sound one.

use std::collections::{BTreeMap, HashSet};

use belay_base::Result;
use belay_workspace::{content_hash, encoding_of, split_lines};

use super::fabric::Line;
use super::version::Role;
use super::weave::Load;
use super::{Flips, Weave};
use crate::Reason;
use crate::state::{Inode, State};

const BYTE_ORDER_MARKS: [&[u8]; 3] = [b"\xEF\xBB\xBF", b"\xFF\xFE", b"\xFE\xFF"];

pub(crate) enum Rendered {
    /// With the content, if no stored version has it.
    Sound(State, Option<Vec<u8>>),
    Unsound(Reason),
}

pub(crate) fn render(weave: &Weave, flips: &Flips, load: Load) -> Result<Rendered> {
    let is_on = weave.is_on_after(flips.keys().copied());
    let lines: Vec<_> = weave.fabric.shown(weave.fabric.all(), &is_on).collect();
    let Some((head, text)) = lines.split_first() else { return Ok(Rendered::Sound(State::Absent, None)) };
    let has_one_head = head.role != Role::Text && text.iter().all(|line| line.role == Role::Text);
    if !has_one_head || (head.role != Role::Head && !text.is_empty()) {
        return Ok(Rendered::Unsound(Reason::ChangedSince));
    }
    let state = &weave.versions[head.version];
    let state = state.with_mode(weave.modes_after(flips)[usize::from(state.is_folder())]);
    let (Role::Head, Some(mode)) = (head.role, state.mode()) else { return Ok(Rendered::Sound(state, None)) };

    let bytes = text.iter().map(|line| &*line.bytes).collect::<Vec<_>>().concat();
    let hash = content_hash(&bytes);
    let is_known = weave.versions.iter().any(|version| version.hash() == Some(&hash));
    if !is_known && (mixes_encodings(weave, text, load)? || mixes_line_ends(weave, text)) {
        return Ok(Rendered::Unsound(Reason::MixedEncodings));
    }
    if !is_known && !holds_together(text, &bytes) {
        return Ok(Rendered::Unsound(Reason::ChangedSince));
    }
    let first_taken_back = flips.keys().map(|piece| weave.fabric.pieces[*piece].run).min().unwrap_or_default();
    let inode = Inode(weave.versions[first_taken_back].inode().unwrap_or_default());
    Ok(Rendered::Sound(State::File { hash, mode, inode }, (!is_known).then_some(bytes)))
}

/// A line without an end can't be followed by another, and a byte order mark can't move down.
fn holds_together(text: &[&Line], bytes: &[u8]) -> bool {
    let has_mark = |line: &Line| line.number == 1 && BYTE_ORDER_MARKS.iter().any(|mark| line.bytes.starts_with(mark));
    let stays_apart = split_lines(bytes).into_iter().eq(text.iter().map(|line| &*line.bytes));
    stays_apart && !text.iter().skip(1).any(|line| has_mark(line))
}

/// As the undo of a conversion would, with a line that was added after it.
fn mixes_line_ends(weave: &Weave, text: &[&Line]) -> bool {
    let versions_with = |lines: &[&Line], has_return: bool| -> HashSet<usize> {
        let ended = lines.iter().filter(|line| line.bytes.ends_with(b"\n"));
        ended.filter(|line| line.bytes.ends_with(b"\r\n") == has_return).map(|line| line.version).collect()
    };
    let now: Vec<_> = weave.fabric.shown(weave.fabric.all(), &weave.fabric.is_on).collect();
    let is_mixed_now = !versions_with(&now, true).is_empty() && !versions_with(&now, false).is_empty();
    let (with_return, without) = (versions_with(text, true), versions_with(text, false));
    let has_new_lines = text.iter().any(|line| !line.is_original && line.version + 1 == weave.versions.len());
    !is_mixed_now
        && has_new_lines
        && !with_return.is_empty()
        && !without.is_empty()
        && with_return.is_disjoint(&without)
}

/// A guess from few characters is often wrong, so versions that share a line beyond ASCII count as alike.
fn mixes_encodings(weave: &Weave, text: &[&Line], load: Load) -> Result<bool> {
    let mut goes_beyond_ascii = BTreeMap::new();
    for line in text {
        *goes_beyond_ascii.entry(line.version).or_insert(false) |= !line.bytes.is_ascii();
    }
    let mut sources = Vec::new();
    for (version, beyond_ascii) in goes_beyond_ascii {
        let bytes = load(&weave.versions[version])?.unwrap_or_default();
        let telling = split_lines(&bytes).into_iter().filter(|line| !line.is_ascii());
        sources.push((encoding_of(&bytes), beyond_ascii, telling.map(blake3::hash).collect::<HashSet<_>>()));
    }
    for (at, (encoding, beyond_ascii, lines)) in sources.iter().enumerate() {
        for (other, other_beyond_ascii, other_lines) in &sources[at + 1..] {
            let is_wide = encoding.starts_with("UTF-16") || other.starts_with("UTF-16");
            let matters = is_wide || (*beyond_ascii && *other_beyond_ascii && lines.is_disjoint(other_lines));
            if encoding != other && matters {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
