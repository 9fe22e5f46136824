//! The agent's changes as the user reviews them. A file's diff leads from what undo would make of it
//! to what it is now, so the user's own edits are not in it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use belay_base::{Error, ErrorCode, Result};
use belay_workspace::{ChangeKind, FileDiff, LineDiff, content_hash, image_type};
use serde::Serialize;
use ts_rs::TS;

use crate::journal::Session;
use crate::plan::{Outcome, Plan};
use crate::state::{Change, State};
use crate::store::Kind;
use crate::undo::with_their_folders;
use crate::{Journal, Selection, UndoOutcome};

/// Lines are counted in this many files of a list.
const COUNTED_FILES: usize = 500;
const MAX_IMAGE_BYTES: usize = 10_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChangedFile {
    pub path: String,
    pub kind: ChangeKind,
    pub entry: EntryKind,
    /// Lines. Both are 0 for a binary file, and past the first 500 files of a list.
    pub added: usize,
    pub removed: usize,
    /// The mode before and after, if it changed.
    pub modes: Option<(u32, u32)>,
    /// The commands that changed it. Empty if only file tools did.
    pub commands: Vec<String>,
    /// The one among them that also moved git's HEAD. Undo puts back files, not HEAD.
    pub moved_head: Option<String>,
    pub undoable: Undoable,
    /// Some change to it came while a job or a second command ran, and is undone only if chosen.
    pub uncertain: bool,
    /// The user has kept all of it.
    pub kept: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum EntryKind {
    File,
    Folder,
    Link,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Undoable {
    Yes,
    /// All of its changes are uncertain.
    IfChosen,
    /// The same lines were changed again since.
    Conflict,
    /// There is no copy: it is too large, is an ignored folder, or gave way to the budget.
    NotCovered,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FileReview {
    /// A link's diff is of its target.
    pub diff: FileDiff,
    pub kept_hunks: Vec<String>,
    /// With a conflict: from the file as it is now to what overwriting would make of it.
    pub conflict: Option<FileDiff>,
    /// `data:` URLs.
    pub image_before: Option<String>,
    pub image_after: Option<String>,
}

impl Journal {
    pub fn changes(&self, selection: &Selection) -> Result<Vec<ChangedFile>> {
        self.with_plans(selection, None, |session, plans| session.list(&selection.chat_id, &plans))
    }

    /// Sorted. Quicker than [`Self::changes`], since it looks at no file.
    pub fn changed_paths(&self, selection: &Selection) -> Result<Vec<String>> {
        let changes = self.session(&self.lock()?)?.store().steps_in(selection)?.into_iter().map(|step| step.change);
        let files =
            changes.filter(|change| !change.uncertain && !change.before.is_folder() && !change.after.is_folder());
        let names: std::collections::BTreeSet<_> = files.map(|change| belay_workspace::slashed(&change.path)).collect();
        Ok(names.into_iter().collect())
    }

    pub fn review(&self, selection: &Selection, path: &str) -> Result<FileReview> {
        self.with_plans(selection, Some(path), |session, plans| {
            let plan = plans.first().ok_or_else(|| gone(path))?;
            let [before, after] = session.sides(plan)?;
            let conflict = match plan.outcome {
                Outcome::Conflict => {
                    let [now, oldest] = [session.shown(&plan.now)?, session.shown(&plan.oldest)?];
                    Some(LineDiff::new(now.as_deref(), oldest.as_deref()).show(path, |_| true))
                }
                _ => None,
            };
            Ok(FileReview {
                diff: LineDiff::new(before.as_deref(), after.as_deref()).show(path, |_| true),
                kept_hunks: session.store().kept(&selection.chat_id, &plan.path)?.into_iter().collect(),
                conflict,
                image_before: before.as_deref().and_then(data_url),
                image_after: after.as_deref().and_then(data_url),
            })
        })
    }

    /// Marks a hunk, a file or everything as reviewed. Undoing its turn still takes it back.
    pub fn keep(&self, selection: &Selection, path: Option<&str>, hunk: Option<&str>) -> Result<()> {
        self.with_plans(selection, path, |session, plans| {
            for plan in plans.iter().filter(|plan| plan.has_effect()) {
                for part in session.parts(plan)?.iter().filter(|part| hunk.is_none_or(|hunk| hunk == *part)) {
                    session.store().keep(&selection.chat_id, &plan.path, part)?;
                }
            }
            Ok(())
        })
    }

    /// Takes back a hunk, or what is not kept of a file or of everything. Redo brings it back.
    pub fn revert(&self, selection: &Selection, path: Option<&str>, hunk: Option<&str>) -> Result<UndoOutcome> {
        let lock = self.lock_when_quiet()?;
        let mut session = self.session(&lock)?;
        let (changes, left) = session.transaction(false, |session| {
            let plans = session.plans(selection, path)?;
            let chosen = plans.iter().filter(|plan| path.is_some() || !(plan.only_shown || plan.follows_contents));
            let (mut changes, mut left) = (Vec::new(), Vec::new());
            for plan in chosen.filter(|plan| plan.has_effect()) {
                match &plan.outcome {
                    Outcome::Becomes(target) => {
                        changes.extend(session.reverting(&selection.chat_id, plan, target, hunk)?)
                    }
                    _ => left.push(plan),
                }
            }
            if let Some(path) = path.filter(|_| changes.is_empty() && left.is_empty()) {
                return Err(gone(path));
            }
            Ok((with_their_folders(changes, &plans), UndoOutcome::leaving(left)))
        })?;
        Ok(left.after(&changes, session.restore(Kind::Undo, &selection.chat_id, &changes)?))
    }

    fn with_plans<T>(
        &self,
        selection: &Selection,
        path: Option<&str>,
        work: impl FnOnce(&Session, Vec<Plan>) -> Result<T>,
    ) -> Result<T> {
        self.session(&self.lock_when_settled()?)?.transaction(false, |session| {
            let plans = session.plans(selection, path)?;
            work(session, plans)
        })
    }
}

impl Session<'_> {
    pub(crate) fn list(&self, chat_id: &str, plans: &[Plan]) -> Result<Vec<ChangedFile>> {
        let listed = plans.iter().filter(|plan| plan.has_effect() && !plan.follows_contents);
        listed.enumerate().map(|(at, plan)| self.summary(chat_id, plan, at < COUNTED_FILES)).collect()
    }

    fn plans(&mut self, selection: &Selection, only: Option<&str>) -> Result<Vec<Plan>> {
        let mut steps = self.store().steps_in(selection)?;
        steps.retain(|step| only.is_none_or(|only| belay_workspace::slashed(&step.change.path) == only));
        self.plan(steps, |_| false)
    }

    fn summary(&self, chat_id: &str, plan: &Plan, counts_lines: bool) -> Result<ChangedFile> {
        let (before, after) = ends(plan);
        let [old, new] = if counts_lines { self.sides(plan)? } else { [None, None] };
        let diff = LineDiff::new(old.as_deref(), new.as_deref()).show("", |_| true);
        let kept = self.store().kept(chat_id, &plan.path)?;
        let mut commands: Vec<_> = plan.steps.iter().filter_map(|step| step.command.clone()).collect();
        commands.dedup();
        Ok(ChangedFile {
            path: plan.name.clone(),
            kind: match (before, after) {
                (State::Absent, _) => ChangeKind::Created,
                (_, State::Absent) => ChangeKind::Deleted,
                _ => ChangeKind::Modified,
            },
            entry: match if *after == State::Absent { before } else { after } {
                State::Link { .. } => EntryKind::Link,
                state if state.is_folder() => EntryKind::Folder,
                _ => EntryKind::File,
            },
            added: diff.added,
            removed: diff.removed,
            modes: before.mode().zip(after.mode()).filter(|(before, after)| before != after),
            commands,
            moved_head: plan.steps.iter().find(|step| step.moved_head).and_then(|step| step.command.clone()),
            undoable: match plan.outcome {
                Outcome::NotCovered => Undoable::NotCovered,
                _ if plan.only_shown => Undoable::IfChosen,
                Outcome::Conflict => Undoable::Conflict,
                Outcome::Becomes(_) => Undoable::Yes,
            },
            uncertain: plan.has_uncertain,
            kept: !kept.is_empty() && self.parts(plan)?.iter().all(|part| kept.contains(part)),
        })
    }

    /// The change that takes back `hunk`, or else all that is not kept.
    fn reverting(&self, chat_id: &str, plan: &Plan, target: &State, hunk: Option<&str>) -> Result<Option<Change>> {
        let kept = self.store().kept(chat_id, &plan.path)?;
        let chosen = |part: &str| hunk.map_or(!kept.contains(part), |hunk| hunk == part);
        let parts = self.parts(plan)?;
        let (State::File { .. }, false) = (&plan.now, parts.iter().all(|part| chosen(part))) else {
            return Ok(parts.iter().all(|part| chosen(part)).then(|| plan.change_to(target.clone())));
        };
        if !parts.iter().any(|part| chosen(part)) {
            return Ok(None);
        }
        let [before, after] = self.sides(plan)?;
        let hash = self.store().add_bytes(&LineDiff::new(before.as_deref(), after.as_deref()).reverting(chosen))?;
        // It joins the turn whose change it amends, so that what is left can still be shown and undone.
        let amended = Change::new(plan.path.clone(), plan.now.clone(), plan.now.with_hash(hash));
        let turn_id = self.turn_amended(plan, &amended.after)?;
        Ok(Some(Change { turn_id, uncertain: plan.only_shown, ..amended }))
    }

    /// The ids of a change's hunks, or one id for a change that has none.
    fn parts(&self, plan: &Plan) -> Result<Vec<String>> {
        let [before, after] = self.sides(plan)?;
        let hunks: Vec<_> = LineDiff::new(before.as_deref(), after.as_deref()).hunk_ids().map(String::from).collect();
        let whole = || vec![content_hash(serde_json::json!(ends(plan)).to_string().as_bytes())];
        Ok(if hunks.is_empty() { whole() } else { hunks })
    }

    fn sides(&self, plan: &Plan) -> Result<[Option<Vec<u8>>; 2]> {
        let (before, after) = ends(plan);
        Ok(if plan.outcome == Outcome::NotCovered { [None, None] } else { [self.shown(before)?, self.shown(after)?] })
    }

    fn shown(&self, state: &State) -> Result<Option<Vec<u8>>> {
        if let State::Link { target } = state { Ok(Some(target.clone())) } else { self.bytes(state) }
    }
}

fn ends(plan: &Plan) -> (&State, &State) {
    if let Outcome::Becomes(target) = &plan.outcome { (target, &plan.now) } else { (&plan.oldest, &plan.newest) }
}

fn data_url(bytes: &[u8]) -> Option<String> {
    let media_type = image_type(bytes).filter(|_| bytes.len() <= MAX_IMAGE_BYTES)?;
    Some(format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes)))
}

fn gone(path: &str) -> Error {
    Error::new(ErrorCode::StaleFile, format!("That change to {path} is no longer there. Look at the list again."))
}
