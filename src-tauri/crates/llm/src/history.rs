//! Turns any list of messages into a history that every provider accepts.
//!
//! The turns alternate, from a user's to a user's. Nothing in them is blank, each call has one result in the next
//! turn, and opaque data is there only for its origin. Adding messages changes no turn but the last, which keeps
//! prompt caches and signatures valid.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::{Block, Call, Dropped, Message, Origin, Part, Reply, ToolResult, portable};

const NO_IMAGE: &str = "[An image was left out here, because this model did not take it.]";
const NO_OUTPUT: &str = "(no output)";
const NO_RESULT: &str = "This call was interrupted, and its result is unknown.";
const GO_ON: &str = "Go on.";

pub(crate) enum Turn {
    User(UserTurn),
    /// It has text or a call, and does not end with reasoning.
    Model(Vec<Block>),
}

#[derive(Default)]
pub(crate) struct UserTurn {
    /// In the order of their calls. Each has some text.
    pub results: Vec<ToolResult>,
    pub parts: Vec<Part>,
}

/// What the model that is asked takes of the history.
pub(crate) struct Replay<'a> {
    pub origin: &'a Origin,
    /// Left out of all messages. What an earlier reply dropped is left out of those before that reply.
    pub dropped: &'a [Dropped],
    /// The first message whose reasoning still holds.
    pub reasoning_from: usize,
    /// Mistral's models take only ids of nine letters and digits.
    pub has_short_ids: bool,
}

pub(crate) fn turns(preface: &str, messages: &[Message], replay: Replay) -> Vec<Turn> {
    let Replay { origin, dropped, has_short_ids, .. } = replay;
    let is_own = |reply: &Reply| reply.origin.as_ref() == Some(origin);
    let kept_from = |what: Dropped| {
        let drops = |message: &Message| match message {
            Message::Assistant(reply) => is_own(reply) && reply.dropped.contains(&what),
            _ => false,
        };
        if dropped.contains(&what) { messages.len() } else { messages.iter().rposition(drops).unwrap_or(0) }
    };
    let (images_from, reasoning_from) =
        (kept_from(Dropped::Images), kept_from(Dropped::Reasoning).max(replay.reasoning_from));
    let mut builder = Builder { has_short_ids, ..Builder::default() };
    builder.user.parts.extend(content(&[Part::text(preface)], false));
    for (at, message) in messages.iter().enumerate() {
        match message {
            Message::User(parts) => builder.user.parts.extend(content(parts, at >= images_from)),
            Message::Tool(result) => builder.answer(result, content(&result.content, at >= images_from).collect()),
            Message::Assistant(reply) => builder.reply(reply, is_own(reply) && at >= reasoning_from),
        }
    }
    builder.end_user_turn();
    builder.turns
}

#[derive(Default)]
struct Builder {
    turns: Vec<Turn>,
    user: UserTurn,
    /// For each of `user.results`, the logged id of its call, until the result has come.
    open: Vec<Option<String>>,
    ids: HashSet<String>,
    has_short_ids: bool,
}

impl Builder {
    fn reply(&mut self, reply: &Reply, is_own: bool) {
        let mut blocks: Vec<_> = reply.blocks.iter().filter_map(|block| replayed(block, is_own)).collect();
        while blocks.pop_if(|block| matches!(block, Block::Reasoning { .. })).is_some() {}
        if blocks.is_empty() {
            return;
        }
        self.end_user_turn();
        for block in &mut blocks {
            let Block::Call(call) = block else { continue };
            self.open.push(Some(call.id.clone()));
            // Some servers read the tool's name out of an id of their own, so they get it back as it was.
            let is_short = |id: &str| id.len() == 9 && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
            let is_fit = |id: &str| if self.has_short_ids { is_short(id) } else { is_own || portable::is_call_id(id) };
            while !is_fit(&call.id) || !self.ids.insert(call.id.clone()) {
                call.id = (self.ids.len()..)
                    .map(|n| format!("call{n:05}"))
                    .find(|id| !self.ids.contains(id))
                    .unwrap_or_default();
            }
            let (call_id, name) = (call.id.clone(), call.name.clone());
            self.user.results.push(ToolResult { call_id, name, content: vec![Part::text(NO_RESULT)], is_error: true });
        }
        self.turns.push(Turn::Model(blocks));
    }

    fn answer(&mut self, result: &ToolResult, mut content: Vec<Part>) {
        if !content.iter().any(|part| matches!(part, Part::Text { .. })) {
            content.insert(0, Part::text(if content.is_empty() { NO_OUTPUT } else { "The result is an image." }));
        }
        let mut calls = self.open.iter_mut().zip(&mut self.user.results);
        if let Some((open, answer)) = calls.find(|(id, _)| id.as_ref() == Some(&result.call_id)) {
            (*open, answer.content, answer.is_error) = (None, content, result.is_error);
        } else {
            self.user.parts.push(Part::text(format!("The result of an earlier call of {}:", result.name)));
            self.user.parts.extend(content);
        }
    }

    fn end_user_turn(&mut self) {
        if self.user.results.is_empty() && self.user.parts.is_empty() {
            self.user.parts.push(Part::text(GO_ON));
        }
        self.open.clear();
        self.turns.push(Turn::User(std::mem::take(&mut self.user)));
    }
}

fn replayed(block: &Block, is_own: bool) -> Option<Block> {
    match block {
        Block::Text { text, .. } if text.trim().is_empty() => None,
        Block::Text { text, opaque } => {
            Some(Block::Text { text: text.clone(), opaque: opaque.clone().filter(|_| is_own) })
        }
        Block::Reasoning { .. } => is_own.then(|| block.clone()),
        Block::Call(call) => Some(Block::Call(Call {
            id: call.id.clone(),
            name: portable::name(&call.name),
            arguments: as_object(&call.arguments),
            opaque: call.opaque.clone().filter(|_| is_own),
        })),
    }
}

/// Providers take only an object, and a model can mend its call only if it sees what it sent.
fn as_object(arguments: &Value) -> Value {
    if arguments.is_object() { arguments.clone() } else { json!({ "invalid_arguments": arguments }) }
}

fn content(parts: &[Part], with_images: bool) -> impl Iterator<Item = Part> {
    parts.iter().filter_map(move |part| match part {
        Part::Text { text } if text.trim().is_empty() => None,
        Part::Image { .. } if !with_images => Some(Part::text(NO_IMAGE)),
        _ => Some(part.clone()),
    })
}

impl Turn {
    /// Whether there is something of this kind to leave out.
    pub fn holds(&self, what: Dropped) -> bool {
        match (self, what) {
            (Self::User(user), Dropped::Images) => images(&user.parts)
                .chain(user.results.iter().flat_map(|result| images(&result.content)))
                .next()
                .is_some(),
            (Self::Model(blocks), Dropped::Reasoning) => blocks.iter().any(|block| match block {
                Block::Reasoning { .. } => true,
                Block::Text { opaque, .. } | Block::Call(Call { opaque, .. }) => opaque.is_some(),
            }),
            _ => false,
        }
    }
}

impl UserTurn {
    /// The user's parts, after the results' images: for a protocol whose results are text only.
    pub fn parts_with_result_images(&self) -> Vec<Part> {
        let mut parts = Vec::new();
        for result in self.results.iter().filter(|result| images(&result.content).next().is_some()) {
            parts.push(Part::text(format!("From the call {} of {}:", result.call_id, result.name)));
            parts.extend(result.content.iter().filter(|part| matches!(part, Part::Image { .. })).cloned());
        }
        parts.extend(self.parts.iter().cloned());
        parts
    }
}

pub(crate) fn text_of(parts: &[Part]) -> String {
    let texts = parts.iter().filter_map(|part| if let Part::Text { text } = part { Some(text.as_str()) } else { None });
    texts.collect::<Vec<_>>().join("\n\n")
}

/// Each image's media type and data.
pub(crate) fn images(parts: &[Part]) -> impl Iterator<Item = (&str, &str)> {
    parts.iter().filter_map(|part| match part {
        Part::Image { media_type, data } => Some((media_type.as_str(), data.as_str())),
        Part::Text { .. } => None,
    })
}
