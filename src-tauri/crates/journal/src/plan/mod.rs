//! What taking back some recorded changes would do. Planning reads the workspace and writes nothing.
//!
//! Each file is followed through later moves and planned by its own lines. Then the plans are weighed together:
//! what belongs together goes together, and nothing is removed that may be the last copy of something.

mod carried;
mod choices;
mod companions;
mod databases;
mod file;
mod future;
mod generated;
mod holds;
mod moot;
mod moves;
mod places;
mod room;
mod sequence;
mod takeovers;

use std::path::{Path, PathBuf};

use belay_base::Result;
use belay_workspace::slashed;

pub use choices::Choices;
pub(crate) use choices::{Chosen, relative};
pub(crate) use databases::{database_of, is_in_use, live_log, state_before};
pub(crate) use file::Track;
pub(crate) use generated::Generated;
pub(crate) use moot::add_moot_changes;
pub(crate) use places::{Moves, Place, parking_place};
pub(crate) use sequence::{Sequence, Write};

use crate::Reason;
use crate::journal::LockedJournal;
use crate::state::{Marks, State};
use crate::steps::Step;

/// Some turns of one chat.
#[derive(Clone, Debug)]
pub struct Selection {
    pub chat_id: String,
    pub turn_ids: Vec<String>,
}

/// How much of the changes is to be taken back.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope<'a> {
    Undo,
    /// As for an undo, and what would go in a revert although the file is as it first was.
    Review,
    Redo,
    Unkept,
    Hunk(&'a str),
}

pub(crate) struct Request<'a> {
    pub steps: &'a [Step],
    pub chosen: &'a Chosen,
    pub scope: Scope<'a>,
    /// What is about to be replaced has been copied, as far as that could be done.
    pub is_final: bool,
}

/// For one file, folder or link, or for one move.
pub(crate) struct Plan {
    pub track: Track,
    /// The changes to take back, oldest first. Never empty.
    pub steps: Vec<Step>,
    /// What the path would become, and with a conflict what overwriting would make of it.
    pub target: Option<Target>,
    /// For a move: where it leads back to.
    pub back_to: Option<moves::Home>,
    /// It stays for this, unless that is a conflict and `overwrites`.
    pub obstacle: Option<Reason>,
    pub overwrites: bool,
    /// It stays for this, since it was not chosen.
    pub doubt: Option<Reason>,
    pub because_of: Option<PathBuf>,
    /// Some of it stays, since kept lines rest on that.
    pub is_partial: bool,
    pub has_uncertain: bool,
    /// Only its certain changes go.
    pub leaves_uncertain: bool,
    pub is_included: bool,
    pub is_left: bool,
    /// It is no part of what was asked for, and is planned only for the sake of the others.
    pub is_aside: bool,
    /// A folder that came or went with the files in it, and follows them.
    pub follows_contents: bool,
    pub is_generated: bool,
    /// A file of a database, whose target goes by the others.
    pub is_companion: bool,
}

pub(crate) struct Target {
    pub state: State,
    /// The content, if the journal has no copy yet.
    pub bytes: Option<Vec<u8>>,
    pub takes_back: Marks,
}

impl Plan {
    pub fn path(&self) -> &Path {
        &self.track.place.path
    }

    pub fn name(&self) -> String {
        slashed(self.path())
    }

    /// Before the first step, and after the last.
    pub fn oldest(&self) -> &State {
        self.steps.first().map_or(&State::Absent, |step| &step.change.before)
    }

    pub fn newest(&self) -> &State {
        self.steps.last().map_or(&self.track.now, |step| &step.change.after)
    }

    pub fn goes(&self) -> bool {
        let is_free = self.obstacle.is_none_or(|reason| reason.is_conflict() && self.overwrites);
        is_free && self.doubt.is_none() && !self.is_left && !self.is_aside && self.target.is_some()
    }

    /// What the path becomes, unless this stays or is a move.
    pub fn result(&self) -> Option<&State> {
        self.target.as_ref().filter(|_| self.goes() && self.back_to.is_none()).map(|target| &target.state)
    }

    /// Why it stays, or would without a choice.
    pub fn reason(&self) -> Option<Reason> {
        self.obstacle.filter(|reason| !reason.is_conflict()).or(self.doubt).or(self.obstacle)
    }

    fn block(&mut self, reason: Reason, because_of: Option<&Path>) {
        self.obstacle = Some(reason);
        self.because_of = because_of.map(Into::into);
    }
}

impl LockedJournal<'_> {
    /// Sorted by path, and without what would have no effect.
    pub fn plan(&self, request: &Request) -> Result<Vec<Plan>> {
        let moves = Moves::load(self.store())?;
        let mut plans = file::plan_each(self, request, &moves)?;
        plans.extend(moves::plan_moves(self, request, &moves)?);
        databases::plan_as_one(self, request, &moves, &mut plans)?;
        companions::spare_new_repositories(self.files, request, &moves, &mut plans);
        plans.sort_by(|one, other| one.path().cmp(other.path()));
        room::check(self, &mut plans, request.is_final)?;
        sequence::mark_folders(&mut plans);
        let mut carried = carried::Carried::new(self, request.scope);
        // Each of these only ever makes more of them stay.
        loop {
            let going = plans.iter().filter(|plan| plan.goes()).count();
            companions::keep_together(self.files, &mut plans);
            holds::hold_last_copies(self, &mut plans)?;
            carried.hold_last_copies(&mut plans)?;
            sequence::check_the_way(self.files, &mut plans);
            if plans.iter().filter(|plan| plan.goes()).count() == going {
                return Ok(plans);
            }
        }
    }
}
