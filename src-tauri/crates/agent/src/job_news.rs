//! How a chat hears of its jobs' ends.

use std::sync::Arc;
use std::time::Duration;

use belay_base::{ChatId, Error, Notice, Result, blocking, text};
use belay_shell::{Awaited, JobInfo, Shell};
use tokio_util::sync::CancellationToken;

use crate::log::{Entry, Store, Writer};
use crate::turn_context::TurnContext;

/// A job can also turn out to be a server, of which nothing tells.
const LOOK_EVERY: Duration = Duration::from_millis(400);
const QUOTED_BYTES: usize = 200;

pub(crate) async fn awaited(shell: &Arc<Shell>, chat_id: &ChatId) -> Result<Awaited> {
    let (shell, chat_id) = (shell.clone(), chat_id.clone());
    blocking(move || Ok(shell.jobs.awaited(&chat_id))).await
}

/// True once a job that the model waits for has ended, and false once there is none.
pub(crate) async fn wait(shell: &Arc<Shell>, chat_id: &ChatId, cancel: &CancellationToken) -> Result<bool> {
    loop {
        match awaited(shell, chat_id).await? {
            Awaited::Nothing => return Ok(false),
            Awaited::Ended => return Ok(true),
            Awaited::Running => {}
        }
        cancel.run_until_cancelled(tokio::time::sleep(LOOK_EVERY)).await.ok_or_else(Error::cancelled)?;
    }
}

/// For a host that ends with the turn. Both the model and the user are told.
pub(crate) async fn stop_all(shell: &Shell, log: &mut Writer) -> Result<()> {
    for JobInfo { id, command, .. } in shell.stop_jobs_of(&log.chat_id).await {
        let command = text::clip(&command, QUOTED_BYTES).into_owned();
        let note =
            format!("Job {id} ({command:?}) was stopped when that run of Belay ended. Start it anew if need be.");
        log.append_all(vec![Entry::note(&note), Notice::JobEndedWithRun { id, command }.into()]).await?;
    }
    Ok(())
}

pub(crate) fn store_its_end(turn: &TurnContext, job: &str) {
    let (store, chat_id) = (turn.store.clone(), turn.chat_id.clone());
    turn.checkout.after_job(job, |job| async move {
        // Without it, the card says that the job ended with Belay.
        let _ = blocking(move || store.note_job_end(&chat_id, job)).await;
    });
}

impl Store {
    /// Of the chat and its sub-tasks, oldest first.
    pub fn ended_jobs(&self, chat_id: &ChatId) -> Result<Vec<JobInfo>> {
        let sql = "SELECT body FROM job_ends WHERE chat_id = ? ORDER BY rowid";
        let bodies = self.database().query(sql, [chat_id.as_str()], |row| row.get::<_, String>(0))?;
        Ok(bodies.iter().filter_map(|body| serde_json::from_str(body).ok()).collect())
    }

    fn note_job_end(&self, chat_id: &ChatId, job: Option<JobInfo>) -> Result<()> {
        let (sql, body) = ("INSERT INTO job_ends VALUES (?, ?)", serde_json::json!(job).to_string());
        self.database().write(false, |connection| connection.execute(sql, [chat_id.as_str(), &body])).map(drop)
    }
}
