//! The versions of a file that the journal holds, and putting one of them back.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use belay_base::{Error, ErrorCode, Result};
use belay_workspace::{MAX_EDIT_BYTES, slashed};
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::copies::MAX_HELD_BYTES;
use crate::journal::LockedJournal;
use crate::plan::{Generated, Moves, Place, database_of, is_in_use, live_log, relative, state_before};
use crate::state::{Change, Inode, State, path_from};
use crate::steps::Step;
use crate::store::Kind;
use crate::{Author, FileReview, Journal};

const MAX_LISTED_FILES: usize = 5_000;
const MAX_SEARCHED_VERSIONS: usize = 100;
const VERSION_DIGITS: usize = 12;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FileVersion {
    /// Names the content, so a content that came twice has the same one.
    pub version: String,
    pub path: String,
    /// In milliseconds since the Unix epoch.
    pub at: u64,
    /// `origin`, the chat and the command in words.
    pub by: String,
    pub size: u64,
    pub origin: Origin,
    pub chat_id: Option<String>,
    pub chat_title: Option<String>,
    pub command: Option<String>,
    /// The file is like this now.
    pub current: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Origin {
    /// Or any program other than Belay.
    You,
    Edit,
    Command,
    /// A command ran, but the change may have been the user's.
    Uncertain,
    Undo,
    Redo,
    Restore,
    /// It was brought over from a worktree.
    Merge,
    /// A worktree held it, and was removed.
    Worktree,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct HistoryFile {
    pub path: String,
    /// Of its last stored change.
    pub at: u64,
    pub deleted: bool,
}

/// A state that the path has had, and the change that made it, unless that was the user's.
struct Held {
    state: State,
    at: i64,
    step: Option<Step>,
}

impl Journal {
    /// Last changed first, and without what a build has made.
    pub fn files_with_history(&self) -> Result<Vec<HistoryFile>> {
        let lock = self.lock()?;
        let mut changed: Vec<_> = changed_files(&self.locked(&lock)?)?.into_iter().collect();
        let mut generated = Generated::new(&self.files);
        changed.retain(|(path, _)| !generated.has(path));
        changed.sort_by_key(|(_, at)| std::cmp::Reverse(*at));
        let describe = |(path, at): (PathBuf, i64)| HistoryFile {
            deleted: self.files.node(&path).is_none(),
            path: slashed(&path),
            at: at as u64,
        };
        Ok(changed.into_iter().take(MAX_LISTED_FILES).map(describe).collect())
    }

    /// Newest first. For a folder, those of all the files in it that were changed.
    pub fn versions(&self, path: &str) -> Result<Vec<FileVersion>> {
        let lock = self.lock_when_current(|_| Ok(Vec::new()))?;
        let locked = self.locked(&lock)?;
        let (named, moves) = (find(&locked, path)?, Moves::load(locked.store())?);
        let mut paths: BTreeSet<_> =
            changed_files(&locked)?.into_keys().filter(|path| path.starts_with(&named)).collect();
        paths.extend(named.file_name().map(|_| named.clone()));
        let mut versions = Vec::new();
        for path in paths {
            let (held, now) = held(&locked, &moves, &path)?;
            for (age, version) in held.iter().rev().enumerate() {
                let current = age == 0 && !version.is_shelved() && version.state.has_content_of(&now);
                let on_disk =
                    || locked.files.stat(&path).filter(|_| version.state.has_content_of(&now)).map(|stat| stat.size);
                let size = locked.store().size_of(version.state.hash().unwrap_or_default())?.or_else(on_disk);
                versions.extend(size.map(|size| version.describe(&path, size, current)));
            }
        }
        versions.sort_by_key(|version| std::cmp::Reverse(version.at));
        Ok(versions)
    }

    /// From the version `base`, or else from the file as it is now, to `version`.
    pub fn review_version(&self, path: &str, version: &str, base: Option<&str>) -> Result<FileReview> {
        let lock = self.lock()?;
        let locked = self.locked(&lock)?;
        let path = find(&locked, path)?;
        let (held, now) = held(&locked, &Moves::load(locked.store())?, &path)?;
        let before = base.map_or(Ok(&now), |base| pick(&held, &path, base))?;
        let side = |state| -> Result<crate::review::Side> {
            let on_disk = || now.has_content_of(state).then(|| locked.files.content(&path, MAX_HELD_BYTES))?;
            Ok((state, state.hash().map_or(Ok(None), |hash| locked.store().bytes(hash))?.or_else(on_disk)))
        };
        Ok(FileReview::between(&slashed(&path), side(before)?, side(pick(&held, &path, version)?)?))
    }

    /// Whether one of the file's last 100 versions is stored, and has a content that `fits`.
    /// It is for an edit that is being recorded, which has the lock already. So it takes none, and only reads.
    pub fn holds_version(&self, path: &Path, fits: impl Fn(&[u8]) -> bool) -> Result<bool> {
        let (root, limits) = (self.files.hold_root(), *self.limits.read());
        let locked = LockedJournal { journal: self, files: &self.files, root, limits, memory: self.memory.lock() };
        let (held, _) = held(&locked, &Moves::load(locked.store())?, path)?;
        for hash in held.iter().rev().filter_map(|held| held.state.hash()).take(MAX_SEARCHED_VERSIONS) {
            let large = || {
                let mut bytes = Vec::new();
                locked.store().large_content(hash)?.read_to_end(&mut bytes).ok().map(|_| bytes)
            };
            let is_small_enough = locked.store().size_of(hash)?.is_some_and(|size| size <= MAX_EDIT_BYTES);
            if is_small_enough && locked.store().bytes(hash)?.or_else(large).is_some_and(|bytes| fits(&bytes)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// What the file holds now is saved first, as a version of its own.
    pub fn restore_version(&self, path: &str, version: &str) -> Result<()> {
        self.look_for_other_names([&PathBuf::from(path)].into_iter(), &CancellationToken::new())?;
        let lock = self.lock_when_quiet(None, |_| Ok(Vec::new()))?;
        let mut locked = self.locked(&lock)?;
        let change = locked.transaction(false, |locked| {
            let path = find(locked, path)?;
            let wanted = pick(&held(locked, &Moves::load(locked.store())?, &path)?.0, &path, version)?.clone();
            locked.look_at([&path].into_iter())?;
            check_log(locked, &path, &wanted)?;
            restoring(locked, path, wanted)
        })?;
        let failures = locked.restore(Kind::Restore, &Author::user(), Vec::from_iter(change))?;
        failures.into_values().next().map_or(Ok(()), Err)
    }
}

impl Held {
    fn is_shelved(&self) -> bool {
        self.step.as_ref().is_some_and(|step| step.kind == Kind::Shelve)
    }

    fn describe(&self, path: &Path, size: u64, current: bool) -> FileVersion {
        let step = self.step.as_ref();
        let origin = match step.map(|step| (step.kind, step)) {
            Some((Kind::Restore, _)) => Origin::Restore,
            Some((Kind::Shelve, _)) => Origin::Worktree,
            Some((Kind::User, step)) if step.change.uncertain => Origin::Uncertain,
            Some((_, step)) if step.is_users() => Origin::You,
            Some((_, step)) if step.change.uncertain => Origin::Uncertain,
            Some((Kind::Edit, _)) => Origin::Edit,
            Some((_, step)) if step.is_merge() => Origin::Merge,
            Some((Kind::Command | Kind::Job | Kind::Apply, _)) => Origin::Command,
            Some((Kind::Undo, _)) => Origin::Undo,
            Some((Kind::Redo, _)) => Origin::Redo,
            Some((Kind::User, _)) | None => Origin::You,
        };
        let (chat_id, command) = step.map_or((None, None), |step| (step.chat_id.clone(), step.command.clone()));
        let chat = chat_id.as_deref().unwrap_or_default();
        let who = match origin {
            Origin::You => "you".into(),
            Origin::Edit | Origin::Command => format!("chat {chat}"),
            Origin::Uncertain if chat_id.is_none() => "you or a command".into(),
            Origin::Uncertain => format!("you or chat {chat}"),
            Origin::Undo => format!("undo in chat {chat}"),
            Origin::Redo => format!("redo in chat {chat}"),
            Origin::Restore => "restore".into(),
            Origin::Merge => format!("merge from chat {chat}"),
            Origin::Worktree if chat_id.is_none() => "a removed worktree".into(),
            Origin::Worktree => format!("the removed worktree of chat {chat}"),
        };
        FileVersion {
            version: belay_base::text::head(self.state.hash().unwrap_or_default(), VERSION_DIGITS).into(),
            path: slashed(path),
            at: self.at.max(0) as u64,
            by: command.as_ref().map_or(who.clone(), |command| format!("{who}: {command}")),
            size,
            origin,
            chat_id,
            chat_title: None,
            command,
            current,
        }
    }
}

/// Each by the path that it has now, with the time of its last change.
fn changed_files(locked: &LockedJournal) -> Result<BTreeMap<PathBuf, i64>> {
    let sql = "SELECT changes.id, path, at FROM changes JOIN actions ON actions.id = action WHERE moved_from IS NULL
               AND (before ->> 'hash' NOT NULL OR after ->> 'hash' NOT NULL)
               AND NOT (kind = 'apply' AND changes.turn_id IS NULL AND after ->> 'hash' NOT NULL) ORDER BY changes.id";
    let rows = locked.store().query(sql, [], |row| Ok((row.get(0)?, path_from(row.get(1)?), row.get(2)?)))?;
    let moves = Moves::load(locked.store())?;
    // What the user has deleted since the last look is among them too.
    let copied = locked.memory.snapshot.iter().filter(|(_, known)| known.state.hash().is_some());
    let gone = copied.filter(|(path, _)| locked.files.root().join(path).symlink_metadata().is_err());
    let now = belay_base::now_ms() as i64;
    let changed = rows.into_iter().map(|(id, path, at)| (moves.place(id, &path).path, at));
    let sql = "SELECT path, actions.at FROM shelved JOIN actions ON actions.id = action";
    let shelved = locked.store().query(sql, [], |row| Ok((path_from(row.get(0)?), row.get(1)?)))?;
    Ok(shelved.into_iter().chain(changed).chain(gone.map(|(path, _)| (path.clone(), now))).collect())
}

/// A name that is not Unicode can only be given as it is shown.
fn find(locked: &LockedJournal, name: &str) -> Result<PathBuf> {
    let path = relative(locked.files.root(), name)?;
    if !name.contains(char::REPLACEMENT_CHARACTER) {
        return Ok(path);
    }
    Ok(changed_files(locked)?.into_keys().find(|known| slashed(known) == slashed(&path)).unwrap_or(path))
}

/// Those of removed worktrees, then the others oldest first, and what is there now.
/// They include those of whatever else has had this path.
fn held(locked: &LockedJournal, moves: &Moves, path: &Path) -> Result<(Vec<Held>, State)> {
    let mut steps = moves.steps_by_name(locked.store(), &Place::new(path), |place| place.path == path)?;
    steps.extend(locked.store().steps_at(path)?);
    steps.sort_by_key(|step| step.id);
    steps.dedup_by_key(|step| step.id);
    let last_seen = locked.memory.snapshot.get(path);
    let now = locked.peek(path, last_seen.map(|known| &known.state));
    let mut all = Vec::new();
    for step in steps {
        let change = &step.change;
        // A command's change starts from before the versions that were seen while it ran.
        let last_step = all.last().and_then(|held: &Held| held.step.as_ref());
        if !last_step.is_some_and(|last| last.kind == Kind::User && last.action > step.action) {
            all.push(Held { state: change.before.clone(), at: change.before_at.unwrap_or(step.at), step: None });
        }
        let at = change.after_at.filter(|at| step.kind == Kind::User || *at > step.at).unwrap_or(step.at);
        all.push(Held { state: change.after.clone(), at, step: Some(step) });
    }
    let written = |stat: Option<belay_workspace::tree::Stat>| stat.map_or(0, |stat| stat.modified_ns / 1_000_000);
    let on_disk = written(locked.files.stat(path));
    all.extend(last_seen.map(|known| Held {
        state: known.state.clone(),
        at: known.stat.map_or(on_disk, |stat| written(Some(stat))),
        step: None,
    }));
    all.push(Held { state: now.clone(), at: on_disk, step: None });
    all.dedup_by(|next, one| next.state.has_content_of(&one.state));
    all.retain(|held| held.state.hash().is_some());
    // A copied file can bring an older time along.
    for at in 1..all.len() {
        all[at].at = all[at].at.max(all[at - 1].at);
    }
    let shelved = locked.store().shelved_at(path)?.into_iter();
    all.splice(..0, shelved.map(|step| Held { state: step.change.after.clone(), at: step.at, step: Some(step) }));
    Ok((all, now))
}

fn pick<'a>(held: &'a [Held], path: &Path, version: &str) -> Result<&'a State> {
    let is_it = |held: &&Held| {
        held.state.hash().is_some_and(|hash| version.len() >= VERSION_DIGITS && hash.starts_with(version))
    };
    held.iter().rfind(is_it).map(|held| &held.state).ok_or_else(|| {
        let message = format!("{} has no version {version}. Its history lists those that it has.", slashed(path));
        Error::new(ErrorCode::NotFound, message)
    })
}

/// A database's log is sound only beside the very version of the database that it was written for.
fn check_log(locked: &LockedJournal, path: &Path, wanted: &State) -> Result<()> {
    let (database, moves) = (database_of(path), Moves::load(locked.store())?);
    let now = locked.peek(&database, None);
    let is_text = locked.files.content(&database, MAX_HELD_BYTES).is_some_and(|bytes| belay_workspace::is_text(&bytes));
    if database == path || !now.is_file() || is_text {
        return Ok(());
    }
    for step in moves.steps_at(locked.store(), &Place::new(path))? {
        let is_result = step.change.after.has_content_of(wanted);
        let is_later = |other: &Step| other.id > step.id || (!is_result && other.action == step.action);
        let is_it = is_result || step.change.before.has_content_of(wanted);
        if is_it && state_before(locked, &moves, &database, is_later)?.has_content_of(&now) {
            return Ok(());
        }
    }
    let (log, database) = (slashed(path), slashed(&database));
    let message = format!(
        "That version of {log} would damage {database} as it is now. Restore the version of {database} from that time first."
    );
    Err(Error::new(ErrorCode::Conflict, message))
}

/// None if the file has that content already.
fn restoring(locked: &LockedJournal, path: PathBuf, wanted: State) -> Result<Option<Change>> {
    let (name, now) = (slashed(&path), locked.state(&path));
    let refuse = |code, message: String| Err(Error::new(code, message));
    if now.has_content_of(&wanted) {
        return Ok(None);
    }
    if !locked.is_at_hand(&wanted)? {
        return refuse(ErrorCode::NotFound, format!("That version of {name} gave way to newer ones. Choose another."));
    }
    if now != State::Absent && !now.is_file() {
        return refuse(
            ErrorCode::WrongFileType,
            format!("{name} is now a folder or a link. Move it away, then try again."),
        );
    }
    if !locked.is_at_hand(&now)? {
        let message =
            format!("What {name} holds now can't be saved first. Move it away or raise undoBudgetMb, then try again.");
        return refuse(ErrorCode::FileTooLarge, message);
    }
    if is_in_use(locked.files, &database_of(&path)) {
        return refuse(
            ErrorCode::Conflict,
            format!("A program has the database {name} open. Close it, then try again."),
        );
    }
    if let Some(log) = live_log(locked.files, &path) {
        let message = format!(
            "{} holds changes for {name} as it is now, and would damage another version. \
             Open and close the database once, or move that file away, then try again.",
            slashed(&log)
        );
        return refuse(ErrorCode::Conflict, message);
    }
    let mut after = wanted.with_mode(now.mode());
    if let State::File { inode, .. } = &mut after {
        *inode = Inode(now.inode().unwrap_or_default());
    }
    let before_at = locked.files.stat(&path).map(|stat| stat.modified_ns / 1_000_000);
    Ok(Some(Change { before_at, ..Change::new(path, now, after) }))
}
