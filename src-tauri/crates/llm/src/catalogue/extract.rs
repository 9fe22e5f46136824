//! From models.dev's data to the catalogue's lines.

use serde_json::{Value, json};

use super::Catalogue;
use super::name::Name;
use crate::Provider;
use crate::json::{Lenient, compact};

/// Each provider's keys in models.dev's `api.json`, and in the copy that the rig-core crate ships.
const SOURCES: [(Provider, &[&str]); 13] = [
    (Provider::Anthropic, &["anthropic"]),
    (Provider::OpenAi, &["openai"]),
    (Provider::OpenRouter, &["openrouter"]),
    (Provider::DeepSeek, &["deepseek"]),
    (Provider::Gemini, &["google", "gcp.gemini"]),
    (Provider::Vertex, &["google-vertex", "google-vertex-anthropic", "vertexai"]),
    (Provider::Bedrock, &["amazon-bedrock", "aws_bedrock"]),
    (Provider::Mistral, &["mistral"]),
    (Provider::Xai, &["xai"]),
    (Provider::Groq, &["groq"]),
    (Provider::Qwen, &["alibaba"]),
    (Provider::Kimi, &["moonshotai", "moonshot"]),
    (Provider::Glm, &["zai"]),
];

impl Catalogue {
    /// Takes the models that can call tools.
    pub fn extract(data: &Value) -> Self {
        let mut lines = String::new();
        for (provider, keys) in SOURCES {
            for (id, model) in keys.iter().filter_map(|key| data[key]["models"].as_object()).flatten() {
                if is_usable(provider, id, model) {
                    lines += &format!("{provider}\t{id}\t{}\n", entry(provider, id, model));
                }
            }
        }
        Self { lines }
    }
}

fn is_usable(provider: Provider, id: &str, model: &Value) -> bool {
    let outputs = &model["modalities"]["output"];
    let is_spoken = provider != Provider::Vertex || id.starts_with("gemini") || id.starts_with("claude");
    model["tool_call"] == true
        && (outputs.is_null() || outputs.lists("text"))
        && is_spoken
        && !id.contains(char::is_control)
}

fn entry(provider: Provider, id: &str, model: &Value) -> Value {
    let size = |name: &str| model["limit"][name].as_u64().filter(|size| *size > 0);
    let (cost, inputs) = (&model["cost"], &model["modalities"]["input"]);
    // The data has DeepSeek's off-peak prices. A spending limit must hold at peak hours too.
    let factor = if provider == Provider::DeepSeek { 2.0 } else { 1.0 };
    let price = |own: &Value| {
        let of = |name: &str| {
            own[name].as_f64().or(cost[name].as_f64()).filter(|price| *price >= 0.0).map(|price| price * factor)
        };
        let (input, output) = (of("input")?, of("output")?);
        let (read, write) = (of("cache_read"), of("cache_write"));
        Some(compact(json!({ "input": input, "output": output, "cacheRead": read, "cacheWrite": write })))
    };
    let tiers =
        cost["tiers"].items().iter().filter_map(|tier| Some(json!([tier["tier"]["size"].as_u64()?, price(tier)?])));
    let is_before_adaptive = id.contains("claude") && Name::of(id).version < vec![4, 6];
    compact(json!({
        "name": model["name"].as_str().unwrap_or(id),
        "contextWindow": size("input").or(size("context")),
        "maxOutputTokens": size("output"),
        "images": inputs.is_array().then(|| inputs.lists("image")),
        "tools": true,
        "reasoning": model["reasoning"].as_bool(),
        "price": price(cost),
        "tiers": Value::from_iter(tiers),
        "thinkingBudget": (is_before_adaptive && model["reasoning"] == true).then_some(true),
    }))
}
