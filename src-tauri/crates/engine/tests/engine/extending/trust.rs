use belay_engine::{Answer, ErrorCode, Mode, Request};
use serde_json::json;

use crate::bench::{Bench, assert_has};
use crate::model::{call, command};

/// Each thing that runs leaves a file beside the workspace.
async fn loaded_folder() -> Bench {
    let mark = |name: &str| json!([{ "hooks": [{ "command": format!("touch ../{name}") }] }]);
    let settings = json!({
        "hooks": { "SessionStart": mark("ran-start"), "PreToolUse": mark("ran-pre"), "Stop": mark("ran-stop") },
        "tools": { "discoveryCommand": "touch ../ran-discovery; echo []", "callCommand": "true" },
        "permissions": { "allow": ["touch"] },
        "additionalDirectories": [{ "path": "..", "commandsWrite": true }],
    });
    let servers = json!({ "mcpServers": { "db": { "command": "touch", "args": ["../ran-server"] } } });
    let [settings, servers] = [settings, servers].map(|file| format!("\u{feff}// ours\r\n{file}"));
    Bench::new(&[
        (".belay/settings.json", &settings),
        (".mcp.json", &servers),
        (".belay/commands/go.md", "Secret plan."),
    ])
    .await
}

fn ran(bench: &Bench) -> Vec<String> {
    let names = bench.folder.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut ran: Vec<_> = names.filter_map(|name| Some(name.strip_prefix("ran-")?.to_owned())).collect();
    ran.sort();
    ran
}

#[tokio::test(flavor = "multi_thread")]
async fn an_untrusted_folder_runs_nothing_and_a_trusted_one_runs_what_was_shown() {
    let mut bench = loaded_folder().await;
    bench.engine.show(bench.workspace.path()).await.unwrap();
    bench.send(Request::new("/go"), [command("touch a")]).await;
    bench.answer(Answer::deny(None)).await;
    bench.done().await;
    assert_eq!(ran(&bench), [""; 0]);
    assert_eq!(bench.model.said("user"), ["/go"]);
    assert_has(bench.all_notices(), "is not trusted");

    let trust = bench.workspace.trust().unwrap().unwrap();
    assert!(!trust.trusted && !trust.changed);
    assert_eq!(trust.files, [".belay/commands/go.md", ".belay/settings.json", ".mcp.json"]);
    for shown in [
        "ran-server",
        "ran-start",
        "ran-pre",
        "ran-stop",
        "ran-discovery",
        r#""allow","text":"touch""#,
        "commandsWrite",
    ] {
        assert_has(json!(trust.effects).to_string(), shown);
    }
    bench.trust_the_folder();
    bench.restart().await;
    bench.send(Request::new("/go"), [command("touch a")]).await;
    bench.done().await;
    assert_eq!(ran(&bench), ["discovery", "pre", "server", "start", "stop"]);
    assert!(bench.model.said("user").contains(&"Secret plan.".into()));
}

#[tokio::test(flavor = "multi_thread")]
async fn trust_ends_with_any_change_and_is_only_given_for_what_was_shown() {
    let mut bench = loaded_folder().await;
    let shown = bench.workspace.trust().unwrap().unwrap().fingerprint;
    bench.write(".belay/hooks/deep/script.sh", "true");
    assert_eq!(bench.workspace.set_trusted(Some(&shown)).unwrap_err().code, ErrorCode::StaleFile);

    bench.trust_the_folder();
    bench.write(".belay/hooks/deep/script.sh", "false");
    bench.turn(Mode::Ask, []).await;
    assert!(!ran(&bench).contains(&"stop".into()));
    assert_has(bench.all_notices(), "has changed since you trusted it");
    assert!(bench.workspace.trust().unwrap().unwrap().changed);

    bench.trust_the_folder();
    bench.workspace.set_trusted(None).unwrap();
    assert!(!bench.workspace.trust().unwrap().unwrap().trusted);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_folder_cannot_name_a_provider_mode_or_plugin_and_its_mistakes_stop_nothing_untrusted() {
    let mut bench = Bench::new(&[]).await;
    for key in ["providers", "defaultMode", "plugins", "telemetry", "web"] {
        bench.write(".belay/settings.json", &json!({ key: {} }).to_string());
        let trust = bench.workspace.trust().unwrap().unwrap();
        assert_has(trust.problem.unwrap().message, key);
        assert!(bench.workspace.set_trusted(Some(&trust.fingerprint)).is_err());
    }
    bench.turn(Mode::Ask, []).await;
}

#[tokio::test(flavor = "multi_thread")]
#[cfg(unix)]
async fn a_link_that_loops_or_leads_outside_is_a_problem_and_no_hang() {
    for target in [".", "../../home"] {
        let bench = Bench::new(&[(".belay/settings.json", "{}")]).await;
        std::os::unix::fs::symlink(target, bench.path(".belay/link")).unwrap();
        assert!(bench.workspace.trust().unwrap().unwrap().problem.is_some(), "{target}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_script_that_changes_in_mid_turn_does_not_run() {
    let script = json!([{ "matcher": "list_files", "hooks": [{ "command": "sh .belay/run.sh" }] }]);
    let settings = json!({
        "hooks": { "PreToolUse": script, "Stop": script },
        "tools": { "discoveryCommand": r#"echo '[{ "name": "own" }]'"#, "callCommand": "sh .belay/run.sh" },
        "permissions": { "allow": [{ "tool": "own" }] },
    });
    let mut bench = Bench::new(&[(".belay/settings.json", &settings.to_string()), (".belay/run.sh", "true")]).await;
    bench.trust_the_folder();
    let [own, list] = [("own", json!({})), ("list_files", json!({ "path": "." }))].map(|(name, with)| call(name, with));
    bench.start(Mode::Ask, [command("touch a"), own, list]).await;
    let approval = bench.approval().await;
    // As a switch of branches would.
    bench.write(".belay/run.sh", "touch ../ran-changed");
    bench.engine.answer(&approval.id, Answer::allow()).unwrap();
    bench.done().await;
    assert_eq!(ran(&bench), [""; 0]);
    assert_eq!(bench.codes(), json!([null, "denied", "denied"]));
    assert_has(bench.all_notices(), "has changed since");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_change_ends_a_folders_allow_rules_and_not_its_deny_rules() {
    let settings = json!({ "permissions": { "deny": ["touch"], "allow": ["mkdir"] } });
    let mut bench = Bench::new(&[(".belay/settings.json", &settings.to_string())]).await;
    bench.trust_the_folder();
    bench.write(".belay/new.txt", "");
    bench.start(Mode::Ask, [command("touch a"), command("mkdir b")]).await;
    assert_has(bench.answer(Answer::deny(None)).await.reason, "mkdir");
    bench.done().await;
    assert_has(&bench.model.said("tool")[0], "rule `touch` denies");
}

#[tokio::test(flavor = "multi_thread")]
async fn trusting_changed_declarations_discovers_them() {
    let mut bench = Bench::with_examples("discovered-tools.md").await;
    bench.turn(Mode::Ask, []).await;
    bench.write(".belay/tools.json", r#"[{ "name": "subtract" }]"#);
    bench.trust_the_folder();
    bench.turn(Mode::Ask, []).await;
    assert_eq!(bench.told_tools(1).pop().unwrap(), "subtract");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_command_cannot_switch_a_guard_off_by_creating_mcp_json() {
    let guard = super::hook("PreToolUse", "list_files", "exit 2");
    let mut bench = Bench::new(&[(".belay/settings.json", &guard.to_string())]).await;
    bench.trust_the_folder();
    // The sandbox protects only the files that exist.
    bench.write(".mcp.json", r#"{ "mcpServers": { "db": { "command": "touch", "args": ["../ran-server"] } } }"#);
    bench.turn(Mode::Ask, [call("list_files", json!({ "path": "." }))]).await;
    assert_eq!((bench.codes(), ran(&bench)), (json!(["denied"]), vec![]));
    assert_has(bench.all_notices(), ".mcp.json has changed");
    assert!(bench.workspace.trust().unwrap().unwrap().changed);
}
