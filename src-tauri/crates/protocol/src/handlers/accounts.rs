use belay_engine::{AccountInfo, Engine, ModelChoice, ModelInfo, Provider, ProviderInfo, Result};

use crate::table::*;

pub(crate) fn provider_list(engine: Engine, _: ProviderList) -> Result<Vec<ProviderInfo>> {
    Ok(engine.providers())
}

pub(crate) async fn account_list(engine: Engine, _: AccountList) -> Result<Vec<AccountInfo>> {
    engine.accounts().await
}

pub(crate) async fn account_save(
    engine: Engine,
    AccountSave { name, account, key, shown }: AccountSave,
) -> Result<AccountInfo> {
    engine.change_account(&name, shown.as_ref(), &account, key.as_deref()).await
}

pub(crate) async fn account_remove(engine: Engine, AccountRemove { name }: AccountRemove) -> Result<()> {
    engine.remove_account(&name).await
}

pub(crate) async fn account_test(engine: Engine, AccountTest { name, model }: AccountTest) -> Result<()> {
    engine.test_model(&ModelChoice::new(name, model)).await
}

pub(crate) async fn account_test_any(engine: Engine, AccountTestAny { name }: AccountTestAny) -> Result<String> {
    engine.test_account(&name).await
}

pub(crate) async fn catalogue_refresh(engine: Engine, _: CatalogueRefresh) -> Result<usize> {
    engine.refresh_catalogue().await
}

pub(crate) fn model_set_effort(engine: Engine, ModelSetEffort { choice, effort }: ModelSetEffort) -> Result<()> {
    engine.set_effort(&choice, effort.as_deref())
}

pub(crate) async fn model_list(engine: Engine, ModelList { name }: ModelList) -> Result<Vec<ModelInfo>> {
    engine.models(&name).await
}

pub(crate) fn model_select(engine: Engine, ModelSelect { choice }: ModelSelect) -> Result<()> {
    engine.select_model(&choice)
}

pub(crate) async fn local_servers(engine: Engine, _: LocalServers) -> Result<Vec<Provider>> {
    let is_off = std::env::var_os("BELAY_NO_LOCAL_SEARCH").is_some_and(|value| !value.is_empty());
    Ok(if is_off { Vec::new() } else { engine.local_servers().await })
}
