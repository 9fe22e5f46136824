//! Messages that wait for a turn to end.

use serde_json::{Value, json};

use super::client::{Client, write_settings};
use crate::model::{Ending, command, say};
use crate::place::{BELAY, Place, Ran, wait_for};

fn enqueue(client: &mut Client, chat: &Value, text: &str, steers: bool) {
    client.ask("chat_enqueue", json!({ "chatId": chat, "text": text, "steers": steers }));
}

fn waiting(client: &mut Client, chat: &Value) -> Value {
    let queue = client.stored(chat, "queue", "/messages");
    queue[0].as_array().into_iter().flatten().map(|message| json!([message["text"], message["parked"]])).collect()
}

#[test]
fn what_stop_left_waiting_goes_only_when_the_user_sends_it() {
    let place = Place::new(&[], [command("touch a")]);
    let mut client = Client::start(&place);
    let chat = client.chat("Go.", "ask");
    client.approval(&chat);
    enqueue(&mut client, &chat, "Delete the old tables.", false);
    enqueue(&mut client, &chat, "Faster.", true);
    client.ask("chat_stop", json!({ "chatId": chat }));
    client.ends(&chat, "stopped");

    client.ask("chat_send", json!({ "chatId": chat, "text": "Something else." }));
    client.ends(&chat, "done");
    place.belay(&["run", "--continue", "From a terminal."]).exits(0);
    assert_eq!(waiting(&mut client, &chat), json!([["Delete the old tables.", true], ["Faster.", true]]));
    let heard = json!(place.model.requests()).to_string();
    assert!(!heard.contains("old tables") && !heard.contains("Faster."));

    client.ask("chat_send_queued", json!({ "chatId": chat }));
    client.ends(&chat, "done");
    assert!(place.model.said("user").ends_with(&["Delete the old tables.".into(), "Faster.".into()]));
}

#[test]
fn a_queued_message_does_not_send_what_a_stop_or_a_kill_left_waiting() {
    for is_killed in [false, true] {
        let place = Place::new(&[], [command("touch a")]);
        let mut client = Client::start(&place);
        let chat = client.chat("Go.", "ask");
        client.approval(&chat);
        enqueue(&mut client, &chat, "Delete the old tables.", false);
        if is_killed {
            client.child.kill().unwrap();
            client.child.wait().unwrap();
            client = Client::start(&place);
        } else {
            client.ask("chat_stop", json!({ "chatId": chat }));
            client.ends(&chat, "stopped");
        }
        enqueue(&mut client, &chat, "Something else.", false);
        while client.next(&chat, "finished")["event"]["reason"] != "done" {}
        assert_eq!(client.stored(&chat, "user", "/text"), json!(["Go.", "Something else."]));
        assert_eq!(waiting(&mut client, &chat), json!([["Delete the old tables.", true]]));
    }
}

#[test]
fn messages_stay_parked_when_their_sending_is_refused() {
    let place = Place::new(&[], [command("touch a")]);
    let mut client = Client::start(&place);
    let chat = client.chat("Go.", "ask");
    client.approval(&chat);
    enqueue(&mut client, &chat, "Later.", false);
    client.ask("chat_stop", json!({ "chatId": chat }));
    client.ends(&chat, "stopped");
    write_settings(&place, "{");
    client.fails("chat_send_queued", json!({ "chatId": chat }));
    assert_eq!(waiting(&mut client, &chat), json!([["Later.", true]]));
}

#[test]
fn a_message_whose_check_a_kill_cut_short_is_checked_before_the_next() {
    let place = Place::new(&[], []);
    let guard = "grep -q Secret || exit 0; [ -e seen ] && exit 2; touch seen; sleep 60";
    write_settings(&place, json!({ "hooks": { "UserPromptSubmit": [{ "hooks": [{ "command": guard }] }] } }));
    let mut client = Client::start(&place);
    let chat = client.chat("Secret.", "ask");
    wait_for(|| place.read("seen").is_some());
    client.child.kill().unwrap();
    client.child.wait().unwrap();
    client = Client::start(&place);
    client.ask("chat_open", json!({ "chatId": chat }));
    for _ in 0..2 {
        client.ask("chat_send", json!({ "chatId": chat, "text": "Go on." }));
        while client.next(&chat, "finished")["event"]["reason"] == "interrupted" {}
    }
    let errors = client.stored(&chat, "error", "/message").to_string();
    assert_eq!(errors.matches("an earlier message").count(), 2, "{errors}");
}

#[test]
fn a_run_from_the_command_line_leaves_a_queued_message_waiting() {
    let place = Place::new(&[], [command("touch started; until [ -e go ]; do sleep .05; done")]);
    let run = place.program(BELAY, &["run", "--mode", "full", "Go."]).spawn().unwrap();
    wait_for(|| place.read("started").is_some());
    let mut client = Client::start(&place);
    let chat = client.ask("chat_list", json!({}))[0]["id"].clone();
    enqueue(&mut client, &chat, "And then this.", false);
    std::fs::write(place.path("go"), "").unwrap();
    Ran::from(run.wait_with_output().unwrap()).exits(0);
    assert_eq!(client.stored(&chat, "user", "/text"), json!(["Go."]));
    assert_eq!(waiting(&mut client, &chat)[0][0], "And then this.");
}

#[test]
fn a_message_is_stored_or_refused_and_never_both() {
    let place = Place::new(&[], [command("touch a")]);
    let mut client = Client::start(&place);
    let chat = client.chat("Go.", "ask");
    let approval = client.approval(&chat);
    write_settings(&place, "{ typo");
    enqueue(&mut client, &chat, "Stored.", false);
    client.allow(&approval);
    client.ends(&chat, "done");
    assert_eq!(client.next(&chat, "notice")["event"]["notice"]["type"], "queueWaits");

    // The chat may still be held for that notice, and then the message rightly waits.
    while client.ask("chat_list", json!({}))[0]["status"] != "idle" {}
    let failure = client.fails("chat_enqueue", json!({ "chatId": chat, "text": "Refused.", "steers": false }));
    assert_eq!(failure["code"], "invalid_settings");
    assert_eq!(waiting(&mut client, &chat), json!([["Stored.", true]]));
}

#[test]
fn a_locked_database_holds_up_only_those_who_write_to_it() {
    let place = Place::new(&[("a", "text")], [command("touch b"), say("Half").ending(Ending::Hang)]);
    let mut client = Client::with(&place, &[("TOKIO_WORKER_THREADS", "1")]);
    let asking = client.chat("One.", "ask");
    let approval = client.approval(&asking);
    let streaming = client.chat("Two.", "ask");
    client.next(&streaming, "text");

    let other_process = rusqlite::Connection::open(place.folder.path().join("home/chats.db")).unwrap();
    other_process.execute_batch("BEGIN IMMEDIATE").unwrap();
    let steer = client.begin("chat_enqueue", json!({ "chatId": streaming, "text": "Left.", "steers": true }));
    client.allow(&approval);
    assert_eq!(client.next(&asking, "approvalClosed")["chat"]["status"], "running");
    assert_eq!(client.stored(&streaming, "text", "/text"), json!(["Half"]));
    assert_eq!(client.ask("chat_list", json!({})).as_array().unwrap().len(), 2);
    assert_eq!(client.ask("fs_read_file", json!({ "path": "a" }))["content"], "text");

    // Had any of that waited for the lock, the writes would have given up by now.
    other_process.execute_batch("COMMIT").unwrap();
    assert_eq!(client.answer_to(&steer).get("result"), Some(&Value::Null));
    client.ends(&asking, "done");
    assert!(place.read("b").is_some());
}

const DOT: &str = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

#[test]
fn going_on_sends_no_parked_message_and_sending_one_sends_no_other() {
    let place = Place::new(&[], [command("touch a")]);
    let mut client = Client::start(&place);
    let chat = client.chat("Go.", "ask");
    client.approval(&chat);
    for (text, steers) in [("First.", true), ("Second.", false), ("Third.", true)] {
        enqueue(&mut client, &chat, text, steers);
    }
    client.ask("chat_stop", json!({ "chatId": chat }));
    client.ends(&chat, "stopped");
    client.ask("chat_resume", json!({ "chatId": chat }));
    client.ends(&chat, "done");
    assert!(place.model.said("user").last().unwrap().starts_with("[Belay] "));

    let second = client.stored(&chat, "queue", "/messages/1/id")[0].clone();
    client.ask("chat_send_queued", json!({ "chatId": chat, "id": second }));
    client.ends(&chat, "done");
    assert_eq!(client.stored(&chat, "user", "/text"), json!(["Go.", "", "Second."]));
    assert_eq!(waiting(&mut client, &chat), json!([["First.", true], ["Third.", true]]));
    let heard = json!(place.model.requests()).to_string();
    assert!(!heard.contains("First.") && !heard.contains("Third."));
}

#[test]
fn images_wait_with_their_message() {
    let place = Place::new(&[], [command("touch a")]);
    let mut client = Client::start(&place);
    let chat = client.chat("Go.", "ask");
    let approval = client.approval(&chat);
    for steers in [true, false] {
        client.ask("chat_enqueue", json!({ "chatId": chat, "text": "See.", "steers": steers, "images": [DOT] }));
    }
    assert_eq!(client.stored(&chat, "queue", "/messages/1/images"), json!([[DOT]]));
    client.allow(&approval);
    client.ends(&chat, "done");
    client.ends(&chat, "done");
    assert_eq!(place.model.requests().pop().unwrap().to_string().matches(DOT).count(), 2);
    assert_eq!(client.stored(&chat, "steered", "/images"), json!([[DOT]]));
}
