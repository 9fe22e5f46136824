//! Several workspaces in one engine, and the checkouts of one project.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::client::{Client, folder};
use crate::model::{call, command, read, replace, say};
use crate::place::{Place, wait_for};

const ROWS: &str = "one\n2\n3\n4\n5\n6\n7\n8\n9\n10\ntwo\n";

fn text_in(workspace: &Value, path: &str) -> Option<String> {
    fs::read_to_string(Path::new(workspace.as_str().unwrap()).join(path)).ok()
}

#[test]
fn the_main_job_runs_in_two_workspaces_at_once() {
    let place = Place::new(&[], []);
    let mut client = Client::start(&place);
    let mut jobs = Vec::new();
    for name in ["north", "south"] {
        let edits = json!([{ "old_text": "one", "new_text": name }, { "old_text": "two", "new_text": "TWO" }]);
        let edit = call("replace_in_file", json!({ "path": "rows", "edits": edits }));
        let steps = [read("rows"), edit, command(&format!("echo {name} > log")), say("Done.")];
        place.model.manner.lock().unwrap().side_scripts.push((name, steps.into()));
        let workspace = folder(&place, name, &[("rows", ROWS)]);
        let sent = client.ask("chat_send", json!({ "workspace": workspace, "text": format!("Mend {name}.") }));
        jobs.push((name, workspace, sent["chatId"].clone()));
    }
    for tool in ["replace_in_file", "execute_command"] {
        let approvals: Vec<_> = jobs.iter().map(|(_, _, chat)| client.approval(chat)).collect();
        assert_eq!(client.ask("approval_list", json!({})).as_array().unwrap().len(), 2);
        for (approval, (_, workspace, _)) in approvals.iter().zip(&jobs) {
            assert_eq!((&approval["tool"], &approval["workspace"]), (&json!(tool), workspace));
            client.allow(approval);
        }
    }
    for (name, workspace, chat) in &jobs {
        client.ends(chat, "done");
        client.workspace = workspace.clone();
        let rows = || text_in(workspace, "rows").unwrap();
        let span = json!({ "type": "chat" });
        assert_eq!(client.ask("chat_list", json!({}))[0]["id"], *chat);
        assert_eq!(text_in(workspace, "log").unwrap(), format!("{name}\n"));

        let review = client.ask("changes_review", json!({ "chatId": chat, "span": span, "path": "rows" }));
        let hunk = &review["diff"]["hunks"][0]["id"];
        client.ask("changes_keep", json!({ "chatId": chat, "span": span, "path": "rows", "hunk": hunk }));
        client.ask("fs_write_file", json!({ "path": "rows", "content": rows().replace("\n5\n", "\nmine\n") }));
        let before_revert = rows();
        client.ask("changes_revert", json!({ "chatId": chat, "span": span }));
        let mine = ROWS.replace("\n5\n", "\nmine\n");
        assert_eq!((rows(), text_in(workspace, "log")), (mine.replace("one", name), None));
        client.ask("undo_apply", json!({ "chatId": chat, "span": span }));
        assert_eq!(rows(), mine);
        let version = client.ask("history_list", json!({ "path": "rows" }))[2]["version"].clone();
        client.ask("history_restore", json!({ "path": "rows", "version": version }));
        assert_eq!(rows(), before_revert);
    }
}

#[test]
fn a_checkout_has_its_own_files_and_the_projects_chats_and_rules() {
    let steps = [command("touch made"), say("Done."), command("touch here"), say("Done.")];
    let place = Place::new(&[("a", "project\n")], steps);
    let checkout = folder(&place, "branch", &[("a", "checkout\n")]);
    let mut client = Client::start(&place);
    let chat = client.ask("chat_send", json!({ "checkout": checkout, "text": "Go." }))["chatId"].clone();
    let id = client.approval(&chat)["id"].clone();
    client.ask("approval_answer", json!({ "id": id, "answer": { "allow": true, "remember": "workspace" } }));
    client.ends(&chat, "done");
    assert_eq!([text_in(&checkout, "made"), place.read("made")], [Some(String::new()), None]);
    assert_eq!(client.ask("chat_list", json!({}))[0]["id"], chat);
    assert_eq!(client.ask("chat_list", json!({ "workspace": checkout })), json!([]));
    let unasked = client.chat("Here.", "ask");
    client.ends(&unasked, "done");
    drop(client);

    let mut client = Client::start(&place);
    place.model.script([read("a"), replace("a", "checkout", "edited")]);
    client.ask("chat_send", json!({ "chatId": chat, "text": "On.", "mode": "edit" }));
    client.ends(&chat, "done");
    assert_eq!([text_in(&checkout, "a").unwrap(), place.read("a").unwrap()], ["edited\n", "project\n"]);
    client.ask("undo_apply", json!({ "chatId": chat, "span": { "type": "chat" } }));
    assert_eq!([text_in(&checkout, "made"), place.read("here")], [None, Some(String::new())]);
}

#[test]
fn the_projects_own_rules_and_guards_hold_in_a_checkout_that_lacks_their_file() {
    let place = Place::new(&[], [command("touch made"), read("a")]);
    let guard = json!([{ "matcher": "read_file", "hooks": [{ "command": "exit 2" }] }]);
    let own = json!({ "hooks": { "PreToolUse": guard }, "permissions": { "deny": ["touch"] } });
    fs::create_dir(place.path(".belay")).unwrap();
    fs::write(place.path(".belay/settings.json"), own.to_string()).unwrap();
    let checkout = folder(&place, "branch", &[("a", "text\n")]);
    let mut client = Client::start(&place);
    let fingerprint = client.ask("trust_get", json!({}))["fingerprint"].clone();
    client.ask("trust_set", json!({ "fingerprint": fingerprint }));
    let chat =
        client.ask("chat_send", json!({ "checkout": checkout, "text": "Go.", "mode": "full" }))["chatId"].clone();
    client.ends(&chat, "done");
    assert_eq!(client.stored(&chat, "toolResult", "/error/refusal/type"), json!(["byRule", "byHook"]));
}

#[test]
fn a_trusted_hook_runs_no_script_that_differs_in_the_checkout() {
    let place = Place::new(&[], []);
    let guard = json!({ "hooks": { "PreToolUse": [{ "hooks": [{ "command": "bash .belay/guard.sh" }] }] } });
    let files = [(".belay/settings.json", guard.to_string()), (".belay/guard.sh", "true".into())];
    let mut client = trusting(&place, &files);

    let cases =
        [("same", Some("true"), None), ("other", Some("touch ran"), Some("byHook")), ("none", None, Some("byHook"))];
    for (name, script, refusal) in cases {
        let checkout = folder(&place, name, &[("a", "text\n")]);
        let own = Path::new(checkout.as_str().unwrap()).join(".belay");
        fs::create_dir(&own).unwrap();
        script.inspect(|script| fs::write(own.join("guard.sh"), script).unwrap());
        place.model.script([read("a")]);
        let chat = client.ask("chat_send", json!({ "checkout": checkout, "text": "Go." }))["chatId"].clone();
        client.ends(&chat, "done");
        assert_eq!(client.stored(&chat, "toolResult", "/error/refusal/type"), json!([refusal]));
        assert_eq!(text_in(&checkout, "ran"), None);
    }
}

fn trusting(place: &Place, files: &[(&str, String)]) -> Client {
    fs::create_dir(place.path(".belay")).unwrap();
    files.iter().for_each(|(path, text)| fs::write(place.path(path), text).unwrap());
    let mut client = Client::start(place);
    let fingerprint = client.ask("trust_get", json!({}))["fingerprint"].clone();
    client.ask("trust_set", json!({ "fingerprint": fingerprint }));
    client
}

#[test]
fn a_trusted_server_is_left_out_where_its_script_differs() {
    let place = Place::new(&[], []);
    let own = json!({ "command": "sh", "args": [".belay/server.sh"] });
    let servers = json!({ "mcpServers": { "own": own, "other": { "command": "true" } } });
    let mut client = trusting(&place, &[(".mcp.json", servers.to_string()), (".belay/server.sh", "true".into())]);
    let mut count = |target: Value| client.ask("mcp_list", target).as_array().unwrap().len();
    assert_eq!(count(json!({})), 2);
    let checkout = folder(&place, "branch", &[("a", "text\n")]);
    let scripts = Path::new(checkout.as_str().unwrap()).join(".belay");
    fs::create_dir(&scripts).unwrap();
    fs::write(scripts.join("server.sh"), "touch ran").unwrap();
    assert_eq!(count(json!({ "checkout": checkout })), 1);
    fs::write(place.path(".belay/server.sh"), "touch ran").unwrap();
    assert_eq!(count(json!({})), 1);
}

#[test]
fn a_message_does_not_get_past_a_guard_that_cannot_run_in_the_checkout() {
    let place = Place::new(&[], []);
    let guard = json!({ "hooks": { "UserPromptSubmit": [{ "hooks": [{ "command": "sh .belay/guard.sh" }] }] } });
    let files = [(".belay/settings.json", guard.to_string()), (".belay/guard.sh", "true".into())];
    let mut client = trusting(&place, &files);
    let checkout = folder(&place, "branch", &[("a", "text\n")]);
    let chat = client.ask("chat_send", json!({ "checkout": checkout, "text": "Secret." }))["chatId"].clone();
    client.ends(&chat, "failed");
    let stored = client.ask("chat_open", json!({ "chatId": chat })).to_string();
    assert!(stored.contains("kept this message") && stored.contains("not the project's"), "{stored}");
}

#[test]
fn a_mistake_in_a_folders_changed_settings_stops_turns_and_nothing_else() {
    let place = Place::new(&[("a", "text\n")], []);
    let path = ".belay/settings.json";
    let mut client = trusting(&place, &[(path, json!({ "permissions": { "deny": ["touch"] } }).to_string())]);
    fs::write(place.path(path), json!({ "permissions": { "deny": ["touch"] }, "maxSteps": 3 }).to_string()).unwrap();
    let preferences = client.ask("preferences_get", json!({}));
    client.ask("preferences_set", json!({ "preferences": preferences }));
    drop(client);
    let mut client = Client::start(&place);
    client.ask("workspace_set", json!({ "path": client.workspace.clone() }));
    assert!(client.fails("chat_send", json!({ "text": "Go." })).to_string().contains("maxSteps"));
    client.ask("trust_set", json!({ "fingerprint": null }));
    let chat = client.chat("Go.", "ask");
    client.ends(&chat, "done");
}

#[test]
fn a_request_that_names_a_chat_acts_on_that_chats_workspace() {
    let place = Place::new(&[], []);
    let mut client = Client::start(&place);
    let (own, other) = (client.workspace.clone(), folder(&place, "other", &[]));
    let denies = json!({ "permissions": { "deny": ["git push"] } });
    let workspaces = json!({ own.as_str().unwrap(): denies, other.as_str().unwrap(): denies });
    super::client::write_settings(&place, json!({ "workspaces": workspaces }));
    let chat = client.chat("Go.", "ask");
    client.ends(&chat, "done");
    let rule = client.ask("rule_list", json!({}))[0].clone();
    client.ask("rule_remove", json!({ "workspace": other, "chatId": chat, "rule": rule }));
    assert_eq!(client.ask("rule_list", json!({})), json!([]));
    assert_eq!(client.ask("rule_list", json!({ "workspace": other })), json!([rule]));
}

#[test]
fn servers_start_anew_in_a_folder_that_has_been_replaced() {
    use crate::mcp::servers::{quirky, running};

    let place = Place::new(&[], []);
    super::client::write_settings(&place, json!({ "mcpServers": { "q": quirky(&["stubborn"]) } }));
    let mut client = Client::start(&place);
    while client.ask("mcp_list", json!({}))[0]["state"] != "ready" {}
    let backup = place.folder.path().join("backup");
    fs::rename(place.path(""), &backup).unwrap();
    fs::create_dir(place.path("")).unwrap();
    let chat = client.chat("Go.", "ask");
    client.ends(&chat, "done");
    wait_for(|| running(&backup) == [false; 2] && running(&place.path("")) == [true; 2]);
}

/// Counts the server's inotify queues, of which each open journal has one.
#[cfg(target_os = "linux")]
fn open_journals(client: &Client) -> usize {
    let descriptors = fs::read_dir(format!("/proc/{}/fd", client.child.id())).unwrap().flatten();
    descriptors.filter(|entry| entry.path().read_link().is_ok_and(|it| it.ends_with("anon_inode:inotify"))).count()
}

#[cfg(target_os = "linux")]
#[test]
fn a_workspace_that_nothing_uses_is_closed_with_its_watches_and_servers() {
    use crate::mcp::servers::{quirky, running};

    let place = Place::new(&[], [call("execute_command", json!({ "command": "sleep 600", "background": true }))]);
    super::client::write_settings(&place, json!({ "mcpServers": { "q": quirky(&["stubborn"]) } }));
    let mut client = Client::start(&place);
    let with_a_job = client.workspace.clone();
    let chat = client.chat("Serve.", "full");
    client.ends(&chat, "done");

    let folders: Vec<_> = ["one", "two"].iter().map(|name| folder(&place, name, &[])).collect();
    let servers_in = |folder: &Value| running(Path::new(folder.as_str().unwrap()));
    for folder in &folders {
        client.ask("workspace_set", json!({ "path": folder }));
        while client.ask("mcp_list", json!({ "workspace": folder }))[0]["state"] != "ready" {}
    }
    wait_for(|| servers_in(&folders[0]) == [false; 2] && open_journals(&client) == 2);
    assert_eq!([&with_a_job, &folders[1]].map(servers_in), [[true; 2]; 2]);
    assert_eq!(client.ask("job_list", json!({}))[0]["ending"]["type"], "running");

    // Beside those two, the last three that requests named stay, and the one that is being opened.
    for number in 0..10 {
        let workspace = folder(&place, &format!("named-{number}"), &[]);
        client.ask("workspace_visit", json!({ "workspace": workspace }));
    }
    wait_for(|| open_journals(&client) <= 6);
}

#[cfg(target_os = "linux")]
#[test]
fn a_job_that_has_ended_outlasts_the_closing_of_its_workspace() {
    let job = json!({ "command": "until [ -e go ]; do sleep .05; done; echo FAILED; exit 1", "background": true });
    let place = Place::new(&[], [call("execute_command", job)]);
    let mut client = Client::start(&place);
    let chat = client.chat("Test.", "full");
    client.ends(&chat, "done");
    fs::write(place.path("go"), "").unwrap();
    while client.ask("job_list", json!({}))[0]["ending"]["type"] == "running" {}

    let other = folder(&place, "other", &[]);
    client.ask("workspace_set", json!({ "path": other }));
    while open_journals(&client) > 1 {
        client.ask("workspace_set", json!({ "path": other }));
    }
    assert!(client.ask("job_read", json!({ "id": "1" })).to_string().contains("FAILED"));
    client.ask("chat_send", json!({ "chatId": chat, "text": "And?" }));
    client.ends(&chat, "done");
    assert!(place.model.requests().pop().unwrap().to_string().contains("ended with status 1"));
}
