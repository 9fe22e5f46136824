//! The native menu. The page describes it and acts on it, but for Quit, which must work without the page.

use belay_engine::{Error, Result};
use belay_protocol::{MenuEntry, Signal};
use tauri::AppHandle;
use tauri::menu::{Menu, MenuEvent, MenuItem, SubmenuBuilder};

use crate::signals::signal;

const QUIT: &str = "quit";
/// On macOS, a text field's shortcuts work only through this menu. Elsewhere it is left out.
const EDIT: &str = "edit";

pub fn set(app: &AppHandle, menus: &[MenuEntry]) -> Result<()> {
    build(app, menus).and_then(|menu| app.set_menu(menu)).map(drop).map_err(Error::internal)
}

pub fn on_event(app: &AppHandle, event: MenuEvent) {
    if event.id == QUIT {
        crate::window::close(app);
    } else {
        signal(app, Signal::Menu { id: event.id.0 });
    }
}

fn build(app: &AppHandle, menus: &[MenuEntry]) -> tauri::Result<Menu<tauri::Wry>> {
    let bar = Menu::new(app)?;
    if cfg!(target_os = "macos") {
        bar.append(&SubmenuBuilder::new(app, "Belay").about(None).separator().hide().hide_others().build()?)?;
    }
    for menu in menus.iter().filter(|menu| menu.id != EDIT || cfg!(target_os = "macos")) {
        let mut submenu = SubmenuBuilder::new(app, &menu.label);
        if menu.id == EDIT {
            submenu = submenu.undo().redo().separator().cut().copy().paste().select_all();
        }
        for MenuEntry { id, label, .. } in &menu.items {
            // The page handles all other shortcuts, since it knows when a dialog should hold them back.
            let keys = (id == QUIT).then_some("CmdOrCtrl+Q");
            submenu = submenu.item(&MenuItem::with_id(app, id, label, true, keys)?);
        }
        bar.append(&submenu.build()?)?;
    }
    Ok(bar)
}
