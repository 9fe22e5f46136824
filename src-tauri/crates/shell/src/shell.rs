//! A workspace's commands.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use belay_base::{Error, ErrorCode, Result, now_ms};
use belay_workspace::FileSystemService;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::jobs::Jobs;
use crate::output::Output;
use crate::process::{Program, Tree};
use crate::run::{Phase, Run};
use crate::sandbox::{self, Sandbox};
use crate::{Access, Captured, Ending, JobInfo, JobOutput, Report, environment, spill_folder};

/// The window gets at most `SHOWN_BYTES` in each `FRAME`, so a flood can't swamp it.
const FRAME: Duration = Duration::from_millis(50);
const SHOWN_BYTES: usize = 16_000;
const JOB_SHOWN_BYTES: usize = 64_000;
const CAPTURED_BYTES: usize = 128_000;

pub struct Shell {
    pub(crate) secrets: Vec<String>,
    spill: PathBuf,
    sandbox: Arc<Sandbox>,
    jobs: Mutex<Jobs>,
    runs: Mutex<Vec<Weak<Run>>>,
    closing: CancellationToken,
}

pub struct Launch {
    pub command: String,
    pub cwd: PathBuf,
    pub access: Access,
    /// The level that this kind of command is known to need.
    pub needs: Access,
    pub timeout_seconds: Option<u64>,
    /// Tells the sandbox what to hide and to protect.
    pub files: Arc<FileSystemService>,
}

/// How a chat's call waits for a command.
pub struct Waiting<'a> {
    pub chat_id: &'a str,
    pub patience: Duration,
    /// For the report's text.
    pub max_bytes: usize,
    pub cancel: &'a CancellationToken,
    pub on_output: &'a (dyn Fn(&str) + Send + Sync),
}

impl Shell {
    /// `home` is Belay's own folder. Commands never get the variables named in `secret_vars`.
    pub fn new(root: &Path, home: &Path, secret_vars: &[&str]) -> Self {
        let spill = spill_folder(home, root);
        sandbox::clear_placeholder(root);
        Self {
            secrets: secret_vars.iter().map(|name| (*name).into()).collect(),
            sandbox: Arc::new(Sandbox::new(home, &spill)),
            spill,
            jobs: Mutex::default(),
            runs: Mutex::default(),
            closing: CancellationToken::new(),
        }
    }

    /// Goes on with the jobs of a shell that was shut down, so that their output and numbers outlast it.
    pub fn take_over_jobs(&self, closed: &Self) {
        std::mem::swap(&mut *self.jobs.lock(), &mut *closed.jobs.lock());
    }

    /// Sets the folders besides the workspace in which sandboxed commands may write.
    pub fn configure(&self, writable: Vec<PathBuf>) {
        *self.sandbox.writable.lock() = writable;
    }

    pub fn writable(&self) -> Vec<PathBuf> {
        self.sandbox.writable.lock().clone()
    }

    /// Runs a command. What outlasts the watch's patience, or the command's shell, becomes a job.
    pub async fn run(&self, launch: Launch, watch: Waiting<'_>) -> Result<Report> {
        self.jobs.lock().check_room()?;
        let run = self.start(launch, false, watch.cancel).await?;
        let stops_if_dropped = run.stop.clone().drop_guard();
        follow(&run, 0, &watch, |phase| phase != Phase::Running).await;
        if watch.cancel.is_cancelled() {
            run.stop.cancel();
        }
        if run.stop.is_cancelled() {
            run.ended().await;
        }
        stops_if_dropped.disarm();
        let phase = *run.phase.borrow();
        let (ending, is_job) = match phase {
            Phase::Running => (Ending::Running, true),
            Phase::Lingering(code) => (Ending::Exited { code }, true),
            Phase::Ended(ending) => (ending, false),
        };
        let job_id = is_job.then(|| self.jobs.lock().add(watch.chat_id, run.clone()));
        Ok(report(&run, ending, job_id, watch.max_bytes))
    }

    /// Runs a command to its end, with its errors apart from its output. What it leaves running is stopped.
    pub async fn capture(&self, launch: Launch, cancel: &CancellationToken) -> Result<Captured> {
        let run = self.start(launch, true, cancel).await?;
        let stops = run.stop.clone().drop_guard();
        cancel.run_until_cancelled(run.reaches(|phase| phase != Phase::Running)).await;
        let phase = *run.phase.borrow();
        drop(stops);
        run.ended().await;
        let ending = if let Phase::Lingering(code) = phase { Ending::Exited { code } } else { run.ending() };
        let take = |output: &Mutex<Output>| output.lock().take(CAPTURED_BYTES);
        Ok(Captured { stdout: take(&run.output), stderr: run.errors.as_ref().map(take).unwrap_or_default(), ending })
    }

    async fn start(&self, launch: Launch, errors_apart: bool, cancel: &CancellationToken) -> Result<Arc<Run>> {
        let Launch { command, cwd, access, needs, timeout_seconds, files } = launch;
        let prepare = async {
            let mut variables = environment::variables(&self.secrets).await;
            variables.insert("PWD".into(), cwd.clone().into());
            let words = environment::shell_words(&command, &mut variables);
            let program = Program { words, variables, cwd: cwd.clone(), one_pipe: !errors_apart, placeholder: None };
            self.sandbox.clone().confine(program, access, files).await
        };
        let (program, held) = cancel.run_until_cancelled(prepare).await.ok_or_else(Error::cancelled)??;
        let mut runs = self.runs.lock();
        if self.closing.is_cancelled() || cancel.is_cancelled() {
            return Err(Error::cancelled());
        }
        let tree = Tree::spawn(program).map_err(|error| {
            Error::new(ErrorCode::Io, format!("The command could not be started in {}: {error}.", cwd.display()))
        })?;
        let output = || Mutex::new(Output::new(&self.spill));
        let run = Arc::new(Run {
            command,
            access,
            needs,
            started: Instant::now(),
            started_at: now_ms(),
            output: output(),
            errors: errors_apart.then(output),
            phase: watch::Sender::new(Phase::Running),
            stop: self.closing.child_token(),
        });
        runs.retain(|run| run.strong_count() > 0);
        runs.push(Arc::downgrade(&run));
        tokio::spawn(run.clone().supervise(tree, held, timeout_seconds));
        Ok(run)
    }

    /// Waits for one of the chat's jobs to end, and reports what is new. A cancelled wait leaves the job running.
    pub async fn watch_job(&self, id: &str, watch: Waiting<'_>) -> Result<Report> {
        let run = self.jobs.lock().get(id, Some(watch.chat_id))?.run.clone();
        let position = run.output.lock().taken();
        follow(&run, position, &watch, |phase| matches!(phase, Phase::Ended(_))).await;
        let ending = run.ending();
        if let Ok(job) = self.jobs.lock().get(id, None) {
            job.told |= ending != Ending::Running;
        }
        Ok(report(&run, ending, Some(id.into()), watch.max_bytes))
    }

    /// Fails unless the chat has this job.
    pub fn check_job(&self, id: &str, chat_id: &str) -> Result<()> {
        self.jobs.lock().get(id, Some(chat_id)).map(drop)
    }

    /// Oldest first.
    pub fn jobs(&self) -> Vec<JobInfo> {
        self.jobs.lock().list()
    }

    pub fn job_output(&self, id: &str) -> Result<JobOutput> {
        let mut jobs = self.jobs.lock();
        let job = jobs.get(id, None)?;
        let info = job.info();
        Ok(JobOutput { job: info, output: job.run.output.lock().since(&mut 0, JOB_SHOWN_BYTES) })
    }

    /// Returns once its processes are gone.
    pub async fn stop_job(&self, id: &str) -> Result<()> {
        let run = self.jobs.lock().get(id, None)?.run.clone();
        run.stop.cancel();
        run.ended().await;
        Ok(())
    }

    /// The chat's jobs whose end it has not heard of.
    pub fn take_ended(&self, chat_id: &str) -> Vec<JobInfo> {
        self.jobs.lock().take_ended(chat_id)
    }

    pub fn job_ended(&self, id: &str) -> impl Future<Output = ()> + Send + use<> {
        let run = self.jobs.lock().get(id, None).map(|job| job.run.clone());
        async move {
            if let Ok(run) = run {
                run.ended().await;
            }
        }
    }

    /// Stops every command, and starts no more.
    pub async fn shutdown(&self) {
        self.closing.cancel();
        let runs: Vec<_> = self.runs.lock().iter().filter_map(Weak::upgrade).collect();
        for run in runs {
            run.ended().await;
        }
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        self.closing.cancel();
    }
}

/// Shows the output after `position` until the run is `done`, the patience is spent or the watch is cancelled.
async fn follow(run: &Run, mut position: u64, watch: &Waiting<'_>, done: impl Fn(Phase) -> bool) {
    let mut show = || {
        let text = run.output.lock().since(&mut position, SHOWN_BYTES);
        if !text.is_empty() {
            (watch.on_output)(&text);
        }
    };
    let mut wait = std::pin::pin!(watch.cancel.run_until_cancelled(timeout(watch.patience, run.reaches(done))));
    loop {
        tokio::select! {
            _ = &mut wait => return show(),
            () = sleep(FRAME) => show(),
        }
    }
}

fn report(run: &Run, ending: Ending, job_id: Option<String>, max_bytes: usize) -> Report {
    let mut output = run.output.lock();
    let coloured = output.since(&mut 0, SHOWN_BYTES);
    Report {
        ending,
        lingers: job_id.is_some() && matches!(*run.phase.borrow(), Phase::Lingering(_)),
        job_id,
        command: run.command.clone(),
        access: run.access,
        seconds: run.started.elapsed().as_secs(),
        text: output.take(max_bytes),
        more_access: sandbox::more_access(run.access, run.needs, ending, &coloured),
        coloured,
    }
}
