//! Edits that would reach into the line, the item or the record beside the one that they name.

use belay_workspace::Edit;

use crate::scratch::{Scratch, hunks};

#[test]
fn a_quote_joins_or_splits_lines_only_if_the_model_insists() {
    let cases = [
        ("# note\nc = 3\n", "# note\n", "# other", "# otherc = 3"),
        ("b  = 2\nc = 3\n", "b = 2\n", "b = 5", "5c = 3"),
        ("a = 1\nb = 2\n", "\nb = 2", "b = 5", "a = 1b = 5"),
        ("# old()\nrun()\n", "old()\n", "", "# run()"),
        ("from a import b, c\n", "from a import b", "from a import z, b\nimport os", "import os, c"),
        ("import os.path\n", "import os", "import os\nimport sys", "import sys.path"),
    ];
    let scratch = Scratch::new();
    for (text, old, new, line) in cases {
        let edit = Edit::new(old, new, false);
        let error = scratch.edited_as("a.py", text, std::slice::from_ref(&edit)).unwrap_err();
        assert!(error.message.contains(line) && error.message.contains("verbatim"), "{error}");
        let mut draft = scratch.draft("a.py", None);
        draft.take_verbatim();
        draft.edit(&edit, false).unwrap();
    }
}

#[test]
fn lines_that_a_quote_plainly_joins_removes_or_continues_are_written() {
    let cases = [
        ("f(\na)\n", "f(\na)", "f(a)", "f(a)\n"),
        ("a\nb\nc\n", "b\n", "", "a\nc\n"),
        ("a\nb\nc\n", "\nb", "", "a\nc\n"),
        ("a\nb\n", "b\n", "b", "a\nb"),
        ("c\n.f(u).g();\n", ".f(u)", ".f(u)\n.h()", "c\n.f(u)\n.h().g();\n"),
        ("function f(a) {}\n", "function f", "// About f.\nfunction f", "// About f.\nfunction f(a) {}\n"),
        ("x.f().g();\n", "x.f()", "x.f()\n    .h()", "x.f()\n    .h().g();\n"),
    ];
    for (text, old, new, wanted) in cases {
        assert_eq!(Scratch::new().edited_as("a.js", text, &[Edit::new(old, new, false)]).unwrap(), wanted);
    }
}

#[test]
fn a_comment_does_not_win_over_the_live_line() {
    let edit = [Edit::new("retries = 3", "retries = 5", false)];
    assert!(Scratch::new().edited_as("a.py", "# retries = 3\nretries=3\n", &edit).is_err());
    assert_eq!(Scratch::new().edited_as("a.py", "# retries = 3\n", &edit).unwrap(), "# retries = 5\n");
    assert!(Scratch::new().edited_as("a.js", "/*\nretries = 3\n*/\nretries=3\n", &edit).is_err());
}

#[test]
fn a_fence_or_a_search_block_is_not_written_into_code() {
    for new in ["```python\nb = 3\n```", "<<<<<<< SEARCH\nb = 2\n=======\nb = 3\n>>>>>>> REPLACE"] {
        let edit = [Edit::new("b = 2", new, false)];
        assert!(Scratch::new().edited_as("a.py", "a = 1\nb = 2\n", &edit).unwrap_err().message.contains("starts a"));
        assert!(Scratch::new().edited_as("a.md", "a = 1\nb = 2\n", &edit).is_ok());
    }
}

#[test]
fn an_anchor_reaches_to_the_end_of_its_own_record_and_no_further() {
    let objects = "kind: A\nmetadata:\n  name: a\n---\nkind: B\nmetadata:\n  name: b\nspec:\n  port: 1\n";
    let cases = [
        ("a.yml", "steps:\n  - uses: a\n  - uses: b\n    with: 1\n", "    with: 1", ["  - uses: a", "  - uses: b"]),
        ("a.yml", objects, "  port: 1", ["kind: A", "kind: B"]),
        (
            "a.po",
            "msgid \"a\"\nmsgstr \"x\"\n\nmsgid \"b\"\nmsgstr \"\"\n",
            "msgstr \"\"",
            ["msgid \"a\"", "msgid \"b\""],
        ),
        ("a.html", "<div a>\n<p>x</p>\n</div>\n<div b>\n<p>y</p>\n</div>\n", "<p>y</p>", ["<div a>", "<div b>"]),
    ];
    for (name, text, line, anchors) in cases {
        let patch = |anchor| hunks(&format!("@@ {anchor}\n-{line}\n+{line}2")).unwrap();
        let [wrong, right] = anchors.map(|anchor| Scratch::new().edited_as(name, text, &patch(anchor)));
        assert!(wrong.unwrap_err().message.contains("not where"), "{name}");
        assert_eq!(right.unwrap(), text.replace(line, &format!("{line}2")));
    }
}

#[test]
fn a_line_number_alone_places_nothing_in_a_file_that_has_changed() {
    let scratch = Scratch::new();
    scratch.write("a.py", "a\nb\n");
    let hunk = &hunks("@@ -1,0 +2,1 @@\n+new").unwrap()[0];
    assert!(scratch.draft("a.py", None).edit(hunk, true).is_err());
    assert!(scratch.draft("a.py", None).edit(hunk, false).is_ok());
}

#[test]
fn a_quote_without_its_indentation_may_go_on_with_lines_that_plainly_have_the_files() {
    let cases = [
        ("a.py", "class A:\n    def f():\n        return 1\n", "return 1", "return 1\n\n    def g():\n        pass"),
        ("a.py", "def f():\n    if a:\n        b()\n", "b()", "b()\n    else:\n        c()"),
        ("a.py", "def f():\n    g(\n        a)\n", "a)", "a,\n    )"),
        ("a.py", "def f():\n    q = \"SELECT 1\"\n", "\"SELECT 1\"", "\"\"\"\nSELECT 1\n\"\"\""),
        ("a.sh", "f() {\n  echo hi\n}\n", "echo hi", "cat <<EOF\nhi\nEOF"),
        ("a.c", "void f() {\n    log();\n}\n", "log();", "log();\n#ifdef X\n    show();\n#endif"),
    ];
    for (name, text, old, new) in cases {
        let edited = Scratch::new().edited_as(name, text, &[Edit::new(old, new, false)]);
        assert_eq!(edited.unwrap(), text.replace(old, new));
    }
}

#[test]
fn the_bom_that_git_shows_in_a_first_line_is_neither_missed_nor_doubled() {
    for hunk in ["@@ -1 +1 @@\n-\u{FEFF}a\n+\u{FEFF}b", "@@\n-a\n+\u{FEFF}b", "@@\n-\u{FEFF}a\n+b"] {
        assert_eq!(Scratch::new().edited("\u{FEFF}a\n", &hunks(hunk).unwrap()).unwrap(), "\u{FEFF}b\n");
    }
}

#[test]
fn a_key_that_may_belong_to_a_list_item_or_stand_beside_it_is_refused() {
    let edit = Edit::new("- name: a", "- name: a\n  size: 1", false);
    assert!(Scratch::new().edited_as("a.yml", "job:\n  steps:\n  - name: a\n", &[edit]).is_err());
}
