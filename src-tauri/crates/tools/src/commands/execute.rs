use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use belay_base::{Error, ErrorCode, Platform, Result, blocking, text};
use belay_llm::ToolSpec;
use belay_shell::{Access, Interpreter, Launch};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::CommandPlan;
use super::result::{PATIENCE, output, watch};
use crate::{Context, Effect, Prepared, Tool, parse, spec};

pub const EXECUTE_COMMAND: &str = "execute_command";
/// Long enough to see a server fail at its start.
const BACKGROUND_PATIENCE: Duration = Duration::from_secs(1);
const MAX_TIMEOUT_SECONDS: u64 = 7 * 24 * 3_600;
const MAX_DESCRIPTION_BYTES: usize = 300;

pub(super) struct ExecuteCommand;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    command: String,
    /// Its purpose, briefly, for the user
    description: Option<String>,
    /// In the workspace
    cwd: Option<String>,
    /// No limit if left out
    timeout_seconds: Option<u64>,
    background: Option<bool>,
    access: Option<Level>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Level {
    Default,
    Git,
    Network,
    Full,
}

#[async_trait]
impl Tool for ExecuteCommand {
    fn spec(&self) -> ToolSpec {
        spec::<Arguments>(EXECUTE_COMMAND, &description(Platform::HERE, Interpreter::here()))
    }

    async fn prepare(&self, arguments: Value, context: &Context) -> Result<Prepared> {
        let Arguments { command, description, cwd, timeout_seconds, background, access } = parse(arguments)?;
        if timeout_seconds.is_some_and(|seconds| seconds > MAX_TIMEOUT_SECONDS) {
            let message = "`timeout_seconds` is more than a week. Give seconds, or leave it out for no limit.";
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        }
        let (context, files) = (context.clone(), context.files.clone());
        let plan = Arc::new(CommandPlan {
            description: description.map(|description| text::clip(&description, MAX_DESCRIPTION_BYTES).into()),
            timeout_seconds: timeout_seconds.filter(|seconds| *seconds > 0),
            background: background.unwrap_or_default(),
            access: access.map(|level| match level {
                Level::Default => Access::Default,
                Level::Git => Access::Git,
                Level::Network => Access::Network,
                Level::Full => Access::Full,
            }),
            ..blocking(move || CommandPlan::new(&command, cwd.as_deref(), &files)).await?
        });
        if is_patch(&plan) {
            let message = "`apply_patch` is a tool here, not a program. Call that tool, with the patch as `patch`.";
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        }
        Ok(Prepared::new(Effect::Command(plan.clone()), move |running| async move {
            let patience = match plan.timeout_seconds {
                _ if plan.background => BACKGROUND_PATIENCE,
                // The limit ends the wait.
                Some(_) => Duration::MAX,
                None => PATIENCE,
            };
            let launch = plan.launch(&context.files, running.access, &context.chat_id);
            let launch = Launch { hosts: running.hosts.clone(), ..launch };
            context.shell.run(launch, watch(&context, &running, patience)).await.map(output)
        }))
    }
}

fn description(platform: Platform, interpreter: Interpreter) -> String {
    let (bash, powershell) = (include_str!("execute_command.md"), include_str!("execute_command_powershell.md"));
    match interpreter {
        Interpreter::Bash if platform == Platform::Linux => [bash, include_str!("sandbox_linux.md")].join("\n"),
        Interpreter::Bash => [bash, include_str!("sandbox_macos.md")].join("\n"),
        Interpreter::GitBash => include_str!("execute_command_git_bash.md").into(),
        Interpreter::PowerShell7 => powershell.into(),
        Interpreter::PowerShell5 => [powershell, include_str!("powershell_5.md")].join("\n"),
    }
}

/// Some models were trained with a shell that has this command.
fn is_patch(plan: &CommandPlan) -> bool {
    let mut programs = plan.analysis.parts.iter().filter_map(|part| part.words.first());
    plan.command.contains("*** Begin Patch") && programs.any(|name| name == "apply_patch" || name == "applypatch")
}

#[cfg(test)]
mod tests {
    use super::{Interpreter, Platform, description};

    #[test]
    fn the_model_is_told_of_the_shell_that_it_has() {
        let cases = [
            (Platform::Linux, Interpreter::Bash, "a private localhost", "macOS"),
            (Platform::MacOs, Interpreter::Bash, "version 3.2", "a private localhost"),
            (Platform::Windows, Interpreter::GitBash, "Git Bash", "PowerShell"),
            (Platform::Windows, Interpreter::PowerShell7, "PowerShell", "`&&`"),
            (Platform::Windows, Interpreter::PowerShell5, "no `&&`", "bash"),
        ];
        for (platform, interpreter, told, untold) in cases {
            let text = description(platform, interpreter);
            assert!(text.contains(told) && !text.contains(untold), "{text}");
        }
    }
}
