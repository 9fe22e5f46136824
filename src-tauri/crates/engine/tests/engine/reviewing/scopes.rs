use belay_engine::{Choices, Finish, Mode, Request, ReviewScope, Span};
use serde_json::json;

use super::{edits, rows};
use crate::bench::{Bench, assert_has};
use crate::model::{call, command, say};

#[tokio::test]
async fn uncommitted_work_shows_line_ends_boms_modes_and_renames_and_looking_writes_nothing() {
    let bench =
        Bench::in_git(&[("bom", "é\n"), ("ends", "a\n"), ("last", "a\n"), ("mode", "m\n"), ("old", &rows(&[]))]).await;
    bench.sh(r"printf '\357\273\277é\n' > bom; printf 'a\r\n' > ends; printf a > last; chmod +x mode; mv old renamed");
    let state = || bench.sh("find .git -type f | sort | xargs cksum");
    let was = state();
    let files = json!(bench.review(&ReviewScope::Uncommitted).await.files);
    bench.workspace.git_status().await.unwrap();
    for (pointer, value) in [
        ("/0/review/diff/earlierEncoding", json!("UTF-8")),
        ("/1/review/diff/hunks/0/lines/0/end", json!("lf")),
        ("/1/review/diff/hunks/0/lines/1/end", json!("crlf")),
        ("/2/review/diff/hunks/0/lines/1/end", json!("none")),
        ("/3/modes", json!([0o100644, 0o100755])),
        ("/4/renamedFrom", json!("old")),
    ] {
        assert_eq!(files.pointer(pointer), Some(&value), "{pointer}");
    }
    assert_eq!(state(), was);
}

#[tokio::test]
async fn a_branch_is_compared_with_where_it_left_its_base() {
    let bench = Bench::in_git(&[("a", "a\n")]).await;
    bench.sh("git branch work; echo m > on-main; git add -A; git commit -qm m; git switch -q work");
    bench.sh("echo w > committed; git add -A; git commit -qm w; echo u > untracked");
    let review = bench.review(&ReviewScope::Branch { base: None }).await;
    let paths: Vec<_> = review.files.iter().map(|file| file.path.as_str()).collect();
    assert_eq!((review.base.as_deref(), paths), (Some("main"), vec!["committed", "untracked"]));
}

#[tokio::test]
async fn a_correction_changes_only_its_line_and_joins_the_agents_change() {
    let mut bench = Bench::new(&[(".editorconfig", "[*.txt]\ncharset = latin1\n")]).await;
    std::fs::write(bench.path("a.txt"), b"caf\xE9\r\nold\r\nlast\n").unwrap();
    bench.agent([command("sed -i s/old/tpyo/ a.txt")]).await;
    let (scope, bytes) = (bench.scope(), || std::fs::read(bench.path("a.txt")).unwrap());
    assert_eq!(bench.workspace.git_status().await, Ok(None));
    assert!(bench.workspace.correct_line("a.txt", 1, "tpyo", "x", None).await.is_err());
    bench.workspace.correct_line("a.txt", 2, "tpyo", "typé", Some(&scope)).await.unwrap();
    bench.workspace.correct_line("a.txt", 3, "last", "mine", None).await.unwrap();
    assert_eq!(bytes(), b"caf\xE9\r\ntyp\xE9\r\nmine\n");
    assert_eq!(bench.workspace.review_lines(&scope, "a.txt").await.unwrap(), ["café", "typé", "mine"]);
    bench.chat().undo(Span::Chat, Choices::default()).await.unwrap();
    assert_eq!(bytes(), b"caf\xE9\r\nold\r\nmine\n");
}

#[tokio::test]
async fn review_runs_a_sub_task_that_gets_the_diff_and_can_not_write() {
    let mut bench = Bench::new(&[("a.txt", &rows(&[]))]).await;
    bench.agent(edits("a.txt", &[5])).await;
    let mut request = Request::new("/review turn");
    request.mode = Some(Mode::Full);
    bench
        .send(request, [call("write_file", json!({ "path": "b", "content": "b" })), say("a.txt:6: Wrong word.")])
        .await;
    assert_eq!((bench.finish().await, bench.read("b")), (Finish::Done, None));
    assert_has(bench.model.said("user").concat(), "-\trow 5;\n+6\tagent 5;");
    assert_has(bench.fields("toolResult", "/display").to_string(), "a.txt:6: Wrong word.");
}

#[tokio::test]
async fn a_mentioned_file_comes_with_the_message_and_counts_as_read() {
    let large = "long line\n".repeat(5_000);
    let mut bench =
        Bench::new(&[("a b.txt", "spaced\n"), ("c.txt", "row 1;\n"), ("large", &large), (".env", "K=hush\n")]).await;
    let mut request = Request::new("See @\"a b.txt\", @large, @.env, me@c.txt and @c.txt.");
    request.mode = Some(Mode::Full);
    bench.send(request, edits("c.txt", &[1]).split_off(1)).await;
    bench.done().await;
    let first = bench.model.requests()[0].to_string();
    assert_eq!(["spaced", "row 1;", "long line", "hush"].map(|part| first.contains(part)), [true, true, false, false]);
    assert_eq!(bench.read("c.txt").unwrap(), "agent 1;\n");
}
