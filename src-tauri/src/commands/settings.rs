use belay_engine::{Preferences, Result, SavedRule};

use super::Engine;

#[tauri::command]
pub async fn preferences_get(engine: Engine<'_>) -> Result<Preferences> {
    engine.preferences()
}

#[tauri::command]
pub async fn preferences_set(engine: Engine<'_>, preferences: Preferences) -> Result<()> {
    engine.set_preferences(&preferences)
}

#[tauri::command]
pub async fn rule_list(engine: Engine<'_>, chat_id: Option<String>) -> Result<Vec<SavedRule>> {
    engine.shown()?.rules(chat_id.as_deref())
}

#[tauri::command]
pub async fn rule_remove(engine: Engine<'_>, chat_id: Option<String>, rule: SavedRule) -> Result<()> {
    engine.shown()?.remove_rule(chat_id.as_deref(), &rule)
}

#[tauri::command]
pub async fn directory_list(engine: Engine<'_>) -> Result<Vec<String>> {
    engine.shown()?.directories()
}

#[tauri::command]
pub async fn directory_add(engine: Engine<'_>, path: String) -> Result<()> {
    engine.shown()?.add_directory(&path)
}

#[tauri::command]
pub async fn directory_remove(engine: Engine<'_>, path: String) -> Result<()> {
    engine.shown()?.remove_directory(&path)
}
