//! Files that are sound only together: a database with its log, and all that is in a `.git`.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use belay_base::Result;
use belay_workspace::FileSystemService;

use super::places::Place;
use super::{Chosen, Plan, Request, Scope, Target, Track};
use crate::Reason;
use crate::journal::Session;
use crate::state::{Marks, State};

const LOGS: [&str; 2] = ["-wal", "-journal"];
/// SQLite makes this one anew from the log.
const INDEX: &str = "-shm";

/// A log that has come since would be played into the older database. It is a conflict, and overwriting removes it.
pub(super) fn add_those_in_the_way(session: &Session, plans: &mut Vec<Plan>) -> Result<()> {
    let planned: HashSet<_> = plans.iter().map(|plan| plan.path().to_owned()).collect();
    let mut added = Vec::new();
    for plan in plans.iter_mut().filter(|plan| changes_content(plan) && !plan.track.place.is_covered()) {
        for log in LOGS.map(|suffix| with_suffix(plan.path(), suffix)) {
            if planned.contains(&log)
                || session.files.stat(&log).is_none_or(|stat| stat.size == 0)
                || !is_database(session, plan)?
            {
                continue;
            }
            if plan.obstacle.is_none() {
                plan.block(Reason::Together, Some(&log));
            }
            if plan.goes() {
                let track = Track {
                    place: Place::new(&log),
                    steps: Vec::new(),
                    kept: Marks::default(),
                    now: session.peek(&log, None),
                };
                let request = Request { steps: &[], chosen: &Chosen::default(), scope: Scope::Undo, is_final: false };
                let target = Some(Target { state: State::Absent, bytes: None, takes_back: Marks::default() });
                added.push(Plan { target, is_included: true, ..Plan::new(track, Vec::new(), &request, &[]) });
            }
        }
    }
    plans.extend(added);
    Ok(())
}

pub(super) fn keep_together(files: &FileSystemService, plans: &mut [Plan]) {
    let mut families: BTreeMap<PathBuf, Vec<usize>> = BTreeMap::new();
    for (at, plan) in plans.iter().enumerate().filter(|(_, plan)| plan.back_to.is_none()) {
        families.entry(family(plan.path())).or_default().push(at);
    }
    for (head, members) in families {
        if !members.iter().any(|at| plans[*at].target.is_some()) {
            continue;
        }
        if is_in_use(files, &head) {
            for at in &members {
                plans[*at].block(Reason::InUse, None);
            }
            continue;
        }
        // Overwriting one of them is meant for all.
        if members.iter().any(|at| plans[*at].overwrites) {
            members.iter().for_each(|at| plans[*at].overwrites = true);
        }
        let matters = |plan: &&Plan| !plan.follows_contents && plan.path() != with_suffix(&head, INDEX);
        let staying = members.iter().map(|at| &plans[*at]).filter(matters).find(|plan| !plan.goes());
        let Some(staying) = staying.map(|plan| plan.path().to_owned()) else { continue };
        for at in members {
            if plans[at].goes() {
                plans[at].block(Reason::Together, Some(&staying));
            }
            plans[at].overwrites = false;
        }
    }
}

/// A program that has a database open would go on with the file that undo has replaced.
pub(crate) fn is_in_use(files: &FileSystemService, database: &Path) -> bool {
    LOGS.iter().any(|suffix| files.stat(&with_suffix(database, suffix)).is_some()) && files.is_locked(database)
}

/// The log that holds changes which the database at `path` does not have yet.
pub(crate) fn live_log(files: &FileSystemService, path: &Path) -> Option<PathBuf> {
    LOGS.map(|suffix| with_suffix(path, suffix))
        .into_iter()
        .find(|log| files.stat(log).is_some_and(|stat| stat.size > 0))
}

fn changes_content(plan: &Plan) -> bool {
    let target = plan.target.as_ref().filter(|_| plan.back_to.is_none());
    target.is_some_and(|target| !target.state.has_content_of(&plan.track.now))
}

/// `work-journal` beside a text named `work` is no log.
fn is_database(session: &Session, plan: &Plan) -> Result<bool> {
    let content = plan.track.content(session, &plan.track.now)?;
    Ok(!plan.track.now.is_folder() && content.is_none_or(|bytes| bytes.is_empty() || !belay_workspace::is_text(&bytes)))
}

fn family(path: &Path) -> PathBuf {
    if let Some(repository) = path.ancestors().filter(|above| above.ends_with(".git")).last() {
        return repository.into();
    }
    let name = path.to_str().unwrap_or_default();
    LOGS.iter().chain([&INDEX]).find_map(|suffix| name.strip_suffix(suffix)).map_or(path.into(), Into::into)
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
