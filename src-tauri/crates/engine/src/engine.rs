use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_agent::{Approval, ChatPlace, Chats, Checkout, Events};
use belay_base::{ChatId, Error, ErrorCode, ProjectId, Result, blocking};
use belay_tools::Tool;
use belay_workspace::tree::workspace_failure;
use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::catalogue::Catalogue;
use crate::checkouts::{Checkouts, OpenCheckout};
use crate::keys::Keys;
use crate::lending::Loan;
use crate::settings::{Edit, SettingsFile};
use crate::tour::Tour;
use crate::{Chat, ModelChoice, Options, Workspace, home};

/// A running Belay. Clones share it.
#[derive(Clone)]
pub struct Engine(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub home: PathBuf,
    pub user_home: Option<PathBuf>,
    pub trusts_all: bool,
    /// What the host gave for one account, less what the user has since replaced in the settings.
    pub at_start: Mutex<Options>,
    pub settings: SettingsFile,
    pub keys: Keys,
    /// From a window on another machine.
    pub loan: Mutex<Loan>,
    pub chats: Arc<Chats>,
    /// The model that the options name, until the user selects another. Its id is empty if they name only a provider.
    pub chosen_at_start: Mutex<Option<ModelChoice>>,
    pub closing: CancellationToken,
    pub tour: Mutex<Option<Tour>>,
    /// The host's own.
    pub tools: Mutex<Vec<Arc<dyn Tool>>>,
    pub telemetry: crate::telemetry::State,
    pub checkouts: Arc<Checkouts>,
    /// Not a `Workspace`, whose handle on the engine would keep the engine alive for good.
    pub shown: Mutex<Option<Arc<OpenCheckout>>>,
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
        let engine = Self(Arc::new(Shared {
            chats: Chats::open(&home)?.into(),
            home,
            user_home: options.user_home.clone().or_else(std::env::home_dir),
            trusts_all: options.trust,
            at_start: Mutex::new(options),
            settings,
            keys: Keys::default(),
            loan: Mutex::default(),
            chosen_at_start: Mutex::new(chosen),
            closing: CancellationToken::new(),
            tour: Mutex::default(),
            tools: Mutex::default(),
            telemetry: Default::default(),
            checkouts: Arc::default(),
            shown: Mutex::default(),
        }));
        engine.clear_left_tours();
        Ok(engine)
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

    /// The project at `path`, in that very folder. It stays open while a handle, a turn or a job uses it.
    pub async fn workspace(&self, path: impl AsRef<Path>) -> Result<Workspace> {
        let checkout = real_folder(path.as_ref()).await?;
        self.open_place(ChatPlace { project: project_at(&checkout), checkout }).await
    }

    /// The project that a folder is part of: the nearest one that has chats, up to its repository's root.
    /// Without either it is the folder itself. The user's home folder is never found this way. It blocks.
    pub fn project_around(&self, folder: &Path) -> Result<PathBuf> {
        let folder = dunce::canonicalize(folder).map_err(|error| Error::io(folder.display(), &error))?;
        let home = self.0.user_home.as_ref().and_then(|home| dunce::canonicalize(home).ok()).unwrap_or_default();
        for above in folder.ancestors().take_while(|above| !home.starts_with(above) && above.parent().is_some()) {
            if above.join(".git").exists() || !self.catalogue().of_project(&project_at(above))?.is_empty() {
                return Ok(above.into());
            }
        }
        Ok(folder)
    }

    /// Closes in the background those that nothing uses, with their watches and servers.
    /// Otherwise the last three stay open for two minutes.
    pub fn close_unused_workspaces(&self) {
        let checkouts = self.0.checkouts.clone();
        tokio::spawn(async move { checkouts.close_unused(0).await });
    }

    pub fn chat(&self, id: &str) -> Result<Chat> {
        let id = ChatId::from(id);
        Ok(Chat { engine: self.clone(), place: self.0.chats.store.place_of(&id)?, id })
    }

    /// In any workspace.
    pub fn has_running_jobs(&self) -> bool {
        self.0.checkouts.all().iter().any(|open| open.has_running_jobs())
    }

    /// Stops all turns, jobs, undos and merges, and waits until they are logged and recorded.
    pub async fn shut_down(&self) {
        self.0.closing.cancel();
        let open = self.0.checkouts.all();
        let writes = join_all(open.iter().map(|open| open.checkout.journal.writes.close()));
        tokio::join!(writes, self.0.chats.stop_and_wait(None));
        self.0.chats.end_sessions().await;
        self.0.checkouts.shut_down().await;
        self.stop_telemetry().await;
        if let Err(error) = self.end_tour().await {
            tracing::warn!(code = ?error.code, "the tour was not cleared away");
        }
    }

    pub(crate) async fn open_place(&self, place: ChatPlace) -> Result<Workspace> {
        let (engine, ChatPlace { project, checkout }) = (self.clone(), place.clone());
        let open = move || {
            let checkout = Arc::new(Checkout::open(&checkout, &engine.0.home, &secret_variables())?);
            let (permissions, discovered, made_at, web) = Default::default();
            let mcp = engine.new_servers(&checkout);
            let languages = belay_lsp::LanguageServers::new(checkout.shell.clone(), checkout.files.clone());
            let open = OpenCheckout { project, checkout, permissions, discovered, mcp, made_at, web, languages };
            let workspace = engine.handle(open.into());
            // Its files are read in the encodings that the user set. A mistake in the settings stops the first turn.
            let _ = workspace.load_configuration().and_then(|configuration| workspace.apply(&configuration));
            Ok(workspace.open)
        };
        Ok(self.handle(self.0.checkouts.get(&place, open).await?))
    }

    /// Stops a checkout's jobs and forgets it.
    pub(crate) async fn close_checkout(&self, root: &Path) -> Option<Arc<Checkout>> {
        self.0.shown.lock().take_if(|shown| shown.checkout.files.root() == root);
        Some(self.0.checkouts.close(root).await?.checkout.clone())
    }

    /// Saves a change that the user made, and applies it to all that is open. It blocks.
    pub(crate) fn edit_settings(&self, change: impl FnOnce(&Edit)) -> Result<()> {
        self.0.settings.edit(change)?;
        self.apply_settings()
    }

    pub(crate) fn apply_settings(&self) -> Result<()> {
        let mut outcome = Ok(());
        for workspace in self.0.checkouts.all().into_iter().map(|open| self.handle(open)) {
            // A folder that is broken or gone says so at its next turn. A running turn would miss the change.
            let taken = workspace.take_configuration().map(drop);
            if workspace.is_busy() {
                outcome = outcome.and(taken);
            }
        }
        outcome
    }

    /// Runs `work`, which may block, off the async threads.
    pub(crate) async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let engine = self.clone();
        blocking(move || work(&engine)).await
    }

    pub(crate) fn catalogue(&self) -> Catalogue<'_> {
        Catalogue(&self.0.chats)
    }

    pub(crate) fn handle(&self, open: Arc<OpenCheckout>) -> Workspace {
        Workspace { engine: self.clone(), checkout: open.checkout.clone(), open }
    }
}

/// No command gets these.
pub(crate) fn secret_variables() -> Vec<&'static str> {
    [vec!["BELAY_API_KEY"], belay_llm::secret_variables()].concat()
}

pub(crate) fn project_at(folder: &Path) -> ProjectId {
    folder.to_string_lossy().into_owned().into()
}

pub(crate) async fn real_folder(path: &Path) -> Result<PathBuf> {
    let path = path.to_owned();
    let real = blocking(move || dunce::canonicalize(&path).map_err(|error| workspace_failure(&path, &error))).await?;
    if real.to_str().is_none() {
        let message = format!("The path {} is not valid Unicode. Rename the folder.", real.display());
        return Err(Error::new(ErrorCode::EncodingError, message));
    }
    Ok(real)
}
