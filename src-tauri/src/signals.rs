//! What passes between the page and the desktop around it. The page words all of it, since it knows the language.

use std::sync::atomic::{AtomicBool, Ordering};

use belay_engine::{ChatStatus, Engine, Error, Result};
use belay_protocol::{Signal, interrupt};
use tauri::async_runtime::Mutex;
use tauri::ipc::Channel;
use tauri::{AppHandle, Manager, Window, WindowEvent};

#[derive(Default)]
pub struct Signals {
    /// The page's channel, and the signals that came before it had one.
    page: Mutex<(Option<Channel<Signal>>, Vec<Signal>)>,
    /// While it is, a second close goes through, so that a page that hangs can't keep Belay open.
    is_asking_to_quit: AtomicBool,
}

pub fn signal(app: &AppHandle, signal: Signal) {
    let app = app.clone();
    tauri::async_runtime::spawn(async move {
        match &mut *app.state::<Signals>().page.lock().await {
            (Some(channel), _) => drop(channel.send(signal)),
            (None, early) => early.push(signal),
        }
    });
}

pub fn on_window_event(window: &Window, event: &WindowEvent) {
    let (WindowEvent::CloseRequested { api, .. }, Some(engine)) = (event, window.try_state::<Engine>()) else { return };
    let turns = engine.active_chats().is_ok_and(|chats| chats.iter().any(|chat| chat.status != ChatStatus::Idle));
    let jobs = engine.has_running_jobs() || engine.has_busy_terminals();
    if (turns || jobs) && !window.state::<Signals>().is_asking_to_quit.swap(true, Ordering::Relaxed) {
        api.prevent_close();
        crate::window::raise(window.app_handle());
        signal(window.app_handle(), Signal::Closing { turns });
    }
}

/// A logout or a `kill` quits as the user would, without the question. A second signal ends Belay at once.
pub async fn quit_when_told(app: AppHandle) -> std::io::Result<()> {
    interrupt()?.await;
    app.exit(0);
    interrupt()?.await;
    std::process::exit(1)
}

pub async fn subscribe(app: &AppHandle, channel: Channel<Signal>) -> Result<()> {
    let signals = app.state::<Signals>();
    signals.is_asking_to_quit.store(false, Ordering::Relaxed);
    let (page, early) = &mut *signals.page.lock().await;
    let channel = page.insert(channel);
    early.drain(..).try_for_each(|signal| channel.send(signal)).map_err(Error::internal)
}

pub fn answer_quit(window: &Window, quit: bool) -> Result<()> {
    window.state::<Signals>().is_asking_to_quit.store(quit, Ordering::Relaxed);
    if quit { window.close().map_err(Error::internal) } else { Ok(()) }
}
