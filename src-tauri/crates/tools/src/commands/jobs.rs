use std::time::Duration;

use async_trait::async_trait;
use belay_base::{Error, ErrorCode, Result, blocking, text};
use belay_llm::{Part, ToolSpec};
use belay_shell::{Ending, JobInfo, Waiting};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::result::{PATIENCE, listening, output, watch};
use crate::{Context, Display, Effect, Output, Prepared, Running, Tool, parse, spec};

const USUAL_WAIT: Duration = Duration::from_secs(600);
const LONGEST_WAIT: Duration = Duration::from_secs(24 * 3_600);
/// For the answer to what was written.
const ECHO_WAIT: Duration = Duration::from_secs(1);
const LISTED_COMMAND_BYTES: usize = 200;

pub(super) struct ManageJob;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    id: Option<String>,
    action: Action,
    until: Option<String>,
    timeout_seconds: Option<u64>,
    text: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Read,
    Wait,
    Stop,
    List,
    Write,
}

#[async_trait]
impl Tool for ManageJob {
    fn spec(&self) -> ToolSpec {
        spec::<Arguments>("manage_job", include_str!("manage_job.md"))
    }

    async fn prepare(&self, arguments: Value, context: &Context) -> Result<Prepared> {
        let (arguments, context): (Arguments, _) = (parse(arguments)?, context.clone());
        if arguments.action == Action::List {
            return Ok(Prepared::new(Effect::Nothing, |_| blocking(move || Ok(list(&context)))));
        }
        let missing = || Error::new(ErrorCode::InvalidArguments, "This action needs `id`. `list` shows the jobs.");
        let id = arguments.id.clone().ok_or_else(missing)?;
        let access = context.shell.jobs.check(&id, &context.chat_id)?;
        let effect = if arguments.action == Action::Write { Effect::Input(access) } else { Effect::Nothing };
        Ok(Prepared::new(effect, move |running| async move { manage(&id, arguments, &context, &running).await }))
    }
}

async fn manage(id: &str, arguments: Arguments, context: &Context, running: &Running) -> Result<Output> {
    let Arguments { action, until, timeout_seconds, text, .. } = arguments;
    let (jobs, until) = (&context.shell.jobs, until.filter(|text| !text.is_empty()));
    let usual = match action {
        Action::Stop => jobs.stop(id).await.map(|()| Duration::ZERO)?,
        Action::Write => {
            let line = text.map(|text| if text.ends_with('\n') { text } else { text + "\n" });
            jobs.write(id, line.as_deref()).await?;
            if until.is_some() { PATIENCE } else { ECHO_WAIT }
        }
        // A server never ends, and may never print what was expected.
        Action::Wait if jobs.is_server(id) => PATIENCE,
        Action::Wait => USUAL_WAIT,
        Action::Read | Action::List => Duration::ZERO,
    };
    let given = timeout_seconds.filter(|seconds| *seconds > 0 && !usual.is_zero()).map(Duration::from_secs);
    let waiting =
        Waiting { until: until.as_deref(), ..watch(context, running, given.unwrap_or(usual).min(LONGEST_WAIT)) };
    let mut output = output(context.shell.watch_job(id, waiting).await?);
    output.is_error &= action != Action::Stop;
    if let Some(Display::Command(run)) = &mut output.display {
        // The window's offer would repeat this call, not the job's command.
        run.more_access = None;
    }
    Ok(output)
}

fn list(context: &Context) -> Output {
    let jobs = context.shell.jobs.list_with_ports();
    let rows: Vec<_> = jobs.iter().filter(|job| job.chat_id.as_ref() == Some(&context.chat_id)).map(row).collect();
    let text = if rows.is_empty() { "There are no jobs.".into() } else { rows.join("\n") };
    Output { content: vec![Part::text(text)], ..Output::default() }
}

fn row(JobInfo { id, command, ending, ports, .. }: &JobInfo) -> String {
    let state = match ending {
        Ending::Running => format!("running{}", listening(ports)),
        Ending::Exited { code } => format!("ended with status {code}"),
        _ => "stopped".into(),
    };
    format!("{id}: {state}: {:?}", text::clip(command, LISTED_COMMAND_BYTES))
}
