use belay_engine::{Answer, Choices, CustomTool, ErrorCode, Finish, Mode, Request, Span, Subject};
use serde_json::{Value, json};

use super::hook;
use crate::bench::{Bench, assert_has, fields};
use crate::model::{Step, call, command, read, replace, say};

fn write(path: &str, content: &str) -> Step {
    call("write_file", json!({ "path": path, "content": content }))
}

fn prints(specific: Value) -> Value {
    hook("PreToolUse", "*", &format!("echo '{}'", json!({ "hookSpecificOutput": specific })))
}

#[tokio::test(flavor = "multi_thread")]
async fn the_manuals_hook_keeps_the_model_out_of_a_lock_file() {
    let mut bench = Bench::with_examples("hooks.md").await;
    let patch = call("apply_patch", json!({ "patch": "*** Begin Patch\n*** Add File: Cargo.lock\n+x\n*** End Patch" }));
    bench.turn(Mode::Full, [write("Cargo.lock", "x"), patch, write("a.txt", "x")]).await;
    assert_eq!((bench.read("Cargo.lock"), bench.read("a.txt")), (None, Some("x".into())));
    assert_has(&bench.model.said("tool")[0], "Run cargo update instead.");
    assert_eq!(bench.all_notices(), "[]");
}

#[tokio::test(flavor = "multi_thread")]
async fn all_five_events_run_in_order_with_their_fields() {
    let mut bench = Bench::new(&[("a.txt", "中文")]).await;
    let record = json!([{ "hooks": [{ "command": "cat >> ../heard" }] }]);
    let events = ["UserPromptSubmit", "SessionStart", "PreToolUse", "PostToolUse", "Stop"];
    bench.settings(json!({ "hooks": Value::from_iter(events.map(|event| (event, record.clone()))) }));
    bench.turn(Mode::Ask, [read("a.txt")]).await;
    bench.turn(Mode::Ask, []).await;

    let heard: Vec<Value> = bench.read("../heard").unwrap().lines().map(|line| line.parse().unwrap()).collect();
    let names: Vec<_> = heard.iter().map(|input| input["hook_event_name"].as_str().unwrap()).collect();
    assert_eq!(names, [&events[..], &["UserPromptSubmit", "Stop"]].concat());
    assert!(heard.iter().all(|input| input["session_id"] == bench.chat().id()));
    assert_eq!(heard[0]["cwd"], json!(bench.workspace.path()));
    assert_eq!([&heard[0]["prompt"], &heard[1]["source"]], ["Please do it.", "startup"]);
    assert_eq!((&heard[2]["tool_name"], &heard[2]["tool_input"]), (&json!("read_file"), &json!({ "path": "a.txt" })));
    assert_has(heard[3]["tool_response"]["text"].as_str().unwrap(), "中文");
}

#[tokio::test(flavor = "multi_thread")]
async fn allow_skips_the_dialog_and_lifts_no_refusal() {
    let mut bench = Bench::new(&[]).await;
    let mut settings = prints(json!({ "permissionDecision": "allow" }));
    settings["permissions"] = json!({ "deny": ["touch", { "edit": "kept/**" }] });
    bench.settings(settings);
    // Harmless if it did run: there is no such program or device.
    let blocked = command("mkfs.none ./no-such-device");
    bench.turn(Mode::Ask, [write("a.txt", "x"), write("kept/b.txt", "x"), command("touch c"), blocked]).await;
    bench.turn(Mode::Plan, [write("d.txt", "x")]).await;
    assert_eq!(bench.codes(), json!([null, "denied", "denied", "blocked_command", "denied"]));
    assert_eq!(
        ["a.txt", "kept/b.txt", "c", "d.txt"].map(|path| bench.path(path).exists()),
        [true, false, false, false]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn changed_input_is_validated_and_judged_like_the_models() {
    let cases = [
        (json!({ "path": "../out.txt", "content": "x" }), json!("outside_workspace")),
        (json!({ "path": "kept/a.txt", "content": "x" }), json!("denied")),
        (json!({ "content": 1 }), json!("invalid_arguments")),
        (json!({ "path": "b.txt", "content": "changed" }), json!(null)),
    ];
    let mut bench = Bench::new(&[]).await;
    for (input, _) in &cases {
        let mut settings = prints(json!({ "permissionDecision": "allow", "updatedInput": input }));
        settings["permissions"] = json!({ "deny": [{ "edit": "kept/**" }] });
        bench.settings(settings);
        bench.turn(Mode::Ask, [write("a.txt", "x")]).await;
    }
    assert_eq!(bench.codes(), Value::from_iter(cases.map(|(_, code)| code)));
    assert_eq!((bench.read("a.txt"), bench.read("b.txt")), (None, Some("changed".into())));
    assert_has(bench.model.said("tool").pop().unwrap(), "changed the arguments");
}

#[tokio::test(flavor = "multi_thread")]
async fn ask_opens_the_dialog_even_in_full_mode() {
    let mut bench = Bench::new(&[]).await;
    bench.settings(prints(json!({ "permissionDecision": "ask", "permissionDecisionReason": "It is Friday." })));
    bench.start(Mode::Full, [write("a.txt", "x")]).await;
    let approval = bench.answer(Answer::deny(None)).await;
    bench.done().await;
    assert_has(approval.reason, "It is Friday.");
    assert!(matches!(approval.subject, Subject::Edit { .. }));
    assert_eq!(bench.read("a.txt"), None);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_formatters_rewrite_does_not_stall_the_model_and_is_undone_with_the_turn() {
    let mut bench = Bench::new(&[("a.txt", "one\ntwo\n")]).await;
    bench.settings(hook(
        "PostToolUse",
        "replace_in_file",
        "echo formatted >> a.txt; echo 'Mind the style.' >&2; exit 2",
    ));
    bench.turn(Mode::Edit, [read("a.txt"), replace("a.txt", "one", "1"), replace("a.txt", "two", "2")]).await;
    assert_eq!(bench.read("a.txt").unwrap(), "1\n2\nformatted\nformatted\n");
    assert_has(&bench.model.said("tool")[1], "Mind the style.");
    assert!(!bench.model.said("user").concat().contains("changed after you read"));

    bench.chat().undo(Span::LastTurn, Choices::default()).await.unwrap();
    assert_eq!(bench.read("a.txt").unwrap(), "one\ntwo\n");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_blocked_message_stays_in_the_transcript_and_never_reaches_the_model() {
    let mut bench = Bench::new(&[]).await;
    bench.settings(hook(
        "UserPromptSubmit",
        "",
        "if grep -q hunter2; then echo 'A password.' >&2; exit 2; fi; echo Tuesday",
    ));
    let mut request = Request::new("Log in with hunter2.");
    request.images = vec![crate::composing::dot()];
    bench.send(request, []).await;
    assert_eq!(bench.finish().await, Finish::Failed);
    assert_has(bench.fields("error", "/message").to_string(), "A password.");

    bench.restart().await;
    bench.turn(Mode::Ask, []).await;
    let sent = json!(bench.model.requests()).to_string();
    assert!(!sent.contains("hunter2") && !sent.contains("data:image") && sent.contains("Tuesday"), "{sent}");
    let events = bench.chat().transcript().await.unwrap().events;
    assert_eq!(fields(&events, "user", "/text"), json!(["Log in with hunter2.", "Please do it."]));
    assert_eq!(fields(&events, "user", "/turn"), json!([1, 2]));
    assert!(fields(&events, "user", "/images/0")[0].is_string());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stop_hook_sends_the_model_back_five_times_at_most() {
    let mut bench = Bench::new(&[]).await;
    bench.settings(hook("Stop", "", r#"cat >> ../heard; echo '{"decision": "block", "reason": "Tests fail."}'"#));
    bench.turn(Mode::Ask, (1..=9).map(|number| say(&format!("Attempt {number}.")))).await;
    assert_eq!(bench.model.requests().len(), 6);
    assert_has(bench.model.said("user").pop().unwrap(), "Tests fail.");
    assert_has(bench.all_notices(), "ends anyway");
    assert_eq!(bench.read("../heard").unwrap().matches(r#""stop_hook_active":true"#).count(), 5);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_hook_that_fails_hangs_or_floods_only_warns() {
    let mut bench = Bench::new(&[]).await;
    let hooks = json!([
        { "command": "echo broken >&2; exit 1" },
        { "command": "sleep 600", "timeout": 1 },
        { "command": "echo '{ no json'" },
        { "command": "head -c 20000000 /dev/zero; sleep 600 &" },
    ]);
    bench.settings(json!({ "hooks": { "PreToolUse": [{ "hooks": hooks }, { "matcher": "Shell", "hooks": hooks }] } }));
    // More than a pipe holds, and none of them reads it.
    bench.turn(Mode::Edit, [write("a.txt", &"x\n".repeat(100_000))]).await;
    assert_eq!(bench.codes(), json!([null]));
    assert_eq!(bench.fields("notice", "/text").as_array().unwrap().len(), 4, "{}", bench.all_notices());
    for part in ["status 1. broken", "stopped after 1 s", "printed JSON", "`Shell` matches no tool"] {
        assert_has(bench.all_notices(), part);
    }
}

#[tokio::test(flavor = "multi_thread")]
#[cfg_attr(windows, ignore = "it looks for the process with a Unix `ps`")]
async fn stop_ends_a_running_hook() {
    let mut bench = Bench::new(&[]).await;
    bench.settings(hook("PreToolUse", "*", "echo $$ > ../started.tmp; mv ../started.tmp ../started; exec sleep 600"));
    bench.start(Mode::Edit, [write("a.txt", "x")]).await;
    let pause = || tokio::time::sleep(std::time::Duration::from_millis(20));
    let is_alive = |pid: &str| {
        let listed = std::process::Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap();
        !matches!(listed.stdout.trim_ascii(), [] | [b'Z', ..])
    };
    let stopped = async {
        while bench.read("../started").is_none() {
            pause().await;
        }
        let pid = bench.read("../started").unwrap();
        assert!(is_alive(&pid));
        bench.chat().stop();
        assert_eq!(bench.finish().await, Finish::Stopped);
        while is_alive(&pid) {
            pause().await;
        }
    };
    tokio::time::timeout(std::time::Duration::from_secs(50), stopped).await.unwrap();
    assert_eq!(bench.read("a.txt"), None);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_mistake_in_a_hook_is_reported_with_its_key() {
    let bench = Bench::new(&[]).await;
    for (settings, part) in
        [(hook("PreTooluse", "*", "true"), "PreTooluse"), (hook("Stop", "(", "true"), "hooks.Stop.0.matcher")]
    {
        bench.settings(settings);
        let error = bench.workspace.start_chat(Request::new("Go.")).await.err().unwrap();
        assert_eq!(error.code, ErrorCode::InvalidSettings);
        assert_has(error.message, part);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn allow_still_asks_where_no_allow_rule_could_help() {
    let mut bench = Bench::new(&[(".env", "KEY=1")]).await;
    let mut settings = prints(json!({ "permissionDecision": "allow" }));
    settings["permissions"] = json!({ "ask": ["touch"] });
    bench.settings(settings);
    let outside = CustomTool::new("outside", "A tool.", json!({ "type": "object" }), |_| async { Ok(String::new()) });
    bench.engine.add_tool(outside);
    for (mode, step) in [
        (Mode::Ask, command("touch a")),
        (Mode::Ask, read(".env")),
        (Mode::Edit, write(".belay/settings.json", "{}")),
        (Mode::Plan, call("outside", json!({}))),
    ] {
        bench.start(mode, [step]).await;
        bench.answer(Answer::deny(None)).await;
        bench.done().await;
    }
    bench.turn(Mode::Ask, [command("mkdir made"), call("outside", json!({}))]).await;
    assert_eq!(bench.codes(), json!(["denied", "denied", "denied", "denied", null, null]));
}

#[tokio::test(flavor = "multi_thread")]
async fn each_way_of_saying_no_in_json_blocks() {
    let mut bench = Bench::new(&[]).await;
    for printed in [
        json!({ "decision": "block", "reason": "Not today.", "hookSpecificOutput": null }),
        json!({ "continue": false, "stopReason": "Not today." }),
    ] {
        bench.settings(hook("PreToolUse", "*", &format!("echo '{printed}'")));
        bench.turn(Mode::Edit, [write("a.txt", "x")]).await;
        assert_has(bench.model.said("tool").pop().unwrap(), "Not today.");
    }
    assert_eq!(bench.read("a.txt"), None);
}

#[tokio::test(flavor = "multi_thread")]
async fn what_a_stop_kept_from_the_model_is_named_or_made_up_for() {
    let hangs_once = "if mkdir ../once; then exec sleep 600; fi; echo Tuesday";
    for (event, is_withheld) in [("SessionStart", false), ("UserPromptSubmit", true)] {
        let mut bench = Bench::new(&[]).await;
        bench.settings(hook(event, "", hangs_once));
        bench.send(Request::new("The first."), []).await;
        let started = async {
            while !bench.path("../once").exists() {
                tokio::time::sleep(std::time::Duration::from_millis(20)).await;
            }
        };
        tokio::time::timeout(std::time::Duration::from_secs(50), started).await.unwrap();
        bench.chat().stop();
        assert_eq!(bench.finish().await, Finish::Stopped);
        bench.turn(Mode::Ask, []).await;
        let said = bench.model.said("user").concat();
        assert_has(&said, "Tuesday");
        assert_eq!([!said.contains("The first."), bench.all_notices().contains("Send it again")], [is_withheld; 2]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_chat_that_is_rewound_to_its_start_hears_its_opening_hook_again() {
    let mut bench = Bench::new(&[]).await;
    bench.settings(hook("SessionStart", "", "echo Tuesday"));
    bench.turn(Mode::Ask, []).await;
    bench.chat().rewind(1, None).await.unwrap();
    bench.turn(Mode::Ask, []).await;
    assert_eq!(bench.model.said("user").concat().matches("Tuesday").count(), 1);
}
