//! One running browser, and the approvals that its navigations wait for.

use std::path::Path;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_base::{Error, ErrorCode, Result};
use belay_shell::{Network, Proxy, Shell};
use belay_tools::{Effect, Output, Running};
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::{Mutex as AsyncMutex, mpsc};
use tokio::time::timeout;
use url::Url;

use super::devtools::{self, DevTools};
use super::observer::{self, Navigation, PageObserver};
use super::process::Process;
use super::step::Step;
use crate::address::{self, Origin, Resolver};
use crate::own_port;

/// The user's time in a dialog does not count.
const STEP_LIMIT: Duration = Duration::from_secs(60);
const MAX_NEW_HOSTS: usize = 20;

pub(super) struct BrowserInstance {
    pub devtools: DevTools,
    pub observer: Arc<Mutex<PageObserver>>,
    /// Locked for the length of a step.
    held: AsyncMutex<mpsc::Receiver<Navigation>>,
    last_step: Mutex<Instant>,
    /// Locked while it ends.
    process: AsyncMutex<Option<Process>>,
    /// If it is inside the chat's network, all its requests take this way.
    proxy: Mutex<Option<Proxy>>,
}

impl BrowserInstance {
    pub async fn start(
        program: &Path,
        shell: &Shell,
        network: Option<Arc<Network>>,
        running: &Running,
    ) -> Result<Self> {
        let (sender, held) = mpsc::channel(MAX_NEW_HOSTS);
        let observer = Arc::new(Mutex::new(PageObserver::new(sender)));
        let (watcher, pages) = (observer.clone(), observer.clone());
        let pages = Box::new(move |host: &str| pages.lock().approved.iter().any(|origin| origin.host() == host));
        let proxy = match network {
            Some(network) => Some(own_port::proxy(network, shell, running, pages).await?),
            None => None,
        };
        let (process, url) = Process::start(program, shell, proxy.as_ref()).await?;
        let set_up = async {
            let devtools =
                DevTools::connect(&url, move |devtools, event| watcher.lock().follow(devtools, event)).await?;
            let tabs = json!({
                "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [{ "type": "page" }]
            });
            devtools.call(None, "Fetch.enable", json!({ "patterns": [{ "resourceType": "Document" }] })).await?;
            devtools.call(None, "Browser.setDownloadBehavior", json!({ "behavior": "deny" })).await?;
            devtools.call(None, "Target.setAutoAttach", tabs).await?;
            let first = loop {
                if let Some(tab) = observer.lock().tabs.first() {
                    break tab.session.clone();
                }
                tokio::time::sleep(Duration::from_millis(20)).await;
            };
            // Its answer comes after those that set the tab up.
            devtools.call(Some(&first), "Page.getFrameTree", json!({})).await?;
            Ok(devtools)
        };
        let devtools = timeout(STEP_LIMIT, set_up).await.unwrap_or_else(|_| Err(devtools::gone()))?;
        Ok(Self {
            devtools,
            observer,
            held: held.into(),
            last_step: Instant::now().into(),
            process: Some(process).into(),
            proxy: proxy.into(),
        })
    }

    pub fn is_inside(&self) -> bool {
        self.proxy.lock().is_some()
    }

    pub fn is_chats_own(&self, url: &Url) -> bool {
        self.is_inside() && address::is_loopback(url)
    }

    /// What it would reach at `url`.
    pub fn reach(&self, url: &Url) -> Effect {
        if self.is_chats_own(url) { own_port::reach(url) } else { address::reach(url) }
    }

    pub fn url(&self) -> Option<Url> {
        self.observer.lock().tabs.last()?.url.clone()
    }

    pub fn is_open(&self) -> bool {
        let has_tabs = !self.devtools.is_closed() && !self.observer.lock().tabs.is_empty();
        has_tabs && self.process.try_lock().is_ok_and(|process| process.is_some())
    }

    /// Zero during a step.
    pub fn idle_time(&self) -> Duration {
        self.held.try_lock().map_or(Duration::ZERO, |_| self.last_step.lock().elapsed())
    }

    pub async fn close(&self) {
        let mut process = self.process.lock().await;
        if let Some(process) = process.take() {
            self.devtools.send(None, "Browser.close", json!({}));
            process.end().await;
        }
        self.proxy.lock().take();
    }

    /// `page` is the URL for which the step was approved. Where a page set off for another host between two steps, this asks.
    pub async fn take(
        &self,
        step: Step,
        page: &Url,
        room: usize,
        resolver: &Resolver,
        running: &Running,
    ) -> Result<Output> {
        let mut held = self.held.lock().await;
        if let Step::Open(url) = &step {
            let mut observer = self.observer.lock();
            observer.approved.insert(Origin::of(url));
            while let Ok(overtaken) = held.try_recv() {
                observer.refuse(&self.devtools, &overtaken);
            }
        }
        let mut work = pin!(self.perform(step, page, room));
        let guarded = async {
            for _ in 0..=MAX_NEW_HOSTS {
                tokio::select! {
                    biased;
                    () = running.cancel.cancelled() => return Err(Error::cancelled()),
                    Some(navigation) = held.recv() => self.decide(navigation, resolver, running).await?,
                    outcome = timeout(STEP_LIMIT, &mut work) => match outcome {
                        Ok(outcome) => return outcome,
                        Err(_) => break,
                    },
                }
            }
            self.close().await;
            let message = "The page did not come to rest within a minute, so the browser was closed. Check the page.";
            Err(Error::new(ErrorCode::Timeout, message))
        };
        let outcome = guarded.await;
        *self.last_step.lock() = Instant::now();
        outcome
    }

    async fn decide(&self, navigation: Navigation, resolver: &Resolver, running: &Running) -> Result<()> {
        let (url, origin) = (&navigation.url, Origin::of(&navigation.url));
        let approval = async {
            if !self.observer.lock().approved.contains(&origin) {
                running.ask(self.reach(url)).await?;
                address::check(url, resolver, running).await?;
            }
            Ok::<_, Error>(())
        };
        approval.await.inspect_err(|_| self.observer.lock().refuse(&self.devtools, &navigation))?;
        self.observer.lock().approved.insert(origin);
        observer::proceed(&self.devtools, &navigation.request);
        Ok(())
    }
}
