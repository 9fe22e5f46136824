use belay_base::ErrorCode::{AmbiguousMatch, EncodingError, NoMatch, WrongFileType};
use belay_workspace::Options;
use serde_json::json;

use super::desk::{Desk, assert_fails, assert_has};

const SHIFT_JIS: &[u8] = b"# \x92\x8D\x95\xB6\x82\xCC\x8D\x87\x8C\x76\x82\xF0\x95\x5C\x8E\xA6\x82\xB7\x82\xE9\n";

#[test]
fn an_edit_changes_only_its_own_bytes() {
    let cases: [(&[u8], _, _, &[u8]); 9] = [
        (b"// \xD6\xD0\xCE\xC4\nx=1\n", "x=1", "x=2", b"// \xD6\xD0\xCE\xC4\nx=2\n"),
        (b"x=1\n\x99\n", "x=1", "x=2", b"x=2\n\x99\n"),
        (b"\xE4\xB8\xAD\xE6\x96\x87 \x99", "文", "字", b"\xE4\xB8\xAD\xE5\xAD\x97 \x99"),
        (b"a\r\nb\nc\r\n", "c", "d\ne", b"a\r\nb\nd\r\ne\r\n"),
        (b"a\r\nb\nc\r\n", "a\r\nb\r\nc", "x\nb\ny", b"x\r\nb\ny\r\n"),
        (b"\tfoo()\n", "    foo()", "    bar()", b"\tbar()\n"),
        (b"a\nb", "a", "c", b"c\nb"),
        (b"a\n", "a", "$$ $& $1", b"$$ $& $1\n"),
        (b"\xFF\xFEa\0\r\0\n\0", "a", "é\nb", b"\xFF\xFE\xE9\0\r\0\n\0b\0\r\0\n\0"),
    ];
    let desk = Desk::new(&[]);
    for (before, old, new, after) in cases {
        desk.put("a", before);
        desk.read("a");
        desk.replace("a", old, new).unwrap();
        assert_eq!(desk.bytes("a"), after, "{old:?}");
    }
}

#[test]
fn an_overwrite_keeps_the_files_form() {
    let cases = [
        ("a\r\nb\r\n", "a\nc\n", "a\r\nc\r\n"),
        ("a\r\nb\nc\r\n", "a\nb\nd", "a\r\nb\nd\r\n"),
        ("a\nb", "c\n", "c"),
        ("a\n", "", ""),
        ("\u{FEFF}a\n", "\u{FEFF}b\n", "\u{FEFF}b\n"),
        ("\u{FEFF}", "\u{FEFF}b\n", "\u{FEFF}b\n"),
        ("", "a\r\nb\n", "a\r\nb\n"),
    ];
    for (before, content, after) in cases {
        let desk = Desk::having_read(&[("a", before)]);
        desk.write("a", content).unwrap();
        assert_eq!(desk.text("a"), after);
    }
}

#[test]
fn two_edits_leave_one_bom() {
    let desk = Desk::having_read(&[("a", "\u{FEFF}<a/>")]);
    desk.replace("a", "<a", "<b").unwrap();
    assert_eq!(desk.replace("a", "<b", "<c").unwrap(), "Edited a (+1 -1 lines, in UTF-8 with BOM).\n1\t<c/>");
    assert_eq!(desk.text("a"), "\u{FEFF}<c/>");
}

#[test]
fn new_text_is_written_in_the_files_encoding_or_refused_by_name() {
    let desk = Desk::new(&[]);
    desk.put("a", SHIFT_JIS);
    assert_has(&desk.read("a"), "注文の合計を表示する");
    desk.replace("a", "#", "#語").unwrap();
    assert_fails(desk.replace("a", "#", "#😀"), EncodingError, "is in Shift_JIS, which has no 😀 (U+1F600)");
    assert_eq!(desk.bytes("a"), [b"#\x8C\xEA", &SHIFT_JIS[1..]].concat());
}

#[test]
fn edits_use_the_encoding_that_was_named_or_set() {
    let desk = Desk::new(&[("ascii", "x\n"), ("utf8", "é\n")]);
    desk.put("named", b"\xE1\n");
    desk.said("read_file", json!({ "path": "named", "encoding": "iso-8859-7" }));
    desk.replace("named", "α", "β").unwrap();
    desk.context.files.configure(Options { default_encoding: Some("gbk".into()), ..Options::default() }).unwrap();
    desk.said("read_many_files", json!({ "paths": ["ascii", "utf8"] }));
    ["new/file", "ascii", "utf8"].iter().for_each(|name| drop(desk.write(name, "中\n").unwrap()));
    let wanted: [&[u8]; 4] = [b"\xE2\n", b"\xD6\xD0\n", b"\xD6\xD0\n", "中\n".as_bytes()];
    assert_eq!(["named", "new/file", "ascii", "utf8"].map(|name| desk.bytes(name)), wanted);
}

#[test]
fn a_refused_call_changes_nothing_and_shows_the_real_lines() {
    let text = "one\n}\n}\nlet total = 2;\n";
    let desk = Desk::having_read(&[("a", text), ("binary", "a\0")]);
    assert_fails(desk.replace("a", "}", "]"), AmbiguousMatch, "at lines 2, 3.");
    let edits = json!([{ "old_text": "one", "new_text": "1" }, { "old_text": "let total = 3;", "new_text": "" }]);
    let message = "Edit 2 of 2: a does not have that text. Quote it exactly, without line numbers. Nothing was changed.\n\
                   The nearest lines:\n3\t}\n4\tlet total = 2;";
    assert_fails(desk.call("replace_in_file", json!({ "path": "a", "edits": edits })), NoMatch, message);
    assert_fails(desk.replace("binary", "a", "b"), EncodingError, "is not text");
    assert_fails(desk.write("folder/", "x"), WrongFileType, "is a folder");
    assert_has(&desk.write("a", text).unwrap(), "Nothing changed");
    assert_eq!(desk.text("a"), text);
    let edits = json!([{ "old_text": "}", "new_text": "}}", "replace_all": true }]);
    desk.said("replace_in_file", json!({ "path": "a", "edits": edits }));
    assert_eq!(desk.text("a"), "one\n}}\n}}\nlet total = 2;\n");
}
