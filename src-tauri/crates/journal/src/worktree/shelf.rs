//! Keeping what a worktree holds, and has held, in the project's history before the worktree is removed.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use belay_base::Result;
use belay_workspace::tree::{Node, Rank};
use rusqlite::params;

use super::Baseline;
use crate::copies::{Wanted, read_batch};
use crate::journal::{LockedJournal, folder_of};
use crate::peek::found;
use crate::state::{Change, Inode, State, path_bytes};
use crate::steps::Step;
use crate::store::{Kind, Store, from_json, json};
use crate::{Author, Journal};

/// The parts of the budget that one worktree's work, and its builds' output, may take from older history.
const WORKS_SHARE: u64 = 4;
const OUTPUTS_SHARE: u64 = 20;

#[derive(Default)]
pub struct Shelved {
    /// The files whose last version was new to the history.
    pub files: usize,
    /// What the history can't hold, such as a nested repository or a huge file. The caller must keep it otherwise.
    pub unsaved: Vec<PathBuf>,
}

impl Journal {
    /// `worktree` is None if its folder is gone, and `root` is where that was. Repeating this adds nothing twice.
    pub fn shelve(
        &self,
        baseline: &Baseline,
        worktree: Option<&Journal>,
        root: &Path,
        chat_id: Option<&str>,
    ) -> Result<Shelved> {
        let survey = worktree.map(|it| baseline.survey(it, &it.all_steps()?)).transpose()?.unwrap_or_default();
        let database = folder_of(&self.home, root).join("journal.db");
        let own_store = database.exists().then(|| Store::open(&database)).transpose()?;
        let author = chat_id.map_or_else(Author::user, |id| Author::in_chat(id, None));
        let lock = self.lock()?;
        self.locked(&lock)?.transaction(true, |locked| {
            let action = locked.store().open_action(Kind::Shelve, &author, None)?;
            let mut shelf = Shelf { locked, action, room: locked.limits.budget_bytes / WORKS_SHARE };
            let mut shelved = Shelved { files: 0, unsaved: survey.closed.clone() };
            if let Some(worktree) = worktree {
                let is_new = |(path, state): &(&PathBuf, &State)| !found(&self.files, path).0.has_content_of(state);
                let work = survey.changed.iter().filter(|(_, state)| !state.is_folder() && **state != State::Absent);
                shelf.add_files(worktree, work.filter(is_new).map(|(path, _)| path), &mut shelved)?;
            }
            if let Some(store) = &own_store {
                shelf.add_history(store, baseline, &survey.generated.values().flatten().collect())?;
            }
            if let Some(worktree) = worktree {
                shelf.room = locked.limits.budget_bytes / OUTPUTS_SHARE;
                let files = shelved.files;
                shelf.add_files(worktree, survey.generated.values().flatten(), &mut shelved)?;
                shelved.files = files;
            }
            locked.store().close_action(action).map(|()| shelved)
        })
    }
}

struct Shelf<'a> {
    locked: &'a LockedJournal<'a>,
    action: i64,
    room: u64,
}

impl Shelf<'_> {
    fn add_files<'p>(
        &mut self,
        worktree: &Journal,
        paths: impl Iterator<Item = &'p PathBuf>,
        shelved: &mut Shelved,
    ) -> Result<()> {
        let (files, store) = (&worktree.files, self.locked.store());
        let smallest_first: BTreeSet<_> = paths.map(|path| (files.stat(path).map(|stat| stat.size), path)).collect();
        for (_, path) in smallest_first {
            let Some(Node::File { stat, mode, .. }) = files.node(path) else {
                shelved.unsaved.push(path.clone());
                continue;
            };
            let wanted = Wanted { path: path.clone(), stat, rank: Rank::Plain };
            let copies =
                if stat.size <= self.room { read_batch(files, &[&wanted], &store.large_folder)? } else { Vec::new() };
            let Some((_, copied, copy)) = copies.into_iter().next() else {
                shelved.unsaved.push(path.clone());
                continue;
            };
            self.room -= stat.size;
            store.add_copy(copy)?;
            let state = State::File { hash: copied.hash, mode, inode: Inode::default() };
            shelved.files += usize::from(self.add(path, &state, stat.modified_ns / 1_000_000)?);
        }
        Ok(())
    }

    /// The earlier versions in the worktree's own journal, newest first while there is room.
    fn add_history(&mut self, own: &Store, baseline: &Baseline, generated: &HashSet<&PathBuf>) -> Result<()> {
        for step in own.steps("moved_from IS NULL", [])?.iter().rev() {
            let Change { path, before, after, before_at, .. } = &step.change;
            for (state, at) in [(after, step.at), (before, before_at.unwrap_or(step.at))] {
                let is_start = baseline.start.get(path).is_some_and(|start| start.state.has_content_of(state));
                let Some(hash) = state.hash().filter(|_| !is_start && !generated.contains(path)) else { continue };
                let Some(bytes) = own.bytes(hash)?.filter(|bytes| bytes.len() as u64 <= self.room) else { continue };
                self.locked.store().add_bytes(&bytes)?;
                if self.add(path, state, at)? {
                    self.room -= bytes.len() as u64;
                }
            }
        }
        Ok(())
    }

    /// False if the path's history has that content already.
    fn add(&self, path: &Path, state: &State, at: i64) -> Result<bool> {
        let (store, path) = (self.locked.store(), path_bytes(path));
        let sql = "SELECT EXISTS (SELECT * FROM shelved WHERE path = ?1 AND state ->> 'hash' = ?2)
                   OR EXISTS (SELECT * FROM changes WHERE path = ?1 AND after ->> 'hash' = ?2)";
        if store.number(sql, params![path, state.hash()])? > 0 {
            return Ok(false);
        }
        store
            .execute("INSERT INTO shelved VALUES (?, ?, ?, ?)", params![self.action, path, json(state), at])
            .map(|()| true)
    }
}

impl Store {
    /// Each as if it were a change that made the file. Oldest first.
    pub fn shelved_at(&self, path: &Path) -> Result<Vec<Step>> {
        let sql = "SELECT action, state, shelved.at, chat_id FROM shelved JOIN actions ON actions.id = action
                   WHERE path = ? ORDER BY shelved.at";
        self.query(sql, [path_bytes(path)], |row| {
            Ok(Step {
                id: 0,
                change: Change::new(path.into(), State::Absent, from_json(row, 1)?),
                is_taken_back: false,
                is_passed: false,
                action: row.get(0)?,
                kind: Kind::Shelve,
                at: row.get(2)?,
                chat_id: row.get(3)?,
                chat_head: None,
                command: None,
                moved_head: false,
                branch: None,
            })
        })
    }
}
