use std::fs::{self, File};

use belay_base::ErrorCode::{StaleFile, UnreadFile};
use serde_json::json;

use super::desk::{Desk, assert_fails};
use super::reading::GBK;

fn run_command(desk: &Desk, command: impl FnOnce()) {
    let (ledger, files) = (&desk.context.ledger, &desk.context.files);
    let fresh = ledger.fresh(files);
    command();
    ledger.note(&ledger.changed_since(files, fresh));
}

#[test]
fn an_unread_file_is_neither_changed_nor_quoted() {
    let desk = Desk::new(&[("a", "key = hunter2\n")]);
    for result in [desk.replace("a", "key = 1", "x"), desk.write("a", "x"), desk.patch("*** Update File: a\n-key\n+x")]
    {
        assert!(!format!("{result:?}").contains("hunter2"));
        assert_fails(result, UnreadFile, "Read it first");
    }
}

#[test]
fn reads_add_up_to_the_whole_that_an_overwrite_needs() {
    let desk = Desk::new(&[("a", &format!("1\n{}\n3\n4\n", "é".repeat(1_500)))]);
    let steps = [
        (json!({ "offset": 4 }), "(offset=1)"),
        (json!({ "limit": 3 }), "(offset=2, column=2001)"),
        (json!({ "offset": 2, "column": 2_003 }), "(offset=2, column=2001)"),
    ];
    for (mut arguments, gap) in steps {
        arguments["path"] = "a".into();
        desk.said("read_file", arguments);
        assert_fails(desk.write("a", "x\n"), UnreadFile, gap);
    }
    desk.said("read_file", json!({ "path": "a", "offset": 2, "column": 2_001, "limit": 1 }));
    desk.write("a", "x\n").unwrap();
}

#[test]
fn an_edit_takes_any_read_but_does_not_make_it_whole() {
    let desk = Desk::new(&[("a", "1\n2\n")]);
    desk.said("read_file", json!({ "path": "a", "limit": 1 }));
    desk.replace("a", "2", "3").unwrap();
    desk.said("read_file", json!({ "path": "a", "offset": 2 }));
    assert_fails(desk.write("a", "x"), UnreadFile, "only in part");
}

#[test]
fn after_compaction_an_overwrite_needs_a_new_read() {
    let desk = Desk::new(&[]);
    desk.write("a", "1\n").unwrap();
    desk.write("a", "2\n").unwrap();
    desk.context.ledger.forget_whole();
    assert_fails(desk.write("a", "3\n"), UnreadFile, "offset=1");
    desk.replace("a", "2", "3").unwrap();
}

#[test]
fn the_users_save_is_kept_even_with_the_old_size_and_time() {
    let desk = Desk::having_read(&[("a", "x = 1\ny = 1\n")]);
    let time = fs::metadata(desk.path("a")).unwrap().modified().unwrap();
    desk.put("a", "x = 1\ny = 7\n");
    File::options().write(true).open(desk.path("a")).unwrap().set_modified(time).unwrap();
    // A command that follows does not make the change the agent's own.
    run_command(&desk, || {});
    for result in [desk.replace("a", "x = 1", "x = 2"), desk.write("a", "x"), desk.patch("*** Delete File: a")] {
        assert_fails(result, StaleFile, "Read it again");
    }
    assert_eq!(desk.text("a"), "x = 1\ny = 7\n");
}

#[test]
fn each_change_by_someone_else_is_told_once() {
    let desk = Desk::having_read(&["changed", "edited", "gone", "touched"].map(|name| (name, "1\n")));
    let news = || desk.context.ledger.newly_stale(&desk.context.files);
    desk.put("changed", "2\n");
    desk.replace("edited", "1", "2").unwrap();
    fs::remove_file(desk.path("gone")).unwrap();
    desk.put("touched", "1\n");
    assert_eq!([news(), news()], [vec!["changed", "gone"], vec![]]);
    desk.put("changed", "3\n");
    assert_eq!([news(), news()], [vec!["changed"], vec![]]);
    desk.write("gone", "again\n").unwrap();
}

#[test]
fn after_the_agents_formatter_only_exact_edits_apply() {
    let desk = Desk::having_read(&[("a", "x=1\ny = 1\n")]);
    run_command(&desk, || desk.put("a", "x = 1\ny = 1\n"));
    assert_eq!(desk.context.ledger.newly_stale(&desk.context.files), [""; 0]);
    desk.replace("a", "y = 1", "y = 2").unwrap();
    for result in [desk.replace("a", "x=1", "x=2"), desk.write("a", "z"), desk.patch("*** Delete File: a")] {
        assert_fails(result, StaleFile, "Read it again");
    }
    assert_eq!(desk.read("a"), "a (UTF-8)\n1\tx = 1\n2\ty = 2");
    desk.write("a", "z").unwrap();
}

#[test]
fn an_edit_follows_a_command_that_converted_the_file() {
    let desk = Desk::new(&[]);
    desk.put("a", GBK);
    desk.read("a");
    run_command(&desk, || desk.put("a", "// 计算\nx=1\n"));
    desk.replace("a", "x=1", "x=中").unwrap();
    assert_eq!(desk.text("a"), "// 计算\nx=中\n");
}
