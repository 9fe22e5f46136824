//! Where one provider differs from the rest of its protocol.

use std::time::Duration;

use belay_base::ErrorCode::{self, ContextOverflow, QuotaSpent, RateLimited};
use belay_llm::{Client, Message, Part, Progress, Provider, Request, Stop};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::kit::*;
use crate::models::site;
use crate::refusals::refusing;
use crate::server::{Answer, Server};
use crate::streams::{Out, RICH, Wire, delta, finish};

const fn chat(provider: Provider, model: &'static str) -> Target {
    Target { provider, model, wire: Wire::Chat }
}

async fn accepting(target: Target) -> Server {
    refusing(target, "never sent", 400, "").await
}

/// A request, a reply of Claude's with two calls, their results and more words.
async fn begun_by_claude() -> Vec<Message> {
    let claude = Server::scripted([Answer::ok(Wire::Anthropic.whole(&RICH))]).await;
    let mut log = answered(&ask(&ANTHROPIC.client(&claude), &[user("Hello")]).await, &[Part::text("ok")]);
    log.push(user("More"));
    log
}

/// The wait before the first retry, which is not sat out. None if there is no retry.
async fn first_wait(client: &Client) -> Option<Duration> {
    let (mut first, seen) = (None, CancellationToken::new());
    let mut on = |progress: Progress| {
        if let Progress::Retry { wait, .. } = progress {
            first = Some(wait);
            seen.cancel();
        }
    };
    let request = Request { messages: &[user("Hello")], ..Request::default() };
    seen.run_until_cancelled(client.reply(request, 5, &mut on)).await;
    first
}

fn failed(error: Value) -> Answer {
    Answer::ok(Wire::Responses.frame(&[json!({ "type": "response.failed", "response": { "error": error } })]))
}

#[tokio::test]
async fn a_wait_that_is_named_in_words_is_kept() {
    let cases = [
        ("Limit reached for 30000 tokens. Please try again in 34.337s. Visit the docs.", 34_337),
        ("Please try again in 1m2.5s", 62_500),
        ("Please try again in 250ms.", 250),
        ("Please retry after 20 seconds. 5 more", 20_000),
        ("Try again in 2 minutes and 3 seconds", 123_000),
    ];
    for (message, millis) in cases {
        let server = Server::scripted([failed(json!({ "code": "rate_limit_exceeded", "message": message }))]).await;
        let wait = first_wait(&OPENAI.client(&server)).await.unwrap();
        assert_eq!((wait.as_secs_f64() * 1e3).round(), f64::from(millis), "{message}");
    }
}

#[tokio::test]
async fn each_failure_is_in_its_class() {
    let error = |code: &str, message: &str| json!({ "error": { "code": code, "message": message } });
    let quota = "You exceeded your current quota, please check your plan and billing details.";
    let detail = json!({ "type": "invalid_request_error", "message": { "detail": [{ "loc": ["body", "seed"], "msg": "Too odd" }] } });
    let cases = [
        (429, error("insufficient_quota", quota), QuotaSpent, false, "credit"),
        (429, error("insufficient_quota", &format!("{quota} See error-code#token-limit")), RateLimited, true, "Wait"),
        (
            413,
            error("rate_limit_exceeded", "Request too large on tokens per minute (TPM)"),
            RateLimited,
            false,
            "Compact",
        ),
        (400, error("tool_use_failed", "Failed to call a function"), ErrorCode::Provider, true, "broken call"),
        (422, detail, ErrorCode::Provider, false, "body.seed: Too odd"),
    ];
    for (status, body, code, is_retried, words) in cases {
        let server = Server::start(move |_| Answer::status(status, &body)).await;
        let error = hello(&COMPATIBLE.client(&server), 0).await.0.unwrap_err();
        assert_eq!(
            (error.code, first_wait(&COMPATIBLE.client(&server)).await.is_some()),
            (code, is_retried),
            "{words}"
        );
        assert_has(error, words);
    }
    for code in ["cyber_policy", "bio_policy", "misalignment_policy_violation"] {
        let server = Server::scripted([failed(json!({ "code": code, "message": "Flagged" }))]).await;
        assert_has(hello(&OPENAI.client(&server), 5).await.0.unwrap_err(), "policy blocks");
    }
}

#[tokio::test]
async fn each_overflow_is_recognised_with_its_limit() {
    let cases = [
        ("This model's maximum prompt length is 1310 but the request contains 5378 tokens.", Some(1310)),
        ("Range of input length should be [1, 3072]", Some(3072)),
        ("Your request exceeded model token limit: 2621 (requested: 2911)", Some(2621)),
        ("Prompt too long", None),
        ("Prompt exceeds max length", None),
        ("invalid params, context window exceeds limit", None),
        ("The input (5000 tokens) is longer than the model's context length (4096 tokens).", Some(4096)),
        ("Input length 1319 exceeds the maximum allowed input length of 1310 tokens.", Some(1310)),
        ("You passed 9000 input tokens. However, the model's context length is only 8192 tokens", Some(8192)),
    ];
    for (words, limit) in cases {
        let client = COMPATIBLE.client(&refusing(COMPATIBLE, "Hello", 400, words).await);
        assert_eq!(
            (hello(&client, 0).await.0.unwrap_err().code, client.context_window()),
            (ContextOverflow, limit),
            "{words}"
        );
    }
}

#[tokio::test]
async fn odd_finish_reasons_are_no_success() {
    let cases = [
        ("network_error", Err(ErrorCode::Provider)),
        ("model_context_window_exceeded", Ok(Stop::Length)),
        ("sensitive", Ok(Stop::Refused)),
    ];
    for (reason, outcome) in cases {
        let server =
            Server::scripted([Answer::ok(Wire::Chat.frame(&[delta(json!({ "content": "I" })), finish(reason)]))]).await;
        let reply = hello(&chat(Provider::Glm, "glm-5").client(&server), 0).await.0;
        assert_eq!(reply.map(|reply| reply.stop).map_err(|error| error.code), outcome, "{reason}");
    }
    let long =
        json!({ "candidates": [{ "content": { "parts": [{ "text": "So" }] }, "finishReason": "CONTINUATION" }] });
    let server = Server::scripted([Answer::ok(Wire::Gemini.frame(&[long]))]).await;
    assert_eq!(ask(&GEMINI.client(&server), &[user("Hello")]).await.stop, Stop::Length);
}

#[tokio::test]
async fn mistral_gets_its_order_of_roles_its_ids_and_its_thinking_back() {
    let target = chat(Provider::Mistral, "magistral-medium-latest");
    let server = refusing(target, "stream_options", 500, "").await;
    let thought = json!({ "type": "thinking", "thinking": [{ "type": "text", "text": "Hm." }] });
    let pieces = [json!([thought]), json!([{ "type": "text", "text": "Do not " }]), json!("delete it.")];
    let events: Vec<_> =
        pieces.iter().map(|content| delta(json!({ "content": content }))).chain([finish("stop")]).collect();
    server.push(Answer::ok(Wire::Chat.frame(&events)));
    let mut log = begun_by_claude().await;
    let (reply, shown) = ask_with(&target.client(&server), &log, &tools(), 0).await;
    assert_eq!((&*shown.reasoning, &*shown.text), ("Hm.", "Do not delete it."));

    log.extend([Message::Assistant(reply.unwrap()), user("Why?")]);
    ask(&target.client(&server), &log).await;
    let messages = server.last().body["messages"].as_array().unwrap().clone();
    let roles: Vec<_> = messages.iter().map(|message| message["role"].as_str().unwrap()).collect();
    assert_eq!(roles, ["system", "user", "assistant", "tool", "tool", "assistant", "user", "assistant", "user"]);
    assert_eq!(messages[3]["tool_call_id"].as_str().unwrap().len(), 9);
    assert_eq!(messages[7]["content"], json!([thought, { "type": "text", "text": "Do not delete it." }]));
}

#[tokio::test]
async fn a_server_that_wants_mistrals_order_under_another_name_gets_it() {
    let server = accepting(COMPATIBLE).await;
    server.push(Answer::status(500, json!({ "error": { "message": "Unexpected role 'user' after role 'tool'" } })));
    ask(&COMPATIBLE.client(&server), &begun_by_claude().await).await;
    assert_eq!(server.last().body["messages"][5]["role"], "assistant");
}

#[tokio::test]
async fn kimi_and_deepseek_get_reasoning_content_on_another_models_calls() {
    let cases = [
        (Provider::Kimi, "k3", json!(" ")),
        (Provider::OpenAiCompatible, "deepseek-v4", json!("")),
        (Provider::Groq, "kimi-k2", json!(null)),
    ];
    for (provider, model, sent) in cases {
        let server = accepting(COMPATIBLE).await;
        ask(&chat(provider, model).client(&server), &begun_by_claude().await).await;
        assert_eq!(server.last().body["messages"][2]["reasoning_content"], sent, "{model}");
    }
}

#[tokio::test]
async fn the_cost_with_ones_own_upstream_key_is_the_whole_cost() {
    let usage = json!({ "cost": 0.25, "is_byok": true, "cost_details": { "upstream_inference_cost": 1.25 } });
    let server = Server::scripted([Answer::ok(Wire::Chat.frame(&[finish("stop"), json!({ "usage": usage })]))]).await;
    assert_eq!(ask(&OPENROUTER.client(&server), &[user("Hello")]).await.usage.cost_usd, Some(1.5));
}

#[tokio::test]
async fn nova_gets_no_cache_point_beside_a_result() {
    let (target, log) = (Target { model: "us.amazon.nova-pro-v1:0", ..BEDROCK }, begun_by_claude().await);
    let server = accepting(target).await;
    ask(&target.client(&server), &log[..log.len() - 1]).await;
    let has_marker = |at: usize| server.last().body["messages"][at].to_string().contains("cachePoint");
    assert_eq!((has_marker(0), has_marker(2)), (true, false));
}

#[tokio::test]
async fn an_application_profile_is_the_model_behind_it() {
    let target = Target { model: "arn:aws:bedrock:r-1:1:application-inference-profile/x7", ..BEDROCK };
    let path = "/inference-profiles/arn%3Aaws%3Abedrock%3Ar-1%3A1%3Aapplication-inference-profile%2Fx7";
    let behind = json!({ "models": [{ "modelArn": "arn:aws:bedrock:::foundation-model/anthropic.claude-haiku-4-5-20251001-v1:0" }] });
    for (pages, thinking, has_price) in [(json!({ path: behind }), "enabled", true), (json!({}), "adaptive", false)] {
        let server = site(pages).await;
        let client = target.client_with(&server, json!({ "reasoningEffort": "low" }));
        client.prepare(&mut |_| {}).await;
        server.push(Answer::ok(Wire::Bedrock.whole(&[])));
        assert_eq!(ask(&client, &[user("Hello")]).await.usage.cost_usd.is_some(), has_price);
        let body = server.last().body;
        assert_eq!(body["additionalModelRequestFields"]["thinking"]["type"], thinking);
        assert_eq!(body["inferenceConfig"]["maxTokens"], 32_000);
        assert_has(body, "cachePoint");
    }
}

#[tokio::test]
async fn bound_thinking_is_left_out_once_what_came_before_it_has_changed() {
    let target = Target { model: "claude-opus-5-5", ..ANTHROPIC };
    let server = accepting(target).await;
    server.push(Answer::ok(Wire::Anthropic.whole(&RICH)));
    let messages = &answered(&ask(&target.client(&server), &[user("Hello")]).await, &[]);
    for (before_last_rewrite, is_sent) in [(1, true), (2, false)] {
        let request = Request { messages, tools: &tools(), before_last_rewrite, ..Request::default() };
        target.client(&server).reply(request, 0, &mut |_| {}).await.unwrap();
        assert_eq!(server.last().body.to_string().contains("sig-1"), is_sent);
    }
}

#[tokio::test]
async fn a_pasted_endpoint_leads_to_the_right_address() {
    let azure = Target { provider: Provider::Azure, ..OPENAI };
    let cases = [
        (azure, "/", "/openai/v1/responses"),
        (azure, "/openai/v1", "/openai/v1/responses"),
        (azure, "/openai/responses?api-version=2025-04-01-preview", "/openai/v1/responses"),
        (azure, "/team/openai/deployments/d/chat/completions?api-version=1&a=b", "/team/openai/v1/responses?a=b"),
        (OPENAI, "/openai/responses?api-version=1", "/openai/responses?api-version=1"),
        (COMPATIBLE, "/v1/chat/completions", "/v1/chat/completions"),
        (ANTHROPIC, "/v1/messages", "/v1/messages"),
    ];
    for (target, pasted, path) in cases {
        let server = accepting(target).await;
        ask(&target.client_with(&server, json!({ "baseUrl": format!("{}{pasted}", server.url) })), &[user("Hello")])
            .await;
        assert_eq!(server.last().path, path);
    }
}

#[tokio::test]
async fn each_preset_speaks_its_protocol_to_a_strict_server() {
    let chats = [Provider::Mistral, Provider::Xai, Provider::Groq, Provider::Qwen, Provider::Kimi, Provider::Glm];
    let targets =
        chats.map(|provider| chat(provider, "m")).into_iter().chain([Target { provider: Provider::Azure, ..OPENAI }]);
    for target in targets {
        let server = accepting(target).await;
        assert_eq!(text(&ask(&target.client(&server), &begun_by_claude().await).await), "Fine.");
        assert_eq!(crate::strict::check(target, &server.last().body), Ok(()), "{target:?}");
        assert_eq!(server.last().headers["authorization"], format!("Bearer {KEY}"));
    }
}

#[tokio::test]
async fn a_google_api_key_is_no_bearer_token() {
    let server = accepting(VERTEX_GEMINI).await;
    let client = Client::new(VERTEX_GEMINI.account(&server, json!({})), Some("AIza-dummy".into()), "gemini".into());
    ask(&client.unwrap(), &[user("Hello")]).await;
    let headers = server.last().headers;
    assert_eq!((&*headers["x-goog-api-key"], headers.get("authorization")), ("AIza-dummy", None));
}

#[tokio::test]
async fn an_emoji_may_come_in_two_events() {
    let event =
        |content| format!("data: {{\"choices\":[{{\"delta\":{{\"content\":\"{content}\"}}}}]}}\n\n").into_bytes();
    let stream = [event(r"Go \ud83e"), event(r"\uddd7 \ud83e"), event(r"\uddd7!"), Wire::Chat.whole(&[Out::Say("")])];
    let server = Server::scripted([Answer::ok(stream.concat())]).await;
    assert_eq!(text(&ask(&COMPATIBLE.client(&server), &[user("Hello")]).await), "Go 🧗 🧗!");
}
