//! Undo and rewind, through the real loop.

use belay_engine::{Answer, Choices, ErrorCode, Finish, Mode, Request, Span};
use serde_json::json;

use crate::bench::{Bench, assert_has, fields};
use crate::model::{command, read, replace};

async fn two_turns() -> Bench {
    let mut bench = Bench::new(&[("a.txt", "one\n"), ("d/b.txt", "b\n")]).await;
    bench.turn(Mode::Full, [read("a.txt"), replace("a.txt", "one", "two")]).await;
    bench.turn(Mode::Full, [command("rm -r d"), replace("a.txt", "two", "three")]).await;
    bench
}

fn files(bench: &Bench) -> (String, bool) {
    (bench.read("a.txt").unwrap(), bench.path("d/b.txt").exists())
}

async fn turns_shown(bench: &Bench) -> serde_json::Value {
    fields(&bench.chat().transcript().await.unwrap().events, "user", "/turn")
}

#[tokio::test]
async fn undo_survives_a_restart_and_the_model_is_told() {
    let mut bench = two_turns().await;
    assert_eq!(bench.fields("toolResult", "/changedFiles"), json!([0, 1, 1, 1]));
    bench.restart().await;
    let preview = bench.chat().preview_undo(Span::LastTurn, Choices::default()).await.unwrap();
    assert_eq!(
        (&preview.files[1].commands[..], files(&bench)),
        (&["rm -r d".to_owned()][..], ("three\n".into(), false))
    );
    bench.chat().undo(Span::LastTurn, Choices::default()).await.unwrap();
    assert_eq!(files(&bench), ("two\n".into(), true));
    bench.turn(Mode::Full, []).await;
    assert_has(bench.model.said("user").concat(), r#"took back changes to "a.txt", "d/b.txt""#);
    assert_eq!(bench.chat().changes(Span::Chat).await.unwrap().files.len(), 1);
}

#[tokio::test]
async fn a_rewind_takes_back_the_chat_with_or_without_the_files_and_can_be_redone() {
    let bench = two_turns().await;
    for with_files in [true, false] {
        bench.chat().rewind(1, with_files.then(Choices::default)).await.unwrap();
        let wanted = if with_files { ("one\n".into(), true) } else { ("three\n".into(), false) };
        assert_eq!((turns_shown(&bench).await, files(&bench)), (json!([]), wanted));
        bench.chat().redo(Choices::default()).await.unwrap();
        assert_eq!((turns_shown(&bench).await, files(&bench)), (json!([1, 2]), ("three\n".into(), false)));
    }
    assert!(!bench.chat().changes(Span::Chat).await.unwrap().can_redo);
}

#[tokio::test]
async fn a_message_after_a_rewind_forks_the_chat() {
    let mut bench = two_turns().await;
    bench.chat().rewind(2, Some(Choices::default())).await.unwrap();
    bench.send(Request::new("Another way."), []).await;
    bench.done().await;
    assert_eq!(bench.model.said("user"), ["Please do it.", "Another way."]);
    assert_eq!(turns_shown(&bench).await, json!([1, 2]));
}

#[tokio::test]
async fn undo_is_refused_during_a_turn_and_for_a_turn_that_is_not_there() {
    let mut bench = two_turns().await;
    assert_eq!(bench.chat().undo(Span::Since(3), Choices::default()).await.unwrap_err().code, ErrorCode::NotFound);
    bench.start(Mode::Ask, [command("true")]).await;
    bench.approval().await;
    assert_eq!(bench.chat().undo(Span::Chat, Choices::default()).await.unwrap_err().code, ErrorCode::ChatBusy);
}

#[tokio::test]
async fn two_rewinds_are_redone_one_after_the_other() {
    let bench = two_turns().await;
    for turn in [2, 1] {
        bench.chat().rewind(turn, Some(Choices::default())).await.unwrap();
    }
    for (turns, text) in [(json!([1]), "two\n"), (json!([1, 2]), "three\n")] {
        bench.chat().redo(Choices::default()).await.unwrap();
        assert_eq!((turns_shown(&bench).await, files(&bench).0), (turns, text.into()));
    }
}

#[tokio::test]
async fn an_edit_that_was_refused_as_stale_is_not_the_agents() {
    let mut bench = Bench::new(&[("a.txt", "one\n")]).await;
    bench.start(Mode::Ask, [read("a.txt"), replace("a.txt", "one", "two")]).await;
    let approval = bench.approval().await;
    bench.write("a.txt", "two\nmine\n");
    bench.engine.answer(&approval.id, Answer::allow()).unwrap();
    bench.done().await;
    assert_eq!(bench.chat().changes(Span::Chat).await.unwrap().files, []);
}

#[tokio::test]
async fn the_dialog_names_what_is_not_covered_at_that_moment() {
    let mut bench = Bench::new(&[(".gitignore", "data/\n")]).await;
    bench.turn(Mode::Full, [command("true")]).await;
    bench.write("data/x", "x");
    bench.start(Mode::Ask, [command("rm -r data")]).await;
    assert_eq!(json!(bench.approval().await.subject)["notCovered"], json!(["data/"]));
}

#[tokio::test]
async fn stop_ends_the_wait_for_a_journal_that_another_process_holds() {
    let mut bench = two_turns().await;
    let journal = std::fs::read_dir(bench.folder.path().join("home/journal")).unwrap().next().unwrap().unwrap().path();
    let lock = std::fs::File::open(journal.join("lock")).unwrap();
    lock.lock().unwrap();
    bench.start(Mode::Full, [replace("a.txt", "three", "four")]).await;
    bench.until(|event| (json!(event)["state"] == "scheduled").then_some(())).await;
    bench.chat().stop();
    assert_eq!((bench.finish().await, files(&bench).0), (Finish::Stopped, "three\n".into()));
}
