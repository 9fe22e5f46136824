//! Where a path is now, after the moves of the folders above it.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use belay_base::Result;

use crate::state::{State, rebased};
use crate::steps::Step;
use crate::store::Store;

/// Moves of folders into each other could else double the names of a path each time.
const MAX_NAMES: usize = 100;
/// File times move in steps.
const FILE_CLOCK_LAG_MS: i64 = 4;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Place {
    pub path: PathBuf,
    /// Where something else was moved over it, oldest first. It is in view again once all of that has moved away.
    covers: Vec<PathBuf>,
}

/// All recorded moves, oldest first.
pub(crate) struct Moves(Vec<Move>);

struct Move {
    id: i64,
    from: PathBuf,
    to: PathBuf,
    /// If the user moved it: when the folder was made.
    born_at: Option<i64>,
    /// It is part of a round trip, such as an undo and its redo, which began with this move.
    round_trip: Option<i64>,
}

/// Where something waits while others move. It is in the workspace's own folder.
pub(crate) fn parking_place(is_taken: impl Fn(&Path) -> bool) -> PathBuf {
    (1..).map(|number| PathBuf::from(format!("belay-moving-{number}"))).find(|path| !is_taken(path)).unwrap_or_default()
}

impl Place {
    pub fn new(path: &Path) -> Self {
        Self { path: path.into(), covers: Vec::new() }
    }

    pub fn is_covered(&self) -> bool {
        !self.covers.is_empty()
    }

    pub fn parent(&self) -> Option<Self> {
        let path = self.path.parent()?;
        Some(Self {
            path: path.into(),
            covers: self.covers.iter().filter(|cover| path.starts_with(cover)).cloned().collect(),
        })
    }

    pub fn cover(&self) -> Option<&Path> {
        self.covers.last().map(PathBuf::as_path)
    }

    pub fn follow(&mut self, from: &Path, to: &Path) {
        if self.covers.pop_if(|cover| cover == from).is_some() {
            return;
        }
        let moved =
            rebased(&self.path, from, to).filter(|_| self.covers.last().is_none_or(|cover| cover.starts_with(from)));
        if let Some(path) = moved {
            self.path = path;
            for cover in &mut self.covers {
                *cover = rebased(cover, from, to).unwrap_or(cover.clone());
            }
        } else if self.path.starts_with(to) && self.covers.last().is_none_or(|cover| cover.starts_with(to)) {
            self.covers.push(to.into());
        }
    }
}

impl Moves {
    pub fn load(store: &Store) -> Result<Self> {
        let steps = store.moves()?;
        let round_trips = round_trips(&steps);
        let known = |step: Step| {
            let born_at = step.change.before_at.filter(|_| step.is_users());
            let round_trip = round_trips.get(&step.action).copied();
            Some(Move { id: step.id, from: step.change.moved_from?, to: step.change.path, born_at, round_trip })
        };
        Ok(Self(steps.into_iter().filter_map(known).collect()))
    }

    /// Of what was at `path` when the change `id` was made.
    pub fn place(&self, id: i64, path: &Path) -> Place {
        self.follow(id, path, |_| true)
    }

    /// What was there before a change does not go along with a newer folder that the user moves out of its way.
    pub fn place_of(&self, step: &Step) -> Place {
        let is_older = step.change.before != State::Absent && step.change.moved_from.is_none();
        self.follow(step.id, &step.change.path, |later| {
            let is_newer = later.born_at.is_some_and(|born| born + FILE_CLOCK_LAG_MS > step.at);
            let was_removed = step.change.after == State::Absent || step.change.path == later.from;
            !(is_older && is_newer && was_removed && step.change.path.starts_with(&later.from))
        })
    }

    /// The paths that a change names, as they were then and as they are now.
    pub fn names(&self, step: &Step) -> Vec<PathBuf> {
        [self.place_of(step).path, step.change.path.clone()].into_iter().chain(step.change.moved_from.clone()).collect()
    }

    fn follow(&self, id: i64, path: &Path, counts: impl Fn(&Move) -> bool) -> Place {
        let mut place = Place::new(path);
        // What was deleted has not come along on a round trip, so one that began later is left out as a whole.
        let is_later = |other: &Move| other.id > id && other.round_trip.is_none_or(|start| start <= id);
        for later in self.0.iter().filter(|later| is_later(later) && counts(later)) {
            place.follow(&later.from, &later.to);
        }
        place
    }

    /// The stored changes to what is at `place`, under all the names that it has had. Oldest first.
    pub fn steps_at(&self, store: &Store, place: &Place) -> Result<Vec<Step>> {
        self.steps_by_name(store, place, |found| found == place)
    }

    /// The same, for each place that `is_wanted` among those that have had these names.
    pub fn steps_by_name(&self, store: &Store, place: &Place, is_wanted: impl Fn(&Place) -> bool) -> Result<Vec<Step>> {
        let mut names = BTreeSet::from([place.path.clone()]);
        for Move { from, to, .. } in self.0.iter().rev() {
            let earlier: Vec<_> = names.iter().filter_map(|name| rebased(name, to, from)).take(MAX_NAMES).collect();
            names.extend(earlier);
        }
        let mut steps = Vec::new();
        for name in names {
            steps.extend(store.steps_at(&name)?.into_iter().filter(|step| is_wanted(&self.place_of(step))));
        }
        steps.sort_by_key(|step| step.id);
        Ok(steps)
    }
}

/// The actions whose moves the next one to move anything took back exactly, and those next ones. Each with the first move.
fn round_trips(moves: &[Step]) -> HashMap<i64, i64> {
    let mut found = HashMap::new();
    let mut later: Vec<&[Step]> = Vec::new();
    for there in moves.chunk_by(|one, next| one.action == next.action).rev() {
        let takes_it_back = |back: &mut &[Step]| {
            let taken: BTreeSet<_> = back.iter().flat_map(|step| &step.change.takes_back.whole).collect();
            there.iter().map(|step| &step.id).eq(taken)
        };
        match later.pop_if(takes_it_back) {
            Some(back) => found.extend([there[0].action, back[0].action].map(|action| (action, there[0].id))),
            None => later.push(there),
        }
    }
    found
}
