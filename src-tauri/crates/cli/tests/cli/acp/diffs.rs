//! The diff that is approved is true, or says what it leaves out.

use serde_json::{Value, json};

use super::client::{Editor, assert_has};
use crate::model::{Step, call, read, replace};
use crate::place::Place;

/// The call in the request for permission.
fn shown(before: &str, edit: Step) -> Value {
    let place = Place::new(&[("a.txt", before)], [read("a.txt"), edit]);
    let mut editor = Editor::start(&place);
    let session = editor.session(&place.path(""), "ask");
    editor.begin_prompt(&session, "Go.");
    editor.permission()["params"]["toolCall"].clone()
}

fn write(path: &str, text: &str) -> Step {
    call("write_file", json!({ "path": path, "content": text }))
}

fn sides(call: &Value) -> [&str; 2] {
    let diff = call["content"].as_array().unwrap().iter().find(|part| part["type"] == "diff").unwrap();
    ["oldText", "newText"].map(|side| diff[side].as_str().unwrap_or_default())
}

#[test]
fn a_long_line_is_shown_around_its_change() {
    for (lead, rest) in [(0, 9_000), (3_300, 0), (3_330, 10), (9_000, 0), (9_000, 9_000)] {
        let before = format!("{} old {}\n", "é ".repeat(lead), "ü ".repeat(rest));
        let added = format!("new{}", "!".repeat(200));
        let call = shown(&before, replace("a.txt", "old", &added));
        let [old, new] = sides(&call);
        assert_has(old, " old ");
        assert_has(new, &added);
        assert_eq!(call["title"], "Edit a.txt (shown in part)");
        assert_has(&call["content"][0], "too long to show");
    }
}

#[test]
fn a_missing_last_line_end_stays_missing() {
    let cases = [
        ("one\ntwo", replace("a.txt", "two", "2"), ["one\ntwo", "one\n2"]),
        ("one\ntwo", replace("a.txt", "one", "1"), ["one\ntwo", "1\ntwo"]),
        ("one\n", write("b.txt", "new"), ["", "new"]),
    ];
    for (before, edit, expected) in cases {
        assert_eq!(sides(&shown(before, edit)), expected);
    }
}

#[test]
fn differing_line_ends_are_shown_and_named() {
    let call = shown("one\r\ntwo\nthree\n", replace("a.txt", "one\ntwo", "1\n2"));
    assert_eq!(sides(&call)[0], "one\r\ntwo\nthree\n");
    assert_has(&call["content"], "differ in their line ends");
}

#[test]
fn a_diff_of_too_many_lines_says_so_first() {
    let call = shown("one\n", write("b.txt", &"x\n".repeat(50_007)));
    assert_eq!(call["title"], "Create b.txt (shown in part)");
    assert_has(&call["content"][0], "7 more lines of b.txt are not shown. In all, 50007 are added and 0 removed.");
}

#[test]
fn only_a_move_that_changes_no_text_is_a_move() {
    for (hunk, kind) in [("", "move"), ("@@\n-one\n+1\n", "edit")] {
        let patch = format!("*** Begin Patch\n*** Update File: a.txt\n*** Move to: b.txt\n{hunk}*** End Patch");
        let call = shown("one\n", call("apply_patch", json!({ "patch": patch })));
        assert_eq!(call["kind"], kind);
        assert_eq!(call["title"] == "Move a.txt to b.txt", kind == "move");
    }
}
