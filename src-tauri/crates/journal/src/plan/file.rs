//! The plan for one path, by its own changes alone.

use std::collections::BTreeMap;
use std::path::PathBuf;

use belay_base::Result;
use belay_workspace::content_hash;

use super::places::{Moves, Place};
use super::{Generated, Plan, Request, Scope, Target};
use crate::Reason;
use crate::copies::MAX_HELD_BYTES;
use crate::journal::LockedJournal;
use crate::lines::{Flips, Hunks, Rendered, Weave, judge, render, reverting_unkept, start_of};
use crate::state::{Marks, State};
use crate::steps::Step;
use crate::store::Kind;

/// One file through time.
pub(crate) struct Track {
    pub place: Place,
    /// Its stored changes from the first that matters, other than the user's own.
    pub steps: Vec<Step>,
    pub kept: Marks,
    pub now: State,
}

/// What becomes of a path. No target and no obstacle is no effect.
#[derive(Default)]
struct Outcome {
    target: Option<Target>,
    obstacle: Option<Reason>,
    is_partial: bool,
    /// There would be a conflict, but the path is as it was before the changes.
    ends_as_it_began: bool,
}

impl Outcome {
    fn has_effect(&self) -> bool {
        self.target.is_some() || self.obstacle.is_some()
    }
}

impl Track {
    /// `first` is the id of the first change that matters.
    pub fn load(locked: &LockedJournal, moves: &Moves, place: Place, first: i64) -> Result<Self> {
        let mut steps = moves.steps_at(locked.store(), &place)?;
        steps.retain(|step| !step.is_users());
        let start = start_of(&steps, first);
        steps.retain(|step| step.id >= start);
        let now = match place.is_covered() {
            true => State::Absent,
            false => locked.peek(&place.path, steps.last().map(|step| &step.change.after)),
        };
        Ok(Self { kept: locked.store().kept(&steps)?, place, steps, now })
    }

    pub fn weave(&self, locked: &LockedJournal) -> Result<Weave> {
        Weave::replay(&self.steps, &self.kept, &self.now, &|state| self.content(locked, state))
    }

    /// From the journal's copy, or else from the file itself.
    pub fn content(&self, locked: &LockedJournal, state: &State) -> Result<Option<Vec<u8>>> {
        let Some(hash) = state.hash() else { return Ok(None) };
        let on_disk = || {
            let bytes =
                self.now.has_content_of(state).then(|| locked.files.content(&self.place.path, MAX_HELD_BYTES))?;
            bytes.filter(|bytes| content_hash(bytes) == hash)
        };
        Ok(locked.store().bytes(hash)?.or_else(on_disk))
    }

    /// Whether `steps` lead without a gap to what is there now.
    pub(super) fn ends_with(&self, steps: &[Step]) -> bool {
        let last_ones = self.steps.iter().rev().take(steps.len()).map(|step| step.id);
        last_ones.eq(steps.iter().rev().map(|step| step.id))
            && steps.windows(2).all(|pair| pair[0].change.after == pair[1].change.before)
            && steps.last().is_some_and(|last| last.change.after == self.now)
    }
}

impl Plan {
    /// With no target yet. `names` are all by which the user may know it.
    pub(super) fn new(track: Track, steps: Vec<Step>, request: &Request, names: &[PathBuf]) -> Self {
        let is_in = |paths: &super::choices::Paths| names.iter().any(|name| paths.has(name));
        let chosen = request.chosen;
        Self {
            track,
            target: None,
            back_to: None,
            obstacle: None,
            overwrites: is_in(&chosen.overwrite),
            doubt: None,
            because_of: None,
            is_partial: false,
            leaves_uncertain: false,
            has_uncertain: request.scope != Scope::Redo && steps.iter().any(|step| step.change.uncertain),
            is_included: is_in(&chosen.include),
            is_left: is_in(&chosen.leave),
            is_aside: !chosen.only.is_empty() && !is_in(&chosen.only),
            follows_contents: false,
            is_generated: false,
            is_companion: false,
            steps,
        }
    }

    pub fn whole(&self) -> Marks {
        whole(&self.steps)
    }

    /// The user has kept so much of it that a revert would find nothing to do.
    pub fn is_kept(&self, locked: &LockedJournal) -> Result<bool> {
        let kept = &self.track.kept;
        if kept.is_empty() {
            return Ok(false);
        }
        let is_all_kept = self.steps.iter().all(|step| kept.whole.contains(&step.id));
        Ok(is_all_kept || !outcome(locked, &self.track, &self.steps, Scope::Unkept)?.has_effect())
    }
}

/// Without moves.
pub(super) fn by_place(request: &Request, moves: &Moves) -> BTreeMap<Place, Vec<Step>> {
    let mut by_place: BTreeMap<Place, Vec<Step>> = BTreeMap::new();
    for step in request.steps.iter().filter(|step| step.change.moved_from.is_none()) {
        by_place.entry(moves.place_of(step)).or_default().push(step.clone());
    }
    by_place
}

pub(super) fn plan_each(locked: &LockedJournal, request: &Request, moves: &Moves) -> Result<Vec<Plan>> {
    let mut generated = Generated::new(locked.files);
    let mut plans = Vec::new();
    for (place, steps) in by_place(request, moves) {
        let names = steps.iter().flat_map(|step| moves.names(step)).collect::<Vec<_>>();
        let track = Track::load(locked, moves, place, steps[0].id)?;
        let mut plan = Plan::new(track, steps, request, &names);
        // What a tool edits or a command names is somebody's work, wherever it is.
        let is_named = |step: &Step| step.kind == Kind::Edit || step.is_merge() || step.names_its_path();
        plan.is_generated = generated.has(plan.path()) && !plan.steps.iter().any(is_named);
        if decide(locked, &mut plan, request.scope)? {
            plans.push(plan);
        }
    }
    Ok(plans)
}

/// False if taking the changes back would have no effect.
fn decide(locked: &LockedJournal, plan: &mut Plan, scope: Scope) -> Result<bool> {
    let is_revert = matches!(scope, Scope::Unkept | Scope::Hunk(_));
    let first_scope = if scope == Scope::Redo { scope } else { Scope::Undo };
    let mut found = Outcome::default();
    // As when a command sets a file aside at its start, and puts it back later.
    let was_put_back = plan.steps.last().is_some_and(|last| last.change.uncertain)
        && plan.track.ends_with(&plan.steps)
        && *plan.oldest() == plan.track.now;
    if plan.has_uncertain && !plan.is_included && was_put_back {
        plan.doubt = Some(Reason::Uncertain);
    } else if plan.has_uncertain && !plan.is_included {
        let certain: Vec<_> = plan.steps.iter().filter(|step| !step.change.uncertain).cloned().collect();
        found = outcome(locked, &plan.track, &certain, first_scope)?;
        if found.has_effect() {
            plan.steps = certain;
            plan.leaves_uncertain = !matches!(scope, Scope::Hunk(_));
        } else {
            plan.doubt = Some(Reason::Uncertain);
        }
    }
    if !found.has_effect() {
        found = outcome(locked, &plan.track, &plan.steps, first_scope)?;
    }
    if !found.has_effect() {
        let Some(last) = wiping_steps(plan, &found, scope) else { return Ok(false) };
        let is_partial = found.ends_as_it_began;
        found = Outcome { is_partial, ..outcome(locked, &plan.track, &last, first_scope)? };
        if !found.has_effect() {
            return Ok(false);
        }
        if is_partial || found.obstacle.is_some() || scope != Scope::Unkept {
            plan.steps = last;
        }
    }
    if is_revert && !plan.is_aside && (!plan.track.kept.is_empty() || scope != Scope::Unkept) {
        found = outcome(locked, &plan.track, &plan.steps, scope)?;
        plan.is_aside = !found.has_effect();
    }
    // The user has this very hunk before their eyes, and the file stays.
    if matches!(scope, Scope::Hunk(_)) && found.target.as_ref().is_some_and(|target| target.state != State::Absent) {
        plan.doubt = None;
    }
    (plan.target, plan.obstacle, plan.is_partial) = (found.target, found.obstacle, found.is_partial);
    Ok(true)
}

/// A file can end as it began although its last changes wiped something out: lines of the user's, or kept ones.
fn wiping_steps(plan: &Plan, found: &Outcome, scope: Scope) -> Option<Vec<Step>> {
    let (steps, kept) = (&plan.steps, &plan.track.kept);
    if found.ends_as_it_began {
        let gap = steps.windows(2).rposition(|pair| pair[0].change.after != pair[1].change.before)?;
        return Some(steps[gap + 1..].to_vec()).filter(|last| plan.track.ends_with(last));
    }
    let is_kept = |step: &Step| kept.whole.contains(&step.id) || kept.parts.iter().any(|part| part.last == step.id);
    let last_kept = steps.iter().rposition(is_kept).filter(|_| !matches!(scope, Scope::Undo | Scope::Redo))?;
    Some(steps[last_kept + 1..].to_vec())
}

fn outcome(locked: &LockedJournal, track: &Track, steps: &[Step], scope: Scope) -> Result<Outcome> {
    let Some(oldest) = steps.first().map(|step| &step.change.before) else { return Ok(Outcome::default()) };
    let to_oldest = || Target { state: oldest.clone(), bytes: None, takes_back: whole(steps) };
    let is_all = matches!(scope, Scope::Undo | Scope::Redo);
    let mut outcome = match is_all && track.ends_with(steps) {
        true => Outcome { target: Some(to_oldest()), ..Outcome::default() },
        false => by_lines(locked, track, steps, scope)?,
    };
    let is_merge =
        outcome.obstacle.is_none() && !(is_all && track.ends_with(steps)) && !matches!(scope, Scope::Hunk(_));
    if is_merge && would_mix_two_files(locked, track, steps, scope, &outcome)? {
        outcome = Outcome { obstacle: Some(Reason::ChangedSince), ..Outcome::default() };
    }
    if outcome.obstacle.is_some() && *oldest == track.now {
        return Ok(Outcome { ends_as_it_began: true, ..Outcome::default() });
    }
    if outcome.obstacle.is_some() && is_all && (outcome.target.is_none() || scope == Scope::Redo) {
        outcome.target = Some(to_oldest());
    }
    let stays_closed = |target: &Target| track.now.is_closed() && target.state.is_folder();
    if outcome.obstacle.is_none()
        && outcome.target.take_if(|target| target.state == track.now || stays_closed(target)).is_some()
    {
        outcome.obstacle = outcome.is_partial.then_some(Reason::ChangedSince);
    }
    if let Some(Target { state, bytes: None, .. }) = &outcome.target
        && !state.has_content_of(&track.now)
        && !locked.is_at_hand(state)?
    {
        return Ok(Outcome { obstacle: Some(Reason::NoCopy), ..Outcome::default() });
    }
    Ok(outcome)
}

/// The `merged` lines would come from two files, one of which took the other's name.
fn would_mix_two_files(
    locked: &LockedJournal,
    track: &Track,
    steps: &[Step],
    scope: Scope,
    merged: &Outcome,
) -> Result<bool> {
    if track.steps.last().is_some_and(|last| locked.holds_another_file(&track.place.path, &track.now, last)) {
        return Ok(true);
    }
    let Some(target) = merged.target.as_ref().filter(|target| target.state.is_file()) else { return Ok(false) };
    // A file that was deleted after an undo, and that the agent has made anew, is another file too.
    let makes_it_anew = |later: &Step| {
        let is_agents =
            matches!(later.kind, Kind::Edit | Kind::Command | Kind::Job | Kind::Apply) && !later.is_taken_back;
        is_agents && later.change.before == State::Absent && steps.iter().all(|step| step.id < later.id)
    };
    if scope == Scope::Redo && track.steps.iter().any(makes_it_anew) {
        return Ok(true);
    }
    if steps.first().is_some_and(|first| target.state.has_content_of(&first.change.before)) {
        return Ok(false);
    }
    for (at, step) in steps.iter().enumerate() {
        if target.takes_back.touches(step.id) && locked.brought_another_file(step)? {
            // Nothing may be left of what was written into the newcomer.
            let without_it = by_lines(locked, track, &steps[at..], scope)?;
            let is_as_before = without_it.target.is_some_and(|target| target.state.has_content_of(&step.change.before));
            return Ok(without_it.obstacle.is_some() || !is_as_before);
        }
    }
    Ok(false)
}

fn by_lines(locked: &LockedJournal, track: &Track, steps: &[Step], scope: Scope) -> Result<Outcome> {
    let weave = track.weave(locked)?;
    let all = weave.taking_back(&whole(steps));
    let (flips, is_partial) = match scope {
        Scope::Undo | Scope::Review | Scope::Redo => (all, false),
        Scope::Unkept => reverting_unkept(&weave, &all),
        Scope::Hunk(id) => {
            let hunk = Hunks::new(&weave, all).list.into_iter().find(|hunk| hunk.id == id);
            (hunk.map(|hunk| hunk.flips).unwrap_or_default(), false)
        }
    };
    let target = |shown: &Flips, marked: &Flips| -> Result<std::result::Result<Target, Reason>> {
        Ok(match render(&weave, shown, &|state| track.content(locked, state))? {
            Rendered::Sound(state, bytes) => {
                Ok(Target { state, bytes, takes_back: weave.marks(marked, &whole(steps).whole) })
            }
            Rendered::Unsound(reason) => Err(reason),
        })
    };
    let verdict = judge(&weave, flips.clone());
    let merged = if verdict.blocked.is_empty() {
        target(&verdict.to_render(), &verdict.to_mark())?
    } else {
        Err(Reason::ChangedSince)
    };
    Ok(match merged {
        Ok(target) => Outcome { target: Some(target), is_partial, ..Outcome::default() },
        Err(reason) => {
            let target = target(&weave.with_all_later(&flips), &flips)?.ok();
            Outcome { target, obstacle: Some(reason), ..Outcome::default() }
        }
    })
}

pub(super) fn whole(steps: &[Step]) -> Marks {
    Marks { whole: steps.iter().map(|step| step.id).collect(), parts: Vec::new() }
}
