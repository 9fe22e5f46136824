//! Listing and loading chats, and what belongs to one session alone.

use std::fs;

use serde_json::{Value, json};

use super::client::{Editor, assert_has, prompt};
use crate::mcp::servers::{Http, quirky};
use crate::model::{Ending, call, read, replace, say};
use crate::place::Place;
use crate::serve::client::{folder, write_settings};

fn set(session: &Value, option: &str, value: &str) -> Value {
    json!({ "sessionId": session, "configId": option, "value": value })
}

fn load(place: &Place, session: &Value) -> Value {
    json!({ "sessionId": session, "cwd": place.path(""), "mcpServers": [] })
}

fn current_values(answer: &Value) -> Vec<&str> {
    answer["configOptions"].as_array().unwrap().iter().map(|option| option["currentValue"].as_str().unwrap()).collect()
}

fn session_with(editor: &mut Editor, place: &Place, servers: Value) -> Value {
    let session =
        editor.ask("session/new", json!({ "cwd": place.path(""), "mcpServers": servers }))["sessionId"].clone();
    editor.ask("session/set_mode", json!({ "sessionId": session, "modeId": "full" }));
    session
}

fn last_tools(place: &Place) -> String {
    place.model.requests().pop().unwrap()["tools"].to_string()
}

#[test]
fn a_chat_of_the_command_line_is_listed_replayed_and_continued() {
    let place = Place::new(&[("a.txt", "one\n")], [read("a.txt"), replace("a.txt", "one", "1"), say("Edited.")]);
    place.belay(&["run", "--mode", "edit", "Use digits."]).exits(0);
    let mut editor = Editor::start(&place);
    editor.session(&place.path(""), "ask");
    let listed = editor.ask("session/list", json!({ "cwd": place.path("") }))["sessions"].clone();
    let [chat] = &listed.as_array().unwrap()[..] else { panic!("{listed}") };
    assert_eq!((&chat["title"], &chat["cwd"]), (&json!("Use digits."), &json!(place.path(""))));
    assert!(chat["updatedAt"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok());
    let session = &chat["sessionId"];
    assert_eq!(editor.ask("session/list", json!({}))["sessions"][0]["sessionId"], *session);

    let elsewhere = folder(&place, "elsewhere", &[]);
    assert_eq!(editor.ask("session/list", json!({ "cwd": elsewhere }))["sessions"], json!([]));
    let misplaced = json!({ "sessionId": session, "cwd": elsewhere, "mcpServers": [] });
    editor.fails("session/load", misplaced, -32602, "That chat works in");

    let loaded = editor.ask("session/load", load(&place, session));
    assert_eq!(loaded["modes"]["currentModeId"], "edit");
    assert_eq!((editor.text("user_message_chunk"), editor.said()), ("Use digits.".into(), "Edited.".into()));
    assert_eq!(editor.calls()[1]["content"][0]["newText"], "1\n");

    editor.ask("session/load", load(&place, session));
    editor.turn(session, "Thanks.");
    assert_eq!(editor.said(), "Edited.Edited.Done.");
    assert_eq!(place.model.said("assistant").last().unwrap(), "Edited.");
}

#[test]
fn a_chat_goes_on_after_a_kill() {
    let place = Place::new(&[], [say("Half ").ending(Ending::Hang)]);
    let mut editor = Editor::start(&place);
    let session = editor.session(&place.path(""), "ask");
    editor.begin_prompt(&session, "Go.");
    editor.wait_until(|editor| editor.said().contains("Half"));
    editor.child.kill().unwrap();
    drop(editor);

    let mut editor = Editor::start(&place);
    editor.ask("session/load", load(&place, &session));
    editor.turn(&session, "Go on.");
    assert_eq!(editor.said().matches("cut short").count(), 1, "{}", editor.said());
    assert!(editor.said().ends_with("Done."));
}

#[test]
fn a_mode_is_shown_both_ways_and_binds_the_turn() {
    let place = Place::new(&[], [call("write_file", json!({ "path": "a.txt", "content": "a\n" }))]);
    write_settings(&place, json!({ "defaultMode": "edit" }));
    let mut editor = Editor::start(&place);
    let opened = editor.ask("session/new", json!({ "cwd": place.path(""), "mcpServers": [] }));
    assert_eq!((&opened["modes"]["currentModeId"], current_values(&opened)[0]), (&json!("edit"), "edit"));
    let session = &opened["sessionId"];
    editor.begin("session/set_config_option", set(session, "mode", "plan"));
    editor.turn(session, "Go.");
    assert_eq!(editor.updates("current_mode_update")[0]["currentModeId"], "plan");
    assert_eq!(current_values(&editor.updates("config_option_update")[0])[0], "plan");
    assert_has(&place.model.said("tool")[0], "Plan mode changes no files");
}

#[test]
fn a_model_is_its_sessions_own() {
    let place = Place::new(&[], []);
    place.model.manner.lock().unwrap().pages = json!({ "/v1/models": { "data": [{ "id": "maker/large" }] } });
    write_settings(&place, "{}");
    let mut editor = Editor::start(&place);
    let [own, other] = [(); 2].map(|()| editor.session(&place.path(""), "ask"));
    let changed = editor.ask("session/set_config_option", set(&own, "effort", "low"));
    assert_has(&changed["configOptions"][1]["options"], "\"openai-compatible/maker/large\"");
    let changed = editor.ask("session/set_config_option", set(&own, "model", "openai-compatible/maker/large"));
    assert_eq!(current_values(&changed), ["ask", "openai-compatible/maker/large", "default"]);
    editor.ask("session/set_config_option", set(&own, "effort", "high"));
    editor.turn(&other, "Go.");
    drop(editor);

    let mut editor = Editor::start(&place);
    let loaded = editor.ask("session/load", load(&place, &own));
    assert_eq!(current_values(&loaded), ["ask", "openai-compatible/maker/large", "high"]);
    editor.turn(&own, "Go.");
    let asked: Vec<_> = place.model.requests().iter().map(|it| json!([it["model"], it["reasoning_effort"]])).collect();
    assert_eq!(asked, [json!(["scripted", null]), json!(["maker/large", "high"])]);
    assert_eq!(fs::read_to_string(place.folder.path().join("home/settings.json")).unwrap(), "{}");
}

#[test]
fn the_clients_servers_join_the_users_for_one_session() {
    let calls = call("mcp__editors__whoami", json!({})).and("mcp__users__whoami", json!({}));
    let place = Place::new(&[], [calls]);
    let settings = json!({ "mcpServers": { "users": quirky(&[]) } }).to_string();
    write_settings(&place, &settings);
    let mut editor = Editor::start(&place);
    let env = json!([{ "name": "WORD", "value": "pa$HOME${unset}" }]);
    let server = json!({ "name": "editors", "command": "node", "args": quirky(&[])["args"], "env": env });
    let session = session_with(&mut editor, &place, json!([server]));
    editor.turn(&session, "Go.");
    let results = place.model.said("tool");
    assert_has(&results[0], "\"WORD\":\"pa$HOME${unset}\"");
    assert_has(&results[1], "\"pid\"");

    let other = session_with(&mut editor, &place, json!([]));
    editor.turn(&other, "Go.");
    assert_eq!(["mcp__users__", "mcp__editors__"].map(|name| last_tools(&place).contains(name)), [true, false]);
    assert_eq!(place.read("pids").unwrap().lines().count(), 2);
    assert_eq!(fs::read_to_string(place.folder.path().join("home/settings.json")).unwrap(), settings);
}

#[test]
fn the_clients_remote_servers_give_tools_and_commands() {
    for (kind, transport, path) in [("http", "streamableHttp", "mcp"), ("sse", "sse", "sse")] {
        let http = Http::everything(transport);
        let place = Place::new(&[], [call("mcp__all__echo", json!({ "message": "ping" }))]);
        let mut editor = Editor::start(&place);
        let server = json!({ "type": kind, "name": "all", "url": format!("{}/{path}", http.origin), "headers": [] });
        let session = session_with(&mut editor, &place, json!([server]));
        editor.turn(&session, "/mcp__all__simple-prompt");
        assert_has(place.model.said("user").concat(), "without arguments");
        assert_has(&editor.calls()[0]["content"], "Echo: ping");
        assert_has(editor.updates("available_commands_update").last().unwrap(), "\"mcp__all__simple-prompt\"");
    }
}

#[test]
fn a_resource_that_embedded_text_names_is_not_fetched() {
    let place = Place::new(&[], []);
    let mut editor = Editor::start(&place);
    let server = json!({ "name": "lost", "command": place.path("missing"), "args": [], "env": [] });
    let session = session_with(&mut editor, &place, json!([server]));
    let words = "See @lost:notes://first";
    editor.fails("session/prompt", prompt(&session, words), -32002, "`lost`");
    let embedded = json!({ "type": "resource", "resource": { "uri": "file:///a.txt", "text": words } });
    let answer = editor.ask("session/prompt", json!({ "sessionId": session, "prompt": [embedded] }));
    assert_eq!(answer["stopReason"], "end_turn");
}

#[test]
fn a_server_that_does_not_start_is_named() {
    let place = Place::new(&[], []);
    let mut editor = Editor::start(&place);
    let server = json!({ "name": "lost", "command": place.path("missing"), "args": [], "env": [] });
    let session = session_with(&mut editor, &place, json!([server]));
    editor.turn(&session, "Go.");
    assert_has(editor.said(), "`lost`");
}

#[test]
fn an_untrusted_folders_settings_are_inert_and_the_user_is_told() {
    let place = Place::new(&[], [crate::model::command("touch made")]);
    let own = json!({ "permissions": { "allow": ["touch"] }, "mcpServers": { "q": quirky(&[]) } });
    fs::create_dir(place.path(".belay")).unwrap();
    fs::write(place.path(".belay/settings.json"), own.to_string()).unwrap();
    let mut editor = Editor::start(&place);
    let session = editor.session(&place.path(""), "ask");
    editor.begin_prompt(&session, "Go.");
    editor.permission();
    assert_has(
        editor.said(),
        "This folder's .belay is not trusted, so it is not used. Open the folder in Belay's window",
    );
    assert_eq!((place.read("pids"), place.read("made")), (None, None));
}

#[test]
fn a_loaded_chat_shows_its_sub_tasks_edits() {
    let write = call("write_file", json!({ "path": "a.txt", "content": "a\n" }));
    let place = Place::new(&[], [call("new_task", json!({ "prompt": "Write it" })), write, say("Written.")]);
    let mut editor = Editor::start(&place);
    let session = editor.session(&place.path(""), "edit");
    editor.turn(&session, "Go.");
    drop(editor);

    let mut editor = Editor::start(&place);
    editor.ask("session/load", load(&place, &session));
    let [task, edit] = &editor.calls()[..] else { panic!("{:#?}", editor.calls()) };
    assert_eq!([&task["status"], &edit["status"], &edit["content"][0]["newText"]], ["completed", "completed", "a\n"]);
}
