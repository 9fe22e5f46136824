//! Pieces as the user reviews them: those that lie close together are one hunk.

use std::collections::BTreeSet;
use std::ops::Range;

use belay_workspace::{FileDiff, LineDiff, content_hash};
use similar::DiffOp;

use super::collisions::{Cluster, Verdict, clusters, unkept};
use super::fabric::Line;
use super::version::Role;
use super::{Flips, Stretch, Weave, compare, judge};
use crate::store::json;

const CONTEXT_LINES: usize = 3;

pub(crate) struct Hunks<'a> {
    weave: &'a Weave,
    pub list: Vec<Hunk>,
    /// Which pieces are on, for the old side and for the new.
    sides: [Vec<bool>; 2],
}

pub(crate) struct Hunk {
    pub id: String,
    pub is_kept: bool,
    /// What reverting it turns off: unless all is kept, what is not.
    pub flips: Flips,
    extent: Range<usize>,
}

impl<'a> Hunks<'a> {
    /// Of what `flips` would take back. Later changes to the same lines are left out of both sides.
    pub fn new(weave: &'a Weave, flips: Flips) -> Self {
        let verdict = judge(weave, flips);
        let Verdict { flips: unkept, blocked: under_kept_lines, .. } = judge(weave, unkept(weave, &verdict.flips));
        let extents = weave.fabric.extents();
        let (mut shown, mut later) = (Vec::new(), Vec::new());
        for cluster in clusters(verdict.flips.keys().chain(&verdict.blocking).copied(), &extents) {
            let last_run = cluster.pieces.iter().filter_map(|piece| verdict.flips.get(piece)).max().copied();
            let is_later =
                |piece: &&usize| Some(weave.fabric.pieces[**piece].run) > last_run || !weave.fabric.is_on[**piece];
            later.extend(cluster.pieces.iter().filter(|piece| verdict.blocking.contains(piece)).filter(is_later));
            let new: Vec<_> = cluster.pieces.iter().copied().filter(|piece| unkept.contains_key(piece)).collect();
            // What came after the user's last look is shown against what they kept then.
            if new.is_empty() || new.iter().any(|piece| under_kept_lines.contains(piece)) {
                shown.push(cluster);
            } else {
                shown.extend(clusters(new.into_iter(), &extents));
            }
        }
        let pieces = shown.iter().flat_map(|cluster| &cluster.pieces);
        let sides = [weave.is_on_after(pieces.copied()), weave.is_on_after(later)];
        shown.retain(|cluster| !weave.fabric.reads_alike(&cluster.extent, &sides[0], &sides[1]));

        let mut hunks = Self { weave, list: Vec::new(), sides };
        for Cluster { pieces, extent } in shown {
            let among = |flips: &Flips| -> Flips {
                pieces.iter().filter_map(|piece| Some((*piece, *flips.get(piece)?))).collect()
            };
            let is_kept = among(&unkept).is_empty();
            hunks.add(among(if is_kept { &verdict.flips } else { &unkept }), is_kept, extent);
        }
        for hunk in &mut hunks.list {
            let name = content_hash(json(&weave.parts(hunk.flips.keys().copied())).as_bytes());
            hunk.id = belay_base::text::head(&name, 16).into();
        }
        hunks
    }

    /// The old side and the new: a text, or a link's target.
    pub fn texts(&self) -> [Option<Vec<u8>>; 2] {
        self.sides.each_ref().map(|is_on| {
            let lines: Vec<_> = self.weave.fabric.shown(self.weave.fabric.all(), is_on).collect();
            let readable = lines.iter().filter(|line| is_readable(line)).map(|line| &*line.bytes);
            (!lines.is_empty()).then(|| readable.collect::<Vec<_>>().concat())
        })
    }

    /// None unless the lines of both sides are known.
    pub fn show(&self, path: &str) -> Option<FileDiff> {
        let fabric = &self.weave.fabric;
        let is_whole = |is_on: &Vec<bool>| fabric.shown(fabric.all(), is_on).any(|line| line.role == Role::Whole);
        if self.sides.iter().any(is_whole) {
            return None;
        }
        let lines = self.sides.each_ref().map(|is_on| {
            fabric
                .shown(fabric.all(), is_on)
                .filter(|line| is_readable(line))
                .map(|line| &*line.bytes)
                .collect::<Vec<_>>()
        });
        let numbers = self.numbers();
        let ranges = |hunk: &Hunk| numbers.each_ref().map(|side| side[hunk.extent.start]..side[hunk.extent.end]);
        let mut groups = Vec::new();
        for (at, hunk) in self.list.iter().enumerate() {
            let from = at.checked_sub(1).map_or(0, |previous| ranges(&self.list[previous])[1].end);
            let to = self.list.get(at + 1).map_or(lines[1].len(), |next| ranges(next)[1].start);
            groups.push((hunk.id.clone(), ops(&lines, ranges(hunk), from..to)));
        }
        let [old, new] = self.texts();
        Some(LineDiff::of_hunks(old.as_deref(), new.as_deref(), lines, groups).show(path, |_| true))
    }

    /// The pieces that concern these lines of the old side, or of the new.
    pub fn pieces_at(&self, changed: &[[Range<usize>; 2]]) -> BTreeSet<usize> {
        let (numbers, extents) = (self.numbers(), self.weave.fabric.extents());
        let is_among = |piece: &usize| {
            let lines = numbers.each_ref().map(|side| side[extents[*piece].start]..side[extents[*piece].end]);
            changed.iter().any(|ranges| ranges.iter().zip(&lines).any(|(one, other)| super::overlap(one, other)))
        };
        self.list.iter().flat_map(|hunk| hunk.flips.keys().copied()).filter(is_among).collect()
    }

    fn add(&mut self, flips: Flips, is_kept: bool, extent: Range<usize>) {
        let is_near = |last: &Hunk| {
            let between = self.weave.fabric.shown(last.extent.end..extent.start, &self.sides[1]);
            last.is_kept == is_kept && between.count() <= 2 * CONTEXT_LINES
        };
        match (self.list.last().is_some_and(is_near), self.list.last_mut()) {
            (true, Some(last)) => {
                last.flips.extend(flips);
                last.extent.end = extent.end;
            }
            _ => self.list.push(Hunk { id: String::new(), is_kept, flips, extent }),
        }
    }

    /// For each side: how many of its lines come before each position.
    fn numbers(&self) -> [Vec<usize>; 2] {
        self.sides.each_ref().map(|is_on| {
            let mut numbers = vec![0];
            for position in self.weave.fabric.all() {
                let line = self.weave.fabric.line(position);
                numbers.push(numbers[position] + usize::from(is_readable(line) && line.is_shown(is_on)));
            }
            numbers
        })
    }
}

fn is_readable(line: &Line) -> bool {
    matches!(line.role, Role::Text | Role::Link)
}

/// The diff of two ranges, with context from the lines `free` of the new side.
fn ops([old_lines, new_lines]: &[Vec<&[u8]>; 2], [old, new]: [Range<usize>; 2], free: Range<usize>) -> Vec<DiffOp> {
    let mut changed = compare(&old_lines[old.clone()], &new_lines[new.clone()]);
    changed.retain(|stretch| !stretch.is_equal);
    let mut ops = Vec::new();
    let mut done: Option<(usize, usize)> = None;
    for Stretch { old: removed, new: added, .. } in changed {
        let (old_index, new_index) = (old.start + removed.start, new.start + added.start);
        let len = done.map_or((new_index - free.start).min(old_index).min(CONTEXT_LINES), |(_, done)| new_index - done);
        ops.push(DiffOp::Equal { old_index: old_index - len, new_index: new_index - len, len });
        ops.push(DiffOp::Replace { old_index, old_len: removed.len(), new_index, new_len: added.len() });
        done = Some((old_index + removed.len(), new_index + added.len()));
    }
    if let Some((old_index, new_index)) = done {
        ops.push(DiffOp::Equal { old_index, new_index, len: (free.end - new_index).min(CONTEXT_LINES) });
    }
    ops
}
