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
        "// Keep existing helpers",
        "# Keep the existing step functions here",
        "# The other steps follow",
        "# No changes below this line",
        "# and so on...",
        "[Lines 1-3 of 36. Go on with offset=4.]",
        "# 其余代码保持不变",
        "# ... (all of the other steps in this file remain exactly the same as they were before this change) ...",
        "# Note that every other step of this file is to stay as it is, since only the first one had a mistake",
        "# Keep the other steps as they are",
        "# Only the first step had a mistake.\n# The remaining functions are omitted",
        "/*\n * Rest of the file is unchanged\n */",
        "<!--\n  rest of the page unchanged\n-->",
        "*(Rest of the document remains unchanged)*",
        "Rest of the file remains the same",
        "REM ... rest of the script ...",
        "\"...\": \"rest unchanged\"",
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
        ("a.tex", "one\ntwo\n".into(), "\\noindent one \\newline two\n"),
        ("a.patch", "one\n".into(), "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-a\n+b\n"),
        ("a.md", "one\n".into(), "```sh\nmake\n```\n"),
        ("a.md", "one\n".into(), "Write it as\n\n    fn main() { ... }\n"),
        ("a.tsv", "apple\npear\n".into(), "id\tname\n1\tplum\n2\tfig\n"),
        ("a.tsv", "1\tapple\n2\tpear\n".into(), "1\tapple\n2\tplum\n3\tpear\n"),
    ];
    for (path, before, after) in cases {
        let desk = Desk::having_read(&[(path, &before)]);
        desk.write(path, after).unwrap();
        assert_eq!(desk.text(path), after);
    }
}

#[test]
fn real_bodies_are_not_turned_to_dots() {
    let stubs = |body: &str| (1..=9).map(|n| format!("def step_{n}(cart):{body}\n")).collect::<String>();
    let script = "function a() {\n  one();\n}\nfunction b() {\n  two();\n}\n";
    let desk = Desk::having_read(&[("a.py", &steps()), ("a.pyi", &steps()), ("a.js", script)]);
    for body in [" ...", "\n    ..."] {
        assert_fails(desk.write("a.py", &stubs(body)), InvalidArguments, "its body would be lost");
    }
    let short = "function a() {\n  three();\n}\nfunction b() { ... }\n";
    assert_fails(desk.write("a.js", short), InvalidArguments, "`function b() { ... }`");
    desk.write("a.pyi", &stubs(" ...")).unwrap();
    assert_eq!(desk.text("a.pyi"), stubs(" ..."));
}

#[test]
fn a_patch_a_fence_or_a_reads_notes_are_not_the_file() {
    let cases = [
        ("--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-a = 1\n+a = 2\n", "starts a patch"),
        ("*** Begin Patch\n*** Update File: a.py\n-a = 1\n+a = 2\n*** End Patch\n", "starts a patch"),
        ("```python\na = 2\n```\n", "code fence"),
        ("Here it is:\n```\na = 2\n```\n", "code fence"),
        ("src/a.py (UTF-8)\na = 2\n", "note from read_file"),
        ("a = 2\n[It was read as GBK, which is not certain.]\n", "note from read_file"),
        ("a = 2\n[Lines 1-1 of 1.]\n", "note from read_file"),
    ];
    let desk = Desk::having_read(&[("src/a.py", "a = 1\n")]);
    for (content, said) in cases {
        assert_fails(desk.write("src/a.py", content), InvalidArguments, said);
    }
}

#[test]
fn a_line_number_does_not_get_into_a_notebooks_code() {
    let notebook = json!({ "cells": [{ "cell_type": "code", "source": "x = 1\ny = 2" }], "nbformat": 4 });
    let desk = Desk::having_read(&[("a.ipynb", &notebook.to_string())]);
    assert_fails(desk.replace("a.ipynb", "y = 2", "3\ty = 3"), InvalidArguments, "line number");
}

#[test]
fn a_control_character_that_the_file_lacks_is_refused() {
    let desk = Desk::having_read(&[("a.tex", "y = 0\n"), ("paged.el", "a\n\u{C}b\n")]);
    let cases = [
        ("\u{C}rac{a}{b}", "U+000C"),
        ("\u{8}ar{y}", "U+0008"),
        ("2 \times 3", "U+0009"),
        ("\rho", "U+000D"),
        ("\u{7}lpha", "U+0007"),
    ];
    for (new, code) in cases {
        assert_fails(desk.replace("a.tex", "0", new), InvalidArguments, code);
    }
    assert_fails(desk.write("new.tex", "\u{8}egin{document}\n"), InvalidArguments, "backslash");
    desk.replace("a.tex", "0", "\\frac{a}{b}\t% half\n\u{C}").unwrap();
    desk.replace("paged.el", "a", "\u{C}a").unwrap();
    assert_eq!([desk.text("a.tex"), desk.text("paged.el")], ["y = \\frac{a}{b}\t% half\n\u{C}\n", "\u{C}a\n\u{C}b\n"]);
    desk.said("write_file", json!({ "path": "a.tex", "content": "\u{8}a\n", "verbatim": true }));
    assert_eq!(desk.text("a.tex"), "\u{8}a\n");
}
