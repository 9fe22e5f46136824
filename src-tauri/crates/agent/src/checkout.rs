//! One folder of a project's files, with its shell and the journal that records both.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use belay_base::{Error, ErrorCode, Result, TurnId, blocking};
use belay_journal::{Author, Coverage, Journal, Limits, Recording};
use belay_shell::{Access, JobInfo, Shell};
use belay_tools::{CommandPlan, Effect};
use belay_workspace::{FileChange, FileSystemService, Footprint};
use parking_lot::Mutex;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

/// By then the quick parts of a command, such as a `sed` before the tests, are done.
const GLANCE_AFTER: Duration = Duration::from_secs(2);
/// Where a glance has to walk a large folder, the pause after it is this many times as long.
const GLANCE_PAUSE: u32 = 20;

pub struct Checkout {
    pub files: Arc<FileSystemService>,
    pub shell: Arc<Shell>,
    pub journal: Arc<Journal>,
    pub(crate) home: PathBuf,
    first_look: Once,
    closing: CancellationToken,
    /// Each finishes a recording once its job has ended.
    followers: Mutex<JoinSet<()>>,
}

/// What some work gave while the journal recorded it.
pub(crate) struct Recorded<T> {
    pub outcome: Result<T>,
    pub changed_files: usize,
}

/// What a piece of work gives, and the job that it left running, if any.
pub(crate) type WithJob<T> = (T, Option<String>);

impl Checkout {
    /// Commands never get the variables named in `secrets`.
    pub fn open(root: &Path, home: &Path, secrets: &[&str]) -> Result<Self> {
        let files = Arc::new(FileSystemService::open(root, home)?);
        Ok(Self {
            shell: Arc::new(Shell::new(files.root(), home, secrets)),
            journal: Arc::new(Journal::open(home, files.clone(), Limits::default())?),
            files,
            home: home.into(),
            first_look: Once::new(),
            closing: CancellationToken::new(),
            followers: Mutex::default(),
        })
    }

    /// Holds what is too long for a message, where the model can read it.
    pub fn spill_folder(&self) -> PathBuf {
        belay_shell::spill_folder(&self.home, self.files.root())
    }

    /// Lets the journal copy the files in the background, so that the first command need not wait for it.
    pub fn start_first_look(&self) {
        self.first_look.call_once(|| {
            let (journal, cancel) = (self.journal.clone(), self.closing.clone());
            tokio::task::spawn_blocking(move || {
                if let Err(error) = journal.first_look(&cancel) {
                    tracing::warn!(code = ?error.code, "the first look did not finish");
                }
            });
        });
    }

    /// A command that can change no file does not wait for the first look, and so goes unrecorded until that is over.
    pub(crate) fn needs_no_journal(&self, effect: &Effect, access: Access) -> bool {
        let Effect::Command(plan) = effect else { return false };
        (access == Access::ReadOnly || plan.analysis.only_reads()) && !self.journal.is_ready()
    }

    /// Makes what `effect` could destroy safe, does `work`, and records what changed. If it fails, nothing ran.
    pub(crate) async fn recorded<T>(
        &self,
        author: Author,
        effect: &Effect,
        cancel: &CancellationToken,
        work: impl Future<Output = Result<WithJob<T>>>,
    ) -> Result<Recorded<T>> {
        let Some(mut recording) = self.begin_recording(author, effect, cancel).await? else {
            return Ok(Recorded { outcome: work.await.map(|(value, _)| value), changed_files: 0 });
        };
        let is_edit = matches!(effect, Effect::Edit(_));
        let glance = (!is_edit).then(|| keep_glancing(recording.glance()));
        let outcome = work.await;
        drop(glance);
        if outcome.as_ref().is_err_and(|error| matches!(error.code, ErrorCode::StaleFile | ErrorCode::Cancelled)) {
            recording.refused();
        }
        let changed_files = match &outcome {
            Ok((_, Some(job))) => self.follow_job(recording, job).await,
            _ => finish(recording).await,
        };
        Ok(Recorded { outcome: outcome.map(|(value, _)| value), changed_files })
    }

    /// Fails only if it is stopped: a fault of the journal's is reported when the call is recorded.
    pub(crate) async fn coverage(
        &self,
        plan: &CommandPlan,
        turn_id: Option<&TurnId>,
        cancel: &CancellationToken,
    ) -> Result<Coverage> {
        let (journal, stop) = (self.journal.clone(), cancel.clone());
        let (footprint, turn_id) = (plan.analysis.footprint.clone(), turn_id.cloned());
        let look = blocking(move || journal.coverage(&footprint, turn_id.as_deref(), &stop));
        let looked = cancel.run_until_cancelled(look).await;
        Ok(looked.ok_or_else(Error::cancelled)?.unwrap_or_default())
    }

    pub fn write_for_user(&self, path: &str, content: &str) -> Result<()> {
        self.write_as(Author::user(), self.files.plan_write(path, content)?)
    }

    /// Does what the user asked for with their own hands, while the journal keeps a copy of whatever it replaces.
    pub async fn do_for_user<T>(&self, name: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
        let (effect, work) = (Effect::Outside(name.into()), async { Ok((work.await?, None)) });
        let Recorded { outcome, changed_files } = self.recorded(Author::user(), &effect, &self.closing, work).await?;
        outcome.map_err(|error| {
            let note =
                format!("Files that changed meanwhile: {changed_files}. The file history has their earlier versions.");
            if changed_files == 0 { error } else { Error::new(error.code, format!("{error}\n\n{note}")) }
        })
    }

    pub fn write_as(&self, author: Author, change: FileChange) -> Result<()> {
        let changes = [change];
        let mut recording = self.journal.begin_edit(author, &changes, &CancellationToken::new())?;
        let written = self.files.apply(&changes).inspect_err(|_| recording.refused());
        counted(recording.finish());
        written
    }

    /// Stops all jobs, and waits until what they changed is recorded.
    pub async fn shut_down(&self) {
        self.closing.cancel();
        self.shell.shutdown().await;
        let mut followers = std::mem::take(&mut *self.followers.lock());
        while followers.join_next().await.is_some() {}
    }

    async fn begin_recording(
        &self,
        author: Author,
        effect: &Effect,
        cancel: &CancellationToken,
    ) -> Result<Option<Recording>> {
        let (journal, cancel) = (self.journal.clone(), cancel.clone());
        match effect.clone() {
            Effect::Nothing | Effect::Read(_) | Effect::Reach(_) | Effect::Input(_) => Ok(None),
            Effect::Outside(name) => {
                blocking(move || journal.begin_command(author, &name, &Footprint::default(), &cancel)).await.map(Some)
            }
            Effect::Edit(changes) => blocking(move || journal.begin_edit(author, &changes, &cancel)).await.map(Some),
            Effect::Command(plan) => {
                blocking(move || journal.begin_command(author, &plan.command, &plan.analysis.footprint, &cancel))
                    .await
                    .map(Some)
            }
        }
    }

    /// Counts the files that were changed so far. The recording goes on until the job ends.
    async fn follow_job(&self, mut recording: Recording, job: &str) -> usize {
        let checked = blocking(move || Ok((recording.checkpoint(), recording))).await;
        let Ok((changed, recording)) = checked else { return 0 };
        self.after_job(job, |_| async { _ = finish(recording).await });
        counted(changed)
    }

    /// Shutting down waits for `work`.
    pub(crate) fn after_job<F>(&self, job: &str, work: impl FnOnce(Option<JobInfo>) -> F + Send + 'static)
    where
        F: Future<Output = ()> + Send,
    {
        let ended = self.shell.jobs.ended(job);
        let mut followers = self.followers.lock();
        while followers.try_join_next().is_some() {}
        followers.spawn(async move { work(ended.await).await });
    }
}

/// If it fails, the look at the command's end finds the same changes.
fn keep_glancing(glance: impl Fn() -> Result<()> + Clone + Send + 'static) -> AbortOnDropHandle<()> {
    AbortOnDropHandle::new(tokio::spawn(async move {
        let mut pause = GLANCE_AFTER;
        loop {
            tokio::time::sleep(pause).await;
            let started = Instant::now();
            let _ = blocking(glance.clone()).await;
            pause = (started.elapsed() * GLANCE_PAUSE).max(GLANCE_AFTER / 2);
        }
    }))
}

async fn finish(recording: Recording) -> usize {
    counted(blocking(move || recording.finish()).await)
}

/// The call has run by now, so it must not be reported as failed. The journal settles an open recording later.
fn counted(recorded: Result<usize>) -> usize {
    recorded.unwrap_or_else(|error| {
        tracing::error!(code = ?error.code, "a call's changes could not be recorded");
        0
    })
}
