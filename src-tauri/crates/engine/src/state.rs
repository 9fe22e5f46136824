//! All that a window needs to draw itself, in one answer. Asking for it changes nothing.

use std::path::PathBuf;

use belay_agent::policy::Mode;
use belay_base::{Error, Result, blocking};
use serde::Serialize;
use ts_rs::TS;

use crate::{Engine, Language, ModelChoice, Theme, Workspace, WorkspaceInfo};

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct AppState {
    pub workspace: Option<WorkspaceInfo>,
    /// Newest first, without folders that are gone.
    pub recent: Vec<WorkspaceInfo>,
    /// Folders that have chats and are gone. [`Workspace::relink`] takes one over.
    pub missing: Vec<WorkspaceInfo>,
    /// The workspace is the tour's, where a script stands in for the model.
    pub tour: bool,
    pub user_home: Option<String>,
    /// Commands can be sandboxed on this machine.
    pub sandbox: bool,
    /// If not: the cause, and the cure.
    pub sandbox_problem: Option<String>,
    pub model: Option<ModelChoice>,
    pub default_mode: Mode,
    /// `model` was given at the start, and holds in place of the settings' until another is selected.
    pub model_is_for_this_run: bool,
    /// These two hold also while the settings have a mistake.
    pub theme: Theme,
    pub language: Language,
    /// A mistake in the settings. No turn starts until it is corrected.
    pub problem: Option<Error>,
}

impl Engine {
    /// For a host that shows `workspace`, or none.
    pub async fn state_for(&self, workspace: Option<Workspace>) -> Result<AppState> {
        let (engine, sandbox_problem) = (self.clone(), belay_shell::sandbox_problem().await);
        blocking(move || {
            let settings = engine.0.settings.read();
            let problem = match &workspace {
                Some(workspace) => workspace.load_configuration().err(),
                None => settings.as_ref().err().cloned(),
            };
            let settings = settings.unwrap_or_else(|_| engine.0.settings.salvage());
            let tour = workspace.as_ref().is_some_and(|workspace| engine.is_tour(workspace.path()));
            Ok(AppState {
                workspace: workspace.map(|workspace| workspace.info()),
                recent: engine.recent_workspaces()?.iter().map(|path| WorkspaceInfo::new(path, None)).collect(),
                missing: engine.missing_workspaces()?,
                tour,
                user_home: std::env::home_dir().map(|home| home.display().to_string()),
                sandbox: sandbox_problem.is_none(),
                sandbox_problem,
                model: if tour { Some(ModelChoice::new("tour", "script")) } else { engine.model(&settings).ok() },
                default_mode: settings.default_mode,
                model_is_for_this_run: engine.0.chosen_at_start.lock().is_some(),
                theme: settings.theme,
                language: settings.language,
                problem,
            })
        })
        .await
    }

    /// The folders that the user opened, newest first, without those that are gone.
    pub fn recent_workspaces(&self) -> Result<Vec<PathBuf>> {
        Ok(self.catalogue().recent_projects()?.into_iter().filter(|path| path.is_dir()).collect())
    }
}
