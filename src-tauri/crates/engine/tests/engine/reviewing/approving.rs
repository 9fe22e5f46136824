use belay_engine::{Choices, Mode, Span, Subject};
use serde_json::{Value, json};

use super::rows;
use crate::bench::{Bench, assert_has};
use crate::model::{call, read};

/// `refused` gets the ids of the first file's hunks.
async fn answered(refused: impl Fn(Vec<&str>) -> Value) -> Bench {
    let mut bench = Bench::new(&[("a.txt", &rows(&[]).replace('\n', "\r\n")), ("old", "x\n")]).await;
    let patch = "*** Begin Patch\n*** Update File: a.txt\n@@\n-row 5;\n+agent 5;\n@@\n-row 30;\n+agent 30;\n\
                 *** Update File: old\n*** Move to: new\n@@\n-x\n+y\n*** End Patch";
    bench.start(Mode::Ask, [read("a.txt"), read("old"), call("apply_patch", json!({ "patch": patch }))]).await;
    let approval = bench.approval().await;
    let Subject::Edit { diffs, .. } = &approval.subject else { panic!("{approval:?}") };
    let hunks = &diffs.iter().find(|diff| diff.path == "a.txt").unwrap().hunks;
    let answer = json!({ "allow": true, "refused": refused(hunks.iter().map(|hunk| &*hunk.id).collect()) });
    bench.engine.answer(&approval.id, serde_json::from_value(answer).unwrap()).unwrap();
    bench.done().await;
    bench
}

#[tokio::test]
async fn refused_hunks_are_not_made_and_a_move_is_never_split() {
    let bench = answered(|hunks| json!([{ "path": "a.txt", "hunk": hunks[0] }, { "path": "new" }])).await;
    assert_eq!(bench.read("a.txt").unwrap(), rows(&[(30, "agent")]).replace('\n', "\r\n"));
    assert_eq!((bench.read("old").as_deref(), bench.read("new")), (Some("x\n"), None));
    assert_has(bench.model.said("tool").pop().unwrap(), "the change from line 6 of a.txt");
    bench.chat().undo(Span::Chat, Choices::default()).await.unwrap();
    assert_eq!(bench.read("a.txt").unwrap(), rows(&[]).replace('\n', "\r\n"));
}

#[tokio::test]
async fn refusing_everything_or_an_unknown_hunk_changes_nothing() {
    for refused in [json!([{ "path": "a.txt" }, { "path": "old" }]), json!([{ "path": "a.txt", "hunk": "none" }])] {
        let bench = answered(|_| refused.clone()).await;
        assert_eq!(bench.chat().changes(Span::Chat).await.unwrap().files, []);
    }
}
