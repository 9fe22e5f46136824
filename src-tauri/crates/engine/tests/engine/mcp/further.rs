//! Other agents' entries, the older transport, and what a server may ask of Belay.

use belay_engine::{Answer, McpState, Mode, Subject};
use serde_json::json;

use super::servers::{Http, node, package, quirky};
use super::{ask, notices, offered, settled, with, with_servers};
use crate::bench::{Bench, assert_has};
use crate::model::call;

#[tokio::test]
async fn clines_and_vs_codes_forms_work_and_a_bad_entry_spoils_only_itself() {
    let servers = json!({ "inputs": [], "servers": {
        "cline": { "transport": with(quirky(&[]), json!({ "type": "stdio" })), "autoApprove": [] },
        "code": with(quirky(&[]), json!({ "envFile": "${workspaceFolder}/.env", "env": { "TWO": "own", "WHERE": "${input:path}" } })),
        "asks": with(quirky(&[]), json!({ "env": { "A": "${input:belay-never-set}" } })),
        "later": { "type": "http", "url": "" },
        "typed": { "command": "node", "args": "one" },
        "odd": 5,
    } });
    let mut bench = Bench::new(&[
        (".vscode/mcp.json", &servers.to_string()),
        (".env", "\u{feff}# ours\r\nONE=\"a b\"\r\nTWO=file\r\n"),
    ])
    .await;
    bench.trust_the_folder();
    assert_has(ask(&mut bench, "mcp__cline__whoami", json!({})).await, "pid");
    let said = ask(&mut bench, "mcp__code__whoami", json!({})).await;
    [r#""ONE":"a b""#, r#""TWO":"own""#, r#""WHERE":"/"#, "CLAUDE_PROJECT_DIR"]
        .iter()
        .for_each(|part| assert_has(&said, part));
    for part in [
        "Set the variable BELAY_NEVER_SET",
        "`later` is not available",
        "`typed` is not available: args: invalid type",
        "`odd` is not",
    ] {
        assert_has(notices(&bench), part);
    }
}

#[tokio::test]
async fn structured_content_is_added_unless_the_text_repeats_it() {
    let mut bench = with_servers(json!({ "q": quirky(&[]) })).await;
    for (text, data, told) in [
        ("2 items", json!({ "items": [1, 2] }), "2 items\n{\"items\":[1,2]}"),
        ("{ \"a\": 1 }", json!({ "a": 1 }), "{ \"a\": 1 }"),
        ("Hello", json!({ "result": "Hello" }), "Hello"),
    ] {
        let result = json!({ "content": [{ "type": "text", "text": text }], "structuredContent": data });
        assert_eq!(ask(&mut bench, "mcp__q__answer", json!({ "result": result })).await, told);
    }
}

#[tokio::test]
async fn a_refused_scope_costs_one_call() {
    let server = Http::guarded();
    let entry =
        json!({ "url": server.url(), "headers": { "Authorization": "Bearer fixed-token" }, "startTimeout": 80 });
    let mut bench = with_servers(json!({ "safe": entry })).await;
    assert_has(ask(&mut bench, "mcp__safe__write", json!({})).await, "lacks a scope");
    assert_eq!(ask(&mut bench, "mcp__safe__echo", json!({})).await, "fixed-token");
}

#[tokio::test]
async fn an_empty_cursor_goes_on_and_rounds_of_input_are_answered() {
    let servers =
        json!({ "a": quirky(&["empty-cursor"]), "b": quirky(&["empty-end"]), "c": quirky(&["modern", "rounds"]) });
    let mut bench = with_servers(servers).await;
    assert_has(ask(&mut bench, "mcp__c__rounds", json!({})).await, "two file:///");
    assert!(["mcp__a__grow", "mcp__b__grow"].iter().all(|tool| offered(&bench).contains(&tool.to_string())));
}

#[tokio::test]
async fn the_older_transport_works_and_its_end_is_noticed() {
    let server = Http::everything("sse");
    let mut bench =
        with_servers(json!({ "old": { "url": format!("{}/sse", server.origin), "startTimeout": 80 } })).await;
    assert_eq!(ask(&mut bench, "mcp__old__echo", json!({ "message": "你好" })).await, "Echo: 你好");
    drop(server);
    super::wait_for(async || settled(&bench, "old").await.state == McpState::Failed).await;
}

#[tokio::test]
async fn a_server_gives_instructions_gets_the_root_and_asks_the_user() {
    let mut bench = with_servers(json!({ "all": node(&package("server-everything"), &["stdio"]) })).await;
    let root = bench.workspace.path().display().to_string();
    assert_has(ask(&mut bench, "mcp__all__get-roots-list", json!({})).await, &format!("file://{root}"));
    assert_has(&bench.model.said("system")[0], "The MCP server \"all\" says this of its tools.");

    let elicit = || [call("mcp__all__trigger-elicitation-request", json!({}))];
    bench.start(Mode::Full, elicit()).await;
    let (mut numbers, mut questions) = (vec!["7", "1000", "seven"], Vec::new());
    for _ in 0..15 {
        let approval = bench.approval().await;
        let Subject::Question { question, .. } = approval.subject else { panic!("{approval:?}") };
        let answer = match question
            .split("\n\n")
            .filter(|part| part.contains(": "))
            .last()
            .unwrap()
            .split(':')
            .next()
            .unwrap()
        {
            "String" => "Ada",
            "Boolean" => "Yes",
            "Integer" => numbers.pop().unwrap(),
            _ => "",
        };
        questions.push(question);
        bench.engine.answer(&approval.id, Answer::reply(answer)).unwrap();
    }
    bench.done().await;
    assert_has(&questions[0], "The MCP server `all` asks");
    let said = bench.model.said("tool").pop().unwrap();
    [r#""name": "Ada""#, r#""check": true"#, r#""integer": 7"#].iter().for_each(|part| assert_has(&said, part));

    bench.start(Mode::Full, elicit()).await;
    bench.answer(Answer::unattended()).await;
    bench.done().await;
    assert_has(bench.model.said("tool").pop().unwrap(), "declined");
}
