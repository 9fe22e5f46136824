//! A chat's messages as a hook finds them at `transcript_path`: one JSON object a line, shaped as Claude Code's.

use belay_llm::{Block, Message};
use belay_tools::text_in;
use serde_json::{Value, json};

pub(super) fn transcript_line(message: &Message) -> String {
    let (role, content) = match message {
        Message::User(parts) => ("user", json!(text_in(parts))),
        Message::Assistant(reply) => ("assistant", reply.blocks.iter().filter_map(block).collect()),
        Message::Tool(result) => {
            let (id, text) = (&result.call_id, text_in(&result.content));
            (
                "user",
                json!([{ "type": "tool_result", "tool_use_id": id, "content": text, "is_error": result.is_error }]),
            )
        }
    };
    format!("{}\n", json!({ "type": role, "message": { "role": role, "content": content } }))
}

fn block(block: &Block) -> Option<Value> {
    match block {
        Block::Text { text, .. } => Some(json!({ "type": "text", "text": text })),
        Block::Call(call) => {
            Some(json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments }))
        }
        Block::Reasoning { .. } => None,
    }
}
