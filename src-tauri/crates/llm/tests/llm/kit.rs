//! Clients for every provider, and short ways to ask them.

use std::time::Duration;

use belay_base::Result;
use belay_llm::*;
use serde_json::{Value, json};

use crate::server::Server;
use crate::streams::Wire;

pub const KEY: &str = "dummy-key-0123456789";

#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub provider: Provider,
    pub model: &'static str,
    pub wire: Wire,
}

const fn target(provider: Provider, model: &'static str, wire: Wire) -> Target {
    Target { provider, model, wire }
}

pub const ANTHROPIC: Target = target(Provider::Anthropic, "claude-sonnet-4-6", Wire::Anthropic);
pub const OPENAI: Target = target(Provider::OpenAi, "gpt-5.4", Wire::Responses);
pub const COMPATIBLE: Target = target(Provider::OpenAiCompatible, "any", Wire::Chat);
pub const OPENROUTER: Target = target(Provider::OpenRouter, "anthropic/claude-sonnet-4.6", Wire::OpenRouter);
pub const DEEPSEEK: Target = target(Provider::DeepSeek, "deepseek-v4-pro", Wire::Chat);
pub const LM_STUDIO: Target = target(Provider::LmStudio, "qwen", Wire::Chat);
pub const GEMINI: Target = target(Provider::Gemini, "gemini-3-flash-preview", Wire::Gemini);
pub const VERTEX_GEMINI: Target = target(Provider::Vertex, "gemini-2.5-pro", Wire::Gemini);
pub const VERTEX_CLAUDE: Target = target(Provider::Vertex, "claude-sonnet-4-5@20250929", Wire::Anthropic);
pub const BEDROCK: Target = target(Provider::Bedrock, "us.anthropic.claude-sonnet-4-5-20250929-v1:0", Wire::Bedrock);
pub const BEDROCK_LLAMA: Target = target(Provider::Bedrock, "us.meta.llama-next-v1:0", Wire::Bedrock);
pub const OLLAMA: Target = target(Provider::Ollama, "qwen3:8b", Wire::Ollama);

/// One for each form of stream.
pub const WIRES: [Target; 7] = [ANTHROPIC, OPENAI, COMPATIBLE, OPENROUTER, GEMINI, BEDROCK, OLLAMA];
pub const ALL: [Target; 12] = [
    ANTHROPIC,
    OPENAI,
    COMPATIBLE,
    OPENROUTER,
    DEEPSEEK,
    LM_STUDIO,
    GEMINI,
    VERTEX_GEMINI,
    VERTEX_CLAUDE,
    BEDROCK,
    BEDROCK_LLAMA,
    OLLAMA,
];

impl Target {
    /// Everything is named, so that nothing is looked up in the environment or the home folder.
    pub fn account(self, server: &Server, settings: Value) -> Account {
        let mut account = json!({ "provider": self.provider, "baseUrl": server.url, "region": "r-1", "project": "p" });
        account.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
        serde_json::from_value(account).unwrap()
    }

    pub fn client_with(self, server: &Server, settings: Value) -> Client {
        Client::new(self.account(server, settings), Some(KEY.into()), self.model.into()).unwrap()
    }

    pub fn client(self, server: &Server) -> Client {
        self.client_with(server, json!({}))
    }
}

/// What a client reported while it was asked.
#[derive(Debug, Default)]
pub struct Shown {
    pub text: String,
    pub reasoning: String,
    /// Each call's id and arguments.
    pub calls: Vec<(String, String)>,
    pub waits: Vec<Duration>,
    pub notices: Vec<String>,
    pub stages: Vec<Stage>,
}

pub async fn ask_with(
    client: &Client,
    messages: &[Message],
    tools: &[ToolSpec],
    retries: u32,
) -> (Result<Reply>, Shown) {
    let mut shown = Shown::default();
    let mut on = |progress: Progress| match progress {
        Progress::Text(text) => shown.text += text,
        Progress::Reasoning(text) => shown.reasoning += text,
        Progress::CallDelta { id, text, .. } => match shown.calls.iter_mut().find(|(known, _)| known == id) {
            Some((_, arguments)) => *arguments += text,
            None => shown.calls.push((id.into(), text.into())),
        },
        Progress::Retry { wait, .. } => {
            shown = Shown { waits: [&shown.waits[..], &[wait]].concat(), ..Shown::default() }
        }
        Progress::Held(_) => {}
        Progress::Stage(stage) => shown.stages.push(stage),
        Progress::Notice(text) => shown.notices.push(text.to_string()),
    };
    let reply = client
        .reply(
            Request { system: "Be brief.", tools, messages, chat_id: "chat-1", ..Request::default() },
            retries,
            &mut on,
        )
        .await;
    (reply, shown)
}

pub async fn ask(client: &Client, messages: &[Message]) -> Reply {
    ask_with(client, messages, &tools(), 0).await.0.unwrap()
}

pub async fn hello(client: &Client, retries: u32) -> (Result<Reply>, Shown) {
    ask_with(client, &[user("Hello")], &tools(), retries).await
}

pub fn tool(name: &str, parameters: Value) -> ToolSpec {
    ToolSpec { name: name.into(), description: "Does it.".into(), parameters }
}

pub fn tools() -> Vec<ToolSpec> {
    let path = json!({ "type": "object", "properties": { "path": { "type": "string" } } });
    vec![tool("read_file", path), tool("list", json!({ "type": "object" }))]
}

pub fn user(text: &str) -> Message {
    Message::User(vec![Part::text(text)])
}

pub fn image() -> Part {
    Part::Image { media_type: "image/png".into(), data: "UElYRUxT".into() }
}

pub fn result(call: &Call, content: Vec<Part>, is_error: bool) -> Message {
    Message::Tool(ToolResult { call_id: call.id.clone(), name: call.name.clone(), content, is_error })
}

/// A request, `reply` as the log would give it back, and a result for each of its calls.
pub fn answered(reply: &Reply, content: &[Part]) -> Vec<Message> {
    let stored = serde_json::from_str(&serde_json::to_string(reply).unwrap()).unwrap();
    let results = reply.calls().map(|call| result(call, content.into(), false));
    [user("Hello"), Message::Assistant(stored)].into_iter().chain(results).collect()
}

pub fn calls(reply: &Reply) -> Value {
    reply.calls().map(|call| json!([call.name, call.arguments])).collect()
}

pub fn text(reply: &Reply) -> String {
    reply.blocks.iter().map(|block| if let Block::Text { text, .. } = block { text.as_str() } else { "" }).collect()
}

#[track_caller]
pub fn assert_has(whole: impl ToString, part: &str) {
    let whole = whole.to_string();
    assert!(whole.contains(part), "{part:?} is not in {whole}");
}
