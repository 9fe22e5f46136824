//! Addresses, headers and the fields that settings become.

use belay_llm::Client;
use serde_json::{Value, json};

use crate::kit::*;
use crate::server::{Answer, Seen, Server};
use crate::streams::{Out, RICH, Wire};

async fn sent(target: Target, settings: Value) -> Seen {
    let server = Server::scripted([Answer::ok(target.wire.whole(&[]))]).await;
    ask(&target.client_with(&server, settings), &[user("Hello")]).await;
    server.last()
}

#[tokio::test]
async fn each_provider_gets_its_own_path_and_key_header() {
    let cases = [
        (ANTHROPIC, "", "/v1/messages", "x-api-key"),
        (ANTHROPIC, "/proxy/v1/", "/proxy/v1/messages", "x-api-key"),
        (OPENAI, "/v1", "/v1/responses", "authorization"),
        (COMPATIBLE, "/openai/?api-version=1", "/openai/chat/completions?api-version=1", "authorization"),
        (OPENROUTER, "/api/v1", "/api/v1/chat/completions", "authorization"),
        (DEEPSEEK, "", "/chat/completions", "authorization"),
        (LM_STUDIO, "", "/v1/chat/completions", "authorization"),
        (GEMINI, "", "/v1beta/models/gemini-3-flash-preview:streamGenerateContent?alt=sse", "x-goog-api-key"),
        (
            Target { model: "../x?y#z", ..GEMINI },
            "",
            "/v1beta/models/..%2Fx%3Fy%23z:streamGenerateContent?alt=sse",
            "x-goog-api-key",
        ),
        (
            VERTEX_GEMINI,
            "",
            "/v1beta1/projects/p/locations/r-1/publishers/google/models/gemini-2.5-pro:streamGenerateContent?alt=sse",
            "authorization",
        ),
        (
            VERTEX_CLAUDE,
            "",
            "/v1/projects/p/locations/r-1/publishers/anthropic/models/claude-sonnet-4-5@20250929:streamRawPredict",
            "authorization",
        ),
        (Target { model: "arn:aws:x/y", ..BEDROCK }, "", "/model/arn%3Aaws%3Ax%2Fy/converse-stream", "authorization"),
        (OLLAMA, "/v1", "/api/chat", "authorization"),
    ];
    for (target, base, path, header) in cases {
        let server = Server::scripted([Answer::ok(target.wire.whole(&[]))]).await;
        let settings = json!({ "baseUrl": format!("{}{base}", server.url), "headers": { "X-Team": "blue" } });
        ask(&target.client_with(&server, settings), &[user("Hello")]).await;
        let (seen, key) = (server.last(), if header == "authorization" { format!("Bearer {KEY}") } else { KEY.into() });
        assert_eq!((&*seen.path, &seen.headers[header], &*seen.headers["x-team"]), (path, &key, "blue"));
        assert_has(seen.body, "Be brief.");
    }
}

#[tokio::test]
async fn sampling_and_reasoning_are_sent_only_when_set() {
    let adaptive = json!({ "type": "adaptive", "display": "summarized" });
    let budget = json!({ "type": "enabled", "budget_tokens": 4096 });
    let cases = [
        (ANTHROPIC, "/temperature", "/max_tokens", "/thinking", adaptive),
        (ANTHROPIC, "/temperature", "/max_tokens", "/output_config/effort", json!("low")),
        (VERTEX_CLAUDE, "/temperature", "/max_tokens", "/thinking", budget.clone()),
        (OPENAI, "/temperature", "/max_output_tokens", "/reasoning/effort", json!("low")),
        (COMPATIBLE, "/temperature", "/max_tokens", "/reasoning_effort", json!("low")),
        (
            Target { model: "gpt-5", ..COMPATIBLE },
            "/temperature",
            "/max_completion_tokens",
            "/reasoning_effort",
            json!("low"),
        ),
        (OPENROUTER, "/temperature", "/max_tokens", "/reasoning/effort", json!("low")),
        (
            GEMINI,
            "/generationConfig/temperature",
            "/generationConfig/maxOutputTokens",
            "/generationConfig/thinkingConfig/thinkingLevel",
            json!("low"),
        ),
        (
            VERTEX_GEMINI,
            "/generationConfig/temperature",
            "/generationConfig/maxOutputTokens",
            "/generationConfig/thinkingConfig/thinkingBudget",
            json!(4096),
        ),
        (
            BEDROCK,
            "/inferenceConfig/temperature",
            "/inferenceConfig/maxTokens",
            "/additionalModelRequestFields/thinking",
            budget,
        ),
        (OLLAMA, "/options/temperature", "/options/num_predict", "/think", json!("low")),
    ];
    for (target, temperature, limit, effort, asked) in cases {
        let set =
            sent(target, json!({ "temperature": 0.5, "maxOutputTokens": 9000, "reasoningEffort": "low" })).await.body;
        let pointers = [temperature, limit, effort];
        assert_eq!(
            pointers.map(|at| set.pointer(at).cloned()),
            [json!(0.5), json!(9000), asked].map(Some),
            "{target:?}"
        );
        let required = matches!(target.wire, Wire::Anthropic | Wire::Bedrock).then_some(json!(32_000));
        let unset = sent(target, json!({})).await.body;
        assert_eq!(pointers.map(|at| unset.pointer(at).cloned()), [None, required, None], "{target:?}");
    }
}

#[tokio::test]
async fn a_thinking_budget_waits_until_another_models_calls_are_over() {
    let server = Server::scripted([Answer::ok(Wire::Chat.whole(&RICH))]).await;
    let mut log = answered(&ask(&COMPATIBLE.client(&server), &[user("Hello")]).await, &[]);
    let client = VERTEX_CLAUDE.client_with(&server, json!({ "reasoningEffort": "high" }));
    for thinks in [false, true] {
        server.push(Answer::ok(Wire::Anthropic.whole(&[Out::Say("Done.")])));
        let reply = ask(&client, &log).await;
        assert_eq!(server.last().body.get("thinking").is_some(), thinks);
        log.extend([belay_llm::Message::Assistant(reply), user("Next")]);
    }
}

#[tokio::test]
async fn each_provider_gets_its_cache_markers_and_version() {
    let (marker, point) = (json!({ "type": "ephemeral" }), json!({ "type": "default" }));
    let cases = [
        (ANTHROPIC, "/system/0/cache_control", marker.clone()),
        (ANTHROPIC, "/messages/0/content/0/cache_control", marker.clone()),
        (VERTEX_CLAUDE, "/anthropic_version", json!("vertex-2023-10-16")),
        (OPENAI, "/prompt_cache_key", json!("chat-1")),
        (OPENROUTER, "/cache_control", marker),
        (OPENROUTER, "/session_id", json!("chat-1")),
        (BEDROCK, "/system/1/cachePoint", point.clone()),
        (BEDROCK, "/messages/0/content/1/cachePoint", point),
    ];
    for (target, pointer, value) in cases {
        assert_eq!(sent(target, json!({})).await.body.pointer(pointer), Some(&value), "{target:?} {pointer}");
    }
    assert_eq!(sent(VERTEX_CLAUDE, json!({})).await.body.get("model"), None);
    assert_eq!(sent(ANTHROPIC, json!({})).await.headers["anthropic-version"], "2023-06-01");
    assert_eq!(sent(ANTHROPIC, json!({ "apiVersion": "2026-10-21" })).await.headers["anthropic-version"], "2026-10-21");
}

#[tokio::test]
async fn extra_body_adds_replaces_and_removes() {
    let extra = json!({ "options": { "seed": 1 }, "model": "other", "shift": null });
    let body = sent(OLLAMA, json!({ "extraBody": extra })).await.body;
    assert_eq!(
        (&body["options"], &body["model"], body.get("shift")),
        (&json!({ "num_ctx": 65_536, "seed": 1 }), &json!("other"), None)
    );
}

#[tokio::test]
async fn odd_tool_names_stay_distinct_and_come_back_as_they_were() {
    let names =
        ["a.b".into(), "a_b".into(), "a b".into(), "x".repeat(70), "x".repeat(71), "1st".into(), "读".to_owned()];
    let tools = names.clone().map(|name| tool(&name, json!({})));
    let server =
        Server::start(|seen| {
            crate::strict::check(COMPATIBLE, &seen.body).unwrap();
            let tools = seen.body["tools"].as_array().unwrap().iter();
            Answer::ok(Wire::Chat.whole(&Vec::from_iter(
                tools.map(|tool| Out::Call("", tool["function"]["name"].as_str().unwrap(), "")),
            )))
        })
        .await;
    let reply = ask_with(&COMPATIBLE.client(&server), &[user("Hello")], &tools, 0).await.0.unwrap();
    assert!(reply.calls().map(|call| &call.name).eq(&names));
}

#[tokio::test]
async fn a_schema_is_made_portable() {
    let branches =
        json!([{ "properties": { "any": true, "never": false } }, { "properties": { "list": { "type": "array" } } }]);
    let server = Server::scripted([Answer::ok(Wire::Chat.whole(&[]))]).await;
    let tools = [tool("t", json!({ "$schema": "x", "anyOf": branches }))];
    ask_with(&COMPATIBLE.client(&server), &[user("Hello")], &tools, 0).await.0.unwrap();
    let portable = json!({ "type": "object", "properties": { "any": {}, "list": { "type": "array", "items": {} } } });
    assert_eq!(server.last().body["tools"][0]["function"]["parameters"], portable);
}

#[tokio::test]
async fn a_connection_test_ends_at_the_first_word() {
    let word = Wire::Gemini.frame(&Wire::Gemini.events(&[Out::Say("OK")], false)[..1]);
    let server = Server::scripted([Answer::ok(word).hanging(), Answer::status(401, "No")]).await;
    let client: Client = GEMINI.client(&server);
    client.test().await.unwrap();
    assert_eq!(client.test().await.unwrap_err().code, belay_base::ErrorCode::BadKey);
}
