//! Takes a reply's calls in order, and gives each one exactly one result.

use std::panic::AssertUnwindSafe;

use belay_base::{Error, ErrorCode, Result};
use belay_llm::Call;
use belay_tools::Display;
use futures_util::{FutureExt, StreamExt, stream};
use tokio::sync::mpsc;

use super::attempt::{Attempt, CallTools, SharedLog};
use crate::chat_tools::NEW_TASK;
use crate::event::CallState;
use crate::log::{CallResult, Entry, Writer};

const SIDE_BY_SIDE: usize = 8;

/// Neighbouring reads run side by side, as do sub-tasks; any other call waits for all before it.
/// True if one declared the work complete, and none failed or left a new error.
pub(crate) async fn answer_open_calls(tools: &CallTools<'_>, log: &mut Writer) -> Result<bool> {
    let calls: Vec<_> = log.history.open_calls.iter().map(|open| open.call.clone()).collect();
    let are_alike = |one: &Call, next: &Call| {
        (tools.only_reads(one) && tools.only_reads(next)) || (one.name == NEW_TASK && next.name == NEW_TASK)
    };
    let groups: Vec<_> = calls.chunk_by(are_alike).collect();
    let log = SharedLog::new(log);
    let (mut has_completed, mut has_failed) = (false, false);
    for group in groups {
        let (answered, mut results) = mpsc::unbounded_channel();
        let answers: Vec<_> = group.iter().map(|call| answer(Attempt { tools, call, log: &log })).collect();
        // The calls go on while a result is logged, since one of them may hold the log.
        let running = async move {
            let mut answers = stream::iter(answers).buffered(SIDE_BY_SIDE);
            while let Some(result) = answers.next().await {
                let _ = answered.send(result);
            }
            Ok(())
        };
        let logging = async {
            while let Some(result) = results.recv().await {
                has_completed |= matches!(result.display, Some(Display::Completed { .. }));
                has_failed |= result.result.is_error;
                let result = result.clipped(tools.context.max_result_bytes);
                log.lock().await.append(Entry::Result(Box::new(result))).await?;
            }
            Ok::<_, Error>(())
        };
        tokio::try_join!(running, logging)?;
    }
    if let Some(checker) = tools.checker
        && let Some(Some(verdict)) = tools.turn.cancel.run_until_cancelled(checker.after_reply()).await
    {
        has_failed |= verdict.has_new_errors;
        log.lock().await.append(Entry::note(&verdict.text)).await?;
    }
    if tools.turn.cancel.is_cancelled() { Err(Error::cancelled()) } else { Ok(has_completed && !has_failed) }
}

async fn answer(attempt: Attempt<'_, '_>) -> CallResult {
    let outcome = AssertUnwindSafe(attempt.run()).catch_unwind().await;
    let result = outcome.unwrap_or_else(|_| Err(Error::internal("the tool crashed"))).unwrap_or_else(|error| {
        let state = if error.code == ErrorCode::Cancelled { CallState::Cancelled } else { CallState::Error };
        CallResult::failed(attempt.call, state, error)
    });
    let tool = attempt.tools.registry.get(&attempt.call.name).is_ok().then_some(&attempt.call.name);
    let code = result.error.as_ref().map(|error| error.code);
    tracing::info!(tool, state = ?result.state, ?code, ms = result.duration_ms, "call ended");
    result
}
