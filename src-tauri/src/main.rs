//! Belay's window: Tauri commands that call the engine, and a channel that carries its events.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod commands;
mod desktop;
mod events;
mod instance;
mod menu;
mod window;

use std::process::ExitCode;

use belay_engine::{Engine, Options};
use tauri::async_runtime::block_on;
use tauri::{App, Manager, RunEvent};
use tauri_plugin_dialog::{DialogExt, MessageDialogKind};

fn main() -> ExitCode {
    let mut context = tauri::generate_context!();
    let home = Options::from_env().home;
    let app = tauri::Builder::default()
        .plugin(instance::plugin(&mut context, home.as_deref()))
        .plugin(window::memory(home.as_deref()))
        .plugin(tauri_plugin_clipboard_manager::init())
        .plugin(tauri_plugin_notification::init())
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_opener::Builder::new().open_js_links_on_click(false).build())
        .manage(events::Forwarder::default())
        .manage(commands::Composer::default())
        .manage(commands::Watcher::default())
        .manage(desktop::Desktop::default())
        .on_window_event(desktop::on_window_event)
        .on_menu_event(menu::on_event)
        .invoke_handler(commands::handler())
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
            if let (RunEvent::Exit, Some(engine)) = (event, app.try_state::<Engine>()) {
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
    if let Some(folder) = std::env::args_os().nth(1) {
        block_on(engine.show(folder))?;
    } else if let Some(last) = engine.recent_workspaces()?.first()
        && let Err(error) = block_on(engine.show(last))
    {
        eprintln!("{error}");
    }
    app.manage(engine);
    Ok(window::open(app)?)
}
