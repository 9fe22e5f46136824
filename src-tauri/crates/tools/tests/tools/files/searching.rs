//! A search's options, and the edits that its lines allow.

use belay_base::ErrorCode::{AmbiguousMatch, InvalidArguments, UnreadFile};
use serde_json::json;

use super::desk::{Desk, assert_fails, assert_has};
use super::reading::GBK;

const TEXT: &str = "one\nlet old = 1;\nthree\nhunter2\nfive\nuse(old);\n";

fn having_searched(pattern: &str, context: u32) -> Desk {
    let desk = Desk::new(&[("a", TEXT)]);
    desk.said("search_files", json!({ "pattern": pattern, "context": context }));
    desk
}

#[test]
fn a_search_gives_context_or_only_names() {
    let desk = Desk::new(&[("a", TEXT), ("b", "old\n"), ("c", "new\n")]);
    let with_context = "a\n1-\tone\n2\tlet old = 1;\n3-\tthree\n5-\tfive\n6\tuse(old);\nb\n1\told";
    assert_eq!(desk.said("search_files", json!({ "pattern": "old", "context": 1 })), with_context);
    assert_eq!(desk.said("search_files", json!({ "pattern": "old", "files_only": true })), "a\nb");
    assert_eq!(desk.said("search_files", json!({ "pattern": "use" })), "a\n6\tuse(old);");
    assert_has(&desk.said("search_files", json!({ "pattern": "use", "context": i64::MAX })), "at most 50");
}

#[test]
fn a_multiline_pattern_crosses_any_kind_of_line_end() {
    let desk = Desk::new(&[("a", "x\nfn a(\n  b)\ny\n"), ("b", "fn a(\r\n  b)\r\n"), ("c", "fn a(\r  b)\r")]);
    for pattern in [r"a\(\n\s+b\)$", r"^fn.*?b"] {
        let found = desk.said("search_files", json!({ "pattern": pattern, "multiline": true }));
        assert_eq!(found, "a\n2\tfn a(\n3\t  b)\nb\n1\tfn a(\n2\t  b)\nc\n1\tfn a(\n2\t  b)");
    }
    assert_fails(desk.call("search_files", json!({ "pattern": r"a\nb" })), InvalidArguments, "set `multiline`");
}

#[test]
fn searched_lines_can_be_edited_again_and_again_as_they_move() {
    let desk = having_searched("old", 1);
    desk.replace("a", "one\nlet old", "zero\nhalf\none\nlet new").unwrap();
    desk.patch("*** Update File: a\n five\n-use(old);\n+use(new);").unwrap();
    let edits = json!([{ "old_text": "half\n", "new_text": "" }, { "old_text": "five", "new_text": "5" }]);
    desk.said("replace_in_file", json!({ "path": "a", "edits": edits }));
    assert_fails(desk.replace("a", "hunter2", "x"), UnreadFile, "Read it first");
    assert_eq!(desk.text("a"), "zero\none\nlet new = 1;\nthree\nhunter2\n5\nuse(new);\n");
}

#[test]
fn a_search_allows_no_change_to_what_it_did_not_show_and_no_loose_match() {
    let desk = having_searched("let old", 1);
    let every = json!([{ "old_text": "old", "new_text": "new", "replace_all": true }]);
    for result in [
        desk.replace("a", "five", "x"),
        desk.replace("a", "three\nhunter2", "x"),
        desk.replace("a", "let  old = 1;", "x"),
        desk.replace("a", "hunter3", "x"),
        desk.call("replace_in_file", json!({ "path": "a", "edits": every })),
        desk.call("replace_in_file", json!({ "path": "a", "edits": every, "whole_words": true })),
        desk.write("a", "x\n"),
        desk.call("write_file", json!({ "path": "a", "content": "x\n", "if_exists": "append" })),
        desk.patch("*** Update File: a\n-three\n+3\n hunter2"),
        desk.patch("*** Update File: a\n*** Move to: b\n-three\n+3"),
        desk.patch("*** Delete File: a"),
    ] {
        assert!(!format!("{result:?}").contains("hunter2"));
        assert_fails(result, UnreadFile, "Read it first");
    }
    assert_fails(desk.replace("a", "old", "new"), AmbiguousMatch, "a ");
    assert_eq!(desk.text("a"), TEXT);
}

#[test]
fn searches_add_up_and_take_nothing_from_a_read() {
    let desk = having_searched("let old", 0);
    desk.said("search_files", json!({ "pattern": "use" }));
    let edits = json!([{ "old_text": "old", "new_text": "new" }]);
    desk.said("replace_in_file", json!({ "path": "a", "edits": edits, "whole_words": true }));
    desk.read("a");
    desk.said("search_files", json!({ "pattern": "use" }));
    desk.write("a", "x\n").unwrap();
}

#[test]
fn lines_that_were_cut_left_out_or_only_counted_are_not_read() {
    let many: String = (0..100).map(|number| format!("key {number} = value;\n")).collect();
    let mut desk = Desk::new(&[("long", &format!("first {}\n", "x ".repeat(500))), ("many", &many), ("n", "named\n")]);
    desk.said("search_files", json!({ "pattern": "first" }));
    desk.said("search_files", json!({ "pattern": "named", "files_only": true }));
    desk.context.max_result_bytes = 1_000;
    desk.said("search_files", json!({ "pattern": "key" }));
    for (path, old) in [("long", "first"), ("n", "named"), ("many", "key 99")] {
        assert_fails(desk.replace(path, old, "x"), UnreadFile, "Read it first");
    }
    desk.replace("many", "key 0", "x").unwrap();
}

#[test]
fn a_search_holds_only_while_the_file_is_unchanged_and_brings_no_news_of_it() {
    let desk = having_searched("three", 0);
    let (ledger, files) = (&desk.context.ledger, &desk.context.files);
    let fresh = ledger.fresh(files);
    desk.put("a", format!("{TEXT}more\n"));
    ledger.note(&ledger.changed_since(files, fresh));
    assert_eq!(ledger.newly_stale(files), [""; 0]);
    assert_fails(desk.replace("a", "three", "3"), UnreadFile, "Read it first");

    desk.read("a");
    desk.put("a", TEXT.replace("one", "1"));
    desk.said("search_files", json!({ "pattern": "three" }));
    assert_fails(desk.write("a", "x\n"), UnreadFile, "Read it first");
    desk.replace("a", "three", "3").unwrap();
}

#[test]
fn an_edit_after_a_search_keeps_the_encoding_and_line_ends() {
    let desk = Desk::new(&[]);
    desk.put("a", [GBK, b"\r\nlast = 1\r\n"].concat());
    desk.said("search_files", json!({ "pattern": "last" }));
    desk.replace("a", "last = 1", "last = 2").unwrap();
    assert_eq!(desk.bytes("a"), [GBK, b"\r\nlast = 2\r\n"].concat());
}

#[test]
fn a_refused_patch_names_every_file_that_needs_a_read() {
    let desk = Desk::new(&["a.txt", "b.txt", "c.txt", "d.txt"].map(|name| (name, "1\n2\n")));
    desk.read("b.txt");
    desk.said("search_files", json!({ "pattern": "2", "path": "c.txt" }));
    let sections = ["a", "b", "c", "d"].map(|name| format!("*** Update File: {name}.txt\n-1\n+3"));
    let error = desk.patch(&sections.join("\n")).unwrap_err();
    assert_eq!(error.code, UnreadFile);
    assert_eq!(
        ["a.txt", "b.txt", "c.txt", "d.txt"].map(|name| error.message.contains(name)),
        [true, false, true, true]
    );
}
