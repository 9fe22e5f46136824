//! One run of one hook.

use std::path::PathBuf;
use std::sync::Arc;

use belay_base::{Error, Result};
use belay_shell::{Captured, Line, Shell};
use serde_json::Value;

use super::answer::HookAnswer;
use super::bare_shell::refuse_bare_shell;
use super::config::{Hook, HookAction, fill_in_variables};

pub(super) struct HookProcess {
    pub hook: Hook,
    pub input: Value,
    pub shell: Arc<Shell>,
    pub cwd: PathBuf,
}

impl HookProcess {
    pub async fn run(&self) -> Result<Captured> {
        let Hook { action: HookAction::Run { command, args, shell }, variables, seconds, .. } = &self.hook else {
            return Err(Error::internal("a hook has nothing to run"));
        };
        // With no shell to expand them, the variables are put in here.
        let fill_in = |text: &String| fill_in_variables(text, variables);
        let arguments: Option<Vec<_>> = args.as_ref().map(|args| args.iter().map(fill_in).collect());
        let command = if arguments.is_some() { fill_in(command) } else { command.clone() };
        let input = format!("{}\n", self.input);
        let line = Line {
            command: &command,
            arguments: arguments.as_deref(),
            cwd: &self.cwd,
            variables,
            input: input.as_bytes(),
            limit_seconds: *seconds,
        };
        refuse_bare_shell(&line)?;
        self.shell.pipe_in(*shell, line).await
    }

    pub fn answer(&self, outcome: Result<Captured>) -> HookAnswer {
        let (event, line) = (self.hook.event, self.hook.action.line());
        match outcome {
            Ok(ran) => HookAnswer::of(event, &line, &ran, &self.input["tool_input"]),
            Err(error) => HookAnswer::did_not_run(event, &line, error.message),
        }
    }
}
