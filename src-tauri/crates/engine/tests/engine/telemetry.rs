//! Telemetry to a loopback collector, and a chat's own figures.

use std::time::{Duration, Instant};

use belay_engine::{ErrorCode, Mode, Request, TelemetrySettings};
use serde_json::json;

use crate::bench::{Bench, assert_has};
use crate::model::{Step, call, fail, read, replace, say};
use crate::web::example;
use crate::web::server::Server;

const DOC: &str = include_str!("../../../../../docs/telemetry.md");
const PATIENCE: Duration = Duration::from_secs(60);

fn collector() -> Server {
    let server = Server::start();
    for path in ["/v1/traces", "/v1/metrics"] {
        server.answer(path, 200, "content-type: application/x-protobuf", "");
    }
    server
}

/// All that was sent to a path. Protocol Buffers keep strings as they are.
fn sent(collector: &Server, path: &str) -> String {
    collector.requests().into_iter().filter(|request| request.starts_with(&format!("POST {path} "))).collect()
}

async fn until_sent(collector: &Server, path: &str, part: &str) {
    let started = Instant::now();
    while !sent(collector, path).contains(part) {
        assert!(started.elapsed() < PATIENCE, "{part} never came to {path}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

/// Every text in it holds `hush`.
async fn busy_turn(bench: &mut Bench) {
    bench.write("hush.txt", "hush one\n");
    let steps = [
        fail(503, "hush"),
        Step { cost: Some(0.25), ..read("hush.txt").and("read_file", json!({ "path": "hush-missing" })) },
        replace("hush.txt", "hush one", "hush two\nhush three").and("hush_tool", json!({})),
        call("new_task", json!({ "prompt": "hush" })),
        Step { cost: Some(0.5), ..read("hush.txt") },
        say("hush"),
        say("hush"),
    ];
    let mut request = Request::new("hush");
    request.mode = Some(Mode::Edit);
    bench.send(request, steps).await;
    bench.done().await;
}

#[tokio::test]
async fn the_documented_setting_sends_what_the_doc_lists_and_no_contents() {
    let (mut bench, collector) = (Bench::new(&[]).await, collector());
    bench.settings(example(DOC, "telemetry", &collector));
    busy_turn(&mut bench).await;
    bench.engine.shut_down().await;

    let [spans, metrics] = ["/v1/traces", "/v1/metrics"].map(|path| sent(&collector, path));
    assert_eq!(["belay.turn", "belay.request", "belay.tool"].map(|name| spans.matches(name).count()), [2, 7, 6]);
    let (span_rows, metric_rows) = DOC.split_once("| Metric |").unwrap();
    for (rows, sent) in [(span_rows, &spans), (metric_rows, &metrics)] {
        let names = rows.lines().filter(|row| row.starts_with("| `")).flat_map(|row| row.split('`').skip(1).step_by(2));
        // The scripted model has no cache.
        names.filter(|name| !name.ends_with("cached")).for_each(|name| assert_has(sent, name));
    }
    ["replace_in_file", "unknown", "file_not_found"].iter().for_each(|name| assert_has(&spans, name));
    for secret in ["hush", "dummy-key", bench.workspace.path().to_str().unwrap(), bench.chat().id()] {
        assert!(!collector.requests().concat().contains(secret), "{secret} was sent");
    }
}

#[tokio::test]
async fn only_turns_between_switching_on_and_off_are_sent() {
    let (mut bench, collector) = (Bench::new(&[("a.txt", "a")]).await, collector());
    let mut settings = TelemetrySettings::default();
    settings.endpoint = Some("collector.test".into());
    assert_eq!(bench.engine.set_telemetry(&settings).unwrap_err().code, ErrorCode::InvalidArguments);
    bench.turn(Mode::Ask, [read("a.txt")]).await;
    settings.endpoint = Some(collector.url.clone());
    bench.engine.set_telemetry(&settings).unwrap();
    assert_eq!(bench.engine.telemetry().unwrap(), settings);
    bench.turn(Mode::Ask, []).await;
    until_sent(&collector, "/v1/traces", "belay.turn").await;
    bench.engine.set_telemetry(&TelemetrySettings::default()).unwrap();
    bench.turn(Mode::Ask, [read("a.txt")]).await;
    bench.engine.shut_down().await;
    // The metrics are the last thing sent.
    until_sent(&collector, "/v1/metrics", "belay").await;
    assert_eq!(["belay.turn", "belay.tool"].map(|name| sent(&collector, "/v1/traces").matches(name).count()), [1, 0]);
}

/// The variables belong to a process, so another test runs in one of its own.
#[test]
fn the_usual_variables_switch_nothing_on_and_divert_nothing() {
    let collector = collector();
    let variables =
        ["", "TRACES_", "METRICS_"].map(|signal| (format!("OTEL_EXPORTER_OTLP_{signal}ENDPOINT"), &collector.url));
    let tests = ["telemetry::stats_count", "telemetry::the_documented_setting"];
    let run =
        std::process::Command::new(std::env::current_exe().unwrap()).args(tests).envs(variables).output().unwrap();
    assert_has(String::from_utf8_lossy(&run.stdout), "ok. 2 passed");
    assert_eq!(collector.requests(), [""; 0]);
}

#[tokio::test]
async fn a_collector_that_hangs_fails_no_turn_and_does_not_keep_belay_from_quitting() {
    let (mut bench, collector) = (Bench::new(&[]).await, Server::start());
    ["/v1/traces", "/v1/metrics"].iter().for_each(|path| drop(collector.answer(path, 0, "", "")));
    bench.settings(example(DOC, "telemetry", &collector));
    bench.turn(Mode::Ask, []).await;
    tokio::time::timeout(PATIENCE, bench.engine.shut_down()).await.unwrap();
    assert_has(sent(&collector, "/v1/traces"), "belay.turn");
}

#[tokio::test]
async fn stats_count_a_stored_chat_with_its_sub_tasks() {
    let mut bench = Bench::new(&[]).await;
    busy_turn(&mut bench).await;
    bench.restart().await;
    let stats = bench.chat().stats().await.unwrap();
    assert_eq!((stats.turns, stats.requests, stats.input_tokens, stats.output_tokens), (1, 6, 600, 60));
    assert_eq!(stats.cost_usd, Some(0.75));
    assert_eq!(json!(stats.files), json!({ "read": 2, "changed": 1, "linesAdded": 2, "linesRemoved": 1 }));
    let tools: Vec<_> = stats.tools.iter().map(|(name, tool)| (name.as_str(), tool.calls, tool.failed)).collect();
    assert_eq!(tools, [("hush_tool", 1, 1), ("new_task", 1, 0), ("read_file", 3, 1), ("replace_in_file", 1, 0)]);
}
