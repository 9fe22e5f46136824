use std::fs;

use belay_base::ErrorCode;
use belay_shell::{Access, Ending};
use serde_json::json;

use super::{Desk, HOLD, LEVELS, until};

const UNTIL_GO: &str = "until [ -e go ]; do sleep 0.05; done";

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux has `setsid`, and follows a process that leaves its group")]
async fn what_a_command_leaves_running_is_a_job_that_can_be_stopped() {
    for left in ["sleep 600 &", "sleep 600 >/dev/null 2>&1 &", "setsid -f sleep 600 &>/dev/null;"] {
        for desk in LEVELS.map(Desk::new) {
            let ran = desk.run(&format!("{HOLD} {left} echo done")).await;
            assert_eq!((ran.run.ending, ran.run.job_id.as_deref()), (Ending::Exited { code: 0 }, Some("1")), "{left}");
            assert!(ran.text.starts_with("done\n") && ran.text.contains("job 1") && desk.is_held());
            assert_eq!(desk.context.shell.jobs.list()[0].ending, Ending::Running);
            let stopped = desk.job("stop").await;
            assert_eq!((stopped.run.ending, stopped.is_error, desk.is_held()), (Ending::Stopped, false, false));
        }
    }
}

#[tokio::test]
async fn a_silent_build_becomes_a_job_after_30_seconds_and_can_be_awaited() {
    let desk = Desk::new(Access::Default);
    let ran = desk.run(&format!("{UNTIL_GO}; echo built; exit 2")).await;
    assert_eq!((ran.run.ending, ran.is_error), (Ending::Running, false));
    fs::write(desk.path("go"), "").unwrap();
    assert_eq!(desk.job("wait").await.text, "built\n[Exit status 2]");
    assert_eq!(desk.context.shell.jobs.take_ended("chat"), [], "the model has seen its end");
}

#[tokio::test]
async fn a_background_job_gives_each_line_once_and_its_chat_hears_of_its_end_once() {
    let desk = Desk::new(Access::Default);
    let shell = &desk.context.shell;
    let started =
        desk.execute(json!({ "command": format!("echo one; {UNTIL_GO}; echo two"), "background": true })).await;
    until(|| shell.jobs.output("1").unwrap().output == "one\n").await;
    assert_eq!([started.text, desk.job("read").await.text].concat().matches("one\n").count(), 1);
    assert_eq!(shell.jobs.take_ended("chat"), []);
    fs::write(desk.path("go"), "").unwrap();
    shell.jobs.ended("1").await;
    assert_eq!(["other", "chat", "chat"].map(|chat| shell.jobs.take_ended(chat).len()), [0, 1, 0]);
    let read = desk.call("manage_job", json!({ "id": 1, "action": "read" })).await.unwrap();
    assert_eq!(read.text, "two\n[Exit status 0]");
    assert_eq!(shell.jobs.output("1").unwrap().output, "one\ntwo\n");
}

#[tokio::test]
async fn a_job_outlasts_a_stopped_wait_and_belongs_to_its_chat() {
    let mut desk = Desk::new(Access::Full);
    desk.run(&format!("{HOLD} sleep 600 &")).await;
    desk.cancel.cancel();
    assert_eq!(desk.job("wait").await.run.ending, Ending::Running);
    desk.context.chat_id = "other".into();
    let refusal = desk.call("manage_job", json!({ "id": "1", "action": "stop" })).await.unwrap_err();
    assert_eq!((refusal.code, desk.is_held()), (ErrorCode::NotFound, true));
    desk.context.shell.shutdown().await;
    assert!(!desk.is_held());
}

#[tokio::test]
async fn jobs_are_limited_in_number() {
    let desk = Desk::new(Access::Full);
    futures_util::future::join_all((0..32).map(|_| desk.run("sleep 600 &"))).await;
    assert_eq!(
        desk.call("execute_command", json!({ "command": "sleep 600 &" })).await.unwrap_err().code,
        ErrorCode::LimitReached
    );
    desk.job("stop").await;
    assert!(!desk.run("true").await.is_error);
    desk.context.shell.shutdown().await;
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "only bubblewrap needs a placeholder")]
async fn the_placeholder_for_belays_folder_lasts_until_the_last_command_ends() {
    let desk = Desk::new(Access::Default);
    fs::write(desk.path("a.txt"), "").unwrap();
    desk.run(&format!("({UNTIL_GO}; mkdir -p .belay; touch .belay/settings.json) &")).await;
    desk.run("true").await;
    fs::write(desk.path("go"), "").unwrap();
    assert!(desk.job("wait").await.text.contains("Read-only"));
    assert!(!desk.path(".belay").exists());
}

#[tokio::test]
async fn a_wait_finds_what_the_job_printed_at_once_but_not_twice() {
    let desk = Desk::new(Access::Default);
    let line = format!("echo ready; {UNTIL_GO}; sleep 0.3; echo ready again; sleep 600");
    desk.execute(json!({ "command": line, "background": true })).await;
    let wait = json!({ "id": "1", "action": "wait", "until": "ready" });
    assert_eq!(desk.call("manage_job", wait.clone()).await.unwrap().run.ending, Ending::Running);
    fs::write(desk.path("go"), "").unwrap();
    assert!(desk.call("manage_job", wait).await.unwrap().text.starts_with("ready again\n"));
    desk.context.shell.shutdown().await;
}
