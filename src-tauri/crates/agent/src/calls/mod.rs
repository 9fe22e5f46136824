//! Takes a reply's calls in order, and gives each one exactly one result.

mod attempt;
mod execute;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use belay_base::{Error, ErrorCode, Result};
use belay_llm::Call;
use belay_shell::Access;
use belay_tools::{Context, Display};
use futures_util::{FutureExt, StreamExt, stream};
use parking_lot::Mutex;

use crate::chat_tools::{self, Chat, NEW_TASK};
use crate::errand::Errand;
use crate::log::{CallResult, Entry, Writer};
use crate::toolbox::Toolbox;
use crate::touched::Touched;
use crate::{CallState, Event};

const SIDE_BY_SIDE: usize = 8;

pub(crate) struct Calls {
    pub tools: Toolbox,
    /// A call that the user asked for themselves, and its level.
    pub approved: Option<(String, Access)>,
    pub condense: Arc<Mutex<Option<String>>>,
    pub touched: Mutex<Touched>,
    errand: Errand,
    pub context: Context,
    /// The user denied a call of the current reply.
    denied: AtomicBool,
}

type Log<'a> = Mutex<&'a mut Writer>;

impl Calls {
    pub fn new(log: &Writer, errand: &Errand) -> Self {
        let context = Context {
            chat_id: log.chat_id.clone(),
            files: errand.site.files.clone(),
            shell: errand.site.shell.clone(),
            ledger: log.history.ledger.clone(),
            max_result_bytes: 0,
        };
        let chat = Chat { errand: errand.clone(), condense: Arc::default() };
        let own = errand.built_in.with(chat_tools::tools(&chat, log.chat_id != errand.chat_id));
        let tools = Toolbox::new(own, &log.history.setup.tools);
        let Chat { errand, condense } = chat;
        Self { tools, approved: None, condense, touched: Mutex::default(), errand, context, denied: false.into() }
    }

    /// Answers the last reply's calls. Neighbouring reads run side by side, as do sub-tasks; any other call waits
    /// for all before it. True if one declared the work complete, and none failed.
    pub async fn run_open(&mut self, log: &mut Writer, max_result_bytes: usize) -> Result<bool> {
        self.context.max_result_bytes = max_result_bytes;
        let calls: Vec<_> = log.history.open_calls.iter().map(|open| open.call.clone()).collect();
        let are_alike = |one: &Call, next: &Call| {
            (self.only_reads(one) && self.only_reads(next)) || (one.name == NEW_TASK && next.name == NEW_TASK)
        };
        let groups: Vec<_> = calls.chunk_by(are_alike).collect();
        let (log, mut completed, mut failed) = (Mutex::new(log), false, false);
        for group in groups {
            let answers: Vec<_> = group.iter().map(|call| self.answer(call, &log)).collect();
            let mut results = stream::iter(answers).buffered(SIDE_BY_SIDE);
            while let Some(result) = results.next().await {
                completed |= matches!(result.display, Some(Display::Completed { .. }));
                failed |= result.result.is_error;
                log.lock().append(Entry::Result(Box::new(result.clipped(max_result_bytes))))?;
            }
        }
        (self.approved, self.denied) = (None, false.into());
        if self.errand.cancel.is_cancelled() { Err(Error::cancelled()) } else { Ok(completed && !failed) }
    }

    async fn answer(&self, call: &Call, log: &Log<'_>) -> CallResult {
        let attempt = AssertUnwindSafe(self.attempt(call, log)).catch_unwind().await;
        let result = attempt.unwrap_or_else(|_| Err(Error::internal("the tool crashed"))).unwrap_or_else(|error| {
            let state = if error.code == ErrorCode::Cancelled { CallState::Cancelled } else { CallState::Error };
            CallResult::failed(call, state, error)
        });
        let known = self.tools.all.get(&call.name).is_ok();
        let code = result.error.as_ref().map(|error| error.code);
        tracing::info!(tool = known.then_some(&call.name), state = ?result.state, ?code, ms = result.duration_ms, "call ended");
        result
    }

    fn only_reads(&self, call: &Call) -> bool {
        self.tools.all.get(&call.name).is_ok_and(|tool| tool.only_reads())
    }

    fn set_state(&self, call: &Call, state: CallState) {
        self.errand.bus.emit(Some(&self.context.chat_id), Event::ToolState { id: call.id.clone(), state });
    }
}

fn not_run(why: &str) -> Error {
    Error::new(ErrorCode::Cancelled, format!("Not run: {why}. It changed nothing."))
}

fn stopped() -> Error {
    not_run("the user stopped the turn first")
}
