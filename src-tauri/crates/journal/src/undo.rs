//! Undoing turns, and redoing what was undone.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use belay_base::{Error, ErrorCode, Result};
use belay_workspace::slashed;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::database::Lock;
use crate::journal::Session;
use crate::plan::{Outcome, Plan};
use crate::state::Change;
use crate::store::{Kind, Step, Store};
use crate::{ChangedFile, Journal, Selection};

/// By then a command has ended, or has become a job.
const QUIET_LIMIT: Duration = Duration::from_secs(35);

/// What the user decided about single paths, after the preview.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, TS)]
#[serde(default)]
#[non_exhaustive]
pub struct Choices {
    /// These stay as they are.
    pub leave: Vec<String>,
    /// The uncertain changes to these are undone too.
    pub include: Vec<String>,
    /// These get their old content in spite of a conflict. What they hold is saved first, for redo.
    pub overwrite: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct UndoPreview {
    /// The changes that would be taken back.
    pub files: Vec<ChangedFile>,
    /// Paths that the journal does not cover, if a command ran that could have changed them.
    pub not_covered: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct UndoOutcome {
    pub restored: Vec<String>,
    /// These were left untouched, as were the next two kinds.
    pub conflicts: Vec<String>,
    pub not_covered: Vec<String>,
    pub failures: Vec<Error>,
}

impl Journal {
    pub fn preview_undo(&self, selection: &Selection, choices: &Choices) -> Result<UndoPreview> {
        let lock = self.lock_when_settled()?;
        let (files, ran_commands) = self.session(&lock)?.transaction(false, |session| {
            let sql = "SELECT count(*) FROM actions
                       WHERE chat_id = ? AND command NOT NULL AND turn_id IN (SELECT value FROM json_each(?))";
            let turns = serde_json::json!(selection.turn_ids).to_string();
            let commands = session.store().number(sql, [&selection.chat_id, &turns])?;
            let plans = session.chosen_plans(session.store().steps_in(selection)?, choices)?;
            Ok((session.list(&selection.chat_id, &plans)?, commands > 0))
        })?;
        Ok(UndoPreview { files, not_covered: if ran_commands { self.not_covered() } else { Vec::new() } })
    }

    pub fn undo(&self, selection: &Selection, choices: &Choices) -> Result<UndoOutcome> {
        self.take_back(Kind::Undo, &selection.chat_id, choices, |store| store.steps_in(selection))
    }

    pub fn can_redo(&self, chat_id: &str) -> Result<bool> {
        let lock = self.lock()?;
        Ok(!self.session(&lock)?.store().steps_of_last_undo(chat_id)?.is_empty())
    }

    /// Takes back the chat's last undo or revert.
    pub fn redo(&self, chat_id: &str, choices: &Choices) -> Result<UndoOutcome> {
        self.take_back(Kind::Redo, chat_id, choices, |store| store.steps_of_last_undo(chat_id))
    }

    fn take_back(
        &self,
        kind: Kind,
        chat_id: &str,
        choices: &Choices,
        steps: impl FnOnce(&Store) -> Result<Vec<Step>>,
    ) -> Result<UndoOutcome> {
        let lock = self.lock_when_quiet()?;
        let mut session = self.session(&lock)?;
        let (changes, left) = session.transaction(false, |session| {
            let mut steps = steps(session.store())?;
            steps.iter_mut().for_each(|step| step.change.uncertain &= kind == Kind::Undo);
            let plans = session.chosen_plans(steps, choices)?;
            let (leave, overwrite) = (set(&choices.leave), set(&choices.overwrite));
            let (mut changes, mut left) = (Vec::new(), Vec::new());
            for plan in
                plans.iter().filter(|plan| !(plan.only_shown || plan.follows_contents || leave.contains(&*plan.name)))
            {
                match &plan.outcome {
                    Outcome::Becomes(target) => changes.push(plan.change_to(target.clone())),
                    Outcome::Conflict if overwrite.contains(&*plan.name) && session.is_at_hand(&plan.oldest)? => {
                        changes.push(plan.change_to(plan.oldest.clone()));
                    }
                    _ => left.push(plan),
                }
            }
            Ok((with_their_folders(changes, &plans), UndoOutcome::leaving(left)))
        })?;
        Ok(left.after(&changes, session.restore(kind, chat_id, &changes)?))
    }

    /// The lock, once no command runs. Jobs may go on.
    pub(crate) fn lock_when_quiet(&self) -> Result<Lock> {
        let started = Instant::now();
        loop {
            let lock = self.lock_when_settled()?;
            if self.session(&lock)?.store().open_actions()?.iter().all(|action| action.kind != Kind::Command) {
                return Ok(lock);
            }
            drop(lock);
            if started.elapsed() > QUIET_LIMIT {
                let message = "A command is still running in this workspace. Let it end or stop it, then try again.";
                return Err(Error::new(ErrorCode::ChatBusy, message));
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// The lock, once it is known what the commands of a killed process have changed.
    pub(crate) fn lock_when_settled(&self) -> Result<Lock> {
        let lock = self.lock()?;
        let open = self.session(&lock)?.store().open_actions()?;
        if !open.iter().any(|action| matches!(Lock::try_take(&self.running_mark(action.id)), Ok(Some(_)))) {
            return Ok(lock);
        }
        drop(lock);
        self.after_look(false, &CancellationToken::new(), |_| Ok(()))?;
        self.lock()
    }
}

impl Session<'_> {
    fn chosen_plans(&mut self, steps: Vec<Step>, choices: &Choices) -> Result<Vec<Plan>> {
        let include = set(&choices.include);
        self.plan(steps, |path| include.contains(path))
    }
}

/// Adds the folders that came or went with the paths of `changes`.
pub(crate) fn with_their_folders(mut changes: Vec<Change>, plans: &[Plan]) -> Vec<Change> {
    let above: HashSet<_> = changes.iter().flat_map(|change| change.path.ancestors().skip(1)).collect();
    let folders = plans.iter().filter(|plan| plan.follows_contents && above.contains(plan.path.as_path()));
    let restorable = |plan: &Plan| {
        if let Outcome::Becomes(target) = &plan.outcome { Some(plan.change_to(target.clone())) } else { None }
    };
    let folders: Vec<_> = folders.filter_map(restorable).collect();
    changes.extend(folders);
    changes
}

impl UndoOutcome {
    pub(crate) fn leaving(plans: Vec<&Plan>) -> Self {
        let names =
            |outcome| plans.iter().filter(|plan| plan.outcome == outcome).map(|plan| plan.name.clone()).collect();
        Self { conflicts: names(Outcome::Conflict), not_covered: names(Outcome::NotCovered), ..Self::default() }
    }

    pub(crate) fn after(self, changes: &[Change], failures: Vec<(String, Error)>) -> Self {
        let above: HashSet<_> = changes.iter().flat_map(|change| change.path.ancestors().skip(1)).collect();
        let made =
            changes.iter().filter(|change| change.before != change.after && !above.contains(change.path.as_path()));
        let (failed, failures): (HashSet<_>, _) = failures.into_iter().unzip();
        let restored = made.map(|change| slashed(&change.path)).filter(|name| !failed.contains(name)).collect();
        Self { restored, failures, ..self }
    }

    /// Nothing was left untouched that should have been undone.
    pub fn is_complete(&self) -> bool {
        self.conflicts.is_empty() && self.not_covered.is_empty() && self.failures.is_empty()
    }
}

fn set(paths: &[String]) -> HashSet<&str> {
    paths.iter().map(String::as_str).collect()
}
