//! The order of the writes: the moves first, and then each file where it has come to be.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use belay_workspace::FileSystemService;
use belay_workspace::tree::Node;

use super::Plan;
use super::future::Future;
use super::moves::Route;
use super::places::Place;
use crate::Reason;
use crate::state::State;

/// Plans are named by their indexes.
pub(crate) struct Sequence {
    pub writes: Vec<Write>,
    /// Where each plan's path will be.
    pub final_paths: Vec<PathBuf>,
    /// Those that can't go after all, each with what is in its way.
    blocked: Vec<(usize, PathBuf)>,
    /// Folders that stay, since they hold what no change has put there.
    pub not_empty: Vec<usize>,
}

pub(crate) struct Write {
    pub plan: usize,
    pub path: PathBuf,
    pub moved_from: Option<PathBuf>,
    /// False for a move that only steps aside.
    pub is_last: bool,
}

pub(super) fn mark_folders(plans: &mut [Plan]) {
    let mut holding = HashSet::new();
    for plan in plans.iter().filter(|plan| !plan.follows_contents) {
        let home = plan.back_to.as_ref().map(|home| home.folder.clone());
        for folder in [plan.track.place.parent(), home] {
            holding.extend(std::iter::successors(folder, Place::parent));
        }
    }
    for plan in plans.iter_mut().filter(|plan| plan.back_to.is_none() && plan.obstacle.is_none()) {
        let Some(target) = &plan.target else { continue };
        let sides = [&plan.track.now, &target.state];
        let comes_or_goes = sides.contains(&&State::Absent) && sides.iter().any(|side| side.is_folder());
        if comes_or_goes && holding.contains(&plan.track.place) {
            (plan.follows_contents, plan.doubt, plan.is_aside, plan.is_left) = (true, None, false, false);
        }
    }
}

pub(super) fn check_the_way(files: &FileSystemService, plans: &mut [Plan]) {
    for (at, in_the_way) in Sequence::of(files, plans).blocked {
        plans[at].block(Reason::Occupied, Some(&in_the_way));
    }
}

impl Sequence {
    pub fn of(files: &FileSystemService, plans: &[Plan]) -> Self {
        let mut route = Route::find(Future::new(files, plans), plans);
        let mut sequence = Self {
            writes: std::mem::take(&mut route.writes),
            final_paths: route.places.iter().map(|place| place.path.clone()).collect(),
            blocked: route.stuck().collect(),
            not_empty: Vec::new(),
        };
        // Without a move that is stuck, all else may come to be elsewhere.
        if sequence.blocked.is_empty() {
            sequence.add_the_rest(&route, plans);
        }
        sequence
    }

    fn add_the_rest(&mut self, route: &Route, plans: &[Plan]) {
        let path_of = |at: usize| route.places[at].path.as_path();
        let waiting = plans.iter().enumerate().filter(|(at, _)| !route.is_written[*at]);
        let waiting: Vec<_> = waiting.filter_map(|(at, plan)| Some((at, plan.result()?))).collect();
        let own = || waiting.iter().filter(|(at, _)| !plans[*at].follows_contents);
        let staying = own().filter(|(_, result)| **result != State::Absent).map(|(at, _)| *at);
        let filled = folders_above(staying.chain(route.staying()).map(path_of));
        let mut touched = folders_above(own().map(|(at, _)| path_of(*at)));
        touched.extend(route.left_folders.iter().flat_map(|folder| folder.path.ancestors()));
        let in_view = waiting.iter().filter(|(at, _)| !route.places[*at].is_covered());
        let results: HashMap<_, _> = in_view.map(|(at, result)| (path_of(*at), *result)).collect();
        let is_no_folder = |above: &Path| match results.get(above).copied().or_else(|| route.future.result(above)) {
            Some(result) => !result.is_folder() && *result != State::Absent,
            None => route.future.node(above).is_some_and(|node| !matches!(node, Node::Folder { .. })),
        };
        let mut no_folders: HashMap<&Path, bool> = HashMap::new();
        for (at, result) in waiting.iter().copied() {
            let (plan, path) = (&plans[at], path_of(at));
            let mut above = path.ancestors().skip(1).filter(|above| *above != Path::new(""));
            let in_the_way = above.find(|above| *no_folders.entry(above).or_insert_with(|| is_no_folder(above)));
            let loses_folder = plan.track.now.is_folder() && !result.is_folder();
            let is_needed = touched.contains(path) || (!loses_folder && filled.contains(path));
            if plan.follows_contents && !is_needed {
                continue;
            }
            if route.places[at].is_covered() || (in_the_way.is_some() && *result != State::Absent) {
                let in_the_way = in_the_way.or(route.places[at].cover()).unwrap_or(path);
                self.blocked.extend((!plan.follows_contents).then(|| (at, in_the_way.into())));
            } else if !loses_folder || (!filled.contains(path) && route.future.can_empty(path)) {
                self.writes.push(Write { plan: at, path: path.into(), moved_from: None, is_last: true });
            } else if *result == State::Absent {
                self.not_empty.push(at);
            } else {
                self.blocked.push((at, path.into()));
            }
        }
    }
}

fn folders_above<'p>(paths: impl Iterator<Item = &'p Path>) -> HashSet<&'p Path> {
    paths.flat_map(|path| path.ancestors().skip(1)).collect()
}
