//! What is declared outranks a guess, and a doubtful guess is not written on.

use belay_base::ErrorCode::EncodingError;
use belay_workspace::Options;
use encoding_rs::Encoding;
use serde_json::json;

use super::desk::{Desk, assert_fails, assert_has};

fn encode(label: &str, text: &str) -> Vec<u8> {
    let (bytes, _, lossy) = Encoding::for_label(label.as_bytes()).unwrap().encode(text);
    assert!(!lossy, "{label} has no {text}");
    bytes.into()
}

/// Reads a file, and adds `letters` to its line `x = 1`.
#[track_caller]
fn assert_written_in(desk: &Desk, path: &str, label: &str, start: &str, letters: &str) {
    desk.put(path, encode(label, &format!("{start}\nx = 1\n")));
    assert_has(&desk.read(path), start.lines().last().unwrap_or_default());
    desk.replace(path, "x = 1", &format!("x = 1 {letters}")).unwrap();
    assert_eq!(desk.bytes(path), encode(label, &format!("{start}\nx = 1 {letters}\n")), "{path}: {start}");
}

#[test]
fn a_box_around_a_comment_does_not_decide_the_encoding() {
    let rule = "═".repeat(30);
    let boxed = format!("/*╔{rule}╗\n{}  ║ 计算订单的总金额 ║\n  ╚{rule}╝*/", "  ║      ║\n".repeat(9));
    for start in ["/* ══════════ */\n// 计算订单的总金额", &boxed] {
        assert_written_in(&Desk::new(&[]), "a.c", "gbk", start, "// 最大值");
    }
    assert_written_in(&Desk::new(&[]), "a.c", "big5", "/* ══════════ */\n// 計算訂單的總金額，包含稅費", "// 最大值");
}

#[test]
fn a_few_accents_are_western_unless_the_locale_says_otherwise() {
    let words = [
        ("não", "há ação"),
        ("você", "não"),
        ("preço", "médio"),
        ("código", "não"),
        ("año", "¿qué?"),
        ("nº", "não"),
        ("Größe", "für"),
        ("è", "già"),
        ("déjà", "ça"),
        ("£5", "or €6"),
        ("på", "øl"),
        ("20°", "±1"),
    ];
    for (word, letters) in words {
        assert_written_in(&Desk::new(&[]), "a.pas", "windows-1252", &format!("const Msg = '{word}';"), letters);
    }
    for (locale, label, word, letters) in
        [("cs-CZ", "windows-1250", "počet", "řádků"), ("zh-Hans-CN", "gbk", "按键", "最大值")]
    {
        let desk = Desk::new(&[]);
        desk.context.files.configure(Options { locale: Some(locale.into()), ..Options::default() }).unwrap();
        assert_written_in(&desk, "a.c", label, &format!("// {word}"), letters);
    }
}

#[test]
fn the_workspaces_other_files_are_a_hint() {
    for neighbour in ["src/b.c", "lib/b.c"] {
        let desk = Desk::new(&[]);
        desk.put(neighbour, encode("gbk", "// 计算订单的总金额，包含税费\n"));
        assert_written_in(&desk, "src/a.c", "gbk", "// 按键", "最大值");
        assert_has(&desk.said("search_files", json!({ "pattern": "按键" })), "src/a.c");
    }
}

#[test]
fn a_doubtful_guess_takes_only_ascii_until_the_encoding_is_named() {
    let desk = Desk::new(&[]);
    desk.put("a.c", encode("gbk", "// 按键\nx = 1\n"));
    assert_has(&desk.read("a.c"), "which is not certain");
    desk.replace("a.c", "x = 1", "x = 2").unwrap();
    assert_fails(desk.replace("a.c", "x = 2", "x = 2 // 最大"), EncodingError, "could be garbled");
    desk.said("read_file", json!({ "path": "a.c", "encoding": "gbk" }));
    desk.replace("a.c", "x = 2", "x = 2 // 最").unwrap();
    desk.replace("a.c", "最", "最大").unwrap();
    assert_eq!(desk.bytes("a.c"), encode("gbk", "// 按键\nx = 2 // 最大\n"));
}

#[test]
fn a_declaration_decides_for_ascii_files_and_short_ones() {
    let latin = "root = true\n[*]\ncharset = latin1\n";
    let cases = [
        (("", ""), "a.xml", "latin1", "<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>", "Größe"),
        (("", ""), "a.py", "gbk", "#!/usr/bin/python\n# coding=cp936\n# 按键", "最大值"),
        (("", ""), "a.html", "shift_jis", "<head><meta charset=Shift_JIS>", "語"),
        (("", ""), "a.html", "gbk", "<meta http-equiv='Content-Type' content='text/html; charset=gbk'>", "中"),
        (("", ""), "a.html", "utf-8", "<!-- <meta charset=gbk> --><script>'<meta charset=gbk>'</script>", "中"),
        (("", ""), "a.html", "utf-8", "<meta name=\"description\" content=\"on charset=gbk\">", "中"),
        (("", ""), "a.py", "utf-8", "import os\n# coding: gbk", "中"),
        (("", ""), "a.css", "windows-1251", "@charset \"windows-1251\";", "да"),
        (("", ""), "a.el", "euc-jp", ";; -*- mode: lisp; coding: euc-jp-unix -*-", "語"),
        (("", ""), "a.md", "utf-8", "# Encoding: gbk", "最大值"),
        ((".editorconfig", latin), "sub/a.c", "latin1", "//", "5 €"),
        ((".editorconfig", latin), "a.py", "utf-8", "# coding: utf-8", "é"),
        ((".editorconfig", "\u{FEFF}[*.h]\r\ncharset = latin1\r\n"), "a.c", "utf-8", "//", "é"),
        ((".editorconfig", "[*]\ncharset = utf-8\n"), "a.c", "gbk", "// 计算订单的总金额", "最大值"),
        ((".editorconfig", "[*]\ncharset = klingon\n"), "a.sh", "utf-8", "#!/bin/sh\n# encoding: gbk", "é"),
        ((".gitattributes", "*.c text working-tree-encoding=GBK\n"), "sub/a.c", "gbk", "// 按键", "最大值"),
        ((".gitattributes", "*.c encoding=gbk\na.c -encoding\n"), "a.c", "utf-8", "//", "最大值"),
    ];
    for (rules, path, label, start, letters) in cases {
        let desk = Desk::new(if rules.0.is_empty() { &[] } else { std::slice::from_ref(&rules) });
        assert_written_in(&desk, path, label, start, letters);
    }
}

#[test]
fn a_declaration_that_the_text_goes_beyond_or_against_stops_the_edit() {
    let xml = "<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>\n<t>5</t>\n";
    let desk = Desk::having_read(&[("a.xml", xml), ("a.py", "# coding: latin-1\n# Größe\nx = 1\n")]);
    assert_fails(
        desk.replace("a.xml", "<t>5", "<t>5 €"),
        EncodingError,
        "declared to be in ISO-8859-1, which has no €",
    );
    assert_fails(desk.replace("a.py", "x = 1", "x = 'é'"), EncodingError, "read as UTF-8, which is not certain");
    desk.write("b.py", "# coding: cp437\n").unwrap();
    assert_fails(desk.write("b.py", "# coding: cp437\né\n"), EncodingError, "writes only ASCII");
    assert_fails(desk.write("c.py", "# coding: iso-8859-9\n€\n"), EncodingError, "which has no €");
    let converted = xml.replace("ISO-8859-1", "UTF-8").replace("<t>5", "<t>5 €");
    desk.write("a.xml", &converted).unwrap();
    assert_eq!(desk.text("a.xml"), converted);
}

#[test]
fn a_new_file_is_written_as_the_project_asks() {
    let editor = "[*]\nend_of_line = lf\n[*.cs]\ncharset = utf-8-bom\nend_of_line = CRLF\n[*.rc]\ncharset = utf-16le\n";
    let git = "*.bat text eol=crlf\nraw.bat -text\n*.ps1 working-tree-encoding=UTF-16LE\n";
    let desk = Desk::new(&[(".editorconfig", editor), (".gitattributes", git), ("sub/.editorconfig", "root = true\n")]);
    let cases: [(_, _, &[u8]); 9] = [
        ("a.bat", "a\nb\n", b"a\r\nb\r\n"),
        ("raw.bat", "a\n", b"a\n"),
        ("a.txt", "a\r\nb\r\n", b"a\nb\n"),
        ("sub/a.txt", "a\r\nb\n", b"a\r\nb\n"),
        ("a.cs", "é\n", b"\xEF\xBB\xBF\xC3\xA9\r\n"),
        ("b.cs", "\u{FEFF}a", b"\xEF\xBB\xBFa"),
        ("a.rc", "a\n", b"\xFF\xFEa\0\n\0"),
        ("a.ps1", "a\n", b"a\0\n\0"),
        ("a.py", "# coding: latin-1\né\n", b"# coding: latin-1\n\xE9\n"),
    ];
    for (path, content, wanted) in cases {
        desk.write(path, content).unwrap();
        assert_eq!(desk.bytes(path), wanted, "{path}");
        assert_has(&desk.read(path), content.trim_start_matches('\u{FEFF}').lines().last().unwrap());
    }
    desk.put("old.bat", "a\nb\n");
    desk.read("old.bat");
    desk.replace("old.bat", "a", "a\nc").unwrap();
    assert_eq!(desk.text("old.bat"), "a\nc\nb\n");
}

#[test]
fn an_edit_does_not_make_a_declaration_untrue() {
    let desk = Desk::new(&[]);
    desk.put("a.py", encode("latin1", "# coding: latin-1\ns = 'é'\n"));
    desk.read("a.py");
    assert_fails(desk.replace("a.py", "latin-1", "utf-8"), EncodingError, "would say that it is in utf-8");
    assert_fails(desk.write("a.py", "s = 'é'\n"), EncodingError, "would no longer say so");
    desk.replace("a.py", "latin-1", "iso-8859-15").unwrap();
    desk.said("write_file", json!({ "path": "a.py", "content": "# coding: utf-8\ns = 'é'\n", "verbatim": true }));
    assert_eq!(desk.bytes("a.py"), b"# coding: utf-8\ns = '\xE9'\n");
}

#[test]
fn a_named_encoding_that_the_bytes_speak_against_takes_only_ascii() {
    let chinese = "计算订单的总金额，并且返回给用户";
    let cases =
        [("utf-8", "é", "latin1"), ("utf-8", chinese, "gbk"), ("gbk", chinese, "utf-8"), ("gbk", chinese, "latin1")];
    for (real, comment, named) in cases {
        let desk = Desk::new(&[]);
        desk.put("a.c", encode(real, &format!("// {comment}\nx = 1\n")));
        assert_has(&desk.said("read_file", json!({ "path": "a.c", "encoding": named })), "which is not certain");
        assert_fails(desk.replace("a.c", "x = 1", "x = 1 // ÷"), EncodingError, "could be garbled");
        desk.replace("a.c", "x = 1", "x = 2").unwrap();
        assert_eq!(desk.bytes("a.c"), encode(real, &format!("// {comment}\nx = 2\n")));
    }
}

#[test]
fn gitattributes_are_read_as_git_reads_them() {
    let rules = "[attr]win text eol=crlf\n[attr]loop loop\n*.w win loop\n*.{cmd,bat} eol=crlf\n";
    let desk = Desk::new(&[(".gitattributes", rules)]);
    for (path, wanted) in [("a.w", "a\r\n"), ("a.cmd", "a\n")] {
        desk.write(path, "a\n").unwrap();
        assert_eq!(desk.text(path), wanted);
    }
    assert_has(&desk.write("a.cmd", "a\r\n").unwrap(), "To convert its line ends");
}

#[test]
fn a_new_file_follows_the_conventions_that_its_patch_adds() {
    let desk = Desk::new(&[]);
    let sections = [
        "*** Add File: src/a.txt\n+é",
        "*** Add File: .editorconfig\n+[*.txt]\n+charset = latin1\n+end_of_line = crlf",
        "*** Add File: src/.gitattributes\n+*.bat eol=crlf",
        "*** Add File: src/a.bat\n+a",
        "*** Add File: b.bat\n+b",
    ];
    desk.patch(&sections.join("\n")).unwrap();
    assert_eq!(desk.bytes("src/a.txt"), b"\xE9\r\n");
    assert_eq!([desk.text("src/a.bat"), desk.text("b.bat")], ["a\r\n", "b\n"]);
}

const CHINESE: &str = "// 读取配置文件，如果没有找到就使用默认的设置";

fn set_default(desk: &Desk, label: &str) {
    desk.context.files.configure(Options { default_encoding: Some(label.into()), ..Options::default() }).unwrap();
}

fn set_for_file(desk: &Desk, path: &str, label: &str) {
    let file_encodings = [(path.into(), label.into())].into();
    desk.context.files.configure(Options { file_encodings, ..Options::default() }).unwrap();
}

#[test]
fn a_cut_character_or_a_stray_byte_does_not_hide_the_encoding() {
    let japanese = "// 設定ファイルを読み込みます。見つからない場合は既定値を使います";
    let cases = [
        ("gbk", CHINESE),
        ("big5", "// 讀取設定檔案，如果沒有找到就使用預設的設定"),
        ("shift_jis", japanese),
        ("euc-jp", japanese),
        ("euc-kr", "// 설정 파일을 읽고 찾을 수 없으면 기본값을 사용합니다"),
    ];
    for (label, comment) in cases {
        for fault in [encode(label, comment)[3], 0xFF] {
            let file =
                |last: &str| [encode(label, comment), vec![fault], encode(label, &format!("\n{last}\n"))].concat();
            let desk = Desk::new(&[]);
            desk.put("a.c", file("x = 1"));
            let said = desk.read("a.c");
            assert_has(&said, comment);
            assert_has(&said, "which is not certain");
            assert_has(&desk.said("search_files", json!({ "pattern": comment })), "a.c");
            assert_fails(desk.replace("a.c", "x = 1", "x = 1 × 2"), EncodingError, "could be garbled");
            set_default(&desk, label);
            desk.replace("a.c", "x = 1", "x = 1 × 2").unwrap();
            assert_eq!(desk.bytes("a.c"), file("x = 1 × 2"), "{label}");
        }
    }
}

#[test]
fn a_file_keeps_its_encoding_when_an_edit_leaves_only_ascii() {
    for reads_again in [false, true] {
        let desk = Desk::new(&[]);
        desk.put("a.c", encode("gbk", &format!("{CHINESE}\nx = 1\n")));
        desk.read("a.c");
        desk.replace("a.c", CHINESE, "//").unwrap();
        if reads_again {
            assert_has(&desk.read("a.c"), "(GBK)");
        }
        desk.replace("a.c", "//", "// 上限").unwrap();
        assert_eq!(desk.bytes("a.c"), encode("gbk", "// 上限\nx = 1\n"));
    }
}

#[test]
fn a_named_encoding_holds_for_later_reads_unless_the_bytes_speak_against_it() {
    let desk = Desk::new(&[("a.c", "x = 1\n")]);
    desk.said("read_file", json!({ "path": "a.c", "encoding": "koi8-r" }));
    desk.replace("a.c", "1", "1 // он").unwrap();
    assert_has(&desk.read("a.c"), "// он");
    assert_has(&desk.said("read_many_files", json!({ "paths": ["a.c"] })), "// он");
    desk.put("b.c", encode("gbk", CHINESE));
    desk.said("read_file", json!({ "path": "b.c", "encoding": "latin1" }));
    assert_has(&desk.read("b.c"), CHINESE);
}

#[test]
fn the_users_choice_outranks_the_encoding_of_a_read() {
    let desk = Desk::new(&[]);
    desk.put("a.c", encode("koi8-r", "// он\nx = 1\n"));
    desk.read("a.c");
    set_for_file(&desk, "a.c", "koi8-r");
    assert_fails(desk.replace("a.c", "1", "1 // мы"), EncodingError, "Read it again with no `encoding`");
    assert_has(&desk.said("read_file", json!({ "path": "a.c", "encoding": "latin1" })), "may be in KOI8-R");
    assert_fails(desk.replace("a.c", "1", "1 // ü"), EncodingError, "the user has set KOI8-R");
    desk.read("a.c");
    desk.replace("a.c", "1", "1 // мы").unwrap();
    assert_eq!(desk.bytes("a.c"), encode("koi8-r", "// он\nx = 1 // мы\n"));
}

#[test]
fn an_encoding_that_is_chosen_while_an_edit_waits_stops_it() {
    let desk = Desk::having_read(&[("a.c", "x = 1\n")]);
    let waiting = desk.prepare("write_file", json!({ "path": "a.c", "content": "// 上限\n" })).unwrap();
    set_for_file(&desk, "a.c", "gbk");
    assert_fails(desk.run(waiting).map(drop), EncodingError, "while the edit waited");
    desk.write("a.c", "// 上限\n").unwrap();
    assert_eq!(desk.bytes("a.c"), encode("gbk", "// 上限\n"));
}

#[test]
fn the_default_encoding_spares_formats_that_demand_utf8() {
    let desk = Desk::new(&[]);
    set_default(&desk, "gbk");
    for path in ["a.json", "a.toml", "a.py", "a.rs", "a.go", "a.c"] {
        desk.write(path, "\"上限\"\n").unwrap();
        assert_eq!(desk.bytes(path), encode(if path == "a.c" { "gbk" } else { "utf-8" }, "\"上限\"\n"), "{path}");
    }
    assert_written_in(&desk, "old.py", "gbk", "# 按键", "最大值");
}

#[test]
fn a_byte_that_is_lost_anywhere_in_a_line_does_not_hide_the_encoding() {
    let whole = encode("gbk", &format!("// 打开房间的大门，然后等待玩家走进来\n{CHINESE}\n"));
    let desk = Desk::new(&[]);
    for at in (3..).take_while(|at| whole[*at] != b'\n') {
        desk.put("a.c", [&whole[..at], &whole[at + 1..]].concat());
        assert_has(&desk.read("a.c"), CHINESE);
    }
}

#[test]
fn half_a_character_before_an_escape_does_not_make_gbk_big5() {
    let desk = Desk::new(&[]);
    let line = encode("gbk", "say(\"这是一间很大的房子。\\n\");\n");
    desk.put("a.c", [&line[..5], &line[6..], &encode("gbk", "name(\"一把普通的长剑和一本书\");\n")].concat());
    assert_has(&desk.read("a.c"), "一把普通的长剑");
}
