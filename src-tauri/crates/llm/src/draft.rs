//! A reply while it streams in.

use serde_json::{Value, json};

use crate::text_tools::{Calling, Piece, Scanner};
use crate::{Block, Call, Message, Progress, Reply, Stage, Stop, ToolSpec, Usage, portable, read_json};

/// JSON is read to a depth of 128, and the chat log wraps a reply in more of it. A deeper one could not be read back.
const MAX_DEPTH: usize = 100;
/// The `field` of reasoning that came between tags in the text.
pub(crate) const IN_TAGS: &str = "think";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Text,
    Reasoning,
    Call,
}

/// A block in the making. A protocol finds it again by its kind and a key of the protocol's choice.
pub(crate) struct Slot {
    kind: Kind,
    key: u64,
    /// For a call, its arguments.
    pub text: String,
    pub opaque: Value,
    /// The id as the server sent it, which may be empty or not unique.
    given_id: String,
    /// Empty until the call has a name and was shown.
    id: String,
    name: String,
}

pub(crate) struct Draft<'a> {
    pub usage: Usage,
    pub stop: Stop,
    /// The protocol's terminal marker has come.
    pub is_whole: bool,
    slots: Vec<Slot>,
    tools: &'a [ToolSpec],
    scanner: Option<Scanner<'a>>,
    /// The model was told to write its calls, so that its blocks do not follow the protocol's keys.
    writes_calls: bool,
    on: &'a mut (dyn FnMut(Progress) + Send),
}

impl<'a> Draft<'a> {
    /// With `reads_text`, calls and thinking are looked for in the text too.
    pub fn new(
        tools: &'a [ToolSpec],
        history: &'a [Message],
        reads_text: Option<Calling>,
        on: &'a mut (dyn FnMut(Progress) + Send),
    ) -> Self {
        Self {
            usage: Usage::default(),
            stop: Stop::Complete,
            is_whole: false,
            slots: Vec::new(),
            tools,
            scanner: reads_text.map(|calling| Scanner::new(tools, history, calling)),
            writes_calls: reads_text.is_some_and(|calling| calling != Calling::Native),
            on,
        }
    }

    pub fn stage(&mut self, stage: Stage) {
        (self.on)(Progress::Stage(stage));
    }

    pub fn text(&mut self, key: u64, text: &str) {
        match &mut self.scanner {
            Some(scanner) => scanner.push(text).into_iter().for_each(|piece| self.piece(piece)),
            None => self.plain_text(key, text),
        }
    }

    pub fn reasoning(&mut self, key: u64, text: &str) {
        if !text.is_empty() {
            self.slot(Kind::Reasoning, key).text.push_str(text);
            (self.on)(Progress::Reasoning(text));
        }
    }

    /// Adds to the call with this key. Any of the three texts may be empty.
    pub fn call(&mut self, key: u64, id: &str, name: &str, arguments: &str) {
        if self.find(Kind::Call, key).is_some_and(|at| self.slots[at].is_over(id, name, arguments)) {
            self.open(Kind::Call, key);
        }
        let at = self.find(Kind::Call, key).unwrap_or_else(|| self.open(Kind::Call, key));
        let slot = &mut self.slots[at];
        slot.text.push_str(arguments);
        if slot.given_id.is_empty() {
            slot.given_id = id.into();
        }
        let is_new = slot.name.is_empty() && !name.is_empty();
        if is_new {
            self.name_call(at, name);
        }
        let slot = &self.slots[at];
        if is_new || !(slot.name.is_empty() || arguments.is_empty()) {
            let text = if is_new { &slot.text } else { arguments };
            (self.on)(Progress::CallDelta { id: &slot.id, name: &slot.name, text });
        }
    }

    /// A call that arrives in one piece.
    pub fn whole_call(&mut self, id: &str, name: &str, arguments: &Value) -> &mut Slot {
        let key = self.new_key();
        self.call(key, id, name, &arguments_text(arguments));
        self.slot(Kind::Call, key)
    }

    pub fn slot(&mut self, kind: Kind, key: u64) -> &mut Slot {
        let at = self.find(kind, key).unwrap_or_else(|| self.open(kind, key));
        &mut self.slots[at]
    }

    pub fn has(&self, kind: Kind, key: u64) -> bool {
        self.find(kind, key).is_some()
    }

    /// While calls are read from the text, its blocks do not follow the protocol's keys.
    pub fn has_streamed_text(&self, key: u64) -> bool {
        self.scanner.as_ref().map_or(self.has(Kind::Text, key), Scanner::has_begun)
    }

    /// Gives the call with this id, which may share its key with others, a key of its own.
    pub fn key_of_call(&mut self, id: &str) -> Option<u64> {
        let at = self.slots.iter().rposition(|slot| slot.kind == Kind::Call && slot.given_id == id)?;
        self.slots[at].key = u64::MAX - at as u64;
        Some(self.slots[at].key)
    }

    /// Moves a block, if there is one, to the front.
    pub fn lead_with(&mut self, kind: Kind, key: u64) {
        if let Some(at) = self.find(kind, key) {
            self.slots[..=at].rotate_right(1);
        }
    }

    /// For a protocol without keys: the last block's, if it is of this kind and not signed, or else a new one.
    pub fn running_key(&self, kind: Kind) -> u64 {
        let last = self.slots.last().filter(|slot| slot.kind == kind && slot.opaque.is_null());
        last.map_or(self.new_key(), |slot| slot.key)
    }

    /// Counts down, away from the indexes that servers use.
    pub fn new_key(&self) -> u64 {
        u64::MAX - self.slots.len() as u64
    }

    pub fn finish(mut self) -> Reply {
        let has_native_calls = self.slots.iter().any(|slot| slot.kind == Kind::Call);
        if self.stop == Stop::Length {
            // Empty or even valid arguments do not show that the last call was whole.
            self.slots.pop_if(|slot| slot.kind == Kind::Call);
        }
        let pieces = self.scanner.take().map(|scanner| scanner.finish(self.stop, has_native_calls)).unwrap_or_default();
        let calls_in_text = !self.writes_calls && pieces.iter().any(|piece| matches!(piece, Piece::Call(_)));
        pieces.into_iter().for_each(|piece| self.piece(piece));
        self.slots.retain(|slot| match (slot.kind, self.stop) {
            (Kind::Call, Stop::Complete) => !(slot.name.is_empty() && slot.text.trim().is_empty()),
            (Kind::Call, Stop::Length) => is_object(&slot.text),
            (Kind::Call, Stop::Refused) => false,
            (Kind::Text | Kind::Reasoning, _) => !(slot.text.is_empty() && slot.opaque.is_null()),
        });
        while let Some(at) = self.slots.iter().position(|slot| slot.kind == Kind::Call && slot.name.is_empty()) {
            self.name_call(at, "unnamed");
        }
        let blocks = self.slots.into_iter().map(Slot::into_block).collect();
        Reply { blocks, stop: self.stop, usage: self.usage, calls_in_text, ..Reply::default() }
    }

    fn plain_text(&mut self, key: u64, text: &str) {
        if !text.is_empty() {
            self.slot(Kind::Text, key).text.push_str(text);
            (self.on)(Progress::Text(text));
        }
    }

    fn piece(&mut self, piece: Piece) {
        match piece {
            Piece::Text(text) if self.writes_calls => self.plain_text(self.running_key(Kind::Text), &text),
            Piece::Text(text) => self.plain_text(0, &text),
            Piece::Thinking(text) => {
                self.reasoning(0, &text);
                self.slot(Kind::Reasoning, 0).opaque["field"] = IN_TAGS.into();
            }
            Piece::Held(text) => (self.on)(Progress::Held(&text)),
            Piece::Call(call) => _ = self.whole_call("", &call.name, &call.arguments),
        }
    }

    fn name_call(&mut self, at: usize, name: &str) {
        let given = &self.slots[at].given_id;
        let is_usable = !given.is_empty() && self.slots.iter().all(|slot| slot.id != *given);
        self.slots[at].id = if is_usable { given.clone() } else { format!("call_{}", belay_base::new_id()) };
        let tool = self.tools.iter().find(|tool| portable::name(&tool.name) == name);
        self.slots[at].name = tool.map_or(name, |tool| &tool.name).into();
    }

    fn find(&self, kind: Kind, key: u64) -> Option<usize> {
        self.slots.iter().rposition(|slot| slot.kind == kind && slot.key == key)
    }

    fn open(&mut self, kind: Kind, key: u64) -> usize {
        let (text, given_id, id, name) = Default::default();
        self.slots.push(Slot { kind, key, text, opaque: Value::Null, given_id, id, name });
        self.slots.len() - 1
    }
}

impl Slot {
    /// Whether a fragment with this call's key starts another call. Some servers reuse the key, and some send no id.
    fn is_over(&self, id: &str, name: &str, arguments: &str) -> bool {
        if id.is_empty() || self.given_id.is_empty() {
            return !name.is_empty() && !self.name.is_empty() && arguments.starts_with('{') && is_object(&self.text);
        }
        id != self.given_id && (!name.is_empty() || is_object(&self.text))
    }

    fn into_block(self) -> Block {
        let (text, opaque) =
            (self.text, Some(self.opaque).filter(|opaque| !opaque.is_null() && fits(opaque, MAX_DEPTH)));
        match self.kind {
            Kind::Text => Block::Text { text, opaque },
            Kind::Reasoning => Block::Reasoning { text, opaque },
            Kind::Call => {
                let is_empty = matches!(text.trim(), "" | "null");
                let parsed = read_json(&text).ok().filter(|arguments| fits(arguments, MAX_DEPTH));
                let arguments = if is_empty { json!({}) } else { parsed.unwrap_or(text.into()) };
                Block::Call(Call { id: self.id, name: self.name, arguments, opaque })
            }
        }
    }
}

/// Arguments come as JSON text or as an object, whichever the protocol says.
pub(crate) fn arguments_text(arguments: &Value) -> String {
    match arguments {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn fits(value: &Value, depth: usize) -> bool {
    match value {
        Value::Array(items) => depth > 0 && items.iter().all(|item| fits(item, depth - 1)),
        Value::Object(fields) => depth > 0 && fields.values().all(|field| fits(field, depth - 1)),
        _ => true,
    }
}

fn is_object(text: &str) -> bool {
    serde_json::from_str::<Value>(text).is_ok_and(|value| value.is_object())
}
