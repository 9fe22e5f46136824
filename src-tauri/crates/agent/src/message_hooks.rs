//! The hooks around the user's messages: at a chat's start, on each message, and when the model is done.

use belay_base::{Error, ErrorCode, Notice, Result, new_id};
use belay_llm::{Message, Part};
use serde_json::{Value, json};

use crate::first_times::FirstTimes;
use crate::hooks::{HookAnswer, HookEvent, HookPoint, HookRunner};
use crate::log::{Entry, Writer};
use crate::opening::UserMessage;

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
        let answer = self.run(HookEvent::SessionStart, Some(source), json!({ "source": source })).await?;
        first_times.note(self.runner.chat_id, SESSION_START);
        if let Some(reason) = answer.blocked {
            self.log.append(Notice::StartHookObjects { reason }).await?;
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
        let answer = self.run(HookEvent::Stop, None, json!({ "stop_hook_active": held > 0 })).await?;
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
        let point = HookPoint { event, subject, call_id: new_id().into() };
        // What these hooks rewrite is news to the model, like a change of the user's.
        let (mut answer, _) = self.runner.run(point, &self.log.history.ledger, || fields).await?;
        self.log.append_all(std::mem::take(&mut answer.warnings)).await?;
        Ok(answer)
    }

    async fn tell(&mut self, context: &[String]) -> Result<()> {
        let notes: Vec<_> = context.iter().map(|text| Entry::note(text)).collect();
        self.log.append_all(notes).await
    }
}
