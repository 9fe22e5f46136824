//! The entries that stand for work which did not reach its end.

use belay_base::{Error, ErrorCode, Result};
use belay_llm::{Block, Reply};
use belay_tools::{Display, EXECUTE_COMMAND, stopped_command};

use super::entry::{CallResult, Entry};
use super::history::OpenCall;
use super::store::Store;
use super::task_report::TaskReport;
use super::underway::Underway;
use crate::event::CallState;

/// The reply as far as it had come, if it had begun.
pub(super) fn reply(Underway { reasoning, text, .. }: &Underway) -> Option<Entry> {
    if reasoning.is_empty() && text.is_empty() {
        return None;
    }
    let blocks = vec![
        Block::Reasoning { text: reasoning.clone(), opaque: None },
        Block::Text { text: text.clone(), opaque: None },
    ];
    let (context, repaired, written_names) = Default::default();
    let reply = Reply { blocks, ..Reply::default() };
    Some(Entry::Reply { reply, reasoning_ms: 0, context_window: None, context, repaired, written_names })
}

pub(super) fn result(open: &OpenCall, underway: &Underway, store: &Store) -> Result<Entry> {
    let message = if open.started {
        "Belay was interrupted while this ran, so it may have done all, part or none of its work. \
         Check before repeating it."
    } else {
        "Belay was interrupted before this ran. It changed nothing."
    };
    let failed = CallResult::failed(&open.call, CallState::Cancelled, Error::new(ErrorCode::Cancelled, message));
    Ok(Entry::Result(Box::new(CallResult { display: display(open, underway, store)?, ..failed })))
}

fn display(OpenCall { call, access, .. }: &OpenCall, underway: &Underway, store: &Store) -> Result<Option<Display>> {
    if let Some(task) = underway.tasks.get(&call.id) {
        return Ok(Some(TaskReport::of(store, &task.as_str().into())?.display()));
    }
    let command = call.arguments["command"].as_str().filter(|_| call.name == EXECUTE_COMMAND).unwrap_or_default();
    Ok(underway.outputs.get(&call.id).map(|output| stopped_command(command.into(), output.clone(), *access)))
}
