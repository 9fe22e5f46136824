//! An edit lands where every hint in it agrees, and its result says where that was.

use belay_base::ErrorCode::{AmbiguousMatch, NoMatch};
use serde_json::json;

use super::desk::{Desk, assert_fails, assert_has};

const PAY: &str = "def pay(user):\n    if user.ok:\n        charge(user)\n";
const PLANS: &str = "def trial():\n    if new:\n        return 0\n\ndef paid():\n    return 0\n";

#[test]
fn a_quote_with_too_little_indentation_stays_in_its_block() {
    let desk = Desk::having_read(&[("a.py", PAY)]);
    assert_fails(desk.replace("a.py", "charge(user)", "log(user)\ncharge(user)"), NoMatch, "3\t        charge(user)");
    assert_fails(
        desk.replace("a.py", "    charge(user)", "    log(user)\n        charge(user)"),
        NoMatch,
        "indentation",
    );
    desk.replace("a.py", "    charge(user)", "    log(user)\n    charge(user)").unwrap();
    assert_eq!(desk.text("a.py"), PAY.replace("        charge", "        log(user)\n        charge"));
}

#[test]
fn no_line_after_a_quote_without_indentation_falls_out_of_its_block() {
    let pay = "def pay(user):\n    if user.ok:\n        paid = charge(user)\n        mail(user)\n\ndef b():\n";
    let refused = [
        ("a.py", pay, "mail(user)", "log(user,\n        paid)\nsend(user)"),
        ("a.py", pay, "mail(user)", "\nmail(user)"),
        ("a.py", pay, "mail(user)\n\ndef b():", "log(user)\nmail(user)\n\ndef b():"),
        ("a.py", pay, "paid = charge(user)\n        mail", "paid = charge(user)\nlog(user)\n        mail"),
        ("a.py", pay, "charge(user)", "charge(user)\nlog(user)"),
        ("a.py", pay, "    if user.ok:\n    ", "    if user.ok:\n    log(user)\n    "),
        ("a.yaml", "steps:\n  - name: build\n    run: make\n", "name: build", "name: build\nif: main"),
    ];
    for (path, text, old, new) in refused {
        assert_fails(Desk::having_read(&[(path, text)]).replace(path, old, new), NoMatch, "wrong block");
    }
    let honest = [
        ("charge(user)", "charge(\n            user,\n        )"),
        ("mail(user)\n\ndef b():", "mail(user)\n\ndef a():\n    pass\n\ndef b():"),
        ("charge(user)\n        mail(user)", "charge(user)\n    else:\n        mail(user)"),
    ];
    for (old, new) in honest {
        let desk = Desk::having_read(&[("a.py", pay)]);
        desk.replace("a.py", old, new).unwrap();
        assert_eq!(desk.text("a.py"), pay.replace(old, new));
    }
}

#[test]
fn a_quote_does_not_match_a_part_of_a_name_or_number() {
    let cases = [
        ("max_retries = 10\n", "retries = 1"),
        ("$el = 1\n", "el = 1"),
        ("retries = 1.5\n", "retries = 1"),
        ("background-color: red;\n", "color: red"),
        ("background-color:red;\n", "color: red"),
        ("image: node-slim\n", "image: node"),
    ];
    for (text, old) in cases {
        assert_fails(Desk::having_read(&[("a", text)]).replace("a", old, "new"), NoMatch, "Quote whole words");
    }
}

#[test]
fn a_hunk_whose_hints_disagree_is_refused_with_the_real_lines() {
    let far = format!("{}limit = 1\n", "pass\n".repeat(40));
    let cases = [
        (PLANS, "@@ def trial():\n-    return 0\n+    return 30", AmbiguousMatch, "3\t        return 0"),
        (PLANS, "@@ def paid():\n-    if new:\n+    if old:", NoMatch, "at line 2, but not where its `@@`"),
        (PLANS, "@@ def free():\n-    if new:\n+    if old:", NoMatch, "does not have `def free():`"),
        (PLANS, "@@ def trial():\n+def free():\n+    return 1", AmbiguousMatch, "only `+` lines"),
        ("def a(): pass\n\ndef b():\n    go()\n", "@@ def a(): pass\n-    go()\n+    end()", NoMatch, "not where"),
        (&far, "@@ -2,1 +2,1 @@\n-limit = 1\n+limit = 2", NoMatch, "at line 41, but not near line 2"),
    ];
    for (text, hunk, code, said) in cases {
        let desk = Desk::having_read(&[("a.py", text)]);
        assert_fails(desk.patch(&format!("*** Update File: a.py\n{hunk}")), code, said);
        assert_eq!(desk.text("a.py"), text);
    }
}

#[test]
fn new_lines_follow_a_hunk_that_changes_nothing() {
    let desk = Desk::having_read(&[("a.py", "def a():\n    one()\n\ndef b():\n    two()\n")]);
    desk.patch("*** Update File: a.py\n@@\n def a():\n     one()\n@@\n+    extra()").unwrap();
    assert_eq!(desk.text("a.py"), "def a():\n    one()\n    extra()\n\ndef b():\n    two()\n");
}

#[test]
fn replacing_all_leaves_longer_words_and_says_so() {
    let desk = Desk::having_read(&[("a", "id = 1\nwidth = id\n")]);
    let said =
        desk.said("replace_in_file", json!({ "path": "a", "old_text": "id", "new_text": "key", "replace_all": true }));
    assert_eq!(desk.text("a"), "key = 1\nwidth = key\n");
    assert_has(&said, "left where it is a part of a longer word, at lines 2");
}

#[test]
fn the_result_shows_the_changed_lines_briefly() {
    let text: String = (1..=30_000).map(|number| format!("line {number};\n")).collect();
    let desk = Desk::having_read(&[("a", &text)]);
    let said = desk.patch("*** Update File: a\n-line 3;\n@@\n line 50;\n+1\n+2\n+3\n+4\n+5\n+6").unwrap();
    let wanted = "2\tline 2;\n3\tline 4;\n…\n49\tline 50;\n50\t1\n51\t2\n…\n54\t5\n55\t6\n56\tline 51;";
    assert_eq!(said, format!("Edited a (+6 -1 lines).\n{wanted}"));

    let edit = |nth: u32| json!({ "old_text": format!("line {};", nth * 30), "new_text": "changed" });
    let said = desk.said("replace_in_file", json!({ "path": "a", "edits": Vec::from_iter((1..=1_000).map(edit)) }));
    assert_eq!(desk.text("a").matches("changed").count(), 1_000);
    assert!(said.lines().count() < 30 && said.ends_with("[993 more places, from line 244.]"), "{said}");
}

#[test]
fn a_space_that_changes_the_meaning_is_not_forgiven() {
    let cases = [
        ("a.sh", "rm -rf $D /tmp\n", "rm -rf $D/tmp"),
        ("a.sh", "x = 1\n", "x=1"),
        ("a.yml", "run: rm * .o\n", "run: rm *.o"),
        ("a.py", "run('rm -rf $D /tmp')\n", "run('rm -rf $D/tmp')"),
        ("a.js", "find(\".a .b\");\n", "find(\".a.b\");"),
        ("a.json", "\"clean\": \"rm * .o\"\n", "\"clean\": \"rm *.o\""),
        ("a.css", ".a .b { x: 1 }\n", ".a.b { x: 1 }"),
        ("a.css", "a:hover { x: 1 }\n", "a :hover { x: 1 }"),
    ];
    for (path, text, old) in cases {
        let desk = Desk::having_read(&[(path, text)]);
        assert_fails(desk.replace(path, old, "new"), NoMatch, text.trim_end());
        assert_fails(desk.patch(&format!("*** Update File: {path}\n-{old}\n+new")), NoMatch, text.trim_end());
    }
    let desk = Desk::having_read(&[("a.css", ".a{x:1}\n")]);
    desk.replace("a.css", ".a { x: 1 }", ".a { x: 2 }").unwrap();
    assert_eq!(desk.text("a.css"), ".a{x:2}\n");
    let desk = Desk::having_read(&[("a.py", "f('s', a*b, 1)\n")]);
    desk.replace("a.py", "a * b, 1", "a * b, 2").unwrap();
    assert_eq!(desk.text("a.py"), "f('s', a*b, 2)\n");
}

#[test]
fn a_changed_mark_is_written_whole() {
    for new in ["a -- b", "a -> b", "a <- b"] {
        let desk = Desk::having_read(&[("a.md", "a — b")]);
        desk.replace("a.md", "a - b", new).unwrap();
        assert_eq!(desk.text("a.md"), new);
    }
}

#[test]
fn unchanged_lines_without_their_mark_do_not_shift_the_new_ones() {
    let cases = [
        ("a.py", PAY, "    if user.ok:\n+        log(user)\n        charge(user)"),
        ("a.py", PAY, "    if user.ok:\n-        charge(user)\n+        bill(user)"),
        ("a.yaml", "jobs:\n  lint:\n    os: linux\n", "    os: linux\n+    shell: sh"),
        ("a.rs", "fn a() {\n    one();\n}\n", "    one();\n+    two();"),
        ("a.c", "/*\n * One\n */\n", " * One\n+ * Two"),
    ];
    for (path, text, hunk) in cases {
        let desk = Desk::having_read(&[(path, text)]);
        assert_fails(desk.patch(&format!("*** Update File: {path}\n{hunk}")), NoMatch, "unchanged line with a space");
    }
    let desk = Desk::having_read(&[("a.py", PAY)]);
    desk.patch("*** Update File: a.py\n    if user.ok:\n-        charge(user)").unwrap();
    assert_eq!(desk.text("a.py"), "def pay(user):\n    if user.ok:\n");
}

#[test]
fn indentation_is_added_only_to_a_line_that_is_quoted_with_all_of_its_own() {
    let cases = [
        ("a.py", "charge(user)", "        bill(user)"),
        ("a.py", "charge(user)", "        log(user)\n        charge(user)"),
        ("a.py", "    charge(user)", "        bill(user)"),
        ("a.js", "charge(user)", "        bill(user)"),
        ("a.js", "charge( user )", "        bill(user)"),
    ];
    for (path, old, new) in cases {
        assert_fails(Desk::having_read(&[(path, PAY)]).replace(path, old, new), NoMatch, "all of its indentation");
    }
    let desk = Desk::having_read(&[("a.py", &format!("{PAY}    mail(user)\n"))]);
    desk.replace("a.py", "    mail(user)", "        mail(user)").unwrap();
    assert_eq!(desk.text("a.py"), format!("{PAY}        mail(user)\n"));
}

#[test]
fn new_lines_part_no_signature_from_its_brace_and_no_decorator_from_its_definition() {
    let cached = "@cache\ndef load():\n    pass\n";
    let refused = [
        ("a.c", "int one()\n{\n  go();\n}\n", "@@ int one()\n+int two();"),
        ("a.c", "int one()\n{\n  go();\n}\n", "@@\n int one()\n@@\n+  start();"),
        ("a.cpp", "A::A()\n  : b(1)\n{\n}\n", "@@ A::A()\n+  start();"),
        ("a.cs", "[Fact]\nvoid One() { }\n", "@@ [Fact]\n+void Two() { }"),
        ("a.rs", "#[test]\nfn one() {}\n", "@@ #[test]\n+fn two() {}"),
        ("a.rs", "/// One.\nfn one() {}\n", "@@ /// One.\n+fn two() {}"),
        ("a.py", cached, "@@ @cache\n+def save():\n+    pass"),
        ("a.py", cached, "@@ @cache\n+@cache\n+def save():\n+    pass"),
        ("a.py", "@route(\n    '/',\n)\ndef home():\n    pass\n", "@@\n     '/',\n )\n@@\n+limit = 1"),
    ];
    for (path, text, hunk) in refused {
        let desk = Desk::having_read(&[(path, text)]);
        assert_fails(desk.patch(&format!("*** Update File: {path}\n{hunk}")), AmbiguousMatch, "only `+` lines");
    }
    let desk = Desk::having_read(&[("a.py", cached)]);
    desk.patch("*** Update File: a.py\n@@ @cache\n+@timed\n@@ def load():\n+    start()").unwrap();
    assert_eq!(desk.text("a.py"), "@cache\n@timed\ndef load():\n    start()\n    pass\n");
}
