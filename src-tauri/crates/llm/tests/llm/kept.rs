//! A request that goes on from the one before has the very bytes of one that is written afresh.

use belay_llm::{Block, Call, Client, Conversation, Message, Part, Provider, Reply, Request, ToolSpec};
use serde_json::{Value, json};

use crate::kit::*;
use crate::server::{Answer, Server};
use crate::streams::{Out, Wire};

const MORE_TARGETS: [Target; 3] = [
    Target { provider: Provider::Mistral, model: "devstral-2", wire: Wire::Chat },
    Target { provider: Provider::Anthropic, model: "claude-opus-5", wire: Wire::Anthropic },
    Target { provider: Provider::Bedrock, model: "us.amazon.nova-pro-v1:0", wire: Wire::Bedrock },
];

const ANSWERS: [&[Out]; 6] = [
    &[],
    &[Out::Say("Done \"中文\" [")],
    &[Out::Call("c1", "list", "")],
    &[Out::Say("Look."), Out::Call("c1", "read_file", r#"{"path":"a"}"#), Out::Call("c:2", "list", "{}")],
    &[Out::Call("call00001", "odd.name", "{oops")],
    &[Out::Say(r#"<tool_call>{"name":"list","arguments":{}}</tool_call>"#)],
];

/// Each makes the client ask again, if the request had what is named.
const REFUSALS: [(u16, &str); 7] = [
    (503, "overloaded"),
    (400, "this model takes no image"),
    (400, "invalid signature in thinking block"),
    (400, "temperature is not supported"),
    (400, "cache_control and cachePoint and prompt_cache_key are unknown"),
    (400, "roles must alternate"),
    (400, "this model does not support tools"),
];

/// Two clients of one account that are asked alike, so that they learn alike.
struct Twins {
    target: Target,
    server: Server,
    keeping: Client,
    afresh: Client,
}

struct Chat {
    random: fastrand::Rng,
    twins: Twins,
    messages: Conversation,
    open_calls: Vec<Call>,
    system: String,
    preface: String,
    tools: Vec<ToolSpec>,
    before_last_rewrite: usize,
}

#[tokio::test]
async fn a_request_from_kept_parts_equals_one_written_afresh() {
    let targets = [&ALL[..], &MORE_TARGETS].concat();
    for seed in 0..targets.len() * 4 {
        let mut random = fastrand::Rng::with_seed(seed as u64);
        let twins = Twins::new(targets[seed % targets.len()], settings(&mut random)).await;
        let mut chat = Chat::new(random, twins);
        for step in 0..30 {
            chat.add_messages();
            chat.maybe_change(&targets).await;
            let [kept, afresh] = chat.ask().await;
            assert_eq!(kept, afresh, "seed {seed}, step {step}, {:?}", chat.twins.target);
        }
    }
}

/// It breaks the rule that `kept` goes with its own messages, since nothing else shows from outside what was reused.
#[tokio::test]
async fn old_messages_are_not_written_again_until_they_are_edited() {
    for target in ALL {
        let server = Server::start(move |_| Answer::ok(target.wire.whole(&[]))).await;
        let (client, mut messages) = (target.client(&server), Conversation::default());
        let reply = Reply { blocks: vec![Block::Text { text: "Yes.".into(), opaque: None }], ..Reply::default() };
        for _ in 0..3 {
            messages.push(user("As written."));
            messages.push(Message::Assistant(reply.clone()));
        }
        let mut changed = messages.to_vec();
        changed[0] = user("Changed.");
        let sends_the_change = async |messages: &[Message], kept| {
            client.reply(Request { messages, kept: Some(kept), ..Request::default() }, 0, &mut |_| {}).await.unwrap();
            server.last().body.to_string().contains("Changed.")
        };
        assert!(!sends_the_change(&messages, messages.kept()).await);
        assert!(!sends_the_change(&changed, messages.kept()).await, "{target:?}");
        *messages.edit() = changed;
        ask_keeping(&client, &messages).await;
        assert_has(server.last().body, "Changed.");
    }
}

#[tokio::test]
async fn extra_fields_follow_the_history_or_take_its_place() {
    let history = r#""messages":[{"role":"user","content":"Hello"}]"#;
    let cases = [
        (json!({ "a\"b": [1], "stream_options": null }), format!(r#""stream":true,{history},"a\"b":[1]}}"#)),
        (json!({ "messages": ["mine"], "z": 1 }), r#"{"include_usage":true},"messages":["mine"],"z":1}"#.into()),
        (json!({ "messages": null }), r#"{"include_usage":true}}"#.into()),
    ];
    for (extra, end) in cases {
        let server = Server::start(|_| Answer::ok(Wire::Chat.whole(&[]))).await;
        let mut messages = Conversation::default();
        messages.push(user("Hello"));
        ask_keeping(&COMPATIBLE.client_with(&server, json!({ "extraBody": extra })), &messages).await;
        let sent = String::from_utf8(server.last().bytes).unwrap();
        assert!(sent.ends_with(&end), "{sent}");
    }
}

async fn ask_keeping(client: &Client, messages: &Conversation) {
    let request = Request { messages, kept: Some(messages.kept()), ..Request::default() };
    client.reply(request, 0, &mut |_| {}).await.unwrap();
}

fn settings(random: &mut fastrand::Rng) -> Value {
    let all = [
        json!({}),
        json!({ "reasoningEffort": "high" }),
        json!({ "reasoningEffort": "low", "temperature": 0.5, "extraBody": { "top_k": 3 } }),
        json!({ "toolsInPrompt": true }),
    ];
    random.choice(all).unwrap()
}

impl Twins {
    async fn new(target: Target, settings: Value) -> Self {
        let server = Server::scripted([]).await;
        let [keeping, afresh] = [(); 2].map(|()| target.client_with(&server, settings.clone()));
        Self { target, server, keeping, afresh }
    }
}

impl Chat {
    fn new(random: fastrand::Rng, twins: Twins) -> Self {
        Self {
            random,
            twins,
            messages: Conversation::default(),
            open_calls: Vec::new(),
            system: "Be brief.".into(),
            preface: String::new(),
            tools: tools(),
            before_last_rewrite: 0,
        }
    }

    /// Most calls get their result now. The others get it late, or never.
    fn add_messages(&mut self) {
        for call in std::mem::take(&mut self.open_calls) {
            if self.random.u8(..8) == 0 {
                self.open_calls.push(call);
            } else {
                let content = self.content();
                self.messages.push(result(&call, content, self.random.bool()));
            }
        }
        if self.random.u8(..4) == 0 {
            let content = self.content();
            self.messages.push(Message::User(content));
        }
    }

    fn content(&mut self) -> Vec<Part> {
        let words = Part::text(format!("Line {}\n\t\"é\"", self.random.u32(..)));
        self.random.choice([vec![], vec![words.clone()], vec![words, image()], vec![image()]]).unwrap()
    }

    async fn maybe_change(&mut self, targets: &[Target]) {
        let some = self.random.usize(..=self.messages.len());
        match self.random.u8(..50) {
            // Compaction.
            0 => {
                self.messages.edit().splice(..some, [user("The summary.")]);
                self.before_last_rewrite = self.messages.len();
            }
            // A rewind.
            1 => self.messages.edit().truncate(some),
            // Old screenshots go.
            2 => {
                for message in self.messages.edit().iter_mut().take(some) {
                    if let Message::Tool(result) = message {
                        result.content.retain(|part| *part != image());
                    }
                }
            }
            3 => self.before_last_rewrite = self.messages.len(),
            4 => self.system += " More.",
            5 => self.preface += " Facts.",
            6 => self.tools = if self.tools.is_empty() { tools() } else { Vec::new() },
            // An equal schema, with its keys in another order.
            7 => {
                for tool in &mut self.tools {
                    let keys = tool.parameters.as_object().unwrap().clone();
                    tool.parameters = keys.into_iter().rev().collect();
                }
            }
            8 => self.twins = Twins::new(self.twins.target, settings(&mut self.random)).await,
            9 => {
                let target = *self.random.choice(targets).unwrap();
                self.twins = Twins::new(target, settings(&mut self.random)).await;
            }
            // Another model of the same account.
            10 => {
                for client in [&mut self.twins.keeping, &mut self.twins.afresh] {
                    *client = client.sibling("haiku").unwrap_or(client.clone());
                }
            }
            _ => {}
        }
    }

    /// The bodies that each of the twins sent, retries included.
    async fn ask(&mut self) -> [Vec<String>; 2] {
        let Twins { target, server, keeping, afresh } = &self.twins;
        let thought = self.random.bool().then_some(Out::Think("Hm.", "signed"));
        let outs: Vec<_> = thought.iter().chain(self.random.choice(ANSWERS).unwrap()).copied().collect();
        let refusal = REFUSALS.get(self.random.usize(..REFUSALS.len() * 6));
        let (mut sent, mut replies) = (Vec::new(), Vec::new());
        for (client, kept) in [(keeping, Some(self.messages.kept())), (afresh, None)] {
            if let Some((status, message)) = refusal {
                let error = json!({ "error": { "message": message } });
                server.push(Answer::status(*status, error).header("retry-after-ms", "1"));
            }
            server.push(Answer::ok(target.wire.whole(&outs)));
            let request = Request {
                system: &self.system,
                tools: &self.tools,
                preface: &self.preface,
                messages: &self.messages,
                kept,
                before_last_rewrite: self.before_last_rewrite,
                chat_id: "chat-1",
            };
            replies.push(client.reply(request, 1, &mut |_| {}).await);
            sent.push(server.start_over().into_iter().map(|seen| String::from_utf8(seen.bytes).unwrap()).collect());
        }
        if let Ok(reply) = replies.remove(0) {
            self.open_calls.extend(reply.calls().cloned());
            self.messages.push(Message::Assistant(reply));
        }
        sent.try_into().unwrap()
    }
}
