//! `belay changes`, `undo` and `redo`.

use crate::model::{command, say};
use crate::place::Place;

#[test]
fn undo_and_redo_work_from_the_command_line_and_a_conflict_exits_with_1() {
    let steps = [command("echo agent > a.txt"), say("One."), command("rm b.txt"), say("Two.")];
    let place = Place::new(&[("a.txt", "a\n"), ("b.txt", "b\n")], steps);
    place.belay(&["run", "--mode", "full", "First"]).exits(0);
    place.belay(&["run", "--mode", "full", "--continue", "Second"]).exits(0);
    assert_eq!(
        place.belay(&["changes"]).exits(0).out,
        "M a.txt +1 -1  by echo agent > a.txt\nD b.txt +0 -1  by rm b.txt\n"
    );
    assert_eq!(place.belay(&["changes", "--json"]).json()[1]["kind"], "deleted");

    assert!(place.belay(&["undo", "--dry-run"]).exits(0).out.starts_with("D b.txt"));
    assert_eq!(place.read("b.txt"), None);
    assert_eq!(place.belay(&["undo"]).exits(0).out, "restored b.txt\n");
    place.belay(&["redo"]).exits(0);
    assert_eq!(place.read("b.txt"), None);

    std::fs::write(place.path("a.txt"), "mine\n").unwrap();
    assert!(place.belay(&["undo", "--turn", "1"]).exits(1).err.contains("a.txt is untouched: conflict"));
    assert_eq!([place.read("a.txt").unwrap(), place.read("b.txt").unwrap()], ["mine\n", "b\n"]);
    place.belay(&["undo", "--turn", "1", "--overwrite", "a.txt"]).exits(0);
    assert_eq!(place.read("a.txt").unwrap(), "a\n");
    assert!(place.belay(&["undo", "--turn", "7"]).exits(1).err.contains("no turn 7"));
}
