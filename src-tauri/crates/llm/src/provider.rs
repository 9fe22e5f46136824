//! The providers, and what is fixed about each. One that speaks a known protocol is only a row of data.

use std::fmt;
use std::str::FromStr;

use belay_base::{Error, ErrorCode};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::wire::Protocol;

/// It is sent as a bearer token, where a key has a header of its own.
pub(crate) const ANTHROPIC_TOKEN: &str = "ANTHROPIC_AUTH_TOKEN";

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
    Azure,
    Mistral,
    Xai,
    Groq,
    Qwen,
    Kimi,
    Glm,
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
    pub protocol: Protocol,
    pub base_url: Option<&'static str>,
    /// The first that is set counts.
    pub key_variables: &'static [&'static str],
    /// Where the provider's own SDK looks for another address.
    pub url_variable: Option<&'static str>,
}

impl Provider {
    /// The providers of version 0.1.0. `Engine::providers` lists every one.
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
            key_variable: facts.key_variables.first().map(|name| (*name).into()),
        }
    }

    pub(crate) fn needs_key(self) -> bool {
        !matches!(self, Self::OpenAiCompatible | Self::Vertex | Self::Bedrock | Self::Ollama | Self::LmStudio)
    }

    #[rustfmt::skip]
    pub(crate) fn facts(self) -> Facts {
        use Protocol::{Anthropic, Bedrock, Chat, Gemini, Ollama, Responses};
        let (id, name, protocol, base_url, key_variables): (_, _, _, _, &[_]) = match self {
            Self::Anthropic => ("anthropic", "Anthropic", Anthropic,
                Some("https://api.anthropic.com"), &["ANTHROPIC_API_KEY", ANTHROPIC_TOKEN]),
            Self::OpenAi => ("openai", "OpenAI", Responses,
                Some("https://api.openai.com/v1"), &["OPENAI_API_KEY"]),
            // It has no key variable, so that OpenAI's key never goes to another server unasked.
            Self::OpenAiCompatible => ("openai-compatible", "OpenAI-compatible", Chat,
                None, &[]),
            Self::OpenRouter => ("openrouter", "OpenRouter", Chat,
                Some("https://openrouter.ai/api/v1"), &["OPENROUTER_API_KEY"]),
            Self::DeepSeek => ("deepseek", "DeepSeek", Chat,
                Some("https://api.deepseek.com"), &["DEEPSEEK_API_KEY"]),
            Self::Gemini => ("gemini", "Google Gemini", Gemini,
                Some("https://generativelanguage.googleapis.com"), &["GEMINI_API_KEY", "GOOGLE_API_KEY"]),
            Self::Vertex => ("vertex", "Google Vertex AI", Gemini,
                None, &[]),
            Self::Bedrock => ("bedrock", "Amazon Bedrock", Bedrock,
                None, &["AWS_BEARER_TOKEN_BEDROCK"]),
            Self::Ollama => ("ollama", "Ollama", Ollama,
                Some("http://127.0.0.1:11434"), &[]),
            Self::LmStudio => ("lmstudio", "LM Studio", Chat,
                Some("http://127.0.0.1:1234/v1"), &[]),
            Self::Azure => ("azure", "Azure OpenAI", Responses,
                None, &["AZURE_OPENAI_API_KEY"]),
            Self::Mistral => ("mistral", "Mistral", Chat,
                Some("https://api.mistral.ai/v1"), &["MISTRAL_API_KEY"]),
            Self::Xai => ("xai", "xAI", Chat,
                Some("https://api.x.ai/v1"), &["XAI_API_KEY"]),
            Self::Groq => ("groq", "Groq", Chat,
                Some("https://api.groq.com/openai/v1"), &["GROQ_API_KEY"]),
            Self::Qwen => ("qwen", "Qwen (Alibaba Cloud)", Chat,
                Some("https://dashscope-intl.aliyuncs.com/compatible-mode/v1"), &["DASHSCOPE_API_KEY"]),
            Self::Kimi => ("kimi", "Kimi (Moonshot AI)", Chat,
                Some("https://api.moonshot.ai/v1"), &["MOONSHOT_API_KEY"]),
            Self::Glm => ("glm", "GLM (Z.ai)", Chat,
                Some("https://api.z.ai/api/paas/v4"), &["ZAI_API_KEY"]),
        };
        let url_variable = match self {
            Self::Anthropic => Some("ANTHROPIC_BASE_URL"),
            Self::OpenAi => Some("OPENAI_BASE_URL"),
            Self::Gemini => Some("GOOGLE_GEMINI_BASE_URL"),
            Self::Azure => Some("AZURE_OPENAI_ENDPOINT"),
            _ => None,
        };
        Facts { id, name, protocol, base_url, key_variables, url_variable }
    }
}

/// [`Provider::ALL`] has its length in its type, so it can't grow. These follow it.
const PRESETS: [Provider; 7] =
    [Provider::Azure, Provider::Mistral, Provider::Xai, Provider::Groq, Provider::Qwen, Provider::Kimi, Provider::Glm];

pub fn providers() -> impl Iterator<Item = Provider> {
    Provider::ALL.into_iter().chain(PRESETS)
}

/// The environment variables from which Belay reads a secret.
pub fn secret_variables() -> Vec<&'static str> {
    let others = ["BELAY_API_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];
    providers().flat_map(|provider| provider.facts().key_variables).copied().chain(others).collect()
}

pub fn key_in_environment(provider: Provider) -> Option<String> {
    provider.facts().key_variables.iter().find_map(|name| variable(name))
}

pub fn url_in_environment(provider: Provider) -> Option<String> {
    variable(provider.facts().url_variable?)
}

/// None where it is unset or blank.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

impl fmt::Display for Provider {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.facts().id)
    }
}

impl FromStr for Provider {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self, Error> {
        providers().find(|provider| provider.facts().id == id).ok_or_else(|| {
            let known = providers().map(|provider| provider.facts().id).collect::<Vec<_>>().join(", ");
            Error::new(ErrorCode::NotFound, format!("There is no provider `{id}`. Use one of: {known}."))
        })
    }
}
