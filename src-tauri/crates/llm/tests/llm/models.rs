//! Listings, context sizes and costs.

use belay_llm::{Memory, ModelInfo, Provider, find_local_servers, list_models, model_to_test};
use serde_json::{Value, json};

use crate::kit::*;
use crate::server::{Answer, Server};
use crate::streams::{Wire, finish};

/// Serves each field of `pages` at the path that is its name.
pub async fn site(pages: Value) -> Server {
    Server::start(move |seen| pages.get(&seen.path).map_or(Answer::status(404, "No"), |page| Answer::status(200, page)))
        .await
}

async fn listed(target: Target, pages: Value) -> Vec<ModelInfo> {
    list_models(&target.account(&site(pages).await, json!({})), Some(KEY.into()), &Memory::default()).await.unwrap()
}

fn lm_studio() -> Value {
    let loaded = json!([{ "id": "qwen", "config": { "context_length": 4096 } }]);
    let qwen = json!({ "key": "qwen", "max_context_length": 262_144, "loaded_instances": loaded });
    json!({ "/api/v1/models": { "models": [qwen, { "key": "vectors", "type": "embedding" }] } })
}

#[tokio::test]
async fn a_listing_takes_the_providers_word_and_the_catalogue_fills_its_gaps() {
    let cases = [
        (
            ANTHROPIC,
            json!({
                "/v1/models": { "data": [{ "id": "claude-haiku-4-5" }], "has_more": true, "last_id": "a b" },
                "/v1/models?after_id=a+b": { "data": [{ "id": "claude-opus-4-5", "max_input_tokens": 7 }], "last_id": "z" },
            }),
            json!([["claude-haiku-4-5", 200_000], ["claude-opus-4-5", 7]]),
        ),
        (
            OPENAI,
            json!({ "/models": { "data": [{ "id": "new" }, { "id": "text-embedding-3" }, {}] } }),
            json!([["new", null]]),
        ),
        (COMPATIBLE, json!({ "/models": { "data": [{ "id": "m", "max_model_len": 9 }] } }), json!([["m", 9]])),
        (
            GEMINI,
            json!({
                "/v1beta/models": { "models": [{ "name": "models/e", "supportedGenerationMethods": ["embedContent"] }], "nextPageToken": "2" },
                "/v1beta/models?pageToken=2": { "models": [{ "name": "models/g", "inputTokenLimit": 5 }] },
            }),
            json!([["g", 5]]),
        ),
        (
            BEDROCK,
            json!({
                "/inference-profiles": { "inferenceProfileSummaries": [{ "inferenceProfileId": "us.x" }] },
                "/foundation-models": { "modelSummaries": [{ "modelId": "x", "inferenceTypesSupported": ["INFERENCE_PROFILE"] }, { "modelId": "y" }] },
            }),
            json!([["us.x", null], ["y", null]]),
        ),
        (OLLAMA, json!({ "/api/tags": { "models": [{ "name": "qwen3:8b" }] } }), json!([["qwen3:8b", null]])),
        (LM_STUDIO, lm_studio(), json!([["qwen", 4096]])),
        (LM_STUDIO, json!({ "/v1/models": { "data": [{ "id": "old" }] } }), json!([["old", null]])),
    ];
    for (target, pages, want) in cases {
        let models: Value =
            listed(target, pages).await.iter().map(|model| json!([model.id, model.context_window])).collect();
        assert_eq!(models, want, "{target:?}");
    }
    assert!(
        listed(VERTEX_GEMINI, json!({}))
            .await
            .iter()
            .any(|model| model.id == VERTEX_CLAUDE.model && model.price.is_some())
    );
}

#[tokio::test]
async fn openrouter_lists_prices_and_abilities() {
    let model = |id: &str, prompt: &str| {
        let (pricing, architecture) =
            (json!({ "prompt": prompt, "completion": "0.000015" }), json!({ "input_modalities": ["text"] }));
        json!({ "id": id, "pricing": pricing, "supported_parameters": ["tools"], "architecture": architecture })
    };
    let models =
        listed(OPENROUTER, json!({ "/models": { "data": [model("a", "0.0000003"), model("b", "-1")] } })).await;
    assert_eq!((models[0].price.map(|price| (price.input, price.output)), models[1].price), (Some((0.3, 15.0)), None));
    assert_eq!([models[0].tools, models[0].images, models[0].reasoning], [Some(true), Some(false), Some(false)]);
}

#[test]
fn every_line_of_the_catalogue_is_read() {
    for line in include_str!("../../catalogue/models.tsv").lines() {
        let [provider, _, entry] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        assert!(provider.parse::<Provider>().is_ok() && serde_json::from_str::<ModelInfo>(entry).is_ok(), "{line}");
    }
}

#[tokio::test]
async fn the_context_size_is_the_one_that_a_local_server_really_has() {
    let trained =
        |size: u64| json!({ "/api/show": { "model_info": { "general.architecture": "q", "q.context_length": size } } });
    let llama = json!({ "/props": { "default_generation_settings": { "n_ctx": 2048 } } });
    let cases = [
        (COMPATIBLE, llama.clone(), None, Some(2048), 512),
        (COMPATIBLE, llama.clone(), Some(100_000), Some(2048), 512),
        (ANTHROPIC, llama, Some(1000), Some(1000), 250),
        (
            COMPATIBLE,
            json!({ "/models": { "data": [{ "id": "any", "max_model_len": 8000 }] } }),
            None,
            Some(8000),
            2000,
        ),
        (COMPATIBLE, json!({}), None, None, 8192),
        (ANTHROPIC, json!({}), None, Some(1_000_000), 32_000),
        (LM_STUDIO, lm_studio(), None, Some(4096), 1024),
        (OLLAMA, trained(8192), None, Some(8192), 2048),
        (OLLAMA, trained(262_144), None, Some(65_536), 8192),
        (OLLAMA, trained(262_144), Some(100_000), Some(100_000), 8192),
        (OLLAMA, json!({}), None, Some(65_536), 8192),
    ];
    for (target, pages, setting, window, room) in cases {
        let server = site(pages).await;
        let client = target.client_with(&server, json!({ "contextWindow": setting }));
        client.prepare(&mut |_| {}).await;
        assert_eq!((client.context_window(), client.reply_room()), (window, room), "{target:?}");
        if target.wire == Wire::Ollama {
            server.push(Answer::ok(Wire::Ollama.whole(&[])));
            ask(&client, &[user("Hello")]).await;
            assert_eq!(
                (server.last().body["options"]["num_ctx"].as_u64(), &server.last().body["truncate"]),
                (window, &json!(false))
            );
        }
    }
}

#[tokio::test]
async fn a_cost_is_the_providers_own_or_the_catalogues_or_unknown() {
    let chat = |usage: Value| Wire::Chat.frame(&[finish("stop"), json!({ "usage": usage })]);
    let long = json!({ "type": "response.completed", "response": { "usage": { "input_tokens": 300_000 } } });
    let cases = [
        // 60 fresh tokens at $3 a million, 40 cached at $0.30, and 20 of output at $15.
        (ANTHROPIC, Wire::Anthropic.whole(&[]), Some(492)),
        // Above 272,000 tokens, this model's input costs $5 and not $2.50.
        (OPENAI, Wire::Responses.frame(&[long]), Some(1_500_000)),
        (OPENROUTER, chat(json!({ "prompt_tokens": 9, "cost": 0.25 })), Some(250_000)),
        (DEEPSEEK, chat(Value::Null), None),
        (Target { model: "unheard-of", ..ANTHROPIC }, Wire::Anthropic.whole(&[]), None),
    ];
    for (target, stream, millionths) in cases {
        let reply = ask(&target.client(&Server::scripted([Answer::ok(stream)]).await), &[user("Hello")]).await;
        assert_eq!(reply.usage.cost_usd.map(|cost| (cost * 1e6).round() as u64), millionths, "{target:?}");
    }
}

#[tokio::test]
#[ignore = "needs Ollama's and LM Studio's ports, 11434 and 1234, to be free"]
async fn a_local_server_is_found_on_its_port_and_another_program_is_not() {
    Server::on_port(11434, |_| Answer::status(200, json!({ "models": [] }))).await;
    Server::on_port(1234, |_| Answer::status(200, "<html>")).await;
    assert_eq!(find_local_servers().await, [Provider::Ollama]);
}

#[tokio::test]
async fn a_model_that_the_catalogue_lacks_takes_its_size_from_the_listing_or_its_family() {
    let listing = json!({ "/v1/models": { "data": [{ "id": "claude-opus-7", "max_input_tokens": 3_000_000 }] } });
    let cases = [
        (ANTHROPIC, "claude-opus-7", listing, Some(3_000_000), false),
        (ANTHROPIC, "claude-opus-7", json!({}), Some(1_000_000), false),
        (ANTHROPIC, "claude-haiku-4-5-20990101", json!({}), Some(200_000), true),
        (OPENAI, "gpt-5.5-2026-04-23", json!({}), Some(922_000), true),
        (OPENAI, "gpt-5.9-mini", json!({}), Some(272_000), false),
        (OPENAI, "gpt-oss-20b", json!({}), None, false),
        (GEMINI, "gemini-5-argon", json!({}), Some(1_048_576), false),
        (
            BEDROCK,
            "arn:aws:bedrock:r-1:1:inference-profile/zz.anthropic.claude-haiku-4-5-20251001-v1:0",
            json!({}),
            Some(200_000),
            true,
        ),
    ];
    for (target, model, pages, window, has_price) in cases {
        let server = site(pages).await;
        let client = Target { model, ..target }.client(&server);
        client.prepare(&mut |_| {}).await;
        server.push(Answer::ok(target.wire.whole(&[])));
        let cost = ask(&client, &[user("Hello")]).await.usage.cost_usd;
        assert_eq!((client.context_window(), cost.is_some()), (window, has_price), "{model}");
    }
}

#[tokio::test]
async fn a_listing_is_asked_once_for_many_runs() {
    let server =
        site(json!({ "/v1beta/models": { "models": [{ "name": "models/new", "inputTokenLimit": 77_000 }] } })).await;
    let folder = tempfile::tempdir().unwrap();
    for _ in 0..2 {
        let client =
            Target { model: "new", ..GEMINI }.client(&server).with_memory(Memory::in_folder(folder.path().into()));
        client.prepare(&mut |_| {}).await;
        assert_eq!((client.context_window(), server.seen().len()), (Some(77_000), 1));
    }
}

#[tokio::test]
async fn a_refreshed_catalogue_holds_and_a_failed_refresh_keeps_it() {
    let model = json!({ "tool_call": true, "limit": { "context": 50_000 }, "cost": { "input": 1, "output": 10 } });
    let data = json!({ "openai": { "models": { "novel": model, "mute": { "tool_call": false }, "odd": 3 } } });
    let server = site(json!({ "/good": data, "/empty": {} })).await;
    let folder = tempfile::tempdir().unwrap();
    let memory = Memory::in_folder(folder.path().into());
    assert_eq!(memory.refresh_catalogue(&format!("{}/good", server.url)).await.unwrap(), 1);
    for path in ["empty", "missing"] {
        assert_has(memory.refresh_catalogue(&format!("{}/{path}", server.url)).await.unwrap_err(), "stays as it was");
    }
    let client = Target { model: "novel", ..OPENAI }.client(&server).with_memory(memory);
    client.prepare(&mut |_| {}).await;
    server.push(Answer::ok(Wire::Responses.whole(&[])));
    let cost = ask(&client, &[user("Hello")]).await.usage.cost_usd;
    assert_eq!((client.context_window(), cost), (Some(50_000), Some(0.0003)));
}

#[tokio::test]
async fn only_models_that_chat_are_offered_and_a_known_one_is_tested() {
    let names = ["antigravity-preview-05", "aqa", "deep-research-pro", "gemini-2.5-flash", "gemini-2.5-pro"];
    let models = names.map(|name| json!({ "name": name, "supportedGenerationMethods": ["generateContent"] }));
    let models = listed(GEMINI, json!({ "/v1beta/models": { "models": models } })).await;
    assert_eq!((models.len(), &*model_to_test(&models).unwrap().id), (3, "gemini-2.5-flash"));

    let tags = json!([
        { "name": "a", "capabilities": ["embedding"] },
        { "name": "b", "capabilities": ["completion"], "details": { "context_length": 8192 } },
        { "name": "c", "capabilities": ["completion", "tools"] },
    ]);
    let models = listed(OLLAMA, json!({ "/api/tags": { "models": tags } })).await;
    let facts: Vec<_> = models.iter().map(|model| (&*model.id, model.tools, model.context_window)).collect();
    assert_eq!(facts, [("b", Some(false), Some(8192)), ("c", Some(true), None)]);
    assert_eq!(model_to_test(&models).unwrap().id, "c");
}
