//! One model of one account: its sizes, and asking it for a reply.

mod attempt;
mod conversation;
mod learning;
mod retry;
mod script;
mod written;

use std::sync::Arc;
use std::time::Duration;

use belay_base::{Error, ErrorCode, Notice, Result};
use parking_lot::Mutex;
use serde_json::json;

pub use self::conversation::{Conversation, Kept};
use crate::auth::Server;
use crate::catalogue::parameters_in;
use crate::local::{self, Local};
use crate::memory::Notes;
use crate::{Account, Catalogue, Memory, Message, ModelInfo, Origin, Part, Provider, ToolSpec};

const MAX_REPLY_ROOM: u64 = 32_000;
/// Thinking counts as output.
const REPLY_ROOM_AT_HIGHEST_EFFORT: u64 = 64_000;
const UNKNOWN_REPLY_ROOM: u64 = 8192;
/// A model with fewer parameters is small.
const SMALL_MODEL: u64 = 10_000_000_000;
/// So is one of unknown size that has no native calls, and is loaded with fewer tokens of context.
const SMALL_CONTEXT: u64 = 20_000;

#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    /// Goes before the first message, and so after the tools, whose place in a server's cache it does not disturb.
    pub preface: &'a str,
    pub messages: &'a [Message],
    /// That of the [`Conversation`] whose messages these are. Without it, the whole request is written.
    pub kept: Option<&'a Kept>,
    /// So many of the messages are from before the prompt, the tools or an earlier message were last changed.
    pub before_last_rewrite: usize,
    /// Keeps a chat's requests on one cache.
    pub chat_id: &'a str,
}

#[derive(Debug)]
pub enum Progress<'a> {
    Text(&'a str),
    Reasoning(&'a str),
    /// More of a call's arguments.
    CallDelta {
        id: &'a str,
        name: &'a str,
        text: &'a str,
    },
    /// More of a text that may turn out to be a call, so that it can't be shown yet.
    Held(&'a str),
    Stage(Stage),
    /// All that was streamed so far is void. This is retry number `attempt` of `max_attempts`.
    Retry {
        attempt: u32,
        max_attempts: u32,
        wait: Duration,
        message: String,
    },
    /// Something for the user to know.
    Notice(Notice),
}

/// What a local server is busy with, before its reply begins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Loading,
    /// It reads the request. Only llama.cpp says how far it has come.
    Reading {
        percent: Option<u8>,
    },
}

/// Clones share what they learn of the server.
#[derive(Clone)]
pub struct Client {
    server: Arc<Server>,
    memory: Memory,
    known: Arc<Mutex<Known>>,
    script: Option<script::Script>,
}

#[derive(Clone, Default, PartialEq)]
struct Known {
    model: ModelInfo,
    local: Option<Local>,
    notes: Notes,
    /// The context size that the server itself named.
    limit: Option<u64>,
    /// The tools whose schemas the server refused.
    refused_tools: Vec<String>,
    /// The output tokens that the account's balance pays for.
    affordable: Option<u64>,
}

impl Client {
    /// Checks the settings. It sends nothing.
    pub fn new(mut account: Account, key: Option<String>, model: String) -> Result<Self> {
        let id = model.trim();
        if id.is_empty() {
            return Err(Error::new(ErrorCode::NoModel, "The model has no id. Pick or type one."));
        }
        account.check()?;
        account.reasoning_effort = account.efforts.remove(id).or(account.reasoning_effort);
        let known = Known { model: Catalogue::default().model(account.provider, id), ..Known::default() };
        let server = Server::new(account, key)?.into();
        Ok(Self { server, memory: Memory::default(), known: Arc::new(known.into()), script: None })
    }

    pub fn with_memory(self, memory: Memory) -> Self {
        Self { memory, ..self }
    }

    /// Reaches its server through a Unix socket.
    #[cfg(unix)]
    pub fn through(self, socket: &std::path::Path) -> Result<Self> {
        let relay = crate::elsewhere::relay(&self.server.account, socket)?;
        self.server.relay.get_or_init(|| relay);
        Ok(self)
    }

    /// Another model of the same account, as an agent's definition names it: by its id, or by a size such as `haiku`.
    /// None if that is of a maker whom this client's model is not from, and the catalogue does not list it here.
    pub fn sibling(&self, name: &str) -> Option<Self> {
        let (catalogue, provider) = (Catalogue::default(), self.server.account.provider);
        let id = catalogue.named_beside(provider, &self.known.lock().model.id, name)?;
        let known = Known { model: catalogue.model(provider, &id), ..Known::default() };
        Some(Self { known: Arc::new(known.into()), ..self.clone() })
    }

    pub fn origin(&self) -> Origin {
        let provider = if self.script.is_some() { "script".into() } else { self.server.account.provider.to_string() };
        Origin { provider, model: self.known.lock().model.id.clone() }
    }

    pub fn context_window(&self) -> Option<u64> {
        self.known.lock().context_window(&self.server.account)
    }

    /// The output tokens that a request reserves in the context window.
    pub fn reply_room(&self) -> u64 {
        self.known.lock().reply_room(&self.server.account)
    }

    /// Such a model does better with few, plain tools.
    pub fn is_small(&self) -> bool {
        self.known.lock().is_small()
    }

    /// It runs on the user's own hardware.
    pub fn is_free(&self) -> bool {
        self.known.lock().local.is_some()
            || matches!(self.server.account.provider, Provider::Ollama | Provider::LmStudio)
    }

    /// Makes one small request with a turn's parameters and a tool, and leaves at the first sign of a reply.
    pub async fn test(&self) -> Result<()> {
        self.prepare(&mut |_| {}).await;
        let parameters =
            json!({ "type": "object", "properties": { "path": { "type": "string" } }, "required": ["path"] });
        let tools = [ToolSpec { name: "read_file".into(), description: "Read a file.".into(), parameters }];
        let messages = [Message::User(vec![Part::text("Reply with the word OK.")])];
        let system = "This tests the connection.";
        let request = Request { system, tools: &tools, messages: &messages, chat_id: "test", ..Request::default() };
        let answered = tokio_util::sync::CancellationToken::new();
        let mut on = |progress: Progress| {
            if !matches!(progress, Progress::Stage(_) | Progress::Retry { .. } | Progress::Notice(_)) {
                answered.cancel();
            }
        };
        // What it learns is not kept, so that the first turn still tells the user what is left out.
        let client = self.clone().with_memory(Memory::default());
        answered.run_until_cancelled(client.reply(request, 0, &mut on)).await.transpose().map(drop)
    }
}

impl Known {
    /// The smaller of the setting and the server's own word; without either, the listing's or the catalogue's.
    fn context_window(&self, account: &Account) -> Option<u64> {
        let asked = account.context_window.or((account.provider == Provider::Ollama).then_some(local::OLLAMA_CONTEXT));
        asked.into_iter().chain(self.limit).min().or(self.model.context_window)
    }

    fn reply_room(&self, account: &Account) -> u64 {
        let thinks_long = matches!(account.reasoning_effort.as_deref(), Some("xhigh" | "max"));
        let most = if thinks_long { REPLY_ROOM_AT_HIGHEST_EFFORT } else { MAX_REPLY_ROOM };
        let guess = if self.model.is_of(&["claude"]) { MAX_REPLY_ROOM } else { UNKNOWN_REPLY_ROOM };
        let share = self.context_window(account).map_or(most, |window| (window / 4).clamp(1, most));
        let own_limit = self.notes.output_limit.or(self.model.max_output_tokens);
        account.max_output_tokens.unwrap_or(own_limit.unwrap_or(guess).min(share))
    }

    fn is_small(&self) -> bool {
        let local = self.local.unwrap_or_default();
        match local.parameters.or_else(|| parameters_in(&self.model.id)) {
            Some(parameters) => parameters < SMALL_MODEL,
            None => {
                local.has_native_calls == Some(false) && local.context_window.is_some_and(|size| size < SMALL_CONTEXT)
            }
        }
    }
}
