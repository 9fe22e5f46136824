//! Entries as other agents write them, and what Settings does with them.

use belay_engine::{ErrorCode, McpState, Mode};
use serde_json::{Value, json};

use super::servers::{Http, quirky, running};
use super::{ask, notices, offered, settled, wait_for, with, with_servers};
use crate::bench::{Bench, assert_has};
use crate::model::fail;

async fn whoami(bench: &mut Bench) -> Value {
    serde_json::from_str(&ask(bench, "mcp__q__whoami", json!({})).await).unwrap()
}

#[tokio::test]
async fn a_process_gets_its_folder_and_its_variables() {
    let env = json!({
        "BRACED": "<${CARGO_PKG_NAME}>", "CURSOR": "${env:CARGO_PKG_NAME}", "BARE": "$CARGO_PKG_NAME/x", "PORT": 5432,
        "DEFAULT": "${BELAY_NEVER_SET:-a:-b}", "SET": "${CARGO_PKG_NAME:-no}", "PASSWORD": "pa$$w0rd${1}${",
    });
    let entry = quirky(&["${workspaceFolder}/a b", "$CARGO_PKG_NAME", "; touch c"]);
    let more =
        json!({ "type": "stdio", "cwd": "sub", "env": env, "timeout": 600_000, "alwaysAllow": [], "description": "" });
    let mut bench =
        with_servers(json!({ "q": with(entry, more), "off": with(quirky(&[]), json!({ "disabled": true })) })).await;
    bench.write("sub/a.txt", "");
    let seen = whoami(&mut bench).await;
    assert_eq!(seen["cwd"], json!(bench.path("sub")));
    assert_eq!(seen["args"], json!([bench.path("a b"), "$CARGO_PKG_NAME", "; touch c"]));
    let values: Value = env.as_object().unwrap().keys().map(|name| seen["env"][name].clone()).collect();
    let name = env!("CARGO_PKG_NAME");
    assert_eq!(values, json!([format!("<{name}>"), name, format!("{name}/x"), "5432", "a:-b", name, "pa$$w0rd${1}${"]));
    assert_eq!(settled(&bench, "off").await.state, McpState::Disabled);
    assert!(running(bench.workspace.path()).is_empty());
}

#[tokio::test]
async fn each_agents_way_to_name_an_http_server_works_and_a_key_stays_at_its_origin() {
    let server = Http::guarded();
    let (url, origin) = (server.url(), &server.origin);
    let entries = [
        ("claude", json!({ "type": "http", "url": url }), None),
        (
            "cline",
            json!({ "type": "streamableHttp", "url": url, "disabled": false, "timeout": 60, "autoApprove": [] }),
            None,
        ),
        ("gemini", json!({ "httpUrl": url, "timeout": 5_000, "oauth": { "enabled": false } }), None),
        ("cursor", json!({ "url": url, "env": null, "args": null }), None),
        ("marked", json!({ "type": "sse", "url": url }), None),
        ("moved", json!({ "url": format!("{origin}/moved") }), None),
        ("elsewhere", json!({ "url": format!("{origin}/elsewhere") }), Some("HTTP 307")),
        (
            "wrong",
            json!({ "url": url, "headers": { "authorization": "Bearer old" } }),
            Some("refused its `Authorization`"),
        ),
    ];
    let key = json!({ "headers": { "Authorization": "Bearer ${BELAY_NEVER_SET:-fixed-token}" }, "startTimeout": 80 });
    let bench =
        with_servers(entries.iter().map(|(name, entry, _)| (*name, with(key.clone(), entry.clone()))).collect()).await;
    for (name, _, problem) in entries {
        let server = settled(&bench, name).await;
        match problem {
            Some(part) => assert_has(server.problem.unwrap(), part),
            None => assert_eq!((server.problem, server.tools.len()), (None, 4)),
        }
    }
}

#[tokio::test]
async fn servers_start_when_their_workspace_is_shown_and_not_for_other_work() {
    let bench = with_servers(json!({ "q": quirky(&[]) })).await;
    let other = bench.folder.path().join("other");
    std::fs::create_dir(&other).unwrap();
    bench.workspace.paths().await.unwrap();
    bench.engine.show(&other).await.unwrap();
    wait_for(async || running(&other) == [true]).await;
    bench.engine.shut_down().await;
    assert!(running(bench.workspace.path()).is_empty());
}

#[tokio::test]
async fn chats_share_a_server_until_its_entry_changes() {
    let mut bench = with_servers(json!({ "q": quirky(&[]) })).await;
    let first = whoami(&mut bench).await;
    bench.chat = None;
    bench.settings(json!({ "theme": "dark", "mcpServers": { "q": quirky(&[]) } }));
    assert_eq!(whoami(&mut bench).await["pid"], first["pid"]);
    bench.settings(json!({ "mcpServers": { "q": quirky(&["changed"]) } }));
    assert_eq!(whoami(&mut bench).await["args"], json!(["changed"]));
    assert_eq!(running(bench.workspace.path()), [false, true]);
}

#[tokio::test]
async fn a_pasted_server_runs_and_can_be_switched_off_and_removed() {
    let bench = Bench::new(&[]).await;
    let (workspace, before) = (&bench.workspace, "{\n  // Mine\n  \"mcpServers\": {}\n}\n");
    std::fs::write(bench.settings_path(), before).unwrap();
    assert_eq!(
        workspace.add_mcp_servers(&json!({ "mcpServers": { "q": quirky(&[]) } }).to_string(), None).unwrap(),
        ["q"]
    );
    let server = settled(&bench, "q").await;
    assert!(server.state == McpState::Ready && server.editable && server.summary.starts_with("node "), "{server:?}");

    for enabled in [false, true] {
        workspace.set_mcp_tool_enabled("mcp__q__whoami", enabled).unwrap();
        assert_eq!(
            settled(&bench, "q").await.tools[..2].iter().map(|tool| tool.enabled).collect::<Vec<_>>(),
            [enabled, true]
        );
    }
    workspace.set_mcp_server_enabled("q", false).unwrap();
    wait_for(async || running(workspace.path()) == [false]).await;
    workspace.set_mcp_server_enabled("q", true).unwrap();
    assert_eq!(settled(&bench, "q").await.state, McpState::Ready);

    workspace.remove_mcp_server("q").await.unwrap();
    wait_for(async || running(workspace.path()) == [false, false]).await;
    assert_eq!(workspace.mcp_servers().await.unwrap(), []);
    assert_eq!(workspace.remove_mcp_server("q").await.unwrap_err().code, ErrorCode::NotFound);
    assert_has(std::fs::read_to_string(bench.settings_path()).unwrap(), "// Mine");
}

#[tokio::test]
async fn a_tool_that_is_switched_off_or_that_the_provider_rejects_is_lost_alone() {
    let entry = with(quirky(&[]), json!({ "includeTools": ["whoami", "hang", "die"] }));
    let mut bench = with_servers(json!({ "q": entry })).await;
    bench.workspace.set_mcp_tool_enabled("mcp__q__d*", false).unwrap();
    let tools = settled(&bench, "q").await.tools;
    assert_eq!(tools.iter().map(|tool| tool.enabled).collect::<Vec<_>>(), [true, true, false]);
    bench.turn(Mode::Full, [fail(400, "Invalid schema for function 'mcp__q__hang': unsupported keyword.")]).await;
    assert_eq!(offered(&bench), ["mcp__q__whoami"]);
    assert_has(notices(&bench), "mcp__q__hang");
    assert_has(ask(&mut bench, "mcp__q__die", json!({})).await, "There is no tool");
}

#[tokio::test]
async fn a_paste_is_taken_in_each_usual_form_or_changes_nothing() {
    let bench = Bench::new(&[]).await;
    let add = |text: &str, name| {
        bench.workspace.add_mcp_servers(&text.replace('@', r#"{"command": "x", "disabled": true}"#), name)
    };
    let forms = [
        ("\u{feff}{\r\n// Copied\r\n\"mcpServers\": {\"a\": @, \"b\": @,}}", None, &["a", "b"][..]),
        (r#"{"servers": {"c": @}}"#, None, &["c"]),
        (r#"{"command": @}"#, None, &["command"]),
        (r#""d": @, // The line to add"#, None, &["d"]),
        ("@", Some(" 数据库 "), &["数据库"]),
    ];
    for (text, name, added) in forms {
        assert_eq!(add(text, name).unwrap(), added);
    }
    let before = std::fs::read(bench.settings_path()).unwrap();
    let mistakes = [
        ("", "holds no server"),
        ("[1]", "holds no server"),
        ("{\n\"e\": {", "at line 2"),
        ("@", "has no name"),
        (r#"{"e": @, "a": @}"#, "already an MCP server `a`"),
        (r#"{"e": @, "f": {}}"#, "In `f`, a server needs `command` or `url`"),
        (r#"{"e": {"command": "x", "args": "-y"}}"#, "In `e`, args: invalid type"),
        (r#"{"e": {"command": "x", "timeout": -1}}"#, "must be above 0"),
        (&"[".repeat(100_000), "not JSON"),
    ];
    for (text, part) in mistakes {
        assert_has(add(text, None).unwrap_err().message, part);
    }
    assert_eq!(std::fs::read(bench.settings_path()).unwrap(), before);
}
