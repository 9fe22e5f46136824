//! A model that goes round in circles.

use belay_engine::{Finish, Mode};
use serde_json::json;

use crate::bench::Bench;
use crate::model::{call, command, read, say};

fn warnings(bench: &Bench) -> Vec<usize> {
    let is_warning = |request: &serde_json::Value| {
        request["messages"].as_array().unwrap().last().unwrap().to_string().contains("repeating yourself")
    };
    bench.model.requests().iter().enumerate().filter(|(_, request)| is_warning(request)).map(|(at, _)| at).collect()
}

#[tokio::test]
async fn a_cycle_is_warned_of_at_its_third_round_and_paused_at_its_sixth() {
    for cycle in 1..=5 {
        let mut bench = Bench::new(&[]).await;
        bench.start(Mode::Ask, (0..6 * cycle).map(|step| read(&format!("{}.txt", step % cycle)))).await;
        assert_eq!(bench.finish().await, Finish::Loop);
        assert_eq!((warnings(&bench), bench.model.requests().len()), (vec![3 * cycle], 6 * cycle));
        bench.turn(Mode::Ask, [read("0.txt")]).await;
    }
}

#[tokio::test]
async fn a_repeated_call_whose_result_changes_is_no_loop_nor_is_waiting_for_a_job() {
    let mut bench = Bench::new(&[]).await;
    bench.turn(Mode::Full, vec![command("echo x >> n; wc -l n"); 8].into_iter().chain([say("Counted.")])).await;
    bench.turn(Mode::Full, [call("execute_command", json!({ "command": "sleep 1.5", "background": true }))]).await;
    let job = bench.fields("toolResult", "/display/jobId")[8].clone();
    bench.turn(Mode::Full, vec![call("manage_job", json!({ "id": job, "action": "wait" })); 8]).await;
    assert_eq!((bench.fields("toolResult", "/isError"), warnings(&bench)), (json!(vec![false; 17]), Vec::new()));
}

#[tokio::test]
async fn a_reply_that_says_one_thing_over_and_over_is_broken_off() {
    let mut bench = Bench::new(&[]).await;
    bench.turn(Mode::Ask, [say(&"| 0 | 0 |\n".repeat(900))]).await;
    let stuck = say(&"Let me check that again. ".repeat(2_000));
    bench.start(Mode::Ask, [stuck.clone(), stuck]).await;
    assert_eq!((bench.finish().await, warnings(&bench)), (Finish::Loop, vec![2]));
    assert!(bench.model.said("assistant")[1].len() < 2_000);
}
