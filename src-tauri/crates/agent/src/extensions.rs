//! What the user's configuration adds to a turn. A turn takes it once, at its start.

use std::collections::BTreeMap;
use std::sync::Arc;

use belay_base::Result;
use belay_tools::{Offer, ToolSource};
use futures_util::future::join_all;

use crate::hooks::Hooks;
use crate::policy::Permissions;
use crate::prompt::Skill;

#[derive(Default)]
pub struct Extensions {
    /// The host's own tools, and what the user should know about their configuration.
    pub fixed: Offer,
    pub sources: Vec<Arc<dyn ToolSource>>,
    /// Tools that the model does not get. A `*` at the end of a name stands for any rest.
    pub excluded: Vec<String>,
    pub hooks: Hooks,
    /// The `ask` and `deny` rules of the folder's own files. A turn that changes those files is still bound by them.
    pub restrictions: Permissions,
    pub skills: Vec<Skill>,
    /// What each `/` command stands for, by its name.
    pub commands: BTreeMap<String, String>,
}

impl Extensions {
    pub(crate) async fn offer(&self) -> Offer {
        let mut all = self.fixed.clone();
        for offer in join_all(self.sources.iter().map(|source| source.offer())).await {
            all.tools.extend(offer.tools);
            all.notices.extend(offer.notices);
        }
        all
    }

    /// What the model gets for a message that uses a `/` command or names a server's resources. None for any other.
    pub async fn expand(&self, message: &str) -> Result<Option<String>> {
        let mut expanded = self.command(message);
        for source in &self.sources {
            expanded = source.expand(expanded.as_deref().unwrap_or(message)).await?.or(expanded);
        }
        Ok(expanded)
    }

    /// None unless the message starts with one of the user's commands.
    fn command(&self, message: &str) -> Option<String> {
        let line = message.trim().strip_prefix('/')?;
        let (name, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (body, arguments) = (self.commands.get(name)?, arguments.trim());
        Some(match body.contains("$ARGUMENTS") {
            true => body.replace("$ARGUMENTS", arguments),
            false => format!("{body}\n\n{arguments}").trim().into(),
        })
    }
}
