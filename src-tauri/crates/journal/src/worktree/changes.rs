//! What differs between a worktree and its baseline.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_base::{Result, now_ms};
use belay_workspace::tree::{Node, Rank, Scanner, Sight, View};
use belay_workspace::{content_hash, lacks_a_change, reverts_a_change, slashed};

use super::baseline::{Advance, Baseline, Holds, Name};
use super::doubt::{Doubt, doubtful};
use crate::Journal;
use crate::arrival::{Arrival, Incoming};
use crate::copies::MAX_HELD_BYTES;
use crate::peek::found;
use crate::plan::{Generated, database_of};
use crate::state::{Inode, State, path_from};
use crate::steps::Step;
use crate::store::Kind;

/// The modes that git gives a file that it writes, whichever it had.
const GITS_MODES: [u32; 4] = [0o644, 0o664, 0o755, 0o775];

pub struct WorktreeChanges {
    pub(super) baseline: Baseline,
    pub(super) arrival: Arrival,
    pub(super) not_brought: Vec<String>,
    doubtful: BTreeMap<PathBuf, Doubt>,
    pub(super) set_back: BTreeSet<PathBuf>,
}

/// A worktree's entries that are not as they started.
#[derive(Default)]
pub(super) struct Survey {
    pub changed: BTreeMap<PathBuf, State>,
    /// The ignored files among them.
    ignored: Vec<PathBuf>,
    /// Files that a build has made, by the folder of its output.
    pub generated: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// Nested repositories, and folders that can't be looked into.
    pub closed: Vec<PathBuf>,
}

impl Baseline {
    /// What the set-up command has made of ignored files is no change of the chat's.
    pub fn take_in_set_up(mut self, worktree: &Journal) -> Result<()> {
        let mut survey = self.survey(worktree, &[])?;
        let mut advances = Vec::new();
        for path in &survey.ignored {
            let Some(state) = survey.changed.remove(path) else { continue };
            let to = self.version(state, worktree.files.content(path, MAX_HELD_BYTES))?;
            advances.push(Advance { path: Name::of(path), to, holds: Holds::Always, at: now_ms() as i64 });
        }
        self.advance(advances)
    }

    pub fn changes(self, worktree: &Journal, project: &Journal) -> Result<WorktreeChanges> {
        let (root, steps) = (worktree.files.hold_root(), worktree.all_steps()?);
        let survey = self.survey(worktree, &steps)?;
        let mut theirs = survey.changed;
        let advanced = self.later.advances.iter().map(|advance| advance.path.path());
        for path in advanced.chain(theirs.keys().map(|path| database_of(path))).collect::<Vec<_>>() {
            theirs.entry(path).or_insert_with_key(|path| found(&worktree.files, path).0);
        }
        root.expect()?;
        let advances = self.advances_that_hold(project, &theirs)?;
        let mut entries = Vec::new();
        for (path, state) in &theirs {
            let base = advances.get(path).map(|advance| &advance.to).or(self.start.get(path));
            let mut incoming =
                Incoming::new(path.clone(), base.map_or(State::Absent, |it| it.state.clone()), state.clone());
            if is_as_git_writes_it(&incoming) {
                incoming.theirs = incoming.theirs.with_mode(incoming.base.mode());
            }
            if incoming.theirs != incoming.base {
                incoming.base_text = base.and_then(|version| self.text(version));
            }
            entries.push(incoming);
        }
        drop_folders_of_what_stays(worktree, &mut entries);
        entries.retain(|entry| entry.theirs != State::Absent || entry.base != State::Absent);
        let doubtful = doubtful(&self, &entries, &steps, &advances);
        let not_brought = survey.generated.keys().chain(&survey.closed).map(|path| slashed(path) + "/").collect();
        let arrival = Arrival { source: Arc::clone(&worktree.files), entries, keeps_hard_links: true };
        Ok(WorktreeChanges { baseline: self, arrival, not_brought, doubtful, set_back: BTreeSet::new() })
    }

    pub(super) fn survey(&self, worktree: &Journal, steps: &[Step]) -> Result<Survey> {
        let (files, root) = (&worktree.files, worktree.files.hold_root());
        let sight = Sight { named: &BTreeSet::new(), keeps_open: None, is_stopped: &|| false };
        let nodes = Scanner::default().scan(files, &sight)?.nodes;
        // What a tool edits or a command names is somebody's work, wherever it is.
        let named = steps.iter().filter(|step| step.kind == Kind::Edit || step.names_its_path());
        let named: HashSet<_> = named.filter(|step| step.change.is_of_files()).map(|step| &step.change.path).collect();
        let (mut survey, mut generated) = (Survey::default(), Generated::new(files));
        for (path, node) in &nodes {
            let start = self.start.get(path);
            match node {
                Node::Folder { view: View::Closed | View::Unreadable, .. } => survey.closed.push(path.clone()),
                _ if path.ends_with(".git") => {}
                Node::Folder { .. } if path == Path::new(".belay") && start.is_none() => {}
                Node::Folder { view: View::Cache, .. } | Node::Unknown => {}
                Node::File { stat, .. } if start.is_some_and(|start| start.stat == Some(*stat)) => {}
                Node::File { rank: Rank::Plain | Rank::Ignored, .. } | Node::Link { .. } | Node::Folder { .. }
                    if start.is_none() && !named.contains(path) && generated.has(path) =>
                {
                    let output = path.ancestors().skip(1).find(|above| !generated.has(above)).unwrap_or(path);
                    let made = survey.generated.entry(output.into()).or_default();
                    made.extend(matches!(node, Node::File { .. }).then(|| path.clone()));
                }
                _ => {
                    survey.ignored.extend(matches!(node, Node::File { rank: Rank::Ignored, .. }).then(|| path.clone()));
                    survey.changed.insert(path.clone(), found(files, path).0);
                }
            }
        }
        // What the scan has not seen need not be gone: its folder may have become a cache.
        let is_unseen = |path: &&PathBuf| nodes.binary_search_by_key(path, |(path, _)| path).is_err();
        for path in self.start.keys().chain(named).filter(is_unseen) {
            let state = found(files, path).0;
            if state != State::Closed && !path.iter().any(|name| name == ".git") {
                survey.changed.insert(path.clone(), state);
            }
        }
        root.expect()?;
        survey.changed.retain(|path, state| self.start.get(path).map_or(&State::Absent, |start| &start.state) != state);
        Ok(survey)
    }

    /// The newest for each path.
    fn advances_that_hold(
        &self,
        project: &Journal,
        theirs: &BTreeMap<PathBuf, State>,
    ) -> Result<HashMap<PathBuf, &Advance>> {
        let merged = project.merged_paths()?;
        let mut holding = HashMap::new();
        for advance in &self.later.advances {
            let path = advance.path.path();
            let holds = match &advance.holds {
                Holds::Always => true,
                Holds::WhileMerged(id) => merged.contains(&(id.clone(), path.clone())),
                Holds::UnlessProjectHas(state) => !found(&project.files, &path).0.has_content_of(state),
                Holds::UnlessWorktreeHas(state) => !theirs.get(&path).is_some_and(|now| now.has_content_of(state)),
            };
            if holds {
                holding.insert(path, advance);
            }
        }
        Ok(holding)
    }
}

impl WorktreeChanges {
    pub fn deletes_files(&self) -> bool {
        self.arrival.entries.iter().any(|incoming| incoming.base.is_file() && incoming.theirs == State::Absent)
    }

    /// Names the files, as git gives them, that a sparse checkout has left out. They were not deleted.
    pub fn pass_over(&mut self, paths: Vec<Vec<u8>>) {
        let left_out: HashSet<_> = paths.into_iter().map(path_from).collect();
        self.arrival.entries.retain(|incoming| incoming.theirs != State::Absent || !left_out.contains(&incoming.path));
    }

    /// For each of these, [`Self::compare_with_commit`] should be called.
    pub fn doubtful(&self) -> Vec<PathBuf> {
        self.doubtful.keys().cloned().collect()
    }

    /// If git has taken back uncommitted work in the worktree, as `git stash` does, the change counts from the
    /// `committed` version. Otherwise the merge would take that work from the user's folder too.
    pub fn compare_with_commit(&mut self, path: &Path, committed: Option<Vec<u8>>) {
        let Arrival { source, entries, .. } = &mut self.arrival;
        let Some(incoming) = entries.iter_mut().find(|incoming| incoming.path == path) else { return };
        let state = match (&committed, &incoming.theirs) {
            (None, _) => State::Absent,
            (Some(target), State::Link { .. }) => State::Link { target: target.clone() },
            (Some(bytes), theirs) => {
                let mode = theirs.mode().or(incoming.base.mode()).unwrap_or_default();
                State::File { hash: content_hash(bytes), mode, inode: Inode::default() }
            }
        };
        let (old, later) = (committed.as_deref().unwrap_or_default(), source.content(path, MAX_HELD_BYTES));
        let is_surely_gits = matches!(self.doubtful.get(path), Some(Doubt::Git));
        let is_taken_back = if is_surely_gits { lacks_a_change } else { reverts_a_change };
        let lacks_lines =
            incoming.base_text.as_ref().zip(later).is_some_and(|(new, later)| is_taken_back(old, new, &later));
        let was_deleted = incoming.base == State::Absent && committed.is_some();
        // Git may have taken the work out of a file that was moved afterwards.
        if is_surely_gits && incoming.theirs == State::Absent && committed.is_some() {
            (incoming.base, incoming.base_text) = (state, committed);
        } else if incoming.theirs.has_content_of(&state) || lacks_lines || was_deleted {
            (incoming.base, incoming.base_text) = (state, committed);
            self.set_back.insert(path.into());
        }
    }
}

/// Only its being executable tells something about such a mode.
fn is_as_git_writes_it(Incoming { base, theirs, .. }: &Incoming) -> bool {
    let modes = base.mode().zip(theirs.mode()).filter(|_| base.is_folder() == theirs.is_folder());
    modes.is_some_and(|(old, new)| GITS_MODES.contains(&new) && old & 0o100 == new & 0o100)
}

/// A new folder that holds only what is not brought over is not brought over either.
fn drop_folders_of_what_stays(worktree: &Journal, entries: &mut [Incoming]) {
    let mut needed: HashSet<PathBuf> = HashSet::new();
    for entry in entries.iter_mut().rev().filter(|entry| entry.theirs != entry.base) {
        let is_new_folder = entry.base == State::Absent && entry.theirs.is_folder();
        let is_bare = || worktree.files.entries(&entry.path).is_some_and(|inner| inner.is_empty());
        if is_new_folder && !needed.contains(&entry.path) && !is_bare() {
            entry.theirs = State::Absent;
        } else {
            needed.extend(entry.path.parent().map(Into::into));
        }
    }
}

impl Journal {
    pub(super) fn all_steps(&self) -> Result<Vec<Step>> {
        self.locked(&self.lock_when_current(|_| Ok(Vec::new()))?)?.store().steps("1", [])
    }
}
