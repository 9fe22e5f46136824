//! What another process does to a chat that the editor has open.

use serde_json::{Value, json};

use super::client::{Editor, assert_has};
use crate::model::{call, say};
use crate::place::Place;
use crate::serve::client::Client;

/// A session after its first turn, and the window.
fn open(place: &Place) -> (Editor, Value, Client) {
    let mut editor = Editor::start(place);
    let session = editor.session(&place.path(""), "full");
    editor.turn(&session, "Hello.");
    (editor, session, Client::start(place))
}

fn place_that_writes_next() -> Place {
    Place::new(&[], [say("Hello."), call("write_file", json!({ "path": "a.txt", "content": "a\n" }))])
}

#[test]
fn a_message_restores_a_deleted_chat() {
    let place = place_that_writes_next();
    let (mut editor, session, mut window) = open(&place);
    window.ask("chat_set_deleted", json!({ "chatId": session, "deleted": true }));
    editor.turn(&session, "Write it.");
    assert_eq!(editor.said().matches("Your message has restored it.").count(), 1);
    assert_eq!(place.read("a.txt").unwrap(), "a\n");
    place.belay(&["undo"]).exits(0);
    assert_eq!(place.read("a.txt"), None);
}

#[test]
fn a_mode_holds_and_is_shown() {
    let place = place_that_writes_next();
    let (mut editor, session, mut window) = open(&place);
    window.ask("chat_set_mode", json!({ "chatId": session, "mode": "plan" }));
    editor.turn(&session, "Write it.");
    assert_has(&place.model.said("tool")[0], "Plan mode changes no files");
    assert_eq!(editor.updates("current_mode_update").last().unwrap()["currentModeId"], "plan");
}

#[test]
fn a_model_is_shown_and_outlasts_a_change_of_effort() {
    let place = Place::new(&[], []);
    let (mut editor, session, mut window) = open(&place);
    let mut choose = |model: &str| {
        let model = json!({ "account": "openai-compatible", "model": model });
        window.ask("chat_set_model", json!({ "chatId": session, "model": model }));
    };
    choose("large");
    editor.turn(&session, "Go.");
    let told = editor.updates("config_option_update").pop().unwrap();
    assert_eq!(told["configOptions"][1]["currentValue"], "openai-compatible/large");

    choose("small");
    let effort = json!({ "sessionId": session, "configId": "effort", "value": "high" });
    let changed = editor.ask("session/set_config_option", effort);
    assert_eq!(changed["configOptions"][1]["currentValue"], "openai-compatible/small");
    editor.turn(&session, "Go.");
    let request = place.model.requests().pop().unwrap();
    assert_eq!([&request["model"], &request["reasoning_effort"]], ["small", "high"]);
}

#[test]
fn a_mode_that_allows_more_than_the_editor_shows_does_not_hold() {
    let place = place_that_writes_next();
    let (mut editor, session, mut window) = open(&place);
    editor.ask("session/set_mode", json!({ "sessionId": session, "modeId": "plan" }));
    window.ask("chat_set_mode", json!({ "chatId": session, "mode": "full" }));
    editor.turn(&session, "Write it.");
    assert_has(&place.model.said("tool")[0], "Plan mode changes no files");
    assert_eq!(place.read("a.txt"), None);
}
