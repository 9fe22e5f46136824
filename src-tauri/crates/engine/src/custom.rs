//! Tools that the host program brings.

use std::sync::Arc;

use belay_base::{Error, ErrorCode, Result};
use belay_llm::{Part, ToolSpec};
use belay_tools::{Output, OutsideTool};
use serde_json::Value;

use crate::Engine;

/// Like any outside tool, it asks unless a rule allows it, and the journal records what it does to the workspace.
pub struct CustomTool(OutsideTool);

impl CustomTool {
    /// `call` gets arguments that fit `schema`, a JSON Schema, and gives the model's result or an error for it.
    /// Its future is dropped if the user stops the turn.
    pub fn new<F>(
        name: &str,
        description: &str,
        schema: Value,
        call: impl Fn(Value) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<String, String>> + Send + 'static,
    {
        let spec = ToolSpec { name: name.into(), description: description.into(), parameters: schema };
        Self(OutsideTool::new(spec, move |arguments, _, running| {
            let work = call(arguments);
            async move {
                let stopped = || Error::new(ErrorCode::Cancelled, "The user stopped this while it ran.");
                let answer = running.cancel.run_until_cancelled(work).await.ok_or_else(stopped)?;
                let is_error = answer.is_err();
                Ok(Output::outside(vec![Part::text(answer.unwrap_or_else(|error| error))], is_error))
            }
        }))
    }
}

impl Engine {
    /// Offers `tool` in every workspace, from the next turn on.
    pub fn add_tool(&self, tool: CustomTool) {
        self.0.tools.lock().push(Arc::new(tool.0));
    }
}
