use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_agent::policy::Mode;
use belay_agent::{Approval, Chats, Events, Site};
use belay_base::{Error, ErrorCode, Result};
use belay_shell::Ending;
use belay_tools::{Tool, blocking};
use parking_lot::Mutex;
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::keys::Keys;
use crate::settings::{Edit, SettingsFile};
use crate::tour::Tour;
use crate::workspace::Extras;
use crate::{Chat, ModelChoice, Options, Workspace, WorkspaceInfo, home};

/// A running Belay. Clones share it.
#[derive(Clone)]
pub struct Engine(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub home: PathBuf,
    pub options: Options,
    pub settings: SettingsFile,
    pub keys: Keys,
    pub chats: Chats,
    /// The model that the options name, until the user selects another. Its id is empty if they name only a provider.
    pub chosen_at_start: Mutex<Option<ModelChoice>>,
    pub closing: CancellationToken,
    pub tour: Mutex<Option<Tour>>,
    /// The host's own.
    pub tools: Mutex<Vec<Arc<dyn Tool>>>,
    pub telemetry: crate::telemetry::State,
    sites: Mutex<HashMap<PathBuf, Open>>,
    shown: Mutex<Option<Open>>,
}

/// A workspace without its handle on the engine, which would keep the engine alive for good.
type Open = (Arc<Site>, Arc<Extras>);

/// What a window needs to draw itself.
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
    pub model: Option<ModelChoice>,
    pub default_mode: Mode,
    /// A mistake in the settings. No turn starts until it is corrected.
    pub problem: Option<Error>,
}

impl Engine {
    pub fn open(mut options: Options) -> Result<Self> {
        let home = home::prepare(options.home.clone())?;
        let settings = SettingsFile::new(&home);
        let saved = settings.read().ok().and_then(|settings| settings.model);
        let named = options.provider.is_some() || options.model.is_some();
        options.provider = options.provider.or_else(|| Some(saved.as_ref()?.account.clone()));
        let chosen = options.provider.clone().filter(|_| named).map(|account| {
            let saved_model = saved.filter(|saved| saved.account == account).map(|saved| saved.model);
            ModelChoice::new(account, options.model.clone().or(saved_model).unwrap_or_default())
        });
        Ok(Self(Arc::new(Shared {
            chats: Chats::open(&home)?,
            home,
            options,
            settings,
            keys: Keys::default(),
            chosen_at_start: Mutex::new(chosen),
            closing: CancellationToken::new(),
            tour: Mutex::default(),
            tools: Mutex::default(),
            telemetry: Default::default(),
            sites: Mutex::default(),
            shown: Mutex::default(),
        })))
    }

    /// Sends this process's `tracing` to a daily file under `logs` in the home. Fails if it has a subscriber already.
    pub fn start_logging(&self) -> Result<()> {
        home::start_logging(&self.0.home)?;
        tracing::info!(version = env!("CARGO_PKG_VERSION"), "started");
        Ok(())
    }

    /// Where [`Self::start_logging`] writes.
    pub fn logs_folder(&self) -> PathBuf {
        self.0.home.join("logs")
    }

    pub fn subscribe(&self) -> Events {
        self.0.chats.bus.subscribe()
    }

    /// The approvals that wait for an answer, oldest first.
    pub fn approvals(&self) -> Vec<Approval> {
        self.0.chats.bus.approvals()
    }

    pub async fn workspace(&self, path: impl AsRef<Path>) -> Result<Workspace> {
        let (engine, path) = (self.clone(), path.as_ref().to_owned());
        blocking(move || {
            let root = dunce::canonicalize(&path).map_err(|error| Error::io(path.display(), &error))?;
            if root.to_str().is_none() {
                let message = format!("The path {} is not valid Unicode. Rename the folder.", root.display());
                return Err(Error::new(ErrorCode::EncodingError, message));
            }
            let mut sites = engine.0.sites.lock();
            let is_new = !sites.contains_key(&root);
            let open = match sites.get(&root) {
                Some(open) => open.clone(),
                None => {
                    let secrets = [vec!["BELAY_API_KEY"], belay_llm::secret_variables()].concat();
                    let open = (Arc::new(Site::open(&root, &engine.0.home, &secrets)?), Arc::default());
                    sites.insert(root, open.clone());
                    open
                }
            };
            drop(sites);
            let workspace = engine.handle(open);
            if is_new {
                // Its files are read in the encodings that the user set. A mistake in the settings stops the first turn.
                let _ = workspace.configure();
            }
            Ok(workspace)
        })
        .await
    }

    /// Makes `path` the workspace of the window, and remembers it among the recent ones. Running turns stay where they are.
    pub async fn show(&self, path: impl AsRef<Path>) -> Result<Workspace> {
        let workspace = self.workspace(path).await?;
        if !self.is_tour(workspace.path()) {
            self.0.chats.store.remember_workspace(workspace.path())?;
        }
        *self.0.shown.lock() = Some((workspace.site.clone(), workspace.extras.clone()));
        if workspace.apply_settings().is_ok() {
            workspace.site.start_first_look(&self.0.closing);
        }
        Ok(workspace)
    }

    pub fn shown(&self) -> Result<Workspace> {
        let shown = self.0.shown.lock().clone().map(|open| self.handle(open));
        shown.ok_or_else(|| Error::new(ErrorCode::NoWorkspace, "No folder is open. Open one first."))
    }

    pub async fn state(&self) -> Result<AppState> {
        let workspace = self.shown().ok();
        let settings = self.0.settings.read();
        let problem = workspace.as_ref().map_or(settings.as_ref().err().cloned(), |shown| shown.apply_settings().err());
        let settings = settings.unwrap_or_default();
        let tour = workspace.as_ref().is_some_and(|shown| self.is_tour(shown.path()));
        Ok(AppState {
            tour,
            missing: self.missing_workspaces()?,
            workspace: workspace.map(|workspace| workspace.info()),
            recent: self.recent_workspaces()?.iter().map(|path| WorkspaceInfo::new(path, None)).collect(),
            user_home: std::env::home_dir().map(|home| home.display().to_string()),
            sandbox: belay_shell::has_sandbox().await,
            model: if tour { Some(ModelChoice::new("tour", "script")) } else { self.model(&settings).ok() },
            default_mode: settings.default_mode,
            problem,
        })
    }

    /// The folders that were shown, newest first, without those that are gone.
    pub fn recent_workspaces(&self) -> Result<Vec<PathBuf>> {
        Ok(self.0.chats.store.recent_workspaces()?.into_iter().filter(|path| path.is_dir()).collect())
    }

    pub fn chat(&self, id: &str) -> Result<Chat> {
        Ok(Chat { engine: self.clone(), id: id.into(), root: self.0.chats.store.workspace_of(id)? })
    }

    /// In any workspace.
    pub fn has_running_jobs(&self) -> bool {
        self.0.sites.lock().values().flat_map(|(site, _)| site.shell.jobs()).any(|job| job.ending == Ending::Running)
    }

    /// Stops all turns and jobs, and waits until they are logged and recorded.
    pub async fn shut_down(&self) {
        self.0.closing.cancel();
        self.0.chats.stop_all().await;
        let sites: Vec<_> = self.0.sites.lock().values().cloned().collect();
        for (site, _) in sites {
            site.shut_down().await;
        }
        self.stop_telemetry().await;
        if let Err(error) = self.end_tour().await {
            tracing::warn!(code = ?error.code, "the tour was not cleared away");
        }
    }

    /// Stops a workspace's jobs and forgets it.
    pub(crate) async fn close_workspace(&self, root: &Path) -> Option<Arc<Site>> {
        let (site, _) = self.0.sites.lock().remove(root)?;
        self.0.shown.lock().take_if(|(shown, _)| Arc::ptr_eq(shown, &site));
        site.shut_down().await;
        Some(site)
    }

    /// Saves a change, and lets running turns see it.
    pub(crate) fn edit_settings(&self, change: impl FnOnce(&Edit)) -> Result<()> {
        self.0.settings.edit(change)?;
        let sites: Vec<_> = self.0.sites.lock().values().cloned().collect();
        sites.into_iter().try_for_each(|open| self.handle(open).apply_settings().map(drop))
    }

    fn handle(&self, (site, extras): Open) -> Workspace {
        Workspace { engine: self.clone(), site, extras }
    }
}
