//! Undoing turns, and what undo, revert and redo share: from a plan to the writes.

use std::time::{Duration, Instant};

use belay_base::{Error, ErrorCode, Result};
use belay_storage::Lock;
use tokio_util::sync::CancellationToken;

use crate::journal::LockedJournal;
use crate::listing::{branch_change, list};
use crate::plan::{Chosen, Moves, Plan, Request, Scope, Sequence, Write, add_moot_changes};
use crate::progress::stopped;
use crate::record::Look;
use crate::state::{Change, Marks, State};
use crate::steps::Step;
use crate::store::{Kind, Store, json};
use crate::{Author, BranchChange, Choices, Journal, Selection, UndoOutcome, UndoPreview};

/// By then a command has ended, or has become a job.
const QUIET_LIMIT: Duration = Duration::from_secs(35);

impl Journal {
    pub fn preview_undo(&self, selection: &Selection, choices: &Choices) -> Result<UndoPreview> {
        let chosen = Chosen::new(self.files.root(), choices)?;
        let lock = self.lock_when_current(|store| store.steps_in(selection))?;
        let mut locked = self.locked(&lock)?;
        let steps = locked.store().steps_in(selection)?;
        chosen.check(&locked, &steps)?;
        // In one transaction, the queries for each file need no locks of their own.
        let request = Request { steps: &steps, chosen: &chosen, scope: Scope::Undo, is_final: false };
        let plans = locked.transaction(false, |locked| locked.plan(&request))?;
        let sql = "SELECT command FROM actions
                   WHERE chat_id = ? AND command NOT NULL AND turn_id IN (SELECT value FROM json_each(?))";
        let commands: Vec<String> =
            locked.store().query(sql, [&selection.chat_id, &json(&selection.turn_ids)], |row| row.get(0))?;
        // Nearly every folder has a repository, and few commands have to do with it.
        let may_have_changed =
            |path: &String| commands.iter().any(|command| !path.ends_with(".git/") || command.contains("git"));
        Ok(UndoPreview {
            files: list(&locked, &plans, Scope::Undo)?,
            not_covered: self.not_covered().into_iter().filter(may_have_changed).collect(),
            branch: branch_change(&locked, &steps),
            ..UndoPreview::default()
        })
    }

    /// `head` is the last entry of the chat's log.
    pub fn undo(&self, selection: &Selection, choices: &Choices, head: Option<i64>) -> Result<UndoOutcome> {
        let chosen = Chosen::new(self.files.root(), choices)?;
        let lock = self.lock_when_quiet(Some(&selection.chat_id), |store| store.steps_in(selection))?;
        let mut locked = self.locked(&lock)?;
        let steps = locked.store().steps_in(selection)?;
        chosen.check(&locked, &steps)?;
        let author = Author::in_chat(&selection.chat_id, head);
        Ok(locked.take_back(&author, &steps, &chosen, Scope::Undo)?.1)
    }

    pub fn branch_change(&self, selection: &Selection) -> Result<Option<BranchChange>> {
        let lock = self.lock()?;
        let locked = self.locked(&lock)?;
        Ok(branch_change(&locked, &locked.store().steps_in(selection)?))
    }

    /// The lock, once no command runs. Jobs may go on.
    pub(crate) fn lock_when_quiet(
        &self,
        chat_id: Option<&str>,
        steps: impl Fn(&Store) -> Result<Vec<Step>>,
    ) -> Result<Lock> {
        let (started, meter) = (Instant::now(), self.writes.meter(chat_id));
        let lock =
            || self.lock_unless(&meter.stop).map_err(|error| if meter.stop.is_cancelled() { stopped() } else { error });
        let is_busy = |lock: &Lock| -> Result<bool> {
            let locked = self.locked(lock)?;
            let mut commands = locked.store().open_actions()?.into_iter().filter(|action| action.kind == Kind::Command);
            Ok(commands.any(|action| !matches!(Lock::try_take(&self.running_mark(action.id)), Ok(Some(_)))))
        };
        while started.elapsed() < QUIET_LIMIT {
            if !is_busy(&lock()?)? {
                let lock = self.lock_when_current(&steps)?;
                if !is_busy(&lock)? {
                    return Ok(lock);
                }
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        let message = "A command is still running in this workspace. Let it end or stop it, then try again.";
        Err(Error::new(ErrorCode::ChatBusy, message))
    }

    /// The lock, once it is known what jobs and killed commands have changed, and where the folders and the
    /// hard links of `steps` are.
    pub(crate) fn lock_when_current(&self, steps: impl Fn(&Store) -> Result<Vec<Step>>) -> Result<Lock> {
        let lock = self.lock()?;
        let needs_look = {
            let locked = self.locked(&lock)?;
            let steps = steps(locked.store())?;
            let has_hard_links = steps.iter().any(|step| self.files.has_other_names(&step.change.path));
            has_hard_links || locked.has_unwatched_commands()? || locked.may_have_moved(&steps)?
        };
        if !needs_look {
            return Ok(lock);
        }
        drop(lock);
        self.after_look(&Look::looking(), &CancellationToken::new(), |_| Ok(()))?;
        self.lock()
    }
}

impl LockedJournal<'_> {
    /// Gives the plans too, for a caller that must know what stayed.
    pub fn take_back(
        &mut self,
        author: &Author,
        steps: &[Step],
        chosen: &Chosen,
        scope: Scope,
    ) -> Result<(Vec<Plan>, UndoOutcome)> {
        let (plans, sequence, changes) = self.transaction(false, |locked| {
            let mut plans = locked.plan(&Request { steps, chosen, scope, is_final: false })?;
            let replaced = |plan: &&Plan| plan.result().is_some() && !plan.track.place.is_covered();
            let paths: Vec<_> = plans.iter().filter(replaced).map(|plan| plan.path().to_owned()).collect();
            locked.look_at(paths.iter())?;
            let is_saved = |plan: &Plan| {
                !plan.track.now.is_file()
                    || (plan.track.now.hash().is_some() && locked.state(plan.path()) == plan.track.now)
            };
            if !plans.iter().filter(replaced).all(is_saved) {
                // A file that has only now been copied is known better in its changes too.
                let steps =
                    locked.store().steps("changes.id IN (SELECT value FROM json_each(?))", [json(&ids(steps))])?;
                plans = locked.plan(&Request { steps: &steps, chosen, scope, is_final: true })?;
            }
            let sequence = Sequence::of(locked.files, &plans);
            let changes = sequence.writes.iter().map(|write| locked.change(&plans[write.plan], write, scope));
            let mut changes = changes.collect::<Result<Vec<_>>>()?;
            if !changes.is_empty() && matches!(scope, Scope::Undo | Scope::Redo) {
                add_moot_changes(locked, &Request { steps, chosen, scope, is_final: true }, &plans, &mut changes)?;
            }
            Ok((plans, sequence, changes))
        })?;
        let failures = self.restore(if scope == Scope::Redo { Kind::Redo } else { Kind::Undo }, author, changes)?;
        let outcome = UndoOutcome::of(&plans, &sequence, failures);
        Ok((plans, outcome))
    }

    fn change(&self, plan: &Plan, write: &Write, scope: Scope) -> Result<Change> {
        let target = plan.target.as_ref().ok_or_else(|| Error::internal("a plan that goes has no target"))?;
        if let Some(bytes) = &target.bytes {
            self.store().add_bytes(bytes)?;
        }
        let change = Change {
            moved_from: write.moved_from.clone(),
            takes_back: if write.is_last { target.takes_back.clone() } else { Marks::default() },
            before_at: self.files.stat(plan.path()).map(|stat| stat.modified_ns / 1_000_000),
            ..Change::new(write.path.clone(), plan.track.now.clone(), target.state.clone())
        };
        if scope != Scope::Redo || plan.obstacle.is_none() || plan.back_to.is_some() || plan.is_companion {
            return Ok(change);
        }
        // A redo over a conflict becomes a change of the turn, so that undoing the turn brings back what it replaced.
        let undone = plan.steps.iter().map(|step| &step.change.takes_back);
        let undone =
            undone.flat_map(|marks| marks.whole.iter().copied().chain(marks.parts.iter().map(|part| part.last))).max();
        let turn_id =
            plan.track.steps.iter().find(|step| Some(step.id) == undone).and_then(|step| step.change.turn_id.clone());
        Ok(Change { turn_id, takes_back: Marks::default(), replaces: ids(&plan.steps), ..change })
    }

    /// A command in the foreground has its own look when it ends.
    fn has_unwatched_commands(&self) -> Result<bool> {
        let is_dead = |id| matches!(Lock::try_take(&self.journal.running_mark(id)), Ok(Some(_)));
        Ok(self.store().open_actions()?.iter().any(|action| action.kind == Kind::Job || is_dead(action.id)))
    }

    fn may_have_moved(&self, steps: &[Step]) -> Result<bool> {
        let moves = Moves::load(self.store())?;
        let places: Vec<_> = steps.iter().map(|step| moves.place_of(step).path).collect();
        let mut files: Vec<_> = places.iter().collect();
        files.dedup_by_key(|path| path.parent());
        let has_left = |path: &&std::path::PathBuf| {
            let was_in_a_folder =
                path.parent().is_some_and(|folder| matches!(self.state(folder), State::Folder { .. }));
            was_in_a_folder && !self.is_in_the_same_folder(path)
        };
        Ok(steps.iter().any(|step| step.change.moved_from.is_some()) || files.iter().any(has_left))
    }
}

fn ids(steps: &[Step]) -> Vec<i64> {
    steps.iter().map(|step| step.id).collect()
}
