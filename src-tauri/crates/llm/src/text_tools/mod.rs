//! Tools for a model without native calls: they are described in the prompt, and calls and results are text.

mod forms;
mod literals;
mod meaning;
mod prose;
mod scanner;
mod schema;
mod thinking;

use serde_json::json;

pub(crate) use self::scanner::{Piece, Scanner};
pub(crate) use self::schema::{HINTS, reply_schema};
use crate::history::{Turn, text_of};
use crate::{Block, Part, ToolSpec, portable};

const OPEN: &str = "<tool_call>";
const CLOSE: &str = "</tool_call>";

/// How a model is asked to make its calls.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Calling {
    Native,
    /// As JSON between tags.
    Text,
    /// The server allows no reply but one call, as JSON. Talking to the user is a call too.
    Schema,
}

pub(crate) fn system(calling: Calling, system: &str, tools: &[ToolSpec]) -> String {
    if calling == Calling::Schema {
        return format!("{}\n\n{}", system.trim_end(), schema::describe(tools));
    }
    let tools: String = tools.iter().map(|tool| format!("\n{}", json!(portable::tool(tool)))).collect();
    format!("{system}\n\n{}{tools}", include_str!("prompt.md"))
}

/// Rewrites a turn's calls or results as text. Its reasoning goes, since a signature covers the calls as they were.
pub(crate) fn flatten(calling: Calling, tools: &[ToolSpec], turn: &mut Turn) {
    match turn {
        Turn::Model(blocks) if calling == Calling::Schema => {
            *blocks = vec![Block::Text { text: schema::written(blocks, tools), opaque: None }];
        }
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
