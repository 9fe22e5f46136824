//! The chosen model, each provider, and the keyring. No model is asked anything, so a check costs nothing.

use std::collections::BTreeSet;
use std::time::Duration;

use belay_base::{Diagnosis, Error, ErrorCode};
use belay_llm::{Account, Client, Provider};
use futures_util::future::join_all;
use tokio::time::timeout;
use url::Url;

use super::{Finding, Outcome, failed};
use crate::settings::Settings;
use crate::{Engine, KeySource, keys};

const LIMIT_SECONDS: u64 = 5;
const LIMIT: Duration = Duration::from_secs(LIMIT_SECONDS);
/// A shorter key or header is a placeholder, and may well be a word of the message.
const MIN_SECRET_BYTES: usize = 8;

pub(super) async fn check(engine: &Engine) -> Vec<Finding> {
    // The window that lends a model keeps the keys, so they are checked on its machine.
    if engine.0.loan.lock().model.is_some() {
        return Vec::new();
    }
    let (mut findings, keyring) = tokio::join!(accounts(engine), keyring());
    findings.push(Finding::new("keyring", keyring));
    findings
}

async fn accounts(engine: &Engine) -> Vec<Finding> {
    // A mistake in the settings has its own finding.
    let Ok(settings) = engine.0.settings.read() else { return Vec::new() };
    let chosen = engine.model(&settings).ok();
    let chosen_account = chosen.as_ref().map(|choice| choice.account.clone());
    let model = chosen.map(|choice| Diagnosis::ModelChosen { model: choice.model, account: choice.account });
    let mut findings = vec![Finding::new("model", model.ok_or(Diagnosis::NoModelChosen))];

    let mut names = BTreeSet::from_iter(engine.account_names(&settings));
    names.extend(chosen_account.clone());
    names.extend(settings.fallback_model.as_ref().map(|choice| choice.account.clone()));
    let outcomes = join_all(names.iter().map(|name| account(engine, &settings, name))).await;
    for (name, outcome) in names.into_iter().zip(outcomes) {
        let may_work = matches!(outcome, Err(Diagnosis::ProviderListsNothing { .. }));
        let is_chosen = chosen_account.as_ref() == Some(&name);
        findings.push(Finding::new("provider", outcome).named(name).serious_if(is_chosen && !may_work));
    }
    findings
}

async fn account(engine: &Engine, settings: &Settings, name: &str) -> Outcome {
    let resolved = timeout(LIMIT, engine.resolve(settings, name)).await;
    let resolved = resolved.map_err(|_| Diagnosis::KeyringSilent { seconds: LIMIT_SECONDS })?;
    let (account, key) = resolved.map_err(failed)?;
    let (key, source) = key.unzip();
    let cause = |error: Error| without_secrets(error.message, &account, key.as_deref());
    Client::new(account.clone(), key.clone(), "unchecked".into())
        .map_err(|error| Diagnosis::CheckFailed { cause: cause(error) })?;

    let Some(address) = own_address(&account) else {
        return Ok(match source {
            Some(KeySource::Keyring) => Diagnosis::ProviderKeyInKeyring,
            Some(KeySource::Environment) => Diagnosis::ProviderKeyInEnvironment,
            Some(KeySource::Session) => Diagnosis::ProviderKeyInMemory,
            Some(KeySource::None) | None => Diagnosis::ProviderNotTried,
        });
    };
    let listed = timeout(LIMIT, belay_llm::list_models(&account, key.clone(), &engine.model_memory())).await;
    match listed {
        Ok(Ok(_)) => Ok(Diagnosis::ProviderAnswers { address }),
        Ok(Err(error)) if matches!(error.code, ErrorCode::Network | ErrorCode::BadKey) => {
            Err(Diagnosis::CheckFailed { cause: cause(error) })
        }
        Ok(Err(error)) => Err(Diagnosis::ProviderListsNothing { address, cause: cause(error) }),
        Err(_) => Err(Diagnosis::ProviderSilent { address, seconds: LIMIT_SECONDS }),
    }
}

/// The server that the user set or runs, without the parts of its URL that may be secret.
fn own_address(account: &Account) -> Option<String> {
    let url = match account.provider {
        // Signing in to these may run programs, and reach other hosts.
        Provider::Bedrock | Provider::Vertex => None,
        Provider::Ollama | Provider::LmStudio => account.base_url.clone().or(account.provider.info().default_base_url),
        _ => account.base_url.clone(),
    };
    Some(Url::parse(url?.trim()).ok()?.origin().ascii_serialization())
}

/// A server may quote what it was sent, and people paste the findings into bug reports.
fn without_secrets(mut message: String, account: &Account, key: Option<&str>) -> String {
    let in_headers = account.headers.values().flat_map(|value| value.split_whitespace());
    for secret in key.into_iter().chain(in_headers).filter(|secret| secret.len() >= MIN_SECRET_BYTES) {
        message = message.replace(secret, "[key]");
    }
    message
}

async fn keyring() -> Outcome {
    match timeout(LIMIT, keys::keyring_problem()).await {
        Ok(None) => Ok(Diagnosis::KeyringWorks),
        Ok(Some(cause)) => Err(Diagnosis::KeyringMissing { cause }),
        Err(_) => Err(Diagnosis::KeyringSilent { seconds: LIMIT_SECONDS }),
    }
}
