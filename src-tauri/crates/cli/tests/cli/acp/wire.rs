//! Whatever a client sends gets an answer that says what to do, and the connection goes on.

use serde_json::{Value, json};

use super::client::{Editor, assert_has, prompt};
use crate::model::{read, replace};
use crate::place::Place;
use crate::serve::client::write_settings;

#[test]
fn initialize_comes_first_and_settles_on_version_1() {
    let place = Place::new(&[], []);
    let mut editor = Editor::uninitialized(&place);
    editor.fails("session/list", json!({}), -32602, "before `initialize`");
    assert_eq!(editor.ask("initialize", json!({ "protocolVersion": 7 }))["protocolVersion"], 1);
    assert_eq!(Editor::start(&place).agent["agentCapabilities"]["loadSession"], true);
}

#[test]
fn a_line_that_is_no_request_is_refused() {
    let place = Place::new(&[], []);
    let mut editor = Editor::start(&place);
    let nested = "[".repeat(100_000);
    let lines: [(&[u8], i64); 7] = [
        (b"{", -32700),
        (b"\xff\xfe", -32700),
        (nested.as_bytes(), -32700),
        (b"7", -32600),
        (b"[]", -32600),
        (b"{}", -32600),
        (br#"{"id": {}, "method": "session/list"}"#, -32600),
    ];
    for (line, code) in lines {
        editor.write(line);
        assert_eq!(editor.answer_to(&Value::Null)["error"]["code"], code);
    }
    let answered = editor.seen.len();
    editor.write(b"\r");
    editor.send(json!({ "method": "session/cancel", "params": 7 }));
    editor.send(json!({ "method": "_editor/hello" }));
    editor.send(json!({ "id": 99, "result": {} }));
    assert_eq!(editor.ask("session/list", Value::Null)["sessions"], json!([]));
    assert_eq!(editor.seen.len(), answered + 1);
}

#[test]
fn a_wrong_request_names_its_cause() {
    let place = Place::new(&[("a.txt", "a\n")], []);
    let mut editor = Editor::start(&place);
    let (cwd, session) = (place.path(""), editor.session(&place.path(""), "ask"));
    let new = |cwd: Value, servers: Value| json!({ "cwd": cwd, "mcpServers": servers });
    let server = |command: &str| json!({ "name": "twin", "command": command, "args": [], "env": [] });
    let with = |block: Value| json!({ "sessionId": session, "prompt": [{ "type": "text", "text": "See" }, block] });
    let set = |option: &str, value: &str| json!({ "sessionId": session, "configId": option, "value": value });
    let blob = json!({ "type": "resource", "resource": { "uri": "file:///a.zip", "blob": "AAAA" } });
    let cases = [
        ("session/fork", json!({}), -32601, "no method `session/fork`"),
        ("session/new", json!({ "mcpServers": [] }), -32602, "`cwd`"),
        ("session/new", new(json!("work"), json!([])), -32602, "not absolute"),
        ("session/new", new(json!(place.path("gone")), json!([])), -32002, "does not exist"),
        ("session/new", new(json!(place.path("a.txt")), json!([])), -32602, "is a file"),
        ("session/new", new(json!(cwd), json!([{ "name": "bare" }])), -32602, "mcpServers"),
        ("session/new", new(json!(cwd), json!([server("")])), -32602, "`twin`"),
        ("session/new", new(json!(cwd), json!([server("a"), server("b")])), -32602, "Two MCP servers"),
        ("session/new", json!({ "cwd": cwd, "mcpServers": [], "additionalDirectories": [cwd] }), -32602, "one folder"),
        ("session/load", json!({ "sessionId": "../x", "cwd": cwd, "mcpServers": [] }), -32002, "no chat"),
        ("session/list", json!({ "cursor": "2" }), -32602, "one page"),
        ("session/prompt", prompt(&json!("other"), "Go."), -32002, "not open"),
        ("session/prompt", prompt(&session, " "), -32602, "empty"),
        ("session/prompt", with(json!({ "type": "smell" })), -32602, "prompt[1]"),
        ("session/prompt", with(json!({ "type": "audio", "mimeType": "audio/wav", "data": "" })), -32602, "audio"),
        ("session/prompt", with(json!({ "type": "image", "mimeType": "image/png", "data": "?" })), -32602, "Base64"),
        ("session/prompt", with(blob), -32602, "no text and no image"),
        ("session/set_mode", json!({ "sessionId": session, "modeId": "wild" }), -32602, "no mode"),
        ("session/set_config_option", set("colour", "red"), -32602, "no option"),
        ("session/set_config_option", set("model", "large"), -32602, "ACCOUNT/MODEL"),
        ("session/set_config_option", set("model", "nobody/large"), -32603, "no provider"),
        ("session/set_config_option", set("effort", "some"), -32602, "no effort"),
    ];
    for (method, params, code, words) in cases {
        editor.fails(method, params, code, words);
    }
    editor.turn(&session, "Go.");
    assert_eq!(place.model.requests().len(), 1);
}

#[test]
fn a_mistake_in_the_settings_fails_the_prompt_until_it_is_corrected() {
    let place = Place::new(&[], []);
    write_settings(&place, "{ broken");
    let mut editor = Editor::start(&place);
    let session = editor.session(&place.path(""), "ask");
    editor.fails("session/prompt", prompt(&session, "Go."), -32603, "settings.json");
    write_settings(&place, "{}");
    editor.turn(&session, "Go.");
    assert_has(editor.said(), "Done.");
}

#[test]
fn half_a_surrogate_pair_is_a_replacement_character() {
    let place = Place::new(&[("a.txt", "one\n")], [read("a.txt"), replace("a.txt", "one", "1")]);
    let mut editor = Editor::start(&place);
    editor.raw_text = Some(("HALVES", r"\ud83d \uDE00 \ud83d\ud83d\ude00 \\ud83d \ud83d"));
    editor.buffers.insert(place.path("a.txt"), json!("one\nHALVES"));
    let session = editor.session(&place.path(""), "edit");
    editor.turn(&session, "Cut HALVES");
    assert_has(place.model.said("user").concat(), "Cut \u{fffd} \u{fffd} \u{fffd}😀 \\ud83d \u{fffd}");
    assert_has(editor.said(), "a.txt has unsaved changes in the editor.");
}
