//! Belay's window: a client of the protocol, which also answers the requests that need a desktop.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod clipboard;
mod dialogs;
mod drops;
mod events;
mod instance;
mod menu;
#[cfg(target_os = "linux")]
mod nvidia;
mod opening;
#[cfg(target_os = "linux")]
mod painting;
mod requests;
mod signals;
mod window;

use std::process::ExitCode;

use belay_engine::{Engine, Options};
use belay_protocol::{Connection, Signal};
use belay_remote::{Hosts, Programs, is_address};
use tauri::async_runtime::block_on;
use tauri::{App, Manager, RunEvent};
use tauri_plugin_dialog::{DialogExt, MessageDialogKind};

fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    painting::skip_emulated_gpu();
    if let Some(code) = belay_remote::answer_for_ssh() {
        return code;
    }
    #[cfg(target_os = "linux")]
    nvidia::work_around();
    let mut context = tauri::generate_context!();
    let home = Options::from_env().home;
    let app = tauri::Builder::default()
        .plugin(instance::plugin(&mut context, home.as_deref()))
        .plugin(window::memory(home.as_deref()))
        .plugin(tauri_plugin_clipboard_manager::init())
        .plugin(tauri_plugin_notification::init())
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_opener::Builder::new().open_js_links_on_click(false).build())
        .manage(events::Forwarders::default())
        .manage(drops::Drops::default())
        .manage(signals::Signals::default())
        .on_window_event(signals::on_window_event)
        .on_menu_event(menu::on_event)
        .invoke_handler(requests::handle)
        .setup(|app| {
            if let Err(error) = start(app) {
                eprintln!("{error}");
                let handle = app.handle().clone();
                let dialog = app.dialog().message(error.to_string()).title("Belay can't start");
                dialog.kind(MessageDialogKind::Error).show(move |_| handle.exit(1));
            }
            Ok(())
        })
        .build(context);
    match app {
        Ok(app) => app.run(|app, event| {
            #[cfg(target_os = "macos")]
            if let RunEvent::Opened { urls } = &event {
                instance::opened_from_finder(app, urls);
            }
            if let (RunEvent::Exit, Some(engine)) = (event, app.try_state::<Engine>()) {
                block_on(app.state::<Hosts>().leave_all());
                block_on(engine.shut_down());
            }
        }),
        Err(error) => {
            eprintln!("Belay can't open its window: {error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn start(app: &App) -> Result<(), Box<dyn std::error::Error>> {
    let engine = Engine::open(Options::from_env())?;
    if let Err(error) = engine.start_logging() {
        eprintln!("{error}");
    }
    // The first state waits for a trial of the sandbox, which can run while the web view starts.
    let early = engine.clone();
    tauri::async_runtime::spawn(async move { early.state_for(None).await });
    let connection = Connection::new(engine.clone());
    let hosts = Hosts::new(connection.clone(), Programs::beside(std::env::current_exe()?));
    let named = std::env::args_os().nth(1);
    let address = match &named {
        Some(folder) => folder.to_str().filter(|folder| is_address(folder)).map(String::from),
        None => hosts.last_folder(),
    };
    if let Some(path) = address {
        // The page opens it, since there may be questions to answer.
        signals::signal(app.handle(), Signal::Folder { path });
    } else if let Some(folder) = named {
        block_on(connection.show(folder))?;
        hosts.note_local_folder();
    } else if let Some(last) = engine.recent_workspaces()?.first()
        && let Err(error) = block_on(connection.show(last))
    {
        eprintln!("{error}");
    }
    app.manage(hosts);
    app.manage(engine);
    app.manage(connection);
    tauri::async_runtime::spawn(signals::quit_when_told(app.handle().clone()));
    Ok(window::open(app)?)
}
