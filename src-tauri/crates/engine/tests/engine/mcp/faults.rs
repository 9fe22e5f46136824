//! Servers that are noisy, silent, dead or hard to end.

use belay_engine::{Finish, McpState, Mode};
use serde_json::json;

use super::servers::{node, quirky, running};
use super::{ask, notices, offered, settled, wait_for, with, with_servers};
use crate::bench::assert_has;
use crate::model::call;

#[tokio::test]
async fn noise_on_a_servers_output_goes_to_its_log() {
    let mut bench = with_servers(json!({ "q": quirky(&["noisy"]) })).await;
    assert_has(ask(&mut bench, "mcp__q__whoami", json!({})).await, "noisy");
    let lines = ["Listening!", r#"{"level":30,"msg":"a JSON log"}"#, "Working...", "an error line"];
    wait_for(async || lines.iter().all(|line| bench.workspace.mcp_log("q").unwrap().contains(&line.to_string()))).await;
    assert!(bench.workspace.mcp_log("q").unwrap().iter().all(|line| line.len() < 2_100));
    assert_eq!(bench.read("unasked"), None, "Belay answered noise");
}

#[tokio::test]
async fn a_server_that_cannot_start_is_lost_alone_and_by_name() {
    // The listener takes connections and never answers.
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mcp?key=hush", silent.local_addr().unwrap());
    let cases = [
        ("mute", with(quirky(&["mute"]), json!({ "startTimeout": 1 })), "it gave no answer in 1 s"),
        ("silent", json!({ "url": url, "startTimeout": 1 }), "it gave no answer in 1 s"),
        (
            "crash",
            node("-e", &["throw new Error('no ' + 'database')"]),
            r#"it exited with status 1, after \"Error: no database\""#,
        ),
        ("absent", json!({ "command": "no-such-program" }), "The program `no-such-program` was not found"),
        ("lost", with(quirky(&[]), json!({ "cwd": "nowhere" })), "its `cwd`"),
        (
            "unset",
            with(quirky(&[]), json!({ "env": { "A": "${BELAY_NEVER_SET}" } })),
            "the variable BELAY_NEVER_SET is not set",
        ),
        (
            "socket",
            json!({ "type": "ws", "url": url.replace("http", "ws") }),
            "its `url` is not an http or https address",
        ),
        ("header", json!({ "url": url, "headers": { "Key": "a\r\nb: c" } }), "the header `Key` holds a character"),
    ];
    let entries = cases.iter().map(|(name, entry, _)| (*name, entry.clone()));
    let mut bench = with_servers(entries.chain([("good", quirky(&[]))]).collect()).await;
    assert_has(ask(&mut bench, "mcp__good__whoami", json!({})).await, "pid");
    assert!(offered(&bench).iter().all(|tool| tool.starts_with("mcp__good__")));
    for (name, _, cause) in cases {
        assert_has(notices(&bench), &format!("The MCP server `{name}` is not available: {cause}"));
    }
    assert!(!notices(&bench).contains("hush"));
    wait_for(async || running(bench.workspace.path()).iter().filter(|runs| **runs).count() == 1).await;
}

#[tokio::test]
async fn a_server_that_dies_is_started_again_three_times_and_then_lost_alone() {
    // The stubborn one's child keeps its output open.
    for quirks in [&[][..], &["stubborn"]] {
        let mut bench = with_servers(json!({ "frail": quirky(quirks), "good": quirky(&[]) })).await;
        for _ in 0..3 {
            bench.turn(Mode::Full, [call("mcp__frail__die", json!({})), call("mcp__frail__whoami", json!({}))]).await;
            assert_has(bench.model.said("tool").pop().unwrap(), "pid");
        }
        assert_has(&bench.model.said("tool")[0], "`frail` ended before it answered");
        assert_has(notices(&bench), "`frail` was started again: it exited with status 3");
        ask(&mut bench, "mcp__frail__die", json!({})).await;
        assert_has(
            notices(&bench),
            r#"`frail` is not available: it exited with status 3, after \"Error: out of cheese\""#,
        );
        assert!(offered(&bench).iter().all(|tool| tool.starts_with("mcp__good__")));

        bench.workspace.restart_mcp_server("frail").unwrap();
        assert_has(ask(&mut bench, "mcp__frail__whoami", json!({})).await, "pid");
    }
}

#[tokio::test]
async fn stop_ends_the_wait_for_a_server_and_leaves_it_starting() {
    let mut bench = with_servers(json!({ "q": with(quirky(&["mute"]), json!({ "startTimeout": 3_000 })) })).await;
    bench.start(Mode::Full, []).await;
    wait_for(async || running(bench.workspace.path()) == [true]).await;
    bench.chat().stop();
    assert_eq!(bench.finish().await, Finish::Stopped);
    assert_eq!(bench.workspace.mcp_servers().await.unwrap()[0].state, McpState::Starting);
    assert!(bench.model.requests().is_empty());
}

#[tokio::test]
async fn shutting_down_leaves_no_process_and_starts_none() {
    let bench =
        with_servers(json!({ "ready": quirky(&["stubborn"]), "starting": quirky(&["stubborn", "mute"]) })).await;
    settled(&bench, "ready").await;
    wait_for(async || running(bench.workspace.path()) == [true; 4]).await;
    bench.engine.shut_down().await;
    assert_eq!(running(bench.workspace.path()), [false; 4]);
    bench.workspace.restart_mcp_server("ready").unwrap();
    assert_eq!(settled(&bench, "ready").await.state, McpState::Disabled);
}
