//! The settings of one named provider.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::time::Duration;

use belay_base::{Error, ErrorCode, Result};
use reqwest::Url;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::Provider;

pub const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];
/// A hosted model may think for minutes without a word.
const HOSTED_SILENCE_SECONDS: u32 = 300;
/// A local one is first loaded, and may read the prompt on a CPU.
const LOCAL_SILENCE_SECONDS: u32 = 900;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields)]
#[non_exhaustive]
pub struct Account {
    pub provider: Provider,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_url: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[ts(as = "Option<BTreeMap<String, String>>", optional)]
    pub headers: BTreeMap<String, String>,
    /// Merged into each request's body. A null removes a field.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extra_body: Option<Map<String, Value>>,
    /// By a model's id: `none`, `minimal`, `low`, `medium`, `high`, `xhigh` or `max`. Each model takes a subset.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[ts(as = "Option<BTreeMap<String, String>>", optional)]
    pub efforts: BTreeMap<String, String>,
    /// For the models that `efforts` does not name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning_effort: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_output_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_window: Option<u64>,
    /// For a model without native tool calls: describe the tools in the prompt, and read calls from its text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub tools_in_prompt: bool,
    /// How long the server may stay silent before the attempt fails.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idle_timeout_seconds: Option<u32>,
    /// Bedrock's region, or Vertex's location.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub region: Option<String>,
    /// Vertex's Google Cloud project.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// Bedrock's AWS profile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
    /// Google's JSON credentials for Vertex, or an AWS credentials file for Bedrock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub credentials_file: Option<String>,
    /// The version of Anthropic's API, on Vertex too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_version: Option<String>,
}

impl Account {
    pub fn new(provider: Provider) -> Self {
        Self {
            provider,
            base_url: None,
            headers: BTreeMap::new(),
            extra_body: None,
            efforts: BTreeMap::new(),
            reasoning_effort: None,
            temperature: None,
            max_output_tokens: None,
            context_window: None,
            tools_in_prompt: false,
            idle_timeout_seconds: None,
            region: None,
            project: None,
            profile: None,
            credentials_file: None,
            api_version: None,
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let mut efforts = self.reasoning_effort.iter().chain(self.efforts.values());
        if let Some(effort) = efforts.find(|effort| !EFFORTS.contains(&effort.as_str())) {
            return Err(invalid(format!("`{effort}` is no `reasoningEffort`. Use one of: {}.", EFFORTS.join(", "))));
        }
        if self.temperature.is_some_and(|temperature| !(0.0..=2.0).contains(&temperature)) {
            return Err(invalid("`temperature` is out of range. Use 0 to 2, or leave it unset."));
        }
        let sizes = [
            ("maxOutputTokens", self.max_output_tokens),
            ("contextWindow", self.context_window),
            ("idleTimeoutSeconds", self.idle_timeout_seconds.map(u64::from)),
        ];
        let is_absurd = |size: u64| !(1..=100_000_000).contains(&size);
        if let Some((name, _)) = sizes.iter().find(|(_, size)| size.is_some_and(is_absurd)) {
            return Err(invalid(format!("`{name}` is out of range. Use 1 to 100,000,000, or leave it unset.")));
        }
        self.region.as_deref().map_or(Ok(()), check_region)
    }

    /// None where the region decides.
    pub(crate) fn base(&self) -> Result<Option<Url>> {
        match self.base_url.as_deref().or(self.provider.facts().base_url) {
            Some(text) if self.provider == Provider::Azure => Ok(Some(azure_base(parse_url(text)?))),
            Some(text) => Ok(Some(without_endpoint(parse_url(text)?))),
            None if self.provider == Provider::Azure => {
                Err(invalid("Azure OpenAI has no base URL. Set your resource's, https://NAME.openai.azure.com."))
            }
            None if matches!(self.provider, Provider::Bedrock | Provider::Vertex) => Ok(None),
            None => Err(invalid("This provider has no base URL. Set one, such as http://127.0.0.1:8080/v1.")),
        }
    }

    /// Whether this is the provider's own address, and no gateway.
    pub(crate) fn is_official(&self) -> bool {
        let host = |text: &str| Some(parse_url(text).ok()?.host_str()?.to_owned());
        self.base_url.as_deref().is_none_or(|given| host(given) == self.provider.facts().base_url.and_then(host))
    }

    /// Whether the server is on this machine or its own network.
    pub(crate) fn is_local(&self) -> bool {
        let is_near = |url: Url| match address(&url) {
            Some(IpAddr::V4(ip)) => ip.is_loopback() || ip.is_private(),
            Some(IpAddr::V6(ip)) => ip.is_loopback() || ip.is_unique_local(),
            None => url.domain().is_some_and(|name| !name.contains('.') || name.ends_with(".local")),
        };
        matches!(self.provider, Provider::Ollama | Provider::LmStudio)
            || self.base().ok().flatten().is_some_and(is_near)
    }

    pub(crate) fn silence(&self) -> Duration {
        let default = if self.is_local() { LOCAL_SILENCE_SECONDS } else { HOSTED_SILENCE_SECONDS };
        Duration::from_secs(self.idle_timeout_seconds.unwrap_or(default).into())
    }
}

pub(crate) fn parse_url(text: &str) -> Result<Url> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| invalid(format!("`{text}` is not a web address. Start it with http:// or https://.")))
}

/// Users paste the whole address of a request.
fn without_endpoint(mut url: Url) -> Url {
    let path = url.path().trim_end_matches('/').to_owned();
    if let Some(base) =
        ["/chat/completions", "/responses", "/v1/messages"].iter().find_map(|end| path.strip_suffix(end))
    {
        url.set_path(base);
    }
    url
}

/// Azure's portal shows addresses of several ages. All lead to the one API that takes no version.
fn azure_base(mut url: Url) -> Url {
    let path = format!("{}/", url.path().trim_end_matches('/'));
    let before = path.split_once("/openai/").map_or(path.trim_end_matches('/'), |(before, _)| before);
    url.set_path(&format!("{before}/openai/v1"));
    let kept: Vec<_> = url.query_pairs().into_owned().filter(|(name, _)| name != "api-version").collect();
    url.set_query(None);
    if !kept.is_empty() {
        url.query_pairs_mut().extend_pairs(kept);
    }
    url
}

pub(crate) fn address(url: &Url) -> Option<IpAddr> {
    url.host_str()?.trim_matches(['[', ']']).parse().ok()
}

/// A region becomes part of a host name, so any other character could send the credentials elsewhere.
pub(crate) fn check_region(region: &str) -> Result<()> {
    if region.is_empty() || !region.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
        return Err(invalid(format!("`{region}` is not a region. Use a name such as us-east-1 or europe-west4.")));
    }
    Ok(())
}

pub(crate) fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidSettings, message)
}
