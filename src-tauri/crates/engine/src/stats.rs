//! A chat's figures. Telemetry counts by the same rules.

use std::collections::{BTreeMap, HashMap};

use belay_agent::Event;
use belay_base::{ErrorCode, Result};
use belay_tools::Display;
use serde::Serialize;
use ts_rs::TS;

use crate::{CallState, Chat};

/// What a chat and its sub-tasks have used and done. Turns that were rewound do not count.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Stats {
    pub turns: u64,
    /// Those that the model answered.
    pub requests: u64,
    /// The cached ones included.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
    /// Null where the model has no known price.
    pub cost_usd: Option<f64>,
    /// By the tool's name.
    pub tools: BTreeMap<String, ToolStats>,
    pub files: FileStats,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ToolStats {
    pub calls: u64,
    pub failed: u64,
    /// Stopped, denied, or skipped after a denial.
    pub cancelled: u64,
    pub duration_ms: u64,
}

/// A file counts once for each call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FileStats {
    pub read: u64,
    /// By edits and by commands.
    pub changed: u64,
    /// By edits.
    pub lines_added: u64,
    pub lines_removed: u64,
}

impl Chat {
    pub async fn stats(&self) -> Result<Stats> {
        let (mut stats, events) = (Stats::default(), self.transcript().await?.events);
        stats.turns = events.iter().filter(|event| matches!(event, Event::User { .. })).count() as u64;
        for task in stats.count(&events) {
            match self.engine.chat(&task) {
                Ok(task) => drop(stats.count(&task.transcript().await?.events)),
                // A fork can outlast the chat whose sub-task it names.
                Err(error) if error.code == ErrorCode::NotFound => {}
                Err(error) => return Err(error),
            }
        }
        Ok(stats)
    }
}

impl Stats {
    /// Gives the chats of the sub-tasks that it met.
    fn count(&mut self, events: &[Event]) -> Vec<String> {
        let (mut names, mut tasks) = (HashMap::new(), Vec::new());
        for event in events {
            self.cost_usd = self.cost_usd.into_iter().chain(cost_of(event)).reduce(|sum, more| sum + more);
            match event {
                Event::Usage { input_tokens, cached_tokens, output_tokens, .. } => {
                    self.requests += 1;
                    self.input_tokens = self.input_tokens.saturating_add(*input_tokens);
                    self.cached_tokens = self.cached_tokens.saturating_add(*cached_tokens);
                    self.output_tokens = self.output_tokens.saturating_add(*output_tokens);
                }
                Event::ToolCall { id, name, .. } => drop(names.insert(id, name)),
                Event::ToolResult { id, state, duration_ms, changed_files, display, .. } => {
                    let tool = self.tools.entry(names.remove(id).cloned().unwrap_or_default()).or_default();
                    tool.calls += 1;
                    tool.failed += u64::from(*state == CallState::Error);
                    tool.cancelled += u64::from(*state == CallState::Cancelled);
                    tool.duration_ms += duration_ms;
                    self.files.count(display.as_ref(), *changed_files);
                    if let Some(Display::Task { chat_id, .. }) = display {
                        tasks.push(chat_id.clone());
                    }
                }
                _ => {}
            }
        }
        tasks
    }
}

impl FileStats {
    /// Adds one call's result.
    pub(crate) fn count(&mut self, display: Option<&Display>, changed_files: usize) {
        self.changed += changed_files as u64;
        match display {
            Some(Display::Read { files, .. }) => self.read += files.len() as u64,
            Some(Display::Edited { diffs, .. }) => {
                self.lines_added += diffs.iter().map(|diff| diff.added as u64).sum::<u64>();
                self.lines_removed += diffs.iter().map(|diff| diff.removed as u64).sum::<u64>();
            }
            _ => {}
        }
    }
}

pub(crate) fn cost_of(event: &Event) -> Option<f64> {
    match event {
        Event::Usage { cost_usd, .. } | Event::Compacted { cost_usd, .. } => *cost_usd,
        _ => None,
    }
}
