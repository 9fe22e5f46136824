//! The commands that outlasted their call.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use belay_base::{Error, ErrorCode, Result, text};
use parking_lot::Mutex;
use tokio::io::AsyncWriteExt;

use crate::network::Networks;
use crate::run::{Phase, Run};
use crate::{Access, Ending, JobInfo, JobOutput, Lifetime};

const MAX_RUNNING: usize = 32;
const MAX_ENDED: usize = 32;
const SHOWN_BYTES: usize = 64_000;
const WRITE_LIMIT: Duration = Duration::from_secs(10);

/// A workspace's. The methods that look for ports block.
#[derive(Default)]
pub struct Jobs(Mutex<State>);

#[derive(Default)]
struct State {
    jobs: Vec<Job>,
    last_id: u64,
}

#[derive(Clone)]
struct Job {
    id: String,
    chat_id: String,
    run: Arc<Run>,
    /// Its chat knows that it has ended.
    told: bool,
    /// Nobody waits for its end.
    is_server: bool,
    /// The ports that the user has opened, each with its number on the host.
    opened: HashMap<u16, u16>,
}

/// How the jobs stand whose end a chat waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Awaited {
    Nothing,
    Running,
    /// One has ended by itself, and the chat has not heard of it.
    Ended,
}

impl Job {
    fn info(&self) -> JobInfo {
        JobInfo {
            id: self.id.clone(),
            chat_id: Some(self.chat_id.clone()),
            command: self.run.command.clone(),
            started_at: self.run.started_at,
            ending: self.run.ending(),
            ports: Vec::new(),
        }
    }

    fn is_running(&self) -> bool {
        self.run.ending() == Ending::Running
    }
}

impl Jobs {
    /// Oldest first, without their ports.
    pub fn list(&self) -> Vec<JobInfo> {
        self.0.lock().jobs.iter().map(Job::info).collect()
    }

    pub fn list_with_ports(&self) -> Vec<JobInfo> {
        let jobs = self.0.lock().jobs.clone();
        jobs.iter().map(|job| JobInfo { ports: self.look_for_ports(job), ..job.info() }).collect()
    }

    /// The job's level. Fails unless the chat has this job.
    pub fn check(&self, id: &str, chat_id: &str) -> Result<Access> {
        self.run(id, Some(chat_id)).map(|run| run.circumstances.access)
    }

    /// False for one that is not there.
    pub fn is_server(&self, id: &str) -> bool {
        let Ok(job) = self.get(id) else { return false };
        job.is_server || (job.run.lifetime == Lifetime::Unknown && !self.look_for_ports(&job).is_empty())
    }

    pub fn output(&self, id: &str) -> Result<JobOutput> {
        let job = self.get(id)?;
        Ok(JobOutput { job: job.info(), output: job.run.output.lock().since(&mut 0, SHOWN_BYTES) })
    }

    /// Returns once its processes are gone.
    pub async fn stop(&self, id: &str) -> Result<()> {
        let run = self.run(id, None)?;
        run.stop.cancel();
        run.ended().await;
        Ok(())
    }

    /// None closes its input.
    pub async fn write(&self, id: &str, text: Option<&str>) -> Result<()> {
        let run = self.run(id, None)?;
        let mut input = run.input.lock().await;
        run.output.lock().move_on();
        let refused = |why: &str| Error::new(ErrorCode::InvalidArguments, format!("Job {id} {why}"));
        let pipe = input.as_mut().ok_or_else(|| refused("has no open input. Start it anew, with `background`."))?;
        let Some(text) = text else {
            *input = None;
            return Ok(());
        };
        match tokio::time::timeout(WRITE_LIMIT, pipe.write_all(text.as_bytes())).await {
            Ok(Ok(())) => Ok(()),
            Ok(Err(_)) => Err(refused("has ended, or closed its input. Read its output.")),
            Err(_) => Err(refused("took only a part of that within 10 s. Read its output.")),
        }
    }

    /// Gives the job as it ended.
    pub fn ended(&self, id: &str) -> impl Future<Output = Option<JobInfo>> + Send + use<> {
        let job = self.get(id).ok();
        async move {
            job.as_ref()?.run.ended().await;
            job.map(|job| job.info())
        }
    }

    /// What a sub-task leaves running becomes its parent's.
    pub fn hand_over(&self, from: &str, to: &str) {
        for job in self.0.lock().jobs.iter_mut().filter(|job| job.chat_id == from && job.is_running()) {
            job.chat_id = to.into();
        }
    }

    /// The chat's jobs whose end it has not heard of.
    pub fn take_ended(&self, chat_id: &str) -> Vec<JobInfo> {
        let mut state = self.0.lock();
        let untold = state.jobs.iter_mut().filter(|job| job.chat_id == chat_id && !job.told && !job.is_running());
        let tell = |job: &mut Job| {
            job.told = true;
            job.info()
        };
        untold.map(tell).collect()
    }

    pub fn awaited(&self, chat_id: &str) -> Awaited {
        let mut jobs = self.0.lock().jobs.clone();
        jobs.retain(|job| job.chat_id == chat_id && !job.told && !job.is_server);
        let standing = |job: &Job| {
            let phase = *job.run.phase.borrow();
            match phase {
                Phase::Ended(Ending::Stopped) => Awaited::Nothing,
                Phase::Ended(_) => Awaited::Ended,
                Phase::Running if !self.is_server(&job.id) => Awaited::Running,
                _ => Awaited::Nothing,
            }
        };
        jobs.iter().map(standing).max().unwrap_or(Awaited::Nothing)
    }

    /// The port of the host's loopback on which the user reaches a job's `port`, for as long as the job runs.
    pub(crate) async fn open_port(&self, id: &str, port: u16, networks: &Networks) -> Result<u16> {
        let job = self.get(id)?;
        if !job.run.ports().contains(&port) {
            return Err(Error::new(ErrorCode::NotFound, format!("Job {id} no longer listens on {port}.")));
        }
        let Some(network) = networks.existing(&job.chat_id).filter(|_| job.run.circumstances.has_chats_network) else {
            return Ok(port);
        };
        if let Some(outside) = job.opened.get(&port) {
            return Ok(*outside);
        }
        let end = job.run.stop.child_token();
        let outside = network.forward(port, end.clone()).await.map_err(|error| Error::io("The port", &error))?;
        tokio::spawn(async move {
            job.run.ended().await;
            end.cancel();
        });
        self.change(id, None, |job| job.opened.insert(port, outside)).map(|_| outside)
    }

    pub(crate) fn swap(&self, other: &Self) {
        std::mem::swap(&mut *self.0.lock(), &mut *other.0.lock());
    }

    pub(crate) fn check_room(&self) -> Result<()> {
        if self.0.lock().jobs.iter().filter(|job| job.is_running()).count() < MAX_RUNNING {
            return Ok(());
        }
        let message = format!("{MAX_RUNNING} jobs are running, which is the limit. Stop one, then try again.");
        Err(Error::new(ErrorCode::LimitReached, message))
    }

    pub(crate) fn add(&self, chat_id: &str, run: Arc<Run>) -> String {
        let state = &mut *self.0.lock();
        let mut surplus = state.jobs.iter().filter(|job| !job.is_running()).count().saturating_sub(MAX_ENDED);
        state.jobs.retain(|job| job.is_running() || surplus.checked_sub(1).map(|left| surplus = left).is_none());
        state.last_id += 1;
        let (id, chat_id) = (state.last_id.to_string(), chat_id.into());
        // What a shell leaves behind, as in `server &`, is not meant to end.
        let is_server = run.lifetime == Lifetime::Lasts || matches!(*run.phase.borrow(), Phase::Lingering(_));
        state.jobs.push(Job { id: id.clone(), chat_id, run, told: false, is_server, opened: HashMap::new() });
        id
    }

    /// With a `chat_id`, only that chat's jobs are found.
    pub(crate) fn run(&self, id: &str, chat_id: Option<&str>) -> Result<Arc<Run>> {
        self.change(id, chat_id, |job| job.run.clone())
    }

    pub(crate) fn note_told(&self, id: &str) {
        let _ = self.change(id, None, |job| job.told = true);
    }

    fn get(&self, id: &str) -> Result<Job> {
        self.change(id, None, |job| job.clone())
    }

    fn look_for_ports(&self, job: &Job) -> Vec<u16> {
        let ports = job.run.ports();
        if !ports.is_empty() && job.run.lifetime == Lifetime::Unknown {
            let _ = self.change(&job.id, None, |job| job.is_server = true);
        }
        ports
    }

    fn change<T>(&self, id: &str, chat_id: Option<&str>, change: impl FnOnce(&mut Job) -> T) -> Result<T> {
        let jobs = &mut self.0.lock().jobs;
        let is_visible = |job: &&mut Job| chat_id.is_none_or(|chat_id| job.chat_id == chat_id);
        let ids: Vec<_> = jobs.iter_mut().filter(is_visible).map(|job| job.id.clone()).collect();
        jobs.iter_mut().filter(is_visible).find(|job| job.id == id).map(change).ok_or_else(|| {
            let known = if ids.is_empty() {
                "Jobs end when Belay quits".into()
            } else {
                format!("Use one of: {}", ids.join(", "))
            };
            Error::new(ErrorCode::NotFound, format!("There is no job `{}`. {known}.", text::clip(id, 40)))
        })
    }
}
