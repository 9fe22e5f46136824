//! Recording one call: a copy of what it could destroy before it runs, and what it did afterwards.

mod attribution;
mod copying;
mod coverage;
mod first_look;
mod glance;
mod look;
mod moves;
mod nested;
mod postponed;
mod timing;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_base::{CallId, ChatId, Result, TurnId};
use belay_storage::Lock;
use belay_workspace::tree::{Node, Root};
use belay_workspace::{FileChange, Footprint};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

pub(crate) use attribution::FILE_CLOCK_LAG_MS;
pub use coverage::{Coverage, Uncovered};
pub(crate) use look::Look;
pub(crate) use postponed::Postponed;

use crate::Journal;
use crate::journal::LockedJournal;
use crate::state::{Change, Inode, State};
use crate::store::Kind;

/// A new file's real mode follows the umask, and is stored once the file is there.
const NEW_FILE_MODE: u32 = 0o644;
pub(crate) const NEW_FOLDER_MODE: u32 = 0o755;

#[derive(Clone, Debug, Default)]
pub struct Author {
    pub(crate) chat_id: Option<String>,
    pub(crate) turn_id: Option<String>,
    pub(crate) call_id: Option<String>,
    pub(crate) chat_head: Option<i64>,
}

/// A call in progress. If it is dropped unfinished, the journal settles it as it would after a kill.
pub struct Recording {
    journal: Arc<Journal>,
    action: i64,
    is_edit: bool,
    /// The folder in which the call began.
    root: Root,
    was_refused: bool,
    /// An edit holds the journal's lock. A command holds a mark that shows it to be alive.
    lock: Option<Lock>,
}

impl Author {
    pub fn call(chat_id: &ChatId, turn_id: &TurnId, call_id: &CallId) -> Self {
        let [chat_id, turn_id, call_id] = [chat_id.to_string(), turn_id.to_string(), call_id.to_string()].map(Some);
        Self { chat_id, turn_id, call_id, chat_head: None }
    }

    /// The user, who undoes or redoes in a chat whose log ends at `head`.
    pub fn in_chat(chat_id: &str, head: Option<i64>) -> Self {
        Self { chat_id: Some(chat_id.into()), chat_head: head, ..Self::default() }
    }

    pub fn user() -> Self {
        Self::default()
    }
}

impl Journal {
    /// What a command that runs now changes without naming it may as well be the doing of the user's terminal.
    pub fn note_entered_line(&self) {
        *self.entered_at.lock() = belay_base::now_ms() as i64;
    }

    /// Once this returns, both versions of each file are on disk.
    pub fn begin_edit(
        self: &Arc<Self>,
        author: Author,
        edits: &[FileChange],
        cancel: &CancellationToken,
    ) -> Result<Recording> {
        self.look_for_other_names(edits.iter().map(|edit| &edit.path), cancel)?;
        let mut lock = self.lock_unless(cancel)?;
        if self.locked(&lock)?.may_miss_a_move(edits)? {
            drop(lock);
            self.after_look(&Look::looking(), cancel, |_| Ok(()))?;
            lock = self.lock_unless(cancel)?;
        }
        let mut locked = self.locked(&lock)?;
        let action = locked.transaction(true, |locked| {
            let other_names = locked.other_names(edits.iter().map(|edit| &edit.path));
            locked.look_at(edits.iter().map(|edit| &edit.path).chain(other_names.values().flatten()))?;
            let store = locked.store();
            store.note_budget(locked.limits.budget_bytes)?;
            let action = locked.open_write(Kind::Edit, &author)?;
            let changes = locked.planned(edits, &other_names)?;
            for change in &changes {
                store.add_change(action, &Change { turn_id: author.turn_id.clone(), ..change.clone() })?;
            }
            if store.used_bytes()? > locked.limits.budget_bytes {
                let sides = changes.iter().flat_map(|change| [&change.before, &change.after]);
                let fresh: HashSet<_> = sides.filter_map(State::hash).collect();
                store.prune(store.spare_copies(None)?, &fresh, locked.limits.budget_bytes)?;
            }
            Ok(action)
        })?;
        Ok(Recording {
            journal: self.clone(),
            action,
            is_edit: true,
            root: locked.root,
            was_refused: false,
            lock: Some(lock),
        })
    }

    /// Once this returns, there is a copy on disk of every file that is covered.
    pub fn begin_command(
        self: &Arc<Self>,
        author: Author,
        command: &str,
        footprint: &Footprint,
        cancel: &CancellationToken,
    ) -> Result<Recording> {
        self.wait_for_first_look(cancel)?;
        self.after_look(&Look::before(&author, footprint), cancel, |locked| {
            locked.store().note_budget(locked.limits.budget_bytes)?;
            let action = locked.store().open_action(Kind::Command, &author, self.files.git_branch())?;
            locked.store().note_command(action, command, footprint, self.files.git_position())?;
            let lock = Lock::try_take(&self.running_mark(action))?;
            Ok(Recording {
                journal: self.clone(),
                action,
                is_edit: false,
                root: self.files.hold_root(),
                was_refused: false,
                lock,
            })
        })
    }

    pub(crate) fn running_mark(&self, action: i64) -> PathBuf {
        self.folder.join(format!("running-{action}"))
    }

    pub(crate) fn after_look<T>(
        &self,
        look: &Look,
        cancel: &CancellationToken,
        work: impl FnOnce(&mut LockedJournal) -> Result<T>,
    ) -> Result<T> {
        let mut scanner = self.scanner(cancel)?;
        let lock = self.lock_unless(cancel)?;
        let mut locked = self.locked(&lock)?;
        let worked = locked.transaction(look.starts_command, |locked| {
            locked.look(&mut scanner, look)?;
            work(locked)
        });
        let done = worked.inspect_err(|_| scanner.reset())?;
        locked.store().sweep_large_files()?;
        Ok(done)
    }
}

impl Recording {
    /// The call is over but its command goes on as a job. Counts the files that it has changed so far.
    pub fn checkpoint(&mut self) -> Result<usize> {
        self.after_command(|locked| locked.store().become_job(self.action))
    }

    /// To be called now and then while a command runs. It saves the files that have changed and come to rest.
    pub fn glance(&self) -> impl Fn() -> Result<()> + Clone + Send + use<> {
        let (journal, action) = (self.journal.clone(), self.action);
        let glanced = Arc::new(Mutex::new(glance::Glanced::new()));
        move || {
            let mut scanner = journal.scanner(&CancellationToken::new())?;
            let lock = journal.lock()?;
            journal.locked(&lock)?.transaction(true, |locked| locked.glance(&mut scanner, action, &mut glanced.lock()))
        }
    }

    /// The edit wrote nothing, so whatever its files now hold is someone else's doing.
    pub fn refused(&mut self) {
        self.was_refused = true;
    }

    /// Counts the files that were changed.
    pub fn finish(mut self) -> Result<usize> {
        if let Some(lock) = self.lock.as_ref().filter(|_| self.is_edit) {
            let mut locked = self.journal.resume(lock)?;
            if !self.was_refused {
                locked.root = self.root;
            }
            return locked.transaction(false, |locked| {
                locked.settle(&locked.store().steps_of(self.action)?, |_| self.was_refused)?;
                locked.store().close_action(self.action)?;
                locked.count_files(self.action)
            });
        }
        // What differs in another folder is uncertain, as it is after a command that was killed.
        if self.root.expect().is_err() {
            self.lock = None;
        }
        let changed = self.after_command(|locked| locked.store().close_action(self.action))?;
        self.lock = None;
        let _ = std::fs::remove_file(self.journal.running_mark(self.action));
        Ok(changed)
    }

    fn after_command(&self, mark: impl FnOnce(&LockedJournal) -> Result<()>) -> Result<usize> {
        self.journal.after_look(&Look::after_command(), &CancellationToken::new(), |locked| {
            locked.store().note_head(self.action, locked.files.git_position(), locked.files.git_branch())?;
            mark(locked)?;
            locked.count_files(self.action)
        })
    }
}

impl LockedJournal<'_> {
    /// A folder that was moved while a job ran has to be followed before an edit in it is stored.
    /// Otherwise the next look would take that edit for the job's.
    fn may_miss_a_move(&self, edits: &[FileChange]) -> Result<bool> {
        let is_in_a_new_folder = |edit: &FileChange| {
            let has_folder = |path: &&Path| path.parent().is_some_and(|folder| self.files.node(folder).is_some());
            edit.path.ancestors().find(has_folder).is_some_and(|path| !self.is_in_the_same_folder(path))
        };
        Ok(!self.store().open_actions()?.is_empty() && edits.iter().any(is_in_a_new_folder))
    }

    /// The edits as changes, with the folders that they will make and the `other_names` that they will reach.
    fn planned(&self, edits: &[FileChange], other_names: &HashMap<&PathBuf, Vec<PathBuf>>) -> Result<Vec<Change>> {
        let above = edits.iter().flat_map(|edit| edit.path.ancestors().skip(1));
        let missing: BTreeSet<_> =
            above.filter(|folder| *folder != Path::new("") && self.files.node(folder).is_none()).collect();
        let folder = |path: &Path| Change::new(path.into(), State::Absent, State::Folder { mode: NEW_FOLDER_MODE });
        let mut changes: Vec<_> = missing.into_iter().map(folder).collect();
        for edit in edits {
            let (mode, inode, before_at) = match self.files.node(&edit.path) {
                Some(Node::File { mode, stat, .. }) => (mode, Inode(stat.inode), Some(stat.modified_ns / 1_000_000)),
                _ => (edit.mode.unwrap_or(NEW_FILE_MODE), Inode::default(), None),
            };
            let state = |bytes: &Option<Vec<u8>>| match bytes {
                Some(bytes) => self.store().add_bytes(bytes).map(|hash| State::File { hash, mode, inode }),
                None => Ok(State::Absent),
            };
            let change =
                Change { before_at, ..Change::new(edit.path.clone(), state(&edit.before)?, state(&edit.after)?) };
            let reached = other_names.get(&edit.path).filter(|_| edit.after.is_some()).into_iter().flatten();
            let unedited = reached.filter(|name| edits.iter().all(|other| other.path != **name));
            changes.extend(unedited.map(|name| Change { path: name.clone(), ..change.clone() }));
            changes.push(change);
        }
        Ok(changes)
    }

    /// Without what a build remakes.
    fn count_files(&self, action: i64) -> Result<usize> {
        let changes = self.store().steps_of(action)?.into_iter().map(|step| step.change);
        let paths: BTreeSet<_> = changes.filter(Change::is_of_files).map(|change| change.path).collect();
        let mut generated = crate::plan::Generated::new(self.files);
        Ok(paths.iter().filter(|path| !generated.has(path)).count())
    }
}
