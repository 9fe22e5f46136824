//! Nothing happens that the user did not mean, and nothing is said that did not happen.

use belay_engine::{Answer, Finish, Mode, Request, Span};
use serde_json::json;

use crate::bench::{Bench, assert_has};
use crate::model::{call, command, fail, read, replace, say};

const SUMMARY: &str = "The user asked for a change, and the agent answered that it had made that change in full.";

#[tokio::test]
async fn a_compact_that_fails_says_why_keeps_the_history_and_can_be_tried_again() {
    for (failure, code) in
        [(fail(401, "Wrong key"), "bad_key"), (fail(429, "Wait"), "rate_limited"), (say("Hm."), "provider")]
    {
        let mut bench = Bench::new(&[]).await;
        bench.turn(Mode::Ask, [say("The first answer.")]).await;
        bench.turn(Mode::Ask, [say("The second answer.")]).await;
        let mut request = Request::new("/compact");
        request.retries = Some(0);
        bench.send(request, [failure]).await;
        assert_eq!(bench.finish().await, Finish::Failed);
        assert_eq!((bench.fields("error", "/code"), bench.fields("compacted", "")), (json!([code]), json!([])));

        bench.model.script([say(SUMMARY)]);
        bench.chat().resume().await.unwrap();
        bench.done().await;
        assert_has(bench.model.said("user").concat(), "The first answer.");
        assert_eq!(bench.fields("compacted", "/summary"), json!([SUMMARY]));
    }
}

#[tokio::test]
async fn an_approval_does_not_outlast_a_switch_to_plan_mode() {
    for (step, code) in
        [(call("write_file", json!({ "path": "a", "content": "x" })), "denied"), (command("touch a"), "")]
    {
        let mut bench = Bench::new(&[]).await;
        bench.start(Mode::Ask, [step]).await;
        let approval = bench.approval().await;
        bench.chat().set_mode(Mode::Plan).unwrap();
        bench.engine.answer(&approval.id, Answer::allow()).unwrap();
        bench.done().await;
        assert_eq!((bench.read("a"), bench.fields("toolResult", "/isError")), (None, json!([true])));
        assert_has(bench.codes().to_string(), code);
    }
}

#[tokio::test]
async fn only_a_turn_in_plan_mode_has_planned() {
    let mut bench = Bench::new(&[]).await;
    for mode in [Mode::Ask, Mode::Plan, Mode::Edit] {
        bench.turn(mode, []).await;
    }
    assert_eq!(bench.fields("finished", "/planned"), json!([null, true, null]));
}

#[tokio::test]
async fn a_sub_tasks_approval_names_it_and_its_tokens_add_up_to_the_stats() {
    let mut bench = Bench::new(&[]).await;
    bench.start(Mode::Ask, [call("new_task", json!({ "prompt": "Tidy up." })), command("touch a")]).await;
    assert_eq!(bench.answer(Answer::deny(None)).await.task.unwrap(), "Tidy up.");
    bench.done().await;
    assert_eq!(bench.fields("usage", "/inputTokens"), json!([100, 100]));
    assert_eq!(bench.fields("toolResult", "/display/inputTokens"), json!([200]));
    assert_eq!(bench.chat().stats().await.unwrap().input_tokens, 400);
}

#[cfg(unix)]
#[tokio::test]
async fn caches_are_no_changes_and_a_command_is_not_credited_with_an_edit() {
    let mut bench = Bench::new(&[("a.py", "one\n")]).await;
    let line = "mkdir __pycache__ .ruff_cache .benchmarks; touch __pycache__/a.pyc .ruff_cache/x; echo more >> a.py";
    bench.turn(Mode::Full, [read("a.py"), replace("a.py", "one", "two"), command(line)]).await;
    assert_eq!(bench.fields("toolResult", "/changedFiles"), json!([0, 1, 1]));
    let mut files = bench.chat().changes(Span::Chat).await.unwrap().files;
    files.retain(|file| !file.generated);
    assert_eq!(files.iter().map(|file| (&*file.path, file.edited)).collect::<Vec<_>>(), [("a.py", true)]);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_name_that_is_not_utf8_opens_and_a_final_slash_makes_no_file() {
    use std::os::unix::ffi::OsStrExt;
    let bench = Bench::new(&[]).await;
    for (name, text) in [(b"caf\xE9.txt", "one"), (b"caf\xE8.txt", "two")] {
        std::fs::write(bench.path("").join(std::ffi::OsStr::from_bytes(name)), text).unwrap();
    }
    let mut texts = Vec::new();
    for entry in bench.workspace.list_files(".", None).await.unwrap() {
        texts.push(format!("{} {}", entry.name, bench.workspace.read_file(&entry.name).await.unwrap()));
    }
    assert_eq!(texts, ["caf\\xE8.txt two", "caf\\xE9.txt one"]);
    assert!(bench.workspace.write_file("mk/slash/", "").await.is_err() && !bench.path("mk").exists());
}

#[tokio::test]
async fn drafts_outlast_a_restart_and_go_with_their_chat() {
    let mut bench = Bench::new(&[]).await;
    bench.turn(Mode::Ask, []).await;
    for (owner, text) in [(bench.chat().id(), "半句"), ("", "kept"), ("gone", "x"), ("gone", "")] {
        bench.engine.set_draft(owner, "message", text).unwrap();
    }
    bench.restart().await;
    let texts = |bench: &Bench| bench.engine.drafts().unwrap().into_iter().map(|draft| draft.text).collect::<Vec<_>>();
    assert_eq!(texts(&bench), ["半句", "kept"]);
    bench.chat().clone().erase().await.unwrap();
    assert_eq!(texts(&bench), ["kept"]);
}
