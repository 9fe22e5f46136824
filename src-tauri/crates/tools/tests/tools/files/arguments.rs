//! Calls as models really send them.

use belay_base::ErrorCode::InvalidArguments;
use serde_json::{Value, json};

use super::desk::{Desk, assert_fails};

#[test]
fn an_edit_with_one_possible_meaning_is_repaired() {
    let one = json!({ "old_text": "x = 1", "new_text": "x = 2", "replace_all": true });
    let cases = [
        json!({ "path": "a", "edits": json!([one]).to_string() }),
        json!({ "path": "a", "edits": one }),
        json!({ "path": "a", "edits": [{ "old_text": "x = 1", "new_text": "x = 2" }], "replace_all": true }),
        json!({ "file_path": "a", "old_string": "x = 1", "new_string": "x = 2", "replace_all": "True" }),
        json!({ "filePath": "a", "edits": [{ "oldText": "1", "newText": "2", "replaceAll": 1 }], "verbatim": null }),
        json!({ "arguments": { "path": "a", "edits": [one] } }),
        json!("{'path': 'a', 'edits': [{'old_text': '1\n', 'new_text': '2\n', 'replace_all': True},]}"),
    ];
    for arguments in cases {
        let desk = Desk::having_read(&[("a", "x = 1\nx = 1\n")]);
        desk.said("replace_in_file", arguments.clone());
        assert_eq!(desk.text("a"), "x = 2\nx = 2\n", "{arguments}");
    }
}

#[test]
fn a_range_of_lines_is_understood_under_other_names_and_in_quotes() {
    let desk = Desk::new(&[("a", "a\nb\nc\nd\n")]);
    let cases = [
        json!({ "path": "a", "offset": "2", "limit": "2" }),
        json!({ "path": "a", "offset": 2.0, "max_lines": 2, "column": "" }),
        json!({ "path": "a", "line_start": 2, "line_end": 3 }),
        json!({ "target_file": "a", "startLine": "2", "endLine": "3" }),
    ];
    for arguments in cases {
        assert_eq!(desk.said("read_file", arguments), "a (UTF-8)\n2\tb\n3\tc\n[Lines 2-3 of 4. Go on with offset=4.]");
    }
}

#[test]
fn the_content_of_a_json_file_may_come_as_an_object() {
    let (desk, content) = (Desk::new(&[]), json!({ "name": "shop", "private": true }));
    desk.said("write_file", json!({ "path": "package.json", "content": content }));
    assert_eq!(desk.text("package.json").parse::<Value>().unwrap(), content);
}

#[test]
fn anything_else_is_refused_in_the_schemas_words() {
    let one = json!({ "old_text": "a", "new_text": "b" });
    let cases = [
        ("read_file", json!({ "path": "a", "ofset": 2 }), "no argument `ofset`. Did you mean `offset`?"),
        ("read_file", json!({ "path": "a", "offset": -1 }), "`offset` must be a whole number from 0, not -1"),
        ("read_file", json!({ "path": "a", "start_line": 3, "end_line": 2 }), "is before the first"),
        ("read_file", json!({ "path": "a", "file_path": "b" }), "`path` is given twice"),
        ("read_file", json!(r#"{"path": "a", "path": "b"}"#), "`path` is given twice"),
        ("read_file", json!(["a"]), "must be a JSON object"),
        ("write_file", json!(r#"{"path": "a", "content": "cut of"#), "not a valid JSON object"),
        ("write_file", json!({ "path": "a", "content": { "b": 1 } }), "`content` must be a string"),
        ("write_file", json!(r#"{"path": "a.json", "content": {"v": [1.10]}}"#), "may lose digits"),
        ("write_file", json!(r#"{"path": "a.json", "content": [12345678901234567890123]}"#), "may lose digits"),
        ("write_file", json!({ "path": "a", "content": "b", "append": true }), "no argument `append`"),
        ("write_file", json!({ "path": "a", "description": "b" }), "no argument `description`"),
        ("replace_in_file", json!({ "path": "a", "edits": [{ "old_text": "a" }] }), "`edits[0].new_text` is missing"),
        ("replace_in_file", json!({ "path": "a", "edits": [one, one], "replace_all": true }), "belongs in each entry"),
        ("execute_command", json!({ "command": "ls", "timeout": 5_000 }), "Did you mean `timeout_seconds`?"),
        ("execute_command", json!({ "command": "apply_patch <<'E'\n*** Begin Patch\nE" }), "is a tool here"),
    ];
    let desk = Desk::having_read(&[("a", "a\n")]);
    for (tool, arguments, said) in cases {
        assert_fails(desk.prepare(tool, arguments).map(drop), InvalidArguments, said);
    }
}
