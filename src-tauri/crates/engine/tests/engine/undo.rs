//! Undo and rewind, through the real loop.

use belay_engine::{Answer, Choices, ErrorCode, Finish, Mode, Request, Span};
use serde_json::json;

use crate::bench::{Bench, assert_has, fields};
use crate::model::{call, command, read, replace};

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
    bench.settings(json!({ "undoBudgetMb": 1 }));
    bench.turn(Mode::Full, [command("true")]).await;
    ["data/x", "other"].iter().for_each(|path| bench.write(path, &"x".repeat(2_000_000)));
    bench.start(Mode::Ask, [command("rm -r data")]).await;
    let subject = json!(bench.approval().await.subject);
    assert_eq!(subject["notCovered"], json!(["data/", "other"]));
    assert_eq!(subject["atRisk"], json!([{ "path": "data/", "bytes": 2_000_000 }]));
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

#[tokio::test]
async fn the_messages_return_after_a_revert_that_followed_the_rewind() {
    let bench = two_turns().await;
    bench.chat().rewind(2, Some(Choices::default())).await.unwrap();
    bench.chat().revert(Span::Chat, None, None).await.unwrap();
    for (coming, turns, text) in [(0, json!([1]), "two\n"), (1, json!([1, 2]), "three\n")] {
        assert_eq!(bench.chat().preview_redo(Choices::default()).await.unwrap().turns, coming);
        bench.chat().redo(Choices::default()).await.unwrap();
        assert_eq!((turns_shown(&bench).await, files(&bench).0), (turns, text.into()));
    }
    assert!(!bench.chat().changes(Span::Chat).await.unwrap().can_redo);
}

#[tokio::test]
async fn a_branch_that_an_edited_message_left_can_be_opened_and_its_files_previewed() {
    let mut bench = two_turns().await;
    bench.chat().rewind(2, Some(Choices::default())).await.unwrap();
    bench.send(Request::new("Another way."), []).await;
    bench.done().await;
    let preview = bench.chat().preview_redo(Choices::default()).await.unwrap();
    assert_eq!((preview.files.len(), preview.turns, files(&bench).0), (2, 0, "two\n".into()));

    for last in ["Please do it.", "Another way."] {
        let [shown, other] = &bench.chat().branches().unwrap()[..] else { panic!() };
        assert_eq!((shown.current, other.current, other.turn, other.title.as_str()), (true, false, 2, last));
        bench.chat().open_branch(other.id).unwrap();
        let events = bench.chat().transcript().await.unwrap().events;
        assert_eq!(
            (fields(&events, "user", "/text"), files(&bench).0),
            (json!(["Please do it.", last]), "two\n".into())
        );
    }
}

#[tokio::test]
async fn the_chat_says_what_stayed_when_it_went_back() {
    let bench = two_turns().await;
    bench.write("a.txt", "mine\n");
    bench.chat().rewind(2, Some(Choices::default())).await.unwrap();
    let events = bench.chat().transcript().await.unwrap().events;
    assert_eq!(fields(&events, "notice", "/text"), json!([r#"These files stayed as they are: "a.txt"."#]));
}

#[tokio::test]
async fn the_model_hears_once_which_hunk_was_reverted() {
    let rows: String = (0..40).map(|at| format!("row {at};\n")).collect();
    let mut bench = Bench::new(&[("a.txt", &rows)]).await;
    let edits = [read("a.txt"), replace("a.txt", "row 5;", "five;"), replace("a.txt", "row 30;", "thirty;")];
    bench.turn(Mode::Full, edits).await;
    let hunk = bench.chat().review(Span::Chat, "a.txt").await.unwrap().diff.hunks.remove(1).id;
    bench.chat().revert(Span::Chat, Some("a.txt".into()), Some(hunk)).await.unwrap();
    for _ in 0..3 {
        bench.chat().undo(Span::Chat, Choices::default()).await.unwrap();
        bench.chat().redo(Choices::default()).await.unwrap();
    }
    bench.turn(Mode::Full, []).await;
    let heard = bench.model.said("user").concat();
    assert_eq!(heard.matches("back changes").count(), 1, "{heard}");
    assert_has(heard, "changed only here:\nfrom line 31\n-thirty;\n+row 30;\n\n");
}

#[tokio::test]
async fn a_job_makes_doubtful_only_what_no_command_could_have_done() {
    let mut bench = Bench::new(&[("a.txt", "one\n")]).await;
    let job = call("execute_command", json!({ "command": "touch a.txt; sleep 600", "background": true }));
    bench.turn(Mode::Full, [job, command("sed -i s/one/two/ a.txt")]).await;
    bench.write("mine.txt", "mine\n");
    let listed = json!(bench.chat().changes(Span::Chat).await.unwrap().files);
    assert_eq!([&listed[0]["undoable"], &listed[1]["undoable"], &listed[1]["path"]], ["yes", "ifChosen", "mine.txt"]);
    for path in [None, Some("mine.txt".to_owned())] {
        let outcome = bench.chat().revert(Span::Chat, path, None).await.unwrap();
        assert_eq!(json!(outcome.skipped), json!([{ "path": "mine.txt", "reason": "uncertain", "becauseOf": null }]));
    }
    assert_eq!([bench.read("a.txt").unwrap(), bench.read("mine.txt").unwrap()], ["one\n", "mine\n"]);
}

#[tokio::test]
async fn a_lower_budget_says_what_it_would_drop_and_drops_nothing_yet() {
    let mut bench = Bench::new(&[]).await;
    bench.turn(Mode::Full, [command("head -c 2000000 /dev/urandom > old"), command("rm old")]).await;
    let lower = bench.engine.preview_undo_budget(1).await.unwrap();
    assert!(lower.versions == 1 && lower.bytes >= 2_000_000, "{lower:?}");
    assert_eq!(bench.engine.preview_undo_budget(3).await.unwrap().versions, 0);
    assert_eq!(bench.chat().workspace().await.unwrap().history("old").await.unwrap().len(), 1);
}
