//! The hooks that are not about one call: at a start, on each message, around a summary, and when the model is done.

use belay_base::{Error, ErrorCode, Notice, Result, new_id};
use belay_llm::{Message, Part};
use serde_json::{Value, json};

use crate::first_times::FirstTimes;
use crate::hooks::{HookAnswer, HookEvent, HookPoint, HookRunner, HookSubject};
use crate::log::{Entry, Writer};
use crate::opening::UserMessage;
use crate::stream::text_of;

/// How often in one turn a `Stop` hook may send the model back to work.
const MAX_HELD_STOPS: u32 = 5;
const SESSION_START: &str = "SessionStart";

pub(crate) struct MessageHooks<'a> {
    pub runner: HookRunner<'a>,
    pub log: &'a mut Writer,
}

impl MessageHooks<'_> {
    /// Fails if a hook blocks the message, which then stays in the transcript and never reaches the model.
    pub async fn check_opening(&mut self, message: &UserMessage) -> Result<()> {
        let error = match self.check_with_earlier(&message.text).await {
            Ok(HookAnswer { blocked: None, context, .. }) => return self.tell(&context).await,
            Ok(HookAnswer { blocked: Some(reason), .. }) => {
                Error::new(ErrorCode::Denied, format!("A hook kept this message from the model: {reason}"))
            }
            Err(error) => error,
        };
        let images = match self.log.history.messages.last() {
            Some(Message::User(parts)) => parts.iter().skip(1).cloned().collect(),
            _ => Vec::new(),
        };
        let unheard = Entry::User {
            text: message.text.clone(),
            for_model: Some(String::new()),
            turn: self.log.history.turns,
            turn_id: self.runner.turn_id.to_string(),
            images,
        };
        self.log.go_back(message.after).await?;
        self.log.append(unheard).await?;
        if error.code == ErrorCode::Cancelled {
            self.log.append(Notice::HookStillChecking).await?;
        }
        Err(error)
    }

    pub async fn start_session(&mut self, first_times: &FirstTimes) -> Result<()> {
        // A first turn that was rewound took along what these hooks had said.
        let is_first_turn = self.log.history.turns == 1;
        if first_times.has_happened(self.runner.chat_id, SESSION_START) && !is_first_turn {
            return Ok(());
        }
        let source = if is_first_turn { "startup" } else { "resume" };
        self.start(source).await?;
        first_times.note(self.runner.chat_id, SESSION_START);
        Ok(())
    }

    pub async fn start_task(&mut self) -> Result<()> {
        let fields = json!({ "agent_id": self.log.chat_id });
        let answer = self.run(HookEvent::SubagentStart, self.runner.agent, fields).await?;
        self.tell(&answer.context).await
    }

    /// Fails if a hook blocks a summary that the user asked for. Any other has to be made.
    pub async fn before_summary(&mut self, is_for_the_user: bool, focus: &str) -> Result<()> {
        let trigger = trigger(is_for_the_user);
        let fields = json!({ "trigger": trigger, "custom_instructions": focus });
        let Some(reason) = self.run(HookEvent::PreCompact, Some(trigger), fields).await?.blocked else { return Ok(()) };
        if is_for_the_user {
            return Err(Error::new(ErrorCode::Denied, format!("A hook keeps this chat as it is: {reason}")));
        }
        self.log.append(Notice::HookSays { text: reason }).await
    }

    /// The summary has taken the place of what the `SessionStart` hooks said, so they speak again.
    pub async fn after_summary(&mut self, is_for_the_user: bool) -> Result<()> {
        let trigger = trigger(is_for_the_user);
        let fields = json!({ "trigger": trigger, "compact_summary": self.log.history.summary });
        self.run(HookEvent::PostCompact, Some(trigger), fields).await?;
        if self.runner.agent.is_some() { Ok(()) } else { self.start("compact").await }
    }

    pub async fn after_failure(&mut self, error: &Error) -> Result<()> {
        let kind = match error.code {
            ErrorCode::RateLimited => "rate_limit",
            ErrorCode::Overloaded => "overloaded",
            ErrorCode::BadKey => "authentication_failed",
            ErrorCode::QuotaSpent => "billing_error",
            ErrorCode::ModelNotFound => "model_not_found",
            ErrorCode::Provider => "server_error",
            ErrorCode::Network | ErrorCode::ContextOverflow => "unknown",
            _ => return Ok(()),
        };
        self.run(HookEvent::StopFailure, Some(kind), json!({ "error": kind, "error_details": error.message }))
            .await
            .map(drop)
    }

    /// Passes on what hooks have said in the background.
    pub async fn take_late_answers(&mut self) -> Result<()> {
        for answer in self.runner.session.late_answers() {
            self.log.append_all(answer.warnings).await?;
            self.tell(&answer.context).await?;
            if let Some(reason) = answer.blocked {
                self.tell(&[format!("A hook of the user's, which ran in the background, objects: {reason}")]).await?;
                self.log.append(Notice::HookSays { text: reason }).await?;
            }
        }
        Ok(())
    }

    /// A sub-task's hooks get the transcript of the user's chat.
    pub async fn write_transcript(&self) -> Result<()> {
        if self.runner.hooks.0.is_empty() || self.runner.agent.is_some() {
            return Ok(());
        }
        self.runner.session.write_transcript(&self.log.history, self.runner.turn_id).await
    }

    async fn start(&mut self, source: &str) -> Result<()> {
        let answer = self.run(HookEvent::SessionStart, Some(source), json!({ "source": source })).await?;
        if let Some(reason) = answer.blocked {
            self.log.append(Notice::StartHookObjects { reason }).await?;
        }
        if let Err(error) = self.runner.session.take_exports(self.runner.checkout).await {
            self.log.append(Notice::FileLeftOut { path: "CLAUDE_ENV_FILE".into(), cause: error.message }).await?;
        }
        self.tell(&answer.context).await
    }

    /// Logs what the user typed in mid-turn, unless a hook blocks it. True if the model gets it.
    pub async fn steer(&mut self, text: &str, images: Vec<Part>) -> Result<bool> {
        let answer = self.check(text).await?;
        if let Some(reason) = answer.blocked {
            self.log.append(Notice::HookKeptMessage { reason, message: text.into() }).await?;
            return Ok(false);
        }
        self.log.append(Entry::Steer { text: text.into(), images }).await?;
        self.tell(&answer.context).await?;
        Ok(true)
    }

    /// False if a hook sends the model back to work, which it has done `held` times in this turn.
    pub async fn may_stop(&mut self, held: u32) -> Result<bool> {
        let event = if self.runner.agent.is_some() { HookEvent::SubagentStop } else { HookEvent::Stop };
        let words = self.last_words();
        let fields = json!({ "stop_hook_active": held > 0, "last_assistant_message": words, "prompt_response": words });
        let answer = self.run(event, self.runner.agent, fields).await?;
        let Some(reason) = answer.blocked else { return Ok(true) };
        if held == MAX_HELD_STOPS {
            self.log.append(Notice::StopHookOverruled { times: held, reason }).await?;
            return Ok(true);
        }
        let order = format!("A hook of the user's says that you are not done: {reason}");
        self.log.append(Notice::StopHookSendsBack { reason }).await?;
        self.tell(&[order]).await?;
        Ok(false)
    }

    /// The model's next request would hold any message that a kill left unchecked.
    pub async fn check_earlier(&mut self) -> Result<()> {
        for earlier in self.log.history.unchecked.clone() {
            if let Some(reason) = self.check(&earlier).await?.blocked {
                let message = format!(
                    "A hook keeps an earlier message from the model, the one whose turn was interrupted. \
                     Edit that message, or start a new chat: {reason}"
                );
                return Err(Error::new(ErrorCode::Denied, message));
            }
        }
        Ok(())
    }

    async fn check_with_earlier(&mut self, text: &str) -> Result<HookAnswer> {
        self.check_earlier().await?;
        self.check(text).await
    }

    async fn check(&mut self, text: &str) -> Result<HookAnswer> {
        self.run(HookEvent::UserPromptSubmit, None, json!({ "prompt": text })).await
    }

    async fn run(&mut self, event: HookEvent, subject: Option<&str>, fields: Value) -> Result<HookAnswer> {
        self.write_transcript().await?;
        let subject = subject.map_or(HookSubject::Nothing, HookSubject::Name);
        let point = HookPoint { event, subject, fields, call_id: new_id().into() };
        // What these hooks rewrite is news to the model, like a change of the user's.
        let (mut answer, _) = self.runner.run(point, &self.log.history.ledger).await?;
        self.log.append_all(std::mem::take(&mut answer.warnings)).await?;
        Ok(answer)
    }

    fn last_words(&self) -> String {
        let reply = self.log.history.messages.iter().rev().find_map(|message| match message {
            Message::Assistant(reply) => Some(reply),
            _ => None,
        });
        let result = reply.and_then(|reply| reply.calls().find_map(|call| call.arguments["result"].as_str()));
        result.map(Into::into).or(reply.map(text_of)).unwrap_or_default()
    }

    async fn tell(&mut self, context: &[String]) -> Result<()> {
        let notes: Vec<_> = context.iter().map(|text| Entry::note(text)).collect();
        self.log.append_all(notes).await
    }
}

fn trigger(is_for_the_user: bool) -> &'static str {
    if is_for_the_user { "manual" } else { "auto" }
}
