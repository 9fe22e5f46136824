//! What the user's configuration adds to a turn. A turn takes it once, at its start.

use std::collections::BTreeMap;
use std::sync::Arc;

use belay_base::{Result, new_id};
use belay_llm::Call;
use belay_tools::{Offer, ToolSource};
use belay_workspace::FileChange;
use futures_util::future::{BoxFuture, join_all};
use serde_json::json;

use crate::agent_kind::{AgentKind, REVIEWER};
use crate::command_template::{CommandTemplate, Piece};
use crate::hooks::Hooks;
use crate::policy::Permissions;
use crate::prompt::Skill;

/// Has the last word on an edit that was let through, just before it is written. Its future is dropped on Stop.
pub type EditGuard = Arc<dyn Fn(&[FileChange]) -> BoxFuture<'static, Result<()>> + Send + Sync>;

#[derive(Clone, Default)]
pub struct Extensions {
    /// The host's own tools, and what the user should know about their configuration.
    pub fixed: Offer,
    pub sources: Vec<Arc<dyn ToolSource>>,
    /// Tools that the model does not get. A `*` in a name stands for any text.
    pub excluded: Vec<String>,
    pub hooks: Hooks,
    /// The `ask` and `deny` rules of the folder's own files. A turn that changes those files is still bound by them.
    pub restrictions: Permissions,
    pub skills: Vec<Skill>,
    /// What each `/` command stands for, by its name.
    pub commands: BTreeMap<String, Arc<CommandTemplate>>,
    /// Each under its name, and perhaps under longer ones.
    pub agents: BTreeMap<String, Arc<AgentKind>>,
    /// For the chat's commands.
    pub variables: BTreeMap<String, String>,
    pub edit_guard: Option<EditGuard>,
}

impl Extensions {
    pub(crate) async fn offer(&self) -> Offer {
        let mut all = self.fixed.clone();
        for offer in join_all(self.sources.iter().map(|source| source.offer())).await {
            all.tools.extend(offer.tools);
            all.notices.extend(offer.notices);
            all.instructions.extend(offer.instructions);
        }
        all
    }

    /// What the model gets for a message that uses a `/` command or names a server's resources. None for any other.
    pub async fn expand(&self, message: &str) -> Result<Option<String>> {
        let pieces = self.command(message).map(|(command, arguments)| command.with(arguments, ""));
        let mut expanded = pieces.map(|pieces| pieces.iter().map(Piece::as_written).collect::<String>());
        for source in &self.sources {
            expanded = source.expand(expanded.as_deref().unwrap_or(message)).await?.or(expanded);
        }
        Ok(expanded)
    }

    /// The call for a message that is `/review`, unless the user has a command of that name.
    pub(crate) fn review_call(&self, message: &str) -> Option<Call> {
        let is_review = message.split_whitespace().next() == Some("/review") && self.command(message).is_none();
        let arguments = json!({ "prompt": message.trim(), "agent": REVIEWER });
        is_review.then(|| Call { id: new_id(), name: "new_task".into(), arguments, opaque: None })
    }

    /// The command that the message starts with, if any, and what follows it.
    pub(crate) fn command<'a>(&self, message: &'a str) -> Option<(Arc<CommandTemplate>, &'a str)> {
        let line = message.trim().strip_prefix('/')?;
        let (name, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        Some((self.commands.get(name)?.clone(), arguments.trim()))
    }
}
