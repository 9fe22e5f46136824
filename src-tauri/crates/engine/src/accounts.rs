//! Named providers, their keys, and which model answers.

use std::time::Duration;

use belay_base::{Error, ErrorCode, Result};
use belay_llm::{
    Account, Client, Memory, ModelInfo, Provider, ProviderInfo, key_in_environment, providers, url_in_environment,
    variable,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use crate::settings::{Edit, Settings};
use crate::{Engine, KeySource, Options};

const TEST_LIMIT: Duration = Duration::from_secs(30);
const CATALOGUE_URL: &str = "https://models.dev/api.json";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ModelChoice {
    /// A name under `providers` in the settings, or a provider's id.
    pub account: String,
    pub model: String,
}

#[derive(Clone, Debug, Serialize, TS)]
#[non_exhaustive]
pub struct AccountInfo {
    pub name: String,
    pub account: Account,
    pub key: KeySource,
}

impl ModelChoice {
    pub fn new(account: impl Into<String>, model: impl Into<String>) -> Self {
        Self { account: account.into(), model: model.into() }
    }
}

impl Engine {
    pub fn providers(&self) -> Vec<ProviderInfo> {
        providers().map(Provider::info).collect()
    }

    /// The saved accounts, and the providers that the environment sets up.
    pub async fn accounts(&self) -> Result<Vec<AccountInfo>> {
        let settings = self.0.settings.read()?;
        let mut accounts = Vec::new();
        for name in self.account_names(&settings) {
            accounts.push(self.account_info(&settings, name).await?);
        }
        Ok(accounts)
    }

    /// Without a `key`, the stored one stays.
    pub async fn save_account(&self, name: &str, account: &Account, key: Option<&str>) -> Result<AccountInfo> {
        self.change_account(name, None, account, key).await
    }

    /// Writes only what differs from `shown`, which is the account as the user saw it.
    /// What they have edited by hand since then stays.
    pub async fn change_account(
        &self,
        name: &str,
        shown: Option<&Account>,
        account: &Account,
        key: Option<&str>,
    ) -> Result<AccountInfo> {
        let name = name.trim();
        if name.is_empty() {
            return Err(Error::new(ErrorCode::InvalidArguments, "The provider has no name. Give it one."));
        }
        let key = key.map(str::trim).filter(|key| !key.is_empty()).map(str::to_owned);
        Client::new(account.clone(), key.clone().or(Some("unchecked".into())), "unchecked".into())?;
        let saved = self.0.settings.read()?.providers.get(name).cloned();
        let is_from_environment = |url: &mut String| {
            saved.as_ref().is_none_or(|saved| saved.base_url.is_none())
                && shown.is_some_and(|shown| shown.base_url.as_ref() == Some(url))
                && url_in_environment(account.provider).as_ref() == Some(url)
        };
        let (mut old, mut new) = (shown.cloned(), account.clone());
        // The environment's address goes with the environment's key. It is saved only for a key that is stored.
        if let Some(url) = new.base_url.take_if(is_from_environment) {
            new.base_url = key.as_ref().map(|_| url);
            old.iter_mut().for_each(|old| old.base_url = None);
        }
        // Only a saved account has a stored key.
        old.take_if(|_| saved.is_none() && key.is_some());
        let (saved_name, old, new) = (name.to_owned(), old.map(|old| json!(old)), json!(new));
        let write = move |edit: &Edit| match old {
            Some(old) => edit.change(&["providers", &saved_name], &old, &new),
            None => edit.set(&["providers", &saved_name], new),
        };
        self.blocking(|engine| engine.edit_settings(write)).await?;
        if let at_start = &mut *self.0.at_start.lock()
            && at_start.provider.as_deref() == Some(name)
            && shown.is_some()
        {
            at_start.base_url.take_if(|url| account.base_url.as_ref() != Some(url));
            at_start.context_window.take_if(|tokens| account.context_window != Some(*tokens));
            at_start.api_key.take_if(|_| key.is_some());
        }
        if let Some(key) = key {
            self.0.keys.set(&key_label(name, account), key).await;
        }
        self.account_info(&self.0.settings.read()?, name.into()).await
    }

    /// Removes its key too, and the choice of its models.
    pub async fn remove_account(&self, name: &str) -> Result<()> {
        let settings = self.0.settings.read()?;
        let is_from_start = self.0.at_start.lock().provider.as_deref() == Some(name);
        if !settings.providers.contains_key(name) && !is_from_start {
            let message = format!("{name} is not saved. If the environment sets it up, unset it there.");
            return Err(Error::new(ErrorCode::NotFound, message));
        }
        let account = &find(&settings, name)?;
        let mut removed = vec![vec!["providers".to_owned(), name.into()]];
        for (key, choice) in [("model", &settings.model), ("fallbackModel", &settings.fallback_model)] {
            if choice.as_ref().is_some_and(|choice| choice.account == name) {
                removed.push(vec![key.into()]);
            }
        }
        self.blocking(move |engine| {
            engine.edit_settings(|edit| {
                for keys in &removed {
                    edit.set(&keys.iter().map(String::as_str).collect::<Vec<_>>(), ());
                }
            })
        })
        .await?;
        if is_from_start {
            *self.0.at_start.lock() = Options::default();
        }
        self.0.chosen_at_start.lock().take_if(|choice| choice.account == name);
        self.0.keys.remove(&key_label(name, account)).await;
        Ok(())
    }

    /// Makes one small request, and waits up to 30 s for it.
    pub async fn test_model(&self, choice: &ModelChoice) -> Result<()> {
        let client = self.client(&self.0.settings.read()?, choice, None).await?;
        tokio::time::timeout(TEST_LIMIT, client.test()).await.map_err(|_| {
            let advice = "Check the base URL. If the server is still loading the model, test again later.";
            Error::new(ErrorCode::Timeout, format!("{} gave no answer in 30 s. {advice}", choice.account))
        })?
    }

    pub async fn models(&self, account: &str) -> Result<Vec<ModelInfo>> {
        let (account, key) = self.resolve(&self.0.settings.read()?, account).await?;
        belay_llm::list_models(&account, key.map(|(key, _)| key), &self.model_memory()).await
    }

    /// Tests one of the account's models that is cheap and can chat, and gives its id.
    pub async fn test_account(&self, account: &str) -> Result<String> {
        let models = self.models(account).await?;
        let model = belay_llm::model_to_test(&models).ok_or_else(|| {
            Error::new(ErrorCode::NoModel, format!("{account} lists no model. Choose one for it, then test again."))
        })?;
        let tested = self.test_model(&ModelChoice::new(account, &model.id)).await;
        tested.map_err(|error| Error::new(error.code, format!("{}: {}", model.id, error.message)))?;
        Ok(model.id.clone())
    }

    /// Downloads the models' sizes and prices from models.dev, and gives the number of models.
    pub async fn refresh_catalogue(&self) -> Result<usize> {
        let url = variable("BELAY_CATALOGUE_URL").unwrap_or(CATALOGUE_URL.into());
        self.model_memory().refresh_catalogue(&url).await
    }

    /// For this model, in every chat that has no effort of its own. None leaves it to the model.
    pub fn set_effort(&self, choice: &ModelChoice, effort: Option<&str>) -> Result<()> {
        self.check_own_model(Some(choice), effort)?;
        let settings = self.0.settings.read()?;
        let unsaved = (!settings.providers.contains_key(&choice.account)).then_some(find(&settings, &choice.account)?);
        self.edit_settings(|edit| {
            if let Some(account) = &unsaved {
                edit.set(&["providers", &choice.account], account);
            }
            edit.set(&["providers", &choice.account, "efforts", choice.model.trim()], effort);
        })
    }

    /// Ollama and LM Studio, where they answer on their usual loopback ports.
    pub async fn local_servers(&self) -> Vec<Provider> {
        belay_llm::find_local_servers().await
    }

    /// Takes effect with the next turn of each chat that has no model of its own.
    pub fn select_model(&self, choice: &ModelChoice) -> Result<()> {
        self.check_model(choice)?;
        self.edit_settings(|edit| edit.set(&["model"], ModelChoice::new(&choice.account, choice.model.trim())))?;
        *self.0.chosen_at_start.lock() = None;
        Ok(())
    }

    pub(crate) fn check_model(&self, choice: &ModelChoice) -> Result<()> {
        if choice.model.trim().is_empty() {
            return Err(Error::new(ErrorCode::InvalidArguments, "The model has no id. Pick or type one."));
        }
        if self.0.loan.lock().accounts.contains_key(&choice.account) {
            return Ok(());
        }
        find(&self.0.settings.read()?, &choice.account).map(drop)
    }

    pub(crate) fn model(&self, settings: &Settings) -> Result<ModelChoice> {
        let lent = self.0.loan.lock().model.clone();
        let choice = lent.or_else(|| self.0.chosen_at_start.lock().clone()).or_else(|| settings.model.clone());
        choice.filter(|choice| !choice.model.is_empty()).ok_or_else(|| {
            let message = "No model is chosen. Choose one in Settings.";
            Error::new(ErrorCode::NoModel, message)
        })
    }

    /// `effort` replaces the model's.
    pub(crate) async fn client(
        &self,
        settings: &Settings,
        choice: &ModelChoice,
        effort: Option<String>,
    ) -> Result<Client> {
        let (mut account, key) = self.resolve(settings, &choice.account).await?;
        account.efforts.extend(effort.map(|effort| (choice.model.trim().into(), effort)));
        let client = Client::new(account, key.map(|(key, _)| key), choice.model.clone())?;
        let client = client.with_memory(self.model_memory());
        #[cfg(unix)]
        if let Some(socket) = self.0.loan.lock().accounts.get(&choice.account).and_then(|lent| lent.relay.as_ref()) {
            return client.through(socket);
        }
        Ok(client)
    }

    pub(crate) fn account_names(&self, settings: &Settings) -> Vec<String> {
        let mut names: Vec<_> = settings.providers.keys().cloned().collect();
        let from_environment = providers().filter(|provider| key_in_environment(*provider).is_some());
        let at_start = self.0.at_start.lock().provider.clone();
        for name in at_start.into_iter().chain(from_environment.map(|provider| provider.to_string())) {
            if !names.contains(&name) && name.parse::<Provider>().is_ok() {
                names.push(name);
            }
        }
        names
    }

    pub(crate) fn model_memory(&self) -> Memory {
        Memory::in_folder(self.0.home.join("models"))
    }

    async fn account_info(&self, settings: &Settings, name: String) -> Result<AccountInfo> {
        let (account, key) = self.resolve(settings, &name).await?;
        Ok(AccountInfo { name, account, key: key.map_or(KeySource::None, |(_, source)| source) })
    }

    pub(crate) async fn resolve(
        &self,
        settings: &Settings,
        name: &str,
    ) -> Result<(Account, Option<(String, KeySource)>)> {
        if let Some(lent) = self.0.loan.lock().accounts.get(name).cloned() {
            return Ok((lent.account, lent.key.map(|key| (key, KeySource::Session))));
        }
        let mut account = find(settings, name)?;
        let options = self.0.at_start.lock().clone();
        let mut key = None;
        if options.provider.as_deref() == Some(name) {
            account.base_url = options.base_url.clone().or(account.base_url);
            account.context_window = options.context_window.or(account.context_window);
            key = options.api_key.clone().map(|key| (key, KeySource::Environment));
        }
        if key.is_none() && settings.providers.contains_key(name) {
            key = self.0.keys.get(&key_label(name, &account)).await;
        }
        // A key that the user stored is for the address that they saw then.
        if account.base_url.is_none() && key.as_ref().is_none_or(|(_, source)| *source == KeySource::Environment) {
            account.base_url = url_in_environment(account.provider);
        }
        let key = key.or_else(|| Some((key_in_environment(account.provider)?, KeySource::Environment)));
        Ok((account, key))
    }
}

fn find(settings: &Settings, name: &str) -> Result<Account> {
    settings.providers.get(name).cloned().or_else(|| name.parse().ok().map(Account::new)).ok_or_else(|| {
        let known: Vec<_> = settings.providers.keys().cloned().chain(providers().map(|id| id.to_string())).collect();
        Error::new(ErrorCode::NoModel, format!("There is no provider `{name}`. Use one of: {}.", known.join(", ")))
    })
}

/// Names the provider too, so that an account which is changed to another does not hand it the old key.
fn key_label(name: &str, account: &Account) -> String {
    format!("{}/{name}", account.provider)
}
