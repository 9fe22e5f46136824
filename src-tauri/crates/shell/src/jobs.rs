//! The commands that outlasted their call.

use std::sync::Arc;

use belay_base::{Error, ErrorCode, Result, text};

use crate::run::Run;
use crate::{Ending, JobInfo};

const MAX_RUNNING: usize = 32;
const MAX_ENDED: usize = 32;

#[derive(Default)]
pub(crate) struct Jobs {
    jobs: Vec<Job>,
    last_id: u64,
}

pub(crate) struct Job {
    id: String,
    chat_id: String,
    pub run: Arc<Run>,
    /// Its chat knows that it has ended.
    pub told: bool,
}

impl Job {
    pub fn info(&self) -> JobInfo {
        JobInfo {
            id: self.id.clone(),
            chat_id: Some(self.chat_id.clone()),
            command: self.run.command.clone(),
            started_at: self.run.started_at,
            ending: self.run.ending(),
        }
    }

    fn is_running(&self) -> bool {
        self.run.ending() == Ending::Running
    }
}

impl Jobs {
    pub fn check_room(&self) -> Result<()> {
        if self.jobs.iter().filter(|job| job.is_running()).count() < MAX_RUNNING {
            return Ok(());
        }
        let message = format!("{MAX_RUNNING} jobs are running, which is the limit. Stop one, then try again.");
        Err(Error::new(ErrorCode::LimitReached, message))
    }

    pub fn add(&mut self, chat_id: &str, run: Arc<Run>) -> String {
        let mut surplus = self.jobs.iter().filter(|job| !job.is_running()).count().saturating_sub(MAX_ENDED);
        self.jobs.retain(|job| job.is_running() || surplus.checked_sub(1).map(|left| surplus = left).is_none());
        self.last_id += 1;
        self.jobs.push(Job { id: self.last_id.to_string(), chat_id: chat_id.into(), run, told: false });
        self.last_id.to_string()
    }

    pub fn list(&self) -> Vec<JobInfo> {
        self.jobs.iter().map(Job::info).collect()
    }

    /// With a `chat_id`, only that chat's jobs are found.
    pub fn get(&mut self, id: &str, chat_id: Option<&str>) -> Result<&mut Job> {
        let is_visible = |job: &&mut Job| chat_id.is_none_or(|chat_id| job.chat_id == chat_id);
        let ids: Vec<_> = self.jobs.iter_mut().filter(is_visible).map(|job| job.id.clone()).collect();
        self.jobs.iter_mut().filter(is_visible).find(|job| job.id == id).ok_or_else(|| {
            let known = if ids.is_empty() {
                "Jobs end when Belay quits".into()
            } else {
                format!("Use one of: {}", ids.join(", "))
            };
            Error::new(ErrorCode::NotFound, format!("There is no job `{}`. {known}.", text::clip(id, 40)))
        })
    }

    pub fn take_ended(&mut self, chat_id: &str) -> Vec<JobInfo> {
        let untold = self.jobs.iter_mut().filter(|job| job.chat_id == chat_id && !job.told && !job.is_running());
        let tell = |job: &mut Job| {
            job.told = true;
            job.info()
        };
        untold.map(tell).collect()
    }
}
