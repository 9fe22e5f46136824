//! A buffer with unsaved changes is never overwritten.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use super::client::{Editor, assert_has};
use crate::model::{Step, call, read, replace, say};
use crate::place::Place;

const SAVED: &str = "one\ntwo\n";
const TYPED: &str = "one\ntwo\nmine\n";
const UNSAVED: &str = "has unsaved changes in the editor";

fn patch(body: &str) -> Step {
    call("apply_patch", json!({ "patch": format!("*** Begin Patch\n{body}\n*** End Patch") }))
}

fn place_with(edit: Step) -> Place {
    Place::new(&[("a.txt", SAVED)], [read("a.txt"), edit])
}

/// One turn in `edit` mode, while the editor shows `buffer` for a.txt.
fn turn_with(place: &Place, buffer: Value) -> Editor {
    let mut editor = Editor::start(place);
    editor.buffers.insert(place.path("a.txt"), buffer);
    let session = editor.session(&place.path(""), "edit");
    editor.turn(&session, "Go.");
    editor
}

#[test]
fn no_mode_overwrites_one_and_saving_lets_the_edit_through() {
    for mode in ["ask", "edit", "auto", "full"] {
        let edit = || replace("a.txt", "two", "2");
        let place = Place::new(&[("a.txt", SAVED)], [read("a.txt"), edit(), say("Save it."), read("a.txt"), edit()]);
        let mut editor = Editor::start(&place);
        editor.buffers.insert(place.path("a.txt"), json!(TYPED));
        let session = editor.session(&place.path(""), mode);
        let turn = |editor: &mut Editor| {
            let prompt = editor.begin_prompt(&session, "Go.");
            if mode == "ask" {
                let permission = editor.permission();
                editor.choose(&permission, "allow");
            }
            editor.stops(&prompt, "end_turn");
        };
        turn(&mut editor);
        assert_eq!(place.read("a.txt").unwrap(), SAVED, "{mode}");
        assert_has(&place.model.said("tool")[1], "Ask the user to save first");
        assert_has(editor.said(), "a.txt has unsaved changes in the editor. The edit was not made. Save first");

        fs::write(place.path("a.txt"), TYPED).unwrap();
        turn(&mut editor);
        assert_eq!(place.read("a.txt").unwrap(), "one\n2\nmine\n", "{mode}");
        place.belay(&["undo", "--turn", "1"]).exits(0);
        assert_eq!(place.read("a.txt").unwrap(), TYPED, "{mode}");
    }
}

#[test]
fn no_tool_writes_moves_or_deletes_its_file() {
    let edits = [
        call("write_file", json!({ "path": "a.txt", "content": "other\n" })),
        call("write_file", json!({ "path": "a.txt", "content": "more\n", "if_exists": "append" })),
        patch("*** Delete File: a.txt"),
        patch("*** Update File: a.txt\n*** Move to: b.txt\n@@\n one\n-two\n+2"),
        patch("*** Add File: b.txt\n+b\n*** Update File: a.txt\n@@\n one\n-two\n+2"),
    ];
    for edit in edits {
        let place = place_with(edit);
        turn_with(&place, json!(TYPED));
        assert_has(&place.model.said("tool")[1], UNSAVED);
        assert_eq!((place.read("a.txt").unwrap(), place.read("b.txt")), (SAVED.into(), None));
    }
}

#[test]
fn one_that_has_no_file_yet_is_kept_too() {
    let place = Place::new(&[], [call("write_file", json!({ "path": "a.txt", "content": "new\n" }))]);
    turn_with(&place, json!("mine\n"));
    assert_has(&place.model.said("tool")[0], UNSAVED);
    assert_eq!(place.read("a.txt"), None);
}

#[test]
fn a_sub_task_is_held_to_it() {
    let task = call("new_task", json!({ "prompt": "Edit it" }));
    let place = Place::new(&[("a.txt", SAVED)], [task, read("a.txt"), replace("a.txt", "two", "2")]);
    assert_has(turn_with(&place, json!(TYPED)).said(), UNSAVED);
    assert_eq!(place.read("a.txt").unwrap(), SAVED);
}

#[test]
fn what_editors_normalise_is_no_change() {
    let chinese = "这是一个用来测试编码的中文句子。\ntwo\n";
    let gbk = encoding_rs::GBK.encode(chinese).0.to_vec();
    let misread = encoding_rs::WINDOWS_1252.decode(&gbk).0.into_owned();
    let utf16: Vec<u8> = "\u{feff}one\r\ntwo\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(&[u8], &str, bool); 11] = [
        (b"\xEF\xBB\xBFone\r\ntwo\r\n", SAVED, true),
        (b"\xEF\xBB\xBFone\r\ntwo\r\n", "\u{feff}one\r\ntwo\r\n", true),
        (b"one\r\ntwo\n", SAVED, true),
        (b"one\ntwo\n", "one\ntwo", true),
        (&utf16, SAVED, true),
        (&gbk, chinese, true),
        (&gbk, &misread, true),
        (&gbk, "这是一个用来测试编码的英文句子。\ntwo\n", false),
        (b"one\ntwo\n", "one \ntwo\n", false),
        (b"one\ntwo\n", "one\ntwo\n\n", false),
        (b"one\ntwo\n", "", false),
    ];
    for (bytes, buffer, is_saved) in cases {
        let place = place_with(replace("a.txt", "two", "2"));
        fs::write(place.path("a.txt"), bytes).unwrap();
        let editor = turn_with(&place, json!(buffer));
        assert_eq!(fs::read(place.path("a.txt")).unwrap() != bytes, is_saved, "{buffer:?}");
        assert_eq!(editor.said().contains(UNSAVED), !is_saved, "{buffer:?}");
    }
}

#[test]
fn an_editor_may_lag_behind_the_edits_of_one_turn() {
    let edits = [replace("a.txt", "one", "1"), replace("a.txt", "two", "2"), say("Both."), replace("a.txt", "2", "3")];
    let place = Place::new(&[("a.txt", SAVED)], [read("a.txt")].into_iter().chain(edits));
    let mut editor = Editor::start(&place);
    editor.buffers.insert(place.path("a.txt"), json!(SAVED));
    let session = editor.session(&place.path(""), "edit");
    editor.turn(&session, "Go.");
    assert_eq!(place.read("a.txt").unwrap(), "1\n2\n");

    // By now, the old text may be the user's own undo.
    editor.turn(&session, "Go on.");
    assert_eq!(place.read("a.txt").unwrap(), "1\n2\n");
    assert_has(editor.said(), UNSAVED);
}

#[test]
fn an_editor_that_cannot_say_blocks_the_edit_unless_it_has_no_buffer() {
    for (code, expected) in [(-32603, SAVED), (-32002, "one\n2\n")] {
        let place = place_with(replace("a.txt", "two", "2"));
        let editor = turn_with(&place, json!({ "code": code, "message": "Not now" }));
        assert_eq!(place.read("a.txt").unwrap(), expected);
        assert_eq!(
            editor.said().contains("did not say whether a.txt has unsaved changes (Not now)"),
            expected == SAVED
        );
    }
}

#[test]
fn a_file_that_the_editor_cannot_open_as_text_can_be_edited() {
    let place = place_with(replace("a.txt", "two", "2"));
    fs::write(place.path("a.txt"), b"caf\xe9 cr\xe8me\ntwo\n").unwrap();
    turn_with(&place, json!({ "code": -32603, "message": "Not UTF-8" }));
    assert_eq!(fs::read(place.path("a.txt")).unwrap(), b"caf\xe9 cr\xe8me\n2\n");
}

#[test]
fn silence_blocks_the_edit() {
    let place = place_with(replace("a.txt", "two", "2"));
    assert_has(turn_with(&place, Value::Null).said(), "no answer in 20 s");
    assert_eq!(place.read("a.txt").unwrap(), SAVED);
}

#[test]
fn a_cancel_does_not_wait_for_a_silent_editor() {
    let place = place_with(replace("a.txt", "two", "2"));
    let mut editor = Editor::start(&place);
    editor.buffers.insert(place.path("a.txt"), Value::Null);
    let session = editor.session(&place.path(""), "edit");
    let prompt = editor.begin_prompt(&session, "Go.");
    editor.wait_until(|editor| editor.seen.iter().any(|message| message["method"] == "fs/read_text_file"));
    editor.cancel(&session);
    editor.stops(&prompt, "cancelled");
    assert_eq!((place.read("a.txt").unwrap(), editor.said()), (SAVED.into(), String::new()));
}

#[test]
fn a_save_during_the_approval_is_the_users_own() {
    let place = place_with(replace("a.txt", "two", "2"));
    let mut editor = Editor::start(&place);
    let session = editor.session(&place.path(""), "ask");
    let prompt = editor.begin_prompt(&session, "Go.");
    let permission = editor.permission();
    fs::write(place.path("a.txt"), TYPED).unwrap();
    editor.choose(&permission, "allow");
    editor.stops(&prompt, "end_turn");
    assert_has(&place.model.said("tool")[1], "changed on disk after it was read");
    assert_eq!(place.read("a.txt").unwrap(), TYPED);
    assert_eq!(place.belay(&["changes", "--json"]).exits(0).out, "");
}

#[test]
fn the_editor_is_asked_by_the_names_that_it_knows() {
    for name in ["a.txt", "link.txt"] {
        let place = Place::new(&[("a.txt", SAVED)], [read("link.txt"), replace("link.txt", "two", "2")]);
        let cwd = place.folder.path().join("shortcut");
        symlink(place.path(""), &cwd).unwrap();
        symlink("a.txt", place.path("link.txt")).unwrap();
        let mut editor = Editor::start(&place);
        editor.buffers.insert(cwd.join(name), json!(TYPED));
        let session = editor.session(&cwd, "edit");
        editor.turn(&session, "Go.");
        assert_has(editor.said(), &format!("{name} {UNSAVED}"));
        assert_eq!(place.read("a.txt").unwrap(), SAVED);
    }
}

#[test]
fn a_client_that_shows_no_buffers_is_not_asked() {
    let place = place_with(replace("a.txt", "two", "2"));
    let mut editor = Editor::offering(&place, json!({}));
    editor.buffers.insert(place.path("a.txt"), json!(TYPED));
    let session = editor.session(&place.path(""), "edit");
    editor.turn(&session, "Go.");
    assert_eq!(place.read("a.txt").unwrap(), "one\n2\n");
}

/// docs/a.txt has four further names.
fn linked(steps: impl IntoIterator<Item = Step>) -> Place {
    let place = Place::new(&[(".gitignore", "ignored.txt\n")], steps);
    fs::create_dir(place.path("docs")).unwrap();
    fs::write(place.path("docs/a.txt"), SAVED).unwrap();
    for (link, target) in [("lnk", "docs"), ("docs/b.txt", "a.txt"), ("ignored.txt", "lnk/b.txt"), ("loop", "loop")] {
        symlink(target, place.path(link)).unwrap();
    }
    place
}

#[test]
fn one_that_is_open_through_a_link_is_kept() {
    for name in ["lnk/a.txt", "docs/b.txt", "lnk/b.txt", "ignored.txt"] {
        let place = linked([read("docs/a.txt"), replace("docs/a.txt", "two", "2")]);
        let mut editor = Editor::start(&place);
        editor.buffers.insert(place.path(name), json!(TYPED));
        let session = editor.session(&place.path(""), "edit");
        editor.turn(&session, "Go.");
        assert_has(editor.said(), &format!("Belay: {name} {UNSAVED}. The edit"));
        assert_eq!(place.read("docs/a.txt").unwrap(), SAVED);
    }
}

#[test]
fn other_names_cause_no_false_refusal() {
    let edit = |old, new| replace("docs/a.txt", old, new);
    let first_turn = [read("docs/a.txt"), edit("one", "1"), edit("two", "2"), edit("1", "I"), say("Done.")];
    let place = linked(first_turn.into_iter().chain([edit("2", "II")]));
    symlink(".", place.path("here")).unwrap();
    let mut editor = Editor::start(&place);
    // One lags, one is never reloaded, one can't be opened, and the others are read from disk.
    editor.buffers.insert(place.path("docs/a.txt"), json!(SAVED));
    editor.buffers.insert(place.path("lnk/a.txt"), json!(SAVED));
    editor.buffers.insert(place.path("ignored.txt"), json!({ "code": -32603, "message": "Not in the project" }));
    let session = editor.session(&place.path(""), "edit");
    editor.turn(&session, "Go.");
    editor.buffers.remove(&place.path("docs/a.txt"));
    editor.turn(&session, "Go on.");
    assert_eq!(place.read("docs/a.txt").unwrap(), "I\nII\n", "{}", editor.said());
}

#[test]
fn a_file_that_is_gone_can_be_made_again_unless_its_buffer_has_new_text() {
    let write = |text: &str| call("write_file", json!({ "path": "a.txt", "content": text }));
    for (is_undone, buffer) in [(true, SAVED), (false, SAVED), (true, TYPED), (false, TYPED)] {
        let place = Place::new(&[], [write(SAVED), say("Written.")]);
        let mut editor = Editor::start(&place);
        let session = editor.session(&place.path(""), "edit");
        editor.turn(&session, "Write it.");
        if is_undone {
            place.belay(&["undo"]).exits(0);
        } else {
            place.model.script([patch("*** Delete File: a.txt"), say("Deleted.")]);
            editor.turn(&session, "Delete it.");
        }
        assert_eq!(place.read("a.txt"), None);
        editor.buffers.insert(place.path("a.txt"), json!(buffer));
        place.model.script([write("again\n")]);
        editor.turn(&session, "Again.");
        assert_eq!(place.read("a.txt").as_deref(), (buffer == SAVED).then_some("again\n"));
        assert_eq!(editor.said().contains(UNSAVED), buffer == TYPED);
    }
}

#[test]
fn one_is_kept_also_if_its_link_is_made_after_the_turns_first_edit() {
    let link = call("execute_command", json!({ "command": "ln -s docs/a.txt late.txt" }));
    let first = call("write_file", json!({ "path": "first.txt", "content": "x" }));
    let place = linked([read("docs/a.txt"), first, link, replace("docs/a.txt", "two", "2")]);
    let mut editor = Editor::start(&place);
    editor.buffers.insert(place.path("late.txt"), json!(TYPED));
    let session = editor.session(&place.path(""), "full");
    editor.turn(&session, "Go.");
    assert_has(editor.said(), &format!("Belay: late.txt {UNSAVED}"));
    assert_eq!(place.read("docs/a.txt").unwrap(), SAVED);
}
