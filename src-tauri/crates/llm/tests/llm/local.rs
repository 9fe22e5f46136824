//! What a local server says of its model decides how the model is asked.

use belay_llm::{Progress, Stage};
use serde_json::{Value, json};

use crate::kit::*;
use crate::models::site;
use crate::server::Answer;
use crate::streams::{Out, Wire, delta, finish};

fn llama_cpp(has_calls: bool, billions: u64) -> Value {
    let abilities = json!({ "supports_tools": true, "supports_tool_calls": has_calls });
    json!({
        "/props": { "default_generation_settings": { "n_ctx": 32_768 }, "chat_template_caps": abilities },
        "/v1/models": { "data": [{ "id": "file.gguf", "meta": { "n_params": billions * 1_000_000_000 } }] },
    })
}

fn ollama(abilities: Value, size: &str) -> Value {
    json!({ "/api/show": { "capabilities": abilities, "details": { "parameter_size": size } }, "/api/ps": { "models": [] } })
}

#[tokio::test]
async fn calls_are_native_or_text_or_constrained_as_the_server_can() {
    let cases = [
        (COMPATIBLE, llama_cpp(true, 3), "native", true),
        (COMPATIBLE, llama_cpp(false, 3), "schema", true),
        (COMPATIBLE, llama_cpp(false, 30), "text", false),
        (OLLAMA, ollama(json!(["completion", "tools"]), "32.8B"), "native", false),
        (OLLAMA, ollama(json!(["completion"]), "4.3B"), "schema", true),
        (OLLAMA, ollama(json!(["completion"]), "27B"), "text", false),
        (Target { model: "qwen3-30b-a3b", ..COMPATIBLE }, json!({}), "native", false),
        (Target { model: "Llama-3.2-3B-Instruct", ..COMPATIBLE }, json!({}), "native", true),
    ];
    for (target, pages, way, is_small) in cases {
        let server = site(pages).await;
        let client = target.client(&server);
        client.prepare(&mut |_| {}).await;
        server.push(Answer::ok(target.wire.whole(&[])));
        ask(&client, &[user("Hello")]).await;
        let body = server.last().body;
        let ways = [
            ("native", body["tools"].is_array()),
            ("schema", body["response_format"].is_object() || body["format"].is_object()),
            ("text", body["messages"][0].to_string().contains("<tool_call>")),
        ];
        let used: Vec<_> = ways.iter().filter(|(_, is_used)| *is_used).map(|(way, _)| *way).collect();
        assert_eq!((used, client.is_small()), (vec![way], is_small), "{body}");
    }
}

#[tokio::test]
async fn a_constrained_reply_is_a_call_or_words_for_the_user() {
    let hints =
        json!({ "inLines": "content", "examples": [{ "request": "Make b.", "arguments": { "content": "b\n" } }] });
    let tools = [tool(
        "create",
        json!({ "properties": { "content": { "type": "string" } }, "required": ["content"], "x-belay": hints }),
    )];
    let server = site(llama_cpp(false, 3)).await;
    let client = COMPATIBLE.client(&server);
    client.prepare(&mut |_| {}).await;
    let cases = [
        (
            r#"{"name": "create", "arguments": {"lines": ["{", "}"]}}"#,
            "stop",
            "",
            json!([["create", { "content": "{\n}\n" }]]),
        ),
        (
            r#"{"name": "final_answer", "arguments": {"text": "A \"b\"\n\ud83e\uddd7\\"}}"#,
            "stop",
            "A \"b\"\n🧗\\",
            json!([]),
        ),
        (r#"{"arguments": {"text": "Late."}, "name": "final_answer"}"#, "stop", "Late.", json!([])),
        (r#"{"name": "create", "arguments": {"lines": ["a"#, "length", "", json!([])),
        ("The schema was ignored.", "stop", "The schema was ignored.", json!([])),
    ];
    for (written, reason, said, made) in cases {
        let events: Vec<_> =
            written.chars().map(|letter| delta(json!({ "content": letter }))).chain([finish(reason)]).collect();
        server.push(Answer::ok(Wire::Chat.frame(&events)));
        let (reply, shown) = ask_with(&client, &[user("Hello")], &tools, 0).await;
        let reply = reply.unwrap();
        assert_eq!((&*text(&reply), &*shown.text, &calls(&reply)), (said, said, &made), "{written}");
        if made != json!([]) {
            server.push(Answer::ok(Wire::Chat.whole(&[])));
            ask_with(&client, &answered(&reply, &[]), &tools, 0).await.0.unwrap();
            assert_eq!(server.last().body["messages"][2]["content"], written, "the history has it as it was written");
        }
    }
    let body = server.last().body;
    assert_has(
        body["messages"][0]["content"].as_str().unwrap(),
        "Make b.\n{\"name\": \"create\", \"arguments\": {\"lines\": [\"b\"]}}",
    );
    assert!(!body.to_string().contains("x-belay"));
}

#[tokio::test]
async fn a_refused_schema_gives_way_to_calls_in_text() {
    let server = site(llama_cpp(false, 3)).await;
    let client = COMPATIBLE.client(&server);
    client.prepare(&mut |_| {}).await;
    server.push(Answer::status(400, json!({ "error": { "message": "Failed to parse grammar" } })));
    server.push(Answer::ok(Wire::Chat.whole(&[Out::Say(r#"<tool_call>{"name": "list"}</tool_call>"#)])));
    assert_eq!(calls(&ask(&client, &[user("Hello")]).await), json!([["list", {}]]));
    assert!(server.last().body["response_format"].is_null());
}

#[tokio::test]
async fn loading_and_reading_are_reported() {
    let server = site(llama_cpp(true, 3)).await;
    server.push(Answer::status(503, json!({ "error": { "message": "Loading model", "code": 503 } })));
    let (client, mut is_loading) = (COMPATIBLE.client(&server), false);
    client.prepare(&mut |progress| is_loading = matches!(progress, Progress::Stage(Stage::Loading))).await;
    assert_eq!((is_loading, client.context_window()), (true, Some(32_768)));
    let progress = json!({ "choices": [], "prompt_progress": { "total": 500, "cache": 100, "processed": 200 } });
    server.push(Answer::ok(Wire::Chat.frame(&[progress, finish("stop")])));
    assert_eq!(hello(&client, 0).await.1.stages, [None, Some(25)].map(|percent| Stage::Reading { percent }));

    let server = site(ollama(json!(["tools"]), "8B")).await;
    let client = OLLAMA.client(&server);
    client.prepare(&mut |_| {}).await;
    for stage in [Stage::Loading, Stage::Reading { percent: None }] {
        server.push(Answer::ok(Wire::Ollama.whole(&[])));
        assert_eq!(hello(&client, 0).await.1.stages, [stage]);
    }
}
