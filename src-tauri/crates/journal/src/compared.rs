//! The agent's changes with both versions of each file, for a review, a patch or a commit.

use belay_base::Result;
use belay_workspace::split_lines;

use crate::journal::LockedJournal;
use crate::lines::Hunks;
use crate::listing::{content, ends, is_listed, list};
use crate::plan::{Chosen, Plan, Request, Scope};
use crate::review::review;
use crate::state::State;
use crate::{ChangedFile, FileReview, Journal, Selection};

/// The old version and the new: a file's bytes or a link's target. None where there is no file.
pub type Sides = [Option<Vec<u8>>; 2];

pub struct Compared {
    pub file: ChangedFile,
    pub review: FileReview,
    /// What the hunks of `review` lead from and to. A kept line that was changed again is on the old side.
    pub shown: Sides,
    /// All of the change, kept or not. None if the journal has no copy of a side.
    pub whole: Option<Sides>,
    /// The agent made the file, so whatever the old side has was added to it later.
    pub is_created: bool,
    /// As git has them.
    pub modes: [Option<u32>; 2],
    /// When the agent first changed it, in milliseconds since 1970.
    pub since: i64,
    /// The lines that the agent wrote, or simply removed, before its last change to the file.
    pub drafts: Vec<Vec<u8>>,
}

impl Journal {
    /// The last of these turns that changed the file.
    pub fn last_turn_in(&self, Selection { chat_id, turn_ids }: &Selection, path: &str) -> Result<Option<String>> {
        for turn_id in turn_ids.iter().rev() {
            let turn = Selection { chat_id: chat_id.clone(), turn_ids: vec![turn_id.clone()] };
            if self.changed_paths(&turn)?.iter().any(|changed| changed == path) {
                return Ok(Some(turn_id.clone()));
            }
        }
        Ok(None)
    }

    /// Leaves out what a build made, and folders, unless they were moved whole.
    pub fn compare(&self, selection: &Selection) -> Result<Vec<Compared>> {
        let lock = self.lock_when_current(|store| store.steps_in(selection))?;
        let locked = self.locked(&lock)?;
        let steps = locked.store().steps_in(selection)?;
        let request = Request { steps: &steps, chosen: &Chosen::default(), scope: Scope::Review, is_final: false };
        let plans = locked.plan(&request)?;
        let rows = plans.iter().filter(|plan| is_listed(plan)).zip(list(&locked, &plans, Scope::Review)?);
        let is_wanted = |(plan, file): &(&Plan, ChangedFile)| {
            let has_a_file = ends(plan, Scope::Review).into_iter().any(|state| git_mode(state).is_some());
            !file.generated && (has_a_file || file.moved_from.is_some())
        };
        rows.filter(is_wanted).map(|(plan, file)| compare(&locked, plan, file)).collect()
    }
}

fn compare(locked: &LockedJournal, plan: &Plan, file: ChangedFile) -> Result<Compared> {
    let mut review = review(locked, plan, Scope::Review)?;
    let since = plan.steps.iter().map(|step| step.at).min().unwrap_or(0);
    if file.moved_from.is_some() {
        return Ok(Compared {
            file,
            review,
            shown: [None, None],
            whole: None,
            since,
            is_created: false,
            modes: [None, None],
            drafts: Vec::new(),
        });
    }
    let states = ends(plan, Scope::Review);
    let sides = [content(locked, plan, states[0])?, content(locked, plan, states[1])?];
    let is_known = states.iter().zip(&sides).all(|(state, bytes)| bytes.is_some() || !state.is_file());
    let mut shown = sides.clone();
    if states.iter().any(|state| state.is_folder()) {
        review = FileReview::of_versions(&file.path, sides[0].as_deref(), sides[1].as_deref());
    } else if !review.diff.binary {
        let weave = plan.track.weave(locked)?;
        let hunks = Hunks::new(&weave, weave.taking_back(&plan.whole()));
        if hunks.show("").is_some() {
            shown = hunks.texts();
        }
    }
    // The ends of a change that can't be undone may have the user's own edits between them.
    let whole = if plan.obstacle.is_some() { shown.clone() } else { sides };
    let (modes, drafts) = (states.map(git_mode), drafts(locked, plan)?);
    Ok(Compared {
        file,
        review,
        shown,
        whole: is_known.then_some(whole),
        since,
        is_created: *plan.oldest() == State::Absent,
        modes,
        drafts,
    })
}

fn drafts(locked: &LockedJournal, plan: &Plan) -> Result<Vec<Vec<u8>>> {
    let mut drafts = Vec::new();
    for step in plan.steps.iter().rev().skip(1) {
        let before = plan.track.content(locked, &step.change.before)?.unwrap_or_default();
        let after = plan.track.content(locked, &step.change.after)?.unwrap_or_default();
        let (old, new) = (split_lines(&before), split_lines(&after));
        let changes = belay_workspace::replacements(&old, &new).into_iter();
        let written = changes.flat_map(|it| if it.new.is_empty() { &old[it.old] } else { &new[it.new] });
        drafts.extend(written.map(|line| line.to_vec()));
    }
    Ok(drafts)
}

fn git_mode(state: &State) -> Option<u32> {
    match state {
        State::Link { .. } => Some(0o120000),
        State::File { mode, .. } if mode & 0o100 != 0 => Some(0o100755),
        _ => state.is_file().then_some(0o100644),
    }
}
