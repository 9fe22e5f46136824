use belay_base::ErrorCode::{
    Conflict, FileNotFound, InvalidArguments, NoMatch, OutsideWorkspace, StaleFile, UnreadFile,
};
use serde_json::json;

use super::desk::{Desk, assert_fails};

#[test]
fn the_example_in_the_description_applies() {
    let desk = Desk::having_read(&[
        ("app.py", "def greet():\r\n    name = ask()\r\n    print(\"Hi\")\r\n"),
        ("old.py", "x\n"),
    ]);
    let said = desk.said("apply_patch", json!({ "patch": include_str!("../../../src/files/apply_patch.md") }));
    let verbs: Vec<_> = said.lines().map(|line| line.split_once(" (").unwrap().0).collect();
    assert_eq!(verbs, ["Created new.py", "Created main.py", "Deleted app.py", "Deleted old.py"]);
    assert_eq!(desk.said("list_files", json!({ "path": "." })), "main.py\nnew.py");
    desk.replace("main.py", "Hello", "Bye").unwrap();
    assert_eq!(desk.text("main.py"), "def greet():\r\n    name = ask()\r\n    print(\"Bye\", name)\r\n");
}

#[test]
fn a_file_may_be_named_twice_where_that_is_clear() {
    let desk = Desk::having_read(&[("a", "1\n2\n"), ("b", "old\r\n")]);
    let updates = "*** Update File: a\n-2\n+two\n*** Update File: ./a\n*** Move to: a\n-1\n+one";
    desk.patch(&format!("{updates}\n*** Delete File: b\n*** Add File: b\n+new")).unwrap();
    assert_eq!([desk.text("a"), desk.text("b")], ["one\ntwo\n", "new\r\n"]);
}

#[test]
fn a_patch_applies_to_all_of_its_files_or_to_none() {
    let cases = [
        ("*** Update File: b\n-other\n+x", NoMatch),
        ("*** Update File: gone\n-b\n+x", FileNotFound),
        ("*** Update File: b\n*** Move to: unread", Conflict),
        ("*** Update File: b\n*** Move to: ../b", OutsideWorkspace),
        ("*** Update File: b\n*** Move to: new", InvalidArguments),
        ("*** Update File: unread\n*** Move to: c", UnreadFile),
        ("*** Add File: unread\n+x", UnreadFile),
        ("*** Delete File: unread", UnreadFile),
        ("*** Add File: \u{FC}\n+x\n*** Add File: u\u{308}\n+y", InvalidArguments),
        ("*** Delete File: a", InvalidArguments),
        // This one shows only while writing.
        ("*** Add File: new/inner\n+x", belay_base::ErrorCode::WrongFileType),
    ];
    let desk = Desk::having_read(&[("a", "a\n"), ("b", "b\n")]);
    desk.put("unread", "u\n");
    for (last, code) in cases {
        assert_fails(desk.patch(&format!("*** Update File: a\n-a\n+x\n*** Add File: new\n+x\n{last}")), code, "");
        assert_eq!(desk.said("search_files", json!({ "pattern": "." })), "a\n1\ta\nb\n1\tb\nunread\n1\tu", "{last}");
    }
}

#[test]
fn a_save_to_any_file_before_approval_stops_the_whole_patch() {
    for saved in ["b", "new"] {
        let desk = Desk::having_read(&[("a", "a\n"), ("b", "b\n")]);
        let patch =
            "*** Begin Patch\n*** Update File: a\n-a\n+x\n*** Delete File: b\n*** Add File: new\n+x\n*** End Patch";
        let prepared = desk.prepare("apply_patch", json!({ "patch": patch })).unwrap();
        desk.put(saved, "mine\n");
        assert_fails(desk.run(prepared), StaleFile, saved);
        assert_eq!([desk.text("a"), desk.text(saved)], ["a\n", "mine\n"]);
    }
}
