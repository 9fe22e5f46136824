//! Reading each protocol's stream.

use belay_base::ErrorCode;
use belay_llm::Stop;
use serde_json::{Value, json};

use crate::kit::*;
use crate::server::{Answer, Server};
use crate::streams::{Out, RICH, Wire, delta, finish};

fn rich_calls() -> Value {
    json!([["read_file", { "path": "é\n.rs" }], ["list", {}]])
}

#[tokio::test]
async fn a_stream_reads_the_same_wherever_it_is_split() {
    for target in WIRES {
        let (server, stream) = (Server::scripted([]).await, target.wire.whole(&RICH));
        let client = target.client(&server);
        // Pieces of one byte split it everywhere at once. The larger ones join the end of an event to the next.
        for size in (1..=40).chain([stream.len()]) {
            server.push(Answer::pieces(stream.chunks(size)));
            let (reply, shown) = hello(&client, 0).await;
            let reply = reply.unwrap();
            assert_eq!(
                (text(&reply), calls(&reply), reply.stop),
                ("Héllo 🧗\n".into(), rich_calls(), Stop::Complete),
                "{target:?}"
            );
            assert_eq!((&*shown.text, &*shown.reasoning), ("Héllo 🧗\n", "Weigh 中文"), "{target:?}");
            assert!(reply.calls().map(|call| &call.id).eq(shown.calls.iter().map(|(id, _)| id)), "{target:?}");
            assert_eq!(shown.calls[0].1, r#"{"path":"é\n.rs"}"#);
            let (usage, cached) = (reply.usage, if target.wire == Wire::Ollama { 0 } else { 40 });
            assert_eq!(
                (usage.input_tokens, usage.cache_read_tokens, usage.output_tokens),
                (100, cached, 20),
                "{target:?}"
            );
        }
    }
}

#[tokio::test]
async fn a_stream_that_ends_at_any_byte_fails_or_has_the_whole_reply() {
    for target in WIRES {
        let (server, stream) = (Server::scripted([]).await, target.wire.whole(&RICH[2..3]));
        let client = target.client(&server);
        let marker =
            ["message_stop\"}", "response.completed\",", "finish_reason", "finishReason", "stopReason", "done_reason"]
                .iter()
                .find_map(|marker| stream.windows(marker.len()).position(|window| window == marker.as_bytes()));
        for end in 0..stream.len() {
            server.push(Answer::ok(&stream[..end]));
            match hello(&client, 0).await.0 {
                Ok(reply) => {
                    assert!(end > marker.unwrap() && calls(&reply) == json!([rich_calls()[0]]), "{target:?} at {end}")
                }
                Err(error) => assert_eq!(error.code, ErrorCode::Network, "{target:?} at {end}"),
            }
        }
    }
}

#[tokio::test]
async fn a_call_that_the_length_limit_cut_is_never_made() {
    for target in WIRES {
        for cut in [r#"{"path":"a","content":"fn ma"#, "", "{}"] {
            let outs = [Out::Call("c1", "read_file", r#"{"path":"a"}"#), Out::Call("c2", "write_file", cut)];
            let server = Server::scripted([Answer::ok(target.wire.stream(&outs, true))]).await;
            let reply = hello(&target.client(&server), 0).await.0.unwrap();
            assert_eq!(
                (reply.stop, calls(&reply)),
                (Stop::Length, json!([["read_file", { "path": "a" }]])),
                "{target:?}"
            );
        }
    }
}

#[tokio::test]
async fn calls_are_told_apart_however_a_compatible_server_numbers_them() {
    let piece = |index: Option<u8>, id: &str, name: &str, arguments: Value| {
        delta(
            json!({ "tool_calls": [{ "index": index, "id": id, "function": { "name": name, "arguments": arguments } }] }),
        )
    };
    let (a, b, open, close) = (json!(r#"{"n":1}"#), json!(r#"{"n":2}"#), json!(r#"{"n":"#), json!("1}"));
    let second = piece(Some(1), "y", "b", b.clone());
    let cases = [
        ("one index", vec![piece(Some(0), "x", "a", a.clone()), piece(Some(0), "y", "b", b.clone())]),
        ("no index or id", vec![piece(None, "", "a", a.clone()), piece(None, "", "b", b.clone())]),
        ("one id", vec![piece(Some(0), "y", "a", a.clone()), second.clone()]),
        (
            "interleaved",
            vec![piece(Some(0), "x", "a", open.clone()), second.clone(), piece(Some(0), "", "", close.clone())],
        ),
        (
            "late name",
            vec![piece(Some(0), "x", "", open.clone()), piece(Some(0), "", "a", close.clone()), second.clone()],
        ),
        (
            "repeated name",
            vec![piece(Some(0), "x", "a", open.clone()), piece(Some(0), "x", "a", close.clone()), second.clone()],
        ),
        ("an id a piece", vec![piece(Some(0), "x", "a", open), piece(Some(0), "z", "", close), second.clone()]),
        ("an object", vec![piece(Some(0), "x", "a", json!({ "n": 1 })), second]),
    ];
    for (case, mut events) in cases {
        events.push(finish("stop"));
        let server = Server::scripted([Answer::ok(Wire::Chat.frame(&events))]).await;
        let reply = hello(&COMPATIBLE.client(&server), 0).await.0.unwrap();
        assert_eq!(calls(&reply), json!([["a", { "n": 1 }], ["b", { "n": 2 }]]), "{case}");
        let ids: Vec<_> = reply.calls().map(|call| &call.id).collect();
        assert!(ids[0] != ids[1] && !ids[0].is_empty() && !ids[1].is_empty(), "{case}");
    }
}

#[tokio::test]
async fn broken_arguments_are_kept_as_text_and_sent_back_as_an_object() {
    let server = Server::start(|_| Answer::ok(Wire::Chat.whole(&[Out::Call("c", "list", "{oops")]))).await;
    let client = COMPATIBLE.client(&server);
    let reply = ask(&client, &[user("Hello")]).await;
    assert_eq!(calls(&reply), json!([["list", "{oops"]]));
    ask(&client, &answered(&reply, &[])).await;
    let sent_back = &server.last().body["messages"][2]["tool_calls"][0]["function"]["arguments"];
    assert_eq!(sent_back, r#"{"invalid_arguments":"{oops"}"#);
}

#[tokio::test]
async fn responses_are_read_without_deltas_or_without_indexes() {
    let item = |stage: &str, index: Option<u8>, item: &Value| json!({ "type": format!("response.output_item.{stage}"), "output_index": index, "item": item });
    let call = |id: &str, n: u8| json!({ "type": "function_call", "call_id": id, "name": id, "arguments": json!({ "n": n }).to_string() });
    let (message, a, b) = (json!({ "type": "message", "content": [{ "text": "Hi" }] }), call("a", 1), call("b", 2));
    let piece = |kind: &str, text: &Value| json!({ "type": format!("response.{kind}.delta"), "delta": text });
    let only_done = vec![
        item("done", Some(0), &message),
        item("added", Some(1), &a),
        item("done", Some(1), &a),
        item("done", Some(2), &b),
    ];
    let mut unnumbered = vec![piece("output_text", &json!("Hi"))];
    unnumbered.extend(
        [&a, &b]
            .into_iter()
            .flat_map(|call| [item("added", None, call), piece("function_call_arguments", &call["arguments"])]),
    );
    unnumbered.extend([&message, &a, &b].map(|done| item("done", None, done)));
    for mut events in [only_done, unnumbered] {
        events.push(json!({ "type": "response.completed" }));
        let server = Server::scripted([Answer::ok(Wire::Responses.frame(&events))]).await;
        let (reply, shown) = hello(&OPENAI.client(&server), 0).await;
        assert_eq!(calls(&reply.unwrap()), json!([["a", { "n": 1 }], ["b", { "n": 2 }]]));
        assert_eq!((&*shown.text, &*shown.calls[0].1, &*shown.calls[1].1), ("Hi", r#"{"n":1}"#, r#"{"n":2}"#));
    }
}

#[tokio::test]
async fn a_content_filter_ends_the_reply_and_its_calls() {
    let call = delta(json!({ "tool_calls": [{ "id": "c", "function": { "name": "list" } }] }));
    let cases = [
        (COMPATIBLE, vec![call, finish("content_filter")]),
        (
            ANTHROPIC,
            vec![
                json!({ "type": "message_delta", "delta": { "stop_reason": "refusal" } }),
                json!({ "type": "message_stop" }),
            ],
        ),
        (
            OPENAI,
            vec![
                json!({ "type": "response.incomplete", "response": { "incomplete_details": { "reason": "content_filter" } } }),
            ],
        ),
        (GEMINI, vec![json!({ "promptFeedback": { "blockReason": "OTHER" } })]),
        (GEMINI, vec![json!({ "candidates": [{ "finishReason": "SAFETY" }] })]),
        (BEDROCK, vec![json!({ "messageStop": { "stopReason": "guardrail_intervened" } })]),
    ];
    for (target, events) in cases {
        let server = Server::scripted([Answer::ok(target.wire.frame(&events))]).await;
        let reply = hello(&target.client(&server), 0).await.0.unwrap();
        assert_eq!((reply.stop, calls(&reply)), (Stop::Refused, json!([])), "{target:?}");
    }
}

#[tokio::test]
async fn a_damaged_event_fails_the_attempt_and_is_not_skipped() {
    for target in WIRES {
        let mut stream = target.wire.whole(&[Out::Say("xxxxQyyy")]);
        let at = stream.windows(4).position(|window| window == b"Qyyy").unwrap();
        stream[at] = b'"';
        let server = Server::scripted([Answer::ok(stream)]).await;
        assert_eq!(hello(&target.client(&server), 0).await.0.unwrap_err().code, ErrorCode::Network, "{target:?}");
    }
}

/// Swaps each value of each event for one of another type. A panic fails the test, and an error does not.
#[tokio::test]
async fn no_value_of_the_wrong_type_causes_a_panic() {
    fn pointers(value: &Value, at: String) -> Vec<String> {
        let children: Vec<_> = match value {
            Value::Object(fields) => fields.iter().map(|(key, child)| (key.clone(), child)).collect(),
            Value::Array(items) => items.iter().enumerate().map(|(key, child)| (key.to_string(), child)).collect(),
            _ => Vec::new(),
        };
        children
            .into_iter()
            .flat_map(|(key, child)| pointers(child, format!("{at}/{key}")))
            .chain([at.clone()])
            .collect()
    }
    for target in WIRES {
        let (server, events) = (Server::scripted([]).await, Value::from(target.wire.events(&RICH, false)));
        let (client, mut read) = (target.client(&server), 0);
        // The test's own framing needs each event's name.
        for pointer in pointers(&events, String::new()).iter().filter(|at| at.matches('/').count() > 1) {
            for odd in [json!(u64::MAX), json!("x"), json!([[]])] {
                let mut events = events.clone();
                *events.pointer_mut(pointer).unwrap() = odd;
                server.push(Answer::ok(target.wire.frame(events.as_array().unwrap())));
                if let Ok(reply) = hello(&client, 0).await.0 {
                    server.push(Answer::ok(target.wire.whole(&[])));
                    ask(&client, &answered(&reply, &[])).await;
                    read += 1;
                }
            }
        }
        assert!(read > 30, "{target:?}");
    }
}

#[tokio::test]
async fn arguments_too_deep_to_be_read_back_from_the_log_stay_text() {
    for (depth, stays_text) in [(100, false), (101, true), (126, true)] {
        let arguments = format!("{}0{}", r#"{"a":"#.repeat(depth), "}".repeat(depth));
        let server = Server::scripted([Answer::ok(Wire::Chat.whole(&[Out::Call("c1", "list", &arguments)]))]).await;
        let reply = hello(&COMPATIBLE.client(&server), 0).await.0.unwrap();
        assert_eq!(reply.calls().next().unwrap().arguments == arguments, stays_text);
        assert_eq!(answered(&reply, &[])[1], belay_llm::Message::Assistant(reply));
    }
}
