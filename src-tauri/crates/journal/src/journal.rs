//! One workspace's journal, and the lock under which every process works on it.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use belay_base::{Error, Result};
use belay_storage::Lock;
use belay_workspace::tree::{Root, Scanner};
use belay_workspace::{FileSystemService, content_hash, slashed};
use parking_lot::{Mutex, MutexGuard, RwLock};
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::Writes;
use crate::copies::Copied;
use crate::record::Postponed;
use crate::state::{Known, State, path_bytes};
use crate::store::Store;

/// Another process may be copying what a command has just made.
pub(crate) const LOCK_LIMIT: Duration = Duration::from_secs(600);
const NAMED_PATHS: usize = 20;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub max_file_bytes: u64,
    pub budget_bytes: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct JournalStatus {
    /// The first look is over, so commands need not wait for it.
    pub ready: bool,
    /// How far the first look is.
    pub copied_files: usize,
    pub files_to_copy: usize,
    /// The calls that wait for it.
    pub waiting_calls: usize,
    pub used_bytes: u64,
    pub budget_bytes: u64,
}

pub struct Journal {
    pub(crate) files: Arc<FileSystemService>,
    pub(crate) folder: PathBuf,
    pub(crate) home: PathBuf,
    pub(crate) limits: RwLock<Limits>,
    // Locks are taken in this order: `scanner`, the lock file, `memory`.
    scanner: Mutex<Scanner>,
    pub(crate) memory: Mutex<Memory>,
    pub(crate) status: Mutex<JournalStatus>,
    not_covered: Mutex<Vec<String>>,
    holds_old_budget: AtomicBool,
    /// When the user last entered a line in a terminal.
    pub(crate) entered_at: Mutex<i64>,
    pub writes: Writes,
}

pub(crate) struct Memory {
    pub store: Store,
    pub snapshot: BTreeMap<PathBuf, Known>,
    /// The stored generation that `snapshot` equals, if any.
    pub generation: Option<i64>,
    /// Copies that the first look made before it took the lock.
    pub ready_made: HashMap<PathBuf, Copied>,
    pub postponed: Postponed,
    /// Something that is not covered came or went.
    pub coverage_changed: bool,
}

/// The journal while this thread alone has it.
pub(crate) struct LockedJournal<'a> {
    pub journal: &'a Journal,
    pub files: &'a FileSystemService,
    pub root: Root,
    pub limits: Limits,
    pub memory: MutexGuard<'a, Memory>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_file_bytes: 50_000_000, budget_bytes: 2_000_000_000 }
    }
}

impl Journal {
    /// Finishes or takes back what a killed process left half written.
    pub fn open(home: &Path, files: Arc<FileSystemService>, limits: Limits) -> Result<Self> {
        let folder = folder_of(home, files.root());
        let store = Store::open(&folder.join("journal.db"))?;
        let memory = Memory {
            store,
            snapshot: BTreeMap::new(),
            generation: None,
            ready_made: HashMap::new(),
            postponed: Postponed::default(),
            coverage_changed: true,
        };
        let (scanner, status, not_covered, holds_old_budget) = Default::default();
        let journal = Self {
            files,
            folder,
            home: home.into(),
            limits: limits.into(),
            scanner,
            memory: memory.into(),
            status,
            not_covered,
            holds_old_budget,
            entered_at: Mutex::default(),
            writes: Writes::default(),
        };
        journal.finish_cut_writes().map(|()| journal)
    }

    /// It waits for nobody: whoever is at work in the journal has done this already.
    pub fn finish_cut_writes(&self) -> Result<()> {
        let open = self.memory.try_lock().map(|memory| memory.store.open_actions()).transpose()?;
        let is_unfinished = open.iter().flatten().any(|action| action.kind.writes());
        let has_waited = self.files.hold_root().identity().is_ok_and(|here| self.waiting_for(here).exists());
        if (is_unfinished || has_waited)
            && let Some(lock) = Lock::try_take(&self.folder.join("lock"))?
        {
            self.locked(&lock)?;
        }
        Ok(())
    }

    pub fn set_limits(&self, limits: Limits) {
        *self.limits.write() = limits;
    }

    pub fn is_ready(&self) -> bool {
        self.status.lock().ready
    }

    pub fn status(&self) -> JournalStatus {
        let used = self.memory.try_lock().and_then(|memory| memory.store.used_bytes().ok());
        let mut status = self.status.lock();
        status.used_bytes = used.unwrap_or(status.used_bytes);
        JournalStatus { budget_bytes: self.limits.read().budget_bytes, ..status.clone() }
    }

    /// The settings give a lower budget, which would drop versions and is not accepted yet.
    pub fn holds_old_budget(&self) -> bool {
        self.holds_old_budget.load(Relaxed)
    }

    /// The paths whose changes could not be undone, as of the last look. Folders end in `/`.
    pub fn not_covered(&self) -> Vec<String> {
        self.not_covered.lock().clone()
    }

    pub(crate) fn scanner(&self, cancel: &CancellationToken) -> Result<MutexGuard<'_, Scanner>> {
        loop {
            if let Some(scanner) = self.scanner.try_lock_for(Duration::from_millis(20)) {
                return Ok(scanner);
            }
            if cancel.is_cancelled() {
                return Err(Error::cancelled());
            }
        }
    }

    /// Keeps out other threads and processes alike.
    pub(crate) fn lock(&self) -> Result<Lock> {
        self.lock_unless(&CancellationToken::new())
    }

    pub(crate) fn lock_unless(&self, cancel: &CancellationToken) -> Result<Lock> {
        Lock::wait_unless(&self.folder.join("lock"), LOCK_LIMIT, cancel)
    }

    /// Whoever writes files holds the lock throughout, so a write that is still open now was cut short.
    pub(crate) fn locked(&self, lock: &Lock) -> Result<LockedJournal<'_>> {
        let mut locked = self.resume(lock)?;
        locked.recover()?;
        locked.follow_old_keeps()?;
        Ok(locked)
    }

    /// For the holder of an open write.
    pub(crate) fn resume(&self, _: &Lock) -> Result<LockedJournal<'_>> {
        let mut memory = self.memory.lock();
        let generation = Some(memory.store.generation()?);
        if memory.generation != generation {
            (memory.snapshot, memory.generation, memory.coverage_changed) =
                (memory.store.snapshot()?, generation, true);
        }
        let wanted = *self.limits.read();
        let limits = Limits { budget_bytes: memory.store.budget_in_force(wanted.budget_bytes)?, ..wanted };
        self.holds_old_budget.store(limits.budget_bytes != wanted.budget_bytes, Relaxed);
        Ok(LockedJournal { journal: self, files: &self.files, root: self.files.hold_root(), limits, memory })
    }
}

pub(crate) fn folder_of(home: &Path, root: &Path) -> PathBuf {
    home.join("journal").join(belay_base::text::head(&content_hash(path_bytes(root)), 24))
}

impl LockedJournal<'_> {
    pub fn store(&self) -> &Store {
        &self.memory.store
    }

    pub fn transaction<T>(&mut self, flushed: bool, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.store().begin(flushed)?;
        let worked = work(self);
        let outcome = self.store().end(worked.is_ok()).and(worked);
        if outcome.is_err() {
            self.memory.generation = None;
        } else if std::mem::take(&mut self.memory.coverage_changed) {
            *self.journal.not_covered.lock() = self.name_what_is_not_covered();
        }
        outcome
    }

    /// As of the last look.
    pub fn state(&self, path: &Path) -> State {
        self.memory.snapshot.get(path).map_or(State::Absent, |known| known.state.clone())
    }

    /// The snapshot's entries at and under `root`.
    pub fn known_under<'s>(&'s self, root: &'s Path) -> impl Iterator<Item = (&'s PathBuf, &'s Known)> {
        let from_root = self.memory.snapshot.range::<Path, _>((Bound::Included(root), Bound::Unbounded));
        from_root.take_while(move |(path, _)| path.starts_with(root))
    }

    /// None removes an entry.
    pub fn update_snapshot(&mut self, updates: Vec<(PathBuf, Option<Known>)>) -> Result<()> {
        if updates.is_empty() {
            return Ok(());
        }
        self.memory.generation = Some(self.store().update_snapshot(&updates)?);
        for (path, now) in updates {
            self.memory.coverage_changed |= now.as_ref().is_some_and(is_uncovered);
            let old = match now {
                Some(now) => self.memory.snapshot.insert(path, now),
                None => self.memory.snapshot.remove(&path),
            };
            self.memory.coverage_changed |= old.as_ref().is_some_and(is_uncovered);
        }
        Ok(())
    }

    fn name_what_is_not_covered(&self) -> Vec<String> {
        let mut found: Vec<_> = self.memory.snapshot.iter().filter(|(_, known)| is_uncovered(known)).collect();
        found.sort_by_cached_key(|(path, _)| path.components().count());
        let name = |(path, known): &(&PathBuf, &Known)| slashed(path) + if known.state.is_folder() { "/" } else { "" };
        let more = (found.len() > NAMED_PATHS).then(|| format!("… +{}", found.len() - NAMED_PATHS));
        found.iter().take(NAMED_PATHS).map(name).chain(more).collect()
    }
}

/// A cache is not covered either, but nobody needs to be told so.
fn is_uncovered(known: &Known) -> bool {
    matches!(known.state, State::Closed | State::Uncopied { .. })
}
