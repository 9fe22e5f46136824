//! What a chat remembers of the files that it read.

use belay_engine::{Answer, Mode};
use serde_json::json;

use crate::bench::{Bench, assert_has};
use crate::model::{call, command, read, replace};

#[tokio::test]
async fn a_change_made_while_belay_was_closed_is_told_and_kept() {
    let mut bench = Bench::new(&[("a.txt", "one\n"), ("b.txt", "one\n")]).await;
    bench.turn(Mode::Full, [read("a.txt"), read("b.txt")]).await;
    bench.write("a.txt", "one\nmine\n");
    bench.restart().await;
    bench.turn(Mode::Full, [replace("a.txt", "one", "two"), replace("b.txt", "one", "two")]).await;
    assert_eq!(bench.codes(), json!([null, null, "stale_file", null]));
    assert_eq!([bench.read("a.txt").unwrap(), bench.read("b.txt").unwrap()], ["one\nmine\n", "two\n"]);
    bench.turn(Mode::Full, []).await;
    let told = bench.model.said("user").concat();
    assert_eq!((told.matches("a.txt").count(), told.matches("b.txt").count()), (1, 0));
}

#[tokio::test]
async fn a_save_while_the_dialog_is_open_wins() {
    let mut bench = Bench::new(&[("a.txt", "one\n")]).await;
    bench.start(Mode::Ask, [read("a.txt"), replace("a.txt", "one", "two")]).await;
    let approval = bench.approval().await;
    bench.write("a.txt", "one\nmine\n");
    bench.engine.answer(&approval.id, Answer::allow()).unwrap();
    bench.done().await;
    assert_eq!((bench.codes(), bench.read("a.txt").unwrap()), (json!([null, "stale_file"]), "one\nmine\n".into()));
}

#[tokio::test]
async fn after_the_agents_own_formatter_an_exact_edit_applies_but_no_overwrite() {
    let mut bench = Bench::new(&[("a.txt", "x=1\ny = 1\n")]).await;
    let overwrite = call("write_file", json!({ "path": "a.txt", "content": "gone\n" }));
    let format = command(r"printf 'x = 1\ny = 1\n' > a.txt");
    bench.turn(Mode::Full, [read("a.txt"), format, overwrite, replace("a.txt", "y = 1", "y = 2")]).await;
    assert_eq!(bench.fields("toolResult", "/isError"), json!([false, false, true, false]));
    assert_eq!(bench.read("a.txt").unwrap(), "x = 1\ny = 2\n");
}

#[tokio::test]
async fn a_folder_outside_can_be_added_for_reading_only() {
    let mut bench = Bench::new(&[]).await;
    bench.write("../library/a.txt", "outside\n");
    bench.turn(Mode::Full, [read("../library/a.txt")]).await;
    let folder = bench.fields("toolResult", "/error/folder")[0].as_str().unwrap().to_owned();
    bench.workspace.add_directory(&folder).unwrap();
    assert_eq!(bench.workspace.directories().unwrap(), [folder.as_str()]);
    let path = format!("{folder}/a.txt");
    bench.turn(Mode::Full, [read(&path), replace(&path, "outside", "changed")]).await;
    assert_has(&bench.model.said("tool")[1], "outside");
    bench.workspace.remove_directory(&folder).unwrap();
    bench.turn(Mode::Full, [read(&path)]).await;
    assert_eq!(bench.codes(), json!(["outside_workspace", null, "outside_workspace", "outside_workspace"]));
}

#[tokio::test]
async fn lines_from_a_search_still_count_as_read_after_a_restart() {
    let mut bench = Bench::new(&[("a.txt", "one\ntwo\nthree\n")]).await;
    bench.turn(Mode::Edit, [call("search_files", json!({ "pattern": "two" })), replace("a.txt", "two", "2")]).await;
    bench.restart().await;
    bench.turn(Mode::Edit, [replace("a.txt", "2", "II"), replace("a.txt", "three", "3")]).await;
    assert_eq!(bench.read("a.txt").unwrap(), "one\nII\nthree\n");
}
