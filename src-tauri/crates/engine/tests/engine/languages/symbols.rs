//! Finding and renaming symbols.

use belay_engine::{Answer, Choices, Mode, Span};
use serde_json::json;

use super::{Server, bench_with};
use crate::bench::{Bench, assert_has};
use crate::model::{Step, call};

fn rename(path: &str, line: usize) -> Step {
    call("rename_symbol", json!({ "path": path, "line": line, "name": "total", "new_name": "sum_up" }))
}

/// Each text in an encoding of its own. `@` stands for the name.
fn encoded(texts: [&str; 3], name: &str) -> [Vec<u8>; 3] {
    let [with_bom, gbk, plain] = texts.map(|text| text.replace('@', name));
    [format!("\u{feff}{with_bom}").into(), encoding_rs::GBK.encode(&gbk).0.into(), plain.into()]
}

async fn renames_exactly(server: Server, paths: [&str; 3], texts: [&str; 3]) {
    let rules = format!("[{}]\ncharset = gbk\n", paths[1]);
    let mut bench = bench_with(server, &[(paths[0], ""), (".editorconfig", &rules), ("tsconfig.json", "{}")]).await;
    let on_disk = |bench: &Bench| paths.map(|path| std::fs::read(bench.path(path)).unwrap());
    paths
        .iter()
        .zip(encoded(texts, "total"))
        .for_each(|(path, bytes)| std::fs::write(bench.path(path), bytes).unwrap());

    bench.start(Mode::Ask, [rename(paths[2], 2)]).await;
    let approval = bench.answer(Answer::allow()).await;
    bench.done().await;
    assert_eq!(json!(approval.subject)["diffs"].as_array().unwrap().len(), 3);
    assert_eq!(on_disk(&bench), encoded(texts, "sum_up"));
    assert_has(
        &bench.model.said("tool")[0],
        &format!("`total` is left, as text or as another symbol, in {}.", paths[2]),
    );

    bench.chat().undo(Span::LastTurn, Choices::default()).await.unwrap();
    assert_eq!(on_disk(&bench), encoded(texts, "total"));
}

const TYPESCRIPT: [&str; 3] = [
    "/* 😀é */ export function @() {}\r\n@();",
    "import { @ } from './a';\r\n/* 计算总数，并且返回结果 */ @();\n",
    "import { @ } from './a'; /* \u{2028} \r */\nconsole.log('total 😀', @());\n",
];

#[tokio::test(flavor = "multi_thread")]
async fn typescript_7_renames_exactly() {
    renames_exactly(Server::TypeScript7, ["a.ts", "b.ts", "c.ts"], TYPESCRIPT).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn typescript_language_server_renames_exactly() {
    renames_exactly(Server::TypeScript6, ["a.ts", "b.ts", "c.ts"], TYPESCRIPT).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn pyright_renames_exactly() {
    let texts = [
        "def @(): pass\r\nprint('😀é', @())",
        "# coding: gbk\r\nfrom a import @\r\nprint('计算总数，并且返回结果', @())\n",
        "from a import @\nprint('total 😀', @())\n",
    ];
    renames_exactly(Server::Pyright, ["a.py", "b.py", "c.py"], texts).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn clangd_renames_exactly() {
    let text = "/* 😀é\r */ static int @(void) { return 1; }\r\nint f(void) { /* é */ return @(); }\r\n";
    let mut bench = bench_with(Server::Clangd, &[("a.c", &text.replace('@', "total"))]).await;
    bench.turn(Mode::Full, [rename("a.c", 2)]).await;
    assert_eq!(bench.read("a.c").unwrap(), text.replace('@', "sum_up"));
}

async fn three_files() -> Bench {
    let [a, b, c] = TYPESCRIPT.map(|text| text.replace('@', "total"));
    bench_with(Server::TypeScript7, &[("a.ts", &a), ("b.ts", &b), ("c.ts", &c), ("tsconfig.json", "{}")]).await
}

#[tokio::test(flavor = "multi_thread")]
async fn a_symbol_is_found_by_its_line_and_name() {
    let mut bench = three_files().await;
    let find = |line, what| call("find_symbol", json!({ "path": "c.ts", "line": line, "name": "total", "what": what }));
    bench.turn(Mode::Plan, [find(2, "definition"), find(2, "references"), find(2, "type"), find(7, "type")]).await;
    let said = bench.model.said("tool");
    assert_eq!(said[0], "a.ts:1: /* 😀é */ export function total() {}");
    assert_eq!(said[1].lines().count(), 6, "{}", said[1]);
    assert_has(&said[2], "function total(): void");
    assert_has(&said[3], "Lines that have it: 1, 2.");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rename_changes_nothing_if_one_of_its_files_is_guarded_or_was_saved_meanwhile() {
    let mut bench = three_files().await;
    let before = bench.read("a.ts");
    bench.start(Mode::Ask, [rename("a.ts", 1)]).await;
    let approval = bench.approval().await;
    bench.write("c.ts", "// mine\n");
    bench.engine.answer(&approval.id, Answer::allow()).unwrap();
    bench.done().await;

    let guard = json!([{ "matcher": "replace_in_file", "hooks": [{ "command": "! grep -q b.ts || { echo Not that one >&2; exit 2; }" }] }]);
    bench.settings(json!({ "languageServers": super::entry(Server::TypeScript7), "hooks": { "PreToolUse": guard } }));
    bench.turn(Mode::Full, [rename("a.ts", 1)]).await;
    assert_has(&bench.model.said("tool")[1], "Not that one");
    assert_eq!((bench.read("a.ts"), bench.read("c.ts").unwrap()), (before, "// mine\n".into()));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_file_that_is_hidden_later_or_asks_is_not_quoted() {
    let mut bench = three_files().await;
    let rules = json!({ "ask": [{ "read": "b.ts" }] });
    bench.settings(json!({ "languageServers": super::entry(Server::TypeScript7), "permissions": rules }));
    bench.turn(Mode::Auto, [rename("a.ts", 1)]).await;
    assert_has(&bench.model.said("tool")[0], "b.ts, which is not read unasked. Nothing was changed.");

    bench.write("a.ts", "export const total = 'hush';");
    bench.write(".belayignore", "a.ts");
    let find = call("find_symbol", json!({ "path": "c.ts", "line": 2, "name": "total", "what": "type" }));
    bench.turn(Mode::Auto, [find]).await;
    let said = &bench.model.said("tool")[1];
    assert!(said.contains("total") && !said.contains("hush"), "{said}");
}
