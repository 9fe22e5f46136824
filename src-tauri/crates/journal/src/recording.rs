//! Recording one call: a copy of what it could destroy before it runs, and what it did afterwards.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_base::Result;
use belay_workspace::FileChange;
use belay_workspace::tree::Node;
use tokio_util::sync::CancellationToken;

use crate::Journal;
use crate::database::Lock;
use crate::journal::Session;
use crate::state::{Change, Inode, State};
use crate::store::Kind;

/// A new file's real mode follows the umask, and undo has no use for it.
const NEW_FILE_MODE: u32 = 0o644;
const NEW_FOLDER_MODE: u32 = 0o755;

#[derive(Clone, Debug, Default)]
pub struct Author {
    pub(crate) chat_id: Option<String>,
    pub(crate) turn_id: Option<String>,
    pub(crate) call_id: Option<String>,
}

/// A call in progress. If it is dropped unfinished, the journal settles it as it would after a kill.
pub struct Recording {
    journal: Arc<Journal>,
    action: i64,
    is_edit: bool,
    was_refused: bool,
    /// An edit holds the journal's lock. A command holds a mark that shows it to be alive.
    lock: Option<Lock>,
}

impl Author {
    pub fn call(chat_id: &str, turn_id: &str, call_id: &str) -> Self {
        Self { chat_id: Some(chat_id.into()), turn_id: Some(turn_id.into()), call_id: Some(call_id.into()) }
    }

    pub fn user() -> Self {
        Self::default()
    }
}

impl Kind {
    /// Belay itself writes the files, so the changes are stored beforehand.
    pub(crate) fn writes(self) -> bool {
        !matches!(self, Self::Command | Self::Job)
    }
}

impl Journal {
    /// Once this returns, both versions of each file are on disk.
    pub fn begin_edit(
        self: &Arc<Self>,
        author: Author,
        edits: &[FileChange],
        cancel: &CancellationToken,
    ) -> Result<Recording> {
        let lock = self.lock_unless(cancel)?;
        let action = self.session(&lock)?.transaction(true, |session| {
            session.look_at(edits.iter().map(|edit| &edit.path))?;
            let size = edits.iter().flat_map(|edit| &edit.after).map(|bytes| bytes.len() as u64).sum();
            session.store().make_room(size, session.limits.budget_bytes)?;
            let action = session.store().open_action(Kind::Edit, &author, None, None)?;
            for change in session.planned(edits)? {
                session.store().add_change(action, &Change { turn_id: author.turn_id.clone(), ..change })?;
            }
            Ok(action)
        })?;
        Ok(Recording { journal: self.clone(), action, is_edit: true, was_refused: false, lock: Some(lock) })
    }

    /// Once this returns, there is a copy on disk of every file that is covered.
    pub fn begin_command(
        self: &Arc<Self>,
        author: Author,
        command: &str,
        cancel: &CancellationToken,
    ) -> Result<Recording> {
        self.first_look(cancel)?;
        self.after_look(true, cancel, |session| {
            let action =
                session.store().open_action(Kind::Command, &author, Some(command), self.files.git_position())?;
            let lock = Lock::try_take(&self.running_mark(action))?;
            Ok(Recording { journal: self.clone(), action, is_edit: false, was_refused: false, lock })
        })
    }

    /// The paths whose changes could not be undone, as of now. Folders end in `/`.
    pub fn look_for_uncovered(&self, cancel: &CancellationToken) -> Result<Vec<String>> {
        self.first_look(cancel)?;
        self.after_look(false, cancel, |_| Ok(())).map(|()| self.not_covered())
    }

    pub(crate) fn running_mark(&self, action: i64) -> PathBuf {
        self.folder.join(format!("running-{action}"))
    }

    pub(crate) fn after_look<T>(
        &self,
        flushed: bool,
        cancel: &CancellationToken,
        work: impl FnOnce(&mut Session) -> Result<T>,
    ) -> Result<T> {
        let mut scanner = self.scanner(cancel)?;
        let lock = self.lock_unless(cancel)?;
        let worked = self.session(&lock)?.transaction(flushed, |session| {
            session.look(&mut scanner)?;
            work(session)
        });
        worked.inspect_err(|_| scanner.reset())
    }
}

impl Recording {
    /// The call is over but its command goes on as a job. Counts the files that it has changed so far.
    pub fn checkpoint(&mut self) -> Result<usize> {
        self.after_command(|session| session.store().become_job(self.action))
    }

    /// The edit wrote nothing, so whatever its files now hold is someone else's doing.
    pub fn refused(&mut self) {
        self.was_refused = true;
    }

    /// Counts the files that were changed.
    pub fn finish(mut self) -> Result<usize> {
        if let Some(lock) = self.lock.as_ref().filter(|_| self.is_edit) {
            return self.journal.resume(lock)?.transaction(false, |session| {
                session.close_write(self.action, |_| self.was_refused)?;
                session.count_files(self.action)
            });
        }
        let changed = self.after_command(|session| session.store().close_action(self.action))?;
        self.lock = None;
        let _ = std::fs::remove_file(self.journal.running_mark(self.action));
        Ok(changed)
    }

    fn after_command(&self, mark: impl FnOnce(&Session) -> Result<()>) -> Result<usize> {
        self.journal.after_look(false, &CancellationToken::new(), |session| {
            session.store().note_head(self.action, session.files.git_position())?;
            mark(session)?;
            session.count_files(self.action)
        })
    }
}

impl Session<'_> {
    /// The edits as changes, with the folders that they will make.
    fn planned(&self, edits: &[FileChange]) -> Result<Vec<Change>> {
        let above = edits.iter().flat_map(|edit| edit.path.ancestors().skip(1));
        let missing: BTreeSet<_> =
            above.filter(|folder| *folder != Path::new("") && self.files.node(folder).is_none()).collect();
        let folder = |path: &Path| Change::new(path.into(), State::Absent, State::Folder { mode: NEW_FOLDER_MODE });
        let mut changes: Vec<_> = missing.into_iter().map(folder).collect();
        for edit in edits {
            let (mode, inode) = match self.files.node(&edit.path) {
                Some(Node::File { mode, stat, .. }) => (mode, Inode(stat.inode)),
                _ => (edit.mode.unwrap_or(NEW_FILE_MODE), Inode::default()),
            };
            let state = |bytes: &Option<Vec<u8>>| match bytes {
                Some(bytes) => self.store().add_bytes(bytes).map(|hash| State::File { hash, mode, inode }),
                None => Ok(State::Absent),
            };
            changes.push(Change::new(edit.path.clone(), state(&edit.before)?, state(&edit.after)?));
        }
        Ok(changes)
    }

    fn count_files(&self, action: i64) -> Result<usize> {
        let changes = self.store().steps_of(action)?.into_iter().map(|step| step.change);
        let files = changes.filter(|change| !change.before.is_folder() && !change.after.is_folder());
        Ok(files.map(|change| change.path).collect::<BTreeSet<_>>().len())
    }
}
