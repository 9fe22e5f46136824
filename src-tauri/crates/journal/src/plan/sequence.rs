//! The order of the writes. Moves are taken back newest first, each once its way is clear, and all else follows.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use belay_base::Result;
use belay_workspace::FileSystemService;
use belay_workspace::tree::Node;

use super::places::{Moves, Place};
use super::{Plan, Request, Scope, Target, Track};
use crate::Reason;
use crate::journal::Session;
use crate::state::{State, rebased};
use crate::steps::Step;

/// The plans that go, by their indexes, each with the path at which it is carried out.
pub(crate) struct Sequence {
    pub writes: Vec<Write>,
    /// Those that can't go after all, each with what is in its way.
    blocked: Vec<(usize, PathBuf)>,
    /// Folders that stay, since they hold what no change has put there.
    pub not_empty: Vec<usize>,
}

pub(crate) struct Write {
    pub plan: usize,
    pub path: PathBuf,
    pub moved_from: Option<PathBuf>,
}

/// The workspace as it will be after some moves.
struct Future<'a> {
    files: &'a FileSystemService,
    moves: Vec<(PathBuf, PathBuf)>,
    /// By the paths that they have now.
    results: HashMap<&'a Path, &'a State>,
}

pub(super) fn plan_moves(session: &Session, request: &Request, moves: &Moves) -> Result<Vec<Plan>> {
    let places: Vec<_> = request.steps.iter().map(|step| (step, moves.place(step.id, &step.change.path))).collect();
    let mut plans = Vec::new();
    for (step, place) in &places {
        let Some(from) = &step.change.moved_from else { continue };
        let back_to = moves.by_its_folder(step.id, from);
        let now = if place.is_covered() { State::Absent } else { session.peek(&place.path, None) };
        let is_move = |other: &Step| other.change.moved_from.is_some();
        let is_moved_again = places.iter().any(|(later, at)| is_move(later) && later.id > step.id && at == place);
        let has_contents = || places.iter().any(|(other, at)| !is_move(other) && at.path.starts_with(&place.path));
        let is_back = place.path == back_to && !is_moved_again;
        if is_back || (now == State::Absent && !has_contents()) {
            continue;
        }
        let kept = session.store().kept(std::slice::from_ref(step))?;
        let is_kept = request.scope == Scope::Unkept && !kept.whole.is_empty();
        let track = Track { place: place.clone(), steps: Vec::new(), kept, now: now.clone() };
        let mut plan = Plan::new(track, vec![(*step).clone()], request, &moves.names(step));
        plan.back_to = Some(back_to);
        plan.target = Some(Target { state: now, bytes: None, takes_back: plan.whole() });
        plan.doubt = (plan.has_uncertain && !plan.is_included).then_some(Reason::Uncertain);
        plan.is_aside |= is_kept || matches!(request.scope, Scope::Hunk(_));
        if place.path != moves.by_its_folder(step.id, &step.change.path) && !is_moved_again {
            plan.block(Reason::ChangedSince, None);
        }
        plans.push(plan);
    }
    Ok(plans)
}

pub(super) fn mark_folders(plans: &mut [Plan]) {
    let ends = plans.iter().flat_map(|plan| [plan.path()].into_iter().chain(plan.back_to.as_deref()));
    let holding: HashSet<PathBuf> = ends.flat_map(|path| path.ancestors().skip(1)).map(Into::into).collect();
    for plan in plans.iter_mut().filter(|plan| plan.back_to.is_none() && plan.obstacle.is_none()) {
        let Some(target) = &plan.target else { continue };
        let sides = [&plan.track.now, &target.state];
        let comes_or_goes = sides.contains(&&State::Absent) && sides.iter().any(|side| side.is_folder());
        if comes_or_goes && holding.contains(plan.path()) {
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
        let mut sequence = Self { writes: Vec::new(), blocked: Vec::new(), not_empty: Vec::new() };
        let in_view = plans.iter().filter(|plan| !plan.track.place.is_covered());
        let results = in_view.filter_map(|plan| Some((plan.path(), plan.result()?))).collect();
        let mut future = Future { files, moves: Vec::new(), results };
        let going = (0..plans.len()).filter(|at| plans[*at].goes());
        let (mut moves, waiting): (Vec<_>, Vec<_>) = going.partition(|at| plans[*at].back_to.is_some());
        let mut waiting: Vec<_> = waiting.into_iter().map(|at| (at, plans[at].track.place.clone())).collect();
        moves.sort_by_key(|at| std::cmp::Reverse(plans[*at].steps[0].id));
        for at in moves {
            let Some((from, to)) = sequence.way_back(&future, at, &plans[at]) else { continue };
            let in_the_way = waiting.extract_if(.., |(_, place)| !place.is_covered() && place.path.starts_with(&to));
            sequence.writes.extend(in_the_way.map(|(plan, place)| Write { plan, path: place.path, moved_from: None }));
            waiting.iter_mut().for_each(|(_, place)| place.follow(&from, &to));
            sequence.writes.push(Write { plan: at, path: to.clone(), moved_from: Some(from.clone()) });
            future.moves.push((from, to));
        }
        sequence.add_the_rest(&future, plans, waiting);
        sequence
    }

    fn way_back(&mut self, future: &Future, at: usize, plan: &Plan) -> Option<(PathBuf, PathBuf)> {
        let back_to = plan.back_to.as_deref()?;
        let (mut from, mut folder) = (plan.track.place.clone(), Place::new(back_to.parent()?));
        for (earlier_from, earlier_to) in &future.moves {
            from.follow(earlier_from, earlier_to);
            folder.follow(earlier_from, earlier_to);
        }
        let to = folder.path.join(back_to.file_name()?);
        if from.is_covered() || to.starts_with(&from.path) || !future.can_vacate(&to) {
            self.blocked.push((at, to));
            return None;
        }
        Some((from.path, to))
    }

    fn add_the_rest(&mut self, future: &Future, plans: &[Plan], waiting: Vec<(usize, Place)>) {
        let is_filled = |at: &usize| !plans[*at].follows_contents && plans[*at].result() != Some(&State::Absent);
        let above = |paths: Vec<&Path>| -> HashSet<PathBuf> {
            paths.iter().flat_map(|path| path.ancestors().skip(1)).map(Into::into).collect()
        };
        let (sources, arrivals): (Vec<_>, Vec<_>) =
            future.moves.iter().map(|(from, to)| (from.as_path(), to.as_path())).unzip();
        let filled = above(
            waiting
                .iter()
                .filter(|(at, _)| is_filled(at))
                .map(|(_, place)| place.path.as_path())
                .chain(arrivals)
                .collect(),
        );
        let touched = above(
            waiting
                .iter()
                .filter(|(at, _)| !plans[*at].follows_contents)
                .map(|(_, place)| place.path.as_path())
                .chain(sources)
                .collect(),
        );
        let in_view = waiting.iter().filter(|(_, place)| !place.is_covered());
        let results: HashMap<_, _> =
            in_view.filter_map(|(at, place)| Some((place.path.as_path(), plans[*at].result()?))).collect();
        let mut no_folders: HashMap<&Path, bool> = HashMap::new();
        for (at, place) in &waiting {
            let (plan, path) = (&plans[*at], place.path.as_path());
            let Some(result) = plan.result() else { continue };
            let is_no_folder = |above: &Path| match results.get(above) {
                Some(result) => !result.is_folder() && **result != State::Absent,
                None => future.node(above).is_some_and(|node| !matches!(node, Node::Folder { .. })),
            };
            let mut above = path.ancestors().skip(1).filter(|above| *above != Path::new(""));
            let in_the_way = above.find(|above| *no_folders.entry(above).or_insert_with(|| is_no_folder(above)));
            let loses_folder = plan.track.now.is_folder() && !result.is_folder();
            if plan.follows_contents && !(if loses_folder { &touched } else { &filled }).contains(path) {
                continue;
            }
            if place.is_covered() || (in_the_way.is_some() && *result != State::Absent) {
                self.blocked.extend((!plan.follows_contents).then(|| (*at, in_the_way.unwrap_or(path).into())));
            } else if !loses_folder || (!filled.contains(path) && future.can_vacate(path)) {
                self.writes.push(Write { plan: *at, path: path.into(), moved_from: None });
            } else if *result == State::Absent {
                self.not_empty.push(*at);
            } else {
                self.blocked.push((*at, path.into()));
            }
        }
    }
}

impl Future<'_> {
    /// Where what will be at `path` is now. None if it has moved away.
    fn origin(&self, path: &Path) -> Option<PathBuf> {
        let mut path = path.to_owned();
        for (from, to) in self.moves.iter().rev() {
            match rebased(&path, to, from) {
                Some(earlier) => path = earlier,
                None if path.starts_with(from) => return None,
                None => {}
            }
        }
        Some(path)
    }

    fn node(&self, path: &Path) -> Option<Node> {
        self.files.node(&self.origin(path)?)
    }

    /// Whether all that is there will be removed or has moved away.
    fn can_vacate(&self, path: &Path) -> bool {
        let Some((origin, node)) = self.origin(path).zip(self.node(path)) else { return true };
        let is_folder = matches!(node, Node::Folder { .. });
        let Some(result) = self.results.get(origin.as_path()) else { return false };
        if !is_folder || result.is_folder() {
            return **result == State::Absent;
        }
        let is_going = |entry: &PathBuf| entry.file_name().is_some_and(|name| self.can_vacate(&path.join(name)));
        self.files.entries(&origin).is_some_and(|entries| entries.iter().all(is_going))
    }
}
