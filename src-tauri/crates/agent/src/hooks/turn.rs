//! The hooks around a turn: at its start, on the user's words, and at its end.

use belay_base::{Error, ErrorCode, Result, new_id};
use belay_llm::Message;
use serde_json::{Value, json};

use super::{HookEvent, Occasion, Said};
use crate::log::Entry;
use crate::prompt;
use crate::turn::Turn;

/// How often in one turn a `Stop` hook may send the model back to work.
const MAX_HELD_STOPS: u32 = 5;
const SESSION_START: &str = "SessionStart";

impl Turn {
    /// Fails if a hook blocks the user's message, which then stays in the transcript and never reaches the model.
    pub(crate) async fn run_opening_hooks(&mut self) -> Result<()> {
        let Some(opened) = self.opened.take() else { return Ok(()) };
        let checked = self.hooks(HookEvent::UserPromptSubmit, None, json!({ "prompt": opened.text })).await;
        let said = checked.and_then(|said| match said.blocked {
            Some(reason) => {
                Err(Error::new(ErrorCode::Denied, format!("A hook kept this message from the model: {reason}")))
            }
            None => Ok(said),
        });
        if let Err(error) = &said {
            let images = match self.log.history.messages.last() {
                Some(Message::User(parts)) => parts.iter().skip(1).cloned().collect(),
                _ => Vec::new(),
            };
            let (text, turn, turn_id) = (opened.text.clone(), self.log.history.turns, self.errand.turn_id.clone());
            self.log.jump(opened.after, None)?;
            self.log.append(Entry::User { text, for_model: Some(String::new()), turn, turn_id, images })?;
            if error.code == ErrorCode::Cancelled {
                let text = "A hook was still checking this message, so the model does not get it. Send it again.";
                self.log.append(Entry::Notice { text: text.into() })?;
            }
        }
        self.tell(said?.context)?;
        if opened.was_queued {
            self.tell_meaning(&opened.text).await?;
        }
        // A first turn that was rewound took along what these hooks had said.
        if !self.errand.site.has_happened(&self.errand.chat_id, SESSION_START) || self.log.history.turns == 1 {
            let source = if self.log.history.turns > 1 { "resume" } else { "startup" };
            let said = self.hooks(HookEvent::SessionStart, Some(source), json!({ "source": source })).await?;
            self.errand.site.is_first_time(&self.errand.chat_id, SESSION_START);
            if let Some(reason) = said.blocked {
                self.log.append(Entry::Notice { text: format!("A SessionStart hook objects: {reason}") })?;
            }
            self.tell(said.context)?;
        }
        Ok(())
    }

    /// Logs what the user typed in mid-turn, unless a hook blocks it. True if the model gets it.
    pub(crate) async fn steer(&mut self, text: &str) -> Result<bool> {
        let said = self.hooks(HookEvent::UserPromptSubmit, None, json!({ "prompt": text })).await?;
        if let Some(reason) = said.blocked {
            let text = format!("A hook kept this message from the model: {reason}\n{text}");
            return self.log.append(Entry::Notice { text }).map(|()| false);
        }
        self.log.append(Entry::Steer { text: text.into() })?;
        self.tell_meaning(text).await?;
        self.tell(said.context).map(|()| true)
    }

    /// False if a hook sends the model back to work.
    pub(crate) async fn may_stop(&mut self) -> Result<bool> {
        if self.is_sub_task() {
            return Ok(true);
        }
        let said = self.hooks(HookEvent::Stop, None, json!({ "stop_hook_active": self.held_stops > 0 })).await?;
        let Some(reason) = said.blocked else { return Ok(true) };
        if self.held_stops == MAX_HELD_STOPS {
            let text = format!(
                "A Stop hook has sent the model back {MAX_HELD_STOPS} times, so the turn ends anyway: {reason}"
            );
            return self.log.append(Entry::Notice { text }).map(|()| true);
        }
        self.held_stops += 1;
        self.log.append(Entry::Notice { text: format!("A Stop hook sends the model back to work: {reason}") })?;
        self.tell(vec![format!("A hook of the user's says that you are not done: {reason}")]).map(|()| false)
    }

    async fn hooks(&mut self, event: HookEvent, subject: Option<&str>, fields: Value) -> Result<Said> {
        let occasion = Occasion { event, subject, call_id: &new_id() };
        // What these hooks rewrite is news to the model, like a change of the user's.
        let (mut said, _) = self.errand.run_hooks(occasion, &self.calls.context, || fields).await?;
        said.warnings.drain(..).try_for_each(|text| self.log.append(Entry::Notice { text }))?;
        Ok(said)
    }

    fn tell(&mut self, context: Vec<String>) -> Result<()> {
        context.iter().try_for_each(|text| self.log.append(prompt::note(text)))
    }
}
