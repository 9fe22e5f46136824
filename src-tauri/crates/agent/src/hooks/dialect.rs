//! The words in which a hook is told of an event, and in which it answers.

use std::fmt;

use belay_llm::{Call, ToolResult};
use belay_tools::text_in;
use belay_workspace::FileSystemService;
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookEvent {
    SessionStart,
    UserPromptSubmit,
    PreToolUse,
    PermissionRequest,
    Notification,
    PostToolUse,
    PostToolUseFailure,
    SubagentStart,
    SubagentStop,
    PreCompact,
    PostCompact,
    Stop,
    StopFailure,
    SessionEnd,
}

/// A call, or one file's part of it, as a hook knows it.
pub struct CallView {
    /// The hook is told the first that its matcher fits.
    pub names: Vec<String>,
    pub input: Value,
}

/// What is left out is as Belay has it.
pub trait Dialect: Sync {
    fn event_name(&self, event: HookEvent) -> String {
        event.to_string()
    }

    /// All names that calls of this tool can have.
    fn tool_names(&self, tool: &str) -> Vec<String> {
        // A guard for edits must also know of this one.
        let also = (tool == belay_tools::RENAME_SYMBOL).then_some("replace_in_file");
        [tool].into_iter().chain(also).map(Into::into).collect()
    }

    /// The hook runs once for each. It may block.
    fn views(&self, call: &Call, _files: &FileSystemService) -> Vec<CallView> {
        vec![CallView { names: self.tool_names(&call.name), input: call.arguments.clone() }]
    }

    /// The call's arguments, after a hook has changed the input that it was `shown`. None if they can't say that.
    fn own_arguments(&self, _call: &Call, _shown: &Value, changed: Value) -> Option<Value> {
        Some(changed)
    }

    fn response(&self, result: &ToolResult, _input: &Value) -> Value {
        json!({ "success": !result.is_error, "text": text_in(&result.content) })
    }

    /// A matcher that is a regular expression need not fit the whole name.
    fn matches_anywhere(&self) -> bool {
        false
    }

    /// `PostToolUse` also follows a call that ran and failed.
    fn hears_of_failures(&self) -> bool {
        true
    }

    /// When `PostToolUse` blocks, the model gets the reason in place of the result.
    fn can_hide_results(&self) -> bool {
        false
    }
}

pub struct OwnNames;

impl Dialect for OwnNames {}

impl HookEvent {
    pub const ALL: [Self; 14] = [
        Self::SessionStart,
        Self::UserPromptSubmit,
        Self::PreToolUse,
        Self::PermissionRequest,
        Self::Notification,
        Self::PostToolUse,
        Self::PostToolUseFailure,
        Self::SubagentStart,
        Self::SubagentStop,
        Self::PreCompact,
        Self::PostCompact,
        Self::Stop,
        Self::StopFailure,
        Self::SessionEnd,
    ];

    pub fn is_about_a_call(self) -> bool {
        matches!(self, Self::PreToolUse | Self::PermissionRequest | Self::PostToolUse | Self::PostToolUseFailure)
    }
}

impl fmt::Display for HookEvent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}
