//! How a turn begins. The user's words are logged before anything else is tried.

use belay_base::{Error, ErrorCode, Result, new_id};
use belay_llm::{Block, Call, Message, Part, Reply};
use belay_shell::Access;

use crate::errand::Errand;
use crate::log::{Entry, EntryId, Writer};
use crate::turn::Turn;
use crate::{Event, prompt};

pub enum Opening {
    /// `/init` and `/compact` are commands. The model gets `for_model` in place of `text`.
    Message { text: String, images: Vec<Part>, for_model: Option<String> },
    /// The oldest message that waits in the chat's queue.
    Queued,
    /// The user runs an earlier command again, with more access.
    Rerun { call_id: String, access: Access },
}

pub(crate) struct Opened {
    pub text: String,
    /// The entry before the message.
    pub after: Option<EntryId>,
    /// Nothing that it names has been looked up yet.
    pub was_queued: bool,
}

impl Turn {
    /// None if the opening is the queue's next message and there is none.
    pub(crate) fn open(log: Writer, errand: Errand, opening: Opening) -> Result<Option<Self>> {
        let mut turn = Self::new(log, errand);
        match opening {
            Opening::Message { text, images, for_model } => turn.open_with(text, images, for_model)?,
            Opening::Queued => {
                let Some(queued) = turn.log.store.queue(&turn.log.chat_id)?.into_iter().next() else { return Ok(None) };
                turn.open_with(queued.text, Vec::new(), None)?;
                turn.opened.iter_mut().for_each(|opened| opened.was_queued = true);
                turn.log.dequeue(&queued.id)?;
            }
            Opening::Rerun { call_id, access } => {
                let (call, certain) = rerun(&turn.log.history.messages, &call_id, access)?;
                turn.open_with(format!("Run that command again with {access} access."), Vec::new(), None)?;
                turn.opened = None;
                turn.calls.approved = certain.then(|| (call.id.clone(), access));
                turn.log.append(Entry::unfinished(Block::Call(call)))?;
            }
        }
        Ok(Some(turn))
    }

    fn open_with(&mut self, text: String, images: Vec<Part>, for_model: Option<String>) -> Result<()> {
        let (first_word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
        let for_model = match first_word {
            _ if self.is_sub_task() => Some(format!("{}\n{text}", prompt::from_belay(prompt::TASK))),
            "/init" => Some(format!("{}\n{rest}", prompt::INIT).trim().into()),
            "/compact" => {
                (*self.calls.condense.lock(), self.only_compacts) = (Some(rest.into()), true);
                Some(String::new())
            }
            _ => for_model,
        };
        let is_users = !self.is_sub_task() && !self.only_compacts;
        self.opened = is_users.then(|| Opened { text: text.clone(), after: self.log.head, was_queued: false });
        let mode = self.errand.options.mode;
        self.log.store.set_mode(&self.log.chat_id, mode)?;
        self.log.emit(Event::Chat { id: self.log.chat_id.clone() });
        self.log.emit(Event::Mode { mode });
        self.log.append(Entry::User {
            text,
            for_model,
            turn: self.log.history.turns + 1,
            turn_id: self.errand.turn_id.clone(),
            images,
        })
    }
}

/// A copy of an earlier command's call, asking for `access`, and whether it is surely the one that the user meant:
/// some providers use an id more than once.
fn rerun(messages: &[Message], call_id: &str, access: Access) -> Result<(Call, bool)> {
    let replies =
        messages.iter().filter_map(|message| if let Message::Assistant(reply) = message { Some(reply) } else { None });
    let found: Vec<_> =
        replies.flat_map(Reply::calls).filter(|call| call.id == call_id && call.name == "execute_command").collect();
    let mut arguments = found.last().and_then(|call| call.arguments.as_object()).cloned().ok_or_else(|| {
        Error::new(ErrorCode::NotFound, "That command is no longer in this chat. Ask for it in a message instead.")
    })?;
    arguments.insert("access".into(), access.to_string().into());
    let call = Call { id: new_id(), name: "execute_command".into(), arguments: arguments.into(), opaque: None };
    Ok((call, found.len() == 1))
}
