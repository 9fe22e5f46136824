//! What a chat tool is made of.

use std::marker::PhantomData;
use std::sync::Arc;

use async_trait::async_trait;
use belay_base::{ChatId, Error, ErrorCode, Result, blocking};
use belay_llm::ToolSpec;
use belay_tools::{Context, Prepared, Tool, parse, spec};
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::event::Finish;
use crate::turn_context::TurnContext;

/// What these tools reach besides the workspace.
#[derive(Clone)]
pub(crate) struct ChatAccess {
    pub turn: TurnContext,
    /// Set to a focus, it has the history summarised before the next request.
    pub condense: Arc<Mutex<Option<String>>>,
    pub start_task: StartTask,
}

/// Runs a prompt as one turn in the chat with this id.
pub(crate) type StartTask = fn(TurnContext, ChatId, String) -> BoxFuture<'static, Result<Finish>>;

pub(super) fn tool<C: ChatCall>(chat: &ChatAccess) -> Arc<dyn Tool> {
    Arc::new(ChatTool::<C>(chat.clone(), PhantomData))
}

/// A chat tool's arguments. `prepare` may block.
pub(super) trait ChatCall: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &str;
    const DESCRIPTION: &str;

    fn prepare(self, chat: ChatAccess, context: Context) -> Result<Prepared>;

    /// Fits the tool's description to this turn.
    fn adapt(_spec: &mut ToolSpec, _chat: &ChatAccess) {}
}

struct ChatTool<C>(ChatAccess, PhantomData<fn(C)>);

#[async_trait]
impl<C: ChatCall> Tool for ChatTool<C> {
    fn spec(&self) -> ToolSpec {
        let mut spec = spec::<C>(C::NAME, C::DESCRIPTION);
        C::adapt(&mut spec, &self.0);
        spec
    }

    async fn prepare(&self, arguments: Value, context: &Context) -> Result<Prepared> {
        let (call, chat, context) = (parse::<C>(arguments)?, self.0.clone(), context.clone());
        blocking(move || call.prepare(chat, context)).await
    }
}

pub(super) fn not_blank(name: &str, text: &str) -> Result<()> {
    if text.trim().is_empty() {
        return Err(Error::new(
            ErrorCode::InvalidArguments,
            format!("`{name}` is empty. Fill it in and repeat the call."),
        ));
    }
    Ok(())
}
