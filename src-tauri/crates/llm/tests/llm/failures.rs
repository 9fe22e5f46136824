//! Which failures are retried, after how long, and what the user is told.

use std::time::Duration;

use belay_base::ErrorCode::{self, *};
use belay_llm::{Progress, Request};
use serde_json::{Value, json};
use tokio::sync::Notify;

use crate::kit::*;
use crate::server::{Answer, Server};
use crate::streams::{Out, RICH, Wire, delta, finish};

fn said(words: &str) -> Value {
    json!({ "error": { "message": words } })
}

fn fine(wire: Wire) -> Answer {
    Answer::ok(wire.whole(&[Out::Say("Fine.")]))
}

/// The wait before the first retry, which is not sat out. None where there is no retry.
async fn first_wait(target: Target, answer: Answer) -> Option<Duration> {
    let server = Server::scripted([answer]).await;
    let (client, messages) = (target.client(&server), [user("Hello")]);
    let (tell, mut told) = tokio::sync::mpsc::unbounded_channel();
    let mut on = |progress: Progress| {
        if let Progress::Retry { wait, .. } = progress {
            tell.send(wait).unwrap();
        }
    };
    tokio::select! {
        biased;
        wait = told.recv() => wait,
        _ = client.reply(Request { messages: &messages, ..Request::default() }, 1, &mut on) => None,
    }
}

async fn check(target: Target, answer: Answer, code: ErrorCode, is_retried: bool, words: &str) {
    let server = Server::scripted([answer.clone()]).await;
    let error = hello(&target.client(&server), 0).await.0.unwrap_err();
    assert_eq!((error.code, first_wait(target, answer).await.is_some()), (code, is_retried), "{error}");
    assert_has(error, words);
}

#[tokio::test]
async fn a_status_is_explained_and_retried_only_if_it_can_pass() {
    let cases = [
        (401, said("Wrong key"), BadKey, false, "Wrong key. Check this provider's key, and"),
        (
            400,
            json!({ "error": { "message": "No good", "details": [{ "reason": "API_KEY_INVALID" }] } }),
            BadKey,
            false,
            "No good",
        ),
        (403, json!({ "Message": "Not allowed" }), BadKey, false, "Not allowed"),
        (402, said("No credit"), QuotaSpent, false, "Add to it"),
        (429, json!({ "error": { "message": "Pay", "code": "insufficient_quota" } }), QuotaSpent, false, "Pay"),
        (400, said("Your credit balance is too low"), QuotaSpent, false, "too low"),
        (
            429,
            json!([{ "error": { "message": "Quota", "details": [{ "quotaId": "RequestsPerDay" }] } }]),
            QuotaSpent,
            false,
            "Quota",
        ),
        (429, json!({ "message": "Too many tokens, please wait" }), RateLimited, true, "please wait"),
        (
            429,
            json!({ "error": { "message": "Upstream", "metadata": { "raw": "slow down" } } }),
            RateLimited,
            true,
            "slow down",
        ),
        (529, said("Overloaded"), Overloaded, true, "(529)"),
        (500, said("Oops"), Provider, true, "Oops"),
        (408, json!({}), Provider, true, "(408)"),
        (500, said("This option requires the --jinja flag"), Provider, false, "--jinja"),
        (400, said("temperature is not allowed"), Provider, false, "temperature"),
        (404, json!({ "error": "model 'x' not found" }), ModelNotFound, false, "model 'x' not found"),
        (404, json!({ "detail": "Not Found" }), Provider, false, "base URL"),
        (200, said("Unexpected endpoint"), Provider, false, "Unexpected endpoint. Check this provider's base URL"),
    ];
    for (status, body, code, is_retried, words) in cases {
        check(COMPATIBLE, Answer::status(status, body), code, is_retried, words).await;
    }
    let page = "<html><title>Sign in</title><body>…</body></html>";
    check(COMPATIBLE, Answer::status(200, page), Provider, false, "a web page, \"Sign in\"").await;
    check(ANTHROPIC, Answer::status(500, "Oops").header("x-should-retry", "false"), Provider, false, "Oops").await;
    check(ANTHROPIC, Answer::status(429, "").header("retry-after", "7200"), RateLimited, false, "120 minutes").await;
}

#[tokio::test]
async fn an_error_inside_a_stream_fails_it_even_after_the_finish() {
    let cases = [
        (
            ANTHROPIC,
            json!({ "type": "error", "error": { "type": "overloaded_error", "message": "Words" } }),
            Overloaded,
            true,
        ),
        (OPENAI, json!({ "type": "error", "code": "rate_limit_exceeded", "message": "Words" }), RateLimited, true),
        (
            OPENAI,
            json!({ "type": "response.failed", "response": { "error": { "code": "insufficient_quota", "message": "Words" } } }),
            QuotaSpent,
            false,
        ),
        (OPENROUTER, json!({ "error": { "code": 400, "message": "Words" } }), Provider, false),
        (
            OPENROUTER,
            json!({ "choices": [{ "finish_reason": "error", "error": { "code": 502, "message": "Words" } }] }),
            Overloaded,
            true,
        ),
        (GEMINI, json!({ "error": { "code": 503, "message": "Words" } }), Overloaded, true),
        (GEMINI, json!({ "candidates": [{ "finishReason": "Words" }] }), Provider, true),
        (BEDROCK, json!({ "throttlingException": { "message": "Words" } }), RateLimited, true),
        (BEDROCK, json!({ "validationException": { "message": "Words" } }), Provider, false),
        (OLLAMA, json!({ "error": "Words" }), Provider, true),
    ];
    for (target, error, code, is_retried) in cases {
        let events = [target.wire.events(&RICH, false), vec![error]].concat();
        check(target, Answer::ok(target.wire.frame(&events)), code, is_retried, "Words").await;
    }
    check(COMPATIBLE, Answer::ok("event: error\ndata: Words\n\n"), Provider, true, "Words").await;
}

#[tokio::test]
async fn the_servers_wait_is_obeyed() {
    let limited = || Answer::status(429, said("Slow down"));
    let in_body = json!({ "error": { "message": "Slow down", "details": [{ "retryDelay": "34.5s" }] } });
    let cases = [
        (limited().header("retry-after", "17"), 17_000),
        (limited().header("retry-after", "17").header("retry-after-ms", "16500"), 16_500),
        (Answer::status(429, in_body), 34_500),
    ];
    for (answer, millis) in cases {
        assert_eq!(first_wait(COMPATIBLE, answer).await, Some(Duration::from_millis(millis)));
    }
    for nonsense in ["-1", "NaN", "1e400", "soon"] {
        let wait = first_wait(COMPATIBLE, limited().header("retry-after", nonsense)).await.unwrap();
        assert!((2000..=2500).contains(&wait.as_millis()), "{nonsense}");
    }
}

#[tokio::test]
async fn waits_double_until_the_retries_run_out() {
    let server = Server::start(|_| Answer::status(503, "Busy")).await;
    let (reply, shown) = hello(&COMPATIBLE.client(&server), 2).await;
    assert_eq!((reply.unwrap_err().code, server.seen().len()), (Overloaded, 3));
    assert!((750..=1000).contains(&shown.waits[0].as_millis()) && (1500..=2000).contains(&shown.waits[1].as_millis()));
}

#[tokio::test]
async fn a_stream_that_ends_inside_a_call_is_retried_and_kept_once() {
    let cut = Wire::Anthropic.frame(&Wire::Anthropic.events(&RICH[1..3], false)[..8]);
    let server = Server::scripted([Answer::ok(cut), fine(Wire::Anthropic)]).await;
    let (reply, shown) = hello(&ANTHROPIC.client(&server), 1).await;
    let reply = reply.unwrap();
    assert_eq!((text(&reply), calls(&reply), shown.waits.len()), ("Fine.".into(), json!([]), 1));
    assert_eq!(server.seen()[0].body, server.seen()[1].body);
}

#[tokio::test]
async fn silence_after_one_chunk_is_a_failed_attempt() {
    let chunk = format!("data: {}\n\n", delta(json!({ "content": "So" })));
    let server = Server::start(move |_| Answer::ok(&chunk).hanging()).await;
    let (reply, shown) = hello(&COMPATIBLE.client_with(&server, json!({ "idleTimeoutSeconds": 1 })), 1).await;
    assert_has(reply.unwrap_err(), "silent for 1 s");
    assert_eq!(shown.waits.len(), 1);
}

#[tokio::test]
async fn a_whole_reply_is_kept_when_the_server_never_closes() {
    let events = format!("data: {}\n\ndata: {}\n\n", delta(json!({ "content": "All." })), finish("stop"));
    let server = Server::scripted([Answer::ok(events).hanging()]).await;
    assert_eq!(text(&hello(&COMPATIBLE.client(&server), 0).await.0.unwrap()), "All.");
}

#[tokio::test]
async fn dropping_a_reply_closes_its_connection() {
    let server =
        Server::scripted([Answer::ok(format!("data: {}\n\n", delta(json!({ "content": "So" })))).hanging()]).await;
    let (client, messages, began) = (COMPATIBLE.client(&server), [user("Hello")], Notify::new());
    let mut on = |_: Progress| began.notify_one();
    tokio::select! {
        () = began.notified() => {}
        reply = client.reply(Request { messages: &messages, ..Request::default() }, 0, &mut on) => panic!("{reply:?}"),
    }
    tokio::time::timeout(Duration::from_secs(60), server.left.notified()).await.unwrap();
}

#[tokio::test]
async fn an_overflow_is_never_retried_and_teaches_the_real_limit() {
    let cases = [
        (400, said("prompt is too long: 210000 tokens > 200000 maximum"), Some(200_000)),
        (400, said("input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000"), Some(200_000)),
        (
            400,
            said("This model's maximum context length is 131,072 tokens. However, you requested 140000"),
            Some(131_072),
        ),
        (
            400,
            said("The input token count (1200000) exceeds the maximum number of tokens allowed (1048576)."),
            Some(1_048_576),
        ),
        (
            400,
            json!({ "error": { "message": "Too much", "type": "exceed_context_size_error", "n_ctx": 512 } }),
            Some(512),
        ),
        (500, json!({ "error": "the input length exceeds the context length" }), None),
        (400, json!({ "error": { "message": "Too much", "code": "context_length_exceeded" } }), None),
        (400, json!({ "message": "Input is too long for requested model." }), None),
        (413, json!(null), None),
        (413, said("Too large: 40000000 > 32000000 bytes"), None),
    ];
    for (status, body, limit) in cases {
        let server = Server::scripted([Answer::status(status, &body)]).await;
        let client = COMPATIBLE.client(&server);
        let error = hello(&client.clone(), 3).await.0.unwrap_err();
        assert_eq!((error.code, server.seen().len(), client.context_window()), (ContextOverflow, 1, limit), "{body}");
    }
}

#[tokio::test]
async fn a_key_reaches_neither_an_error_nor_the_target_of_a_redirect() {
    let elsewhere = Server::start(|_| fine(Wire::Anthropic)).await;
    let moved = Answer::status(307, "").header("location", &elsewhere.url);
    let server = Server::scripted([moved, Answer::status(401, said(&format!("Bad key {KEY}")))]).await;
    assert_has(hello(&ANTHROPIC.client(&server), 0).await.0.unwrap_err(), "base URL");
    assert!(elsewhere.seen().is_empty());
    assert_has(hello(&ANTHROPIC.client(&server), 0).await.0.unwrap_err(), "Bad key [key]");
}

#[tokio::test]
async fn a_local_server_that_is_down_is_named() {
    // A socket that is bound but not listening refuses connections, and keeps its port from other tests.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    let client = OLLAMA.client_with(&Server::scripted([]).await, json!({ "baseUrl": url }));
    let error = client.test().await.unwrap_err();
    assert_eq!(error.code, Network);
    assert_has(&error, &url);
    assert_has(error, "Check that the server is running");
}
