//! The history rules of each protocol, as its real server enforces them. They share no code with the client.

mod protocols;

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::kit::Target;
use crate::server::{Answer, Server};
use crate::streams::{Out, Wire};

pub type Verdict = Result<(), String>;

/// It refuses a request that breaks a rule, and otherwise streams what `answer` gives.
pub async fn server(target: Target, answer: impl Fn() -> Vec<u8> + Send + Sync + 'static) -> Server {
    Server::start(move |seen| match check(target, &seen.body) {
        Ok(()) => Answer::ok(answer()),
        Err(rule) => Answer::status(400, json!({ "error": { "message": rule } })),
    })
    .await
}

/// Reasoning that only `target`'s server accepts.
pub fn thought(target: Target) -> Out<'static> {
    let mark = format!("{}/{}", target.provider, target.model);
    Out::Think(format!("thought of {mark}.").leak(), format!("signed by {mark}.").leak())
}

pub fn check(target: Target, body: &Value) -> Verdict {
    let Out::Think(text, signature) = thought(target) else { unreachable!() };
    let others = body.to_string().replace(text, "").replace(signature, "");
    need(!others.contains("thought of") && !others.contains("signed by"), "reasoning of another origin")?;
    let mut rules = Rules { target, signature, open: Vec::new(), ids: HashSet::new() };
    match target.wire {
        Wire::Anthropic => rules.anthropic(body),
        Wire::Responses => rules.responses(body),
        Wire::Chat | Wire::OpenRouter | Wire::Ollama => rules.chat(body),
        Wire::Gemini => rules.gemini(body),
        Wire::Bedrock => rules.bedrock(body),
    }?;
    rules.all_answered()
}

struct Rules {
    target: Target,
    signature: &'static str,
    /// The calls that have no result yet.
    open: Vec<Value>,
    ids: HashSet<String>,
}

impl Rules {
    fn call(&mut self, id: &Value, name: &Value, arguments: &Value) -> Verdict {
        need(is_word(id, 40), "a call's id has a bad form")?;
        need(self.ids.insert(id.to_string()), "a call's id is not unique")?;
        self.open.push(id.clone());
        named(name)?;
        need(arguments.is_object(), "a call's arguments are no object")
    }

    fn result(&mut self, id: &Value) -> Verdict {
        let at = self.open.iter().position(|open| open == id).ok_or("a result has no call")?;
        self.open.remove(at);
        Ok(())
    }

    fn all_answered(&self) -> Verdict {
        need(self.open.is_empty(), "a call has no result")
    }

    fn signed(&self, signature: &Value) -> Verdict {
        need(signature == self.signature, "a signature is wrong")
    }
}

fn need(holds: bool, rule: &str) -> Verdict {
    if holds { Ok(()) } else { Err(rule.into()) }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn filled(text: &Value) -> Verdict {
    need(text.as_str().is_some_and(|text| !text.trim().is_empty()), "a text is blank")
}

fn is_word(word: &Value, longest: usize) -> bool {
    let word = word.as_str().unwrap_or_default();
    (1..=longest).contains(&word.len())
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

fn named(name: &Value) -> Verdict {
    need(
        is_word(name, 64) && name.as_str().unwrap().as_bytes()[0].is_ascii_alphabetic(),
        "a tool's name has a bad form",
    )
}

fn declared(name: &Value, schema: &Value) -> Verdict {
    named(name)?;
    let has_union = ["anyOf", "oneOf", "allOf"].iter().any(|union| schema.get(union).is_some());
    need(
        schema["type"] == "object" && schema["properties"].is_object() && !has_union,
        "a tool's root is no plain object",
    )
}

/// From a user's message to a user's message, by turns, and none empty.
fn alternating(messages: &[Value]) -> Verdict {
    let in_turn =
        messages.iter().zip(["user", "assistant"].iter().cycle()).all(|(message, role)| message["role"] == *role);
    need(in_turn && messages.len() % 2 == 1, "the roles are out of turn")?;
    need(messages.iter().all(|message| !list(&message["content"]).is_empty()), "a message is empty")
}

fn parsed(text: &Value) -> Value {
    text.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
}
