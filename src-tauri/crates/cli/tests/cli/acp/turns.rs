//! What a prompt can hold, and what the editor sees of its turn.

use std::fs;

use serde_json::{Value, json};

use super::client::{Editor, assert_has, prompt};
use crate::model::{Ending, call, command, fail, read, replace, say};
use crate::place::Place;
use crate::serve::client::write_settings;

const PIXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

fn open(place: &Place, mode: &str) -> (Editor, Value) {
    let mut editor = Editor::start(place);
    let session = editor.session(&place.path(""), mode);
    (editor, session)
}

#[test]
fn text_and_thoughts_come_piece_by_piece() {
    let place = Place::new(&[], [say("<think>Let me see.</think>It is all fine.")]);
    let (mut editor, session) = open(&place, "ask");
    editor.turn(&session, "Is it fine?");
    assert_eq!((editor.text("agent_thought_chunk"), editor.said()), ("Let me see.".into(), "It is all fine.".into()));
    assert_eq!(editor.updates("session_info_update")[0]["title"], "Is it fine?");
    assert_eq!(editor.updates("usage_update")[0]["used"], 110);

    place.model.script([say("Half of it ").ending(Ending::Hang)]);
    let prompt = editor.begin_prompt(&session, "More.");
    editor.wait_until(|editor| editor.said().contains("Half of it"));
    editor.cancel(&session);
    editor.stops(&prompt, "cancelled");
}

#[test]
fn calls_have_kinds_places_and_results() {
    let lines: String = (1..=20).map(|number| format!("line {number}.\n")).collect();
    let todos = json!([{ "content": "Look", "status": "completed" }, { "content": "Fix", "status": "in_progress" }]);
    let steps = [
        read("a.txt").and("read_file", json!({ "path": "old.txt" })),
        call("search_files", json!({ "pattern": "line 7" })),
        call("update_todos", json!({ "todos": todos })),
        replace("a.txt", "line 10.", "ten"),
        call("apply_patch", json!({ "patch": "*** Begin Patch\n*** Delete File: old.txt\n*** End Patch" })),
        command("printf '\\033[31mred\\033[0m'; exit 3"),
        call("no_such_tool", json!([1])),
        call("attempt_completion", json!({ "result": "All is mended." })),
    ];
    let place = Place::new(&[("a.txt", &lines), ("old.txt", "old\n")], steps);
    let (mut editor, session) = open(&place, "full");
    editor.turn(&session, "Go.");

    let calls = editor.calls();
    let rows: Vec<_> = calls.iter().map(|call| json!([call["kind"], call["title"], call["status"]])).collect();
    let expected = json!([
        ["read", "Read a.txt", "completed"],
        ["read", "Read old.txt", "completed"],
        ["search", "Search for line 7", "completed"],
        ["think", "Update the plan", "completed"],
        ["edit", "Edit a.txt", "completed"],
        ["delete", "Delete old.txt", "completed"],
        ["execute", "Run printf '\\033[31mred\\033[0m'; exit 3", "failed"],
        [null, "no_such_tool", "failed"],
        [null, "Finish", "completed"],
    ]);
    assert_eq!(json!(rows), expected);
    assert_eq!(calls[0]["locations"], json!([{ "path": place.path("a.txt") }]));
    assert_eq!(calls[4]["locations"], json!([{ "path": place.path("a.txt"), "line": 10 }]));
    assert_eq!(calls[4]["content"][0]["newText"], "line 7.\nline 8.\nline 9.\nten\nline 11.\nline 12.\nline 13.\n");
    assert_eq!(calls[6]["content"][0]["content"]["text"], "```\nred\n```");
    assert_eq!(calls[6]["content"][1]["content"]["text"], "Exit status 3.");
    let plan = &editor.updates("plan")[0]["entries"];
    assert_eq!(plan[1], json!({ "content": "Fix", "priority": "medium", "status": "in_progress" }));
    assert_eq!(editor.said(), "All is mended.");
}

#[test]
fn links_embedded_text_and_images_reach_the_model() {
    let place = Place::new(&[("my notes.txt", "linked words\n")], []);
    let (mut editor, session) = open(&place, "ask");
    let folder = format!("file://{}", place.path("").display());
    let blocks = json!([
        { "type": "text", "text": "Compare" },
        { "type": "resource_link", "name": "my notes.txt", "uri": format!("{folder}my%20notes.txt") },
        { "type": "resource", "resource": { "uri": format!("{folder}b.txt#L2:3"), "text": "selected words" } },
        { "type": "image", "mimeType": "image/png", "data": PIXEL },
    ]);
    editor.ask("session/prompt", json!({ "sessionId": session, "prompt": blocks }));
    let request = place.model.requests().pop().unwrap();
    for words in ["linked words", "b.txt#L2:3", "selected words", "data:image/png;base64,"] {
        assert_has(&request["messages"], words);
    }
    assert_eq!(editor.updates("session_info_update")[0]["title"], "Compare @\"my notes.txt\" b.txt#L2:3");
}

#[test]
fn commands_are_offered_and_expanded() {
    let place = Place::new(&[], []);
    let folder = place.folder.path().join("home/commands");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("greet.md"), "---\ndescription: Greets\nargument-hint: NAME\n---\nWave at $ARGUMENTS.")
        .unwrap();
    let (mut editor, session) = open(&place, "ask");
    editor.wait_until(|editor| !editor.updates("available_commands_update").is_empty());
    let offered = editor.updates("available_commands_update")[0]["availableCommands"].clone();
    let names: Vec<_> = offered.as_array().unwrap().iter().map(|command| &command["name"]).collect();
    assert_eq!(names, ["init", "compact", "review", "greet"]);
    assert_eq!(offered[3], json!({ "name": "greet", "description": "Greets", "input": { "hint": "NAME" } }));
    editor.turn(&session, "/greet Ada");
    assert_has(place.model.said("user").concat(), "Wave at Ada.");
}

#[test]
fn a_review_is_said_in_the_chat_and_compact_reports_itself() {
    let write = call("write_file", json!({ "path": "a.txt", "content": "a\n" }));
    let place = Place::new(&[], [write, say("Written."), say("It looks sound.")]);
    let (mut editor, session) = open(&place, "edit");
    editor.turn(&session, "Write it.");
    editor.turn(&session, "/review chat");
    assert_eq!(editor.said(), "Written.It looks sound.");
    editor.turn(&session, "/compact");
    assert_has(editor.said(), "> Belay:");
}

#[test]
fn a_failure_is_the_prompts_error_and_a_limit_its_stop_reason() {
    let place = Place::new(&[("a.txt", "a\n")], [fail(401, "Wrong key"), read("a.txt")]);
    write_settings(&place, json!({ "maxSteps": 1 }));
    let (mut editor, session) = open(&place, "ask");
    editor.fails("session/prompt", prompt(&session, "Go."), -32603, "Wrong key");
    let again = editor.begin_prompt(&session, "Go.");
    editor.stops(&again, "max_turn_requests");
    assert_has(editor.said(), "Paused at the step limit");
}

#[test]
fn a_cancel_right_behind_its_prompt_is_not_lost() {
    let place = Place::new(&[], [say("Slowly").ending(Ending::Hang)]);
    let (mut editor, session) = open(&place, "ask");
    let first = editor.begin_prompt(&session, "Go.");
    editor.cancel(&session);
    editor.stops(&first, "cancelled");
}

#[test]
fn a_session_runs_one_turn_and_others_go_on_beside_it() {
    let place = Place::new(&[], [say("Slowly ").ending(Ending::Hang)]);
    let (mut editor, session) = open(&place, "ask");
    let slow = editor.begin_prompt(&session, "Go.");
    editor.wait_until(|editor| editor.said().contains("Slowly"));
    editor.fails("session/prompt", prompt(&session, "And this."), -32603, "in the middle of a turn");
    let other = editor.session(&place.path(""), "ask");
    editor.turn(&other, "Go.");
    let last_words = editor.seen.iter().rfind(|it| it["params"]["update"]["content"]["text"] == "Done.").unwrap();
    assert_eq!(last_words["params"]["sessionId"], other);
    editor.send(json!({ "method": "$/cancel_request", "params": { "requestId": slow } }));
    editor.stops(&slow, "cancelled");
}

#[test]
fn a_prompt_stays_open_for_a_job_that_the_model_waits_for() {
    let job = json!({ "command": "until [ -e go ]; do sleep 0.1; done", "background": true });
    let place = Place::new(&[], [call("execute_command", job), say("I wait."), say("It has ended.")]);
    let (mut editor, session) = open(&place, "full");
    let prompt = editor.begin_prompt(&session, "Go.");
    editor.wait_until(|editor| editor.said().contains("> Belay:"));
    fs::write(place.path("go"), "").unwrap();
    editor.stops(&prompt, "end_turn");
    assert_has(editor.said(), "It has ended.");
}

#[test]
fn a_prompt_right_behind_a_cancel_waits_for_that_turn() {
    let place = Place::new(&[], [say("Slowly ").ending(Ending::Hang)]);
    let (mut editor, session) = open(&place, "ask");
    let first = editor.begin_prompt(&session, "Go.");
    editor.wait_until(|editor| editor.said().contains("Slowly"));
    editor.cancel(&session);
    let second = editor.begin_prompt(&session, "No, this.");
    editor.cancel(&session);
    let third = editor.begin_prompt(&session, "Rather this.");
    editor.stops(&third, "end_turn");
    let answered: Vec<_> = editor.seen.iter().filter(|it| it["result"]["stopReason"].is_string()).collect();
    assert_eq!(answered.iter().map(|answer| &answer["id"]).collect::<Vec<_>>(), [&first, &second, &third]);
    editor.stops(&first, "cancelled");
    editor.stops(&second, "cancelled");
    assert_has(place.model.said("user").last().unwrap(), "Rather this.");
}

#[test]
fn an_at_sign_in_embedded_text_is_no_mention() {
    let place = Place::new(&[("a.txt", "asked for\n"), ("b.txt", "not wanted\n")], []);
    let (mut editor, session) = open(&place, "ask");
    let embedded = json!({ "type": "resource", "resource": { "uri": "file:///c.py", "text": "# see @b.txt" } });
    let blocks = json!([embedded, { "type": "text", "text": "and @a.txt" }]);
    editor.ask("session/prompt", json!({ "sessionId": session, "prompt": blocks }));
    let sent = place.model.requests().pop().unwrap()["messages"].to_string();
    assert_eq!(["# see @b.txt", "asked for", "not wanted"].map(|words| sent.contains(words)), [true, true, false]);
}

#[test]
fn a_model_that_keeps_hitting_its_output_limit_stops_with_max_tokens() {
    let place = Place::new(&[], (0..8).map(|number| say(&format!("Part {number}")).ending(Ending::Length)));
    let (mut editor, session) = open(&place, "ask");
    let prompt = editor.begin_prompt(&session, "Go.");
    editor.stops(&prompt, "max_tokens");
    assert_has(editor.said(), "Raise `maxOutputTokens`");
}

#[test]
fn the_model_hears_that_a_request_was_taken_back() {
    for begun in ["", "Deleting "] {
        let place = Place::new(&[], [say(begun).ending(Ending::Hang)]);
        let (mut editor, session) = open(&place, "ask");
        let prompt = editor.begin_prompt(&session, "Delete the tests.");
        editor.wait_until(|editor| editor.said() == begun && !editor.updates("session_info_update").is_empty());
        while place.model.requests().is_empty() {
            std::thread::yield_now();
        }
        editor.cancel(&session);
        editor.stops(&prompt, "cancelled");
        editor.turn(&session, "What time is it?");
        let heard = place.model.said("user").concat();
        let places = ["Delete the tests.", "The user stopped you here", "What time"].map(|words| heard.find(words));
        assert!(places[0].is_some() && places.is_sorted(), "{heard}");
    }
}
