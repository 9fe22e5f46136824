use std::time::Duration;

use async_trait::async_trait;
use belay_base::Result;
use belay_llm::ToolSpec;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::result::{PATIENCE, output, watch};
use crate::{Context, Display, Effect, Prepared, Tool, parse, spec};

pub(super) struct ManageJob;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    id: String,
    action: Action,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Read,
    Wait,
    Stop,
}

#[async_trait]
impl Tool for ManageJob {
    fn spec(&self) -> ToolSpec {
        spec::<Arguments>("manage_job", include_str!("manage_job.md"))
    }

    async fn prepare(&self, arguments: Value, context: &Context) -> Result<Prepared> {
        let (Arguments { id, action }, context) = (parse(arguments)?, context.clone());
        context.shell.check_job(&id, &context.chat_id)?;
        Ok(Prepared::new(Effect::Nothing, move |running| async move {
            if action == Action::Stop {
                context.shell.stop_job(&id).await?;
            }
            let patience = if action == Action::Wait { PATIENCE } else { Duration::ZERO };
            let mut output = output(context.shell.watch_job(&id, watch(&context, &running, patience)).await?);
            output.is_error &= action != Action::Stop;
            if let Some(Display::Command(run)) = &mut output.display {
                // The window's offer would repeat this call, not the job's command.
                run.more_access = None;
            }
            Ok(output)
        }))
    }
}
