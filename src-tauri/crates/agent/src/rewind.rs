//! Going back in a chat. Nothing is deleted: the log only gains a branch.

use std::collections::BTreeMap;

use belay_base::{ChatId, Error, ErrorCode, Notice, Result};
use belay_journal::{Commits, Journal, UndoOutcome, Watched};

use crate::branches::TurnTree;
use crate::event::EntryId;
use crate::log::{Entry, Row, Store, Writer, WritingMark, branch};
use crate::prompt;

/// A chat's turns, by the ids under which the journal knows them.
#[derive(Clone)]
pub struct Turns {
    /// The turns of all branches, oldest first: files keep an abandoned turn's changes until they are undone.
    all: Vec<String>,
    /// The current branch's turns by their numbers, each with the entry before it. A damaged record leaves a gap.
    shown: BTreeMap<u32, (String, Option<EntryId>)>,
    last_rewind: Option<Rewind>,
}

/// One that can be taken back, since no turn has come after it.
#[derive(Clone, Copy)]
pub struct Rewind {
    /// Its own entry, and the head that it left.
    pub id: i64,
    pub from: i64,
    pub with_files: bool,
    /// How many it took out of view.
    pub turns: u32,
}

impl Turns {
    pub(crate) fn load(store: &Store, chat_id: &ChatId) -> Result<Self> {
        store.place_of(chat_id)?;
        let rows = store.rows(chat_id)?;
        let turn_id =
            |row: &Row| if let Entry::User { turn_id, .. } = &row.entry { Some(turn_id.clone()) } else { None };
        let all = rows.iter().filter_map(turn_id).collect();
        let head = rows.last().map(|row| row.id);
        let last_rewind = head.and_then(|head| last_rewind(&rows, head));
        let shown = branch(rows, head).into_iter().filter_map(|row| match row.entry {
            Entry::User { turn, turn_id, .. } => Some((turn, (turn_id, row.parent))),
            _ => None,
        });
        Ok(Self { all, shown: shown.collect(), last_rewind })
    }

    /// The number of the last turn; 0 if there is none.
    pub fn last(&self) -> u32 {
        self.shown.last_key_value().map_or(0, |(turn, _)| *turn)
    }

    pub fn all(&self) -> Vec<String> {
        self.all.clone()
    }

    pub fn only(&self, turn: u32) -> Result<Vec<String>> {
        Ok(vec![self.find(turn)?.0.clone()])
    }

    /// That turn and every later one.
    pub fn since(&self, turn: u32) -> Result<Vec<String>> {
        let first = &self.find(turn)?.0;
        Ok(self.all.iter().skip_while(|id| *id != first).cloned().collect())
    }

    /// Whether one of them began after the entry `head`.
    pub fn go_on_after(&self, head: Option<i64>) -> bool {
        self.shown.values().any(|(_, before)| *before >= head)
    }

    pub fn last_rewind(&self) -> Option<Rewind> {
        self.last_rewind
    }

    fn find(&self, turn: u32) -> Result<&(String, Option<EntryId>)> {
        self.shown.get(&turn).ok_or_else(|| {
            let message = format!("This chat has no turn {turn}. It has {} turns, counted from 1.", self.last());
            Error::new(ErrorCode::NotFound, message)
        })
    }
}

fn last_rewind(rows: &[Row], head: EntryId) -> Option<Rewind> {
    let find = |id: EntryId| rows.binary_search_by_key(&id, |row| row.id).ok().map(|at| &rows[at]);
    let upwards = |id| std::iter::successors(find(id), |row| find(row.parent?));
    let turns = |id| upwards(id).filter(|row| matches!(row.entry, Entry::User { .. })).count() as u32;
    for row in upwards(head) {
        match row.entry {
            Entry::Rewound { from: Some(from), with_files } => {
                return Some(Rewind { id: row.id, from, with_files, turns: turns(from).saturating_sub(turns(head)) });
            }
            Entry::Rewound { .. } | Entry::Notice { .. } | Entry::Note { .. } | Entry::TookBack { .. } => {}
            _ => return None,
        }
    }
    None
}

/// A chat that is held between turns. Every method blocks.
pub struct Idle(pub(crate) Writer);

impl Idle {
    pub fn turns(&self) -> Result<Turns> {
        Turns::load(&self.0.store, &self.0.chat_id)
    }

    /// Does `work` that writes files. If that is cut short, even by a kill, the user and the model hear of it.
    pub fn write<T>(&mut self, watched: Watched, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let _mark = WritingMark::make(self.0.store.writing_mark(&self.0.chat_id));
        let outcome = work(self);
        let told = if watched.was_cut() { self.0.tell_of_cut_writes() } else { Ok(()) };
        outcome.and_then(|done| told.map(|()| done))
    }

    /// The last entry of its log.
    pub fn head(&self) -> Option<i64> {
        self.0.head
    }

    /// Makes the chat end just before `turn`. `files` is what became of the files, if they were undone.
    pub fn rewind(&mut self, turn: u32, files: &UndoOutcome) -> Result<()> {
        let parent = self.turns()?.find(turn)?.1;
        self.0.jump(parent, self.0.head.map(|head| (head, files.has_changed_files())))?;
        self.tell_what_stayed(files)
    }

    pub fn undo_rewind(&mut self, rewind: Rewind, files: &UndoOutcome) -> Result<()> {
        self.0.jump(Some(rewind.from), None)?;
        self.tell_what_stayed(files)
    }

    pub fn open_branch(&mut self, id: i64) -> Result<()> {
        let Some(end) = TurnTree::load(&self.0.store, &self.0.chat_id)?.end_of(id)? else { return Ok(()) };
        self.0.jump(Some(end), None)?;
        self.0.append_blocking(Entry::note("The user came back to this point from another branch of the chat. Files may differ from what you last saw."))?;
        self.0.append_blocking(Notice::BranchOpened)
    }

    /// Tells the user what they did, in a `notice` about some paths, and the model what all such steps come to.
    pub fn tell(&mut self, notice: fn(String) -> Notice, outcome: &UndoOutcome, journal: &Journal) -> Result<()> {
        let moved = outcome.moved.iter().map(|moved| &moved.to);
        let mut paths: Vec<_> = outcome.restored.iter().chain(&outcome.deleted).chain(moved).cloned().collect();
        if paths.is_empty() {
            return Ok(());
        }
        paths.sort();
        let changes = journal.net_changes(&self.0.chat_id, self.0.history.last_news)?;
        self.0.append_blocking(Entry::TookBack { text: prompt::took_back(&changes) })?;
        self.0.append_blocking(notice(prompt::list(&paths)))
    }

    /// A notice about some paths, for the user alone.
    pub fn notify(&mut self, notice: fn(String) -> Notice, paths: &[String]) -> Result<()> {
        if paths.is_empty() { Ok(()) } else { self.0.append_blocking(notice(prompt::list(paths))) }
    }

    pub fn tell_of_markers(&mut self, paths: &[String]) -> Result<()> {
        self.0.append_blocking(Entry::note(&prompt::marked(paths)))?;
        self.notify(|paths| Notice::ConflictsMarked { paths }, paths)
    }

    pub fn tell_of_removal(&mut self, notices: Vec<Notice>) -> Result<()> {
        self.0.append_blocking(Entry::note(prompt::WORKTREE_REMOVED))?;
        notices.into_iter().try_for_each(|notice| self.0.append_blocking(notice))
    }

    pub fn tell_of_commits(&mut self, Commits { branch, tip, subjects, .. }: &Commits) -> Result<()> {
        let count = subjects.len();
        self.0
            .append_blocking(Entry::note(&format!("The user took back your last commits on {branch:?}: {count}.")))?;
        self.0.append_blocking(Notice::CommitsUndone { branch: branch.clone(), commit: tip.clone() })
    }

    fn tell_what_stayed(&mut self, files: &UndoOutcome) -> Result<()> {
        let paths: Vec<_> = files.skipped.iter().map(|skipped| skipped.path.clone()).collect();
        if paths.is_empty() {
            return Ok(());
        }
        let paths = prompt::list(&paths);
        self.0.append_blocking(Entry::note(&format!(
            "The user moved to this point of the chat, but these files stayed as they were: {paths}."
        )))?;
        self.0.append_blocking(Notice::FilesStayed { paths })
    }
}
