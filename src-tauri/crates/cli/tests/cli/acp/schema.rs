//! The official schema of version 1, from the protocol's own SDK.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use jsonschema::Validator;
use serde_json::{Value, json};

pub const PACKAGES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/servers/node_modules");

static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let text = std::fs::read_to_string(format!("{PACKAGES}/@agentclientprotocol/sdk/schema/v1/schema.json"));
    serde_json::from_str(&text.expect("the schema is missing: run `npm ci --prefix tests/servers`")).unwrap()
});

/// The schema's root lets any message pass as an extension, so each is held to its own method's definition too.
/// `answered` is the method of the request that the message answers, if it is an answer.
pub fn check(message: &Value, answered: Option<&str>) -> Result<(), String> {
    if message["jsonrpc"] != "2.0" {
        return Err(format!("not JSON-RPC 2.0: {message}"));
    }
    let (name, part) = match (message["method"].as_str(), message.get("id"), message.get("error")) {
        (Some(method), Some(_), _) => (definition(method, "Request")?, &message["params"]),
        (Some(method), None, _) => (definition(method, "Notification")?, &message["params"]),
        (None, _, Some(error)) => ("Error", error),
        (None, _, None) => (definition(answered.ok_or("an answer to no request")?, "Response")?, &message["result"]),
    };
    validator(name).validate(part).map_err(|error| format!("no {name}: {error} in {message}"))?;
    validator("").validate(message).map_err(|error| format!("no message: {error}"))
}

fn definition(method: &str, kind: &str) -> Result<&'static str, String> {
    let mut all = SCHEMA["$defs"].as_object().unwrap().iter();
    let found = all.find(|(name, definition)| definition["x-method"] == method && name.ends_with(kind));
    found.map(|(name, _)| name.as_str()).ok_or(format!("the schema has no {kind} for {method}"))
}

/// For the root, if `name` is empty.
fn validator(name: &'static str) -> Arc<Validator> {
    static MADE: LazyLock<Mutex<HashMap<&str, Arc<Validator>>>> = LazyLock::new(Mutex::default);
    let make = || {
        let part = json!({ "$schema": SCHEMA["$schema"], "$defs": SCHEMA["$defs"], "$ref": format!("#/$defs/{name}") });
        Arc::new(jsonschema::validator_for(if name.is_empty() { &SCHEMA } else { &part }).unwrap())
    };
    MADE.lock().unwrap().entry(name).or_insert_with(make).clone()
}

#[test]
fn the_check_fails_for_a_wrong_message() {
    let update = |update: Value| json!({ "jsonrpc": "2.0", "method": "session/update", "params": { "sessionId": "s", "update": update } });
    let call = |kind: &str| json!({ "sessionUpdate": "tool_call", "toolCallId": "c", "title": "T", "kind": kind });
    let answer = |result: Value| json!({ "jsonrpc": "2.0", "id": 1, "result": result });
    assert_eq!(check(&update(call("edit")), None), Ok(()));
    assert_eq!(check(&answer(json!({ "stopReason": "end_turn" })), Some("session/prompt")), Ok(()));

    let without_options = json!({ "sessionId": "s", "toolCall": { "toolCallId": "c" } });
    let wrong = [
        (update(call("scribble")), None),
        (update(json!({ "sessionUpdate": "tool_call", "toolCallId": "c" })), None),
        (update(json!({ "sessionUpdate": "gossip" })), None),
        (answer(json!({ "stopReason": "tired" })), Some("session/prompt")),
        (answer(json!({ "stopReason": "end_turn" })), Some("session/new")),
        (json!({ "jsonrpc": "2.0", "id": 1, "method": "session/request_permission", "params": without_options }), None),
        (json!({ "jsonrpc": "2.0", "method": "session/gossip", "params": {} }), None),
        (json!({ "jsonrpc": "2.0", "id": 1, "error": { "message": "No code." } }), None),
    ];
    for (message, answered) in wrong {
        assert!(check(&message, answered).is_err(), "{message}");
    }
}
