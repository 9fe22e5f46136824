//! Servers on the user's own machine: finding them, and asking what they can do.

use std::time::Duration;

use belay_base::Result;
use futures_util::future::join_all;
use reqwest::Url;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::auth::Server;
use crate::catalogue::parameters_in;
use crate::http::{join, root};
use crate::json::Lenient;
use crate::{Account, Memory, Progress, Provider, Stage, list_models};

/// What Ollama is told to load where `contextWindow` is not set. Its docs advise at least 64,000 for agents.
pub(crate) const OLLAMA_CONTEXT: u64 = 65_536;
pub(crate) const PROBE_LIMIT: Duration = Duration::from_secs(5);
const LOADING_POLL: Duration = Duration::from_millis(500);

/// Ollama and LM Studio, where they answer on their usual loopback ports.
pub async fn find_local_servers() -> Vec<Provider> {
    let probes = [Provider::Ollama, Provider::LmStudio].map(|provider| async move {
        timeout(PROBE_LIMIT, list_models(&Account::new(provider), None, &Memory::default()))
            .await
            .ok()?
            .ok()
            .map(|_| provider)
    });
    join_all(probes).await.into_iter().flatten().collect()
}

/// What a server of a known kind says of a model. A field is None where it does not say.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Local {
    pub is_llama_cpp: bool,
    /// As loaded, which is often far below the model's own limit.
    pub context_window: Option<u64>,
    /// The model's template writes calls, and the server reads them.
    pub has_native_calls: Option<bool>,
    pub parameters: Option<u64>,
    /// The first request has to wait for that.
    pub is_unloaded: bool,
}

/// None for any other server. It waits while llama.cpp loads its model.
pub(crate) async fn probe(server: &Server, model: &str, on: &mut (dyn FnMut(Progress) + Send)) -> Option<Local> {
    if !server.account.is_local() {
        return None;
    }
    let asker = Asker { server, root: root(&server.account.base().ok()??), model };
    match server.account.provider {
        Provider::Ollama => asker.ollama().await,
        Provider::LmStudio => asker.lm_studio().await,
        // llama.cpp speaks all three protocols.
        Provider::OpenAiCompatible | Provider::OpenAi | Provider::Anthropic => {
            timeout(server.account.silence(), asker.llama_cpp(on)).await.ok()?
        }
        _ => None,
    }
}

struct Asker<'a> {
    server: &'a Server,
    root: Url,
    model: &'a str,
}

impl Asker<'_> {
    async fn ask(&self, path: &[&str], body: Option<&Value>) -> Option<Result<Value>> {
        timeout(PROBE_LIMIT, self.server.fetch(join(&self.root, path), body)).await.ok()
    }

    async fn get(&self, path: &[&str]) -> Option<Value> {
        self.ask(path, None).await?.ok()
    }

    async fn ollama(&self) -> Option<Local> {
        let shown = self.ask(&["api", "show"], Some(&json!({ "model": self.model }))).await?.ok()?;
        let (info, abilities) = (&shown["model_info"], &shown["capabilities"]);
        let running = self.get(&["api", "ps"]).await.unwrap_or_default();
        let is_this =
            |entry: &Value| entry["name"].text().trim_end_matches(":latest") == self.model.trim_end_matches(":latest");
        Some(Local {
            // Ollama loads the size that a request asks for, up to the one that the model was trained with.
            context_window: size(&info[format!("{}.context_length", info["general.architecture"].text())]),
            has_native_calls: abilities.is_array().then(|| abilities.lists("tools")),
            parameters: size(&info["general.parameter_count"])
                .or(parameters_in(shown["details"]["parameter_size"].text())),
            is_unloaded: running["models"].as_array().is_some_and(|models| !models.iter().any(is_this)),
            ..Local::default()
        })
    }

    async fn lm_studio(&self) -> Option<Local> {
        let listed = self.get(&["api", "v1", "models"]).await?;
        listed["models"].items().iter().find_map(|entry| {
            let is_named = entry["key"] == self.model;
            let loaded = entry["loaded_instances"].items().iter().find(|it| is_named || it["id"] == self.model);
            (is_named || loaded.is_some()).then(|| Local {
                context_window: loaded.and_then(|instance| size(&instance["config"]["context_length"])),
                has_native_calls: entry["capabilities"]["trained_for_tool_use"].as_bool(),
                parameters: parameters_in(entry["params_string"].text()),
                is_unloaded: loaded.is_none(),
                ..Local::default()
            })
        })
    }

    async fn llama_cpp(&self, on: &mut (dyn FnMut(Progress) + Send)) -> Option<Local> {
        let mut is_waiting = false;
        let props = loop {
            match self.ask(&["props"], None).await? {
                Err(error) if error.message.contains("Loading model") => {
                    if !std::mem::replace(&mut is_waiting, true) {
                        on(Progress::Stage(Stage::Loading));
                    }
                    tokio::time::sleep(LOADING_POLL).await;
                }
                answer => break answer.ok()?,
            }
        };
        let (context_window, template) =
            (size(&props["default_generation_settings"]["n_ctx"]), &props["chat_template_caps"]);
        if context_window.is_none() && template.is_null() {
            return None;
        }
        // It serves its one model under any id.
        let listed = self.get(&["v1", "models"]).await.unwrap_or_default();
        Some(Local {
            is_llama_cpp: true,
            context_window,
            has_native_calls: template["supports_tool_calls"]
                .as_bool()
                .map(|calls| calls && template["supports_tools"] != false),
            parameters: size(&listed["data"][0]["meta"]["n_params"]),
            is_unloaded: false,
        })
    }
}

fn size(value: &Value) -> Option<u64> {
    value.as_u64().filter(|size| *size > 0)
}
