use std::time::{Duration, Instant};

use super::desk::{Desk, assert_has};

const ALARM: &str = "new syntax error";

/// The result of writing `after` over `before`. An empty `before` stands for no file.
fn written(path: &str, before: &str, after: &str) -> String {
    let desk = if before.is_empty() { Desk::new(&[]) } else { Desk::having_read(&[(path, before)]) };
    let result = desk.write(path, after).unwrap();
    assert_eq!(desk.text(path), after);
    result
}

#[test]
fn an_edit_that_breaks_the_syntax_is_made_and_told_with_its_line() {
    let cases = [
        ("a.rs", "fn a() {\n    b(1);\n}\n", "b(1)", "b(1", 2),
        ("a.py", "x = 1\ndef a():\n    pass\n", "a():", "a()", 2),
        ("a.js", "let a;\nlet b = [1];\n", "[1]", "[1", 2),
        ("a.ts", "let a;\nlet b: number = 1;\n", "= 1", "= = 1", 2),
        ("a.tsx", "let a;\nlet b = <p>1</p>;\n", "</p>", "</p", 2),
        ("a.go", "package a\nfunc a() {\n\tb(1)\n}\n", "b(1)", "b(1))", 3),
        ("A.java", "class A {\n  int a = 1;\n}\n", "1;", "1", 2),
        ("a.c", "int a(void) {\n  return 1;\n}\n", "1;", "1", 2),
        ("a.cpp", "int a() {\n  return (1);\n}\n", "(1)", "(1", 2),
        ("A.cs", "class A {\n  int a = (1);\n}\n", "(1)", "(1", 2),
        ("a.json", "{\n\"a\": 1,\n\"b\": 2\n}\n", "1,", "1", 3),
        ("package.json", "{\n\"a\": 1\n}\n", "1", "1 // one", 2),
        ("tsconfig.json", "{\n// why\n\"a\": [1],\n}\n", "[1]", "[1 2]", 3),
        ("own.json", "{\n// why\n\"a\": [1]\n}\n", "[1]", "[1 2]", 3),
        ("a.yml", "a: !Ref b\n---\nc: ${{ d }}\ne: 1\n", "e: 1", "e: f: 1", 4),
        ("a.toml", "a = 1\nb = 2\n", "b = 2", "a = 2", 2),
    ];
    for (path, text, old, new, line) in cases {
        let desk = Desk::having_read(&[(path, text)]);
        assert_has(&desk.replace(path, old, new).unwrap(), &format!("{path} seems to have a {ALARM} at line {line} "));
        assert_eq!(desk.text(path), text.replace(old, new));
    }
}

#[test]
fn what_is_valid_in_its_dialect_raises_no_alarm() {
    let cases = [
        ("tsconfig.base.json", "{}\n", "{\n// why\n\"a\": 1,\n}\n"),
        (".vscode/extensions.json", "", "/* why */ {}\n"),
        ("a.jsonc", "", "// why\n[1,]\n"),
        ("own.json", "// why\n{}\n", "// why\n{\"a\": 1,}\n"),
        ("a.yaml", "", "a: &x !GetAtt b.c\nd: *x\n---\ne: !!python/name:f.g\n"),
        ("ci.yml", "", "a:\n  b: [\n    1,\n  ]\n  c: 2\n"),
        ("chart.yaml", "a: 1\n", "{{- if .Values.a }}\na: 1\n{{- end }}\n"),
        ("new-chart.yaml", "", "a: {{ .Values.a }}-{{ .Values.b }}\n"),
        ("a.h", "", "API_BEGIN\nEXPORT int WINAPI a(IN int b) NOTHROW;\nAPI_END\n"),
        ("b.h", "int a();\n", "#ifdef __cplusplus\nextern \"C\" {\n#endif\nint a();\n#ifdef __cplusplus\n}\n#endif\n"),
        ("a.go", "", "package a\ntype A struct{}"),
        ("a.txt", "", "fn ((\n"),
    ];
    for (path, before, after) in cases {
        let result = written(path, before, after);
        assert!(!result.contains(ALARM), "{result}");
    }
}

#[test]
fn an_error_that_was_there_is_not_told_but_a_second_one_is() {
    let broken = "fn a() {\n    let = ;\n}\n\nfn b() {\n    c(1);\n}\n";
    for (path, before, after) in [
        ("a.rs", broken, format!("// One.\n// Two.\n{broken}")),
        ("a.rs", broken, broken.replace("let = ;", "let = ; // Later.")),
        ("a.json", "{\n\"a\" 1}\n", "{\n\n\"b\" 1}\n".into()),
    ] {
        assert!(!written(path, before, &after).contains(ALARM), "{after}");
    }
    assert_has(&written("a.rs", broken, &broken.replace("c(1);", "c(1 2);")), "at line 6 ");
}

#[test]
fn a_patch_tells_each_file_that_it_breaks_and_none_that_it_only_moves() {
    let desk = Desk::having_read(&[("old.py", "def (:\nx = 1\n"), ("b.toml", "a = 1\r\nb = 2\r\n")]);
    let body = "*** Update File: old.py\n*** Move to: new.py\n-x = 1\n+x = 2\n\
        *** Update File: b.toml\n-b = 2\n+b =\n*** Add File: c.json\n+{";
    let result = desk.patch(body).unwrap();
    assert_eq!(result.matches(ALARM).count(), 2, "{result}");
    assert_has(&result, &format!("b.toml seems to have a {ALARM} at line 2 "));
    assert_has(&result, &format!("c.json seems to have a {ALARM} at line 1 "));
}

#[test]
fn a_huge_or_deep_file_neither_holds_an_edit_up_nor_overflows_the_stack() {
    let deep = "[".repeat(200_000) + "\n";
    let noise = "} ) < ( ' { a ] / `\n".repeat(90_000);
    for (path, text) in [("a.json", &deep), ("a.jsonc", &deep), ("a.yml", &deep), ("a.js", &deep), ("a.cpp", &noise)] {
        let started = Instant::now();
        written(path, "", text);
        assert!(started.elapsed() < Duration::from_secs(30), "{path}");
    }
    written("a.toml", "", &format!("a = {deep}"));
    assert!(!written("a.json", "", &"{ \n".repeat(1_000_000)).contains(ALARM));
}
