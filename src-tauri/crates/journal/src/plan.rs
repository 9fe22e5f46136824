//! What each path would be without some recorded changes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use belay_base::Result;
use belay_workspace::slashed;

use crate::journal::Session;
use crate::merge::merge;
use crate::state::{Change, State};
use crate::store::Step;

/// Some turns of one chat.
#[derive(Clone, Debug)]
pub struct Selection {
    pub chat_id: String,
    pub turn_ids: Vec<String>,
}

pub(crate) struct Plan {
    pub path: PathBuf,
    pub name: String,
    /// The changes to take back, oldest first. Never empty.
    pub steps: Vec<Step>,
    /// Some change to this path may have been the user's.
    pub has_uncertain: bool,
    /// Only such changes were found, and they were not chosen: `steps` are there to be shown.
    pub only_shown: bool,
    /// A folder that came or went with the files in it, and follows them.
    pub follows_contents: bool,
    pub now: State,
    /// Before the first step, and after the last.
    pub oldest: State,
    pub newest: State,
    pub outcome: Outcome,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Outcome {
    Becomes(State),
    Conflict,
    /// A copy is missing, or what is there now can't be saved.
    NotCovered,
}

impl Plan {
    pub fn change_to(&self, target: State) -> Change {
        let takes_back = self.steps.iter().map(|step| step.id).collect();
        Change { takes_back, ..Change::new(self.path.clone(), self.now.clone(), target) }
    }

    pub fn has_effect(&self) -> bool {
        self.outcome != Outcome::Becomes(self.now.clone())
    }
}

impl Session<'_> {
    /// One plan a path, sorted. Uncertain changes count only at the paths that are `chosen`.
    pub fn plan(&mut self, steps: Vec<Step>, chosen: impl Fn(&str) -> bool) -> Result<Vec<Plan>> {
        let mut by_path: BTreeMap<PathBuf, Vec<Step>> = BTreeMap::new();
        for step in steps {
            by_path.entry(step.change.path.clone()).or_default().push(step);
        }
        self.look_at(by_path.keys())?;
        let (mut plans, mut paths) = (Vec::new(), by_path.into_iter().peekable());
        while let Some((path, mut steps)) = paths.next() {
            let name = slashed(&path);
            let is_plain_folder = |state: &State| matches!(state, State::Absent | State::Folder { .. });
            let comes_or_goes = |Step { change, .. }: &Step| {
                is_plain_folder(&change.before)
                    && is_plain_folder(&change.after)
                    && !change.before.has_content_of(&change.after)
            };
            let follows_contents =
                steps.iter().all(comes_or_goes) && paths.peek().is_some_and(|(next, _)| next.starts_with(&path));
            let uncertain = steps.iter().filter(|step| step.change.uncertain).count();
            let wants_all = follows_contents || chosen(&name);
            let only_shown = !wants_all && uncertain == steps.len();
            steps.retain(|step| wants_all || only_shown || !step.change.uncertain);
            let (now, mut runs) = (self.state(&path), joined(&steps));
            // A large ignored file has only just been copied.
            if let Some((_, last @ State::Uncopied { .. })) = runs.last_mut()
                && self.files.stat(&path).is_some_and(|stat| *last == State::Uncopied { stat })
            {
                last.clone_from(&now);
            }
            let (Some((oldest, _)), Some((_, newest))) = (runs.first().cloned(), runs.last().cloned()) else {
                continue;
            };
            let outcome = self.outcome(&now, &runs)?;
            plans.push(Plan {
                path,
                name,
                steps,
                has_uncertain: uncertain > 0,
                only_shown,
                follows_contents,
                now,
                oldest,
                newest,
                outcome,
            });
        }
        Ok(plans)
    }

    /// Whether `state` could be put back.
    pub fn is_at_hand(&self, state: &State) -> Result<bool> {
        match state {
            State::File { hash, .. } => self.store().has_copy(hash),
            other => Ok(!matches!(other, State::Uncopied { .. } | State::Closed)),
        }
    }

    pub fn bytes(&self, state: &State) -> Result<Option<Vec<u8>>> {
        Ok(state.hash().map(|hash| self.store().bytes(hash)).transpose()?.flatten())
    }

    /// The turn whose change `amended` no longer has: undoing that turn gives the same with or without the amendment.
    pub fn turn_amended(&self, plan: &Plan, amended: &State) -> Result<Option<String>> {
        let turns = plan.steps.chunk_by(|one, next| one.change.turn_id == next.change.turn_id);
        for steps in turns.rev() {
            let undone = self.outcome(&plan.now, &joined(steps))?;
            if matches!(undone, Outcome::Becomes(_)) && undone == self.outcome(amended, &joined(steps))? {
                return Ok(steps[0].change.turn_id.clone());
            }
        }
        Ok(plan.steps.last().and_then(|step| step.change.turn_id.clone()))
    }

    fn outcome(&self, now: &State, runs: &[(State, State)]) -> Result<Outcome> {
        let mut state = now.clone();
        for (before, after) in runs.iter().rev() {
            match self.without(&state, before, after)? {
                Outcome::Becomes(earlier) => state = earlier,
                Outcome::Conflict if runs.first().is_some_and(|(oldest, _)| oldest == now) => {
                    return Ok(Outcome::Becomes(now.clone()));
                }
                Outcome::Conflict if self.is_at_hand(now)? => return Ok(Outcome::Conflict),
                _ => return Ok(Outcome::NotCovered),
            }
        }
        // An ignored folder that an edit made stays, with whatever else is in it.
        if *now == State::Closed && runs.iter().all(|(before, _)| *before != State::Closed) {
            return Ok(Outcome::Becomes(State::Closed));
        }
        let possible = state == *now || (self.is_at_hand(&state)? && self.is_at_hand(now)?);
        Ok(if possible { Outcome::Becomes(state) } else { Outcome::NotCovered })
    }

    /// What `now` would be if `before` had not become `after`.
    fn without(&self, now: &State, before: &State, after: &State) -> Result<Outcome> {
        let is_same_kind = std::mem::discriminant(before) == std::mem::discriminant(now);
        let mode = if now.mode() == after.mode() || !is_same_kind { before.mode() } else { now.mode() };
        if now.has_content_of(after) || (now.is_folder() && after.is_folder()) {
            return Ok(Outcome::Becomes(before.with_mode(mode)));
        }
        if now.has_content_of(before) || before.has_content_of(after) {
            return Ok(Outcome::Becomes(now.with_mode(mode.filter(|_| is_same_kind))));
        }
        if !self.is_at_hand(before)? {
            return Ok(Outcome::NotCovered);
        }
        let (Some(base), Some(ours), Some(theirs)) = (self.bytes(after)?, self.bytes(now)?, self.bytes(before)?) else {
            return Ok(Outcome::Conflict);
        };
        let Some(merged) = merge(&base, &ours, &theirs) else { return Ok(Outcome::Conflict) };
        Ok(Outcome::Becomes(before.with_hash(self.store().add_bytes(&merged)?).with_mode(mode)))
    }
}

/// The steps as pairs of before and after, where those with nobody else's change between them are one.
fn joined(steps: &[Step]) -> Vec<(State, State)> {
    let mut runs: Vec<(State, State)> = Vec::new();
    let mut changes: Vec<_> = steps.iter().map(|step| (&step.change.before, &step.change.after)).collect();
    // An uncertain change is stored once for each command that may have made it.
    changes.dedup();
    for (before, after) in changes {
        match runs.last_mut() {
            Some((_, last)) if last == before => last.clone_from(after),
            _ => runs.push((before.clone(), after.clone())),
        }
    }
    runs
}
