//! A workspace's commands.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use belay_base::{Error, ErrorCode, Result, now_ms};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::jobs::Jobs;
use crate::network::Networks;
use crate::output::Output;
use crate::process::Tree;
use crate::run::{Phase, Run};
use crate::sandbox::{self, Sandbox};
use crate::{Captured, Ending, Hosts, JobInfo, Launch, Network, Proxy, Report, Terminals, spill_folder};

/// The window gets at most `SHOWN_BYTES` in each `FRAME`, so a flood can't swamp it.
const FRAME: Duration = Duration::from_millis(50);
const SHOWN_BYTES: usize = 16_000;
const CAPTURED_BYTES: usize = 128_000;

pub struct Shell {
    pub jobs: Jobs,
    pub terminals: Terminals,
    pub(crate) secrets: Vec<String>,
    pub(crate) home: PathBuf,
    pub(crate) sandbox: Arc<Sandbox>,
    pub(crate) networks: Networks,
    /// By chat, what its commands get besides the login environment.
    pub(crate) chats_variables: Mutex<HashMap<String, BTreeMap<String, String>>>,
    spill: PathBuf,
    runs: Mutex<Vec<Weak<Run>>>,
    closing: CancellationToken,
}

/// How a chat's call waits for a command.
pub struct Waiting<'a> {
    pub chat_id: &'a str,
    pub patience: Duration,
    /// Ends the wait for a job once its new output holds this.
    pub until: Option<&'a str>,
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
        sandbox::clear_overlays(home);
        Self {
            secrets: secret_vars.iter().map(|name| (*name).into()).collect(),
            sandbox: Arc::new(Sandbox::new(home, &spill)),
            spill,
            home: home.into(),
            jobs: Jobs::default(),
            terminals: Terminals::default(),
            networks: Networks::default(),
            chats_variables: Mutex::default(),
            runs: Mutex::default(),
            closing: CancellationToken::new(),
        }
    }

    /// Goes on with the jobs of a shell that was shut down, so that their output and numbers outlast it.
    pub fn take_over_jobs(&self, closed: &Self) {
        self.jobs.swap(&closed.jobs);
    }

    /// Sets the folders besides the workspace in which sandboxed commands may write.
    pub fn configure(&self, writable: Vec<PathBuf>) {
        *self.sandbox.writable.lock() = writable;
    }

    /// For the commands of a chat and its sub-tasks. They never get a provider's key this way.
    pub fn set_variables(&self, chat_id: &str, mut variables: BTreeMap<String, String>) {
        variables.retain(|name, _| !self.secrets.contains(name));
        self.chats_variables.lock().insert(chat_id.into(), variables);
    }

    pub fn writable(&self) -> Vec<PathBuf> {
        self.sandbox.writable.lock().clone()
    }

    /// Runs a command. What outlasts the watch's patience, or the command's shell, becomes a job.
    pub async fn run(self: &Arc<Self>, launch: Launch, watch: Waiting<'_>) -> Result<Report> {
        self.jobs.check_room()?;
        let hosts = launch.hosts.clone();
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
        let job_id = is_job.then(|| self.jobs.add(watch.chat_id, run.clone()));
        let mut report = report(&run, ending, job_id, watch.max_bytes);
        if sandbox::stumbled_over_a_cache(&report.coloured, ending) && !run.has_caches {
            report.can_be_repeated = match hosts.filter(|_| run.circumstances.has_chats_network) {
                Some(hosts) => hosts.opens_caches().await,
                None => false,
            };
        }
        report.more_access.take_if(|_| report.can_be_repeated);
        Ok(report)
    }

    /// Runs a command to its end, with its errors apart from its output. What it leaves running is stopped.
    pub async fn capture(self: &Arc<Self>, launch: Launch, cancel: &CancellationToken) -> Result<Captured> {
        let run = self.start(launch, true, cancel).await?;
        let phase = run.stop_at_its_end(cancel).await;
        let ending = if let Phase::Lingering(code) = phase { Ending::Exited { code } } else { run.ending() };
        let take = |output: &Mutex<Output>| output.lock().take(CAPTURED_BYTES);
        Ok(Captured { stdout: take(&run.output), stderr: run.errors.as_ref().map(take).unwrap_or_default(), ending })
    }

    pub(crate) async fn start(
        self: &Arc<Self>,
        launch: Launch,
        errors_apart: bool,
        cancel: &CancellationToken,
    ) -> Result<Arc<Run>> {
        let prepared = cancel.run_until_cancelled(launch.prepare(self, !errors_apart)).await;
        let (program, attendants, circumstances) = prepared.ok_or_else(Error::cancelled)??;
        let mut runs = self.runs.lock();
        if self.closing.is_cancelled() || cancel.is_cancelled() {
            return Err(Error::cancelled());
        }
        let spawned = if launch.takes_input {
            Tree::spawn_with_input(program, None).map(|(tree, input)| (tree, Some(input)))
        } else {
            Tree::spawn(program).map(|tree| (tree, None))
        };
        let (tree, input) = spawned.map_err(|error| {
            let message = format!("The command could not be started in {}: {error}.", launch.cwd.display());
            Error::new(ErrorCode::Io, message)
        })?;
        let output = || Mutex::new(Output::new(&self.spill));
        let run = Arc::new(Run {
            command: launch.command,
            circumstances,
            has_caches: attendants.has_caches,
            lifetime: launch.analysis.lifetime(),
            members: tree.members(),
            contacts: attendants.proxy.as_ref().map(Proxy::contacts).unwrap_or_default(),
            input: input.into(),
            started: Instant::now(),
            started_at: now_ms(),
            output: output(),
            errors: errors_apart.then(output),
            phase: watch::Sender::new(Phase::Running),
            stop: self.closing.child_token(),
        });
        runs.retain(|run| run.strong_count() > 0);
        runs.push(Arc::downgrade(&run));
        tokio::spawn(run.clone().supervise(tree, attendants, launch.timeout_seconds));
        Ok(run)
    }

    /// Waits for one of the chat's jobs to end, and reports what is new. A cancelled wait leaves the job running.
    pub async fn watch_job(&self, id: &str, watch: Waiting<'_>) -> Result<Report> {
        let run = self.jobs.run(id, Some(watch.chat_id))?;
        let position = run.output.lock().taken();
        let is_found = follow(&run, position, &watch, |phase| matches!(phase, Phase::Ended(_))).await;
        let ending = run.ending();
        if ending != Ending::Running {
            self.jobs.note_told(id);
        }
        let report = report(&run, ending, Some(id.into()), watch.max_bytes);
        if is_found {
            run.output.lock().move_on();
        }
        Ok(Report { missed_text: watch.until.is_some() && !is_found, ..report })
    }

    /// Stops the running jobs of a chat and its sub-tasks, and gives them.
    pub async fn stop_jobs_of(&self, chat_id: &str) -> Vec<JobInfo> {
        let mut jobs = self.jobs.list();
        let is_its = |job: &JobInfo| job.chat_id.as_deref().is_some_and(|own| self.networks.owner_of(own) == chat_id);
        jobs.retain(|job| job.ending == Ending::Running && is_its(job));
        for job in &jobs {
            // It fails only for a job that is gone.
            let _ = self.jobs.stop(&job.id).await;
        }
        jobs
    }

    /// The port on the host's loopback at which the user reaches a job's `port`.
    pub async fn open_port(&self, job_id: &str, port: u16) -> Result<u16> {
        self.jobs.open_port(job_id, port, &self.networks).await
    }

    /// Lets a sub-task's commands into the network of its parent.
    pub fn share_network(&self, task_id: &str, parent_id: &str) {
        self.networks.share(task_id, parent_id);
    }

    /// None until the chat has run a sandboxed command.
    pub fn network_of(&self, chat_id: &str) -> Option<Arc<Network>> {
        self.networks.existing(chat_id)
    }

    /// A way into `network` for a program outside it, such as the browser.
    pub async fn proxy_into(&self, network: Arc<Network>, hosts: Arc<dyn Hosts>) -> Result<Proxy> {
        let proxy = Proxy::outside(network, hosts, self.variables().await).await;
        proxy.map_err(|error| Error::io("The chat's network", &error))
    }

    /// Stops every command, and starts no more.
    pub async fn shutdown(&self) {
        self.closing.cancel();
        let runs: Vec<_> = self.runs.lock().iter().filter_map(Weak::upgrade).collect();
        for run in runs {
            run.ended().await;
        }
        self.networks.close_all();
        self.terminals.close_all().await;
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        self.closing.cancel();
    }
}

/// Shows the output after `position` until the run is `done`, or the watch ends the wait.
/// True if the text that it waits for has come.
async fn follow(run: &Run, mut position: u64, watch: &Waiting<'_>, done: impl Fn(Phase) -> bool) -> bool {
    let mut search = watch.until.map(|wanted| run.output.lock().search(wanted));
    let mut show = || {
        let text = run.output.lock().since(&mut position, SHOWN_BYTES);
        if !text.is_empty() {
            (watch.on_output)(&text);
        }
    };
    let mut patience = std::pin::pin!(watch.cancel.run_until_cancelled(run.contacts.wait(watch.patience)));
    let is_found = loop {
        if search.as_mut().is_some_and(|search| search.finds(&run.output.lock())) {
            break true;
        }
        tokio::select! {
            _ = &mut patience => break false,
            () = run.reaches(&done) => break false,
            () = sleep(FRAME) => show(),
        }
    };
    show();
    is_found
}

pub(crate) fn report(run: &Run, ending: Ending, job_id: Option<String>, max_bytes: usize) -> Report {
    let (ports, failed_hosts) = (run.ports(), run.contacts.take_failures());
    let mut output = run.output.lock();
    let coloured = output.since(&mut 0, SHOWN_BYTES);
    Report {
        ending,
        lingers: job_id.is_some() && matches!(*run.phase.borrow(), Phase::Lingering(_)),
        job_id,
        command: run.command.clone(),
        access: run.circumstances.access,
        started_at: run.started_at,
        seconds: run.started.elapsed().as_secs(),
        ports,
        text: output.take(max_bytes),
        // More access is no way around a host that the user has refused.
        more_access: sandbox::more_access(run.circumstances, ending, &coloured).filter(|_| failed_hosts.is_empty()),
        failed_hosts,
        can_be_repeated: false,
        missed_text: false,
        coloured,
    }
}
