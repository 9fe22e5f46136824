//! What passes between the page and the desktop around it. The page words all of it, since it knows the language.

use std::sync::atomic::{AtomicBool, Ordering};

use belay_engine::{ChatStatus, Engine, Error, Result};
use serde::Serialize;
use tauri::async_runtime::Mutex;
use tauri::ipc::Channel;
use tauri::{AppHandle, Manager, State, WebviewWindow, Window, WindowEvent};
use tauri_plugin_notification::NotificationExt;

#[derive(Clone, Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Signal {
    Menu {
        id: String,
    },
    /// A second start named this folder.
    Folder {
        path: String,
    },
    /// The window was asked to close while turns run, or else only jobs.
    Closing {
        turns: bool,
    },
}

#[derive(Default)]
pub struct Desktop {
    /// The page's channel, and the signals that came before it had one.
    page: Mutex<(Option<Channel<Signal>>, Vec<Signal>)>,
    /// While it is, a second close goes through, so that a page that hangs can't keep Belay open.
    is_asking_to_quit: AtomicBool,
}

pub fn signal(app: &AppHandle, signal: Signal) {
    let app = app.clone();
    tauri::async_runtime::spawn(async move {
        match &mut *app.state::<Desktop>().page.lock().await {
            (Some(channel), _) => drop(channel.send(signal)),
            (None, early) => early.push(signal),
        }
    });
}

pub fn on_window_event(window: &Window, event: &WindowEvent) {
    let (WindowEvent::CloseRequested { api, .. }, Some(engine)) = (event, window.try_state::<Engine>()) else { return };
    let turns = engine.active_chats().is_ok_and(|chats| chats.iter().any(|chat| chat.status != ChatStatus::Idle));
    let jobs = engine.has_running_jobs();
    if (turns || jobs) && !window.state::<Desktop>().is_asking_to_quit.swap(true, Ordering::Relaxed) {
        api.prevent_close();
        crate::window::raise(window.app_handle());
        signal(window.app_handle(), Signal::Closing { turns });
    }
}

#[tauri::command]
pub async fn desktop_subscribe(desktop: State<'_, Desktop>, channel: Channel<Signal>) -> Result<()> {
    desktop.is_asking_to_quit.store(false, Ordering::Relaxed);
    let (page, early) = &mut *desktop.page.lock().await;
    let channel = page.insert(channel);
    early.drain(..).try_for_each(|signal| channel.send(signal)).map_err(Error::internal)
}

#[tauri::command]
pub async fn quit_answer(desktop: State<'_, Desktop>, window: WebviewWindow, quit: bool) -> Result<()> {
    desktop.is_asking_to_quit.store(quit, Ordering::Relaxed);
    if quit { window.close().map_err(Error::internal) } else { Ok(()) }
}

/// Does nothing while the window is in front. Linux desktops read `body` as markup, and `title` as text.
#[tauri::command]
pub async fn notify(window: WebviewWindow, title: String, body: String) -> Result<()> {
    if window.is_focused().unwrap_or(false) {
        return Ok(());
    }
    window.notification().builder().title(title).body(body).show().map_err(Error::internal)
}
