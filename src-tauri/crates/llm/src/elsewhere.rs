//! Using an account from another machine than the one on which it was set up.

#[cfg(unix)]
use std::path::Path;

#[cfg(unix)]
use belay_base::{Error, Result};

use crate::account::address;
use crate::provider::{ANTHROPIC_TOKEN, variable};
use crate::{Account, Provider};

/// The host and port of the account's server, if only this machine can reach it.
pub fn own_server(account: &Account) -> Option<String> {
    let url = account.base().ok()??;
    let is_own = url.domain() == Some("localhost")
        || address(&url).is_some_and(|address| address.is_loopback() || address.is_unspecified());
    is_own.then_some(format!("{}:{}", url.host_str()?, url.port_or_known_default()?))
}

/// Only this machine's environment tells Anthropic's token from its key, so the header goes with it.
pub fn without_environment(mut account: Account, mut key: Option<String>) -> (Account, Option<String>) {
    let is_token = |key: &mut String| variable(ANTHROPIC_TOKEN).as_ref() == Some(key);
    if account.provider == Provider::Anthropic
        && let Some(token) = key.take_if(is_token)
    {
        account.headers.entry("authorization".into()).or_insert(format!("Bearer {token}"));
    }
    (account, key)
}

/// Whether the settings themselves may hold a secret.
pub fn holds_secret(account: &Account) -> bool {
    let url = account.base().ok().flatten();
    !account.headers.is_empty() || url.is_some_and(|url| url.query().is_some() || !url.username().is_empty())
}

/// Sends each request into `socket`, whatever its address.
#[cfg(unix)]
pub(crate) fn relay(account: &Account, socket: &Path) -> Result<reqwest::Client> {
    let builder = crate::http_client_builder().no_proxy().unix_socket(socket);
    let is_plain = account.base()?.is_some_and(|url| url.scheme() == "http");
    let builder = if is_plain { builder.tls_certs_only([]) } else { builder };
    builder.build().map_err(Error::internal)
}
