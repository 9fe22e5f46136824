//! A SQLite database and its logs are sound only as they were at one moment. They all go back to one, or none does.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use belay_base::Result;
use belay_workspace::{FileSystemService, is_text};

use super::places::{Moves, Place};
use super::{Plan, Request, Scope, Target, Track};
use crate::Reason;
use crate::journal::LockedJournal;
use crate::state::{Marks, State};
use crate::steps::Step;

const LOGS: [&str; 2] = ["-wal", "-journal"];
/// SQLite makes this one anew from the log.
const INDEX: &str = "-shm";

/// One file of a database.
struct Member {
    path: PathBuf,
    /// Its own among the changes to take back.
    steps: Vec<Step>,
    then: State,
    now: State,
}

/// Puts plans for all files of each database in place of those that were made file by file, unless these will do.
pub(super) fn plan_as_one(
    locked: &LockedJournal,
    request: &Request,
    moves: &Moves,
    plans: &mut Vec<Plan>,
) -> Result<()> {
    let mut databases: BTreeMap<PathBuf, Vec<(PathBuf, &Step)>> = BTreeMap::new();
    for step in request.steps.iter().filter(|step| step.change.moved_from.is_none()) {
        let place = moves.place_of(step);
        if !place.is_covered() && !is_index(&place.path) {
            databases.entry(database_of(&place.path)).or_default().push((place.path, step));
        }
    }
    for (database, steps) in databases {
        let has_log = steps.iter().any(|(path, _)| *path != database) || live_log(locked.files, &database).is_some();
        if !has_log {
            continue;
        }
        let members = members(locked, moves, &database, &steps)?;
        if !is_database(locked, &members[0])? || members.iter().all(Member::is_as_it_was_left) {
            continue;
        }
        plans.retain(|plan| plan.back_to.is_some() || !members.iter().any(|member| member.path == plan.path()));
        let all: Vec<_> = steps.iter().map(|(_, step)| (*step).clone()).collect();
        let changed = members.iter().find(|member| !member.is_as_it_was_left()).map(|member| &member.path);
        for member in members.iter().filter(|member| !member.now.has_content_of(&member.then)) {
            let mut plan = conflict(locked, request, moves, member, &all)?;
            if plan.obstacle.is_none() && Some(&member.path) == changed {
                plan.block(Reason::ChangedSince, None);
            } else if plan.obstacle.is_none() {
                plan.block(Reason::Together, changed.map(PathBuf::as_path));
            }
            plans.push(plan);
        }
    }
    for plan in plans.iter_mut().filter(|plan| is_index(plan.path()) && plan.obstacle.is_some()) {
        plan.is_aside = true;
    }
    Ok(())
}

/// Its own path, unless it is named as a log or an index is.
pub(crate) fn database_of(path: &Path) -> PathBuf {
    let name = path.to_str().unwrap_or_default();
    LOGS.iter().chain([&INDEX]).find_map(|suffix| name.strip_suffix(suffix)).map_or(path.into(), Into::into)
}

pub(super) fn is_index(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(INDEX.as_bytes())
}

/// A program that has a database open would go on with the file that undo has replaced.
pub(crate) fn is_in_use(files: &FileSystemService, database: &Path) -> bool {
    logs(database).iter().any(|log| files.stat(log).is_some()) && files.is_locked(database)
}

/// The log that holds changes which the database does not have yet.
pub(crate) fn live_log(files: &FileSystemService, database: &Path) -> Option<PathBuf> {
    logs(database).into_iter().find(|log| files.stat(log).is_some_and(|stat| stat.size > 0))
}

/// What was at `path` before the first change to it that `is_later`, or else at the last look.
pub(crate) fn state_before(
    locked: &LockedJournal,
    moves: &Moves,
    path: &Path,
    is_later: impl Fn(&Step) -> bool,
) -> Result<State> {
    let later = moves.steps_at(locked.store(), &Place::new(path))?.into_iter().find(is_later);
    Ok(later.map_or_else(|| locked.state(path), |step| step.change.before))
}

impl Member {
    /// Nobody else has changed it, between the changes or since.
    fn is_as_it_was_left(&self) -> bool {
        let mut state = &self.then;
        for step in &self.steps {
            if !step.change.before.has_content_of(state) {
                return false;
            }
            state = &step.change.after;
        }
        state.has_content_of(&self.now)
    }
}

/// The database first.
fn members(locked: &LockedJournal, moves: &Moves, database: &Path, steps: &[(PathBuf, &Step)]) -> Result<Vec<Member>> {
    let first = steps[0].1;
    let mut members = Vec::new();
    for path in [database.to_owned()].into_iter().chain(logs(database)) {
        let own: Vec<_> = steps.iter().filter(|(at, _)| *at == path).map(|(_, step)| (*step).clone()).collect();
        let then = match own.first() {
            _ if path == database => state_before(locked, moves, &path, |step| step.id >= first.id)?,
            Some(step) if step.action == first.action || step.change.before_at.is_some_and(|at| at <= first.at) => {
                step.change.before.clone()
            }
            Some(_) => State::Absent,
            None => match locked.files.stat(&path) {
                Some(stat) if stat.size == 0 || stat.modified_ns / 1_000_000 <= first.at => locked.peek(&path, None),
                _ => State::Absent,
            },
        };
        let now = locked.peek(&path, Some(own.last().map_or(&then, |step| &step.change.after)));
        members.push(Member { path, steps: own, then, now });
    }
    Ok(members)
}

/// A file with no change of its own stands for `all` those of the others.
fn conflict(locked: &LockedJournal, request: &Request, moves: &Moves, member: &Member, all: &[Step]) -> Result<Plan> {
    let steps = if member.steps.is_empty() { all.to_vec() } else { member.steps.clone() };
    let kept = locked.store().kept(&steps)?;
    let is_kept = request.scope == Scope::Unkept && steps.iter().all(|step| kept.whole.contains(&step.id));
    let track =
        Track { kept, now: member.now.clone(), ..Track::load(locked, moves, Place::new(&member.path), all[0].id)? };
    let names: Vec<_> = steps.iter().flat_map(|step| moves.names(step)).chain([member.path.clone()]).collect();
    let mut plan = Plan::new(track, steps, request, &names);
    plan.is_companion = true;
    plan.is_aside |= is_kept || matches!(request.scope, Scope::Hunk(_));
    plan.doubt = (plan.has_uncertain && !plan.is_included).then_some(Reason::Uncertain);
    if locked.is_at_hand(&member.then)? {
        let takes_back = Marks { whole: all.iter().map(|step| step.id).collect(), parts: Vec::new() };
        plan.target = Some(Target { state: member.then.clone(), bytes: None, takes_back });
    } else {
        plan.block(Reason::NoCopy, None);
    }
    Ok(plan)
}

/// `work-journal` beside a text named `work`, or beside nothing, is no log.
fn is_database(locked: &LockedJournal, member: &Member) -> Result<bool> {
    let Some(state) = [&member.then, &member.now].into_iter().find(|state| state.is_file()) else { return Ok(false) };
    let content = state.hash().map_or(Ok(None), |hash| locked.store().bytes(hash))?;
    Ok(content.is_none_or(|bytes| bytes.is_empty() || !is_text(&bytes)))
}

fn logs(database: &Path) -> [PathBuf; 2] {
    LOGS.map(|suffix| {
        let mut name = database.as_os_str().to_owned();
        name.push(suffix);
        name.into()
    })
}
