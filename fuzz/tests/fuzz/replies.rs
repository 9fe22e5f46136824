//! The stream decoders of every protocol, through the real client on loopback.

use std::collections::HashSet;

use belay_base::ErrorCode;
use belay_llm::{Part, Reply};
use fastrand::Rng;
use serde_json::json;

use crate::fuzz;
use crate::kit::{Target, WIRES, answered, ask_with, hello, text, tools};
use crate::mutate::{self, pick};
use crate::server::{Answer, Server};
use crate::streams::{Out, RICH, Wire};

const IN_TEXT: Out =
    Out::Say(r#"So: <tool_call>{"name":"read_file","arguments":{"path":"a\"</tool_call>"}}</tool_call>"#);
const PIECES: [&str; 16] = [
    "\n\n",
    "data: ",
    "event: error\n",
    "[DONE]",
    "{",
    "}",
    "\"",
    "\\",
    "\\ud83e",
    "null",
    "<tool_call>",
    "</tool_call>",
    "text",
    "tool_use",
    "function_call",
    "reasoning",
];

struct Stream {
    target: Target,
    calls_in_text: bool,
    bytes: Vec<u8>,
    piece_bytes: usize,
}

fn make(random: &mut Rng) -> Stream {
    let (target, calls_in_text) = (*pick(random, &WIRES), random.u32(..4) == 0);
    let depth = random.usize(100..130);
    let deep = format!("{}0{}", r#"{"a":"#.repeat(depth), "}".repeat(depth));
    // Where arguments travel as an object, the test's own writer could not read so deep a one.
    let has_text_arguments = !matches!(target.wire, Wire::Gemini | Wire::Ollama);
    let deep = (has_text_arguments && random.u32(..8) == 0).then_some(Out::Call("c3", "list", &deep));
    let usual: Vec<_> = RICH.into_iter().chain([IN_TEXT]).chain(deep).collect();
    let outs: Vec<_> = (0..random.usize(1..5)).map(|_| *pick(random, &usual)).collect();
    let mut events = target.wire.events(&outs, random.u32(..4) == 0);
    for _ in 0..random.usize(..5) {
        let [one, other] = [(); 2].map(|()| random.usize(..events.len()));
        match random.u32(..8) {
            0 => events.swap(one, other),
            1 => events[one] = events[other].clone(),
            2 => events.insert(one, events[other].clone()),
            // The outermost object stays, since the framing names the event after it.
            _ => {
                let fields = events[one].as_object_mut().unwrap();
                let at = random.usize(..fields.len());
                mutate::json(random, fields.values_mut().nth(at).unwrap(), &PIECES);
            }
        }
    }
    let bytes = target.wire.frame(&events);
    let bytes = if random.u32(..4) == 0 { mutate::bytes(random, &bytes, &PIECES) } else { bytes };
    Stream { target, calls_in_text, bytes, piece_bytes: 1 << random.u32(4..14) }
}

#[test]
fn any_stream_is_a_failure_or_a_reply_that_can_be_stored_and_sent_back() {
    fuzz(500, make, |stream| {
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(check(stream))
    });
}

async fn check(Stream { target, calls_in_text, bytes, piece_bytes }: &Stream) -> bool {
    let server = Server::scripted([Answer::pieces(bytes.chunks(*piece_bytes))]).await;
    let client = target.client_with(&server, json!({ "toolsInPrompt": calls_in_text }));
    let reply = match hello(&client, 0).await.0 {
        Ok(reply) => reply,
        Err(error) => {
            assert_ne!(error.code, ErrorCode::Internal, "{error}");
            return false;
        }
    };
    let mut ids = HashSet::new();
    assert!(
        reply.calls().all(|call| !call.id.is_empty() && !call.name.is_empty() && ids.insert(&call.id)),
        "{reply:?}"
    );
    // The log wraps a reply in further objects, and JSON is read only to a certain depth.
    let stored: [[Reply; 1]; 1] = serde_json::from_str(&json!([[reply]]).to_string()).unwrap();
    assert_eq!(stored[0][0].blocks.len(), reply.blocks.len());
    assert!(reply.usage.cost_usd.is_none_or(f64::is_finite));

    server.push(Answer::ok(target.wire.whole(&[Out::Say("Fine.")])));
    let next = ask_with(&client, &answered(&reply, &[Part::text("ok")]), &tools(), 0).await.0.unwrap();
    assert_eq!(text(&next), "Fine.");
    true
}

impl std::fmt::Debug for Stream {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { target, calls_in_text, bytes, piece_bytes } = self;
        write!(out, "{target:?}, calls in text: {calls_in_text}, pieces of {piece_bytes}: {}", bytes.escape_ascii())
    }
}
