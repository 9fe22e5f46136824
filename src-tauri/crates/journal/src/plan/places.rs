//! Where a path is now, after the moves of the folders above it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use belay_base::Result;

use crate::state::rebased;
use crate::steps::Step;
use crate::store::Store;

/// Moves of folders into each other could else double the names of a path each time.
const MAX_NAMES: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub path: PathBuf,
    /// Where something else was moved over it, oldest first. It is in view again once all of that has moved away.
    covers: Vec<PathBuf>,
}

/// All recorded moves, oldest first: each an id, from where and to where.
pub(crate) struct Moves(Vec<(i64, PathBuf, PathBuf)>);

impl Place {
    pub fn new(path: &Path) -> Self {
        Self { path: path.into(), covers: Vec::new() }
    }

    pub fn is_covered(&self) -> bool {
        !self.covers.is_empty()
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
        let moves = store.moves()?.into_iter();
        Ok(Self(moves.filter_map(|step| Some((step.id, step.change.moved_from?, step.change.path))).collect()))
    }

    /// Of what was at `path` when the change `id` was made.
    pub fn place(&self, id: i64, path: &Path) -> Place {
        let mut place = Place::new(path);
        self.0.iter().filter(|(later, ..)| *later > id).for_each(|(_, from, to)| place.follow(from, to));
        place
    }

    /// The paths that a change names, as they were then and as they are now.
    pub fn names(&self, step: &Step) -> Vec<PathBuf> {
        let from = step.change.moved_from.iter().flat_map(|from| [from.clone(), self.by_its_folder(step.id, from)]);
        [self.place(step.id, &step.change.path).path, step.change.path.clone()].into_iter().chain(from).collect()
    }

    /// The same name in the same folder, wherever that has gone.
    pub fn by_its_folder(&self, id: i64, path: &Path) -> PathBuf {
        self.place(id, path.parent().unwrap_or(path)).path.join(path.file_name().unwrap_or_default())
    }

    /// The stored changes to what is at `place`, under all the names that it has had. Oldest first.
    pub fn steps_at(&self, store: &Store, place: &Place) -> Result<Vec<Step>> {
        self.steps_by_name(store, place, |found| found == place)
    }

    /// The same, for each place that `is_wanted` among those that have had these names.
    pub fn steps_by_name(&self, store: &Store, place: &Place, is_wanted: impl Fn(&Place) -> bool) -> Result<Vec<Step>> {
        let mut names = BTreeSet::from([place.path.clone()]);
        for (_, from, to) in self.0.iter().rev() {
            let earlier: Vec<_> = names.iter().filter_map(|name| rebased(name, to, from)).take(MAX_NAMES).collect();
            names.extend(earlier);
        }
        let mut steps = Vec::new();
        for name in names {
            steps.extend(store.steps_at(&name)?.into_iter().filter(|step| is_wanted(&self.place(step.id, &name))));
        }
        steps.sort_by_key(|step| step.id);
        Ok(steps)
    }
}
