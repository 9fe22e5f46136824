//! One request, and the reading of its answer.

use std::borrow::Cow;
use std::time::Duration;

use tokio::time::timeout;

use super::{Client, Known, Progress, Request, Stage};
use crate::draft::Draft;
use crate::failure::Failure;
use crate::frames::{Frames, broken};
use crate::history::{Builder, Replay, after_last_drop};
use crate::parameter::Parameter;
use crate::text_tools::{self, Calling};
use crate::wire::{Prompt, Protocol};
use crate::{Account, Dropped, Message, Reply, ToolSpec, http, portable};

/// How long usage, or an error, may trail the end of a reply.
const TRAILER_WAIT: Duration = Duration::from_secs(5);
/// Servers default to about 0.8, at which a small model misquotes files.
const SMALL_MODELS_TEMPERATURE: f64 = 0.0;

/// A request as it would be sent, with all that is known of the model.
#[derive(Clone)]
pub(super) struct Attempt<'a> {
    pub client: &'a Client,
    pub request: Request<'a>,
    pub known: Known,
    pub dropped: Vec<Dropped>,
}

impl Attempt<'_> {
    pub async fn send(&self, on: &mut (dyn FnMut(Progress) + Send)) -> Result<Reply, Failure> {
        let (server, protocol) = (&self.client.server, self.protocol());
        let silence = server.account.silence();
        let url = protocol.url(server, &self.known.model.id).await?;
        let sent = server.request(url, Some(self.body())).await?;
        if let Some(local) = self.known.local {
            on(Progress::Stage(if local.is_unloaded { Stage::Loading } else { Stage::Reading { percent: None } }));
        }
        let response = http::send(sent, silence, server.relay.get()).await?;
        let mut frames = Frames::open(response, protocol.framing(), silence).await?;
        let tools = self.tools();
        // The other protocols' servers have their own models, which call natively.
        let is_open = matches!(protocol, Protocol::Chat | Protocol::Ollama);
        let reads_text = Some(self.calling()).filter(|calling| is_open || *calling != Calling::Native);
        let mut draft = Draft::new(&tools, self.request.messages, reads_text, on);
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

    pub fn tools(&self) -> Cow<'_, [ToolSpec]> {
        let (all, refused) = (self.request.tools, &self.known.refused_tools);
        if refused.is_empty() {
            return all.into();
        }
        all.iter().filter(|tool| !refused.contains(&tool.name)).cloned().collect()
    }

    /// Whether the history, as it is sent, has something of this kind to leave out.
    pub fn holds(&self, what: Dropped) -> bool {
        let mut history = Builder::new(self.request.preface, self.replay());
        self.request.messages.iter().for_each(|message| history.add(message));
        history.turns().iter().any(|turn| turn.holds(what))
    }

    pub fn replay(&self) -> Replay {
        let (model, origin) = (&self.known.model, self.client.origin());
        let sent_from = |what: Dropped| {
            let is_never_taken = what == Dropped::Images && model.images == Some(false);
            if is_never_taken || self.dropped.contains(&what) {
                usize::MAX
            } else {
                after_last_drop(self.request.messages, &origin, what)
            }
        };
        let holds_from = if model.is_claude_5() { self.request.before_last_rewrite } else { 0 };
        let images_from = sent_from(Dropped::Images);
        let reasoning_from = sent_from(Dropped::Reasoning).max(holds_from);
        Replay { origin, images_from, reasoning_from, has_short_ids: model.is_mistral() }
    }

    /// The settings, with a small model's defaults.
    pub fn account(&self) -> Account {
        let mut account = self.client.server.account.clone();
        if self.calling() == Calling::Schema {
            account.temperature.get_or_insert(SMALL_MODELS_TEMPERATURE);
            // Under a schema, a model that has lost its way can't stop by itself.
            account.max_output_tokens = Some(self.known.reply_room(&account));
        }
        account
    }

    /// Without those that the model does not take.
    fn account_as_taken(&self) -> Account {
        let wanted = self.account();
        let is_refused = |parameter: Parameter| parameter.is_in(&self.known.notes.refused, &wanted);
        let mut account = wanted.clone();
        account.temperature.take_if(|_| is_refused(Parameter::Temperature));
        account.max_output_tokens.take_if(|_| is_refused(Parameter::OutputLimit));
        account
            .reasoning_effort
            .take_if(|_| is_refused(Parameter::Effort) || self.known.model.reasoning == Some(false));
        account.max_output_tokens = self.known.affordable.or(account.max_output_tokens);
        account
    }

    pub fn protocol(&self) -> Protocol {
        Protocol::of(self.client.server.account.provider, &self.known.model.id)
    }

    pub fn calling(&self) -> Calling {
        let account = &self.client.server.account;
        let is_refused = |parameter: Parameter| parameter.is_in(&self.known.notes.refused, account);
        let lacks_calls = account.tools_in_prompt
            || is_refused(Parameter::NativeTools)
            || self.known.local.is_some_and(|local| local.has_native_calls == Some(false));
        let takes_a_schema = self.known.local.is_some()
            && matches!(self.protocol(), Protocol::Chat | Protocol::Ollama)
            && !is_refused(Parameter::ReplySchema);
        if !lacks_calls {
            Calling::Native
        } else if takes_a_schema && self.known.is_small() && !self.request.tools.is_empty() {
            Calling::Schema
        } else {
            Calling::Text
        }
    }

    pub fn has_calls_as_text(&self) -> bool {
        // These two refuse calls in the history of a request that has no tools.
        let needs_tools = matches!(self.protocol(), Protocol::Anthropic | Protocol::Bedrock);
        self.calling() != Calling::Native || needs_tools && self.tools().is_empty() || self.template_drops_calls()
    }

    /// A server that did not read the model's first calls has a template that would drop them from the history too.
    fn template_drops_calls(&self) -> bool {
        let origin = Some(self.client.origin());
        let first_calls = self.request.messages.iter().find_map(|message| match message {
            Message::Assistant(reply) if reply.origin == origin && reply.calls().next().is_some() => Some(reply),
            _ => None,
        });
        let keeps_them = self.known.local.is_some_and(|local| local.has_native_calls == Some(true));
        !keeps_them && first_calls.is_some_and(|reply| reply.calls_in_text)
    }

    pub fn prompt(&self) -> Prompt {
        let account = self.account_as_taken();
        let calling = self.calling();
        let offered = self.tools();
        let is_native = calling == Calling::Native || offered.is_empty();
        let tools: Vec<_> = offered.iter().filter(|_| is_native).map(portable::tool).collect();
        let system = if is_native {
            self.request.system.into()
        } else {
            text_tools::system(calling, self.request.system, &offered)
        };
        let reply_schema = (calling == Calling::Schema).then(|| text_tools::reply_schema(&offered));
        Prompt {
            model: self.known.model.clone(),
            system: Some(system).filter(|system| !system.trim().is_empty()),
            tools,
            chat_id: self.request.chat_id.into(),
            reply_room: self.known.reply_room(&account),
            context_window: self.known.context_window(&account),
            reply_schema,
            is_llama_cpp: self.known.local.is_some_and(|local| local.is_llama_cpp),
            refused: self.known.notes.refused.clone(),
            account,
        }
    }
}
