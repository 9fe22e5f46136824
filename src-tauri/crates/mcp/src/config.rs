//! An entry of `mcpServers`, as Claude Code, Cline, Gemini CLI, Cursor and VS Code write it.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

const START_SECONDS: f64 = 30.0;
const CALL_SECONDS: f64 = 600.0;
/// Cline counts seconds, up to this many. Gemini CLI and Claude Code count milliseconds.
const MOST_SECONDS: f64 = 3_600.0;
const DAY_SECONDS: f64 = 86_400.0;

/// Reading one never fails, so that a mistake in it costs no other server.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(remote = "Self", default, rename_all = "camelCase", expecting = "an object with `command` or `url`")]
pub struct ServerConfig {
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub command: Option<String>,
    #[serde(deserialize_with = "words")]
    pub args: Vec<String>,
    #[serde(deserialize_with = "pairs")]
    pub env: BTreeMap<String, String>,
    /// A file with more of `env`.
    pub env_file: Option<String>,
    pub cwd: Option<String>,
    #[serde(alias = "serverUrl")]
    pub url: Option<String>,
    pub http_url: Option<String>,
    #[serde(deserialize_with = "pairs")]
    pub headers: BTreeMap<String, String>,
    #[serde(alias = "auth", deserialize_with = "client")]
    pub oauth: Client,
    pub disabled: bool,
    pub timeout: Option<f64>,
    pub start_timeout: Option<f64>,
    pub include_tools: Option<Vec<String>>,
    #[serde(alias = "disabledTools")]
    pub exclude_tools: Vec<String>,
    /// They count in the entry's own text, and a program gets them too.
    #[serde(skip)]
    pub variables: BTreeMap<String, String>,
    /// A program made the entry, so a `$` in it names no variable.
    #[serde(skip)]
    pub is_literal: bool,
    #[serde(flatten)]
    unknown: BTreeMap<String, IgnoredAny>,
    #[serde(skip)]
    mistake: Option<String>,
}

impl<'de> Deserialize<'de> for ServerConfig {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut entry = Value::deserialize(from)?;
        if let Some(fields) = entry.as_object_mut() {
            // Cline has two more ways to write the transport.
            match fields.remove("transport").or_else(|| fields.remove("transportType")) {
                Some(Value::Object(nested)) => *fields = nested.into_iter().chain(std::mem::take(fields)).collect(),
                Some(kind) => drop(fields.entry("type").or_insert(kind)),
                None => {}
            }
        }
        let disabled = entry["disabled"] == true;
        let mut track = serde_path_to_error::Track::new();
        let read = Self::deserialize(serde_path_to_error::Deserializer::new(entry, &mut track));
        Ok(read.unwrap_or_else(|error| {
            let key = track.path().iter().next().map(|key| format!("{key}: ")).unwrap_or_default();
            Self { disabled, mistake: Some(format!("{key}{error}")), ..Self::default() }
        }))
    }
}

/// For an authorization server that does not let clients register themselves.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Client {
    #[serde(alias = "CLIENT_ID")]
    pub client_id: Option<String>,
    #[serde(alias = "CLIENT_SECRET")]
    pub client_secret: Option<String>,
    #[serde(deserialize_with = "words")]
    pub scopes: Vec<String>,
    pub callback_port: Option<u16>,
    #[serde(flatten)]
    unknown: BTreeMap<String, IgnoredAny>,
}

impl ServerConfig {
    /// Fails, with the cause, for an entry that could never start.
    pub fn check(&self) -> Result<(), String> {
        if let Some(mistake) = &self.mistake {
            return Err(mistake.clone());
        }
        if !self.disabled && self.program().or(self.address()).is_none() {
            return Err("a server needs `command` or `url`".into());
        }
        if [self.timeout, self.start_timeout].into_iter().flatten().any(|limit| limit <= 0.0) {
            return Err("`timeout` and `startTimeout` must be above 0, or left out".into());
        }
        Ok(())
    }

    pub fn keys_without_effect(&self) -> Vec<String> {
        let of_client = self.oauth.unknown.keys().map(|key| format!("oauth.{key}"));
        self.unknown.keys().cloned().chain(of_client).collect()
    }

    /// What would run or be reached, with its variables and headers, for the user to judge before trusting it.
    pub fn describe(&self) -> String {
        let mut lines = vec![self.summary()];
        lines.extend(self.cwd.iter().map(|cwd| format!("in {cwd}")));
        lines.extend(self.env_file.iter().map(|file| format!("with the variables in {file}")));
        lines.extend(self.env.iter().map(|(name, value)| format!("{name}={}", quoted(value))));
        lines.extend(self.headers.iter().map(|(name, value)| format!("{name}: {value}")));
        let client = [("client id", &self.oauth.client_id), ("client secret", &self.oauth.client_secret)];
        lines.extend(client.iter().filter_map(|(name, value)| Some(format!("{name}: {}", value.as_ref()?))));
        lines.extend((!self.oauth.scopes.is_empty()).then(|| format!("scopes: {}", self.oauth.scopes.join(" "))));
        lines.join("\n")
    }

    /// The URL or the command line, as written.
    pub fn summary(&self) -> String {
        let words = self.command.iter().chain(&self.args);
        self.address().map_or_else(|| words.map(|word| quoted(word)).collect::<Vec<_>>().join(" "), Into::into)
    }

    pub(crate) fn program(&self) -> Option<&str> {
        given(&self.command)
    }

    /// It wins over a command, unless `type` says otherwise.
    pub(crate) fn address(&self) -> Option<&str> {
        given(&self.http_url).or(given(&self.url)).filter(|_| self.kind.as_deref() != Some("stdio"))
    }

    pub(crate) fn has_authorization(&self) -> bool {
        self.headers.keys().any(|name| name.eq_ignore_ascii_case("authorization"))
    }

    pub(crate) fn offers(&self, tool: &str) -> bool {
        let lists = |names: &Vec<String>| names.iter().any(|name| name == tool);
        self.include_tools.as_ref().is_none_or(lists) && !lists(&self.exclude_tools)
    }

    pub(crate) fn start_limit(&self) -> Duration {
        limit(self.start_timeout.unwrap_or(START_SECONDS))
    }

    pub(crate) fn call_limit(&self) -> Duration {
        limit(self.timeout.unwrap_or(CALL_SECONDS))
    }
}

fn limit(number: f64) -> Duration {
    let seconds = if number > MOST_SECONDS { number / 1_000.0 } else { number };
    Duration::from_secs_f64(seconds.clamp(0.0, DAY_SECONDS))
}

fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && !word.contains(|letter: char| letter.is_whitespace() || letter == '"');
    if is_plain { word.into() } else { Value::from(word).to_string() }
}

/// People write ports and switches without quotes.
fn text(value: Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text),
        other => Some(other.to_string()),
    }
}

fn words<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    Ok(Option::<Vec<Value>>::deserialize(from)?.into_iter().flatten().filter_map(text).collect())
}

fn pairs<'de, D: Deserializer<'de>>(from: D) -> Result<BTreeMap<String, String>, D::Error> {
    let pairs = Option::<BTreeMap<String, Value>>::deserialize(from)?.into_iter().flatten();
    Ok(pairs.filter_map(|(name, value)| Some((name, text(value)?))).collect())
}

/// Some agents keep a word or a switch under these keys, and Claude Code keeps the scopes in one string.
fn client<'de, D: Deserializer<'de>>(from: D) -> Result<Client, D::Error> {
    let Value::Object(mut fields) = Value::deserialize(from)? else { return Ok(Client::default()) };
    if let Some(Value::String(scopes)) = fields.get("scopes") {
        fields.insert("scopes".into(), scopes.split_whitespace().collect());
    }
    Client::deserialize(Value::Object(fields)).map_err(serde::de::Error::custom)
}
