//! One request, and the reading of its answer.

use std::time::Duration;

use tokio::time::timeout;

use super::{Client, Progress, Request};
use crate::draft::Draft;
use crate::failure::Failure;
use crate::frames::{Frames, broken};
use crate::history::Turn;
use crate::wire::{Prompt, Protocol};
use crate::{Reply, http, json, portable, text_tools};

/// How long usage, or an error, may trail the end of a reply.
const TRAILER_WAIT: Duration = Duration::from_secs(5);

impl Client {
    pub(super) async fn attempt(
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
