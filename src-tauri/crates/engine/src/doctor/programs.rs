//! The user's shell, git and browser.

use std::collections::BTreeMap;
use std::path::Path;

use belay_base::{Diagnosis, text};
use belay_shell::{Ending, Line, Shell};

use super::{Outcome, failed};
use crate::{Engine, Workspace};

const LIMIT_SECONDS: u64 = 10;
const QUOTED_BYTES: usize = 500;

pub(super) async fn shell(shell: &Shell, home: &Path) -> Outcome {
    let program = shell.program().await.display().to_string();
    match output(shell, "echo ready", None, home).await {
        Err(cause) => Err(Diagnosis::ShellFails { program, cause }),
        Ok(_) if shell.lacks_login_variables().await => Err(Diagnosis::LoginShellSilent),
        Ok(_) => Ok(Diagnosis::ShellWorks { program }),
    }
}

/// In a repository it only reads the configuration, which starts no hook or filter.
pub(super) async fn git(shell: &Shell, home: &Path, workspace: Option<&Workspace>) -> Outcome {
    let said = output(shell, "git", Some(&["--version".into()]), home).await;
    let said = said.map_err(|cause| Diagnosis::GitMissing { cause })?;
    if let Some(repository) = workspace.and_then(|workspace| workspace.git().ok()) {
        // Git refuses another user's repository, and says how to allow it.
        repository.text(&["rev-parse", "--git-dir"]).await.map_err(failed)?;
        repository.text(&["var", "GIT_AUTHOR_IDENT"]).await.map_err(|_| Diagnosis::GitHasNoAuthor)?;
    }
    Ok(Diagnosis::GitWorks { version: said.trim_start_matches("git version ").into() })
}

pub(super) fn browser(engine: &Engine) -> Outcome {
    let named = engine.0.settings.read().ok().and_then(|settings| settings.web.browser);
    let program = belay_web::find_browser(named.as_deref()).ok_or(Diagnosis::BrowserMissing)?;
    let path = program.display().to_string();
    // Each command of a snap is a link to `snap` itself.
    if program.read_link().is_ok_and(|target| target.ends_with("snap")) {
        return Err(Diagnosis::BrowserIsSnap { path });
    }
    Ok(Diagnosis::BrowserFound { path })
}

/// What a command printed, or why it failed.
async fn output(shell: &Shell, command: &str, arguments: Option<&[String]>, cwd: &Path) -> Result<String, String> {
    let variables = &BTreeMap::new();
    let line = Line { command, arguments, cwd, variables, input: &[], limit_seconds: LIMIT_SECONDS };
    let ran = shell.pipe(line).await.map_err(|error| error.message)?;
    let errors = text::clip(ran.stderr.trim(), QUOTED_BYTES);
    match ran.ending {
        Ending::Exited { code: 0 } => Ok(ran.stdout.trim().into()),
        Ending::Exited { code } => Err(format!("It exited with {code}. {errors}").trim_end().into()),
        _ => Err(format!("It did not end within {LIMIT_SECONDS} s.")),
    }
}
