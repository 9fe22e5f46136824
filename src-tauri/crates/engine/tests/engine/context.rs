//! Long chats against a server that enforces its window.

use belay_engine::{Answer, ErrorCode, Finish, Mode, Request};
use serde_json::json;

use crate::bench::{Bench, assert_has, fields};
use crate::model::{Step, call, fail, read, say};

const TASK: &str = "Rename the invoice fields, 一个也不要漏.";
const NOTES: &str = "So far the files were read one after another, and nothing unusual was found in any of them.";

async fn bench(window: usize, believed: Option<u64>, summary: Step) -> Bench {
    let text: String = (0..3_000).map(|line| format!("let field_{line} = invoice.total + {line};\n")).collect();
    let bench = Bench::new(&[("a.rs", &text)]).await.with(|it| it.context_window = believed).await;
    let mut manner = bench.model.manner.lock().unwrap();
    (manner.window, manner.summary) = (Some(window), Some(summary));
    drop(manner);
    bench
}

fn reads(count: usize, lines: usize) -> impl Iterator<Item = Step> {
    (1..=count).map(move |offset| call("read_file", json!({ "path": "a.rs", "offset": offset, "limit": lines })))
}

async fn run(bench: &mut Bench, text: &str, steps: impl IntoIterator<Item = Step>) {
    let mut request = Request::new(text);
    (request.mode, request.max_steps, request.retries) = (Some(Mode::Full), Some(2_000), Some(0));
    bench.send(request, steps).await;
    bench.done().await;
}

fn refused(bench: &Bench) -> usize {
    bench.model.manner.lock().unwrap().refused
}

#[tokio::test]
async fn a_thousand_steps_fit_a_16k_window_with_the_users_request_in_each() {
    let mut bench = bench(16_000, Some(16_000), say(NOTES)).await;
    run(&mut bench, TASK, reads(1_000, 25)).await;
    assert_eq!((bench.fields("toolResult", "/isError"), refused(&bench)), (json!(vec![false; 1_000]), 0));
    let requests = bench.model.requests();
    assert!(requests.iter().all(|request| request["messages"].to_string().contains(TASK)));

    let summaries = bench.fields("compacted", "/summary");
    let summaries = summaries.as_array().unwrap();
    assert!(
        summaries.contains(&json!(null)) && summaries.contains(&json!(NOTES)) && summaries.len() < 200,
        "{}",
        summaries.len()
    );
    let steps: Vec<_> =
        requests.iter().filter(|it| it["tools"].is_array()).map(|it| it["messages"].as_array().unwrap()).collect();
    assert_eq!(steps.windows(2).filter(|pair| !pair[1].starts_with(pair[0])).count(), summaries.len());
    assert_eq!(
        fields(&bench.chat().transcript().await.unwrap().events, "toolCall", "/id").as_array().unwrap().len(),
        1_000
    );
}

#[tokio::test]
async fn whatever_becomes_of_the_summary_the_requests_todos_and_changed_files_stay() {
    for (summary, by_model) in
        [(say(NOTES), true), (say("OK."), false), (fail(500, "down"), false), (say(&NOTES.repeat(40)), true)]
    {
        let mut bench = bench(16_000, Some(16_000), summary).await;
        let todos = json!({ "todos": [{ "content": "Check the café's totals", "status": "in_progress" }] });
        let first = call("update_todos", todos).and("write_file", json!({ "path": "notes/ü.md", "content": "x" }));
        run(&mut bench, TASK, [first, say("Started.")]).await;
        let wordy = reads(40, 5).map(|step| Step { text: format!("{} ", "Thinking it over.".repeat(60)), ..step });
        run(&mut bench, "And keep the old names too.", wordy).await;
        bench.restart().await;
        run(&mut bench, "Go on.", []).await;
        let hand_over = bench.model.said("user").remove(0);
        [TASK, "And keep the old names too.", "Check the café's totals", "notes/ü.md"]
            .iter()
            .for_each(|part| assert_has(&hand_over, part));
        assert_has(&hand_over, if by_model { NOTES } else { "read_file {" });
        assert_eq!(
            (bench.fields("compacted", "/byModel").as_array().unwrap().contains(&json!(true)), refused(&bench)),
            (by_model, 0)
        );
    }
}

#[tokio::test]
async fn an_overflow_compacts_retries_and_corrects_the_believed_size() {
    for hides_window in [false, true] {
        let mut bench = bench(16_000, None, say(NOTES)).await;
        bench.model.manner.lock().unwrap().hides_window = hides_window;
        run(&mut bench, TASK, reads(40, 100)).await;
        let refusals = refused(&bench);
        assert!((1..=3).contains(&refusals), "{refusals}");
        bench.restart().await;
        run(&mut bench, "More.", reads(40, 90)).await;
        assert_eq!(refused(&bench), refusals);
        assert!(bench.fields("usage", "/contextWindow").as_array().unwrap().last().unwrap().as_u64().unwrap() < 20_000);
    }
}

#[tokio::test]
async fn a_window_too_small_for_anything_fails_with_advice() {
    let mut bench = bench(300, None, say(NOTES)).await;
    bench.start(Mode::Ask, []).await;
    assert_eq!(bench.finish().await, Finish::Failed);
    assert_eq!(bench.fields("error", "/code"), json!([ErrorCode::ContextOverflow]));
}

#[tokio::test]
async fn results_are_sized_to_the_window_and_share_it() {
    let mut bench = bench(16_000, Some(16_000), say(NOTES)).await;
    let several =
        (1..6).fold(read("a.rs"), |step, at| step.and("read_file", json!({ "path": "a.rs", "offset": at * 400 })));
    run(&mut bench, TASK, [several]).await;
    let results = bench.model.said("tool");
    assert!(results.len() == 6 && results.iter().all(|result| result.contains("offset")), "{results:?}");
    assert_eq!(refused(&bench), 0);
    let context = bench.fields("usage", "/context")[1].clone();
    assert!(
        ["prompt", "tools", "messages", "results"].iter().all(|part| context[part].as_u64() > Some(0)),
        "{context}"
    );
}

#[tokio::test]
async fn a_huge_paste_is_clipped_and_can_be_read_again() {
    let mut bench = bench(16_000, Some(16_000), say(NOTES)).await;
    let log: String = (0..20_000).map(|line| format!("log line {line}\n")).collect();
    run(&mut bench, &format!("{TASK}\n{log}What went wrong?"), []).await;
    let hand_over = bench.model.said("user").remove(0);
    [TASK, "What went wrong?"].iter().for_each(|part| assert_has(&hand_over, part));
    let file = hand_over.split("gives all of it: ").nth(1).unwrap().lines().next().unwrap();
    run(&mut bench, "Look closer.", [call("read_file", json!({ "path": file, "offset": 10_003, "limit": 1 }))]).await;
    assert_has(bench.model.said("tool").concat(), "log line 10000");
    assert_eq!(refused(&bench), 0);
}

#[tokio::test]
async fn compact_and_condense_summarise_on_request() {
    let mut bench = bench(128_000, None, say(NOTES)).await;
    run(&mut bench, TASK, reads(6, 20)).await;
    run(&mut bench, "/compact the field names", []).await;
    assert_has(&bench.model.said("user")[0], "keep: the field names");
    run(&mut bench, "Go on.", reads(6, 21).chain([call("condense", json!({}))])).await;
    assert_eq!(bench.fields("compacted", "/summary"), json!([NOTES, NOTES]));
    let said = bench.model.said("user").concat();
    assert_eq!((said.contains("/compact"), said.contains("Go on."), bench.model.said("tool").len()), (false, true, 1));
}

#[tokio::test]
async fn plan_mode_outlasts_a_summary_and_an_overwrite_needs_a_new_read() {
    let mut bench = bench(128_000, None, say(NOTES)).await;
    bench.write("b.txt", "b\n");
    bench.turn(Mode::Plan, [read("b.txt"), call("condense", json!({}))]).await;
    assert_eq!(bench.model.said("user").concat().matches("The mode is now `plan`").count(), 1);
    bench.turn(Mode::Full, [call("write_file", json!({ "path": "b.txt", "content": "c" }))]).await;
    assert_eq!(bench.codes(), json!([null, null, "unread_file"]));
}

#[tokio::test]
async fn an_answer_of_the_users_is_never_set_aside() {
    let mut bench = bench(16_000, Some(16_000), say(NOTES)).await;
    let answer = "Keep the old names for the export, since the bank reads them. ".repeat(8);
    let question = call("ask_followup_question", json!({ "question": "Which names?" }));
    bench.start(Mode::Full, [question].into_iter().chain(reads(120, 25))).await;
    bench.answer(Answer::reply(&answer)).await;
    bench.done().await;
    assert!(bench.fields("compacted", "/summary").as_array().unwrap().contains(&json!(NOTES)));
    assert!(
        bench.model.requests()[1..].iter().all(|it| it["tools"].is_null() || it.to_string().contains(answer.trim()))
    );
}

#[tokio::test]
async fn an_overflow_shrinks_the_prompt_and_is_forgotten_when_the_window_is_set() {
    let mut bench = bench(8_192, None, say(NOTES)).await;
    bench.write("AGENTS.md", &"Keep it simple.\n".repeat(2_000));
    run(&mut bench, TASK, []).await;
    bench.model.manner.lock().unwrap().window = None;
    let mut bench = bench.with(|it| it.context_window = Some(200_000)).await;
    run(&mut bench, "More.", []).await;
    assert_eq!(bench.fields("usage", "/contextWindow"), json!([8_192, 200_000]));
}
