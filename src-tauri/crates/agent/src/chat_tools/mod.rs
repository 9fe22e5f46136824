//! The tools that act on the chat itself.

mod call;
mod memory;
mod talk;
mod task;

use std::sync::Arc;

use belay_tools::Tool;

pub(crate) use call::ChatAccess;
use call::{ChatCall, tool};

pub(crate) const NEW_TASK: &str = <task::NewTask as ChatCall>::NAME;

/// A sub-task has nobody to talk to, and no sub-tasks of its own.
pub(crate) fn tools(chat: &ChatAccess, for_sub_task: bool) -> Vec<Arc<dyn Tool>> {
    let mut tools =
        vec![tool::<talk::UpdateTodos>(chat), tool::<talk::AttemptCompletion>(chat), tool::<talk::Condense>(chat)];
    if !for_sub_task {
        tools.extend([tool::<talk::AskQuestion>(chat), tool::<task::NewTask>(chat), tool::<memory::SaveMemory>(chat)]);
    }
    tools
}
