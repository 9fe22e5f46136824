//! What was on screen before a kill, or before a record was damaged, is there after it.

use std::fs;
use std::process::Command;

use rusqlite::Connection;
use serde_json::{Value, json};

use super::client::Client;
use crate::model::{Ending, Step, call, command, say};
use crate::place::{Place, wait_for};

fn database(place: &Place) -> Connection {
    Connection::open(place.folder.path().join("home/chats.db")).unwrap()
}

fn kill_once_saved(place: &Place, client: Client, words: &[&str]) -> Client {
    let count = "SELECT count(*) FROM underway WHERE instr(body, ?)";
    let is_saved = |word: &&str| database(place).query_row(count, [word], |row| row.get::<_, u32>(0)).unwrap() > 0;
    wait_for(|| words.iter().all(is_saved));
    client.kill();
    Client::start(place)
}

/// A server that has begun to bring back 4,000 deleted files.
fn in_a_long_undo() -> (Place, Client, Value) {
    let place = Place::new(&[], [command("rm -r many"), say("Gone."), say("Noted.")]);
    fs::create_dir(place.path("many")).unwrap();
    (0..4_000).for_each(|file| fs::write(place.path(&format!("many/{file}")), file.to_string()).unwrap());
    let mut client = Client::start(&place);
    let chat = client.chat("Delete.", "full");
    client.ends(&chat, "done");
    client.begin("undo_apply", json!({ "chatId": chat, "span": { "type": "chat" } }));
    wait_for(|| place.path("many").exists());
    (place, client, chat)
}

#[test]
fn quitting_stops_an_undo_and_leaves_nothing_for_the_next_start() {
    let (place, mut client, chat) = in_a_long_undo();
    Command::new("kill").arg(client.child.id().to_string()).status().unwrap();
    client.child.wait().unwrap();
    assert!(!place.path("many").exists());
    assert_eq!(Client::start(&place).stored(&chat, "notice", "/notice/type"), json!([]));
    assert_eq!(place.belay(&["undo"]).exits(0).out.lines().count(), 4_000);
}

#[test]
fn the_user_and_the_model_hear_once_that_a_kill_cut_an_undo_short() {
    let (place, client, chat) = in_a_long_undo();
    client.kill();
    let mut client = Client::start(&place);
    for _ in 0..2 {
        assert_eq!(client.stored(&chat, "notice", "/notice/type"), json!(["writesCutShort"]));
    }
    assert_eq!(client.ask("changes_list", json!({ "chatId": chat, "span": { "type": "chat" } }))["files"], json!([]));
    assert_eq!(fs::read_dir(place.path("many")).unwrap().count(), 4_000);
    place.belay(&["run", "--continue", "Go on."]).exits(0);
    assert_eq!(place.model.requests().last().unwrap().to_string().matches("that was cut short").count(), 1);
}

#[test]
fn they_hear_the_same_if_the_folder_was_moved_during_the_undo() {
    let (place, mut client, chat) = in_a_long_undo();
    let here = place.path("").canonicalize().unwrap();
    let away = here.with_file_name("away");
    fs::rename(&here, &away).unwrap();
    wait_for(|| client.stored(&chat, "notice", "/notice/type") == json!(["writesCutShort"]));
    fs::rename(&away, &here).unwrap();
    client.kill();
    place.belay(&["run", "--continue", "Go on."]).exits(0);
    assert_eq!(fs::read_dir(place.path("many")).unwrap().count(), 4_000);
    assert_eq!(place.model.requests().last().unwrap().to_string().matches("that was cut short").count(), 1);
}

#[test]
fn a_reply_stays_as_far_as_it_had_come() {
    let place = Place::new(&[], [say("Half of it").ending(Ending::Hang)]);
    let mut client = Client::start(&place);
    let chat = client.chat("Go.", "ask");
    let mut client = kill_once_saved(&place, client, &["Half of it"]);
    for _ in 0..2 {
        assert_eq!(client.stored(&chat, "text", "/text"), json!(["Half of it"]));
    }
    assert_eq!(client.stored(&chat, "finished", "/reason"), json!(["interrupted"]));
    client.ask("chat_resume", json!({ "chatId": chat }));
    while client.next(&chat, "finished")["event"]["reason"] != "done" {}
    assert_eq!(place.model.said("assistant"), ["Half of it"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_commands_output_stays_and_nothing_is_left_in_the_folder() {
    let place = Place::new(&[("a", "")], [command("echo $((6 * 7)) so far; sleep 600")]);
    let mut client = Client::start(&place);
    let chat = client.chat("Go.", "auto");
    client.next(&chat, "toolOutput");
    assert!(place.path(".belay").exists());
    let mut client = kill_once_saved(&place, client, &["42 so far"]);
    wait_for(|| !place.path(".belay").exists());
    assert_eq!(client.stored(&chat, "toolResult", "/display/output"), json!(["42 so far\n"]));
}

#[test]
fn a_sub_task_keeps_its_transcript_tokens_and_cost() {
    let looked = Step { cost: Some(0.25), ..call("list_files", json!({})) };
    let steps = [call("new_task", json!({ "prompt": "Survey." })), looked, say("One file,").ending(Ending::Hang)];
    let place = Place::new(&[], steps);
    let mut client = Client::start(&place);
    let chat = client.chat("Go.", "ask");
    let task = client.next(&chat, "task")["event"]["chatId"].clone();
    let mut client = kill_once_saved(&place, client, &["One file,", task.as_str().unwrap()]);
    let shown = client.stored(&chat, "toolResult", "/display")[0].clone();
    assert_eq!([&shown["chatId"], &shown["costUsd"], &shown["inputTokens"]], [&task, &json!(0.25), &json!(100)]);
    assert_eq!(client.stored(&task, "text", "/text"), json!(["One file,"]));
    assert_eq!(client.ask("chat_stats", json!({ "chatId": chat }))["inputTokens"], 200);
}

#[test]
fn the_next_start_clears_a_tour_that_was_killed_and_none_that_lives() {
    let place = Place::new(&[], []);
    let mut client = Client::with(&place, &[("TMPDIR", place.folder.path().to_str().unwrap())]);
    client.ask("tour_start", json!({}));
    client.workspace = client.ask("workspace_get", json!({ "workspace": null }))["path"].clone();
    let root = std::path::PathBuf::from(client.workspace.as_str().unwrap());
    let chat = client.chat("Go.", "edit");
    client.approval(&chat);
    client.ask("draft_set", json!({ "owner": chat, "field": "message", "text": "Hm." }));
    client.ask("directory_add", json!({ "path": place.path("") }));
    place.belay(&["budget"]).exits(0);
    assert!(root.exists());

    client.kill();
    place.belay(&["budget"]).exits(0);
    assert!(!root.parent().unwrap().exists());
    let home = place.folder.path().join("home");
    for folder in ["journal", "tours"] {
        assert_eq!(home.join(folder).read_dir().unwrap().count(), 0, "{folder}");
    }
    let rows = "SELECT (SELECT count(*) FROM chats) + (SELECT count(*) FROM drafts)";
    assert_eq!(database(&place).query_row(rows, [], |row| row.get::<_, u32>(0)).unwrap(), 0);
    assert!(!std::fs::read_to_string(home.join("settings.json")).unwrap().contains("belay-tour"));
}

#[test]
fn a_damaged_record_costs_only_itself() {
    for (kind, damage) in [("user", "'{\"type\":\"us'"), ("reply", "CAST(x'ff00' AS TEXT)"), ("result", "'{}'")] {
        let write = |path| call("write_file", json!({ "path": path, "content": "x" }));
        let place = Place::new(&[], [write("a"), say("One."), write("b"), say("Two.")]);
        place.belay(&["run", "--mode", "edit", "First."]).exits(0);
        place.belay(&["run", "--mode", "edit", "--continue", "Second."]).exits(0);
        let first = format!("SELECT min(id) FROM entries WHERE body ->> 'type' = '{kind}'");
        database(&place).execute(&format!("UPDATE entries SET body = {damage} WHERE id = ({first})"), []).unwrap();

        let mut client = Client::start(&place);
        let chat = client.ask("chat_list", json!({}))[0]["id"].clone();
        assert_eq!(client.stored(&chat, "notice", "/notice/type"), json!(["recordDamaged"]), "{kind}");
        assert_eq!(client.stored(&chat, "text", "/text"), json!(["One.", "Two."]));
        place.belay(&["undo", "--turn", "2"]).exits(0);
        assert!(place.read("a").is_some() && place.read("b").is_none());
        place.belay(&["run", "--continue", "Third."]).exits(0);
    }
}
