//! The tour's replies. Each call's id names its step, so the conversation alone says what comes next.

use belay_llm::{Block, Call, Message, Part, ToolResult};
use serde_json::{Value, json};

/// The four steps, then the two early endings.
const WORDS: &str = include_str!("script.md");
const CHINESE_WORDS: &str = include_str!("script.zh-CN.md");
const STOPPED: usize = 4;
const NOTHING_TO_DO: usize = 5;
const FAULT: &str = r#"line["price"] for"#;

pub(super) fn reply(messages: &[Message]) -> Vec<Block> {
    let since_reply = messages.iter().rev().take_while(|message| !matches!(message, Message::Assistant(_)));
    let mut results =
        since_reply.filter_map(|message| if let Message::Tool(result) = message { Some(result) } else { None });
    let step = results.next().map_or(0, step_after);
    let words = if messages.iter().any(is_asked_in_chinese) { CHINESE_WORDS } else { WORDS };
    let text = words.split("---").nth(step).unwrap_or_default().trim().into();
    let call = call_of(step).map(|(name, arguments)| {
        Block::Call(Call { id: format!("{step}-{}", belay_base::new_id()), name: name.into(), arguments, opaque: None })
    });
    [Block::Text { text, opaque: None }].into_iter().chain(call).collect()
}

/// The window words the first request in its own language.
fn is_asked_in_chinese(message: &Message) -> bool {
    let has_han =
        |part: &Part| matches!(part, Part::Text { text } if text.chars().any(|letter| ('一'..='鿿').contains(&letter)));
    matches!(message, Message::User(parts) if parts.iter().any(has_han))
}

fn step_after(result: &ToolResult) -> usize {
    let has_fault = result.content.iter().any(|part| matches!(part, Part::Text { text } if text.contains(FAULT)));
    match result.call_id.split('-').next().and_then(|step| step.parse().ok()) {
        _ if result.is_error => STOPPED,
        Some(0) if !has_fault => NOTHING_TO_DO,
        Some(step @ 0..3) => step + 1,
        _ => STOPPED,
    }
}

fn call_of(step: usize) -> Option<(&'static str, Value)> {
    let edit = json!({ "old_text": FAULT, "new_text": r#"line["price"] * line["quantity"] for"# });
    match step {
        0 => Some(("read_file", json!({ "path": "invoice.py" }))),
        1 => Some(("replace_in_file", json!({ "path": "invoice.py", "edits": [edit] }))),
        // It means the same in bash and in PowerShell.
        2 => Some(("execute_command", json!({ "command": "rm old-prices.csv" }))),
        _ => None,
    }
}
