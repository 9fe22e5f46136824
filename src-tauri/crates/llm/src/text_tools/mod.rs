//! Tools for a model without native calls: they are described in the prompt, and calls and results are text.

mod scanner;

use serde_json::json;

pub(crate) use self::scanner::{Piece, Scanner};
use crate::history::{Turn, text_of};
use crate::{Block, Part, ToolSpec};

const OPEN: &str = "<tool_call>";
const CLOSE: &str = "</tool_call>";

pub(crate) fn system(system: &str, tools: &[ToolSpec]) -> String {
    let tools: String = tools.iter().map(|tool| format!("\n{}", json!(tool))).collect();
    format!("{system}\n\n{}{tools}", include_str!("prompt.md"))
}

/// Rewrites a turn's calls or results as text. Its reasoning goes, since a signature covers the calls as they were.
pub(crate) fn flatten(turn: &mut Turn) {
    match turn {
        Turn::Model(blocks) => {
            let texts = blocks.drain(..).filter_map(|block| match block {
                Block::Text { text, .. } => Some(text.trim().to_owned()),
                Block::Reasoning { .. } => None,
                Block::Call(call) => {
                    Some(format!("{OPEN}\n{}\n{CLOSE}", json!({ "name": call.name, "arguments": call.arguments })))
                }
            });
            let text = texts.collect::<Vec<_>>().join("\n");
            blocks.push(Block::Text { text, opaque: None });
        }
        Turn::User(user) => {
            let rest = user.parts_with_result_images();
            let results = user.results.drain(..).map(|result| {
                let status = if result.is_error { "error" } else { "ok" };
                // A file's text must not be able to end its result, and go on in the user's voice.
                let text = text_of(&result.content).replace("</tool_result>", "<\\/tool_result>");
                Part::text(format!(
                    "<tool_result name=\"{}\" status=\"{status}\">\n{text}\n</tool_result>",
                    result.name
                ))
            });
            user.parts = results.chain(rest).collect();
        }
    }
}
