use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use super::client::Client;
use crate::model::{command, say};
use crate::place::{BELAY, Place, Ran};

#[test]
fn a_wrong_line_gets_its_error_and_the_server_goes_on() {
    let place = Place::new(&[("a", "text")], []);
    let mut client = Client::start(&place);
    for (line, id, code) in [
        (&b"hello"[..], Value::Null, -32700),
        (b"\xff\xfe{}", Value::Null, -32700),
        (b"7", Value::Null, -32600),
        (b"[]", Value::Null, -32600),
        (br#"{"id": "a"}"#, json!("a"), -32600),
        (br#"{"id": "b", "method": "no_such"}"#, json!("b"), -32601),
        (br#"{"id": "c", "method": "zoom_set", "params": {"factor": 1}}"#, json!("c"), -32601),
        (br#"{"id": "d", "method": "fs_read_file", "params": ["a"]}"#, json!("d"), -32602),
        (br#"{"id": "e", "method": "fs_read_file", "params": {"path": 1}}"#, json!("e"), -32602),
        (br#"{"id": "f", "method": "chat_list", "params": {"workspace": "."}}"#, json!("f"), -32602),
        (b"\xef\xbb\xbf{\"id\": \"g\", \"method\": \"chat_list\"}\r", json!("g"), -32000),
    ] {
        client.write(line);
        let error = &client.answer_to(&id)["error"];
        assert_eq!((&error["code"], &error["message"]), (&json!(code), &error["data"]["message"]), "{error}");
    }
    assert_eq!(client.fails("fs_read_file", json!({ "path": "b" }))["code"], "file_not_found");
    assert_eq!(client.ask("fs_read_file", json!({ "path": "a" })), json!({ "content": "text" }));
}

#[test]
fn half_a_surrogate_pair_is_a_replacement_character() {
    let place = Place::new(&[("\u{fffd}", "text")], []);
    let mut client = Client::start(&place);
    let params = json!({ "workspace": place.path(""), "path": "HALF" });
    let line = json!({ "id": "a", "method": "fs_read_file", "params": params }).to_string();
    client.write(line.replace("HALF", r"\ud83d").as_bytes());
    assert_eq!(client.answer_to(&json!("a"))["result"], json!({ "content": "text" }));
}

#[test]
fn a_misspelt_argument_is_refused_and_not_dropped() {
    let place = Place::new(&[], [command("touch a b")]);
    let mut client = Client::start(&place);
    let chat = client.chat("Go.", "full");
    client.ends(&chat, "done");
    let failure = client.fails("changes_revert", json!({ "chatId": chat, "span": { "type": "chat" }, "file": "a" }));
    assert!(failure["message"].as_str().unwrap().contains("takes no `file`. Use: span, path"), "{failure}");
    assert!(place.read("a").is_some() && place.read("b").is_some());
}

#[test]
fn what_was_sent_before_the_input_ended_is_answered() {
    let place = Place::new(&[], []);
    let mut server = place.program(BELAY, &["serve"]).stdin(Stdio::piped()).spawn().unwrap();
    let params = json!({ "workspace": place.path(""), "command": "touch a" });
    let lines = [
        json!({ "id": 1, "method": "exec_command", "params": params }),
        json!([{ "id": 2, "method": "workspace_get" }, { "method": "provider_list" }]),
    ];
    write!(server.stdin.take().unwrap(), "{}\n\n{}", lines[0], lines[1]).unwrap();
    let messages = Ran::from(server.wait_with_output().unwrap()).exits(0).json();
    assert!(messages.contains(&json!([{ "jsonrpc": "2.0", "id": 2, "result": { "path": null } }])), "{messages:?}");
    assert_eq!(messages.iter().find(|message| message["id"] == 1).unwrap()["error"]["data"]["code"], "denied");
    assert_eq!(place.read("a"), None);
}

#[test]
fn sequence_numbers_go_on_rising_after_a_restart() {
    let place = Place::new(&[], [say("One."), say("Two.")]);
    let mut client = Client::start(&place);
    let chat = client.chat("Go.", "ask");
    let last = client.ends(&chat, "done")["seq"].as_u64().unwrap();
    drop(client);
    let mut client = Client::start(&place);
    client.ask("chat_send", json!({ "chatId": chat, "text": "Again." }));
    assert!((last + 1..1 << 53).contains(&client.next(&chat, "chat")["seq"].as_u64().unwrap()));
}

#[test]
fn events_carry_the_chat_as_it_is_now_and_typed_reasons_and_refusals() {
    let place = Place::new(&[], [command("rm -r old")]);
    let mut client = Client::start(&place);
    let chat = client.chat("Tidy up.", "ask");
    let asked = client.next(&chat, "approval");
    assert_eq!((&asked["chat"]["title"], &asked["chat"]["status"]), (&json!("Tidy up."), &json!("waiting")));
    let notes = json!([{ "type": "hazard", "hazard": { "type": "deletesFiles" } }]);
    let approval = &asked["event"]["approval"];
    assert_eq!(approval["why"], json!({ "type": "commandPart", "part": "rm -r old", "notes": notes }));
    assert_eq!(approval["reason"], "This needs approval. `rm -r old`: deletes files.");

    client.ask("approval_answer", json!({ "id": approval["id"], "answer": { "allow": false, "feedback": "Later." } }));
    let finished = client.ends(&chat, "done");
    assert_eq!((&finished["chat"]["status"], &finished["workspace"]["path"]), (&json!("idle"), &client.workspace));
    let refusals = client.stored(&chat, "toolResult", "/error/refusal");
    assert_eq!(refusals, json!([{ "type": "byUserWithWords", "words": "Later." }]));
}
