use belay_engine::{ErrorCode, Mode};
use serde_json::json;

use crate::bench::{Bench, assert_has};
use crate::model::{command, read};

fn take_all(bench: &Bench) {
    let ids: Vec<_> = bench.engine.take_over_offers().unwrap().into_iter().map(|offer| offer.id).collect();
    bench.engine.take_over(&ids).unwrap();
    assert_eq!(bench.engine.take_over_offers().unwrap(), []);
}

#[tokio::test]
async fn servers_are_taken_over_without_their_keys_and_tokens() {
    let state = json!({ "primaryApiKey": "hunter2", "mcpServers": {
        "a": { "command": "serve", "args": ["-y", "@scope/server", "--api-key", "hunter2", "--token=hunter2", "postgres://me:hunter2@db/x"], "env": { "A_TOKEN": "hunter2", "ODD": "Hunter2!", "PORT": 80, "KEY": "${MY_KEY}" } },
        "b": { "url": "https://example.com/mcp?k=hunter2", "headers": { "Authorization": "Bearer hunter2" }, "bearerToken": "hunter2" },
        "c": { "url": "https://example.com/s/hunter2aB3dE6gH9jK2mN5/mcp" },
    } });
    let clines = json!({ "mcpServers": { "d": { "transport": { "type": "sse", "url": "https://example.com/sse" }, "oauth": { "tokens": { "access_token": "hunter2" }, "clientSecret": "hunter2" } } } });
    let files = [
        ("../user/.claude.json", &*state.to_string()),
        ("../user/.cline/data/settings/cline_mcp_settings.json", &clines.to_string()),
    ];
    let bench = Bench::new(&files).await;
    let offers = bench.engine.take_over_offers().unwrap();
    assert!(!json!(offers).to_string().to_lowercase().contains("hunter2"));
    assert_eq!(offers[1].variables, ["MCP_B_URL", "MCP_B_AUTHORIZATION"]);
    assert_eq!(bench.engine.take_over(&["other".into()]).unwrap_err().code, ErrorCode::StaleFile);
    take_all(&bench);
    let saved = bench.read("../home/settings.json").unwrap();
    assert!(!saved.to_lowercase().contains("hunter2"), "{saved}");
    for kept in [
        "@scope/server",
        "\"${MCP_A_A_TOKEN}\"",
        "\"${MY_KEY}\"",
        "\"80\"",
        "Bearer ${MCP_B_AUTHORIZATION}",
        "https://example.com/sse",
    ] {
        assert_has(&saved, kept);
    }
}

#[tokio::test]
async fn what_was_switched_off_stays_so() {
    let mut settings = super::hooks("Stop", "", json!({ "command": "true" }));
    settings["disableAllHooks"] = true.into();
    let geminis = json!({ "mcpServers": { "a": { "command": "serve" } }, "mcp": { "excluded": ["a"] } });
    let bench = Bench::new(&[
        ("../user/.claude/settings.json", &settings.to_string()),
        ("../user/.gemini/settings.json", &geminis.to_string()),
    ])
    .await;
    let texts: Vec<_> = bench.engine.take_over_offers().unwrap().into_iter().map(|offer| offer.text).collect();
    assert_eq!(texts, [r#"{"command":"serve","disabled":true}"#]);
}

#[tokio::test(flavor = "multi_thread")]
async fn rules_hooks_and_instructions_hold_once_they_are_taken_over() {
    let mut settings = super::hooks("PreToolUse", "", json!({ "command": "cat >> ../heard" }));
    settings["permissions"] = json!({ "deny": ["Bash(touch:*)"], "allow": ["Bash(mysql -phunter2)", "Bash(curl -u me:hunter2 *)", "Bash(curl -H 'Authorization: Bearer hunter2' *)"] });
    settings["env"] = json!({ "ANTHROPIC_API_KEY": "hunter2" });
    let mut bench = Bench::new(&[
        ("../user/.claude/settings.json", &settings.to_string()),
        ("../user/.claude/CLAUDE.md", "Rule-one"),
        ("../user/.claude/rules/py.md", "---\npaths: \"*.py\"\n---\nRule-py"),
        ("../user/Documents/Cline/Rules/a.md", "Rule-two"),
        ("a.py", ""),
    ])
    .await;
    let has = |bench: &Bench| ["Rule-one", "Rule-two", "Rule-py"].map(|rule| bench.last_request().contains(rule));
    bench.turn(Mode::Full, []).await;
    assert_eq!(has(&bench), [false; 3]);
    take_all(&bench);
    bench.turn(Mode::Full, [command("touch a")]).await;
    assert_eq!(
        (has(&bench), bench.codes(), &bench.heard()[0]["tool_name"]),
        ([true, true, false], json!(["denied"]), &json!("Bash"))
    );
    bench.turn(Mode::Full, [read("a.py")]).await;
    assert_eq!(has(&bench), [true; 3]);
    assert!(!bench.read("../home/settings.json").unwrap().contains("hunter2"));
}
