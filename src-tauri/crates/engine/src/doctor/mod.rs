//! What works on this machine, and how to mend the rest. The checks run side by side, and each has a limit.

mod programs;
mod providers;
mod sandbox;
#[cfg(target_os = "linux")]
mod watches;

use std::time::Duration;

use belay_base::{Diagnosis, Error, Result};
use belay_shell::Shell;
use serde::Serialize;
use tokio::time::timeout;
use ts_rs::TS;

use crate::engine::secret_variables;
use crate::{Engine, Workspace};

/// Longer than the limits inside a check, so that those give their own causes.
const LIMIT_SECONDS: u64 = 30;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Finding {
    /// What was checked, such as `sandbox` or `provider`.
    pub subject: String,
    /// Which provider, server or language.
    pub name: Option<String>,
    pub works: bool,
    /// It does not work, and Belay can't do its main job safely until it does.
    pub is_serious: bool,
    pub diagnosis: Diagnosis,
    /// The diagnosis in English. If it does not work: the cause, and the cure.
    pub text: String,
}

/// What works, or what is wrong.
type Outcome = Result<Diagnosis, Diagnosis>;

impl Finding {
    fn new(subject: &str, outcome: Outcome) -> Self {
        let works = outcome.is_ok();
        let (Ok(diagnosis) | Err(diagnosis)) = outcome;
        Self { subject: subject.into(), name: None, works, is_serious: false, text: diagnosis.to_string(), diagnosis }
    }

    fn named(self, name: String) -> Self {
        Self { name: Some(name), ..self }
    }

    fn serious_if(self, is_needed: bool) -> Self {
        Self { is_serious: is_needed && !self.works, ..self }
    }
}

impl Engine {
    /// Checks this machine. Of the providers it contacts only those at an address of the user's own.
    pub async fn examine(&self) -> Result<Vec<Finding>> {
        Ok(examine(self, None).await)
    }
}

impl Workspace {
    /// As [`Engine::examine`], and also this folder's settings, repository, watches and languages.
    pub async fn examine(&self) -> Result<Vec<Finding>> {
        Ok(examine(&self.engine, Some(self)).await)
    }
}

async fn examine(engine: &Engine, workspace: Option<&Workspace>) -> Vec<Finding> {
    // Programs are tried in the home, where no project has a say.
    let home = &engine.0.home;
    let shell = Shell::new(home, home, &secret_variables());
    let (settings, providers, commands, git, sandbox, languages) = tokio::join!(
        settings(engine, workspace),
        providers::check(engine),
        in_time(programs::shell(&shell, home)),
        in_time(programs::git(&shell, home, workspace)),
        sandbox::check(home),
        language_servers(workspace),
    );
    let mut findings = vec![Finding::new("settings", settings).serious_if(true)];
    findings.extend(providers);
    findings.push(Finding::new("shell", commands.clone()).serious_if(commands != Err(Diagnosis::LoginShellSilent)));
    findings.push(Finding::new("git", git));
    findings.extend(sandbox);
    #[cfg(target_os = "linux")]
    findings.push(Finding::new("watches", in_time(watches::check(workspace)).await));
    findings.extend(languages);
    findings.push(Finding::new("browser", programs::browser(engine)));
    findings
}

async fn settings(engine: &Engine, workspace: Option<&Workspace>) -> Outcome {
    engine.blocking(|engine| engine.0.settings.read()).await.map_err(failed)?;
    if let Some(workspace) = workspace {
        workspace.blocking(Workspace::load_configuration).await.map_err(failed)?;
    }
    Ok(Diagnosis::SettingsRead { path: engine.settings_file().display().to_string() })
}

async fn language_servers(workspace: Option<&Workspace>) -> Vec<Finding> {
    let Some(workspace) = workspace else { return Vec::new() };
    // A mistake in the settings has its own finding.
    let configuration = workspace.blocking(Workspace::load_configuration).await;
    let named = configuration.map(|configuration| configuration.local.language_servers).unwrap_or_default();
    let outcomes = belay_lsp::check_servers(&workspace.checkout.shell, workspace.path(), &named).await;
    outcomes.into_iter().map(|(name, outcome)| Finding::new("language server", outcome).named(name)).collect()
}

async fn in_time(check: impl Future<Output = Outcome>) -> Outcome {
    let outcome = timeout(Duration::from_secs(LIMIT_SECONDS), check).await;
    outcome.unwrap_or(Err(Diagnosis::CheckTimedOut { seconds: LIMIT_SECONDS }))
}

fn failed(error: Error) -> Diagnosis {
    Diagnosis::CheckFailed { cause: error.message }
}
