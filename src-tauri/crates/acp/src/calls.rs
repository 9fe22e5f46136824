//! A call's title, kind and place, from its arguments.

use agent_client_protocol_schema::v1::{ToolCall, ToolCallId, ToolCallLocation, ToolKind};
use belay_base::text::clip;
use serde_json::Value;

use crate::folder::Folder;

const MAX_SUBJECT_BYTES: usize = 200;

/// The arguments are the model's own, and not checked yet.
pub(crate) fn announce(id: ToolCallId, name: &str, arguments: &Value, folder: &Folder) -> ToolCall {
    let (kind, words, subject_key) = match name {
        "read_file" => (ToolKind::Read, "Read", "path"),
        "read_many_files" => (ToolKind::Read, "Read several files", ""),
        "list_files" => (ToolKind::Search, "List files", "path"),
        "search_files" => (ToolKind::Search, "Search for", "pattern"),
        "list_code_definition_names" => (ToolKind::Search, "Outline", "path"),
        "find_symbol" => (ToolKind::Search, "Look up a name in", "path"),
        "get_diagnostics" => (ToolKind::Read, "List errors", "path"),
        "write_file" => (ToolKind::Edit, "Write", "path"),
        "replace_in_file" => (ToolKind::Edit, "Edit", "path"),
        "apply_patch" => (ToolKind::Edit, "Apply a patch", ""),
        "rename_symbol" => (ToolKind::Edit, "Rename a symbol of", "path"),
        "save_memory" => (ToolKind::Edit, "Remember:", "fact"),
        "execute_command" => (ToolKind::Execute, "Run", "command"),
        "manage_job" => (ToolKind::Execute, "Jobs:", "action"),
        "web_fetch" => (ToolKind::Fetch, "Fetch", "url"),
        "web_search" => (ToolKind::Fetch, "Search the web for", "query"),
        "browser_action" => (ToolKind::Fetch, "Browser:", "action"),
        "update_todos" => (ToolKind::Think, "Update the plan", ""),
        "condense" => (ToolKind::Think, "Summarise the chat", ""),
        "new_task" => (ToolKind::Think, "Sub-task:", "prompt"),
        "ask_followup_question" => (ToolKind::Other, "Ask:", "question"),
        "attempt_completion" => (ToolKind::Other, "Finish", ""),
        _ => (ToolKind::Other, name, ""),
    };
    let subject = arguments[subject_key].as_str().unwrap_or_default();
    let title = format!("{words} {}", in_one_line(subject));
    let names_a_file = matches!(kind, ToolKind::Read | ToolKind::Search | ToolKind::Edit);
    let path = arguments["path"].as_str().filter(|path| names_a_file && !path.is_empty());
    let locations = Vec::from_iter(path.map(|path| ToolCallLocation::new(folder.for_client(path))));
    ToolCall::new(id, title.trim_end()).kind(kind).locations(locations).raw_input(arguments.clone())
}

pub(crate) fn in_one_line(text: &str) -> String {
    clip(text, MAX_SUBJECT_BYTES).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// As Markdown that shows `text` as it is, whatever it holds.
pub(crate) fn fenced(text: &str) -> String {
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end())
}
