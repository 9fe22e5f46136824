//! A parameter that a model refuses is left out, with a notice, and remembered.

use belay_llm::{Memory, Provider};
use serde_json::json;

use crate::kit::*;
use crate::refusals::refusing;
use crate::server::Answer;
use crate::streams::{Out, Wire};

const OPUS: Target = Target { model: "claude-opus-5-5", ..ANTHROPIC };

#[tokio::test]
async fn a_refused_parameter_costs_one_request_once() {
    let effort = |effort: &str| json!({ "reasoningEffort": effort });
    let cases = [
        (
            OPUS,
            effort("none"),
            "disabled",
            "\"thinking.type.disabled\" is not supported for this model",
            "effort: none",
        ),
        (ANTHROPIC, effort("xhigh"), "xhigh", "This model does not support effort level 'xhigh'", "effort: xhigh"),
        (
            OPUS,
            json!({ "temperature": 0.5 }),
            "temperature",
            "`temperature` may only be 1 when thinking is enabled",
            "temperature: 0.5",
        ),
        (
            GEMINI,
            effort("minimal"),
            "minimal",
            "Thinking level MINIMAL is not supported for this model",
            "effort: minimal",
        ),
        (
            VERTEX_GEMINI,
            effort("none"),
            "thinkingBudget",
            "Budget 0 is invalid. This model only works in thinking mode",
            "effort: none",
        ),
        (
            OPENAI,
            effort("minimal"),
            "minimal",
            "Unsupported value: 'reasoning.effort' does not take 'minimal'",
            "effort: minimal",
        ),
        (
            OPENAI,
            json!({}),
            "summary",
            "Your organization must be verified to generate reasoning summaries",
            "summaries",
        ),
        (
            OPENAI,
            json!({}),
            "encrypted_content",
            "Encrypted content is not supported with this model",
            "encrypted_content",
        ),
        (
            VERTEX_CLAUDE,
            json!({}),
            "eager_input",
            "tools.0.custom.eager_input_streaming: Extra inputs are not permitted",
            "eager",
        ),
        (BEDROCK, json!({}), "anthropic_beta", "invalid beta flag", "eager"),
        (BEDROCK, json!({}), "cachePoint", "extraneous key [cachePoint] is not permitted", "caching"),
        (COMPATIBLE, json!({}), "stream_options", "Unknown field stream_options", "stream_options"),
        (
            COMPATIBLE,
            json!({ "maxOutputTokens": 9 }),
            "max_tokens",
            "'max_tokens' is not supported",
            "maxOutputTokens: 9",
        ),
        (COMPATIBLE, json!({}), "\"tools\"", "tools param requires --jinja flag", "in the prompt"),
        (OLLAMA, effort("high"), "think", "\"qwen\" does not support thinking", "effort: high"),
        (OLLAMA, json!({}), "\"tools\"", "qwen does not support tools", "in the prompt"),
    ];
    for (target, settings, part, words, notice) in cases {
        let (server, folder) = (refusing(target, part, 400, words).await, tempfile::tempdir().unwrap());
        for (requests, notices) in [(2, 1), (3, 0)] {
            let client =
                target.client_with(&server, settings.clone()).with_memory(Memory::in_folder(folder.path().into()));
            client.prepare(&mut |_| {}).await;
            let (reply, shown) = hello(&client, 0).await;
            let asked = server.seen().iter().filter(|seen| seen.body.to_string().contains("Hello")).count();
            assert_eq!(
                (text(&reply.expect(words)), asked, shown.notices.len()),
                ("Fine.".into(), requests, notices),
                "{words}"
            );
            shown.notices.iter().for_each(|said| assert_has(said, notice));
        }
    }
}

#[tokio::test]
async fn a_refusal_holds_for_one_value_of_one_model() {
    let (server, folder) = (refusing(ANTHROPIC, "xhigh", 400, "No such effort").await, tempfile::tempdir().unwrap());
    let first_body = async |target: Target, effort: &str| {
        let client = target.client_with(&server, json!({ "efforts": { target.model: effort, "other": "low" } }));
        let client = client.with_memory(Memory::in_folder(folder.path().into()));
        client.prepare(&mut |_| {}).await;
        let before = server.seen().len();
        ask(&client, &[user("Hello")]).await;
        server.seen()[before].body["output_config"]["effort"].clone()
    };
    assert_eq!(first_body(ANTHROPIC, "xhigh").await, "xhigh");
    assert_eq!(first_body(ANTHROPIC, "xhigh").await, json!(null));
    assert_eq!(first_body(ANTHROPIC, "high").await, "high");
    assert_eq!(first_body(OPUS, "xhigh").await, "xhigh");
}

#[tokio::test]
async fn a_parameter_that_was_not_the_cause_goes_back_in() {
    let server = refusing(OPENAI, "\"effort\"", 400, "This effort is not taken, at any temperature").await;
    let (_, shown) =
        hello(&OPENAI.client_with(&server, json!({ "temperature": 1, "reasoningEffort": "low" })), 0).await;
    assert_eq!((&server.last().body["temperature"], shown.notices.len()), (&json!(1.0), 1));
}

#[tokio::test]
async fn a_guessed_output_limit_gives_way_to_the_one_that_is_named() {
    let target = Target { model: "my-claude", ..ANTHROPIC };
    let server = refusing(target, "32000", 400, "max_tokens: 32000 > 8192, which is the maximum allowed").await;
    let client = target.client(&server);
    ask(&client, &[user("Hello")]).await;
    ask(&client, &[user("Hello")]).await;
    assert_eq!((server.seen().len(), &server.last().body["max_tokens"]), (3, &json!(8192)));
}

#[tokio::test]
async fn a_low_balance_lowers_the_output_limit() {
    let server = refusing(OPENROUTER, "never sent", 400, "").await;
    let words = "You requested up to 65536 tokens, but can only afford 8000.";
    server.push(Answer::status(402, json!({ "error": { "message": words, "code": 402 } })));
    let (_, shown) = hello(&OPENROUTER.client(&server), 0).await;
    assert_eq!(server.last().body["max_tokens"], 6000);
    assert_has(shown.notices.concat(), "6000 tokens");
}

#[tokio::test]
async fn thinking_is_shown_by_default_and_effort_has_each_makers_form() {
    let on_bedrock = |model| Target { model, ..BEDROCK };
    let fields = "/additionalModelRequestFields";
    let cases = [
        (OPUS, None, "/thinking", json!({ "type": "adaptive", "display": "summarized" })),
        (ANTHROPIC, None, "/thinking", json!(null)),
        (ANTHROPIC, None, "/tools/0/eager_input_streaming", json!(null)),
        (GEMINI, None, "/generationConfig/thinkingConfig", json!({ "includeThoughts": true })),
        (OPENAI, None, "/reasoning", json!({ "summary": "auto" })),
        (Target { model: "gpt-4.1", ..OPENAI }, Some("high"), "/reasoning", json!(null)),
        (
            Target { model: "gemma-4-31b-it", ..GEMINI },
            Some("none"),
            "/generationConfig/thinkingConfig",
            json!({ "thinkingLevel": "minimal" }),
        ),
        (BEDROCK, None, fields, json!({ "anthropic_beta": ["fine-grained-tool-streaming-2025-05-14"] })),
        (on_bedrock("openai.gpt-5.5"), Some("low"), fields, json!({ "reasoning": { "effort": "low" } })),
        (
            on_bedrock("us.amazon.nova-2-lite-v1:0"),
            Some("max"),
            fields,
            json!({ "reasoningConfig": { "type": "enabled", "maxReasoningEffort": "high" } }),
        ),
        (OPUS, Some("max"), "/max_tokens", json!(64_000)),
    ];
    for (target, effort, pointer, sent) in cases {
        let server = refusing(target, "never sent", 400, "").await;
        ask(&target.client_with(&server, json!({ "reasoningEffort": effort })), &[user("Hello")]).await;
        assert_eq!(server.last().body.pointer(pointer).unwrap_or(&json!(null)), &sent, "{}", target.model);
    }
}

#[tokio::test]
async fn the_connection_test_sends_a_tool_and_fails_where_a_turn_would() {
    let target = Target { provider: Provider::OpenAiCompatible, model: "gpt-6-sol", wire: Wire::Chat };
    let words = "Function tools with reasoning_effort are not supported. Use /v1/responses instead.";
    let server = refusing(target, "read_file", 400, words).await;
    assert_has(target.client(&server).test().await.unwrap_err(), "Azure OpenAI");

    let server = refusing(OPUS, "temperature", 400, "No temperature").await;
    OPUS.client_with(&server, json!({ "temperature": 0.1 })).test().await.unwrap();
    let server = crate::strict::server(OPUS, || Wire::Anthropic.whole(&[Out::Call("c", "read_file", "{}")])).await;
    OPUS.client(&server).test().await.unwrap();
}
