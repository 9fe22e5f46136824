//! Servers that hang, die, talk nonsense or write, and a folder's own.

use belay_engine::Mode;
use serde_json::{Value, json};

use super::verdicts;
use crate::bench::{Bench, assert_has};
use crate::model::{Step, call};

fn running(script: &str) -> Value {
    json!({ "languageServers": { "odd": { "command": "sh", "args": ["-c", script], "extensions": ["odd"] } } })
}

fn write(path: &str) -> Step {
    call("write_file", json!({ "path": path, "content": "text\n" }))
}

fn offers_the_tools(bench: &Bench) -> bool {
    bench.model.requests().last().unwrap()["tools"].to_string().contains("rename_symbol")
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_that_hangs_costs_a_notice_and_is_never_taken_for_clean() {
    let mut bench = Bench::new(&[]).await;
    bench.settings(running("sleep 600"));
    bench.turn(Mode::Full, [write("a.odd")]).await;
    assert_has(&verdicts(&bench)[0], "not ready, so these were not checked: a.odd.");
    assert_has(bench.all_notices(), "odd did not answer in time");
    assert_eq!(bench.read("a.odd").unwrap(), "text\n");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_that_keeps_failing_costs_a_notice_and_then_its_tools() {
    for (script, cause) in [
        ("touch written || echo No way to write >&2", "No way to write"),
        (r"printf 'Content-Length: 3\r\n\r\n[1]'; sleep 600", "can't be read"),
        (r"printf 'Content-Length: 99999999999\r\n\r\n'; sleep 600", "larger than 64 MB"),
    ] {
        let mut bench = Bench::new(&[]).await;
        bench.settings(running(script));
        bench.turn(Mode::Full, [write("a.odd"), write("b.odd"), write("c.odd")]).await;
        assert_has(bench.all_notices(), cause);
        assert_eq!((bench.read("c.odd").unwrap(), bench.read("written")), ("text\n".into(), None));
        assert!(!offers_the_tools(&bench));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_folders_own_server_needs_trust() {
    let mut bench = Bench::new(&[(".belay/settings.json", &running("sleep 600").to_string())]).await;
    bench.turn(Mode::Full, []).await;
    assert!(!offers_the_tools(&bench));
    assert_has(json!(bench.workspace.trust().unwrap().unwrap().effects).to_string(), "sh -c sleep 600");
    bench.trust_the_folder();
    bench.turn(Mode::Full, []).await;
    assert!(offers_the_tools(&bench));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_installed_server_is_offered_for_its_language_unless_it_is_switched_off() {
    let mut bench = Bench::new(&[]).await;
    bench.turn(Mode::Full, []).await;
    assert!(!offers_the_tools(&bench));
    bench.turn(Mode::Full, [write("src/a.c")]).await;
    assert!(offers_the_tools(&bench));
    bench.settings(json!({ "languageServers": { "clangd": {} } }));
    bench.turn(Mode::Full, []).await;
    assert!(!offers_the_tools(&bench));
}
