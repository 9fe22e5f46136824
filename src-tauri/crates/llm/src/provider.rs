//! The ten providers, and what is fixed about each.

use std::fmt;
use std::str::FromStr;

use belay_base::{Error, ErrorCode};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Provider {
    Anthropic,
    OpenAi,
    #[serde(rename = "openai-compatible")]
    OpenAiCompatible,
    OpenRouter,
    DeepSeek,
    Gemini,
    Vertex,
    Bedrock,
    Ollama,
    LmStudio,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ProviderInfo {
    pub id: Provider,
    pub name: String,
    /// None where the user names the server, or the region does.
    pub default_base_url: Option<String>,
    pub needs_key: bool,
    pub key_variable: Option<String>,
}

pub(crate) struct Facts {
    pub id: &'static str,
    pub name: &'static str,
    pub base_url: Option<&'static str>,
    pub key_variable: Option<&'static str>,
}

impl Provider {
    pub const ALL: [Self; 10] = [
        Self::Anthropic,
        Self::OpenAi,
        Self::OpenAiCompatible,
        Self::OpenRouter,
        Self::DeepSeek,
        Self::Gemini,
        Self::Vertex,
        Self::Bedrock,
        Self::Ollama,
        Self::LmStudio,
    ];

    pub fn info(self) -> ProviderInfo {
        let facts = self.facts();
        ProviderInfo {
            id: self,
            name: facts.name.into(),
            default_base_url: facts.base_url.map(Into::into),
            needs_key: self.needs_key(),
            key_variable: facts.key_variable.map(Into::into),
        }
    }

    pub(crate) fn needs_key(self) -> bool {
        matches!(self, Self::Anthropic | Self::OpenAi | Self::OpenRouter | Self::DeepSeek | Self::Gemini)
    }

    pub(crate) fn facts(self) -> Facts {
        let (id, name, base_url, key_variable) = match self {
            Self::Anthropic => ("anthropic", "Anthropic", Some("https://api.anthropic.com"), Some("ANTHROPIC_API_KEY")),
            Self::OpenAi => ("openai", "OpenAI", Some("https://api.openai.com/v1"), Some("OPENAI_API_KEY")),
            // It has no key variable, so that OpenAI's key never goes to another server unasked.
            Self::OpenAiCompatible => ("openai-compatible", "OpenAI-compatible", None, None),
            Self::OpenRouter => {
                ("openrouter", "OpenRouter", Some("https://openrouter.ai/api/v1"), Some("OPENROUTER_API_KEY"))
            }
            Self::DeepSeek => ("deepseek", "DeepSeek", Some("https://api.deepseek.com"), Some("DEEPSEEK_API_KEY")),
            Self::Gemini => {
                ("gemini", "Google Gemini", Some("https://generativelanguage.googleapis.com"), Some("GEMINI_API_KEY"))
            }
            Self::Vertex => ("vertex", "Google Vertex AI", None, None),
            Self::Bedrock => ("bedrock", "Amazon Bedrock", None, Some("AWS_BEARER_TOKEN_BEDROCK")),
            Self::Ollama => ("ollama", "Ollama", Some("http://127.0.0.1:11434"), None),
            Self::LmStudio => ("lmstudio", "LM Studio", Some("http://127.0.0.1:1234/v1"), None),
        };
        Facts { id, name, base_url, key_variable }
    }
}

/// The environment variables from which Belay reads a secret.
pub fn secret_variables() -> Vec<&'static str> {
    let others = ["BELAY_API_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];
    Provider::ALL.iter().filter_map(|provider| provider.facts().key_variable).chain(others).collect()
}

impl fmt::Display for Provider {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.facts().id)
    }
}

impl FromStr for Provider {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|provider| provider.facts().id == id).ok_or_else(|| {
            let known = Self::ALL.map(|provider| provider.facts().id).join(", ");
            Error::new(ErrorCode::NotFound, format!("There is no provider `{id}`. Use one of: {known}."))
        })
    }
}
