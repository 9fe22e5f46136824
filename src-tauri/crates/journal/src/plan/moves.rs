//! Taking back moves. Whatever was moved, however often, goes straight back to where it first was.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use belay_base::Result;
use belay_workspace::tree::Node;

use super::future::Future;
use super::places::{Moves, Place, parking_place};
use super::{Plan, Request, Scope, Target, Track, Write};
use crate::Reason;
use crate::journal::LockedJournal;
use crate::state::State;
use crate::steps::Step;

/// Where something was: a name in a folder, which may have moved too.
#[derive(Clone)]
pub(crate) struct Home {
    pub folder: Place,
    name: OsString,
}

/// The moves in an order in which they can be made, each after the writes that clear its way.
pub(super) struct Route<'a> {
    plans: &'a [Plan],
    pub future: Future<'a>,
    /// Of each plan, as of the moves so far.
    pub places: Vec<Place>,
    homes: BTreeMap<usize, Home>,
    pub writes: Vec<Write>,
    pub is_written: Vec<bool>,
    /// The folders that something has moved out of, or is deleted on its way to.
    pub left_folders: Vec<Place>,
    arrived: Vec<usize>,
    /// Folders that are gone, and will be made again where their moves have led.
    awaited: Vec<usize>,
}

impl Home {
    pub fn path(&self) -> PathBuf {
        self.folder.path.join(&self.name)
    }

    fn of(moves: &Moves, step: &Step, path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_owned();
        Self { folder: moves.place(step.id, path.parent().unwrap_or(path)), name }
    }

    fn holds(&self, place: &Place) -> bool {
        place.path == self.path() && place.is_covered() == self.folder.is_covered()
    }
}

pub(super) fn plan_moves(locked: &LockedJournal, request: &Request, moves: &Moves) -> Result<Vec<Plan>> {
    let mut by_place: BTreeMap<Place, Vec<Step>> = BTreeMap::new();
    for step in request.steps.iter().filter(|step| step.change.moved_from.is_some()) {
        by_place.entry(moves.place_of(step)).or_default().push(step.clone());
    }
    let mut plans = Vec::new();
    for (place, steps) in by_place {
        let (first, last) = (&steps[0], &steps[steps.len() - 1]);
        let home = Home::of(moves, first, first.change.moved_from.as_deref().unwrap_or(&first.change.path));
        if home.holds(&place) {
            continue;
        }
        let has_moved_on = place.path != Home::of(moves, last, &last.change.path).path();
        let now = if place.is_covered() { State::Absent } else { locked.peek(&place.path, None) };
        let kept = locked.store().kept(&steps)?;
        let is_kept = request.scope == Scope::Unkept && !kept.whole.is_empty();
        let names: Vec<_> = steps.iter().flat_map(|step| moves.names(step)).collect();
        let mut plan = Plan::new(Track { place, steps: Vec::new(), kept, now: now.clone() }, steps, request, &names);
        plan.back_to = Some(home);
        if now == State::Absent {
            // It was deleted since. The move matters only for where its files come back.
            (plan.follows_contents, plan.is_aside, plan.is_left) = (true, false, false);
        } else {
            plan.doubt = (plan.has_uncertain && !plan.is_included).then_some(Reason::Uncertain);
            plan.is_aside |= is_kept || matches!(request.scope, Scope::Hunk(_));
            plan.obstacle = has_moved_on.then_some(Reason::ChangedSince);
        }
        plan.target = Some(Target { state: now, bytes: None, takes_back: plan.whole() });
        plans.push(plan);
    }
    Ok(plans)
}

impl<'a> Route<'a> {
    pub fn find(future: Future<'a>, plans: &'a [Plan]) -> Self {
        let going = plans.iter().enumerate().filter(|(_, plan)| plan.goes() && plan.back_to.is_some());
        let needed = going.filter(|(_, plan)| !plan.follows_contents || is_needed(plan, plans));
        let mut route = Self {
            plans,
            future,
            places: plans.iter().map(|plan| plan.track.place.clone()).collect(),
            homes: needed.filter_map(|(at, plan)| Some((at, plan.back_to.clone()?))).collect(),
            writes: Vec::new(),
            is_written: vec![false; plans.len()],
            left_folders: Vec::new(),
            arrived: Vec::new(),
            awaited: Vec::new(),
        };
        route.make_all();
        route
    }

    /// The moves that could not be made, each with where it would have led.
    pub fn stuck(&self) -> impl Iterator<Item = (usize, PathBuf)> {
        self.homes.iter().map(|(at, home)| (*at, self.future.origin(&home.path()).unwrap_or(home.path())))
    }

    /// Where moves wait for each other, as in a swap, one steps aside under another name.
    fn make_all(&mut self) {
        let mut pending: Vec<_> = self.homes.keys().copied().collect();
        // What is about to be deleted goes last, once all else has moved out of it. Else the newest goes first.
        pending.sort_by_key(|at| {
            let plan = &self.plans[*at];
            (self.future.result(plan.path()) == Some(&State::Absent), Reverse(plan.steps.last().map(|step| step.id)))
        });
        let mut parked = Vec::new();
        while !pending.is_empty() {
            let count = pending.len();
            pending.retain(|at| !self.try_move(*at));
            if pending.len() < count {
                continue;
            }
            let Some(at) = pending.iter().find(|at| !parked.contains(*at) && !self.places[**at].is_covered()) else {
                return;
            };
            parked.push(*at);
            self.add_move(*at, self.free_name(), false);
        }
    }

    fn try_move(&mut self, at: usize) -> bool {
        let (from, home) = (self.places[at].clone(), self.homes[&at].clone());
        if from.is_covered() {
            return false;
        }
        let to = home.path();
        let is_deleted = self.is_deleted(&from.path);
        let is_taken =
            || self.arrived.iter().chain(&self.awaited).any(|other| self.places[*other].path.starts_with(&to));
        let has_folder = home.folder.path == Path::new("")
            || matches!(self.future.node(&home.folder.path), Some(Node::Folder { .. }));
        let lacks_folder = home.folder.is_covered() || !has_folder;
        if to != from.path
            && is_deleted
            && (lacks_folder || is_taken() || !self.future.can_vacate(&to) || to.starts_with(&from.path))
        {
            // No room is made for it.
            self.left_folders.push(home.folder);
            self.add_move(at, self.free_name(), true);
        } else if home.folder.is_covered() || (!has_folder && self.would_leave_parents(at, &home.folder)) {
            return false;
        } else if to != from.path {
            if !self.is_free(&from.path, &to) {
                return false;
            }
            self.clear_the_way(&to);
            self.add_move(at, to, true);
            if self.plans[at].track.now == State::Absent {
                self.awaited.push(at);
            } else if !is_deleted {
                self.arrived.push(at);
            }
        }
        self.homes.remove(&at);
        true
    }

    /// A move into a `folder` that is gone makes its parents. Nothing removes them if that folder has yet to move
    /// itself, or if what moves is deleted once its contents have left.
    fn would_leave_parents(&self, at: usize, folder: &Place) -> bool {
        let place = &self.places[at];
        let is_emptied =
            *place == self.plans[at].track.place && self.future.result(&place.path) == Some(&State::Absent);
        is_emptied || self.homes.keys().any(|other| folder.path.starts_with(&self.places[*other].path))
    }

    /// Those that have arrived, other than folders that are deleted once all has moved out of them.
    pub fn staying(&self) -> impl Iterator<Item = usize> {
        self.arrived.iter().copied().filter(|at| !self.is_deleted(&self.places[*at].path))
    }

    fn is_deleted(&self, path: &Path) -> bool {
        self.future.result(path) == Some(&State::Absent) && self.future.can_vacate(path)
    }

    fn is_free(&self, from: &Path, to: &Path) -> bool {
        let is_there = |other: &usize| !self.places[*other].is_covered() && self.places[*other].path.starts_with(to);
        let can_be_folder = |above: &Path| match self.future.node(above) {
            None | Some(Node::Folder { .. }) => true,
            Some(_) => self.future.result(above).is_some_and(|result| result.is_folder() || *result == State::Absent),
        };
        !to.starts_with(from)
            && !self.homes.keys().chain(&self.arrived).any(is_there)
            && self.future.can_vacate(to)
            && to.ancestors().skip(1).filter(|above| *above != Path::new("")).all(can_be_folder)
    }

    fn clear_the_way(&mut self, to: &Path) {
        for (at, plan) in self.plans.iter().enumerate().filter(|(_, plan)| plan.track.now != State::Absent) {
            let place = &self.places[at];
            let is_in_the_way =
                place.path.starts_with(to) || (to.starts_with(&place.path) && !plan.track.now.is_folder());
            if is_in_the_way && plan.result().is_some() && !place.is_covered() && !self.is_written[at] {
                self.is_written[at] = true;
                self.writes.push(Write { plan: at, path: place.path.clone(), moved_from: None, is_last: true });
            }
        }
    }

    fn add_move(&mut self, at: usize, to: PathBuf, is_last: bool) {
        let from = self.places[at].path.clone();
        self.left_folders.extend(from.parent().map(Place::new));
        let folders = self.homes.values_mut().map(|home| &mut home.folder).chain(&mut self.left_folders);
        self.places.iter_mut().chain(folders).for_each(|place| place.follow(&from, &to));
        self.writes.push(Write { plan: at, path: to.clone(), moved_from: Some(from.clone()), is_last });
        self.future.add_move(from, to);
    }

    fn free_name(&self) -> PathBuf {
        parking_place(|path| {
            self.future.files.node(path).is_some()
                || self.writes.iter().any(|write| write.path == path)
                || self.places.iter().any(|place| place.path.starts_with(path))
        })
    }
}

/// The move of a folder that is gone goes back with its contents. With none, it goes unless only a part was asked for.
fn is_needed(moved: &Plan, plans: &[Plan]) -> bool {
    let is_inside = |plan: &&Plan| {
        let home = plan.back_to.as_ref().map(Home::path);
        plan.path().starts_with(moved.path()) || home.is_some_and(|home| home.starts_with(moved.path()))
    };
    let own = || plans.iter().filter(|plan| !plan.follows_contents);
    if own().any(|plan| is_inside(&plan)) {
        return own().filter(is_inside).any(Plan::goes);
    }
    own().any(Plan::goes) && !own().any(|plan| plan.is_aside)
}
