//! Noticing a turn that ends by showing or claiming a change which no call made.

mod wording;

use belay_base::{Notice, Result};
use belay_llm::Message;

pub(crate) use self::wording::has_unmade_call;
use self::wording::{Asked, Said, command_to_pass};
use crate::log::{Entry, History, Writer};
use crate::policy::Mode;
use crate::prompt::{self, Variant};
use crate::stream::text_of;

/// A turn's nudges, one of each kind.
#[derive(Default)]
pub(crate) struct Claims {
    has_nudged: bool,
    has_reminded: bool,
}

impl Claims {
    /// For a turn that is about to end. True if the model was sent back to work instead.
    pub async fn nudge(&mut self, log: &mut Writer, has_step_left: bool) -> Result<bool> {
        let history = &log.history;
        let may_edit = history.mode != Some(Mode::Plan) && !history.deeds.was_denied;
        if let Some(reminder) = left_undone(history).filter(|_| may_edit && has_step_left && !self.has_reminded) {
            self.has_reminded = true;
            return log.append(Entry::note(&reminder)).await.map(|()| true);
        }
        if let Some(command) = unpassed_command(history).filter(|_| self.has_reminded).map(String::from) {
            return log.append(Notice::CommandNotPassed { command }).await.map(|()| false);
        }
        if history.deeds.has_changed || !self.has_nudged && !misleads(history, may_edit) {
            return Ok(false);
        }
        if std::mem::replace(&mut self.has_nudged, true) || !may_edit || !has_step_left {
            return log.append(Notice::NothingChanged).await.map(|()| false);
        }
        log.append_all(vec![Entry::note(prompt::CLAIMED), Notice::ChangeOnlyClaimed.into()]).await?;
        Ok(true)
    }
}

/// A small model gives up after one refusal, and calls a fix done that it has not tried.
fn left_undone(history: &History) -> Option<String> {
    if history.setup.variant != Variant::Simple {
        None
    } else if history.deeds.last_edit_failed {
        Some(prompt::EDIT_FAILED.into())
    } else {
        unpassed_command(history).map(prompt::unchecked)
    }
}

fn unpassed_command(history: &History) -> Option<&str> {
    let (_, request) = history.requests.last().filter(|_| history.deeds.is_unchecked)?;
    command_to_pass(request)
}

/// Where the model may not edit, showing the change is all that it can do.
fn misleads(history: &History, may_edit: bool) -> bool {
    let reply = history.messages.iter().rev().find_map(|message| match message {
        Message::Assistant(reply) => Some(text_of(reply)),
        _ => None,
    });
    let deeds = &history.deeds;
    let said = Said::of(&format!("{}\n{}", reply.unwrap_or_default(), deeds.completion));
    // Most replies end here, which spares compiling the patterns for the request.
    if said.claims.is_empty() && !said.presents_a_change && !said.shows_code {
        return false;
    }
    let asked = Asked::of(history.requests.last().map_or("", |(_, request)| request));
    let may_be_a_commands = deeds.has_run && !deeds.last_edit_failed;
    let claims = said
        .claims
        .iter()
        .any(|claim| (claim.is_of_an_edit || !may_be_a_commands) && (claim.has_a_subject || asked == Asked::Change));
    match asked {
        Asked::Question => false,
        Asked::Change => claims || may_edit && (said.presents_a_change || said.shows_code && !deeds.has_run),
        Asked::Unclear => !deeds.has_changed_before && (claims || may_edit && said.presents_a_change),
    }
}
