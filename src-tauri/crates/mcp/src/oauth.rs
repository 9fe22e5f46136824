//! Signing in to an HTTP server, and keeping the tokens.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use belay_base::{Error, ErrorCode, Result};
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, CredentialRefreshGuard, CredentialStore, OAuthClientConfig, StoredCredentials,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::timeout;
use url::Url;

use crate::config::Client;
use crate::connect::{Trouble, cause, client, web_url};
use crate::redirect::Redirect;
use crate::{Host, ServerConfig};

const BEGIN_LIMIT: Duration = Duration::from_secs(60);
const SIGN_IN_LIMIT: Duration = Duration::from_secs(600);

/// Workspaces share tokens, and a refresh token may be good for one use.
static REFRESHING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

/// Where secrets are kept, by label.
pub trait Vault: Send + Sync {
    fn get<'a>(&'a self, label: &'a str) -> Pending<'a, Option<String>>;
    /// None removes it.
    fn set<'a>(&'a self, label: &'a str, secret: Option<String>) -> Pending<'a, ()>;
    /// Makes the next `get` look at the store itself.
    fn forget_copy(&self, label: &str);
}

pub type Pending<'a, T> = futures_util::future::BoxFuture<'a, T>;

/// The user's standing with one server.
#[derive(Clone)]
pub(crate) struct Account {
    label: String,
    url: Url,
    client: Client,
    vault: Arc<dyn Vault>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Saved {
    credentials: StoredCredentials,
    /// Some servers hand one out on registration, and want it for each refresh.
    client_secret: Option<String>,
}

/// A sign-in that waits for the browser. Dropping it closes its port.
pub(crate) struct SignIn {
    pub page: String,
    state: String,
    challenge: Option<String>,
    redirect: Redirect,
    manager: AuthorizationManager,
}

impl Account {
    /// None for a process, and for a server whose entry holds its key. `config` has its variables expanded.
    pub fn of(name: &str, config: &ServerConfig, host: &Host) -> Option<Self> {
        let (label, url) = (Self::label(name, config)?, web_url(config.address()?)?);
        Some(Self { label, url, client: config.oauth.clone(), vault: host.vault.clone() })
    }

    /// It holds the address, so that an entry of the same name elsewhere never gets these tokens.
    pub fn label(name: &str, config: &ServerConfig) -> Option<String> {
        let url = web_url(config.address()?).filter(|_| !config.has_authorization())?;
        Some(format!("mcp {name} {}{}", url.origin().ascii_serialization(), url.path()))
    }

    /// None unless the user has signed in.
    pub async fn resume(mut self) -> Result<Option<AuthorizationManager>, String> {
        let Some(Saved { credentials, client_secret }) = self.saved().await else { return Ok(None) };
        self.client.client_secret = self.client.client_secret.or(client_secret);
        let resuming = async {
            let mut manager = self.manager().await?;
            manager.set_credential_store(self.clone());
            if !manager.initialize_from_store().await? {
                return Ok(None);
            }
            manager.configure_client(self.known_client(credentials.client_id, self.url.as_str()))?;
            Ok(Some(manager))
        };
        resuming.await.map_err(|error: AuthError| format!("{}. Check the network, then restart it.", cause(&error)))
    }

    pub async fn begin(self, challenge: Option<String>) -> Result<SignIn> {
        let failed = |cause: String| {
            let advice = "Check that the server has OAuth. If it needs a registered client, give `oauth.clientId`.";
            Error::new(ErrorCode::Network, format!("The sign-in could not begin: {cause}. {advice}"))
        };
        let redirect = Redirect::open(self.client.callback_port).await?;
        let preparing = timeout(BEGIN_LIMIT, self.prepare(challenge.as_deref(), &redirect.uri)).await;
        let (manager, page) =
            preparing.map_err(|_| failed("no answer came in 60 s".into()))?.map_err(|error| failed(cause(&error)))?;
        // The host opens this, and the server chose it.
        let url = web_url(&page).ok_or_else(|| failed("its page is not a web address".into()))?;
        let state = url.query_pairs().filter(|(key, _)| key == "state").last().unwrap_or_default().1.into();
        Ok(SignIn { page, state, challenge, redirect, manager })
    }

    pub async fn forget(&self) {
        let _no_refresh = REFRESHING.lock().await;
        self.vault.set(&self.label, None).await;
    }

    async fn prepare(
        mut self,
        challenge: Option<&str>,
        redirect: &str,
    ) -> Result<(AuthorizationManager, String), AuthError> {
        let mut manager = self.manager().await?;
        manager.set_metadata(manager.resolve_metadata_from_challenge(challenge).await?.metadata);
        let scopes = Some(self.client.scopes.clone()).filter(|scopes| !scopes.is_empty());
        let scopes = scopes.unwrap_or_else(|| manager.select_scopes(None, &[]));
        let scopes: Vec<_> = scopes.iter().map(String::as_str).collect();
        match self.client.client_id.clone() {
            Some(id) => manager.configure_client(self.known_client(id, redirect))?,
            None => {
                self.client.client_secret = manager.register_client("Belay", redirect, &scopes).await?.client_secret
            }
        }
        manager.set_credential_store(self);
        let page = manager.get_authorization_url(&scopes).await?;
        Ok((manager, page))
    }

    async fn manager(&self) -> Result<AuthorizationManager, AuthError> {
        // rmcp builds clients of its own, which need TLS to have been set up.
        client(&self.url).map_err(AuthError::InternalError)?;
        AuthorizationManager::new_allowing_private_addresses(self.url.clone()).await
    }

    fn known_client(&self, id: String, redirect: &str) -> OAuthClientConfig {
        let mut config = OAuthClientConfig::new(id, redirect);
        config.client_secret = self.client.client_secret.clone();
        config
    }

    async fn saved(&self) -> Option<Saved> {
        serde_json::from_str(&self.vault.get(&self.label).await?).ok()
    }
}

#[async_trait]
impl CredentialStore for Account {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        Ok(self.saved().await.map(|saved| saved.credentials))
    }

    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        let saved = Saved { credentials, client_secret: self.client.client_secret.clone() };
        self.vault.set(&self.label, Some(json!(saved).to_string())).await;
        Ok(())
    }

    async fn clear(&self) -> Result<(), AuthError> {
        self.vault.set(&self.label, None).await;
        Ok(())
    }

    async fn acquire_refresh_guard(&self) -> Result<Option<CredentialRefreshGuard>, AuthError> {
        let guard = CredentialRefreshGuard::new(REFRESHING.lock().await);
        // Another Belay process may have spent the refresh token, and saved the next.
        self.vault.forget_copy(&self.label);
        Ok(Some(guard))
    }
}

impl SignIn {
    /// Waits for the browser to come back, and saves the tokens.
    pub async fn finish(self) -> Result<(), Trouble> {
        let Self { state, challenge, redirect, manager, .. } = self;
        let finishing = async {
            let visit = redirect.visit(&state).await.map_err(|error| cause(&error))?;
            let outcome = match visit.value("code") {
                Some(code) => {
                    let issuer = visit.value("iss");
                    let exchange = manager.exchange_code_for_token_with_issuer(&code, &state, issuer.as_deref());
                    exchange.await.map(drop).map_err(|error| cause(&error))
                }
                None => Err(format!("the answer was {:?}", visit.value("error").unwrap_or_default())),
            };
            let page = if outcome.is_ok() {
                "Belay is signed in. You can close this page."
            } else {
                "The sign-in failed. Belay shows why."
            };
            visit.answer("200 OK", page).await;
            outcome
        };
        let outcome = timeout(SIGN_IN_LIMIT, finishing).await;
        let outcome = outcome.unwrap_or_else(|_| Err("the browser did not come back in 10 minutes".into()));
        outcome.map_err(|cause| Trouble::NeedsSignIn { challenge, failure: Some(cause) })
    }
}
