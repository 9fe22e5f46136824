//! Carries the events of all engines to the page in batches, and tells it when watched files or the hosts change.

use std::time::Duration;

use belay_engine::{Engine, Result};
use belay_protocol::{Caller, HostStatus, Update, Updates};
use belay_remote::Hosts;
use serde::Serialize;
use serde_json::Value;
use tauri::async_runtime::{JoinHandle, Mutex, spawn};
use tauri::ipc::Channel;
use tauri::{Manager, Webview};

/// After a batch, what arrives within this goes out together. Each batch costs the page a drawing.
const BATCH_INTERVAL: Duration = Duration::from_millis(60);
/// A build can change thousands of files a second, and the page hears of it this often.
const WATCH_INTERVAL: Duration = Duration::from_millis(250);

/// The tasks that feed the current page. A later request replaces each.
#[derive(Default)]
pub struct Forwarders {
    updates: Mutex<Option<JoinHandle<()>>>,
    file_changes: Mutex<Option<JoinHandle<()>>>,
    hosts: Mutex<Option<JoinHandle<()>>>,
}

/// Both look alike to the page.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Batch {
    Local(Vec<Update>),
    Remote(Vec<Value>),
}

pub async fn forward_updates(page: &Webview, engine: &Engine, channel: Channel<Batch>) {
    let forwarders = page.state::<Forwarders>();
    let mut task = forwarders.updates.lock().await;
    task.take().inspect(|old| old.abort());
    let (mut local, mut remote, lagging) = (Updates::of(engine), page.state::<Hosts>().updates(), page.clone());
    *task = Some(spawn(async move {
        let from_here = async {
            while let Some(batch) = local.next_batch().await {
                channel.send(Batch::Local(batch))?;
                tokio::time::sleep(BATCH_INTERVAL).await;
            }
            Ok(())
        };
        let from_hosts = async {
            while let Some(batch) = remote.next_batch().await {
                channel.send(Batch::Remote(batch))?;
                tokio::time::sleep(BATCH_INTERVAL).await;
            }
            Ok(())
        };
        let sent: tauri::Result<()> = tokio::select! {
            sent = from_here => sent,
            sent = from_hosts => sent,
        };
        // The page fell too far behind. State lives in the engines, so a reload catches up.
        let _ = sent.and_then(|()| lagging.reload());
    }));
}

pub async fn forward_file_changes(
    page: &Webview,
    caller: Caller,
    arguments: &Value,
    folders: Vec<String>,
    channel: Channel<()>,
) -> Result<()> {
    let forwarders = page.state::<Forwarders>();
    let mut task = forwarders.file_changes.lock().await;
    task.take().inspect(|old| old.abort());
    if let Some(watch) = page.state::<Hosts>().watch(arguments) {
        *task = Some(spawn(async move {
            watch.changed().await;
            while channel.send(()).is_ok() {
                tokio::time::sleep(WATCH_INTERVAL).await;
                watch.changed().await;
            }
        }));
    } else if !folders.is_empty() {
        let mut watch = caller.workspace().await?.watch(folders).await?;
        *task = Some(spawn(async move {
            while watch.changed().await.is_some() && channel.send(()).is_ok() {
                tokio::time::sleep(WATCH_INTERVAL).await;
            }
        }));
    }
    Ok(())
}

pub async fn forward_hosts(page: &Webview, channel: Channel<Vec<HostStatus>>) {
    let mut statuses = page.state::<Hosts>().statuses();
    statuses.mark_changed();
    let task = spawn(async move {
        while statuses.changed().await.is_ok() {
            let all = statuses.borrow_and_update().values().cloned().collect();
            if channel.send(all).is_err() {
                return;
            }
        }
    });
    if let Some(old) = page.state::<Forwarders>().hosts.lock().await.replace(task) {
        old.abort();
    }
}
