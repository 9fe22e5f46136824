//! The checkouts that are open. One that nothing uses is closed, with its watches, servers and browsers.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant, SystemTime};

use belay_agent::policy::Permissions;
use belay_agent::{ChatPlace, Checkout};
use belay_base::{ProjectId, Result, blocking};
use belay_lsp::LanguageServers;
use belay_shell::{Ending, Shell};
use belay_tools::{Discovered, ToolSource};
use belay_web::Web;
use parking_lot::{Mutex, RwLock};

/// A host that names its workspace with each request holds none in between, so a few stay open for a while.
const KEPT_UNUSED: usize = 3;
const KEPT_FOR: Duration = Duration::from_secs(120);
const SWEEP_EVERY: Duration = Duration::from_secs(15);

/// A checkout of a project, with all that runs for it.
pub(crate) struct OpenCheckout {
    pub project: ProjectId,
    pub checkout: Arc<Checkout>,
    /// The project's rules, as they were last applied.
    pub permissions: Arc<RwLock<Permissions>>,
    pub discovered: Mutex<Option<Arc<Discovered>>>,
    pub mcp: Arc<belay_mcp::Servers>,
    /// When the folder was made in which the servers were started.
    pub made_at: Mutex<Option<SystemTime>>,
    pub web: Arc<Web>,
    pub languages: Arc<LanguageServers>,
}

#[derive(Default)]
pub(crate) struct Checkouts {
    /// With the time when each was last seen in use.
    open: Mutex<Vec<(Arc<OpenCheckout>, Instant)>>,
    /// Held while one opens or closes, since its servers may need the ports of those before them.
    changing: tokio::sync::Mutex<()>,
    /// Of closed checkouts in which jobs have run.
    closed_shells: Mutex<HashMap<(ProjectId, PathBuf), Arc<Shell>>>,
}

impl Checkouts {
    /// Calls `open`, which may block, unless the checkout is open already.
    pub async fn get(
        self: &Arc<Self>,
        place: &ChatPlace,
        open: impl FnOnce() -> Result<Arc<OpenCheckout>> + Send + 'static,
    ) -> Result<Arc<OpenCheckout>> {
        if let Some(found) = self.find(place) {
            return Ok(found);
        }
        let _changing = self.changing.lock().await;
        if let Some(found) = self.find(place) {
            return Ok(found);
        }
        let opened = blocking(open).await?;
        if let Some(closed) = self.closed_shells.lock().remove(&opened.key()) {
            opened.checkout.shell.take_over_jobs(&closed);
        }
        self.open.lock().push((opened.clone(), Instant::now()));
        tokio::spawn(sweep(Arc::downgrade(self), Arc::downgrade(&opened)));
        Ok(opened)
    }

    pub fn all(&self) -> Vec<Arc<OpenCheckout>> {
        self.open.lock().iter().map(|(open, _)| open.clone()).collect()
    }

    /// Spares the `kept` that were used last, unless that was long ago.
    pub async fn close_unused(&self, kept: usize) {
        let _changing = self.changing.lock().await;
        for unused in self.take_unused(kept) {
            unused.shut_down().await;
            if !unused.checkout.shell.jobs.list().is_empty() {
                self.closed_shells.lock().insert(unused.key(), unused.checkout.shell.clone());
            }
        }
    }

    /// Whether it is in use or not.
    pub async fn close(&self, root: &Path) -> Option<Arc<OpenCheckout>> {
        let _changing = self.changing.lock().await;
        let (open, _) = self.open.lock().extract_if(.., |(open, _)| open.checkout.files.root() == root).next()?;
        open.shut_down().await;
        Some(open)
    }

    /// They stay listed, so that none is opened anew afterwards.
    pub async fn shut_down(&self) {
        let _changing = self.changing.lock().await;
        for open in self.all() {
            open.shut_down().await;
        }
    }

    fn find(&self, place: &ChatPlace) -> Option<Arc<OpenCheckout>> {
        let mut all = self.open.lock();
        let is_it = |open: &OpenCheckout| open.project == place.project && open.checkout.files.root() == place.checkout;
        let (open, used) = all.iter_mut().find(|(open, _)| is_it(open))?;
        *used = Instant::now();
        Some(open.clone())
    }

    fn take_unused(&self, kept: usize) -> Vec<Arc<OpenCheckout>> {
        let mut all = self.open.lock();
        all.sort_by_key(|(_, used)| std::cmp::Reverse(*used));
        let mut unused = 0;
        let is_over = |(open, used): &mut (Arc<OpenCheckout>, Instant)| {
            if open.is_in_use() {
                *used = Instant::now();
                return false;
            }
            unused += 1;
            unused > kept || used.elapsed() > KEPT_FOR
        };
        all.extract_if(.., is_over).map(|(open, _)| open).collect()
    }
}

impl OpenCheckout {
    pub fn has_running_jobs(&self) -> bool {
        self.checkout.shell.jobs.list().iter().any(|job| job.ending == Ending::Running)
    }

    fn key(&self) -> (ProjectId, PathBuf) {
        (self.project.clone(), self.checkout.files.root().into())
    }

    /// By a host's handle, a turn, a job or a terminal.
    fn is_in_use(self: &Arc<Self>) -> bool {
        let has_terminals = !self.checkout.shell.terminals.list().is_empty();
        has_terminals || Arc::strong_count(self) > 1 || Arc::strong_count(&self.checkout) > 1 || self.has_running_jobs()
    }

    async fn shut_down(&self) {
        tokio::join!(self.checkout.shut_down(), self.mcp.shut_down(), self.web.shut_down(), self.languages.shut_down());
    }
}

/// For as long as `opened` is open.
async fn sweep(checkouts: Weak<Checkouts>, opened: Weak<OpenCheckout>) {
    while opened.strong_count() > 0 {
        if let Some(checkouts) = checkouts.upgrade() {
            checkouts.close_unused(KEPT_UNUSED).await;
        }
        tokio::time::sleep(SWEEP_EVERY).await;
    }
}
