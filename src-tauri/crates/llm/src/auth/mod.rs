//! Where an account's server is, and the credentials that go with each request.

mod aws;
mod google;

use std::sync::OnceLock;

use belay_base::{Error, ErrorCode, Result};
use bytes::Bytes;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, Request, Url};
use serde_json::Value;

use crate::account::{check_region, invalid, parse_url};
use crate::failure::Failure;
use crate::provider::{ANTHROPIC_TOKEN, variable};
use crate::{Account, Provider, http};

const ANTHROPIC_VERSION: &str = "2023-06-01";
const GOOGLE_KEY: &str = "x-goog-api-key";
/// These tell an API key from an access token.
const GOOGLE_KEY_STARTS: [&str; 2] = ["AIza", "AQ."];

pub(crate) struct Server {
    pub account: Account,
    key: Option<String>,
    /// The key's header and the user's own.
    headers: HeaderMap,
    google: google::CachedToken,
    /// For a server on the machine that lent the account.
    pub relay: OnceLock<reqwest::Client>,
}

impl Server {
    /// Checks the settings. It reads no file and sends nothing.
    pub fn new(account: Account, key: Option<String>) -> Result<Self> {
        account.check()?;
        account.base()?;
        let key = key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        let facts = account.provider.facts();
        // A gateway at another address may need no key, or take it in a header of its own.
        if key.is_none() && account.provider.needs_key() && account.is_official() && account.headers.is_empty() {
            let variable = facts.key_variables.first().unwrap_or(&"BELAY_API_KEY");
            let message = format!("{} has no key. Add one, or set {variable}.", facts.name);
            return Err(Error::new(ErrorCode::BadKey, message));
        }
        let headers = headers(&account, key.as_deref())?;
        Ok(Self { account, key, headers, google: google::CachedToken::default(), relay: OnceLock::new() })
    }

    /// For Vertex, the address of the project and location under API `version`; for Bedrock, that of `service`.
    pub async fn base(&self, cloud: Cloud<'_>) -> Result<Url> {
        let given = self.account.base()?;
        match (self.account.provider, given) {
            (Provider::Vertex, given) => {
                let location = self.account.region.clone().or_else(|| variable("GOOGLE_CLOUD_LOCATION"));
                let location = location.as_deref().unwrap_or("global");
                check_region(location)?;
                let base = given.map_or_else(|| parse_url(&google::host(location)), Ok)?;
                let project = match google::project(&self.account, self.key.is_none()).await {
                    // An API key belongs to a project.
                    Err(_) if self.headers.contains_key(GOOGLE_KEY) => {
                        return Ok(http::join(&http::root(&base), &[cloud.version]));
                    }
                    project => project?,
                };
                Ok(http::join(&http::root(&base), &[cloud.version, "projects", &project, "locations", location]))
            }
            (_, Some(base)) => Ok(base),
            (_, None) => {
                let region = aws::region(&self.account).await?;
                let domain = if region.starts_with("cn-") { "amazonaws.com.cn" } else { "amazonaws.com" };
                parse_url(&format!("https://{}.{region}.{domain}", cloud.service))
            }
        }
    }

    /// A POST of the JSON in `body`, or a GET without one.
    pub async fn request(&self, url: Url, body: Option<Bytes>) -> Result<Request, Failure> {
        let mut request = Request::new(if body.is_some() { Method::POST } else { Method::GET }, url);
        *request.headers_mut() = self.headers.clone();
        if let Some(body) = body {
            request.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
            *request.body_mut() = Some(body.into());
        }
        let has_token = self.headers.contains_key(AUTHORIZATION) || self.headers.contains_key(GOOGLE_KEY);
        match self.account.provider {
            Provider::Bedrock if !has_token => aws::sign(&self.account, &mut request).await?,
            Provider::Vertex if !has_token => self.google.authorize(&self.account, request.headers_mut()).await?,
            _ => {}
        }
        Ok(request)
    }

    pub async fn fetch(&self, url: Url, body: Option<&Value>) -> Result<Value> {
        let body = body.map(|body| body.to_string().into());
        let answer = async { http::json(self.request(url, body).await?, self.relay.get()).await };
        answer.await.map_err(|failure| self.redact(failure.error))
    }

    /// Some servers quote the key that they refuse, and errors are stored with the chat.
    pub fn redact(&self, mut error: Error) -> Error {
        // A short one is a placeholder, and may well be a word of the message.
        if let Some(key) = self.key.as_ref().filter(|key| key.len() >= 12) {
            error.message = error.message.replace(key, "[key]");
        }
        error
    }
}

/// The parts of an address that differ from request to request on the two clouds.
#[derive(Clone, Copy)]
pub(crate) struct Cloud<'a> {
    pub service: &'a str,
    pub version: &'a str,
}

impl Cloud<'_> {
    pub const RUNTIME: Self = Self { service: "bedrock-runtime", version: "v1" };
}

fn headers(account: &Account, key: Option<&str>) -> Result<HeaderMap> {
    let mut headers = HeaderMap::new();
    if let Some(key) = key {
        let (name, value) = match account.provider {
            Provider::Anthropic if variable(ANTHROPIC_TOKEN).as_deref() != Some(key) => ("x-api-key", key.into()),
            Provider::Gemini => (GOOGLE_KEY, key.into()),
            Provider::Vertex if GOOGLE_KEY_STARTS.iter().any(|start| key.starts_with(start)) => {
                (GOOGLE_KEY, key.into())
            }
            _ => ("authorization", format!("Bearer {key}")),
        };
        if !key.is_ascii() || set(&mut headers, name, &value).is_err() {
            let message = "The key holds a line break or another character that no key has. Paste it again.";
            return Err(Error::new(ErrorCode::BadKey, message));
        }
    }
    if account.provider == Provider::Anthropic {
        set(&mut headers, "anthropic-version", account.api_version.as_deref().unwrap_or(ANTHROPIC_VERSION))?;
    }
    for (name, value) in &account.headers {
        set(&mut headers, name, value)?;
    }
    Ok(headers)
}

fn set(headers: &mut HeaderMap, name: &str, value: &str) -> Result<()> {
    let (Ok(header), Ok(mut value)) = (HeaderName::try_from(name), HeaderValue::from_str(value)) else {
        return Err(invalid(format!("The header `{name}` holds a character that HTTP does not allow. Remove it.")));
    };
    value.set_sensitive(true);
    headers.try_insert(header, value).map(drop).map_err(|_| invalid("There are too many headers. Remove some."))
}
