//! Asking one model for one reply, with retries.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use belay_base::{Error, ErrorCode, Result};
use tokio::time::{sleep, timeout};

use crate::auth::Server;
use crate::draft::Draft;
use crate::failure::Failure;
use crate::frames::{Frames, broken};
use crate::history::{self, Turn};
use crate::wire::{Prompt, Protocol};
use crate::{Account, Dropped, Message, ModelInfo, Origin, Part, Provider, Reply, ToolSpec};
use crate::{http, json, local, portable, text_tools};

const FIRST_BACKOFF: Duration = Duration::from_secs(1);
const MAX_BACKOFF: Duration = Duration::from_secs(30);
/// A server that asks for more is not waited for.
const MAX_WAIT: Duration = Duration::from_secs(600);
/// How long usage, or an error, may trail the end of a reply.
const TRAILER_WAIT: Duration = Duration::from_secs(5);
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
    Notice(String),
}

/// Clones share what they learn of the context size.
#[derive(Clone)]
pub struct Client {
    server: Arc<Server>,
    model: Arc<ModelInfo>,
    /// The context size that the server itself named, or 0.
    limit: Arc<AtomicU64>,
}

impl Client {
    /// Checks the settings. It sends nothing.
    pub fn new(account: Account, key: Option<String>, model: String) -> Result<Self> {
        if model.trim().is_empty() {
            return Err(Error::new(ErrorCode::NoModel, "The model has no id. Pick or type one."));
        }
        let model = ModelInfo::of(account.provider, model.trim()).into();
        Ok(Self { server: Server::new(account, key)?.into(), model, limit: Arc::default() })
    }

    pub fn origin(&self) -> Origin {
        Origin { provider: self.server.account.provider.to_string(), model: self.model.id.clone() }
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

    /// Dropping the future ends the request, or the wait for a retry.
    pub async fn reply(
        &self,
        request: Request<'_>,
        retries: u32,
        on: &mut (dyn FnMut(Progress) + Send),
    ) -> Result<Reply> {
        let (origin, mut dropped, mut attempt) = (self.origin(), Vec::new(), 0);
        loop {
            let left_out =
                [&dropped[..], if self.model.images == Some(false) { &[Dropped::Images] } else { &[] }].concat();
            let turns = history::turns(request.messages, &origin, &left_out);
            let held = [Dropped::Images, Dropped::Reasoning]
                .map(|what| turns.iter().any(|turn| turn.holds(what)).then_some(what));
            let failure = match self.attempt(request, turns, on).await {
                Ok(mut reply) => {
                    dropped.iter().for_each(|what| on(Progress::Notice(notice(*what).into())));
                    reply.usage.cost_usd = reply.usage.cost_usd.or(self.model.cost(&reply.usage));
                    return Ok(Reply { origin: Some(origin), dropped, ..reply });
                }
                Err(failure) => failure,
            };
            let mut error = self.server.redact(failure.error);
            tracing::warn!(provider = origin.provider, code = ?error.code, attempt, "a request to the model failed");
            if let Some(limit) = failure.limit {
                self.limit.store(limit, Ordering::Relaxed);
            }
            if let Some(what) = failure.suspect.filter(|what| held.contains(&Some(*what))) {
                dropped.push(what);
                on(Progress::Retry { attempt: 1, max_attempts: 1, wait: Duration::ZERO, message: error.message });
                continue;
            }
            if !failure.is_passing || attempt >= retries {
                return Err(error);
            }
            let wait = failure.wait.unwrap_or_else(|| backoff(attempt));
            if wait > MAX_WAIT {
                error.message += &format!(" It asks for a wait of {} minutes.", wait.as_secs() / 60);
                return Err(error);
            }
            attempt += 1;
            on(Progress::Retry { attempt, max_attempts: retries, wait, message: error.message });
            sleep(wait).await;
        }
    }

    async fn attempt(
        &self,
        request: Request<'_>,
        turns: Vec<Turn>,
        on: &mut (dyn FnMut(Progress) + Send),
    ) -> Result<Reply, Failure> {
        let account = &self.server.account;
        let protocol = Protocol::of(account.provider, &self.model.id);
        let mut body = protocol.body(&self.prompt(protocol, request, turns));
        json::merge(&mut body, &account.extra_body.clone().unwrap_or_default().into());
        let url = protocol.url(&self.server, &self.model.id).await?;
        let sent = self.server.request(url, Some(&body)).await?;
        drop(body);
        let response = http::send(sent, account.silence()).await?;
        let mut frames = Frames::open(response, protocol.framing(), account.silence()).await?;
        let mut draft = Draft::new(request.tools, account.tools_in_prompt && !request.tools.is_empty(), on);
        loop {
            let event = if draft.is_whole {
                timeout(TRAILER_WAIT, frames.next()).await.ok().and_then(Result::ok).flatten()
            } else {
                Some(frames.next().await?.ok_or_else(|| broken("the server closed it before its end"))?)
            };
            match event {
                Some(event) if !event["error"].is_null() => return Err(Failure::of_event(&event["error"])),
                Some(event) => protocol.read(&event, &mut draft)?,
                None => return Ok(draft.finish()),
            }
        }
    }

    fn prompt<'a>(&'a self, protocol: Protocol, request: Request<'a>, mut turns: Vec<Turn>) -> Prompt<'a> {
        let account = &self.server.account;
        let mut tools: Vec<_> = request.tools.iter().map(portable::tool).collect();
        let mut system = request.system.to_owned();
        if account.tools_in_prompt && !tools.is_empty() {
            system = text_tools::system(&system, &std::mem::take(&mut tools));
        }
        // These two refuse calls in the history of a request that has no tools.
        if account.tools_in_prompt || tools.is_empty() && matches!(protocol, Protocol::Anthropic | Protocol::Bedrock) {
            turns.iter_mut().for_each(text_tools::flatten);
        }
        Prompt {
            account,
            model: &self.model,
            system: Some(system).filter(|system| !system.trim().is_empty()),
            tools,
            turns,
            chat_id: request.chat_id,
            reply_room: self.reply_room(),
            context_window: self.context_window(),
        }
    }
}

/// The jitter keeps chats that failed together from coming back together.
fn backoff(attempt: u32) -> Duration {
    FIRST_BACKOFF.saturating_mul(2_u32.saturating_pow(attempt)).min(MAX_BACKOFF).mul_f64(1.0 - fastrand::f64() / 4.0)
}

fn notice(what: Dropped) -> &'static str {
    match what {
        Dropped::Images => "The provider refused an image, so the model sees a note in place of the images so far.",
        Dropped::Reasoning => "The provider refused the model's earlier reasoning, so the chat goes on without it.",
    }
}
