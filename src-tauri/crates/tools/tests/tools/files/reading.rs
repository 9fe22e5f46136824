use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};

use belay_base::ErrorCode::{FileNotFound, FileTooLarge, InvalidArguments, NotFound, UnreadableFile, WrongFileType};
use belay_llm::Part;
use belay_tools::{Effect, Registry};
use serde_json::json;

use super::desk::{Desk, assert_fails, assert_has};

pub const GBK: &[u8] = b"// \xBC\xC6\xCB\xE3\xB6\xA9\xB5\xA5\xB5\xC4\xD7\xDC\xBD\xF0\xB6\xEE\nx=1\n";

#[test]
fn text_comes_numbered_and_with_its_encoding() {
    let cases: [(&[u8], _, _); 8] = [
        (b"a\r\nb", json!({}), "a (UTF-8)\n1\ta\n2\tb"),
        (b"a\rb\r", json!({ "offset": 0, "limit": 0, "encoding": "" }), "a (UTF-8)\n1\ta\n2\tb"),
        (b"", json!({}), "a (UTF-8) [The file is empty.]"),
        (
            b"a\n",
            json!({ "offset": u64::MAX, "column": u64::MAX }),
            "a (UTF-8) [There is no line 18446744073709551615: the last is 1.]",
        ),
        (b"\xFF\xFEh\0i\0", json!({}), "a (UTF-16LE)\n1\thi"),
        (GBK, json!({ "limit": 1 }), "a (GBK)\n1\t// 计算订单的总金额\n[Lines 1-1 of 2. Go on with offset=2.]"),
        (b"h\0i\0", json!({}), "a (binary, 4 bytes) [Not text. If it is, name its `encoding`.]"),
        (b"h\0i\0", json!({ "encoding": "utf-16le" }), "a (UTF-16LE)\n1\thi"),
    ];
    let desk = Desk::new(&[]);
    for (bytes, mut arguments, wanted) in cases {
        desk.put("a", bytes);
        arguments["path"] = "a".into();
        assert_eq!(desk.said("read_file", arguments), wanted);
    }
}

#[test]
fn five_megabytes_on_one_line_come_in_pieces() {
    let line = format!("[{}0]", "1234,".repeat(1_000_000));
    let desk = Desk::new(&[("a.json", &line)]);
    let first = desk.read("a.json");
    assert!(first.len() < 61_000);
    assert_has(&first, "…\n[Line 1 is cut: go on with offset=1, column=60001.]");
    assert_has(&desk.said("read_file", json!({ "path": "a.json", "column": line.len() - 6 })), "\n1\t1234,0]");
}

#[test]
fn a_range_deep_in_a_huge_log_is_read_and_a_larger_file_refused() {
    let desk = Desk::new(&[]);
    // A hole, which takes no room on the disk, makes up most of the size.
    let mut file = File::create(desk.path("log")).unwrap();
    file.write_all(&b"x\n".repeat(2_999_998)).unwrap();
    file.seek(SeekFrom::Start(500_000_000)).unwrap();
    file.write_all(b"\nwanted\nnext\nlast\n").unwrap();
    let said = desk.said("read_file", json!({ "path": "log", "offset": 3_000_000, "limit": 2 }));
    assert_has(&said, "\n3000000\twanted\n3000001\tnext\n[Lines 3000000-3000001 of 3000002.");
    assert_fails(desk.replace("log", "x", "y"), FileTooLarge, "50 MB");
    file.set_len((1 << 30) + 1).unwrap();
    assert_fails(desk.call("read_file", json!({ "path": "log" })), FileTooLarge, "1024 MB");
}

#[test]
fn a_notebook_shows_cells_and_sizes_its_images() {
    let image = json!({ "output_type": "display_data", "data": { "image/png": "A".repeat(2_666_668) } });
    let cells = json!([
        { "id": "first", "cell_type": "code", "source": ["print(1)"], "outputs": [{ "text": ["1\n"] }, image] },
        { "id": "notes", "cell_type": "markdown", "source": "# Title" },
    ]);
    let desk = Desk::new(&[("a", &json!({ "cells": cells, "nbformat": 4 }).to_string())]);
    let first = "1\t[cell first: code]\n2\tprint(1)\n3\t[output]\n4\t1\n5\t[output]\n6\t<image/png, 2000 kB>";
    assert_eq!(desk.read("a"), format!("a (notebook)\n{first}\n7\t[cell notes: markdown]\n8\t# Title"));
    let cell = |id| desk.call("read_file", json!({ "path": "a", "cell_id": id }));
    assert_eq!(cell("first").unwrap(), format!("a (notebook)\n{first}"));
    assert_fails(cell("third"), NotFound, "first, notes");
    assert_fails(desk.write("a", "{}"), belay_base::ErrorCode::UnreadFile, "encoding=utf-8");
    desk.replace("a", "print(1)", "print(\"2\")").unwrap();
    assert_has(&desk.text("a"), r#""source":["print(\"2\")"]"#);
}

#[test]
fn an_image_goes_as_an_image_whatever_its_name() {
    let desk = Desk::new(&[]);
    desk.put("a.txt", b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xFF\xFF\xFF,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;");
    let output = desk.run(desk.prepare("read_file", json!({ "path": "a.txt" })).unwrap()).unwrap();
    let [Part::Text { text }, Part::Image { media_type, data }] = &output.content[..] else { panic!("{output:?}") };
    assert_eq!(
        (text.as_str(), media_type.as_str(), data.starts_with("iVBORw0KGgo")),
        ("a.txt (GIF 1×1)", "image/png", true)
    );
}

#[test]
fn a_failed_read_says_what_to_do() {
    let desk = Desk::new(&[("a.pdf", "%PDF-1.4 x"), ("src/config.rs", "")]);
    let cases = [
        (json!({ "path": "a.pdf" }), UnreadableFile, "damaged"),
        (json!({ "path": "src/confg.rs" }), FileNotFound, "Nearest names: src/config.rs."),
        (json!({ "path": "config.rs" }), FileNotFound, "Nearest names: src/config.rs."),
        (json!({ "path": "src" }), WrongFileType, "is a folder"),
        (json!({ "path": "a.pdf", "encoding": "klingon" }), InvalidArguments, "utf-16le"),
        (json!({ "path": "a\0" }), InvalidArguments, "NUL"),
        (json!({ "path": "a.pdf", "offset": -1 }), InvalidArguments, "offset"),
    ];
    for (arguments, code, said) in cases {
        assert_fails(desk.call("read_file", arguments), code, said);
    }
    fs::remove_dir_all(desk.path("")).unwrap();
    desk.every_tool_on("a.pdf").into_iter().for_each(|result| assert_fails(result, FileNotFound, "does not exist"));
}

#[test]
fn many_files_are_read_by_name_folder_and_glob() {
    let names = ["src/a.rs", "src/deep/b.rs", "[id].tsx", "docs/c.md", "docs/.env"];
    let desk = Desk::new(&names.map(|name| (name, "x")));
    let said =
        desk.said("read_many_files", json!({ "paths": ["src/*.rs", "[id].tsx", "docs", "src/a.rs", "gone.txt"] }));
    let files = ["src/a.rs", "[id].tsx", "docs/c.md"].map(|name| format!("{name} (UTF-8)\n1\tx\n\n")).concat();
    let notes = "[gone.txt does not exist. Check the path.\nSkipped paths: 1 secret (read one by its name).]";
    assert_eq!(said, files + notes);
    desk.write("src/a.rs", "read, so it can be overwritten").unwrap();
    assert_fails(desk.call("read_many_files", json!({ "paths": ["*.go"] })), FileNotFound, "No file matches *.go");
    let prepared = desk.prepare("read_many_files", json!({ "paths": ["*.md", "docs/.env"] })).unwrap();
    assert!(matches!(prepared.effect, Effect::Read(paths) if paths == [std::path::Path::new("docs/.env")]));
}

#[test]
fn no_result_outgrows_the_models_window() {
    let mut desk = Desk::new(&[]);
    (0..250).for_each(|n| desk.put(&format!("some_long_file_name_{n}.py"), "def some_function(): pass\n".repeat(200)));
    desk.context.max_result_bytes = 3_000;
    let cases = [
        ("read_file", json!({ "path": "some_long_file_name_0.py" }), "Go on with offset="),
        ("read_many_files", json!({ "paths": ["*.py"] }), "that did not fit"),
        ("list_files", json!({ "path": "." }), "of 250 entries"),
        ("search_files", json!({ "pattern": "def" }), "of 50000 matching lines in 250 files"),
        ("list_code_definition_names", json!({ "path": "some_long_file_name_0.py" }), "There are more"),
    ];
    for (tool, arguments, note) in cases {
        let said = desk.said(tool, arguments);
        assert!((1_500..=3_000).contains(&said.len()), "{tool}: {}", said.len());
        assert_has(&said, note);
    }
}

#[test]
fn the_specs_are_small() {
    let specs = Registry::built_in().specs();
    let of_files =
        specs.iter().take(8).map(|it| it.name.len() + it.description.len() + it.parameters.to_string().len());
    assert_eq!(specs[7].name, "list_code_definition_names");
    assert!(of_files.clone().sum::<usize>() <= 5_500, "{:?}", of_files.collect::<Vec<_>>());
}

#[test]
fn a_notebook_shows_tracebacks_and_every_output_that_is_text() {
    let error = json!({ "output_type": "error", "ename": "E", "evalue": "v", "traceback": ["\u{1B}[0;31mlib.py:3"] });
    let shown = json!({ "data": { "text/markdown": ["**42**"], "text/html": "<b>42</b>" } });
    let cells = json!([{ "id": "c", "cell_type": "code", "source": "f()", "outputs": [error, shown] }]);
    let desk = Desk::new(&[("a", &json!({ "cells": cells, "nbformat": 4 }).to_string()), ("b", "text")]);
    for part in ["E: v\n5\tlib.py:3\n", "**42**", "<text/html, 1 kB; `cell_id` shows it>"] {
        assert_has(&desk.read("a"), part);
    }
    assert_has(&desk.said("read_file", json!({ "path": "a", "cell_id": "c" })), "<b>42</b>");
    assert_fails(desk.call("read_file", json!({ "path": "b", "cell_id": "c" })), InvalidArguments, "has no cells");
}
