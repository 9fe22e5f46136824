//! Whether pieces can be turned off or on, given what else has happened to their lines.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use super::{Flips, Weave};

pub(crate) struct Verdict {
    /// Without those whose place already reads as it would after them.
    pub flips: Flips,
    /// Of those left out, the ones that a stored change has replaced. They stay away when that is taken back too.
    pub moot: Flips,
    /// Those among `flips` whose lines were changed since.
    pub blocked: BTreeSet<usize>,
    /// The pieces that did so, and those that changed such lines and then changed them back.
    pub(super) blocking: BTreeSet<usize>,
}

impl Verdict {
    /// What counts as taken back afterwards.
    pub fn to_mark(&self) -> Flips {
        self.flips.clone().into_iter().chain(self.moot.clone()).collect()
    }

    /// What to turn off or on for the result, if nothing is blocked.
    pub fn to_render(&self) -> Flips {
        self.blocking.iter().map(|piece| (*piece, usize::MAX)).chain(self.flips.clone()).collect()
    }
}

/// Pieces that overlap, and the positions that they cover together.
pub(super) struct Cluster {
    pub pieces: Vec<usize>,
    pub extent: Range<usize>,
}

pub(crate) fn judge(weave: &Weave, mut flips: Flips) -> Verdict {
    let extents = weave.fabric.extents();
    let pairs = collisions(weave, &flips, &extents);
    let mut blocked: BTreeSet<_> = pairs.iter().map(|(flipped, _)| *flipped).collect();
    let mut blocking: BTreeSet<_> = pairs.iter().map(|(_, other)| *other).collect();
    let mut moot = Flips::new();
    if !pairs.is_empty() {
        let only_flipped = weave.is_on_after(flips.keys().copied());
        let rest_done = weave.is_on_after(flips.keys().copied().filter(|piece| !blocked.contains(piece)));
        let all_done = weave.is_on_after(flips.keys().chain(&blocking).copied());
        let unblocked = weave.is_on_after(blocking.iter().copied());
        let unblocked_flips = flips.keys().filter(|piece| !blocked.contains(piece));
        let rest_unblocked = weave.is_on_after(unblocked_flips.chain(&blocking).copied());
        // A change may also be out of sight only because a later one, which goes too, has removed its lines.
        let was_changed_back = |extent: &Range<usize>| {
            weave.fabric.reads_alike(extent, &weave.fabric.is_on, &unblocked)
                && weave.fabric.reads_alike(extent, &rest_done, &rest_unblocked)
        };
        for Cluster { pieces, extent } in clusters(flips.keys().chain(&blocking).copied(), &extents) {
            let others =
                || pieces.iter().filter(|piece| blocking.contains(piece)).map(|piece| &weave.fabric.pieces[*piece]);
            if weave.fabric.reads_alike(&extent, &rest_done, &all_done) && !others().any(|other| other.is_move) {
                let is_moot = !others().any(|other| other.is_outside)
                    && weave.fabric.reads_alike(&extent, &rest_done, &only_flipped);
                for piece in pieces {
                    blocking.remove(&piece);
                    if blocked.remove(&piece) {
                        moot.extend(flips.remove_entry(&piece).filter(|_| is_moot));
                    }
                }
            } else if was_changed_back(&extent) {
                for piece in pieces {
                    blocked.remove(&piece);
                    // What has been taken back stays so.
                    if !weave.fabric.is_on[piece] {
                        blocking.remove(&piece);
                    }
                }
            }
        }
    }
    Verdict { flips, moot, blocked, blocking }
}

/// Of `flips`, those that are not kept and that no kept line rests on. Tells whether some had to stay for that.
pub(crate) fn reverting_unkept(weave: &Weave, flips: &Flips) -> (Flips, bool) {
    let mut unkept = unkept(weave, flips);
    let count = unkept.len();
    let extents = weave.fabric.extents();
    loop {
        let mut pairs = collisions(weave, &unkept, &extents);
        pairs.retain(|(_, other)| flips.contains_key(other));
        if pairs.is_empty() {
            let some_stay = unkept.len() < count;
            return (unkept, some_stay);
        }
        for (flipped, _) in pairs {
            unkept.remove(&flipped);
        }
    }
}

/// A piece also counts as kept once kept lines have replaced all that it wrote.
pub(super) fn unkept(weave: &Weave, flips: &Flips) -> Flips {
    let mut unkept = flips.clone();
    unkept.retain(|piece, _| !weave.kept.contains(piece));
    let (extents, has_shown_line) = (weave.fabric.extents(), weave.fabric.has_shown_line());
    loop {
        let mut pairs = collisions(weave, &unkept, &extents);
        pairs.retain(|(flipped, other)| flips.contains_key(other) && !has_shown_line[*flipped]);
        if pairs.is_empty() {
            return unkept;
        }
        for (flipped, _) in pairs {
            unkept.remove(&flipped);
        }
    }
}

/// In the order of their lines. A piece with no lines is in none.
pub(super) fn clusters(pieces: impl Iterator<Item = usize>, extents: &[Range<usize>]) -> Vec<Cluster> {
    let mut clusters: Vec<Cluster> = Vec::new();
    for piece in in_order(pieces, extents) {
        let extent = extents[piece].clone();
        match clusters.last_mut().filter(|last| extent.start < last.extent.end) {
            Some(last) => {
                last.pieces.push(piece);
                last.extent.end = last.extent.end.max(extent.end);
            }
            None => clusters.push(Cluster { pieces: vec![piece], extent }),
        }
    }
    clusters
}

/// Each flipped piece with each other one that shares its place and has changed since.
fn collisions(weave: &Weave, flips: &Flips, extents: &[Range<usize>]) -> HashSet<(usize, usize)> {
    let run_of = |piece: usize| weave.fabric.pieces[piece].run;
    let collides = |(flipped, other): &(usize, usize)| {
        let since = flips.get(flipped).filter(|_| !flips.contains_key(other) && run_of(*flipped) != run_of(*other));
        since.is_some_and(|since| weave.has_changed_since(*other, *since))
    };
    let mut pairs = HashSet::new();
    let mut open: Vec<usize> = Vec::new();
    for piece in in_order(0..extents.len(), extents) {
        open.retain(|earlier| extents[*earlier].end > extents[piece].start);
        pairs.extend(open.iter().flat_map(|earlier| [(*earlier, piece), (piece, *earlier)]).filter(collides));
        open.push(piece);
    }
    pairs
}

fn in_order(pieces: impl Iterator<Item = usize>, extents: &[Range<usize>]) -> Vec<usize> {
    let mut pieces: Vec<_> = pieces.filter(|piece| !extents[*piece].is_empty()).collect();
    pieces.sort_by_key(|piece| (extents[*piece].start, *piece));
    pieces
}
