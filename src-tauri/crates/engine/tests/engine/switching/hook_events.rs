//! The further events, the transcript, variables, and hooks in the background.

use belay_engine::{Answer, Finish, Mode, Request};
use serde_json::{Value, json};

use super::{hooks, write};
use crate::bench::{Bench, assert_has};
use crate::model::{call, command, fail, read, say};

async fn until(condition: impl Fn() -> bool) {
    let waiting = async {
        while !condition() {
            tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(std::time::Duration::from_secs(50), waiting).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn each_further_event_runs_at_its_moment() {
    let events = "PermissionRequest Notification PostToolUseFailure SubagentStart SubagentStop PreCompact PostCompact StopFailure SessionEnd";
    let record = json!([{ "hooks": [{ "command": "cat >> ../heard" }] }]);
    let mut settings = json!({ "hooks": Value::from_iter(events.split(' ').map(|event| (event, record.clone()))) });
    settings["hooks"]["SessionStart"] = json!([{ "matcher": "compact", "hooks": [{ "command": "echo Tuesday" }] }]);
    let mut bench = Bench::with_claudes(settings, &[]).await;
    bench
        .start(
            Mode::Ask,
            [write("a", "x"), read("missing"), call("new_task", json!({ "prompt": "Look." })), say("Seen.")],
        )
        .await;
    let approval = bench.approval().await;
    until(|| bench.read("../heard").is_some_and(|heard| heard.matches('\n').count() == 2)).await;
    bench.engine.answer(&approval.id, Answer::allow()).unwrap();
    bench.done().await;
    bench.send(Request::new("/compact"), []).await;
    bench.done().await;
    bench.start(Mode::Ask, [fail(401, "Bad key")]).await;
    assert_eq!(bench.finish().await, Finish::Failed);
    assert_has(bench.last_request(), "Tuesday");
    bench.engine.shut_down().await;

    let heard = bench.heard();
    let names: Vec<_> = heard.iter().map(|input| input["hook_event_name"].as_str().unwrap()).collect();
    assert_eq!(names.join(" "), events);
    assert_eq!([&heard[4]["last_assistant_message"], &heard[5]["trigger"]], ["Seen.", "manual"]);
    assert!(!std::path::Path::new(heard[0]["transcript_path"].as_str().unwrap()).exists());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_permission_request_is_answered_for_the_user() {
    let answers = |behavior| json!({ "command": format!("echo '{}'", json!({ "hookSpecificOutput": { "decision": { "behavior": behavior } } })) });
    let groups =
        json!([{ "matcher": "Write", "hooks": [answers("allow")] }, { "matcher": "Bash", "hooks": [answers("deny")] }]);
    let mut bench = Bench::with_claudes(json!({ "hooks": { "PermissionRequest": groups } }), &[]).await;
    bench.start(Mode::Ask, [write("a", "x"), command("touch b"), write(".claude/settings.local.json", "{}")]).await;
    assert_has(bench.answer(Answer::deny(None)).await.reason, "controls git or an agent");
    bench.done().await;
    assert_eq!(bench.codes(), json!([null, "denied", "denied"]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stop_hook_finds_the_last_words_in_the_transcript() {
    let line = r#"cp "$(sed 's/.*"transcript_path":"\([^"]*\)".*/\1/')" ../heard"#;
    let mut bench = Bench::with_claudes(hooks("Stop", "", json!({ "command": line })), &[("a", "one")]).await;
    bench.turn(Mode::Ask, [say("First.")]).await;
    bench.turn(Mode::Ask, [read("a"), say("Second.")]).await;
    let lines = bench.heard();
    let roles: Vec<_> = lines.iter().map(|line| line["message"]["role"].as_str().unwrap()).collect();
    assert_eq!(roles.join(" "), "user assistant user assistant user assistant");
    assert_eq!(lines[5]["message"]["content"], json!([{ "type": "text", "text": "Second." }]));
}

#[tokio::test(flavor = "multi_thread")]
async fn commands_get_the_variables_of_the_settings_and_of_a_start_hook() {
    let mut settings =
        hooks("SessionStart", "", json!({ "command": r#"echo "export TWO='2 $ONE'" >> "$CLAUDE_ENV_FILE""# }));
    settings["env"] = json!({ "ONE": 1, "ANTHROPIC_API_KEY": "hunter2" });
    let mut bench = Bench::with_claudes(settings, &[]).await;
    bench.turn(Mode::Full, [command("echo \"<$ONE $TWO $ANTHROPIC_API_KEY>\"")]).await;
    assert_has(&bench.model.said("tool")[0], "<1 2 1 >");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_hook_in_the_background_holds_nothing_up_and_is_heard_later() {
    let line = "until [ -e ../go ]; do sleep 0.05; done; echo 'Tests fail.' >&2; exit 2";
    let mut bench =
        Bench::with_claudes(hooks("PostToolUse", "Write", json!({ "command": line, "asyncRewake": true })), &[]).await;
    bench.turn(Mode::Full, [write("a", "x")]).await;
    bench.write("../go", "");
    for _ in 0..500 {
        bench.turn(Mode::Full, []).await;
        if bench.last_request().contains("Tests fail.") {
            return;
        }
    }
    panic!("the model never heard of it");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_event_or_a_type_that_belay_lacks_is_named_and_stops_nothing() {
    let mut bench = Bench::new(&[]).await;
    let mut settings = hooks("TeammateIdle", "", json!({ "command": "true" }));
    settings["hooks"]["Stop"] =
        json!([{ "hooks": [{ "type": "prompt", "prompt": "Done?" }, { "command": "touch stopped" }] }]);
    bench.settings(settings);
    bench.turn(Mode::Ask, []).await;
    assert!(bench.path("stopped").exists());
    ["TeammateIdle hooks are left out", "its type is `prompt`"]
        .iter()
        .for_each(|part| assert_has(bench.all_notices(), part));
}
