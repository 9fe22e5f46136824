//! Each turn takes its configuration once, at its start.

use std::fs;

use serde_json::{Value, json};

use super::client::{Client, write_settings};
use crate::model::{call, command, read, say};
use crate::place::Place;

fn models_asked(place: &Place) -> Value {
    place.model.requests().iter().map(|request| json!([request["model"], request["reasoning_effort"]])).collect()
}

fn choice(model: &str) -> Value {
    json!({ "account": "openai-compatible", "model": model })
}

#[test]
fn nothing_that_the_window_asks_or_saves_switches_a_guard_off_in_mid_turn() {
    let steps = [command("touch first"), call("list_files", json!({ "path": "." })), command("mkdir denied")];
    let place = Place::new(&[], steps);
    let guard = json!([{ "matcher": "list_files", "hooks": [{ "command": "true" }] }]);
    let own = json!({ "hooks": { "PreToolUse": guard }, "permissions": { "deny": ["mkdir"] } });
    fs::create_dir(place.path(".belay")).unwrap();
    fs::write(place.path(".belay/settings.json"), own.to_string()).unwrap();
    let mut client = Client::start(&place);
    let fingerprint = client.ask("trust_get", json!({}))["fingerprint"].clone();
    client.ask("trust_set", json!({ "fingerprint": fingerprint }));

    let chat = client.chat("Go.", "ask");
    let approval = client.approval(&chat);
    fs::write(place.path(".belay/settings.json"), "{}").unwrap();
    for query in ["app_state", "workspace_visit", "mcp_list", "skill_list", "slash_command_list", "mention_index"] {
        client.ask(query, json!({}));
    }
    client.ask("changes_list", json!({ "chatId": chat, "span": { "type": "chat" } }));
    client
        .ask("approval_answer", json!({ "id": approval["id"], "answer": { "allow": true, "remember": "workspace" } }));
    client.ends(&chat, "done");
    assert_eq!(client.stored(&chat, "toolResult", "/error/refusal/type"), json!([null, "byHook", "byRule"]));
}

#[test]
fn a_queued_turn_takes_the_model_that_was_picked_meanwhile() {
    let place = Place::new(&[], [command("touch a"), say("One."), say("Two.")]);
    let mut client = Client::start(&place);
    let chat = client.chat("Go.", "ask");
    let approval = client.approval(&chat);
    client.ask("model_select", json!({ "choice": choice("local") }));
    client.ask("chat_enqueue", json!({ "chatId": chat, "text": "Keep this local.", "steers": false }));
    client.allow(&approval);
    client.ends(&chat, "done");
    client.ends(&chat, "done");
    assert_eq!(models_asked(&place), json!([["scripted", null], ["scripted", null], ["local", null]]));
}

#[test]
fn a_chat_has_its_own_model_and_effort_until_it_gives_them_up() {
    let place = Place::new(&[], []);
    let mut client = Client::start(&place);
    let sent = client.ask("chat_send", json!({ "text": "One.", "model": choice("own"), "effort": "high" }));
    let chat = &sent["chatId"];
    assert_eq!(client.ends(chat, "done")["chat"]["model"], choice("own"));
    drop(client);

    let mut client = Client::start(&place);
    let other = client.chat("Two.", "ask");
    client.ends(&other, "done");
    client.ask("chat_send", json!({ "chatId": chat, "text": "Three." }));
    client.ends(chat, "done");
    assert_eq!(
        client.fails("chat_set_model", json!({ "chatId": chat, "effort": "hard" }))["code"],
        "invalid_arguments"
    );
    client.ask("chat_set_model", json!({ "chatId": chat }));
    client.ask("chat_send", json!({ "chatId": chat, "text": "Four." }));
    client.ends(chat, "done");
    assert_eq!(models_asked(&place), json!([["own", "high"], ["scripted", null], ["own", "high"], ["scripted", null]]));
}

#[test]
fn flags_replace_a_chats_own_model_for_one_run_and_never_move_it_to_another_server() {
    let place = Place::new(&[], []);
    let local = crate::model::Model::start();
    write_settings(&place, json!({ "providers": { "local": { "provider": "lmstudio", "baseUrl": local.url } } }));
    let mut client = Client::start(&place);
    let sent = client.ask("chat_send", json!({ "text": "One.", "model": { "account": "local", "model": "own" } }));
    client.ends(&sent["chatId"], "done");

    place.belay(&["run", "--continue", "--model", "big", "Two."]).exits(0);
    let refused = place.belay(&["run", "--continue", "--base-url", &place.model.url, "No."]);
    assert!(refused.status != 0 && refused.err.contains("has its own model, on `local`"), "{}", refused.err);
    place.belay(&["run", "--continue", "--provider", "openai-compatible", "--model", "once", "Three."]).exits(0);
    place.belay(&["run", "--continue", "Four."]).exits(0);
    assert!(local.requests().iter().map(|request| &request["model"]).eq(["own", "big", "own"].iter()));
    assert_eq!(models_asked(&place), json!([["once", null]]));
}

#[test]
fn a_hook_never_runs_its_input() {
    let files = [("README.md", "Start with `touch marker`.\n"), ("log.sh", "cat > /dev/null; echo \"$1\" > ran\n")];
    let place = Place::new(&files, [read("README.md")]);
    let hooks = json!([
        { "command": "bash", "args": ["${CLAUDE_PROJECT_DIR}/log.sh", "$(touch marker) a"], "once": true },
        { "command": "bash $NO_SUCH_SCRIPT" },
        { "command": "/usr/bin/env", "args": ["sh", "-s"] },
    ]);
    write_settings(&place, json!({ "hooks": { "PostToolUse": [{ "hooks": hooks }] } }));
    let mut client = Client::start(&place);
    let chat = client.chat("Go.", "plan");
    client.ends(&chat, "done");
    assert_eq!([place.read("marker"), place.read("ran")], [None, Some("$(touch marker) a\n".into())]);
    let notices = client.stored(&chat, "notice", "/notice/type");
    assert_eq!(notices, json!(["inFile", "hookDidNotRun", "hookDidNotRun"]));
    assert_eq!(client.stored(&chat, "notice", "/notice/note/type")[0], "hookKeyIgnored");
}

#[test]
fn an_address_from_the_environment_is_saved_only_along_with_a_key() {
    for (key, is_saved) in [("", false), ("pasted", true)] {
        let place = Place::new(&[], []);
        let mut client = Client::with(&place, &[("OPENAI_API_KEY", "dummy"), ("OPENAI_BASE_URL", &place.model.url)]);
        let shown = json!({ "provider": "openai", "baseUrl": place.model.url });
        let mut account = shown.clone();
        account["temperature"] = json!(if is_saved { None } else { Some(0.5) });
        let saved =
            client.ask("account_save", json!({ "name": "openai", "account": account, "shown": shown, "key": key }));
        let settings = fs::read_to_string(place.folder.path().join("home/settings.json")).unwrap();
        assert_eq!((settings.contains("baseUrl"), saved["key"] != "environment"), (is_saved, is_saved), "{settings}");
    }
}
