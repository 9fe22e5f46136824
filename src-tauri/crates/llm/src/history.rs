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

#[derive(Clone)]
pub(crate) enum Turn {
    User(UserTurn),
    /// It has text or a call, and does not end with reasoning.
    Model(Vec<Block>),
}

#[derive(Clone, Default)]
pub(crate) struct UserTurn {
    /// In the order of their calls. Each has some text.
    pub results: Vec<ToolResult>,
    pub parts: Vec<Part>,
}

/// What the model that is asked takes of the history.
#[derive(Clone, PartialEq)]
pub(crate) struct Replay {
    pub origin: Origin,
    /// The first message whose images are sent.
    pub images_from: usize,
    /// The first message whose reasoning still holds.
    pub reasoning_from: usize,
    /// Mistral's models take only ids of nine letters and digits.
    pub has_short_ids: bool,
}

/// The first message after those that `origin` refused `what` in.
pub(crate) fn after_last_drop(messages: &[Message], origin: &Origin, what: Dropped) -> usize {
    let drops = |message: &Message| match message {
        Message::Assistant(reply) => reply.dropped.contains(&what) && reply.origin.as_ref() == Some(origin),
        _ => false,
    };
    messages.iter().rposition(drops).unwrap_or(0)
}

/// Takes messages one by one.
pub(crate) struct Builder {
    replay: Replay,
    /// How many messages it has had.
    pub count: usize,
    /// Those that no later message can change, unless they were taken out.
    turns: Vec<Turn>,
    user: UserTurn,
    /// For each of `user.results`, the logged id of its call, until the result has come.
    open: Vec<Option<String>>,
    ids: HashSet<String>,
}

impl Builder {
    pub fn new(preface: &str, replay: Replay) -> Self {
        let user = UserTurn { results: Vec::new(), parts: content(&[Part::text(preface)], false).collect() };
        Self { replay, count: 0, turns: Vec::new(), user, open: Vec::new(), ids: HashSet::new() }
    }

    pub fn add(&mut self, message: &Message) {
        let with_images = self.count >= self.replay.images_from;
        match message {
            Message::User(parts) => self.user.parts.extend(content(parts, with_images)),
            Message::Tool(result) => self.answer(result, content(&result.content, with_images).collect()),
            Message::Assistant(reply) => {
                let is_own = reply.origin.as_ref() == Some(&self.replay.origin);
                self.reply(reply, is_own && self.count >= self.replay.reasoning_from);
            }
        }
        self.count += 1;
    }

    /// Takes out the turns before the last `replies` of the model's.
    pub fn take_all_but(&mut self, replies: usize) -> Vec<Turn> {
        // They end with one of the model's, and the user's stand between.
        let staying = (replies * 2).saturating_sub(1);
        self.turns.drain(..self.turns.len().saturating_sub(staying)).collect()
    }

    /// Those that were not taken out, as if no more messages came.
    pub fn turns(&self) -> Vec<Turn> {
        let mut turns = self.turns.clone();
        turns.push(ended(self.user.clone()));
        turns
    }

    fn reply(&mut self, reply: &Reply, is_own: bool) {
        let mut blocks: Vec<_> = reply.blocks.iter().filter_map(|block| replayed(block, is_own)).collect();
        while blocks.pop_if(|block| matches!(block, Block::Reasoning { .. })).is_some() {}
        if blocks.is_empty() {
            return;
        }
        self.open.clear();
        self.turns.push(ended(std::mem::take(&mut self.user)));
        for block in &mut blocks {
            let Block::Call(call) = block else { continue };
            self.open.push(Some(call.id.clone()));
            // Some servers read the tool's name out of an id of their own, so they get it back as it was.
            let is_short = |id: &str| id.len() == 9 && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
            let is_fit =
                |id: &str| if self.replay.has_short_ids { is_short(id) } else { is_own || portable::is_call_id(id) };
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
}

fn ended(mut user: UserTurn) -> Turn {
    if user.results.is_empty() && user.parts.is_empty() {
        user.parts.push(Part::text(GO_ON));
    }
    Turn::User(user)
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
