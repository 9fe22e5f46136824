//! Approvals and questions as requests for permission.

use serde_json::{Value, json};

use super::client::{Editor, assert_has};
use crate::model::{Step, call, command, say};
use crate::place::Place;

fn write(path: &str) -> Step {
    call("write_file", json!({ "path": path, "content": "new\n" }))
}

fn asked(place: &Place) -> (Editor, Value, Value, Value) {
    let mut editor = Editor::start(place);
    let session = editor.session(&place.path(""), "ask");
    let prompt = editor.begin_prompt(&session, "Go.");
    let permission = editor.permission();
    (editor, session, prompt, permission)
}

#[test]
fn always_holds_for_that_chat_alone() {
    let touch = || command("touch made");
    let place = Place::new(&[], [touch(), say("Once."), touch(), say("Twice."), touch()]);
    let (mut editor, session, prompt, permission) = asked(&place);
    let kinds: Vec<_> = permission["params"]["options"].as_array().unwrap().iter().map(|it| &it["kind"]).collect();
    assert_eq!(kinds, ["allow_once", "allow_always", "reject_once"]);
    assert_eq!(permission["params"]["toolCall"]["title"], "Run touch made");
    assert_has(&permission["params"]["toolCall"]["content"], " access.");
    editor.choose(&permission, "allow-in-chat");
    editor.stops(&prompt, "end_turn");
    editor.turn(&session, "Again.");
    assert_eq!(editor.calls()[1]["status"], "completed");

    let other = editor.session(&place.path(""), "ask");
    editor.begin_prompt(&other, "Go.");
    assert_eq!(editor.permission()["params"]["sessionId"], other);
    assert!(!place.folder.path().join("home/settings.json").exists());
}

#[test]
fn whatever_is_no_decision_denies() {
    let answers = [
        json!({ "error": { "code": -32603, "message": "The panel is closed" } }),
        json!({ "result": { "outcome": { "outcome": "selected", "optionId": "yes" } } }),
        json!({ "result": true }),
    ];
    for mut answer in answers {
        let place = Place::new(&[], [write("a.txt")]);
        let (mut editor, _, prompt, permission) = asked(&place);
        answer["id"] = permission["id"].clone();
        editor.send(answer);
        editor.stops(&prompt, "end_turn");
        assert_eq!(place.read("a.txt"), None);
        assert_has(editor.said(), "counts as denied");
    }
}

#[test]
fn a_cancel_withdraws_the_request_and_a_late_yes_does_nothing() {
    let place = Place::new(&[], [write("a.txt")]);
    let (mut editor, session, prompt, permission) = asked(&place);
    editor.cancel(&session);
    editor.stops(&prompt, "cancelled");
    let withdrawal = json!({ "requestId": permission["id"] });
    editor.wait_until(|editor| editor.seen.iter().any(|message| message["params"] == withdrawal));
    editor.choose(&permission, "allow");
    editor.turn(&session, "Never mind.");
    assert_eq!(place.read("a.txt"), None);
    assert_eq!(editor.calls()[0]["status"], "failed");
}

#[test]
fn the_outcome_cancelled_stops_the_turn() {
    let place = Place::new(&[], [write("a.txt")]);
    let (mut editor, _, prompt, permission) = asked(&place);
    editor.send(json!({ "id": permission["id"], "result": { "outcome": { "outcome": "cancelled" } } }));
    editor.stops(&prompt, "cancelled");
    assert_eq!((place.read("a.txt"), place.model.requests().len()), (None, 1));
}

#[test]
fn a_question_offers_its_options() {
    for (option, heard) in [("answer-1", "answered: Blue"), ("later", "my next message"), ("deny", "no answer")] {
        let question = call("ask_followup_question", json!({ "question": "Which?", "options": ["Red", "Blue"] }));
        let place = Place::new(&[], [question]);
        let (mut editor, _, prompt, permission) = asked(&place);
        assert_eq!(permission["params"]["options"][2]["name"], "Blue");
        editor.choose(&permission, option);
        editor.stops(&prompt, "end_turn");
        assert_has(&place.model.said("tool")[0], heard);
        assert_eq!(editor.calls().len(), 1);
    }
}

#[test]
fn a_sub_tasks_edit_asks_and_shows_its_diff() {
    let place = Place::new(&[], [call("new_task", json!({ "prompt": "Write it" })), write("a.txt"), say("Written.")]);
    let (mut editor, session, prompt, permission) = asked(&place);
    assert_eq!(permission["params"]["sessionId"], session);
    assert_has(&permission, "A sub-task asks: Write it");
    editor.choose(&permission, "allow");
    editor.stops(&prompt, "end_turn");
    let [task, edit] = &editor.calls()[..] else { panic!("{:#?}", editor.calls()) };
    assert_has(&task["content"], "Written.");
    assert_eq!(edit["content"], json!([{ "type": "diff", "path": place.path("a.txt"), "newText": "new\n" }]));
}

#[test]
fn reads_that_ask_side_by_side_each_get_their_own_answer() {
    let reads = call("read_file", json!({ "path": ".env" })).and("read_file", json!({ "path": ".env.local" }));
    let place = Place::new(&[(".env", "FIRST=1\n"), (".env.local", "SECOND=2\n")], [reads]);
    let (mut editor, _, prompt, first) = asked(&place);
    for permission in [first, editor.permission()] {
        let is_local = permission["params"]["toolCall"]["title"].as_str().unwrap().ends_with(".env.local");
        editor.choose(&permission, if is_local { "allow" } else { "deny" });
    }
    editor.stops(&prompt, "end_turn");
    let results = place.model.said("tool");
    assert_has(&results[0], "denied");
    assert_has(&results[1], "SECOND=2");
    for call in editor.calls() {
        let is_local = call["title"].as_str().unwrap().ends_with(".env.local");
        assert_eq!(call["status"], if is_local { "completed" } else { "failed" }, "{call}");
    }
}

#[test]
fn sub_tasks_that_ask_side_by_side_show_each_edit_once() {
    for second in ["b.txt", "a.txt"] {
        let tasks = call("new_task", json!({ "prompt": "One" })).and("new_task", json!({ "prompt": "Two" }));
        let place = Place::new(&[], [tasks, write("a.txt"), write(second)]);
        let (mut editor, _, prompt, allowed) = asked(&place);
        let denied = editor.permission();
        editor.choose(&allowed, "allow");
        editor.choose(&denied, "deny");
        editor.stops(&prompt, "end_turn");
        let calls = editor.calls();
        let made = calls.iter().filter(|call| call["kind"] == "edit" && call["status"] == "completed");
        assert_eq!(made.count(), 1, "{calls:#?}");
        if second == "b.txt" {
            assert_eq!(calls.len(), 4, "{calls:#?}");
        } else {
            assert!(calls.iter().any(|call| call["kind"] == "other"), "{calls:#?}");
        }
    }
}
