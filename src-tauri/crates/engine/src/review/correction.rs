use belay_base::{Result, new_id};
use belay_journal::Author;

use super::ReviewScope;
use crate::Workspace;

impl Workspace {
    /// Replaces line `number`, from 1, which must still read `old`. Every other byte stays.
    ///
    /// With `part_of` a chat's changes, the line is the agent's, and the correction joins that change: the two are
    /// shown, committed and undone together.
    pub async fn correct_line(
        &self,
        path: &str,
        number: usize,
        old: &str,
        new: &str,
        part_of: Option<&ReviewScope>,
    ) -> Result<()> {
        let mut author = Author::user();
        if let Some(ReviewScope::Changes { chat_id, span }) = part_of {
            let (chat, name) = (self.engine.chat(chat_id)?, path.to_owned());
            let turn = chat.look(*span, move |journal, selection| journal.last_turn_in(selection, &name));
            if let Some(turn_id) = turn.await? {
                author = Author::call(&chat_id.as_str().into(), &turn_id.as_str().into(), &new_id().as_str().into());
            }
        }
        let [path, old, new] = [path, old, new].map(String::from);
        self.blocking(move |workspace| {
            workspace.checkout.write_as(author, workspace.checkout.files.plan_line(&path, number, &old, &new)?)
        })
        .await
    }
}
