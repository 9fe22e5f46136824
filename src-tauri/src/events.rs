//! Carries the engine's events to the page in batches, and tells it when watched files change.

use std::time::Duration;

use belay_engine::{Engine, Result};
use belay_protocol::{Caller, Update, Updates};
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
}

pub async fn forward_updates(page: &Webview, engine: &Engine, channel: Channel<Vec<Update>>) {
    let (mut updates, lagging) = (Updates::of(engine), page.clone());
    let task = spawn(async move {
        while let Some(batch) = updates.next_batch().await {
            if channel.send(batch).is_err() {
                return;
            }
            tokio::time::sleep(BATCH_INTERVAL).await;
        }
        // The page fell too far behind. State lives in the engine, so a reload catches up.
        let _ = lagging.reload();
    });
    if let Some(old) = page.state::<Forwarders>().updates.lock().await.replace(task) {
        old.abort();
    }
}

pub async fn forward_file_changes(
    page: &Webview,
    caller: Caller,
    folders: Vec<String>,
    channel: Channel<()>,
) -> Result<()> {
    let forwarders = page.state::<Forwarders>();
    let mut task = forwarders.file_changes.lock().await;
    task.take().inspect(|old| old.abort());
    if !folders.is_empty() {
        let mut watch = caller.workspace().await?.watch(folders).await?;
        *task = Some(spawn(async move {
            while watch.changed().await.is_some() && channel.send(()).is_ok() {
                tokio::time::sleep(WATCH_INTERVAL).await;
            }
        }));
    }
    Ok(())
}
