//! One model of one account: its sizes, and asking it for a reply.

mod attempt;
mod retry;
mod script;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use belay_base::{Error, ErrorCode, Notice, Result};
use tokio::sync::Mutex;

use crate::auth::Server;
use crate::{Account, Message, ModelInfo, Origin, Part, Provider, ToolSpec, local};

const MAX_REPLY_ROOM: u64 = 32_000;
const UNKNOWN_REPLY_ROOM: u64 = 8192;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    pub messages: &'a [Message],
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

/// Clones share what they learn of the server.
#[derive(Clone)]
pub struct Client {
    server: Arc<Server>,
    model: Arc<ModelInfo>,
    /// The context size that the server itself named, or 0.
    limit: Arc<AtomicU64>,
    /// The tools whose schemas the server refused.
    refused_tools: Arc<Mutex<Vec<String>>>,
    script: Option<script::Script>,
}

impl Client {
    /// Checks the settings. It sends nothing.
    pub fn new(account: Account, key: Option<String>, model: String) -> Result<Self> {
        if model.trim().is_empty() {
            return Err(Error::new(ErrorCode::NoModel, "The model has no id. Pick or type one."));
        }
        let model = ModelInfo::of(account.provider, model.trim()).into();
        Ok(Self {
            server: Server::new(account, key)?.into(),
            model,
            limit: Arc::default(),
            refused_tools: Arc::default(),
            script: None,
        })
    }

    pub fn origin(&self) -> Origin {
        let provider = if self.script.is_some() { "script".into() } else { self.server.account.provider.to_string() };
        Origin { provider, model: self.model.id.clone() }
    }

    /// The smaller of the setting and the server's own word; without either, the catalogue's.
    pub fn context_window(&self) -> Option<u64> {
        let account = &self.server.account;
        let asked = account.context_window.or((account.provider == Provider::Ollama).then_some(local::OLLAMA_CONTEXT));
        let named = Some(self.limit.load(Ordering::Relaxed)).filter(|limit| *limit > 0);
        asked.into_iter().chain(named).min().or(self.model.context_window)
    }

    /// The output tokens that a request reserves in the context window.
    pub fn reply_room(&self) -> u64 {
        let guess = if self.model.id.contains("claude") { MAX_REPLY_ROOM } else { UNKNOWN_REPLY_ROOM };
        let share = self.context_window().map_or(MAX_REPLY_ROOM, |window| (window / 4).clamp(1, MAX_REPLY_ROOM));
        self.server.account.max_output_tokens.unwrap_or(self.model.max_output_tokens.unwrap_or(guess).min(share))
    }

    /// Asks a local server for the context size that it loaded. It never fails, and a hosted provider is not asked.
    pub async fn prepare(&self) {
        if let Some(size) = local::context_size(&self.server, &self.model.id).await {
            self.limit.store(size, Ordering::Relaxed);
        }
    }

    /// Makes one small request, and leaves at the first sign of a reply.
    pub async fn test(&self) -> Result<()> {
        self.prepare().await;
        let messages = [Message::User(vec![Part::text("Reply with the word OK.")])];
        let request = Request { system: "", tools: &[], messages: &messages, chat_id: "test" };
        let answered = tokio_util::sync::CancellationToken::new();
        let mut on = |_: Progress| answered.cancel();
        answered.run_until_cancelled(self.reply(request, 0, &mut on)).await.transpose().map(drop)
    }
}
