//! Replaying a file's stored changes, and naming its pieces by marks that can be stored.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use belay_base::Result;

use super::fabric::Fabric;
use super::overlap;
use super::runs::{ends, runs};
use super::version::Version;
use crate::state::{Marks, Part, State};
use crate::steps::Step;
use crate::store::Kind;

/// Gives a file's content, if that is at hand.
pub(crate) type Load<'a> = &'a dyn Fn(&State) -> Result<Option<Vec<u8>>>;

/// Pieces to turn off or on, each with the run that is taken back by that.
pub(crate) type Flips = BTreeMap<usize, usize>;

pub(crate) struct Weave {
    pub(super) fabric: Fabric,
    pub(super) versions: Vec<State>,
    runs: Vec<Run>,
    /// The runs that turned each piece off or on.
    flipped_by: HashMap<usize, Vec<usize>>,
    mode_changes: BTreeMap<usize, ModeChange>,
    /// The last that was known of a file here, and of a folder.
    modes: [Option<u32>; 2],
    pub(super) kept: HashSet<usize>,
}

/// Changes that count as one. With no ids, it is what happened between the stored ones.
#[derive(Default)]
struct Run {
    ids: Vec<i64>,
    pieces: Range<usize>,
    /// What an undo or redo turned off or on, and to what.
    flipped: Vec<(usize, bool)>,
}

struct ModeChange {
    is_folder: bool,
    from: u32,
    to: u32,
}

impl Weave {
    /// `steps` are all stored changes to a file from some point on, other than the user's own.
    pub fn replay(steps: &[Step], kept: &Marks, now: &State, load: Load) -> Result<Self> {
        let first = steps.first().map_or(now, |step| &step.change.before);
        let mut weave = Self {
            fabric: Fabric::new(&Version::new(first, load(first)?).tokens()),
            versions: vec![first.clone()],
            runs: Vec::new(),
            flipped_by: HashMap::new(),
            mode_changes: BTreeMap::new(),
            modes: [None, None],
            kept: HashSet::new(),
        };
        weave.modes[usize::from(first.is_folder())] = first.mode();
        for run in runs(steps, kept) {
            let (before, after) = ends(run);
            weave.catch_up(before, load)?;
            let flips = match run[0].kind {
                Kind::Restore => weave.undeleting(after),
                _ => weave.taking_back(&run[0].change.takes_back),
            };
            weave.add_run(run.iter().map(|step| step.id).collect(), &flips, &Version::new(after, load(after)?));
        }
        weave.catch_up(now, load)?;
        weave.kept = weave.pieces_in(kept).into_iter().collect();
        Ok(weave)
    }

    /// What it takes to take `marks` back now.
    pub fn taking_back(&self, marks: &Marks) -> Flips {
        let is_on = &self.fabric.is_on;
        let own = self.pieces_in(marks).into_iter().filter(|piece| is_on[*piece]);
        let mut flips: Flips = own.map(|piece| (piece, self.fabric.pieces[piece].run)).collect();
        for (index, run) in self.runs_among(&marks.whole) {
            flips.extend(
                run.flipped.iter().filter(|(piece, to)| is_on[*piece] == *to).map(|(piece, _)| (*piece, index)),
            );
        }
        flips
    }

    /// `flips`, and all that was changed after the first of them, by anyone.
    pub fn with_all_later(&self, flips: &Flips) -> Flips {
        let first = flips.values().min().copied().unwrap_or(usize::MAX);
        let pieces = self.fabric.pieces.iter().enumerate();
        let later = pieces.filter(|(index, piece)| piece.run > first && self.fabric.is_on[*index]);
        later.map(|(index, piece)| (index, piece.run)).chain(flips.clone()).collect()
    }

    /// Names `flips` for storing. Of the changes `among`, those are named whole of which nothing else is left.
    pub fn marks(&self, flips: &Flips, among: &[i64]) -> Marks {
        let mut marks = Marks::default();
        for (_, run) in self.runs_among(among) {
            let on = run.pieces.clone().filter(|piece| self.fabric.is_on[*piece]);
            let (going, staying): (Vec<_>, Vec<_>) = on.partition(|piece| flips.contains_key(piece));
            if staying.is_empty() || !run.flipped.is_empty() {
                marks.whole.extend(&run.ids);
            } else {
                marks.parts.extend(self.parts(going));
            }
        }
        marks
    }

    pub fn parts(&self, pieces: impl IntoIterator<Item = usize>) -> Vec<Part> {
        let part = |piece: usize| {
            let piece = &self.fabric.pieces[piece];
            let ids = &self.runs[piece.run].ids;
            Some(Part { first: *ids.first()?, last: *ids.last()?, old: piece.old.clone(), new: piece.new.clone() })
        };
        pieces.into_iter().filter_map(part).collect()
    }

    pub(super) fn is_on_after(&self, flips: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut is_on = self.fabric.is_on.clone();
        flips.into_iter().for_each(|piece| is_on[piece] = !self.fabric.is_on[piece]);
        is_on
    }

    /// Whether the piece was made, or turned off or on, since `run`.
    pub(super) fn has_changed_since(&self, piece: usize, run: usize) -> bool {
        let flips = self.flipped_by.get(&piece).into_iter().flatten().filter(|by| **by <= run).count();
        let was_on = self.fabric.pieces[piece].run <= run && flips % 2 == 0;
        was_on != self.fabric.is_on[piece]
    }

    pub(super) fn is_of_mode(&self, piece: usize) -> bool {
        self.mode_changes.contains_key(&piece)
    }

    /// A mode that someone has set since stays.
    pub(super) fn modes_after(&self, flips: &Flips) -> [Option<u32>; 2] {
        let changes = self.mode_changes.iter().filter(|(piece, _)| flips.contains_key(piece));
        let (going, coming): (Vec<_>, Vec<_>) = changes.partition(|(piece, _)| self.fabric.is_on[**piece]);
        let backwards = going.iter().rev().map(|(_, change)| (change.is_folder, change.to, change.from));
        let forwards = coming.iter().map(|(_, change)| (change.is_folder, change.from, change.to));
        let mut modes = self.modes;
        for (is_folder, from, to) in backwards.chain(forwards) {
            let mode = &mut modes[usize::from(is_folder)];
            if *mode == Some(from) {
                *mode = Some(to);
            }
        }
        modes
    }

    fn catch_up(&mut self, state: &State, load: Load) -> Result<()> {
        if self.versions.last() != Some(state) {
            self.add_run(Vec::new(), &self.undeleting(state), &Version::new(state, load(state)?));
        }
        Ok(())
    }

    /// Putting a deleted file back as it was takes back the deletion, and leaves the changes before it as they were.
    fn undeleting(&self, state: &State) -> Flips {
        match (self.versions.as_slice(), self.runs.last()) {
            ([.., before, State::Absent], Some(run)) if before.has_content_of(state) && run.flipped.is_empty() => {
                run.pieces.clone().map(|piece| (piece, self.runs.len() - 1)).collect()
            }
            _ => Flips::new(),
        }
    }

    /// What `flips` do not explain of `result`, as after an overwrite, becomes the run's own pieces.
    fn add_run(&mut self, ids: Vec<i64>, flips: &Flips, result: &Version) {
        let (index, start, is_outside) = (self.runs.len(), self.fabric.pieces.len(), ids.is_empty());
        self.modes = self.modes_after(flips);
        self.fabric.is_on = self.is_on_after(flips.keys().copied());
        let flipped = flips.keys().map(|piece| (*piece, self.fabric.is_on[*piece])).collect();
        flips.keys().for_each(|piece| self.flipped_by.entry(*piece).or_default().push(index));
        self.fabric.become_like(&result.tokens(), self.versions.len(), index, is_outside);
        let is_folder = result.state.is_folder();
        if let Some(to) = result.state.mode()
            && let Some(from) = self.modes[usize::from(is_folder)].replace(to).filter(|from| *from != to)
        {
            let piece = self.fabric.add_piece(index, 0..0, 0..0, is_outside);
            self.mode_changes.insert(piece, ModeChange { is_folder, from, to });
        }
        self.versions.push(result.state.clone());
        self.runs.push(Run { ids, pieces: start..self.fabric.pieces.len(), flipped });
    }

    fn runs_among(&self, ids: &[i64]) -> impl Iterator<Item = (usize, &Run)> {
        let ids: HashSet<_> = ids.iter().copied().collect();
        self.runs.iter().enumerate().filter(move |(_, run)| run.ids.iter().any(|id| ids.contains(id)))
    }

    fn pieces_in(&self, marks: &Marks) -> Vec<usize> {
        let mut found: Vec<_> = self.runs_among(&marks.whole).flat_map(|(_, run)| run.pieces.clone()).collect();
        for parts in marks.parts.chunk_by(|one, next| one.last == next.last) {
            let pieces = self.runs_among(&[parts[0].last]).flat_map(|(_, run)| run.pieces.clone()).collect::<Vec<_>>();
            found.extend(pieces.into_iter().filter(|piece| parts.iter().any(|part| self.is_named(*piece, part))));
        }
        found
    }

    /// By overlap, so that a mark outlives a change in how two versions are compared.
    fn is_named(&self, piece: usize, part: &Part) -> bool {
        let is_mode = part.old.is_empty() && part.new.is_empty();
        if is_mode || self.is_of_mode(piece) {
            return is_mode && self.is_of_mode(piece);
        }
        let (old, new) = (&self.fabric.pieces[piece].old, &self.fabric.pieces[piece].new);
        // Once a copy is pruned, all of the change is one piece.
        let is_all = old.start == 0 && new.start == 0;
        is_all || overlap(old, &part.old) || overlap(new, &part.new)
    }
}
