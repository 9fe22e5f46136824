//! The models that an account offers. The provider's own word wins, and the catalogue fills the gaps.

use belay_base::{Error, ErrorCode, Result};
use reqwest::Url;
use serde_json::Value;

use crate::auth::{Cloud, Server};
use crate::http::{join, root};
use crate::json::Lenient;
use crate::{Account, Catalogue, Memory, ModelInfo, Price, Provider};

const MAX_PAGES: usize = 20;
/// Hosted providers list all their models together, and say little of what each is for.
const NOT_FOR_CHAT: &[&str] = &[
    "embed",
    "tts",
    "whisper",
    "dall-e",
    "moderation",
    "image",
    "realtime",
    "transcribe",
    "sora",
    "antigravity",
    "deep-research",
];
/// These answer, but only some accounts, or slowly.
const NOT_FOR_A_TEST: &[&str] = &["preview", "exp", "live", "audio", "guard", ":free", ":batch"];

pub async fn list_models(account: &Account, key: Option<String>, memory: &Memory) -> Result<Vec<ModelInfo>> {
    list(&Server::new(account.clone(), key)?, &memory.catalogue().await).await
}

/// A cheap one that is known to chat and to call tools, if there is one.
pub fn model_to_test(models: &[ModelInfo]) -> Option<&ModelInfo> {
    models.iter().min_by_key(|model| {
        let price = model.price.map(|price| (price.output * 1e3) as u64).filter(|price| *price > 0);
        (model.tools != Some(true), model.is_of(NOT_FOR_CHAT), model.is_of(NOT_FOR_A_TEST), price.unwrap_or(u64::MAX))
    })
}

/// The model behind one of Bedrock's application inference profiles.
pub(crate) async fn model_of_profile(server: &Server, profile: &str) -> Result<Option<String>> {
    let base = server.base(Cloud { service: "bedrock", ..Cloud::RUNTIME }).await?;
    let mut url = join(&base, &["inference-profiles", profile]);
    url.set_path(&url.path().replace(':', "%3A"));
    Ok(server.fetch(url, None).await?["models"][0]["modelArn"].as_str().map(Into::into))
}

pub(crate) async fn list(server: &Server, catalogue: &Catalogue) -> Result<Vec<ModelInfo>> {
    let provider = server.account.provider;
    if provider == Provider::Vertex {
        return Ok(catalogue.all(provider));
    }
    let base = server.base(Cloud { service: "bedrock", ..Cloud::RUNTIME }).await?;
    let entries = match provider {
        Provider::Anthropic => pages(server, join(&root(&base), &["v1", "models"]), "data").await?,
        Provider::Gemini => pages(server, join(&root(&base), &["v1beta", "models"]), "models").await?,
        Provider::Ollama => pages(server, join(&root(&base), &["api", "tags"]), "models").await?,
        Provider::LmStudio => match pages(server, join(&root(&base), &["api", "v1", "models"]), "models").await {
            // Before 0.4 it has only OpenAI's listing.
            Err(error) if error.code != ErrorCode::Network => {
                pages(server, join(&root(&base), &["v1", "models"]), "data").await?
            }
            listed => listed?,
        },
        Provider::Bedrock => {
            let profiles = pages(server, join(&base, &["inference-profiles"]), "inferenceProfileSummaries").await?;
            [profiles, pages(server, join(&base, &["foundation-models"]), "modelSummaries").await?].concat()
        }
        _ => pages(server, join(&base, &["models"]), "data").await?,
    };
    let mut models: Vec<_> = entries.iter().filter_map(|entry| model(catalogue, provider, entry)).collect();
    models.sort_by(|a, b| a.id.cmp(&b.id));
    models.dedup_by(|a, b| a.id == b.id);
    Ok(models)
}

async fn pages(server: &Server, first: Url, list: &str) -> Result<Vec<Value>> {
    let (mut entries, mut url) = (Vec::new(), first.clone());
    for _ in 0..MAX_PAGES {
        let page = server.fetch(url, None).await?;
        let items = page.get(list).or(page.is_array().then_some(&page)).ok_or_else(|| {
            Error::new(
                ErrorCode::Provider,
                "The server's answer is no list of models. Check the base URL, or type a model's id.",
            )
        })?;
        entries.extend_from_slice(items.items());
        let after = if page["has_more"] == true { page["last_id"].text() } else { "" };
        let cursors =
            [("after_id", after), ("pageToken", page["nextPageToken"].text()), ("nextToken", page["nextToken"].text())];
        let Some((name, cursor)) = cursors.into_iter().find(|(_, cursor)| !cursor.is_empty()) else { break };
        url = first.clone();
        url.query_pairs_mut().append_pair(name, cursor);
    }
    Ok(entries)
}

/// Providers name the same few facts differently, and no name means two things, so one reader serves all.
fn model(catalogue: &Catalogue, provider: Provider, entry: &Value) -> Option<ModelInfo> {
    let first = |paths: &[&str]| paths.iter().find_map(|path| entry.pointer(path).filter(|value| !value.is_null()));
    let lacks = |list: &str, word: &str| entry[list].is_array() && !entry[list].lists(word);
    let id = first(&["/id", "/key", "/inferenceProfileId", "/modelId", "/name"])?.as_str()?;
    let id = if provider == Provider::Gemini { id.trim_start_matches("models/") } else { id };
    if lacks("supportedGenerationMethods", "generateContent")
        || lacks("outputModalities", "TEXT")
        || lacks("inferenceTypesSupported", "ON_DEMAND")
        || entry["type"] == "embedding"
        || lacks("capabilities", "completion")
        || entry["capabilities"]["completion_chat"] == false
        || provider.needs_key() && provider != Provider::OpenRouter && NOT_FOR_CHAT.iter().any(|word| id.contains(word))
    {
        return None;
    }
    let known = catalogue.model(provider, id);
    let size = |paths: &[&str]| first(paths)?.as_u64().filter(|size| *size > 0);
    let ability = |paths: &[&str], word: &str| first(paths).map(|value| *value == true || value.lists(word));
    let name = first(&["/display_name", "/displayName", "/inferenceProfileName", "/modelName", "/name"]);
    let context = [
        "/loaded_instances/0/config/context_length",
        "/max_input_tokens",
        "/context_length",
        "/inputTokenLimit",
        "/max_model_len",
        "/meta/n_ctx",
        "/max_context_length",
        "/context_window",
        "/details/context_length",
    ];
    let images = ["/capabilities/image_input/supported", "/capabilities/vision", "/architecture/input_modalities"];
    let tools = ["/capabilities/trained_for_tool_use", "/capabilities/function_calling", "/supported_parameters"];
    let ollamas = |word: &str| entry["capabilities"].is_array().then(|| entry["capabilities"].lists(word));
    Some(ModelInfo {
        name: name.and_then(Value::as_str).map_or(known.name.clone(), Into::into),
        context_window: size(&context).or(known.context_window),
        max_output_tokens: size(&["/max_tokens", "/outputTokenLimit", "/top_provider/max_completion_tokens"])
            .or(known.max_output_tokens),
        images: ability(&images, "image").or(ollamas("vision")).or(known.images),
        tools: ability(&tools, "tools").or(ollamas("tools")).or(known.tools),
        reasoning: ability(&["/capabilities/thinking/supported", "/thinking", "/supported_parameters"], "reasoning")
            .or(known.reasoning),
        price: price(&entry["pricing"]).or(known.price),
        ..known
    })
}

/// OpenRouter gives dollars for one token, as text, and -1 where the price varies.
fn price(pricing: &Value) -> Option<Price> {
    let of = |name: &str| {
        pricing[name].text().parse::<f64>().ok().filter(|price| *price >= 0.0).map(|price| (price * 1e12).round() / 1e6)
    };
    Some(Price {
        input: of("prompt")?,
        output: of("completion")?,
        cache_read: of("input_cache_read"),
        cache_write: of("input_cache_write"),
    })
}
