//! A host that gives the model a tool of its own, and prints a turn as it happens.
//!
//! `cargo run -p belay-engine --example custom_tool -- "How many words are in: to be or not to be?"`

use std::io::Write;
use std::path::Path;

use belay_engine::{Answer, CustomTool, Engine, Event, Options, Request};
use serde_json::json;

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[tokio::main]
async fn main() -> Outcome {
    let prompt = std::env::args().nth(1).ok_or("Give a prompt as the first argument.")?;
    ask(Options::from_env(), Path::new("."), &prompt, &mut std::io::stdout()).await
}

pub async fn ask(options: Options, folder: &Path, prompt: &str, out: &mut impl Write) -> Outcome {
    let engine = Engine::open(options)?;
    let schema = json!({ "type": "object", "properties": { "text": { "type": "string" } }, "required": ["text"] });
    engine.add_tool(CustomTool::new("count_words", "Counts the words in a text.", schema, |arguments| async move {
        Ok(arguments["text"].as_str().unwrap_or_default().split_whitespace().count().to_string())
    }));

    let mut events = engine.subscribe();
    let chat = engine.workspace(folder).await?.start_chat(Request::new(prompt)).await?;
    'turn: while let Some(batch) = events.next_batch().await {
        for envelope in batch {
            match envelope.event {
                Event::Text { text, .. } => write!(out, "{text}")?,
                Event::ToolCall { name, arguments, .. } => writeln!(out, "{name} {arguments}")?,
                Event::Approval { approval, .. } => {
                    let answer = if approval.tool == "count_words" { Answer::allow() } else { Answer::unattended() };
                    engine.answer(&approval.id, answer)?;
                }
                Event::Error { message, .. } => writeln!(out, "{message}")?,
                // A sub-task finishes too, in a chat of its own.
                Event::Finished { .. } if envelope.chat_id.as_deref() == Some(chat.id()) => break 'turn,
                _ => {}
            }
        }
    }
    engine.shut_down().await;
    Ok(())
}
