//! OAuth tokens for Vertex, from a service account or gcloud's default credentials. No metadata service is ever asked.

use std::path::PathBuf;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use belay_base::{Error, ErrorCode, Result, now_ms};
use reqwest::header::HeaderMap;
use reqwest::{Method, Request};
use rustls::SignatureScheme;
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::{set, variable};
use crate::account::{invalid, parse_url};
use crate::failure::Failure;
use crate::json::Lenient;
use crate::{Account, http};

const SCOPE: &str = "https://www.googleapis.com/auth/cloud-platform";
const TOKEN_URL: &str = "https://oauth2.googleapis.com/token";
const RENEW_EARLY_SECONDS: u64 = 120;
const ADVICE: &str =
    "Set `credentialsFile` to a service account's key, or run `gcloud auth application-default login`.";

/// The token's headers, and when to renew them. That is wall-clock time, which goes on while a laptop sleeps.
#[derive(Default)]
pub(super) struct CachedToken(Mutex<(HeaderMap, u64)>);

impl CachedToken {
    pub async fn authorize(&self, account: &Account, headers: &mut HeaderMap) -> Result<(), Failure> {
        let mut session = self.0.lock().await;
        if now_ms() >= session.1 {
            let credentials = credentials(account).await?;
            let token = exchange(&credentials).await?;
            set(&mut session.0, "authorization", &format!("Bearer {}", token["access_token"].text()))?;
            if let Some(project) = credentials["quota_project_id"].as_str() {
                set(&mut session.0, "x-goog-user-project", project)?;
            }
            session.1 = now_ms() + token["expires_in"].count().saturating_sub(RENEW_EARLY_SECONDS) * 1000;
        }
        headers.extend(session.0.clone());
        Ok(())
    }
}

pub(super) fn host(location: &str) -> String {
    match location {
        "global" => "https://aiplatform.googleapis.com".into(),
        "us" | "eu" => format!("https://aiplatform.{location}.rep.googleapis.com"),
        _ => format!("https://{location}-aiplatform.googleapis.com"),
    }
}

pub(super) async fn project(account: &Account, uses_credentials: bool) -> Result<String> {
    let mut project = account.project.clone().or_else(|| variable("GOOGLE_CLOUD_PROJECT"));
    if project.is_none() && uses_credentials {
        let credentials = credentials(account).await?;
        project = credentials["project_id"].as_str().or(credentials["quota_project_id"].as_str()).map(Into::into);
    }
    project.ok_or_else(|| invalid("Vertex has no project. Set one in Settings, or set GOOGLE_CLOUD_PROJECT."))
}

async fn credentials(account: &Account) -> Result<Value> {
    let named = account.credentials_file.clone().or_else(|| variable("GOOGLE_APPLICATION_CREDENTIALS"));
    let path = named.map_or_else(default_file, PathBuf::from);
    let unreadable = |cause: String| unusable(&format!("{} can't be read: {cause}", path.display()));
    let text = tokio::fs::read(&path).await.map_err(|error| unreadable(error.to_string()))?;
    serde_json::from_slice(&text).map_err(|error| unreadable(error.to_string()))
}

fn default_file() -> PathBuf {
    let settings = if cfg!(windows) { variable("APPDATA") } else { variable("HOME").map(|home| home + "/.config") };
    // With no home, the path must not fall into the current folder, which may be a workspace.
    let folder = variable("CLOUDSDK_CONFIG").unwrap_or(settings.unwrap_or_default() + "/gcloud");
    PathBuf::from(folder).join("application_default_credentials.json")
}

async fn exchange(credentials: &Value) -> Result<Value, Failure> {
    let url = parse_url(credentials["token_uri"].as_str().unwrap_or(TOKEN_URL))?;
    let mut form = url.clone();
    match credentials["type"].text() {
        "service_account" => {
            let jwt = jwt(credentials, url.as_str()).ok_or_else(|| unusable("their private key is damaged"))?;
            let fields = [("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"), ("assertion", &jwt)];
            form.query_pairs_mut().clear().extend_pairs(fields);
        }
        "authorized_user" => {
            let fields = ["client_id", "client_secret", "refresh_token"].map(|name| (name, credentials[name].text()));
            form.query_pairs_mut().clear().append_pair("grant_type", "refresh_token").extend_pairs(fields);
        }
        other => return Err(unusable(&format!("their type `{other}` is not supported")).into()),
    }
    let mut request = Request::new(Method::POST, url);
    set(request.headers_mut(), "content-type", "application/x-www-form-urlencoded")?;
    *request.body_mut() = Some(form.query().unwrap_or_default().to_owned().into());
    http::json(request, None).await.map_err(|failure| {
        let is_refusal = !failure.is_passing && failure.error.code != ErrorCode::Network;
        if is_refusal { unusable("Google refused them, so they may have expired").into() } else { failure }
    })
}

fn jwt(credentials: &Value, audience: &str) -> Option<String> {
    let now = now_ms() / 1000;
    let header = json!({ "alg": "RS256", "typ": "JWT" });
    let claims =
        json!({ "iss": credentials["client_email"], "scope": SCOPE, "aud": audience, "iat": now, "exp": now + 3600 });
    let content = [header, claims].map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    let key = PrivateKeyDer::from_pem_slice(credentials["private_key"].text().as_bytes()).ok()?;
    let signer = rustls::crypto::ring::sign::any_supported_type(&key)
        .ok()?
        .choose_scheme(&[SignatureScheme::RSA_PKCS1_SHA256])?;
    Some(format!("{content}.{}", URL_SAFE_NO_PAD.encode(signer.sign(content.as_bytes()).ok()?)))
}

fn unusable(cause: &str) -> Error {
    Error::new(ErrorCode::BadKey, format!("The Google credentials can't be used: {cause}. {ADVICE}"))
}
