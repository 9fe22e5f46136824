//! Which accounts a host gets. Only what the user chose in this window counts, never what the host says.

use std::collections::BTreeMap;

use belay_base::{ErrorCode, Result};
use belay_engine::lending::{Loan, account_to_lend, start_loan};
use belay_protocol::{HostAsks, Reply};
use serde_json::Value;

use super::board::Status;
use super::context::Context;
use super::memory::Consent;
use super::session::Session;
use crate::message::FromWindow;

/// What a host says of an account that it has no key, name or address for.
const NO_ACCOUNT: [ErrorCode; 3] = [ErrorCode::BadKey, ErrorCode::NoModel, ErrorCode::InvalidSettings];

pub(super) struct Loans<'a> {
    pub context: &'a Context,
    pub host: &'a str,
    pub status: &'a Status,
}

impl Loans<'_> {
    /// Asks for each account with a secret that a request with these arguments may use, unless that is settled.
    pub async fn settle(&self, arguments: &Value) -> Result<()> {
        let Loan { model, fallback_model, .. } = start_loan(&self.context.engine)?;
        let choices = arguments["models"].as_array().into_iter().flatten().chain([&arguments["model"]]);
        let mut names: Vec<_> = choices.filter_map(|choice| choice["account"].as_str()).map(String::from).collect();
        let standing = model.filter(|_| names.is_empty());
        names.extend(standing.into_iter().chain(fallback_model).map(|choice| choice.account));
        for name in names {
            let earlier = self.consents().remove(&name);
            if earlier == Some(Consent::Lent) {
                continue;
            }
            let Some(account) = account_to_lend(&self.context.engine, &name).await? else { continue };
            let consent = if !account.has_secret() {
                Consent::Used
            } else if earlier == Some(Consent::Declined) {
                continue;
            } else if self.status.ask(HostAsks::Lend { account: name.clone() }).await.is_some() {
                Consent::Lent
            } else {
                Consent::Declined
            };
            self.change(|consents| _ = consents.insert(name, consent))?;
        }
        Ok(())
    }

    /// Replaces what the host holds with what it may have now.
    pub async fn send(&self, session: &Session) -> Result<()> {
        let mut loan = start_loan(&self.context.engine)?;
        for (name, consent) in self.consents().into_iter().filter(|(_, consent)| *consent != Consent::Declined) {
            let account = account_to_lend(&self.context.engine, &name).await?;
            let account = account.filter(|account| consent == Consent::Lent || !account.has_secret());
            loan.accounts.extend(account.map(|account| (name, account)));
        }
        *session.open_servers.lock() = loan.accounts.values().filter_map(|account| account.own_server()).collect();
        session.link.send(FromWindow::Loan(loan.into()));
        Ok(())
    }

    /// A no is taken to mean that the host has a key of its own. Once that proves wrong, the user is asked again.
    pub fn reconsider(&self, reply: Reply) -> Reply {
        let has_declined = self.consents().values().any(|consent| *consent == Consent::Declined);
        match reply {
            Err(mut error) if has_declined && NO_ACCOUNT.contains(&error.code) => {
                self.change(|consents| consents.retain(|_, consent| *consent != Consent::Declined))?;
                error.message = format!(
                    "You did not lend your key to {}, and it could not go on without. Send again to lend it. It said: {}",
                    self.host, error.message
                );
                Err(error)
            }
            reply => reply,
        }
    }

    fn consents(&self) -> BTreeMap<String, Consent> {
        self.context.memory.get().consents.remove(self.host).unwrap_or_default()
    }

    fn change(&self, change: impl FnOnce(&mut BTreeMap<String, Consent>)) -> Result<()> {
        let saved = self.context.memory.change(|kept| change(kept.consents.entry(self.host.into()).or_default()));
        self.status.change(|status| status.lent = self.context.memory.get().lent_to(self.host));
        saved
    }
}
