//! Lines that the changes carried from one file to another. While the first can't get them back, the other keeps them.

use std::collections::{BTreeMap, HashMap};

use belay_base::Result;
use belay_workspace::{is_text, split_lines};

use super::{Plan, Scope};
use crate::Reason;
use crate::journal::LockedJournal;
use crate::listing::content;
use crate::state::State;

/// Shorter lines are in two files by chance.
const MIN_TELLING_BYTES: usize = 10;
/// This many count as carried, and so does half of all that a file lost, however short its lines.
const MIN_CARRIED_LINES: usize = 3;

/// With the length of each.
type Lines = HashMap<blake3::Hash, usize>;

/// By the plans' indexes.
pub(super) struct Carried<'a> {
    locked: &'a LockedJournal<'a>,
    /// A file that the user has kept does not get its lines back either.
    spares_kept: bool,
    lost: HashMap<usize, Lines>,
    going: HashMap<usize, Lines>,
}

impl<'a> Carried<'a> {
    pub fn new(locked: &'a LockedJournal<'a>, scope: Scope) -> Self {
        Self { locked, spares_kept: scope == Scope::Unkept, lost: HashMap::new(), going: HashMap::new() }
    }

    pub fn hold_last_copies(&mut self, plans: &mut [Plan]) -> Result<()> {
        let is_doubtfully_gone = |plan: &Plan| plan.doubt == Some(Reason::Uncertain) && plan.track.now == State::Absent;
        let spares_kept = self.spares_kept;
        let is_kept = |plan: &Plan| spares_kept && plan.is_aside && !plan.track.kept.is_empty();
        let stays = |plan: &Plan| {
            !plan.goes() && (plan.obstacle.is_some() || plan.is_left || is_doubtfully_gone(plan) || is_kept(plan))
        };
        for (at, plan) in plans.iter().enumerate().filter(|(_, plan)| stays(plan)) {
            if !plan.is_generated && !self.lost.contains_key(&at) {
                self.lost.insert(at, self.lines_only_in(plan, plan.oldest(), &plan.track.now)?);
            }
        }
        let mut losers = HashMap::new();
        for (at, lines) in &self.lost {
            lines.keys().for_each(|line| losers.entry(*line).or_insert_with(Vec::new).push(*at));
        }
        for at in (0..plans.len()).filter(|_| !losers.is_empty()) {
            let plan = &plans[at];
            let Some(result) = plan.result().filter(|_| !plan.is_included && !plan.is_generated) else { continue };
            if !self.going.contains_key(&at) {
                self.going.insert(at, self.lines_only_in(plan, &plan.track.now, result)?);
            }
            let mut shared: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
            for (line, length) in &self.going[&at] {
                for loser in losers.get(line).into_iter().flatten() {
                    shared.entry(*loser).or_default().push(*length);
                }
            }
            if let Some((loser, _)) = shared.iter().find(|(loser, lengths)| is_carried(lengths, &self.lost[loser])) {
                let loser = plans[*loser].path().to_owned();
                (plans[at].doubt, plans[at].because_of) = (Some(Reason::LastCopy), Some(loser));
            }
        }
        Ok(())
    }

    /// Whatever their indentation.
    fn lines_only_in(&self, plan: &Plan, state: &State, other: &State) -> Result<Lines> {
        let lines = |state| -> Result<Lines> {
            let text = content(self.locked, plan, state)?.filter(|bytes| is_text(bytes)).unwrap_or_default();
            let lines = split_lines(&text).into_iter().map(<[u8]>::trim_ascii);
            Ok(lines.map(|line| (blake3::hash(line), line.len())).collect())
        };
        let (mut own, others) = (lines(state)?, lines(other)?);
        own.retain(|line, _| !others.contains_key(line));
        Ok(own)
    }
}

/// `lengths` are those of the `lost` lines that another file has.
fn is_carried(lengths: &[usize], lost: &Lines) -> bool {
    let telling = lengths.iter().filter(|length| **length >= MIN_TELLING_BYTES).count();
    let bytes: usize = lengths.iter().sum();
    telling >= MIN_CARRIED_LINES || (bytes >= MIN_TELLING_BYTES && bytes * 2 >= lost.values().sum())
}
