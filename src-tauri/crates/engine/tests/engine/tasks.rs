//! Sub-tasks.

use belay_engine::{Answer, Choices, Finish, Mode, Request, Span};
use serde_json::json;

use crate::bench::{Bench, assert_has, fields};
use crate::model::{Step, call, command, read, say};

fn side_script(bench: &Bench, words: &'static str, steps: impl IntoIterator<Item = Step>) {
    bench.model.manner.lock().unwrap().side_scripts.push((words, steps.into_iter().collect()));
}

fn two_tasks() -> Step {
    call("new_task", json!({ "prompt": "Task north" })).and("new_task", json!({ "prompt": "Task south" }))
}

#[tokio::test]
async fn sub_tasks_run_side_by_side_under_the_parents_gate_and_journal() {
    let mut bench = Bench::new(&[]).await;
    let write = |path: &str| call("write_file", json!({ "path": path, "content": "x" }));
    side_script(
        &bench,
        "Task north",
        [write("n.txt"), call("new_task", json!({ "prompt": "Deeper" })), say("North is done.")],
    );
    side_script(
        &bench,
        "Task south",
        [write("s.txt"), call("attempt_completion", json!({ "result": "South is done." }))],
    );
    bench.start(Mode::Ask, [two_tasks()]).await;
    for approval in [bench.approval().await, bench.approval().await] {
        bench.engine.answer(&approval.id, Answer::allow()).unwrap();
    }
    bench.done().await;
    assert_eq!(bench.model.said("tool"), ["North is done.", "South is done."]);
    assert!(!bench.model.requests()[1].to_string().contains("Please do it."));

    let north = bench.engine.chat(bench.fields("toolResult", "/display/chatId")[0].as_str().unwrap()).unwrap();
    assert_eq!(
        fields(&north.transcript().await.unwrap().events, "toolResult", "/error/code"),
        json!([null, "not_found"])
    );
    assert_eq!(bench.workspace.chats().unwrap().len(), 1);
    assert_eq!(bench.chat().undo(Span::LastTurn, Choices::default()).await.unwrap().deleted, ["n.txt", "s.txt"]);
}

#[tokio::test]
#[cfg_attr(windows, ignore = "Windows has no sandbox, so plan mode refuses commands")]
async fn stop_and_plan_mode_reach_sub_tasks() {
    let mut bench = Bench::new(&[]).await;
    side_script(&bench, "Task north", [call("write_file", json!({ "path": "n.txt", "content": "x" })), command("ls")]);
    side_script(&bench, "Task south", [command("ls")]);
    bench.start(Mode::Plan, [two_tasks()]).await;
    bench.approval().await;
    bench.approval().await;
    bench.chat().stop();
    assert_eq!(bench.finish().await, Finish::Stopped);
    assert_eq!((bench.fields("toolResult", "/state"), bench.read("n.txt")), (json!(["cancelled", "cancelled"]), None));
    assert!(bench.engine.approvals().is_empty());
}

#[tokio::test]
async fn a_sub_tasks_steps_count_against_the_parents_limit() {
    let mut bench = Bench::new(&[]).await;
    side_script(&bench, "Task north", (0..20).map(|step| read(&format!("{step}.txt"))));
    let mut request = Request::new("Go.");
    request.max_steps = Some(5);
    bench.send(request, [call("new_task", json!({ "prompt": "Task north" }))]).await;
    assert_eq!((bench.finish().await, bench.model.requests().len()), (Finish::StepLimit, 5));
    bench.turn(Mode::Ask, []).await;
    assert_has(&bench.model.said("tool")[0], "ended early");
}

#[tokio::test]
async fn sub_tasks_do_not_start_past_the_limit() {
    let mut bench = Bench::new(&[]).await;
    let mut request = Request::new("Go.");
    request.max_steps = Some(3);
    bench.send(request, [(0..12).fold(two_tasks(), |step, _| step.and("new_task", json!({ "prompt": "More" })))]).await;
    assert_eq!((bench.finish().await, bench.model.requests().len()), (Finish::StepLimit, 3));
}
