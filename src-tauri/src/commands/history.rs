use belay_engine::{BudgetPreview, FileReview, FileVersion, HistoryFile, Result};

use super::Engine;

#[tauri::command]
pub async fn history_files(engine: Engine<'_>) -> Result<Vec<HistoryFile>> {
    engine.shown()?.files_with_history().await
}

#[tauri::command]
pub async fn history_list(engine: Engine<'_>, path: String) -> Result<Vec<FileVersion>> {
    engine.shown()?.history(&path).await
}

#[tauri::command]
pub async fn history_review(
    engine: Engine<'_>,
    path: String,
    version: String,
    base: Option<String>,
) -> Result<FileReview> {
    engine.shown()?.review_version(&path, &version, base).await
}

#[tauri::command]
pub async fn history_restore(engine: Engine<'_>, path: String, version: String) -> Result<()> {
    engine.shown()?.restore_version(&path, &version).await
}

#[tauri::command]
pub async fn undo_budget_preview(engine: Engine<'_>, megabytes: u32) -> Result<BudgetPreview> {
    engine.preview_undo_budget(megabytes).await
}
