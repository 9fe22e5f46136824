//! A drafted commit message, in the style of the repository's last ones.

use belay_base::text::clip;
use belay_base::{Error, ErrorCode, Result};
use belay_llm::{Block, Message, Part, Progress, Request};

use crate::review::for_model;
use crate::{CommitPart, ReviewScope, Workspace};

const EXAMPLES_BYTES: usize = 3_000;
const MAX_DIFF_BYTES: u64 = 40_000;
const RETRIES: u32 = 2;

impl Workspace {
    /// Asks the chat's model, or else the one in the settings. It gets no file that it could not read unasked.
    pub async fn draft_commit_message(
        &self,
        scope: &ReviewScope,
        parts: &[CommitPart],
        chat_id: Option<&str>,
    ) -> Result<String> {
        let chosen = self.chosen(scope, parts).await?;
        // It fails on a branch that has no commit yet.
        let log = ["log", "--no-show-signature", "--no-merges", "-n12", "--format=<message>%n%B</message>"];
        let examples = self.git()?.text(&log).await.unwrap_or_default();
        let chat_id = chat_id.map(Into::into);
        let load = move |workspace: &Self| {
            let (configuration, engine) = (workspace.load_configuration()?, &workspace.engine);
            let own = chat_id.map(|id| engine.catalogue().model(&id)).transpose()?.and_then(|(model, _)| model);
            let choice = own.map_or_else(|| engine.model(&configuration.settings), Ok)?;
            Ok((configuration, choice))
        };
        let (configuration, choice) = self.blocking(load).await?;
        let model = self.engine.client(&configuration.settings, &choice, None).await?;
        let room = model.context_window().unwrap_or(MAX_DIFF_BYTES).min(MAX_DIFF_BYTES) as usize;
        let files: Vec<_> = chosen.iter().map(|it| it.as_file()).collect();
        let change = for_model(&files, &configuration.files, room);
        let ask = format!("Earlier messages:\n{}\n\nThe change:\n{change}", clip(&examples, EXAMPLES_BYTES));
        let messages = [Message::User(vec![Part::text(ask)])];
        let request = Request { system: include_str!("commit_message.md"), messages: &messages, ..Request::default() };
        let reply = model.reply(request, RETRIES, &mut |_: Progress| {}).await?;
        let texts = reply
            .blocks
            .iter()
            .filter_map(|block| if let Block::Text { text, .. } = block { Some(&**text) } else { None });
        let text: String = texts.collect();
        let lines = text.lines().filter(|line| !line.starts_with("```") && !["<message>", "</message>"].contains(line));
        let message = lines.collect::<Vec<_>>().join("\n").trim().to_owned();
        if message.is_empty() {
            return Err(Error::new(ErrorCode::Provider, "The model wrote no message. Try again, or write one."));
        }
        Ok(message)
    }
}
