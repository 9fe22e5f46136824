//! What the text after `@@` names, and how far that reaches.

use std::process::Command;

use belay_base::ErrorCode::{AmbiguousMatch, LimitReached, NoMatch};
use belay_base::Result;

use super::desk::{Desk, assert_fails};

fn patched(path: &str, text: &str, hunks: &str) -> Result<String> {
    let desk = Desk::having_read(&[(path, text)]);
    desk.patch(&format!("*** Update File: {path}\n{hunks}")).map(|_| desk.text(path))
}

#[test]
fn an_anchor_is_the_line_as_it_was_before_the_patch() {
    let twins = "class A:\n  def go():\n    a()\n    end()\nclass B:\n  def go():\n    end()\n";
    let renamed = "@@ class A:\n-  def go():\n+  def run():\n";
    let cases = [
        (format!("{renamed}@@ class A:\n@@ def go():\n-    end()\n+    stop()"), "run():\n    a()\n    stop()"),
        (format!("{renamed}@@ def run():\n-    end()\n+    stop()"), "run():\n    a()\n    stop()"),
        (format!("{renamed}     a()\n@@ class A:\n@@ def go():\n+    b()"), "run():\n    b()\n    a()\n    end()"),
    ];
    for (hunks, wanted) in cases {
        let wanted = format!("class A:\n  def {wanted}\nclass B:\n  def go():\n    end()\n");
        assert_eq!(patched("a.py", twins, &hunks).unwrap(), wanted, "{hunks}");
    }
    let either = format!("{renamed}@@ def go():\n-    end()\n+    stop()");
    assert_fails(patched("a.py", twins, &either), AmbiguousMatch, "more than once");
}

#[test]
fn the_hunks_of_git_diff_apply_as_they_are() {
    let steps: String = (0..9).map(|n| format!("    step({n})\n")).collect();
    let before = format!("import a\n\ndef f(a):\n{steps}    return a\n\n# End\n\ndef g():\n{steps}    return a\n");
    let after = before.replace("import a\n", "").replace("f(a)", "f(a, b)").replace("return a", "return b");
    let after = after.replace("# End\n", "# End\n# of f\n") + "\n@last\ndef h(): pass\n";
    let desk = Desk::new(&[("before", &before), ("after", &after)]);
    for context in ["-U0", "-U1", "-U3"] {
        let arguments = ["diff", "--no-index", "--no-color", "--no-ext-diff", context, "before", "after"];
        let diff = Command::new("git").args(arguments).current_dir(desk.path("")).output().unwrap().stdout;
        let diff = String::from_utf8(diff).unwrap();
        let hunks = format!("@@{}", diff.split_once("\n@@").unwrap().1);
        assert_eq!(patched("a.py", &before, &hunks).unwrap(), after, "{hunks}");
    }
}

#[test]
fn an_anchor_covers_its_own_part_and_none_of_the_next() {
    // Each text has `mine` under the anchor, and `other` further on.
    let cases = [
        ("a.py", "@get(1)", "@get(1)\n@open\ndef a():\n  mine\n\n@get(2)\ndef b():\n  other\n"),
        ("a.py", "@get(", "@get(\n  1,\n)\ndef a():\n  mine\n\ndef b():\n  other\n"),
        ("a.rs", "/// Adds.", "/// Adds.\n#[inline]\nfn a() {\n  mine\n}\nfn b() {\n  other\n}\n"),
        ("a.ts", "const a", "const a = () => 1;\nmine\nconst b = () => {\n  other\n};\n"),
        ("a.java", "int a()", "class A {\n  int a() { }\n  mine\n  int b() {\n    other\n  }\n}\n"),
        ("a.c", "int a", "int a(void);\nint b(void)\n{\n  other\n}\nint a(void)\n{\n  mine\n}\n"),
        ("a.py", "x = 1", "x = 1\nif x:\n  mine\ndef b():\n  other\n"),
        ("a.sh", "a() {", "a() {\necho ${x}\nmine\n}\nb() {\nother\n}\n"),
        ("a.lua", "function a()", "function a()\nmine\nend\nfunction b()\nother\nend\n"),
        ("a.sql", "CREATE VIEW a", "CREATE VIEW a AS\nSELECT 1 WHERE\nmine\n;\nSELECT 2 WHERE\nother\n;\n"),
        ("a.sql", "-- name: A", "-- name: A\nSELECT\nmine\nFROM t; -- all\n\n-- name: B\nSELECT\nother\n"),
        ("a.sql", "create proc a", "create proc a\nbegin\ngo_on;\nmine\nend;\ncreate proc b\nbegin\nother\nend;\n"),
        ("a.md", "One", "One\n===\n\nSub\n---\nmine\n\n# Two\nother\n"),
        ("a.rst", "One", "One\n---\n\nSub\n===\nmine\n\nTwo\n---\nother\n"),
        ("a.adoc", "== One", "== One\n=== Sub\nmine\n== Two\nother\n"),
        ("a.tex", "\\section{A}", "\\section{A}\n\\subsection{B}\nmine\n\\section*{C}\nother\n"),
        ("a.service", "[Unit]", "[Unit]\nmine\n[Service]\nother\n"),
        ("Pipfile", "a = 1", "[packages]\na = 1\nmine\n[dev-packages]\nother\n"),
        ("Dockerfile.dev", "FROM a", "FROM a\nmine\nFROM b\nother\n"),
    ];
    for (path, anchor, text) in cases {
        let change = |word: &str| {
            let line = text.lines().find(|line| line.trim() == word).unwrap();
            patched(path, text, &format!("@@ {anchor}\n-{line}\n+{line}!"))
        };
        assert_eq!(change("mine").ok(), Some(text.replace("mine", "mine!")), "{text}");
        assert_eq!(change("other").map_err(|error| error.code), Err(NoMatch), "{text}");
    }
}

#[test]
fn a_line_number_does_not_outvote_the_anchor() {
    let text = "def a():\n    end()\ndef b():\n    go()\n    end()\n";
    assert_fails(patched("a.py", text, "@@ -5 +5 @@ def a():\n-    end()\n+    stop()"), NoMatch, "not where its `@@`");
    assert_fails(patched("a.py", text, "@@ -4,0 +5 @@ def a():\n+    more()"), AmbiguousMatch, "only `+` lines");
}

#[test]
fn new_lines_with_no_context_of_their_own_split_nothing() {
    let cases = [
        ("a.py", "if x:\n    one()\n    two()\n", "@@\n if x:\n     one()\n@@\n+extra()"),
        ("a.py", "if x:\n    one()\nelse:\n    two()\n", "@@\n if x:\n     one()\n@@\n+extra()"),
        ("a.rs", "fn a() {\n    one();\n}\n", "@@\n fn a() {\n     one();\n@@\n+fn b() {}"),
        ("a.md", "# A\none\ntwo\n", "@@\n # A\n one\n@@\n+# B"),
        ("a.rst", "Title\n=====\n", "@@ Title\n+text"),
    ];
    for (path, text, hunks) in cases {
        assert_fails(patched(path, text, hunks), AmbiguousMatch, "only `+` lines");
    }
}

#[test]
fn a_patch_of_endless_anchors_or_hunks_is_refused_before_any_search() {
    let text = "a\n".repeat(20_000);
    assert_fails(patched("a.py", &text, &("@@ a\n".repeat(20_000) + "-a\n+b")), LimitReached, "more than 20 `@@`");
    assert_fails(patched("a.py", &text, &("@@\n a\n".repeat(20_000) + "@@\n-a")), LimitReached, "more than 20 `@@`");
    assert_fails(patched("a.py", &text, &"@@ a\n-a\n+b\n".repeat(20_000)), LimitReached, "more than 1000 hunks");
    assert_eq!(patched("a.py", "a\n", &("@@\n".repeat(20_000) + "-a\n+b")).unwrap(), "b\n");
}
