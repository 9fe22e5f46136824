use belay_engine::{Account, AccountInfo, ModelChoice, ModelInfo, Provider, ProviderInfo, Result};

use super::Engine;

#[tauri::command]
pub async fn provider_list(engine: Engine<'_>) -> Result<Vec<ProviderInfo>> {
    Ok(engine.providers())
}

#[tauri::command]
pub async fn account_list(engine: Engine<'_>) -> Result<Vec<AccountInfo>> {
    engine.accounts().await
}

#[tauri::command]
pub async fn account_save(
    engine: Engine<'_>,
    name: String,
    account: Account,
    key: Option<String>,
) -> Result<AccountInfo> {
    engine.save_account(&name, &account, key.as_deref()).await
}

#[tauri::command]
pub async fn account_remove(engine: Engine<'_>, name: String) -> Result<()> {
    engine.remove_account(&name).await
}

#[tauri::command]
pub async fn account_test(engine: Engine<'_>, name: String, model: String) -> Result<()> {
    engine.test_model(&ModelChoice::new(name, model)).await
}

#[tauri::command]
pub async fn model_list(engine: Engine<'_>, name: String) -> Result<Vec<ModelInfo>> {
    engine.models(&name).await
}

#[tauri::command]
pub async fn model_select(engine: Engine<'_>, choice: ModelChoice) -> Result<()> {
    engine.select_model(&choice)
}

#[tauri::command]
pub async fn local_servers(engine: Engine<'_>) -> Result<Vec<Provider>> {
    let is_off = std::env::var_os("BELAY_NO_LOCAL_SEARCH").is_some_and(|value| !value.is_empty());
    Ok(if is_off { Vec::new() } else { engine.local_servers().await })
}
