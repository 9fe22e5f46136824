//! What an edit does not mean to change stays as the file has it, or the edit is refused.

use belay_base::ErrorCode::{InvalidArguments, NoMatch};
use belay_workspace::Edit;

use crate::scratch::{Scratch, hunks};

fn straight(text: &str) -> String {
    text.replace('’', "'").replace(['“', '”'], "\"").replace('–', "-").replace('…', "...").replace('\u{A0}', " ")
}

#[test]
fn marks_that_were_typed_straight_stay_as_the_file_has_them() {
    let cases = [
        ("warn('It isn’t here')\n", "fail('It isn’t here', 2)\n"),
        ("warn('It isn’t here')\n", "if lost:\n    warn('It isn’t here')\n    log('lost')\n"),
        ("stop()\nwarn('It isn’t here')\n", "warn('It isn’t here')\nstop()\n"),
        ("warn('It isn’t here')\n", "warn('Gone')\n"),
        ("say(\"Press “Go” twice\")\n", "ui.show(\"Press “Go” twice\")\n"),
        ("Wait… it’s 3 – or 4\u{A0}km away.\n", "Oh, Wait… it’s 3 – or 4\u{A0}km off.\n"),
    ];
    let scratch = Scratch::new();
    for (text, wanted) in cases {
        let [old, new] = [text, wanted].map(straight);
        assert_eq!(scratch.edited_as("a.py", text, &[Edit::new(&old, &new, false)]).unwrap(), wanted);
        let marked = |mark: char, side: &str| side.lines().map(|line| format!("\n{mark}{line}")).collect::<String>();
        let edits = hunks(&format!("@@{}{}", marked('-', &old), marked('+', &new))).unwrap();
        assert_eq!(scratch.edited_as("a.py", text, &edits).unwrap(), wanted);
    }
}

#[test]
fn marks_that_were_typed_curly_stay_straight() {
    let edit = Edit::new("say(“hi”)", "shout(“hi”) or stop()", false);
    assert_eq!(Scratch::new().edited_as("a.py", "say(\"hi\")\n", &[edit]).unwrap(), "shout(\"hi\") or stop()\n");
}

#[test]
fn a_mark_in_doubt_is_refused_with_the_real_line() {
    let cases = [
        ("mode = 0  # or “fast”", "mode = \"fast\""),
        ("run()  # not run(“all”)", "run(\"all\")"),
        ("say(\"Press “Go” twice\")", "say(\"Press \" + key + \" twice\")"),
        ("warn('It isn’t here')", "warn('It wasn't there')"),
        ("name = “Ada”", "name = \"Ada\""),
    ];
    let scratch = Scratch::new();
    for (line, new) in cases {
        let error = scratch.edited_as("a.py", line, &[Edit::new(&straight(line), new, false)]).unwrap_err();
        assert_eq!(error.code, NoMatch);
        assert!(error.message.contains("other quotation marks") && error.message.contains(line), "{error}");
    }
}

const LOOP: &str = "def drain(q):\n    while q:\n        q.pop()\n        trace()\n    close(q)\n";

#[test]
fn left_out_indentation_never_goes_to_another_line() {
    let cases = [
        ("a.py", LOOP, "trace()\n    close(q)", "close(q)"),
        ("a.py", LOOP, "trace( )\n    close(q)", "close(q)"),
        ("a.py", LOOP, "trace()\n    close(q)", "close(q, True)\n    done()"),
        ("a.py", LOOP, "trace()\n    close", "shut"),
        ("a.py", LOOP, "trace()\n    ", ""),
        ("a.py", LOOP, "while q:\n        q.pop()\n        trace()", "q.pop()\n        trace()"),
        ("a.js", "{\n  a();\n  b();\n}\n", "b();\n}", "}"),
        ("a.js", "{\n  a();\n  b();\n}\n", "a();\n  b();", "b();\na();"),
    ];
    let scratch = Scratch::new();
    for (name, text, old, new) in cases {
        let result = scratch.edited_as(name, text, &[Edit::new(old, new, false)]);
        assert_eq!(result.map_err(|error| error.code), Err(NoMatch), "{old:?} to {new:?}");
    }
}

#[test]
fn a_quote_from_the_first_word_applies_where_every_level_is_certain() {
    let cases = [
        ("trace()\n    close(q)", "log()\n    shut(q)"),
        ("q.pop()\n        trace()", "trace()"),
        ("trace()\n    close(q)", "trace()"),
        ("while q:\n        q.pop()\n        trace()", "q.pop()\n    trace()"),
    ];
    let scratch = Scratch::new();
    for (old, new) in cases {
        assert_eq!(scratch.edited_as("a.py", LOOP, &[Edit::new(old, new, false)]).unwrap(), LOOP.replace(old, new));
    }
}

#[test]
fn a_ruby_methods_handlers_are_in_its_block() {
    let text = "def load\n  read\nrescue IOError\n  warn 1\nensure\n  close\nend\n\ndef save\n  warn 1\nend\n";
    let edits = hunks("@@ def load\n-  warn 1\n+  warn 2\n@@ def load\n-  close\n+  shut").unwrap();
    let wanted = text.replacen("warn 1", "warn 2", 1).replace("close", "shut");
    assert_eq!(Scratch::new().edited_as("a.rb", text, &edits).unwrap(), wanted);
}

#[test]
fn placeholders_around_an_insertion_and_quotes_escaped_twice_are_refused() {
    let text = "open(\"in\")\nopen(\"out\")\n";
    let cases = [
        ("// ... existing code ...\nopen(\"in\")\nopen(\"out\")\nrun()\n", "around the edit"),
        ("open(\\\"in\\\")\nopen(\\\"out\\\")\nrun()\n", "backslash before each"),
    ];
    for (new, said) in cases {
        let error = Scratch::new().edited_as("a.js", text, &[Edit::new(text, new, false)]).unwrap_err();
        assert_eq!(error.code, InvalidArguments);
        assert!(error.message.contains(said), "{error}");
    }
}

#[test]
fn a_line_with_several_matches_is_named_once() {
    let error = Scratch::new().edited("n + n\nn\n", &[Edit::new("n", "m", false)]).unwrap_err();
    assert!(error.message.contains("at lines 1, 2."), "{error}");
}

#[test]
fn whitespace_that_is_content_is_never_fitted() {
    let cases = [
        ("a.go", "func f() {\n\tload(old)\n}\n", "    load(old)", "    load(`\nspec:\n    name: x\n`)"),
        ("a.go", "func f() {\n\tx  := 1\n}\n", "\tx := 1", "\tx := 1\n\tload(`\nspec:\n    name: x\n`)"),
        ("a.rs", "fn f() {\n\tload(old);\n}\n", "    load(old);", "    load(r#\"\nspec:\n    \"a\": 1\n\"#);"),
        ("a.cs", "void F() {\n\tLoad(old);\n}\n", "    Load(old);", "    Load(@\"\nspec:\n    a: 1\n\");"),
        ("a.php", "function f() {\n\tload($old);\n}\n", "    load($old);", "    load('\nspec:\n    a: 1\n');"),
        ("a.sh", "f() {\n\tfoo\n}\n", "    foo", "    python -c '\nif a:\n    b()\n'"),
        ("a.html", "<div>\n\t<br>\n</div>\n", "    <br>", "    <pre>\nif a:\n    b()\n</pre>"),
        ("a.sh", "f() {\n\tfoo\n}\n", "    foo", "    cat <<'EOF'\na:\n    b: 1\nEOF"),
        ("Makefile", "SRC = \\\n    a.c\n", "SRC = \\\n\ta.c", "SRC = \\\n\ta.c\nclean:\n\trm a"),
        ("Makefile", "all:\n\tcc a.c\n", "all:\n    cc a.c", "all:\n    cc a.c\nifdef D\n    CFLAGS += -g\nendif"),
        ("a.py", "x = s.replace('\u{A0}', ' ')\n", "x = s.replace(' ', ' ')", "y = s.replace(' ', ' ').strip()"),
        ("a.py", "x = s.split('a  b')\n", "x = s.split('a b')", "if s:\n    x = s.split('a b')"),
        ("a.tsv", "id\tname\n1\tBob\n", "1    Bob", "1    Bob\n2    Al"),
    ];
    let scratch = Scratch::new();
    let marked = |mark: char, side: &str| side.lines().map(|line| format!("\n{mark}{line}")).collect::<String>();
    for (name, text, old, new) in cases {
        let hunk = hunks(&format!("@@{}{}", marked('-', old), marked('+', new))).unwrap();
        for edits in [vec![Edit::new(old, new, false)], hunk] {
            let error = scratch.edited_as(name, text, &edits).unwrap_err();
            assert!(error.message.contains("whitespace has a meaning"), "{new}: {}", error.message);
        }
    }
    let recipe = Edit::new("all:\n    cc a.c", "all:\n    cc a.c\n    strip a", false);
    assert_eq!(scratch.edited_as("Makefile", "all:\n\tcc a.c\n", &[recipe]).unwrap(), "all:\n\tcc a.c\n\tstrip a\n");
}

#[test]
fn a_blank_line_that_was_not_quoted_does_not_part_a_decorator_from_its_definition() {
    let edit = Edit::new("import a\n\ndef f():", "import a\n\n@cache\ndef f():", false);
    let edited = Scratch::new().edited_as("a.py", "import a\n\n\ndef f():\n    pass\n", &[edit]);
    assert_eq!(edited.unwrap(), "import a\n\n\n@cache\ndef f():\n    pass\n");
}

#[test]
fn marks_that_open_no_string_leave_the_fitting_alone() {
    let new = "    // a ` b\n    f::<'a>('\"');\n    g::<'a>('\"');\n    // c ` d";
    let edited = Scratch::new().edited_as("a.rs", "fn f() {\n\told();\n}\n", &[Edit::new("    old();", new, false)]);
    assert_eq!(edited.unwrap(), format!("fn f() {{\n{}\n}}\n", new.replace("    ", "\t")));
}
