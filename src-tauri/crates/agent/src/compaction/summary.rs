//! A summary of old messages: by the model if it can, else by listing what was done.

use belay_base::Result;
use belay_base::text::{clip, head, tail};
use belay_llm::{Block, Client, Message, Part, Progress, Request};

use crate::log::History;
use crate::stream::text_of;

const RESULT_BYTES: usize = 1_500;
const LISTED_CALLS: usize = 30;

pub(super) struct SummaryRequest<'a> {
    pub messages: &'a [Message],
    pub focus: &'a str,
    pub chat_id: &'a str,
    pub transcript_bytes: usize,
    pub summary_bytes: usize,
}

impl SummaryRequest<'_> {
    /// None if the model says nothing of use. Also gives the cost.
    pub async fn ask(self, model: &Client, retries: u32) -> Result<(Option<String>, Option<f64>)> {
        let Self { messages, focus, chat_id, transcript_bytes, summary_bytes } = self;
        // The start holds the earlier summary, and the end the work in hand.
        let transcript = ends(&messages.iter().map(as_text).collect::<String>(), transcript_bytes);
        let focus =
            if focus.trim().is_empty() { String::new() } else { format!(" Above all, keep: {}", clip(focus, 1_000)) };
        let words = (summary_bytes / 8).clamp(50, 1_500);
        let ask =
            format!("<transcript>\n{transcript}</transcript>\n\nWrite the notes now, in under {words} words.{focus}");
        let messages = [Message::User(vec![Part::text(ask)])];
        let request = Request {
            system: include_str!("../prompt/summarise.md"),
            tools: &[],
            messages: &messages,
            chat_id,
            ..Request::default()
        };
        let reply = model.reply(request, retries, &mut |_: Progress| {}).await?;
        let text = text_of(&reply).trim().to_owned();
        Ok((Some(text).filter(|text| !text.is_empty()), reply.usage.cost_usd))
    }
}

/// The earlier summary, the last calls, and the model's last words.
pub(super) fn without_a_model(history: &History, before: usize) -> String {
    let old = || history.messages.iter().take(before).rev();
    let replies =
        || old().filter_map(|message| if let Message::Assistant(reply) = message { Some(reply) } else { None });
    let calls = replies().flat_map(|reply| reply.calls().collect::<Vec<_>>().into_iter().rev()).take(LISTED_CALLS);
    let mut calls: Vec<_> =
        calls.map(|call| format!("- {} {}\n", call.name, clip(&call.arguments.to_string(), 160))).collect();
    calls.reverse();
    let said = replies().map(text_of).find(|text| !text.trim().is_empty());
    let said = said.map(|text| format!("Your last words: {}\n", clip(text.trim(), 1_000)));
    format!("{}\n\nYour last calls:\n{}{}", history.summary, calls.concat(), said.unwrap_or_default()).trim().into()
}

fn as_text(message: &Message) -> String {
    let parts = |parts: &[Part]| -> String {
        parts.iter().map(|part| if let Part::Text { text } = part { text } else { "[image]" }).collect()
    };
    let block = |block: &Block| match block {
        Block::Text { text, .. } => format!("Agent: {text}\n"),
        Block::Reasoning { .. } => String::new(),
        Block::Call(call) => format!("Call: {} {}\n", call.name, ends(&call.arguments.to_string(), RESULT_BYTES)),
    };
    match message {
        Message::User(content) => format!("User: {}\n", parts(content)),
        Message::Assistant(reply) => reply.blocks.iter().map(block).collect(),
        Message::Tool(result) => format!("Result: {}\n", ends(&parts(&result.content), RESULT_BYTES)),
    }
}

/// `text`, or its first third and last two thirds of `max_bytes`.
pub(super) fn ends(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        text.into()
    } else {
        format!("{}\n[…]\n{}", head(text, max_bytes / 3), tail(text, max_bytes / 3 * 2))
    }
}
