//! Undo and rewind, through the real loop.

use belay_engine::{Choices, ErrorCode, Mode, Request, Span};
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
