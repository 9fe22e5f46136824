//! Getting a reply in spite of failures: by waiting, or by leaving out what the server refuses.

use std::time::{Duration, SystemTime};

use belay_base::{ErrorCode, Notice, Result};

use super::attempt::Attempt;
use super::{Client, Progress, Request};
use crate::failure::Failure;
use crate::parameter::Parameter;
use crate::{Dropped, Reply};

const FIRST_BACKOFF: Duration = Duration::from_secs(1);
const MAX_BACKOFF: Duration = Duration::from_secs(30);
/// Rates are counted by the minute. Five waits that start with this one outlast that.
const FIRST_BACKOFF_AT_A_RATE_LIMIT: Duration = Duration::from_secs(2);
const MAX_BACKOFF_AT_A_RATE_LIMIT: Duration = Duration::from_secs(60);
/// A server that asks for more is not waited for.
const MAX_WAIT: Duration = Duration::from_secs(600);
/// With more, the fault is the server's and not the tools'.
const MAX_REFUSED_TOOLS: usize = 5;
/// A balance that pays for less counts as spent.
const MIN_AFFORDABLE_TOKENS: u64 = 2_000;

/// What has been left out so far. Only a reply shows that it was the cause.
#[derive(Default)]
struct Concessions {
    /// Each with the words of the refusal that it answered.
    parameters: Vec<(Parameter, Box<str>)>,
    /// Leaving these out changed nothing in the refusal.
    innocent: Vec<Parameter>,
    notices: Vec<Notice>,
    has_learned_a_limit: bool,
}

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
        let known = self.known.lock().clone();
        let mut attempt = Attempt { client: self, request, known, dropped: Vec::new() };
        let (mut concessions, mut retried) = (Concessions::default(), 0);
        loop {
            let failure = match attempt.send(on).await {
                Ok(reply) => return Ok(self.accept(reply, attempt, concessions, on).await),
                Err(failure) => failure,
            };
            let mut error = self.server.redact(failure.error.clone());
            tracing::warn!(provider = self.origin().provider, code = ?error.code, retried, "a request to the model failed");
            if let Some(limit) = failure.limit() {
                self.known.lock().limit = Some(limit);
            }
            let (mut count, mut wait) = ((1, 1), Duration::ZERO);
            if !concessions.make_one(&mut attempt, &failure) {
                if let Some(wait) = failure.wait.filter(|wait| failure.is_passing && *wait > MAX_WAIT) {
                    error.message += &format!(" It asks for a wait of {} minutes.", wait.as_secs() / 60);
                    return Err(error);
                }
                if !failure.is_passing || retried >= retries {
                    return Err(error);
                }
                wait = failure.wait.unwrap_or_else(|| backoff(error.code, retried));
                retried += 1;
                count = (retried, retries);
            }
            on(Progress::Retry { attempt: count.0, max_attempts: count.1, wait, message: error.message });
            tokio::time::sleep(wait).await;
        }
    }

    async fn accept(
        &self,
        mut reply: Reply,
        attempt: Attempt<'_>,
        concessions: Concessions,
        on: &mut (dyn FnMut(Progress) + Send),
    ) -> Reply {
        let (account, model) = (attempt.account(), &attempt.known.model);
        let refusals = concessions.parameters.iter().filter_map(|(parameter, _)| parameter.notice(&account, &model.id));
        refusals.chain(concessions.notices).for_each(|notice| on(Progress::Notice(notice)));
        let notes = {
            let mut known = self.known.lock();
            known.refused_tools.clone_from(&attempt.known.refused_tools);
            known.notes.output_limit = attempt.known.notes.output_limit;
            known.affordable = attempt.known.affordable;
            known.notes.refused.extend(attempt.known.notes.refused.clone());
            known.local.iter_mut().for_each(|local| local.is_unloaded = false);
            known.notes.clone()
        };
        // The user's own server is soon started again with other options, and asking it costs nothing.
        if (concessions.has_learned_a_limit || !concessions.parameters.is_empty()) && attempt.known.local.is_none() {
            self.memory.keep(&account, &model.id, notes).await;
        }
        reply.usage.cost_usd = reply.usage.cost_usd.or(model.cost(&reply.usage));
        Reply { origin: Some(self.origin()), dropped: attempt.dropped, ..reply }
    }
}

impl Concessions {
    /// True if the attempt now lacks something that the server may have objected to.
    fn make_one(&mut self, attempt: &mut Attempt, failure: &Failure) -> bool {
        if let Some((parameter, _)) = self.parameters.pop_if(|(_, said)| *said == failure.said) {
            attempt.known.notes.refused.remove(&parameter.label(&attempt.account()));
            self.innocent.push(parameter);
        }
        self.drop_a_tool(attempt, failure)
            || self.take_the_named_limit(attempt, failure)
            || self.drop_a_parameter(attempt, failure)
            || self.drop_content(attempt, failure)
            || self.lower_the_output_limit(attempt, failure)
    }

    fn drop_a_tool(&mut self, attempt: &mut Attempt, failure: &Failure) -> bool {
        let (tools, refused) = (attempt.tools().into_owned(), &mut attempt.known.refused_tools);
        let may_lose_one = tools.len() > 1 && refused.len() < MAX_REFUSED_TOOLS;
        let Some(tool) = failure.refused_tool(&tools).filter(|_| may_lose_one) else { return false };
        refused.push(tool.name.clone());
        self.notices.push(Notice::SchemaRefused { tool: tool.name.clone() });
        true
    }

    /// Some protocols need an output limit, so Belay has to guess one for a model that it does not know.
    fn take_the_named_limit(&mut self, attempt: &mut Attempt, failure: &Failure) -> bool {
        let mut lowered = attempt.clone();
        lowered.known.notes.output_limit = failure.output_limit().filter(|tokens| *tokens > 0);
        let is_lower = lowered.known.reply_room(&attempt.account()) < attempt.known.reply_room(&attempt.account());
        if !is_lower || lowered.known.notes.output_limit.is_none() || lowered.body() == attempt.body() {
            return false;
        }
        *attempt = lowered;
        self.has_learned_a_limit = true;
        true
    }

    fn drop_a_parameter(&mut self, attempt: &mut Attempt, failure: &Failure) -> bool {
        for parameter in failure.refused_parameters().into_iter().filter(|parameter| !self.innocent.contains(parameter))
        {
            let mut without = attempt.clone();
            without.known.notes.refused.insert(parameter.label(&attempt.account()), SystemTime::now());
            if without.body() != attempt.body() {
                *attempt = without;
                self.parameters.push((parameter, failure.said.clone()));
                return true;
            }
        }
        false
    }

    fn drop_content(&mut self, attempt: &mut Attempt, failure: &Failure) -> bool {
        let Some(what) = failure.suspects.iter().find(|what| attempt.holds(**what)) else { return false };
        attempt.dropped.push(*what);
        self.notices.push(match what {
            Dropped::Images => Notice::ImageRefused,
            Dropped::Reasoning => Notice::ReasoningRefused,
        });
        true
    }

    /// OpenRouter checks the balance against the longest possible reply.
    fn lower_the_output_limit(&mut self, attempt: &mut Attempt, failure: &Failure) -> bool {
        let earlier = attempt.known.affordable.unwrap_or(u64::MAX);
        let is_usable = |tokens: &u64| (MIN_AFFORDABLE_TOKENS..earlier).contains(tokens);
        let Some(tokens) = failure.affordable_tokens().filter(is_usable) else { return false };
        // The next step's request costs something too.
        let tokens = tokens * 3 / 4;
        attempt.known.affordable = Some(tokens);
        self.notices.push(Notice::BalanceLimitsReplies { tokens });
        true
    }
}

/// The jitter keeps chats that failed together from coming back together.
fn backoff(code: ErrorCode, retried: u32) -> Duration {
    let (first, most, jitter) = match code {
        ErrorCode::RateLimited => (FIRST_BACKOFF_AT_A_RATE_LIMIT, MAX_BACKOFF_AT_A_RATE_LIMIT, fastrand::f64() / 4.0),
        _ => (FIRST_BACKOFF, MAX_BACKOFF, -fastrand::f64() / 4.0),
    };
    first.saturating_mul(2_u32.saturating_pow(retried)).min(most).mul_f64(1.0 + jitter)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn five_waits_outlast_a_minutes_rate_window() {
        assert!(
            (0..5).map(|retried| backoff(ErrorCode::RateLimited, retried)).sum::<Duration>() > Duration::from_secs(60)
        );
    }
}
