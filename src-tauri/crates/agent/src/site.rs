//! A workspace as the gate sees it: its files, its shell, and the journal that records both.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use belay_base::{Error, Result};
use belay_journal::{Author, Coverage, Journal, Limits, Recording};
use belay_shell::{Captured, Shell};
use belay_tools::{CommandPlan, Effect, blocking};
use belay_workspace::{FileSystemService, Footprint};
use parking_lot::{Mutex, RwLock};
use serde_json::Value;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::gate::{Decision, Gate};
use crate::policy::{Mode, Permissions};
use crate::{Bus, Extensions};

pub struct Site {
    pub files: Arc<FileSystemService>,
    pub shell: Arc<Shell>,
    pub journal: Arc<Journal>,
    pub permissions: RwLock<Permissions>,
    pub extensions: RwLock<Arc<Extensions>>,
    pub(crate) home: PathBuf,

    /// What has happened in each chat, of the things that should happen once.
    happened: Mutex<HashSet<(String, String)>>,
    first_look: Once,
    /// Each finishes a recording once its job has ended.
    followers: Mutex<JoinSet<()>>,
}

impl Site {
    /// Commands never get the variables named in `secrets`.
    pub fn open(root: &Path, home: &Path, secrets: &[&str]) -> Result<Self> {
        let files = Arc::new(FileSystemService::open(root, home)?);
        Ok(Self {
            shell: Arc::new(Shell::new(files.root(), home, secrets)),
            journal: Arc::new(Journal::open(home, files.clone(), Limits::default())?),
            files,
            permissions: RwLock::default(),
            extensions: RwLock::default(),
            home: home.into(),

            happened: Mutex::default(),
            first_look: Once::new(),
            followers: Mutex::default(),
        })
    }

    /// Holds what is too long for a message, where the model can read it.
    pub fn spill_folder(&self) -> PathBuf {
        belay_shell::spill_folder(&self.home, self.files.root())
    }

    /// True once for each chat and `what`, until Belay quits.
    pub(crate) fn is_first_time(&self, chat_id: &str, what: &str) -> bool {
        self.happened.lock().insert((chat_id.into(), what.into()))
    }

    pub(crate) fn has_happened(&self, chat_id: &str, what: &str) -> bool {
        self.happened.lock().contains(&(chat_id.into(), what.into()))
    }

    /// Lets the journal copy the workspace in the background, so that the first command need not wait for it.
    pub fn start_first_look(&self, cancel: &CancellationToken) {
        self.first_look.call_once(|| {
            let (journal, cancel) = (self.journal.clone(), cancel.clone());
            tokio::task::spawn_blocking(move || {
                if let Err(error) = journal.first_look(&cancel) {
                    tracing::warn!(code = ?error.code, "the first look did not finish");
                }
            });
        });
    }

    /// Makes what `effect` could destroy safe. If that fails, the call must not run.
    pub(crate) async fn record(
        &self,
        author: Author,
        effect: &Effect,
        cancel: &CancellationToken,
    ) -> Result<Option<Recording>> {
        let (journal, cancel) = (self.journal.clone(), cancel.clone());
        match effect.clone() {
            Effect::Nothing | Effect::Read(_) | Effect::Reach(_) => Ok(None),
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

    /// Fails only if it is stopped: a fault of the journal's is reported when the call is recorded.
    pub(crate) async fn coverage(
        &self,
        plan: &CommandPlan,
        turn_id: Option<&str>,
        cancel: &CancellationToken,
    ) -> Result<Coverage> {
        let (journal, stop) = (self.journal.clone(), cancel.clone());
        let (footprint, turn_id) = (plan.analysis.footprint.clone(), turn_id.map(String::from));
        let look = blocking(move || journal.coverage(&footprint, turn_id.as_deref(), &stop));
        let looked = cancel.run_until_cancelled(look).await;
        Ok(looked.ok_or_else(Error::cancelled)?.unwrap_or_default())
    }

    /// Records what a call changed, and counts the files. While its `job` runs, the recording goes on.
    pub(crate) async fn settle(&self, recording: Option<Recording>, job: Option<String>) -> usize {
        let Some(mut recording) = recording else { return 0 };
        let Some(job) = job else { return finish(recording).await };
        let checked = blocking(move || Ok((recording.checkpoint(), recording))).await;
        let Ok((changed, recording)) = checked else { return 0 };
        let ended = self.shell.job_ended(&job);
        let mut followers = self.followers.lock();
        while followers.try_join_next().is_some() {}
        followers.spawn(async move {
            ended.await;
            finish(recording).await;
        });
        counted(changed)
    }

    pub fn write_for_user(&self, path: &str, content: &str) -> Result<()> {
        let changes = [self.files.plan_write(path, content)?];
        let mut recording = self.journal.begin_edit(Author::user(), &changes, &CancellationToken::new())?;
        let written = self.files.apply(&changes).inspect_err(|_| recording.refused());
        counted(recording.finish());
        written
    }

    /// Takes a command that belongs to no chat through the gate, and ends it after `seconds`.
    pub async fn run_for_user(
        &self,
        bus: &Bus,
        command: &str,
        cwd: Option<&str>,
        seconds: u64,
        cancel: &CancellationToken,
    ) -> Result<Captured> {
        let mut plan = CommandPlan::new(command, cwd, &self.files)?;
        plan.timeout_seconds = Some(seconds);
        let plan = Arc::new(plan);
        let effect = Effect::Command(plan.clone());
        let gate = Gate {
            site: self,
            bus,
            chat_id: None,
            turn_id: None,
            mode: Mode::Ask,
            allow: Vec::new(),
            approved: None,
            by_hook: None,
            cancel,
        };
        let access = match gate.decide("execute_command", &Value::Null, &effect, || {}).await? {
            Decision::Allowed { access, .. } => access,
            Decision::Refused(error) => return Err(error),
            Decision::Denied(error) => return Err(Error::new(error.code, "The command was denied, and did not run.")),
        };
        let recording = self.record(Author::user(), &effect, cancel).await?;
        let captured = plan.capture(&self.shell, &self.files, access, cancel.clone()).await;
        self.settle(recording, None).await;
        captured
    }

    /// Stops all jobs and servers, and waits until what they changed is recorded.
    pub async fn shut_down(&self) {
        let extensions = std::mem::take(&mut *self.extensions.write());
        tokio::join!(self.shell.shutdown(), extensions.shut_down());
        let mut followers = std::mem::take(&mut *self.followers.lock());
        while followers.join_next().await.is_some() {}
    }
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
