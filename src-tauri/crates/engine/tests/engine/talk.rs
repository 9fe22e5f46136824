//! Questions, the final result, and messages typed during a turn.

use belay_engine::{Answer, Finish, Mode};
use serde_json::json;

use crate::bench::{Bench, assert_has, fields};
use crate::model::{call, command, say};

#[tokio::test]
async fn a_question_waits_for_its_answer_in_any_mode() {
    let mut bench = Bench::new(&[]).await;
    let ask = call("ask_followup_question", json!({ "question": "Which?", "options": ["This", "That"] }));
    bench.start(Mode::Full, [ask.clone(), ask]).await;
    assert_eq!(json!(bench.answer(Answer::reply("Neither")).await.subject)["options"], json!(["This", "That"]));
    bench.answer(Answer::unattended()).await;
    bench.done().await;
    assert_eq!(bench.fields("toolResult", "/display/answer"), json!(["Neither", null]));
    bench.model.said("tool").iter().zip(["Neither", "no answer"]).for_each(|(said, part)| assert_has(said, part));
}

#[tokio::test]
async fn a_completion_ends_the_turn_unless_a_call_beside_it_failed() {
    let mut bench = Bench::new(&[]).await;
    let result = json!({ "result": "All **done**." });
    bench
        .turn(
            Mode::Full,
            [command("false").and("attempt_completion", result.clone()), call("attempt_completion", result)],
        )
        .await;
    assert_eq!(bench.model.requests().len(), 2);
    bench.turn(Mode::Full, []).await;
}

#[tokio::test]
async fn a_message_steers_the_next_step_or_waits_for_the_next_turn() {
    let mut bench = Bench::new(&[]).await;
    bench.start(Mode::Ask, [command("true"), say("First done.")]).await;
    let approval = bench.approval().await;
    for (text, steers) in [("Later.", false), ("Never mind.", false), ("Use tabs.", true)] {
        bench.chat().enqueue(text, steers).await.unwrap();
    }
    let waiting = fields(&bench.chat().transcript().await.unwrap().events, "queue", "/messages/1/id");
    bench.chat().dequeue(waiting[0].as_str().unwrap()).unwrap();
    bench.engine.answer(&approval.id, Answer::allow()).unwrap();
    bench.done().await;
    bench.done().await;
    let last_words = bench
        .model
        .requests()
        .into_iter()
        .map(|it| it["messages"].as_array().unwrap().last().unwrap()["content"].clone());
    assert_eq!(last_words.collect::<Vec<_>>(), ["Please do it.", "Use tabs.", "Later."]);
    assert_eq!(
        (bench.fields("user", "/turn"), bench.fields("steered", "/text")),
        (json!([1, 2]), json!(["Use tabs."]))
    );
}

#[tokio::test]
async fn stop_and_a_restart_leave_the_queue_waiting() {
    let mut bench = Bench::new(&[]).await;
    bench.start(Mode::Ask, [command("true")]).await;
    bench.approval().await;
    bench.chat().enqueue("Later.", false).await.unwrap();
    bench.chat().stop();
    assert_eq!(bench.finish().await, Finish::Stopped);
    bench.restart().await;
    assert_eq!(
        fields(&bench.chat().transcript().await.unwrap().events, "queue", "/messages/0/text"),
        json!(["Later."])
    );
    bench.chat().enqueue("And this.", false).await.unwrap();
    bench.done().await;
    assert_eq!(bench.fields("user", "/text"), json!(["Please do it.", "And this."]));
    bench.chat().send_queued().await.unwrap();
    bench.done().await;
    assert_eq!(bench.fields("user", "/text"), json!(["Please do it.", "And this.", "Later."]));
}

#[tokio::test]
async fn a_steer_that_meets_the_step_limit_is_held() {
    let mut bench = Bench::new(&[]).await;
    std::fs::write(bench.settings_path(), r#"{ "maxSteps": 1 }"#).unwrap();
    bench.start(Mode::Ask, [command("true")]).await;
    let approval = bench.approval().await;
    bench.chat().enqueue("Delete everything.", true).await.unwrap();
    bench.engine.answer(&approval.id, Answer::allow()).unwrap();
    assert_eq!(bench.finish().await, Finish::StepLimit);
    let events = bench.chat().transcript().await.unwrap().events;
    assert_eq!(fields(&events, "queue", "/messages/0/parked"), json!([true]));
    assert_eq!(fields(&events, "steered", "/text"), json!([]));
}
