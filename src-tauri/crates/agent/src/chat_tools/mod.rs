//! The tools that act on the chat itself.

mod load;
mod memory;
mod talk;
mod task;

use std::marker::PhantomData;
use std::sync::Arc;

use async_trait::async_trait;
use belay_base::{Error, ErrorCode, Result};
use belay_llm::ToolSpec;
use belay_tools::{Context, Prepared, Tool, blocking, parse, spec};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) use load::{LOAD_TOOLS, LoadTools, Loaded};

use crate::errand::Errand;

pub(crate) const NEW_TASK: &str = <task::NewTask as ChatCall>::NAME;

/// What these tools reach besides the workspace.
#[derive(Clone)]
pub(crate) struct Chat {
    pub errand: Errand,
    /// Set to a focus, it has the history summarised before the next request.
    pub condense: Arc<Mutex<Option<String>>>,
}

/// A sub-task has nobody to talk to, and no sub-tasks of its own.
pub(crate) fn tools(chat: &Chat, for_sub_task: bool) -> Vec<Arc<dyn Tool>> {
    fn tool<C: ChatCall>(chat: &Chat) -> Arc<dyn Tool> {
        Arc::new(ChatTool::<C>(chat.clone(), PhantomData))
    }
    let mut tools =
        vec![tool::<talk::UpdateTodos>(chat), tool::<talk::AttemptCompletion>(chat), tool::<talk::Condense>(chat)];
    if !for_sub_task {
        tools.extend([tool::<talk::AskQuestion>(chat), tool::<task::NewTask>(chat), tool::<memory::SaveMemory>(chat)]);
    }
    tools
}

/// A chat tool's arguments. `prepare` may block.
trait ChatCall: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &str;
    const DESCRIPTION: &str;

    fn prepare(self, chat: Chat, context: Context) -> Result<Prepared>;
}

struct ChatTool<C>(Chat, PhantomData<fn(C)>);

#[async_trait]
impl<C: ChatCall> Tool for ChatTool<C> {
    fn spec(&self) -> ToolSpec {
        spec::<C>(C::NAME, C::DESCRIPTION)
    }

    async fn prepare(&self, arguments: Value, context: &Context) -> Result<Prepared> {
        let (call, chat, context) = (parse::<C>(arguments)?, self.0.clone(), context.clone());
        blocking(move || call.prepare(chat, context)).await
    }
}

fn not_blank(name: &str, text: &str) -> Result<()> {
    if text.trim().is_empty() {
        return Err(Error::new(
            ErrorCode::InvalidArguments,
            format!("`{name}` is empty. Fill it in and repeat the call."),
        ));
    }
    Ok(())
}
