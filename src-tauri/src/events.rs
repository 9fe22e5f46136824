//! Carries the engine's events to the page, in batches.

use std::time::Duration;

use belay_engine::{Engine, Envelope, Result};
use tauri::async_runtime::{JoinHandle, Mutex, spawn};
use tauri::ipc::Channel;
use tauri::{State, WebviewWindow};

/// After a batch, what arrives within this goes out together. Each batch costs the page a drawing.
const BATCH_INTERVAL: Duration = Duration::from_millis(60);

/// The task that feeds the current page. A reloaded page replaces it.
#[derive(Default)]
pub struct Forwarder(Mutex<Option<JoinHandle<()>>>);

#[tauri::command]
pub async fn events_subscribe(
    engine: State<'_, Engine>,
    forwarder: State<'_, Forwarder>,
    window: WebviewWindow,
    channel: Channel<Vec<Envelope>>,
) -> Result<()> {
    let mut events = engine.subscribe();
    let task = spawn(async move {
        while let Some(batch) = events.next_batch().await {
            if channel.send(batch).is_err() {
                return;
            }
            tokio::time::sleep(BATCH_INTERVAL).await;
        }
        // The page fell too far behind. State lives in the engine, so a reload catches up.
        let _ = window.reload();
    });
    if let Some(old) = forwarder.0.lock().await.replace(task) {
        old.abort();
    }
    Ok(())
}
