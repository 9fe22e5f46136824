//! New text that is plainly not the file.

use belay_base::ErrorCode::InvalidArguments;
use serde_json::json;

use super::desk::{Desk, assert_fails};

fn steps() -> String {
    (1..=9).map(|n| format!("def step_{n}(cart):\n    total = cart.sum() * {n}\n    return total\n\n")).collect()
}

#[test]
fn a_placeholder_never_takes_the_place_of_code_unless_the_model_insists() {
    let placeholders = [
        "# ... rest of the file unchanged ...",
        "// ... existing code ...",
        "/* rest of the code remains the same */",
        "<!-- other sections omitted for brevity -->",
        "# (remaining functions unchanged)",
        "# Helpers\n# ... keep existing code",
        "# ...",
        "[... unchanged ...]",
        "\"\"\"... rest of file ...\"\"\"",
        "# step_2 through step_9 unchanged",
        "# Keep all the other functions as is",
        "# No changes below this line",
        "# and so on...",
        "[Lines 1-3 of 36. Go on with offset=4.]",
        "# 其余代码保持不变",
    ];
    for placeholder in placeholders {
        let desk = Desk::having_read(&[("a.py", &steps())]);
        let short = format!("def step_1(cart):\n    return 0\n\n{placeholder}\n");
        assert_fails(desk.write("a.py", &short), InvalidArguments, "stands in for left-out text");
        assert_fails(desk.replace("a.py", &steps(), &short), InvalidArguments, "set `verbatim`");
        let added: String = short.lines().map(|line| format!("\n+{line}")).collect();
        assert_fails(desk.patch(&format!("*** Add File: a.py{added}")), InvalidArguments, "left-out");
        assert_eq!(desk.text("a.py"), steps());
        desk.write("new.py", &short).unwrap();
        desk.said("write_file", json!({ "path": "a.py", "content": short, "verbatim": true }));
        assert_eq!([desk.text("a.py"), desk.text("new.py")], [short.as_str(); 2]);
    }
}

#[test]
fn line_numbers_and_escaped_breaks_are_refused() {
    let desk = Desk::having_read(&[("a.py", "a = 1\nb = 2\nc = 3\n")]);
    assert_fails(desk.write("a.py", "1\ta = 1\n2\tb = 20\n3\tc = 3\n"), InvalidArguments, "line number");
    assert_fails(desk.replace("a.py", "b = 2", "2\tb = 20"), InvalidArguments, "line number");
    assert_fails(desk.write("a.py", r"a = 1\nb = 20\nc = 3\n"), InvalidArguments, "where line breaks belong");
    assert_fails(desk.replace("a.py", "b = 2", r"b = 2\nd = 4"), InvalidArguments, "where line breaks belong");
    desk.said("replace_in_file", json!({ "path": "a.py", "old_text": "b = 2", "new_text": "2\tb", "verbatim": true }));
    assert_eq!(desk.text("a.py"), "a = 1\n2\tb\nc = 3\n");
}

#[test]
fn an_escaped_break_is_judged_by_its_whole_line() {
    let desk = Desk::having_read(&[("a.py", "if ok:\n    print('Hello')\n    go()\n")]);
    assert_fails(desk.replace("a.py", "go()", r"log()\n    go(1)"), InvalidArguments, "where line breaks belong");
    desk.replace("a.py", "Hello", r"Hello\n    there").unwrap();
    assert_eq!(desk.text("a.py"), "if ok:\n    print('Hello\\n    there')\n    go()\n");
}

#[test]
fn honest_look_alikes_are_written() {
    let cases = [
        ("a.pyi", steps(), "def step_1(cart):\n    ...\n\nclass Cart:\n    \"\"\"A cart.\"\"\"\n    ...\n"),
        ("a.py", steps(), "def step(cart):\n    '''\n    >>> step(\n    ...     existing)\n    '''\n"),
        ("a.py", steps(), "# The log looks like this:\n#   start\n#   ...\n#   end\nlog()\n"),
        ("a.py", steps(), "print('one\\ntwo\\nthree')\n"),
        ("a.js", "const all = [];\nf();\ng();\nh();\n".into(), "const all = [\n  ...existing,\n];\n"),
        ("a.tsv", "apple\npear\n".into(), "id\tname\n1\tplum\n2\tfig\n"),
        ("a.tsv", "1\tapple\n2\tpear\n".into(), "1\tapple\n2\tplum\n3\tpear\n"),
    ];
    for (path, before, after) in cases {
        let desk = Desk::having_read(&[(path, &before)]);
        desk.write(path, after).unwrap();
        assert_eq!(desk.text(path), after);
    }
}
