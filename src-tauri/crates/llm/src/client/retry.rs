//! Getting a reply in spite of failures: by waiting, or by leaving out what the server refuses.

use std::sync::atomic::Ordering;
use std::time::Duration;

use belay_base::{Notice, Result};

use super::{Client, Progress, Request};
use crate::{Dropped, Reply, history};

const FIRST_BACKOFF: Duration = Duration::from_secs(1);
const MAX_BACKOFF: Duration = Duration::from_secs(30);
/// A server that asks for more is not waited for.
const MAX_WAIT: Duration = Duration::from_secs(600);
/// With more, the fault is the server's and not the tools'.
const MAX_REFUSED_TOOLS: usize = 5;

impl Client {
    /// Dropping the future ends the request, or the wait for a retry.
    pub async fn reply(
        &self,
        request: Request<'_>,
        retries: u32,
        on: &mut (dyn FnMut(Progress) + Send),
    ) -> Result<Reply> {
        if let Some(script) = self.script {
            return Ok(self.play(script(request.messages), on).await);
        }
        let (origin, mut attempt) = (self.origin(), 0);
        let (mut dropped, mut notices) = (Vec::new(), Vec::new());
        let mut refused = self.refused_tools.lock().await.clone();
        let never_taken = (self.model.images == Some(false)).then_some(Dropped::Images);
        loop {
            let left_out: Vec<_> = dropped.iter().copied().chain(never_taken).collect();
            let turns = history::turns(request.messages, &origin, &left_out);
            let mut held = vec![Dropped::Images, Dropped::Reasoning];
            held.retain(|what| turns.iter().any(|turn| turn.holds(*what)));
            let tools: Vec<_> = request.tools.iter().filter(|tool| !refused.contains(&tool.name)).cloned().collect();
            let failure = match self.attempt(Request { tools: &tools, ..request }, turns, on).await {
                Ok(mut reply) => {
                    // Only now is it known that what was left out was the cause.
                    *self.refused_tools.lock().await = refused;
                    notices.into_iter().for_each(|notice| on(Progress::Notice(notice)));
                    reply.usage.cost_usd = reply.usage.cost_usd.or(self.model.cost(&reply.usage));
                    return Ok(Reply { origin: Some(origin), dropped, ..reply });
                }
                Err(failure) => failure,
            };
            let mut error = self.server.redact(failure.error.clone());
            tracing::warn!(provider = origin.provider, code = ?error.code, attempt, "a request to the model failed");
            if let Some(limit) = failure.limit {
                self.limit.store(limit, Ordering::Relaxed);
            }
            let may_lose_a_tool = tools.len() > 1 && refused.len() < MAX_REFUSED_TOOLS;
            let (mut count, mut wait) = ((1, 1), Duration::ZERO);
            if let Some(tool) = failure.refused_tool(&tools).filter(|_| may_lose_a_tool) {
                refused.push(tool.name.clone());
                notices.push(Notice::SchemaRefused { tool: tool.name.clone() });
            } else if let Some(what) = failure.suspects.iter().find(|what| held.contains(what)) {
                dropped.push(*what);
                notices.push(notice(*what));
            } else if let Some(wait) = failure.wait.filter(|wait| failure.is_passing && *wait > MAX_WAIT) {
                error.message += &format!(" It asks for a wait of {} minutes.", wait.as_secs() / 60);
                return Err(error);
            } else if failure.is_passing && attempt < retries {
                wait = failure.wait.unwrap_or_else(|| backoff(attempt));
                attempt += 1;
                count = (attempt, retries);
            } else {
                return Err(error);
            }
            on(Progress::Retry { attempt: count.0, max_attempts: count.1, wait, message: error.message });
            tokio::time::sleep(wait).await;
        }
    }
}

/// The jitter keeps chats that failed together from coming back together.
fn backoff(attempt: u32) -> Duration {
    FIRST_BACKOFF.saturating_mul(2_u32.saturating_pow(attempt)).min(MAX_BACKOFF).mul_f64(1.0 - fastrand::f64() / 4.0)
}

fn notice(what: Dropped) -> Notice {
    match what {
        Dropped::Images => Notice::ImageRefused,
        Dropped::Reasoning => Notice::ReasoningRefused,
    }
}
