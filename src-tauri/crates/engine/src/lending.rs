//! What the engine of a window lends to an engine on another machine, which holds it in memory only.
//! For Belay's `remote` crate, and no part of the stable surface.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;

use belay_agent::policy::Permissions;
use belay_base::{ErrorCode, Result};
use belay_llm::Account;
use serde::{Deserialize, Serialize};

use crate::settings::Settings;
use crate::{Engine, ModelChoice};

/// Some accounts, and those of the user's settings that choose a model or hold it back.
/// Nothing in it runs a program or allows a change.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Loan {
    pub accounts: BTreeMap<String, LentAccount>,
    pub model: Option<ModelChoice>,
    pub fallback_model: Option<ModelChoice>,
    limits: Limits,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LentAccount {
    pub(crate) account: Account,
    pub(crate) key: Option<String>,
    /// Set by the borrower: a Unix socket that leads to [`Self::own_server`].
    #[serde(skip)]
    pub relay: Option<PathBuf>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Limits {
    permissions: Permissions,
    excluded_tools: Vec<String>,
    rehearse_commands: bool,
    max_steps: Option<NonZeroU32>,
    retries: Option<u32>,
    spending_limit_usd: Option<f64>,
}

impl LentAccount {
    pub fn has_secret(&self) -> bool {
        self.key.is_some() || belay_llm::holds_secret(&self.account)
    }

    /// The host and port of its server, if that is on the lender's machine.
    pub fn own_server(&self) -> Option<String> {
        belay_llm::own_server(&self.account)
    }
}

impl Loan {
    pub(crate) fn lay_over(&self, settings: &mut Settings) {
        let limits = self.limits.clone();
        settings.permissions.extend(limits.permissions);
        settings.tools.exclude.extend(limits.excluded_tools);
        settings.rehearse_commands |= limits.rehearse_commands;
        settings.max_steps = limits.max_steps.or(settings.max_steps);
        settings.retries = limits.retries.or(settings.retries);
        settings.spending_limit_usd = limits.spending_limit_usd.or(settings.spending_limit_usd);
        let fallback = self.fallback_model.clone().filter(|choice| self.accounts.contains_key(&choice.account));
        settings.fallback_model = fallback.or(settings.fallback_model.take());
    }
}

/// A loan that has no account yet.
pub fn start_loan(engine: &Engine) -> Result<Loan> {
    let settings = engine.0.settings.read()?;
    let model = engine.model(&settings).ok();
    let limits = Limits {
        permissions: Permissions { allow: Vec::new(), ..settings.permissions },
        excluded_tools: settings.tools.exclude,
        rehearse_commands: settings.rehearse_commands,
        max_steps: settings.max_steps,
        retries: settings.retries,
        spending_limit_usd: settings.spending_limit_usd,
    };
    Ok(Loan { accounts: BTreeMap::new(), model, fallback_model: settings.fallback_model, limits })
}

/// None if there is no such account.
pub async fn account_to_lend(engine: &Engine, name: &str) -> Result<Option<LentAccount>> {
    let (account, key) = match engine.resolve(&engine.0.settings.read()?, name).await {
        Err(error) if error.code == ErrorCode::NoModel => return Ok(None),
        found => found?,
    };
    let (account, key) = belay_llm::without_environment(account, key.map(|(key, _)| key));
    Ok(Some(LentAccount { account, key, relay: None }))
}

/// Replaces the earlier loan at once. Running turns get its rules soon after.
pub fn borrow(engine: &Engine, loan: Loan) {
    let limits = loan.limits.clone();
    let earlier = std::mem::replace(&mut *engine.0.loan.lock(), loan);
    if earlier.limits != limits {
        let engine = engine.clone();
        tokio::task::spawn_blocking(move || engine.apply_settings());
    }
}

/// Drafts stay on the window's machine, so they do not go with a host's chat or folder by themselves.
/// Without `to` they are erased.
pub fn move_drafts(engine: &Engine, owner: &str, to: Option<&str>) -> Result<()> {
    match to {
        Some(to) => engine.move_drafts(&owner.into(), &to.into()),
        None => engine.erase_drafts(&owner.into()),
    }
}

/// The setting `hostCommands`.
pub fn host_commands(engine: &Engine) -> Result<BTreeMap<String, Vec<String>>> {
    Ok(engine.0.settings.read()?.host_commands)
}

/// In the home, for all that concerns other machines. It may not exist yet.
pub fn folder(engine: &Engine) -> PathBuf {
    engine.0.home.join("remote")
}
