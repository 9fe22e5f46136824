//! A kind of sub-task that the user has defined.

use std::sync::Arc;

use belay_base::{ChatId, Result};
use futures_util::future::BoxFuture;

use crate::hooks::Hook;
use crate::policy::{Rule, names};

/// What hooks call a sub-task of no special kind.
pub(crate) const GENERAL_AGENT: &str = "general-purpose";
/// The key of the kind that `/review` starts.
pub const REVIEWER: &str = "belay:review";
/// A sub-task has these whatever its definition says. They touch nothing.
const OWN_TOOLS: [&str; 2] = ["attempt_completion", "condense"];

#[derive(Clone, Default)]
pub struct AgentKind {
    pub name: String,
    pub description: String,
    /// It ends the sub-task's system prompt.
    pub prompt: String,
    /// Patterns of names. None for all that its parent has.
    pub tools: Option<Vec<String>>,
    pub bounds: Bounds,
    /// An id or a size, on the chat's account.
    pub model: Option<String>,
    pub max_steps: Option<u32>,
    /// It runs in plan mode.
    pub only_reads: bool,
    pub briefing: Option<TaskBriefing>,
}

/// Makes a sub-task's first message, from its parent chat and the call's `prompt`.
pub type TaskBriefing = Arc<dyn Fn(ChatId, String) -> BoxFuture<'static, Result<String>> + Send + Sync>;

/// What a sub-task's kind, or a `/` command, forbids beyond the settings.
#[derive(Clone, Default)]
pub struct Bounds {
    pub deny: Vec<Rule>,
    pub guards: Vec<Hook>,
}

impl AgentKind {
    pub(crate) fn has_tool(&self, name: &str) -> bool {
        let is_denied = self.bounds.deny.iter().any(|rule| matches!(rule, Rule::Tool { tool } if names(tool, name)));
        let is_listed = self.tools.as_ref().is_none_or(|tools| tools.iter().any(|pattern| names(pattern, name)));
        OWN_TOOLS.contains(&name) || (is_listed && !is_denied)
    }
}
