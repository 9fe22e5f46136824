//! Files that are dropped on the window. The page names none of them, so it can't use this to read outside the workspace.

use std::path::PathBuf;

use belay_engine::{Attachment, ErrorCode};
use belay_remote::Hosts;
use serde_json::json;
use tauri::async_runtime::{Mutex, spawn};
use tauri::ipc::Channel;
use tauri::{AppHandle, DragDropEvent, Manager, Window, WindowEvent};

#[derive(Default)]
pub struct Drops(Mutex<Option<Channel<Vec<Attachment>>>>);

pub async fn subscribe(window: &Window, channel: Channel<Vec<Attachment>>) {
    if window.state::<Drops>().0.lock().await.replace(channel).is_none() {
        let app = window.app_handle().clone();
        window.on_window_event(move |event| {
            if let WindowEvent::DragDrop(DragDropEvent::Drop { paths, .. }) = event {
                spawn(hand_over(app.clone(), paths.clone()));
            }
        });
    }
}

async fn hand_over(app: AppHandle, paths: Vec<PathBuf>) -> Option<()> {
    let attachments = match app.state::<Hosts>().attach(&json!({}), paths).await {
        Ok(attachments) => attachments,
        Err(error) if error.code == ErrorCode::NoWorkspace => return None,
        Err(failure) => vec![Attachment::Refused { failure }],
    };
    let channel = app.state::<Drops>().0.lock().await.clone()?;
    channel.send(attachments).ok()
}
