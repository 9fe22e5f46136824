//! `belay found`.

use belay_engine::{FoundState, Result, Workspace};

use crate::print::{in_one_line, line};

pub fn list(workspace: &Workspace, json: bool) -> Result<u8> {
    for found in workspace.found()? {
        if json {
            line(serde_json::json!(found));
            continue;
        }
        let state = match found.state {
            FoundState::InUse => "in use",
            FoundState::OnDemand => "on demand",
            FoundState::WaitsForTrust => "waits for trust",
            FoundState::NotUnderstood => "not understood",
            _ => "not used",
        };
        let name = found.name.map(|name| format!("  ({name})")).unwrap_or_default();
        line(format_args!("{state:<15}  {}", in_one_line(&format!("{}{name}", found.path))));
        for note in &found.notes {
            line(format_args!("{:<19}{}", "", in_one_line(&note.text)));
        }
    }
    Ok(0)
}
