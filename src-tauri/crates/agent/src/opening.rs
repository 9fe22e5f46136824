//! How a turn begins. The user's words are logged before anything else is tried.

use belay_base::{CallId, Error, ErrorCode, Result, TurnId, new_id};
use belay_llm::{Block, Call, Message, Part, Reply};
use belay_shell::Access;
use belay_tools::EXECUTE_COMMAND;

use crate::event::{EntryId, Event};
use crate::log::{Entry, Writer};
use crate::policy::Mode;
use crate::prompt;

pub enum Opening {
    /// `/init` and `/compact` are commands. The model gets `for_model` in place of `text`.
    Message { text: String, images: Vec<Part>, for_model: Option<String> },
    /// The oldest message in the chat's queue that is not parked.
    Queued,
    /// The user lets a turn that ended early go on, and says nothing.
    GoOn,
    /// The user runs an earlier command again, with more access.
    Rerun { call_id: CallId, access: Access },
    /// A job has ended, so the turn that ended with this entry goes on, unless something has happened since.
    Woken { after: Option<EntryId> },
    /// The model's own words, which start a sub-task.
    Task(String),
}

/// What is left to do about an opening once it is logged.
#[derive(Default)]
pub(crate) struct Opened {
    /// For the hooks to check.
    pub message: Option<UserMessage>,
    pub goes_on: bool,
    /// The turn is a `/compact`, with this focus.
    pub compacts: Option<String>,
    /// A call that the user asked for themselves, and its level.
    pub approved: Option<(CallId, Access)>,
}

pub(crate) struct UserMessage {
    pub text: String,
    /// The entry before the message.
    pub after: Option<EntryId>,
    /// Nothing that it names has been looked up yet.
    pub was_queued: bool,
}

/// It blocks.
pub(crate) struct Opener<'a> {
    pub log: &'a mut Writer,
    pub turn_id: &'a TurnId,
    pub mode: Mode,
}

impl Opener<'_> {
    /// None if the opening is the queue's next message and there is none.
    pub fn open(mut self, opening: Opening) -> Result<Option<Opened>> {
        // What a stopped or failed turn left waiting was meant to follow that turn, and not whatever comes next.
        if matches!(opening, Opening::Message { .. } | Opening::GoOn | Opening::Rerun { .. }) {
            self.log.queue().park()?;
        }
        match opening {
            Opening::Message { text, images, for_model } => self.message(text, images, for_model, false).map(Some),
            Opening::Queued => {
                let Some(queued) = self.log.queue().due()?.into_iter().next() else { return Ok(None) };
                let opened = self.message(queued.text, queued.images, None, true)?;
                self.log.queue().remove(&queued.id)?;
                Ok(Some(opened))
            }
            Opening::GoOn => match self.log.history.unheard.take() {
                // There is nothing for the model to go on with, so the message itself is tried again.
                Some((text, images)) => self.message(text, images, None, true).map(Some),
                None => {
                    self.begin(String::new(), Vec::new(), Some(prompt::from_belay(prompt::GO_ON)))?;
                    Ok(Some(Opened { goes_on: true, ..Opened::default() }))
                }
            },
            Opening::Rerun { call_id, access } => {
                let (call, is_certain) = rerun(&self.log.history.messages, &call_id, access)?;
                let approved = is_certain.then(|| (call.id.as_str().into(), access));
                self.begin(format!("Run that command again with {access} access."), Vec::new(), None)?;
                self.log.append_blocking(Entry::unfinished(Block::Call(call)))?;
                Ok(Some(Opened { approved, ..Opened::default() }))
            }
            Opening::Woken { after } if after != self.log.head => Ok(None),
            Opening::Woken { .. } => {
                self.log.emit(Event::Chat { id: self.log.chat_id.to_string() });
                self.log.append_blocking(Entry::Woken {}).map(|()| Some(Opened::default()))
            }
            Opening::Task(text) => {
                let for_model = format!("{}\n{text}", prompt::from_belay(prompt::TASK));
                self.begin(text, Vec::new(), Some(for_model))?;
                Ok(Some(Opened::default()))
            }
        }
    }

    fn message(
        &mut self,
        text: String,
        images: Vec<Part>,
        for_model: Option<String>,
        was_queued: bool,
    ) -> Result<Opened> {
        let (first_word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
        if first_word == "/compact" {
            let compacts = Some(rest.to_owned());
            self.begin(text, images, Some(String::new()))?;
            return Ok(Opened { compacts, ..Opened::default() });
        }
        let is_init = first_word == "/init";
        let for_model = if is_init { Some(format!("{}\n{rest}", prompt::INIT).trim().into()) } else { for_model };
        let message = UserMessage { text: text.clone(), after: self.log.head, was_queued };
        self.begin(text, images, for_model)?;
        Ok(Opened { message: Some(message), ..Opened::default() })
    }

    fn begin(&mut self, text: String, images: Vec<Part>, for_model: Option<String>) -> Result<()> {
        self.log.store.set_mode(&self.log.chat_id, self.mode)?;
        self.log.emit(Event::Chat { id: self.log.chat_id.to_string() });
        self.log.emit(Event::Mode { mode: self.mode });
        let (turn, turn_id) = (self.log.history.turns + 1, self.turn_id.to_string());
        self.log.append_blocking(Entry::User { text, for_model, turn, turn_id, images })
    }
}

/// A copy of an earlier command's call, asking for `access`, and whether it is surely the one that the user meant:
/// some providers use an id more than once.
fn rerun(messages: &[Message], call_id: &str, access: Access) -> Result<(Call, bool)> {
    let replies =
        messages.iter().filter_map(|message| if let Message::Assistant(reply) = message { Some(reply) } else { None });
    let found: Vec<_> =
        replies.flat_map(Reply::calls).filter(|call| call.id == call_id && call.name == EXECUTE_COMMAND).collect();
    let mut arguments = found.last().and_then(|call| call.arguments.as_object()).cloned().ok_or_else(|| {
        Error::new(ErrorCode::NotFound, "That command is no longer in this chat. Ask for it in a message instead.")
    })?;
    arguments.insert("access".into(), access.to_string().into());
    let call = Call { id: new_id(), name: EXECUTE_COMMAND.into(), arguments: arguments.into(), opaque: None };
    Ok((call, found.len() == 1))
}
