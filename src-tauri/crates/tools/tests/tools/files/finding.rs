use belay_base::ErrorCode::{IgnoredPath, InvalidArguments};
use belay_workspace::Options;
use serde_json::json;

use super::desk::{Desk, assert_fails, assert_has};
use super::reading::GBK;

const IGNORED: &str = "[Skipped paths: 1 ignored by .gitignore (`include_ignored` takes them in).]";

#[test]
fn dotfiles_are_in_and_what_git_ignores_is_out() {
    let desk = Desk::new(&[
        ("../.gitignore", "node_modules/\n"),
        (".github/a.md", "plain"),
        ("node_modules/b.md", "needle"),
        ("lib/.git/c.md", "needle"),
    ]);
    let cases = [
        ("list_files", json!({ "path": ".", "pattern": "**/*.md" }), format!(".github/a.md\n{IGNORED}")),
        ("list_files", json!({ "path": "" }), format!(".github/\nlib/\n{IGNORED}")),
        (
            "list_files",
            json!({ "pattern": "B.M", "recursive": true, "include_ignored": true }),
            "node_modules/b.md".into(),
        ),
        ("list_files", json!({ "path": "node_modules" }), "node_modules/b.md".into()),
        ("search_files", json!({ "pattern": "needle" }), format!("[No matches.]\n{IGNORED}")),
        (
            "search_files",
            json!({ "pattern": "needle", "include_ignored": true }),
            "node_modules/b.md\n1\tneedle".into(),
        ),
    ];
    for (tool, arguments, wanted) in cases {
        assert_eq!(desk.said(tool, arguments), wanted);
    }
}

#[test]
fn search_finds_text_in_any_encoding() {
    let desk = Desk::new(&[
        ("a.md", "x\r\n总金额\r\n"),
        ("b.txt", "x\r总金额\ry"),
        ("binary", "总金额\0"),
        (".env", "总金额"),
    ]);
    desk.put("gbk.c", GBK);
    desk.put("wide.txt", b"\xFF\xFE\x3B\x60\xD1\x91\x9D\x98");
    let hits = "a.md\n2\t总金额\nb.txt\n2\t总金额\ngbk.c\n1\t// 计算订单的总金额\nwide.txt\n1\t总金额";
    let skipped = "[Skipped paths: 1 secret (read one by its name); 1 binary.]";
    assert_eq!(desk.said("search_files", json!({ "pattern": "总金额$" })), format!("{hits}\n{skipped}"));
    assert_eq!(desk.said("search_files", json!({ "pattern": "总", "glob": "*.md" })), "a.md\n2\t总金额");
    assert_fails(desk.call("search_files", json!({ "pattern": "f(" })), InvalidArguments, "unclosed group");
}

#[test]
fn a_hit_in_a_large_file_or_a_long_line_is_found_and_cut() {
    let desk =
        Desk::new(&[("a", &format!("{}{}needle{}", "line\n".repeat(1_000_000), "é".repeat(999), "z".repeat(999)))]);
    let wanted = format!("a\n1000001\t…{}needle{}…", "é".repeat(50), "z".repeat(194));
    assert_eq!(desk.said("search_files", json!({ "pattern": "needle", "path": "a" })), wanted);
}

#[test]
fn a_hidden_path_is_absent_everywhere() {
    let names = ["private/plan.py", "plan.py.bak", "denied/plan.py"];
    let desk = Desk::new(&names.map(|name| (name, "def needle(): pass")));
    desk.put(".belayignore", "private/\r\n*.bak\r\n");
    desk.put("private/.belayignore", "!plan.py\n");
    desk.context.files.configure(Options { hidden: vec!["denied".into()], ..Options::default() }).unwrap();
    for result in names.iter().flat_map(|name| desk.every_tool_on(name)) {
        assert_fails(result, IgnoredPath, "kept from you");
    }
    assert_eq!(desk.said("list_files", json!({ "recursive": true, "include_ignored": true })), ".belayignore");
    assert_eq!(desk.said("search_files", json!({ "pattern": "needle", "include_ignored": true })), "[No matches.]");
    assert!(!desk.said("read_many_files", json!({ "paths": ["**"] })).contains("plan"));
    assert_eq!(
        desk.call("read_file", json!({ "path": "plan.py" })).unwrap_err().message,
        "plan.py does not exist. Check the path."
    );
}

#[test]
fn definitions_come_from_each_language() {
    let cases = [
        ("a.rs", "struct A;\nfn f() {\n  g();\n}", "1\tstruct A;\n2\tfn f() {"),
        ("a.py", "class A:\n  def f(self):\n    g()", "1\tclass A:\n2\t  def f(self):"),
        ("a.js", "class A {}\nconst f = () => {\n  g();\n};", "1\tclass A {}\n2\tconst f = () => {"),
        (
            "a.ts",
            "type A = 1;\ninterface B {}\nfunction f(): A {\n  g();\n}",
            "1\ttype A = 1;\n2\tinterface B {}\n3\tfunction f(): A {",
        ),
        ("a.tsx", "function F() {\n  return <G />;\n}", "1\tfunction F() {"),
        ("a.go", "package a\ntype A struct{}\nfunc f() {\n  g()\n}", "2\ttype A struct{}\n3\tfunc f() {"),
        ("a.java", "class A {\n  void f() {\n    g();\n  }\n}", "1\tclass A {\n2\t  void f() {"),
        ("a.c", "struct a { int b; };\nint f(void) {\n  g();\n}", "1\tstruct a { int b; };\n2\tint f(void) {"),
        ("a.cpp", "class A {};\nint A::f() {\n  g();\n}", "1\tclass A {};\n2\tint A::f() {"),
        ("a.cs", "class A {\n  void F() {\n    G();\n  }\n}", "1\tclass A {\n2\t  void F() {"),
    ];
    let desk = Desk::new(&cases.map(|(name, source, _)| (name, source)));
    let all = desk.said("list_code_definition_names", json!({ "path": "." }));
    for (name, _, wanted) in cases {
        assert_eq!(desk.said("list_code_definition_names", json!({ "path": name })), format!("{name}\n{wanted}"));
        assert_has(&all, wanted);
    }
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::symlink;
    use std::path::Path;

    use belay_base::ErrorCode::{OutsideWorkspace, WrongFileType};
    use belay_tools::Effect;

    use super::*;

    #[test]
    fn every_tool_stays_inside() {
        let desk = Desk::new(&[("../x", "a"), ("../work-2/x", "a")]);
        for (target, name) in [("../x", "link"), ("../work-2", "folder"), ("../new", "dangling")] {
            symlink(target, desk.path(name)).unwrap();
        }
        let sibling = format!("{}-2/x", desk.context.files.root().display());
        for path in ["../x", &sibling, "link", "folder/x", "folder/*", "dangling", "gone/../../x", "../home/x"] {
            desk.every_tool_on(path).into_iter().for_each(|result| assert_fails(result, OutsideWorkspace, "outside"));
        }
        assert_eq!(
            desk.said("search_files", json!({ "pattern": "a" })),
            "[No matches.]\n[Skipped paths: 3 linked (name a link to follow it).]"
        );
        assert_eq!((desk.text("../x").as_str(), desk.path("../new").exists()), ("a", false));
    }

    #[test]
    fn a_pipe_and_a_dangling_link_are_skipped_with_a_reason() {
        let desk = Desk::new(&[("z", "a")]);
        assert!(std::process::Command::new("mkfifo").arg(desk.path(".env")).status().unwrap().success());
        symlink("gone", desk.path("link")).unwrap();
        assert_fails(desk.call("read_file", json!({ "path": ".env" })), WrongFileType, "is a pipe");
        assert_fails(desk.write(".env", "x"), WrongFileType, "is a pipe");
        assert_eq!(
            desk.said("list_files", json!({})),
            ".env (pipe, socket or device: not readable)\nlink (link to nothing)\nz"
        );
        for said in [
            desk.said("search_files", json!({ "pattern": "a" })),
            desk.said("read_many_files", json!({ "paths": ["*"] })),
        ] {
            assert_has(&said, "1\ta\n");
            assert_has(&said, "1 pipe, socket or device");
        }
    }

    #[test]
    fn a_link_is_no_way_around_a_rule() {
        let desk = Desk::new(&[(".belayignore", "private"), ("private", "a"), (".env", "a")]);
        symlink("private", desk.path("public")).unwrap();
        symlink(".env", desk.path("notes")).unwrap();
        desk.every_tool_on("public").into_iter().for_each(|result| assert_fails(result, IgnoredPath, "kept from you"));
        for tool in ["read_file", "search_files", "list_code_definition_names"] {
            let pattern = (tool == "search_files").then_some("a");
            let effect = desk.prepare(tool, json!({ "path": "notes", "pattern": pattern })).unwrap().effect;
            assert!(matches!(effect, Effect::Read(paths) if paths == [".env", "notes"].map(Path::new)));
        }
    }
}

#[test]
fn a_glob_may_be_absolute_or_a_list() {
    let desk = Desk::new(&[("n.py", "x"), ("src/a.py", "x"), ("src/b.js", "x"), ("src/c.md", "x")]);
    let search = |glob: &str| desk.call("search_files", json!({ "pattern": "x", "glob": glob }));
    let list = |pattern: &str| desk.said("list_files", json!({ "pattern": pattern }));
    let absolute = belay_workspace::slashed(&desk.path("src/*.py"));
    assert_eq!([search(&absolute).unwrap(), list(&absolute)], ["src/a.py\n1\tx", "src/a.py"]);
    for glob in ["*.js,*.md", "*.js, *.md", "*.js|*.md", "*.{js,md}", "!n.py,a.py"] {
        assert_eq!(search(glob).unwrap(), "src/b.js\n1\tx\nsrc/c.md\n1\tx", "{glob}");
    }
    assert_fails(search("*.py,!n.py"), InvalidArguments, "only at the start");
    assert_fails(search("../*.py"), InvalidArguments, "leads out of the folder");
    assert_eq!(list("*.py"), "n.py\n[Only this folder's own entries; `recursive` looks in subfolders.]");
}
