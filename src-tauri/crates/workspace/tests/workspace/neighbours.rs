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
