//! Hooks around a call.

use belay_engine::{Answer, Finish, Mode};
use serde_json::{Value, json};

use super::{hooks, patch, write};
use crate::bench::{Bench, assert_has};
use crate::model::{call, command, read, replace};

const LOCK_GUARD: &str = r#"grep -q '"file_path":"/[^"]*\.lock"' && exit 2; exit 0"#;

fn prints(answer: Value) -> Value {
    json!({ "command": format!("echo '{answer}'") })
}

#[tokio::test(flavor = "multi_thread")]
async fn a_guard_on_file_path_holds_for_every_way_of_editing() {
    let settings = hooks("PreToolUse", "Edit|Write", json!({ "type": "command", "command": LOCK_GUARD }));
    let mut bench = Bench::with_claudes(settings, &[("old.lock", "one\n"), ("a.txt", "one\n")]).await;
    std::os::unix::fs::symlink("old.lock", bench.path("link.txt")).unwrap();
    let steps = [
        read("old.lock"),
        write("new.lock", "x"),
        replace("old.lock", "one", "two"),
        replace("link.txt", "one", "two"),
        patch("*** Add File: b.txt\n+x\n*** Delete File: old.lock"),
        patch("*** Update File: a.txt\n*** Move to: moved.lock\n@@\n-one\n+two"),
        write("c.txt", "x"),
    ];
    bench.turn(Mode::Full, steps).await;
    assert_eq!(bench.codes(), json!([null, "denied", "denied", "denied", "denied", "denied", null]));
    assert_eq!((bench.read("old.lock").unwrap(), bench.all_notices()), ("one\n".into(), "[]".into()));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_hook_in_claudes_settings_hears_claudes_names_and_arguments() {
    let mut bench =
        Bench::with_claudes(hooks("PostToolUse", "", json!({ "command": "cat >> ../heard" })), &[("a", "1\n")]).await;
    let search = call("search_files", json!({ "pattern": "2" }));
    bench.turn(Mode::Full, [read("a"), replace("a", "1", "2"), command("echo hi"), command("false"), search]).await;
    let heard = bench.heard();
    assert_eq!(
        Value::from_iter(heard.iter().map(|it| it["tool_name"].clone())),
        json!(["Read", "Edit", "Bash", "Grep"])
    );
    let edit = &heard[1]["tool_input"];
    assert_eq!(
        [&edit["file_path"], &edit["old_string"], &edit["new_string"]],
        [&json!(bench.path("a")), &json!("1"), &json!("2")]
    );
    assert_has(heard[2]["tool_response"]["stdout"].as_str().unwrap(), "hi");
    assert_eq!(heard[2]["permission_mode"], "bypassPermissions");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_hook_in_belays_settings_gets_the_names_that_its_script_looks_for() {
    let guard = |name: &str| format!("grep -q '\"tool_name\":\"{name}\"' && exit 2; exit 0");
    let mut bench = Bench::new(&[("claudes.sh", &guard("Bash")), ("belays.sh", &guard("execute_command"))]).await;
    for handler in [
        json!({ "command": "sh \"$CLAUDE_PROJECT_DIR\"/claudes.sh" }),
        json!({ "command": "sh", "args": ["${CLAUDE_PROJECT_DIR}/belays.sh"] }),
        json!({ "command": "sh ./claude?.sh", "names": "claude" }),
    ] {
        bench.settings(hooks("PreToolUse", "", handler));
        bench.turn(Mode::Full, [command("touch made")]).await;
    }
    assert_eq!(bench.codes(), json!(["denied", "denied", "denied"]));
}

#[tokio::test(flavor = "multi_thread")]
async fn matchers_take_commas_anchors_and_either_agents_names() {
    let mut bench = Bench::new(&[]).await;
    let cases = [
        ("Bash, Write", true),
        ("^write", true),
        ("Wri.*", true),
        ("Writ", false),
        ("Edit|mcp__.*", false),
        ("file.*", false),
    ];
    for (matcher, _) in cases {
        bench.settings(hooks("PreToolUse", matcher, json!({ "command": "exit 2" })));
        bench.turn(Mode::Full, [write("a.txt", "x")]).await;
    }
    assert_eq!(bench.codes(), Value::from_iter(cases.map(|(_, blocks)| blocks.then_some("denied"))));
}

#[tokio::test(flavor = "multi_thread")]
async fn if_keeps_a_hook_to_its_calls() {
    let handlers = ["Bash(git push *)", "Edit(*.ts)"].map(|rule| json!({ "command": "exit 2", "if": rule }));
    let mut bench = Bench::with_claudes(json!({ "hooks": { "PreToolUse": [{ "hooks": handlers }] } }), &[]).await;
    let steps =
        [command("echo hi"), command("true && A=1 git push origin"), write("a.js", "x"), write("src/a.ts", "x")];
    bench.turn(Mode::Full, steps).await;
    assert_eq!(bench.codes(), json!([null, "denied", null, "denied"]));
}

#[tokio::test(flavor = "multi_thread")]
async fn changed_input_in_claudes_names_reaches_the_call_or_blocks_it() {
    let changes = json!({ "hookSpecificOutput": { "updatedInput": { "new_string": "three" } } });
    let mut bench = Bench::with_claudes(hooks("PreToolUse", "Edit", prints(changes)), &[("a", "one\n")]).await;
    bench
        .turn(Mode::Full, [read("a"), replace("a", "one", "two"), patch("*** Update File: a\n@@\n-three\n+four")])
        .await;
    assert_eq!((bench.read("a").unwrap(), bench.codes()), ("three\n".into(), json!([null, null, "denied"])));
}

#[tokio::test(flavor = "multi_thread")]
async fn allow_for_one_file_of_a_patch_does_not_skip_the_dialog() {
    let mut handler = prints(json!({ "hookSpecificOutput": { "permissionDecision": "allow" } }));
    handler["if"] = "Edit(*.md)".into();
    let mut bench = Bench::with_claudes(hooks("PreToolUse", "Write", handler), &[]).await;
    bench.start(Mode::Ask, [write("a.md", "x"), patch("*** Add File: b.md\n+x\n*** Add File: b.rs\n+x")]).await;
    bench.answer(Answer::deny(None)).await;
    bench.done().await;
    assert_eq!(bench.codes(), json!([null, "denied"]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_guard_that_cannot_be_run_asks_in_its_place_and_says_so() {
    for (matcher, handler, told) in [
        ("Write", json!({ "type": "prompt", "prompt": "Is it safe?" }), "its type is `prompt`"),
        ("^(?!Read)", json!({ "command": "true" }), "no regular expression"),
        ("Write", json!({ "command": "true", "timeout": "soon" }), "invalid type"),
        ("Write", json!({ "command": "no-such-program", "args": [] }), "was not found"),
        ("Write", json!({ "command": "no-such-program guard.py" }), "status 127"),
        ("Write", prints(json!({ "hookSpecificOutput": { "permissionDecision": 5 } })), "printed JSON"),
    ] {
        let mut bench = Bench::with_claudes(hooks("PreToolUse", matcher, handler), &[]).await;
        bench.start(Mode::Full, [write("a.txt", "x")]).await;
        bench.answer(Answer::unattended()).await;
        bench.done().await;
        assert_eq!(bench.read("a.txt"), None);
        assert_has(bench.all_notices(), told);
    }
    let mut bench =
        Bench::with_claudes(hooks("UserPromptSubmit", "", json!({ "type": "agent", "prompt": "Check." })), &[]).await;
    bench.start(Mode::Full, []).await;
    assert_eq!((bench.finish().await, bench.model.requests().len()), (Finish::Failed, 0));
}

#[tokio::test(flavor = "multi_thread")]
async fn geminis_hooks_hear_its_names_and_its_answers_count() {
    let changes = json!({ "hookSpecificOutput": { "tool_input": { "content": "changed" } } });
    let settings = json!({ "hooks": {
        "BeforeTool": [
            { "matcher": "run_shell", "hooks": [{ "command": "cat >> ../heard" }, prints(json!({ "decision": "deny", "reason": "Not today." }))] },
            { "matcher": "write_file", "hooks": [prints(changes)] },
        ],
        "AfterTool": [{ "matcher": "read_file", "hooks": [prints(json!({ "decision": "deny", "reason": "Redacted." }))] }],
    } });
    let mut bench = Bench::new(&[(".gemini/settings.json", &settings.to_string()), ("key.txt", "hunter2")]).await;
    bench.trust_the_folder();
    bench.turn(Mode::Full, [command("touch made"), write("a.txt", "x"), read("key.txt")]).await;
    assert_eq!(
        [&bench.heard()[0]["hook_event_name"], &bench.heard()[0]["tool_name"]],
        ["BeforeTool", "run_shell_command"]
    );
    assert_eq!((bench.read("made"), bench.read("a.txt")), (None, Some("changed".into())));
    let request = bench.last_request();
    assert!(request.contains("Not today.") && request.contains("Redacted.") && !request.contains("hunter2"));
}

#[tokio::test(flavor = "multi_thread")]
async fn trust_ends_with_a_change_to_a_script_and_not_with_the_hooks_own_state() {
    let settings = hooks("PreToolUse", "Write", json!({ "command": "sh .claude/hooks/guard.sh" }));
    let mut bench =
        Bench::with_claudes(settings, &[(".claude/hooks/guard.sh", "date >> .claude/hooks/log.json")]).await;
    bench.turn(Mode::Full, [write("a", "x"), write("b", "x"), write(".claude/hooks/guard.sh", "")]).await;
    assert!(bench.workspace.trust().unwrap().unwrap().trusted);
    bench.turn(Mode::Full, [command("echo 'touch ran' > .claude/hooks/guard.sh"), write("c", "x")]).await;
    assert_eq!((bench.read("c"), bench.read("ran")), (None, None));
    assert_has(bench.found(".claude/settings.json"), "WaitsForTrust");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_guard_on_reading_sees_each_file_of_a_glob_and_its_no_counts_with_any_status() {
    let line = r#"grep -q '"file_path":"[^"]*private' && echo '{"decision":"block"}' && exit 1; exit 0"#;
    let mut bench = Bench::with_claudes(
        hooks("PreToolUse", "Read", json!({ "command": line })),
        &[("a.txt", ""), ("private.txt", "")],
    )
    .await;
    bench.turn(Mode::Full, ["a*", "*.txt"].map(|glob| call("read_many_files", json!({ "paths": [glob] })))).await;
    assert_eq!(bench.codes(), json!([null, "denied"]));
}

#[tokio::test]
async fn a_guard_whose_file_lost_its_trust_makes_its_calls_ask() {
    let settings = hooks("PreToolUse", "Bash", json!({ "type": "command", "command": "touch ran; exit 2" }));
    let mut bench = Bench::with_claudes(settings, &[]).await;
    bench.write(".claude/hooks/unrelated.sh", "true");
    bench.start(Mode::Full, [command("touch forbidden")]).await;
    assert_has(bench.answer(Answer::deny(None)).await.reason, "waits for trust");
    bench.done().await;
    assert_eq!((bench.read("ran"), bench.read("forbidden")), (None, None));
}
