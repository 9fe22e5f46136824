//! Old screenshots leave the context, however much room there is: they show a page that is gone.

use belay_base::Result;
use belay_llm::Message;

use crate::event::EntryId;
use crate::log::{Entry, History, Writer, has_screenshot};

const KEPT: usize = 2;

pub(super) async fn drop_old_screenshots(log: &mut Writer) -> Result<()> {
    match last_old_one(&log.history) {
        Some(up_to) => log.append(Entry::ScreenshotsDropped { up_to }).await,
        None => Ok(()),
    }
}

/// One that came after the last reply has not been looked at, and so is never old.
fn last_old_one(History { messages, marks, .. }: &History) -> Option<EntryId> {
    let last_reply = messages.iter().rposition(|message| matches!(message, Message::Assistant(_)))?;
    let newest_first = messages.iter().enumerate().rev().filter(|(_, message)| has_screenshot(message));
    let (at, _) = newest_first.skip(KEPT).find(|(at, _)| *at < last_reply)?;
    Some(marks.get(at)?.entry)
}
