//! Servers on the user's own machine: finding them, and the context size that they really have.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;
use tokio::time::timeout;

use crate::auth::Server;
use crate::http::{join, root};
use crate::json::Lenient;
use crate::{Account, Provider, list_models};

/// What Ollama is told to load where `contextWindow` is not set. Its docs advise at least 64,000 for agents.
pub(crate) const OLLAMA_CONTEXT: u64 = 65_536;
const PROBE_LIMIT: Duration = Duration::from_secs(5);

/// Ollama and LM Studio, where they answer on their usual loopback ports.
pub async fn find_local_servers() -> Vec<Provider> {
    let probes = [Provider::Ollama, Provider::LmStudio].map(|provider| async move {
        timeout(PROBE_LIMIT, list_models(&Account::new(provider), None)).await.ok()?.ok().map(|_| provider)
    });
    join_all(probes).await.into_iter().flatten().collect()
}

pub(crate) async fn context_size(server: &Server, model: &str) -> Option<u64> {
    if !server.account.is_local() {
        return None;
    }
    timeout(PROBE_LIMIT, ask(server, model)).await.ok()?.filter(|size| *size > 0)
}

async fn ask(server: &Server, model: &str) -> Option<u64> {
    let root = root(&server.account.base().ok()??);
    let get = async |path: &[&str]| server.fetch(join(&root, path), None).await.ok();
    match server.account.provider {
        // Ollama loads the size that a request asks for, up to the one that the model was trained with.
        Provider::Ollama => {
            let shown = server.fetch(join(&root, &["api", "show"]), Some(&json!({ "model": model }))).await.ok()?;
            let info = &shown["model_info"];
            info[format!("{}.context_length", info["general.architecture"].text())].as_u64()
        }
        Provider::LmStudio => {
            let listed = get(&["api", "v1", "models"]).await?;
            listed["models"].items().iter().find_map(|entry| {
                let mut loaded = entry["loaded_instances"].items().iter();
                loaded.find(|instance| entry["key"] == model || instance["id"] == model)?["config"]["context_length"]
                    .as_u64()
            })
        }
        // llama.cpp speaks all three protocols, and vLLM names its limit in the listing.
        Provider::OpenAiCompatible | Provider::OpenAi | Provider::Anthropic => {
            let props = get(&["props"]).await.unwrap_or_default();
            if let size @ 1.. = props["default_generation_settings"]["n_ctx"].count() {
                return Some(size);
            }
            let listed = get(&["v1", "models"]).await?;
            let entry = listed["data"].items().iter().find(|entry| entry["id"] == model)?;
            entry["max_model_len"].as_u64().or(entry["meta"]["n_ctx"].as_u64())
        }
        _ => None,
    }
}
