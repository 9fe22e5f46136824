//! A chat as a document.

use belay_agent::{CallState, Event};
use belay_base::{Error, Result};
use belay_tools::Display;
use serde::Deserialize;
use serde_json::json;
use ts_rs::TS;

use crate::Chat;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ExportFormat {
    /// The messages, and each call with its arguments and any failure.
    Markdown,
    /// `id`, `title`, `workspace`, and the transcript's `events`.
    Json,
}

impl Chat {
    pub async fn export(&self, format: ExportFormat) -> Result<String> {
        let (title, events) = (self.title()?, self.transcript().await?.events);
        match format {
            ExportFormat::Markdown => Ok(markdown(&title, &events)),
            ExportFormat::Json => {
                let chat = json!({ "id": self.id, "title": title, "workspace": self.place.project, "events": events });
                serde_json::to_string_pretty(&chat).map(|text| text + "\n").map_err(Error::internal)
            }
        }
    }
}

fn markdown(title: &str, events: &[Event]) -> String {
    let parts = events.iter().filter_map(|event| match event {
        Event::User { text, .. } if text.is_empty() => Some(quoted("You let it go on.")),
        Event::User { text, .. } | Event::Steered { text, .. } => Some(format!("## You\n\n{text}\n\n## Belay")),
        Event::Text { text, .. } => Some(text.clone()),
        Event::ToolCall { name, arguments, .. } => Some(fenced(&format!("{name} {arguments:#}"))),
        Event::ToolResult { error: Some(error), .. } => Some(quoted(&error.message)),
        Event::ToolResult { display: Some(Display::Command(run)), .. } if !run.output.trim().is_empty() => {
            Some(fenced(run.output.trim_end()))
        }
        Event::ToolResult { state: CallState::Error, .. } => Some(quoted("The call failed.")),
        Event::Notice { text, .. } | Event::Error { message: text, .. } => Some(quoted(text)),
        _ => None,
    });
    parts.fold(format!("# {title}\n"), |document, part| document + "\n" + &part + "\n")
}

/// The fence is longer than any run of backticks inside.
fn fenced(text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{text}\n{fence}")
}

fn quoted(text: &str) -> String {
    format!("> {}", text.replace('\n', "\n> "))
}
