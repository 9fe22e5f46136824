//! Whatever happened in a chat, the next request is one that the provider accepts.

use std::sync::{Arc, Mutex};

use belay_llm::{Block, Message, Part, Reply};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::kit::*;
use crate::streams::{Out, RICH, Wire};
use crate::strict;

/// What a model may answer, after its reasoning if it has any.
const ANSWERS: [&[Out]; 7] = [
    &[],
    &[Out::Say("\n")],
    &[Out::Say("Done.")],
    &[Out::Call("c1", "list", "")],
    &[Out::Say("\n\n"), Out::Call("c1", "read_file", r#"{"path":"a"}"#), Out::Call("c2", "list", "{}")],
    &[Out::Say("Look."), Out::Call("", "multi.tool", "[1]"), Out::Call("call00001", "9", "{oops")],
    &[Out::Call("c3", "list", "{}"), Out::Call("c3", "list", "{}"), Out::Say("And.")],
];

#[derive(Clone, Debug)]
enum Happening {
    /// An index into `contents`.
    User(usize),
    Ask {
        target: usize,
        thinks: bool,
        answer: usize,
        is_cut: bool,
    },
    /// The latest call without a result gets one. The others stay open, as after a kill.
    Result {
        content: usize,
        is_denied: bool,
    },
    Stopped,
    /// A call of a server that is none of the targets.
    ForeignCall,
    /// Compaction, at its most careless.
    LoseTheFirst,
}

fn contents() -> [Vec<Part>; 5] {
    [vec![], vec![Part::text(" \n")], vec![Part::text("Words.")], vec![image()], vec![Part::text("See:"), image()]]
}

fn happening() -> impl Strategy<Value = Happening> {
    let ask = (0..ALL.len(), any::<bool>(), 0..ANSWERS.len(), prop::bool::weighted(0.2));
    prop_oneof![
        3 => (0..5_usize).prop_map(Happening::User),
        6 => ask.prop_map(|(target, thinks, answer, is_cut)| Happening::Ask { target, thinks, answer, is_cut }),
        5 => (0..5_usize, any::<bool>()).prop_map(|(content, is_denied)| Happening::Result { content, is_denied }),
        1 => Just(Happening::Stopped),
        1 => Just(Happening::ForeignCall),
        1 => Just(Happening::LoseTheFirst),
    ]
}

async fn play(happenings: Vec<Happening>) {
    let (next, mut servers) = (Arc::new(Mutex::new(Vec::new())), Vec::new());
    for target in ALL {
        let next = next.clone();
        servers.push(strict::server(target, move || next.lock().unwrap().clone()).await);
    }
    let mut tools = tools();
    tools.push(tool("odd.name", json!({ "oneOf": [{ "properties": { "a": true } }] })));
    let (mut log, mut open) = (Vec::new(), Vec::new());
    let accepted = async |at: usize, settings: Value, log: &[Message], tools: &[_], stream| {
        *next.lock().unwrap() = stream;
        let (reply, shown) = ask_with(&ALL[at].client_with(&servers[at], settings), log, tools, 0).await;
        assert!(
            reply.is_ok() && shown.waits.is_empty(),
            "{:?} said {reply:?} {shown:?} to {}",
            ALL[at],
            servers[at].last().body
        );
        reply.unwrap()
    };
    for happening in happenings {
        let block = match happening {
            Happening::User(content) => Err(Some(Message::User(contents()[content].clone()))),
            Happening::Result { content, is_denied } => {
                Err(open.pop().map(|call| result(&call, contents()[content].clone(), is_denied)))
            }
            Happening::LoseTheFirst => {
                log.drain(..log.len().min(1));
                continue;
            }
            Happening::Stopped => Ok(json!({ "blocks": [{ "type": "text", "text": "So f" }] })),
            Happening::ForeignCall => {
                let call =
                    json!({ "type": "call", "id": "functions.list:0".repeat(4), "name": "list", "arguments": {} });
                Ok(json!({ "origin": { "provider": "openai-compatible", "model": "other" }, "blocks": [call] }))
            }
            Happening::Ask { target, thinks, answer, is_cut } => {
                let outs: Vec<_> =
                    thinks.then(|| strict::thought(ALL[target])).iter().chain(ANSWERS[answer]).copied().collect();
                Ok(json!(accepted(target, json!({}), &log, &tools, ALL[target].wire.stream(&outs, is_cut)).await))
            }
        };
        log.extend(block.map_or_else(
            |message| message,
            |stored| {
                let reply: Reply = serde_json::from_value(stored).unwrap();
                open.extend(reply.calls().cloned());
                Some(Message::Assistant(reply))
            },
        ));
    }
    for (at, target) in ALL.iter().enumerate() {
        for (settings, tools) in [(json!({}), &tools[..]), (json!({}), &[]), (json!({ "toolsInPrompt": true }), &tools)]
        {
            accepted(at, settings, &log, tools, target.wire.whole(&[])).await;
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(6), failure_persistence: None, max_shrink_iters: 200, ..Config::default() })]

    #[test]
    fn any_log_gives_a_request_that_every_provider_accepts(happenings in prop::collection::vec(happening(), 0..24)) {
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(play(happenings));
    }
}

/// The request after a reply with reasoning and two calls.
async fn second_request(from: Target, to: Target, content: &[Part]) -> Value {
    let outs = [strict::thought(from), RICH[1], RICH[2], RICH[3]];
    let first = strict::server(from, move || from.wire.whole(&outs)).await;
    let reply = ask(&from.client(&first), &[user("Hello")]).await;
    assert!(matches!(reply.blocks[0], Block::Reasoning { .. }));
    let second = strict::server(to, move || to.wire.whole(&[])).await;
    ask(&to.client(&second), &answered(&reply, content)).await;
    assert_eq!(second.seen().len(), 1);
    second.last().body
}

#[tokio::test]
async fn reasoning_survives_the_log_and_goes_back_to_its_origin_only() {
    for (from, to) in ALL.iter().flat_map(|from| ALL.map(|to| (*from, to))) {
        let body = second_request(from, to, &[Part::text("The file.")]).await.to_string();
        let mark = if matches!(from.wire, Wire::Chat | Wire::Ollama) { "thought of" } else { "signed by" };
        assert_eq!(body.contains(mark), from.model == to.model, "{from:?} to {to:?}: {body}");
        assert_eq!([body.matches("Héllo").count(), body.matches("The file.").count()], [1, 2], "{from:?} to {to:?}");
    }
}

#[tokio::test]
async fn an_image_in_a_result_reaches_every_model_that_takes_images() {
    for target in ALL {
        let body = second_request(target, target, &[image()]).await.to_string();
        let want = if target.model == DEEPSEEK.model { [0, 2] } else { [2, 0] };
        assert_eq!([body.matches("UElYRUxT").count(), body.matches("image was left out").count()], want, "{target:?}");
    }
}

#[tokio::test]
async fn a_request_extends_the_one_before_it() {
    for target in ALL {
        let outs = [strict::thought(target), RICH[2], RICH[3]];
        let server = strict::server(target, move || target.wire.whole(&outs)).await;
        let (client, mut log) = (target.client(&server), vec![user("Hello")]);
        for _ in 0..4 {
            let reply = ask(&client, &log).await;
            log.extend(answered(&reply, &[Part::text("Seen.")]).into_iter().skip(1));
        }
        let history = |body: &Value| {
            let list = ["messages", "input", "contents"].iter().find_map(|name| body.get(name)).unwrap().to_string();
            let markers = [r#","cache_control":{"type":"ephemeral"}"#, r#",{"cachePoint":{"type":"default"}}"#];
            markers.iter().fold(list, |list, marker| list.replace(marker, ""))
        };
        for pair in server.seen().windows(2) {
            assert!(
                history(&pair[1].body).starts_with(history(&pair[0].body).strip_suffix(']').unwrap()),
                "{target:?}"
            );
        }
    }
}

#[tokio::test]
async fn a_call_without_a_result_is_said_to_be_interrupted() {
    let server = strict::server(ANTHROPIC, || Wire::Anthropic.whole(&RICH[2..])).await;
    let client = ANTHROPIC.client(&server);
    let mut log = answered(&ask(&client, &[user("Hello")]).await, &[]);
    log[3] = user("Go on");
    ask(&client, &log).await;
    let content = &server.last().body["messages"][2]["content"];
    assert_eq!(
        [&content[0]["content"], &content[1]["is_error"], &content[2]["text"]],
        [&json!("(no output)"), &json!(true), &json!("Go on")]
    );
    assert_has(&content[1], "interrupted");
}

/// Without this, the tests above could pass on servers that accept anything.
#[tokio::test]
async fn the_strict_servers_refuse_a_broken_history() {
    let gone = Value::Null;
    let cases = [
        (ANTHROPIC, "/messages/2/content/1", gone.clone(), "a call has no result"),
        (ANTHROPIC, "/messages/1/content/3", gone.clone(), "a result has no call"),
        (ANTHROPIC, "/messages/1/content/0/signature", json!("x"), "a signature is wrong"),
        (ANTHROPIC, "/messages/1/content/1/text", json!("\n"), "a text is blank"),
        (ANTHROPIC, "/messages/1/content/3/id", json!("c1"), "a call's id is not unique"),
        (ANTHROPIC, "/messages/2", gone.clone(), "the roles are out of turn"),
        (OPENAI, "/input/6", gone.clone(), "a call has no result"),
        (OPENAI, "/input/2", json!({ "type": "message", "role": "user" }), "a thought lacks the item after it"),
        (OPENAI, "/input/3/call_id", json!("a:b"), "a call's id has a bad form"),
        (COMPATIBLE, "/messages/3", json!({ "role": "user", "content": "x" }), "a call has no result"),
        (COMPATIBLE, "/messages/2/tool_calls/0/function/arguments", json!("{oops"), "a call's arguments are no object"),
        (COMPATIBLE, "/messages/2/reasoning_content", json!("thought of another"), "reasoning of another origin"),
        (DEEPSEEK, "/messages/2/reasoning_content", json!(0), "a field was not passed back"),
        (OPENROUTER, "/tools/0/function/name", json!("a.b"), "a tool's name has a bad form"),
        (GEMINI, "/contents/2/parts/1", gone.clone(), "a call has no result"),
        (GEMINI, "/contents/1/parts/1", gone.clone(), "the first call is not signed"),
        (BEDROCK, "/toolConfig/tools", json!([]), "the tools are empty"),
        (BEDROCK, "/messages/2/content/0", gone.clone(), "a call has no result"),
        (BEDROCK_LLAMA, "/messages/2/content/1", json!({ "text": "x" }), "results are not alone"),
        (OLLAMA, "/messages/2/tool_calls/0/function/arguments", json!("{}"), "a call's arguments are no object"),
        (OLLAMA, "/messages/4", gone, "a call has no result"),
    ];
    for (target, pointer, value, rule) in cases {
        let mut body = second_request(target, target, &[Part::text("The file.")]).await;
        if value.is_null() {
            let (list, at) = pointer.rsplit_once('/').unwrap();
            body.pointer_mut(list).unwrap().as_array_mut().unwrap().remove(at.parse().unwrap());
        } else {
            *body.pointer_mut(pointer).unwrap() = value;
        }
        assert_eq!(strict::check(target, &body), Err(rule.into()), "{target:?} {pointer}");
    }
}
