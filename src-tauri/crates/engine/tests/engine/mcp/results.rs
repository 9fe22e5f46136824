//! Names, lists and answers of every shape.

use std::collections::BTreeSet;

use belay_engine::{Finish, Mode};
use serde_json::json;

use super::servers::quirky;
use super::{ask, notices, offered, settled, wait_for, with, with_servers};
use crate::bench::assert_has;
use crate::model::call;

#[tokio::test]
async fn odd_names_become_distinct_ones_that_every_provider_takes() {
    let servers = ["a", "a__b", "github.com/some one/a server with a long name, as Cline makes them"];
    let names = ["a.b", "a_b", "a-b", "b__c", "c", "查询", "搜索", &"x".repeat(70), &("x".repeat(70) + "y")];
    let entry = |who| with(quirky(&["odd-names"]), json!({ "env": { "WHO": who }, "includeTools": names }));
    let mut bench = with_servers(servers.iter().map(|who| (*who, entry(who))).collect()).await;
    let mut tools = Vec::new();
    for server in servers {
        tools.extend(settled(&bench, server).await.tools.into_iter().map(|tool| tool.name));
    }
    assert_eq!(tools.iter().collect::<BTreeSet<_>>().len(), servers.len() * names.len());
    assert_eq!(tools[1], "mcp__a__a_b");
    for tool in &tools {
        let is_safe = tool.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
        assert!(is_safe && tool.len() <= 64 && tool.starts_with("mcp__"), "{tool}");
    }
    bench.turn(Mode::Full, tools.iter().map(|tool| call(tool, json!({})))).await;
    let reached: Vec<_> = servers.iter().flat_map(|server| names.map(|name| format!("{server} {name}"))).collect();
    assert_eq!(bench.model.said("tool"), reached);
}

#[tokio::test]
async fn a_bad_item_or_list_costs_only_itself() {
    let mut bench =
        with_servers(json!({ "q": with(quirky(&["broken-lists"]), json!({ "excludeTools": ["die"] })) })).await;
    bench.turn(Mode::Full, []).await;
    let tools = ["whoami", "answer", "picture", "flood", "hang", "refuse", "grow", "bare"];
    assert_eq!(offered(&bench), tools.map(|tool| format!("mcp__q__{tool}")));
    assert_has(notices(&bench), "The tool `odd` of the MCP server `q` is left out");
    assert_eq!(bench.workspace.mcp_prompts().unwrap().len(), 1);
    assert_has(bench.workspace.mcp_log("q").unwrap().join("\n"), "The index is down");
}

#[tokio::test]
async fn a_list_without_end_is_cut() {
    let bench = with_servers(json!({ "q": quirky(&["endless"]) })).await;
    assert_eq!(settled(&bench, "q").await.tools.len(), 8);
    assert_eq!(bench.workspace.mcp_log("q").unwrap(), ["tools/list goes on. Only the first 8 are used."]);
}

#[tokio::test]
async fn a_tool_that_a_call_adds_is_in_the_next_request() {
    let mut bench = with_servers(json!({ "q": quirky(&[]) })).await;
    bench.turn(Mode::Full, [call("mcp__q__grow", json!({})), call("mcp__q__grown", json!({}))]).await;
    assert_eq!(bench.model.said("tool"), ["grew", "grown"]);
}

#[tokio::test]
async fn a_server_without_a_handshake_works_and_its_changes_arrive() {
    let mut bench = with_servers(json!({ "q": quirky(&["modern"]) })).await;
    assert_eq!(settled(&bench, "q").await.problem, None);
    wait_for(async || bench.path("subscribed").exists()).await;
    assert_eq!(ask(&mut bench, "mcp__q__grow", json!({})).await, "grew");
    wait_for(async || settled(&bench, "q").await.tools.len() == 9).await;
}

#[tokio::test]
async fn each_kind_of_answer_reaches_the_model_as_what_it_can_take() {
    let mut bench = with_servers(json!({ "q": quirky(&[]) })).await;
    let block = |block| json!({ "content": [block] });
    let image = |data| block(json!({ "type": "image", "mimeType": "image/png", "data": data }));
    let cases = [
        (json!({ "content": [] }), "[The answer is empty.]"),
        (json!({ "content": [], "structuredContent": { "rows": 2 } }), r#"{"rows":2}"#),
        (image("%%%"), "not valid Base64"),
        (image("iVBORw0KGgoAAAAAAAAA"), "the image is damaged"),
        (block(json!({ "type": "audio", "mimeType": "audio/wav", "data": "AAAA" })), "[Left out: audio/wav.]"),
        (
            block(json!({ "type": "resource", "resource": { "uri": "a:b", "blob": "AAABAAAC/wA=" } })),
            "binary data, 8 bytes",
        ),
        (json!({ "content": "wrong" }), "`q` gave no usable answer"),
        (json!({ "content": [{ "type": "text", "text": "No such row" }], "isError": true }), "No such row"),
    ];
    for (result, part) in cases {
        assert_has(ask(&mut bench, "mcp__q__answer", json!({ "result": result })).await, part);
    }
    assert_eq!(bench.fields("toolResult", "/isError"), json!([false, false, false, false, false, false, true, true]));
    assert_has(ask(&mut bench, "mcp__q__refuse", json!({})).await, "`q` answered with an error: The table is locked");
    assert_has(ask(&mut bench, "mcp__q__flood", json!({})).await, "more than 16 MiB");

    // A black BMP of 4000 by 2 pixels.
    let header = [24_054_u32, 0, 54, 40, 4_000, 2, 24 << 16 | 1].map(u32::to_le_bytes).concat();
    std::fs::write(bench.path("wide.bmp"), [b"BM", &header[..], &[0; 24_024]].concat()).unwrap();
    assert_has(ask(&mut bench, "mcp__q__picture", json!({ "path": "wide.bmp" })).await, "BMP 4000×2, scaled to 2000×1");
    assert_has(bench.model.requests().pop().unwrap()["messages"].to_string(), "data:image/png;base64,iVBOR");
}

#[tokio::test]
async fn stop_and_the_call_limit_each_cancel_a_call_and_the_server_goes_on() {
    let mut bench =
        with_servers(json!({ "q": quirky(&[]), "hasty": with(quirky(&[]), json!({ "timeout": 0.2 })) })).await;
    bench.start(Mode::Full, [call("mcp__q__hang", json!({}))]).await;
    wait_for(async || bench.path("hanging").exists()).await;
    bench.chat().stop();
    assert_eq!(bench.finish().await, Finish::Stopped);
    wait_for(async || bench.read("cancelled").as_deref() == Some("\n")).await;

    assert_has(ask(&mut bench, "mcp__hasty__hang", json!({})).await, "`hasty` gave no answer in 0.2 s");
    wait_for(async || bench.read("cancelled").as_deref() == Some("\n\n")).await;
    assert_has(ask(&mut bench, "mcp__q__whoami", json!({})).await, "pid");
    assert_eq!(bench.codes(), json!(["cancelled", "timeout", null]));
}
