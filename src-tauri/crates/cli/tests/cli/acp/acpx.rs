//! The real `acpx`, which prints the messages of both directions. It asks for Node 22, and what we use runs on 20.

use std::process::Command;

use serde_json::{Value, json};

use super::client::{assert_has, calls};
use super::schema::{PACKAGES, check};
use crate::model::{Ending, call, read, replace, say};
use crate::place::{BELAY, Place, Ran, wait_for};

fn acpx(place: &Place, args: &[&str]) -> Command {
    let (program, agent) = (format!("{PACKAGES}/acpx/dist/cli.js"), format!("'{BELAY}' acp"));
    place.program("node", &[&[&program, "--agent", &agent, "--format", "json"], args].concat())
}

fn place_with_an_edit() -> Place {
    Place::new(&[("a.txt", "one\ntwo\n")], [read("a.txt"), replace("a.txt", "two", "2"), say("That is all.")])
}

/// Each side counts its own ids, so an answer belongs to the latest open request with its id.
fn checked(ran: &Ran) -> Vec<Value> {
    let messages = ran.json();
    let mut open: Vec<&Value> = Vec::new();
    for message in &messages {
        let mut answered = None;
        if message.get("method").is_none() {
            let at = open.iter().rposition(|request| request["id"] == message["id"]);
            answered = at.and_then(|at| open.remove(at)["method"].as_str());
        } else if message.get("id").is_some() {
            open.push(message);
        }
        check(message, answered).unwrap();
    }
    messages
}

fn stop_reasons(messages: &[Value]) -> Vec<&str> {
    messages.iter().filter_map(|message| message["result"]["stopReason"].as_str()).collect()
}

fn requests<'a>(messages: &'a [Value], method: &str) -> Vec<&'a Value> {
    messages.iter().filter(|message| message["method"] == method).map(|message| &message["params"]).collect()
}

#[test]
fn an_approved_edit_is_made_and_belay_undo_takes_it_back() {
    let place = place_with_an_edit();
    let ran = Ran::from(acpx(&place, &["--approve-all", "exec", "Edit it."]).output().unwrap()).exits(0);
    let messages = checked(&ran);
    assert_eq!(place.read("a.txt").unwrap(), "one\n2\n");
    assert_eq!(stop_reasons(&messages), ["end_turn"]);

    let path = place.path("a.txt").canonicalize().unwrap();
    let diff = json!({ "type": "diff", "path": path, "oldText": "one\ntwo\n", "newText": "one\n2\n" });
    let [asked] = requests(&messages, "session/request_permission")[..] else { panic!("{}", ran.out) };
    assert_eq!(asked["toolCall"]["content"][0], diff);
    assert_eq!(requests(&messages, "fs/read_text_file").len(), 1);
    let edit = &calls(&messages)[1];
    assert_eq!(edit["toolCallId"], asked["toolCall"]["toolCallId"]);
    assert_eq!((&edit["status"], &edit["content"]), (&json!("completed"), &json!([diff])));

    assert_has(place.belay(&["changes"]).exits(0).out, "a.txt");
    place.belay(&["undo"]).exits(0);
    assert_eq!(place.read("a.txt").unwrap(), "one\ntwo\n");
}

#[test]
fn its_own_error_for_a_missing_file_does_not_block_a_new_one() {
    let place = Place::new(&[], [call("write_file", json!({ "path": "new/a.txt", "content": "a\n" }))]);
    let ran = Ran::from(acpx(&place, &["--approve-all", "exec", "Write it."]).output().unwrap()).exits(0);
    assert!(checked(&ran).iter().any(|message| message.get("error").is_some()), "{}", ran.out);
    assert_eq!(place.read("new/a.txt").unwrap(), "a\n");
}

#[test]
fn a_denied_edit_is_not_made() {
    let place = place_with_an_edit();
    let ran = Ran::from(acpx(&place, &["--deny-all", "exec", "Edit it."]).output().unwrap()).exits(5);
    let messages = checked(&ran);
    assert_eq!(place.read("a.txt").unwrap(), "one\ntwo\n");
    assert_eq!(stop_reasons(&messages), ["end_turn"]);
    assert_eq!(calls(&messages)[1]["status"], "failed");
    assert_has(&place.model.said("tool")[1], "The user denied this");
}

#[test]
fn an_interrupt_cancels_the_turn() {
    let place = Place::new(&[], [say("Let me think").ending(Ending::Hang)]);
    let client = acpx(&place, &["exec", "Think."]).spawn().unwrap();
    wait_for(|| place.model.requests().len() == 1);
    assert!(Command::new("kill").args(["-INT", &client.id().to_string()]).status().unwrap().success());
    let ran = Ran::from(client.wait_with_output().unwrap());
    let messages = checked(&ran);
    assert_eq!(requests(&messages, "session/cancel").len(), 1, "{}", ran.out);
    assert_eq!(stop_reasons(&messages), ["cancelled"]);
    assert_has(place.belay(&["run", "--continue", "Go on."]).exits(0).out, "Done.");
}
