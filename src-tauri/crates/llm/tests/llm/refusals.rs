//! What a provider refuses is left out, and the chat goes on.

use belay_llm::{Dropped, Message, Part};
use serde_json::json;

use crate::kit::*;
use crate::server::{Answer, Server};
use crate::streams::{Out, RICH};

/// It refuses any request that holds `part`.
pub async fn refusing(target: Target, part: &'static str, status: u16, words: &'static str) -> Server {
    Server::start(move |seen| {
        if seen.body.to_string().contains(part) {
            return Answer::status(status, json!({ "error": { "message": words } }));
        }
        Answer::ok(target.wire.whole(&[Out::Say("Fine.")]))
    })
    .await
}

#[tokio::test]
async fn a_rejected_image_is_swapped_for_a_note_for_good() {
    let cases = [
        (ANTHROPIC, 400, "Could not process image"),
        (OPENROUTER, 404, "No endpoints found that support image input"),
        (OLLAMA, 500, "this model is missing data required for image input"),
        (COMPATIBLE, 422, "content must be a string"),
    ];
    for (target, status, words) in cases {
        let server = refusing(target, "UElYRUxT", status, words).await;
        let mut log = vec![Message::User(vec![Part::text("See:"), image()])];
        let (reply, shown) = ask_with(&target.client(&server), &log, &tools(), 0).await;
        assert_eq!((server.seen().len(), shown.notices.len()), (2, 1), "{words}");
        assert_has(server.last().body, "An image was left out");

        let other = Part::Image { media_type: "image/png".into(), data: "R09PRA==".into() };
        log.extend([answered(&reply.unwrap(), &[]).remove(1), Message::User(vec![other])]);
        ask(&target.client(&server), &log).await;
        assert_eq!(server.seen().len(), 3, "a new client does not send it again");
        assert_has(server.last().body, "R09PRA==");
    }
}

#[tokio::test]
async fn rejected_reasoning_is_left_out_for_good() {
    let cases = [
        (ANTHROPIC, "The block is bound to a different conversation"),
        (OPENAI, "The encrypted content could not be verified"),
        (GEMINI, "Corrupted thought signature"),
        (BEDROCK, "Invalid `signature` in `thinking` block"),
    ];
    for (target, words) in cases {
        let server = refusing(target, "sig-1", 400, words).await;
        server.push(Answer::ok(target.wire.whole(&RICH)));
        let mut log = answered(&ask(&target.client(&server), &[user("Hello")]).await, &[image()]);
        let reply = ask(&target.client(&server), &log).await;
        assert_eq!((&reply.dropped[..], server.seen().len()), (&[Dropped::Reasoning][..], 3), "{words}");
        log.extend([answered(&reply, &[]).remove(1), user("More")]);
        ask(&target.client(&server), &log).await;
        assert_eq!((server.seen().len(), crate::strict::check(target, &server.last().body)), (4, Ok(())), "{words}");
    }
}

#[tokio::test]
async fn a_refusal_that_stays_is_retried_once_and_then_reported() {
    let server = refusing(ANTHROPIC, "messages", 400, "Bad image").await;
    let (reply, shown) = ask_with(&ANTHROPIC.client(&server), &[Message::User(vec![image()])], &tools(), 5).await;
    assert_has(reply.unwrap_err(), "Bad image");
    assert_eq!((server.seen().len(), shown.notices.len()), (2, 0));
}

#[tokio::test]
async fn a_rejected_schema_costs_only_its_own_tool() {
    let cases = [
        (ANTHROPIC, "tools.1.custom.input_schema: JSON schema is invalid"),
        (OPENAI, "Invalid schema for function 'odd': 'strange' is not valid"),
        (GEMINI, "GenerateContentRequest.tools[0].function_declarations[1].parameters_json_schema: bad type"),
    ];
    let mut tools = tools();
    tools.insert(1, tool("odd", json!({ "properties": { "a": { "type": "strange" } } })));
    for (target, words) in cases {
        let server = refusing(target, "strange", 400, words).await;
        let client = target.client(&server);
        assert_has(ask_with(&client, &[user("Hello")], &tools, 0).await.1.notices.concat(), "`odd`");
        let (reply, shown) = ask_with(&client, &[user("Hello")], &tools, 0).await;
        assert_eq!((reply.is_ok(), shown.notices.len(), server.seen().len()), (true, 0, 3), "{words}");
        ["read_file", "\"list\""].iter().for_each(|name| assert_has(server.last().body, name));
    }
}
