//! The loop: history, limits, Stop and failures.

use belay_engine::{Answer, ChatStatus, Engine, ErrorCode, Event, Finish, Mode, Request};
use serde_json::json;

use crate::bench::{Bench, assert_has, fields};
use crate::model::{Ending, Step, call, command, fail, read, replace, say};

#[tokio::test]
async fn every_call_is_answered_whatever_is_wrong_with_it() {
    let mut bench = Bench::new(&[("a.txt", "one\n")]).await;
    let mut step = call("no_such_tool", json!({}))
        .and("read_file", json!({ "path": 7 }))
        .and("read_file", json!({ "path": "b.txt" }));
    step.calls.push(("read_file".into(), "{not json".into()));
    bench.turn(Mode::Ask, [step.and("read_file", json!({ "path": "a.txt" }))]).await;
    assert_eq!(bench.codes(), json!(["not_found", "invalid_arguments", "file_not_found", "invalid_arguments", null]));
    let results = bench.model.said("tool");
    for (result, part) in results.iter().zip(["read_file", "path", "b.txt", "JSON", "one"]) {
        assert_has(result, part);
    }
}

#[tokio::test]
async fn reads_run_side_by_side_and_a_write_waits_for_them() {
    let mut bench = Bench::new(&[("a/.env", "A=1\n"), ("b/.env", "B=1\n")]).await;
    let step = read("a/.env").and("read_file", json!({ "path": "b/.env" }));
    bench.start(Mode::Edit, [step.and("write_file", json!({ "path": "c.txt", "content": "c\n" }))]).await;
    let both = [bench.approval().await, bench.approval().await];
    assert_eq!(bench.read("c.txt"), None);
    both.iter().rev().for_each(|approval| bench.engine.answer(&approval.id, Answer::allow()).unwrap());
    bench.done().await;
    assert_eq!(bench.fields("toolResult", "/id"), json!(["call_1_0", "call_1_1", "call_1_2"]));
    assert_eq!(bench.read("c.txt").unwrap(), "c\n");
}

#[tokio::test]
async fn a_turn_pauses_at_its_step_limit_and_continue_goes_on() {
    let mut bench = Bench::new(&[("a.txt", "one\n")]).await;
    bench
        .send(
            Request::new("Read it often."),
            (0..201).map(|limit| call("read_file", json!({ "path": "a.txt", "limit": limit + 1 }))),
        )
        .await;
    assert_eq!(bench.finish().await, Finish::StepLimit);
    assert_eq!(bench.model.requests().len(), 200);
    bench.send(Request::new("continue"), []).await;
    bench.done().await;
    assert_eq!(bench.model.said("tool").len(), 201);
}

#[tokio::test]
async fn a_turn_pauses_at_the_spending_limit() {
    let mut bench = Bench::new(&[("a.txt", "one\n")]).await;
    bench.options.provider = Some("openrouter".into());
    bench.restart().await;
    bench.settings(json!({ "spendingLimitUsd": 0.5 }));
    bench.start(Mode::Ask, vec![Step { cost: Some(0.25), ..read("a.txt") }; 3]).await;
    assert_eq!(bench.finish().await, Finish::CostLimit);
    assert_eq!(bench.fields("usage", "/costUsd"), json!([0.25, 0.25]));
}

#[tokio::test]
async fn half_a_write_at_the_length_limit_never_runs() {
    let mut bench = Bench::new(&[]).await;
    let half =
        Step { calls: vec![("write_file".into(), r#"{"path":"a.txt","content":"ha"#.into())], ..Step::default() };
    bench.turn(Mode::Full, [half.ending(Ending::Length)]).await;
    assert_eq!((bench.read("a.txt"), bench.fields("toolCall", "/id")), (None, json!([])));
    assert_has(bench.model.said("user").concat(), "smaller pieces");
}

#[tokio::test]
async fn a_model_that_only_hits_its_output_limit_is_given_up_on() {
    let mut bench = Bench::new(&[]).await;
    bench.start(Mode::Ask, vec![say("la la").ending(Ending::Length); 9]).await;
    assert_eq!(bench.finish().await, Finish::Failed);
    assert_eq!((bench.model.requests().len(), bench.fields("error", "/code")), (4, json!(["limit_reached"])));
}

#[tokio::test]
async fn an_empty_reply_gets_one_nudge() {
    let mut bench = Bench::new(&[]).await;
    bench.turn(Mode::Ask, [say("\n"), say(""), say("Here.")]).await;
    assert_eq!(bench.model.requests().len(), 2);
    assert_has(bench.fields("notice", "/text").to_string(), "empty again");
    bench.turn(Mode::Ask, []).await;
}

#[tokio::test]
async fn a_cut_stream_is_retried_and_nothing_of_it_is_kept() {
    let mut bench = Bench::new(&[]).await;
    let cut = say("Lost. ").and("execute_command", json!({ "command": "touch ran" })).ending(Ending::Cut);
    bench.turn(Mode::Full, [cut, say("Kept.")]).await;
    assert_eq!((bench.read("ran"), bench.fields("retry", "/attempt").as_array().unwrap().len()), (None, 1));
    assert_eq!(fields(&bench.chat().transcript().await.unwrap().events, "text", "/text"), json!(["Kept."]));
}

#[tokio::test]
async fn a_failed_turn_keeps_the_request_and_the_chat_goes_on() {
    let mut bench = Bench::new(&[]).await;
    bench.send(Request::new("First wish."), [fail(401, "Wrong key")]).await;
    assert_eq!(bench.finish().await, Finish::Failed);
    assert_eq!((bench.fields("error", "/code"), bench.model.requests().len()), (json!(["bad_key"]), 1));
    bench.turn(Mode::Ask, []).await;
    assert_has(bench.model.said("user").concat(), "First wish.");
}

#[tokio::test]
async fn the_fallback_model_takes_over_after_lasting_overload() {
    let mut bench = Bench::new(&[]).await;
    bench.settings(json!({ "retries": 1, "fallbackModel": { "account": "openai-compatible", "model": "spare" } }));
    bench.turn(Mode::Ask, [fail(503, "Overloaded"), fail(503, "Overloaded")]).await;
    let asked: Vec<_> = bench.model.requests().iter().map(|request| request["model"].clone()).collect();
    assert_eq!(asked, ["scripted", "scripted", "spare"]);
    assert_has(bench.fields("notice", "/text").to_string(), "spare takes over");
}

#[tokio::test]
async fn stop_in_a_silent_stream_keeps_the_words_so_far() {
    let mut bench = Bench::new(&[]).await;
    bench.start(Mode::Ask, [say("So far").ending(Ending::Hang)]).await;
    bench.until(|event| matches!(event, Event::Text { text, .. } if text == "far").then_some(())).await;
    assert_eq!(fields(&bench.chat().transcript().await.unwrap().events, "text", "/text"), json!(["So far"]));
    bench.chat().stop();
    assert_eq!(bench.finish().await, Finish::Stopped);
    assert_eq!(bench.fields("text", "/text"), json!(["So ", "far"]));
    bench.turn(Mode::Ask, []).await;
    assert_eq!(bench.model.said("assistant"), ["So far"]);
}

#[tokio::test]
async fn stop_during_the_first_of_two_calls_answers_both() {
    let mut bench = Bench::new(&[]).await;
    let step = command("echo part$((1+1)); sleep 600").and("execute_command", json!({ "command": "touch second" }));
    bench.start(Mode::Full, [step]).await;
    bench.output("part2").await;
    bench.chat().stop();
    assert_eq!(bench.finish().await, Finish::Stopped);
    assert_eq!(bench.fields("toolResult", "/state"), json!(["cancelled", "cancelled"]));
    bench.turn(Mode::Full, []).await;
    let results = bench.model.said("tool");
    assert_has(&results[0], "part2");
    assert_has(&results[1], "Not run");
    assert_eq!(bench.read("second"), None);
}

#[tokio::test]
async fn a_host_that_joins_in_mid_turn_finds_the_open_approval_and_stop_closes_it() {
    let mut bench = Bench::new(&[]).await;
    bench.start(Mode::Ask, [say("Look.").and("execute_command", json!({ "command": "touch a" }))]).await;
    let approval = bench.approval().await;
    let joined = bench.chat().transcript().await.unwrap().events;
    assert_eq!(fields(&joined, "approval", "/approval/id"), json!([approval.id]));
    assert_eq!((fields(&joined, "text", "/text"), fields(&joined, "finished", "")), (json!(["Look."]), json!([])));
    assert_eq!(bench.workspace.chats().unwrap()[0].status, ChatStatus::Waiting);
    bench.chat().stop();
    assert_eq!(bench.finish().await, Finish::Stopped);
    assert_eq!(bench.engine.answer(&approval.id, Answer::allow()).unwrap_err().code, ErrorCode::NotFound);
    assert_eq!((bench.read("a"), bench.workspace.chats().unwrap()[0].status), (None, ChatStatus::Idle));
}

#[tokio::test]
async fn a_stored_chat_replays_as_it_was_seen_live() {
    let mut bench = Bench::new(&[("a.txt", "one\n")]).await;
    bench.turn(Mode::Full, [read("a.txt"), replace("a.txt", "one", "two"), command("echo hi; exit 3")]).await;
    bench.restart().await;
    let stored = bench.chat().transcript().await.unwrap().events;
    for kind in ["mode", "user", "step", "text", "toolCall", "usage", "toolResult", "finished"] {
        assert_ne!(fields(&stored, kind, ""), json!([]), "{kind}");
        assert_eq!(fields(&stored, kind, ""), bench.fields(kind, ""), "{kind}");
    }
}

#[tokio::test]
async fn a_running_chat_is_busy_for_everyone_and_is_not_taken_for_interrupted() {
    let mut bench = Bench::new(&[]).await;
    bench.start(Mode::Ask, [command("touch a")]).await;
    let approval = bench.approval().await;
    let other = Engine::open(bench.options.clone()).unwrap().chat(bench.chat().id()).unwrap();
    for chat in [bench.chat(), &other] {
        assert_eq!(chat.send(Request::new("Me too.")).await.unwrap_err().code, ErrorCode::ChatBusy);
        assert_eq!(fields(&chat.transcript().await.unwrap().events, "finished", ""), json!([]));
    }
    bench.engine.answer(&approval.id, Answer::allow()).unwrap();
    bench.done().await;
    assert_eq!(bench.read("a").unwrap(), "");
}

#[tokio::test]
async fn the_model_is_told_once_when_a_job_ends() {
    let mut bench = Bench::new(&[]).await;
    bench.turn(Mode::Full, [call("execute_command", json!({ "command": "sleep 600", "background": true }))]).await;
    bench.workspace.stop_job(&bench.workspace.jobs()[0].id).await.unwrap();
    bench.turn(Mode::Full, [command("true")]).await;
    assert_eq!(bench.model.said("user").concat().matches("was stopped").count(), 1);
}
