//! A reply that shows or claims a change which no call made.

use belay_engine::{Answer, Mode, Request};
use serde_json::{Value, json};

use crate::bench::{Bench, assert_has};
use crate::model::{Step, call, command, read, replace, say};

const CODE: &str = "```python\nx = 2\n```";

async fn notices(request: &str, mode: Mode, steps: Vec<Step>) -> (Bench, Value) {
    let mut bench = Bench::new(&[("a.py", "x = 1\n")]).await;
    let mut request = Request::new(request);
    request.mode = Some(mode);
    bench.send(request, steps).await;
    bench.done().await;
    let notices = bench.fields("notice", "/notice/type");
    (bench, notices)
}

#[tokio::test]
async fn it_gets_one_nudge_and_the_user_is_told_that_nothing_changed() {
    let cases = [
        ("Fix a.py.", say(CODE)),
        ("Can you set x to 2?", say("I've updated a.py.")),
        ("x is wrong.", say("The value has been corrected.")),
        ("x is wrong.", say(&format!("Here is the updated file:\n{CODE}"))),
        ("x is wrong.", say("```json\n{\"name\": \"write_file\", \"arguments\": {}}\n```")),
        ("Why does a.py fail? Fix it.", say("I fixed a.py.")),
        ("把 x 改成 2", say("已修改 a.py。")),
        ("Fix a.py.", call("attempt_completion", json!({ "result": "Fixed the value." }))),
    ];
    for (request, reply) in cases {
        let (bench, notices) = notices(request, Mode::Edit, vec![reply.clone(), reply]).await;
        assert_eq!(
            (notices, bench.model.requests().len()),
            (json!(["changeOnlyClaimed", "nothingChanged"]), 2),
            "{request}"
        );
        assert_has(bench.model.said("user").pop().unwrap(), "No file has changed");
    }
}

#[tokio::test]
async fn a_command_that_only_looks_is_no_change() {
    let (_, notices) = notices("Fix a.py.", Mode::Full, vec![command("cat a.py"), say("I've updated it.")]).await;
    assert_eq!(notices, json!(["changeOnlyClaimed", "nothingChanged"]));
}

#[tokio::test]
async fn a_written_call_that_is_not_made_is_told() {
    let list = r#"<tool_call>{"name": "list_files"}</tool_call>"#;
    let (_, told) = notices("x is wrong.", Mode::Edit, vec![say(&format!("{list}\nThere."))]).await;
    assert_eq!(told, json!(["callNotMade", "changeOnlyClaimed", "nothingChanged"]));
    let (bench, told) = notices("Look.", Mode::Edit, vec![say(&format!("An example:\n{list}\nNow:\n{list}"))]).await;
    assert_eq!((told, bench.codes()), (json!(["callNotMade"]), json!([null])));
    assert_has(bench.model.said("user").concat(), "did not run");
}

#[tokio::test]
async fn a_nudge_that_works_ends_the_matter() {
    let steps = vec![say(CODE), read("a.py"), replace("a.py", "1", "2"), say("I changed it.")];
    let (bench, notices) = notices("Fix a.py.", Mode::Edit, steps).await;
    assert_eq!((notices, bench.read("a.py").unwrap()), (json!(["changeOnlyClaimed"]), "x = 2\n".into()));
}

#[tokio::test]
async fn an_honest_reply_gets_none() {
    // Without a sandbox, `auto` asks for each command.
    let unasked = if cfg!(windows) { Mode::Full } else { Mode::Auto };
    let cases = [
        ("How do I set x to 2?", Mode::Edit, vec![say(CODE)]),
        ("Write a loop that counts to ten.", Mode::Edit, vec![say(CODE)]),
        ("Fix it, but don't change anything yet.", Mode::Edit, vec![say(CODE)]),
        ("How do I sort and remove these?", Mode::Edit, vec![say(CODE)]),
        ("Write a commit message.", Mode::Edit, vec![say("Added retries to a.py.")]),
        ("Create a summary of a.py.", Mode::Edit, vec![say("Added retries to a.py.")]),
        ("Summarise the log.", Mode::Edit, vec![say("A parser has been added.")]),
        ("Fix a.py.", Mode::Edit, vec![say(&format!("It is right already:\n{CODE}"))]),
        ("Fix a.py.", Mode::Edit, vec![say("I have not changed anything.")]),
        ("Fix a.py.", Mode::Plan, vec![say(CODE)]),
        ("Remove the caches.", unasked, vec![command("true"), say("I removed them.")]),
        ("Fix a.py.", unasked, vec![command("echo 'x = 2' > a.py"), say("I fixed it.")]),
    ];
    for (request, mode, steps) in cases {
        assert_eq!(notices(request, mode, steps).await.1, json!([]), "{request}");
    }
}

#[tokio::test]
async fn after_a_denial_the_model_is_not_sent_back_but_the_user_is_told() {
    let mut bench = Bench::new(&[("a.py", "x = 1\n")]).await;
    bench.start(Mode::Ask, [read("a.py"), replace("a.py", "1", "2"), say("I fixed it.")]).await;
    bench.answer(Answer::deny(None)).await;
    bench.done().await;
    assert_eq!(bench.fields("notice", "/notice/type"), json!(["nothingChanged"]));
}
