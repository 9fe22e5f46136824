//! Nothing that Belay replaces becomes unreachable.

use super::*;
use crate::model::{read, replace};

fn version(desk: &Desk, path: &str, age: usize) -> String {
    desk.run(&format!("belay history {path} --json")).json()[age]["version"].as_str().unwrap().into()
}

cases! {
    fn the_history_says_who_made_each_version_and_a_restore_is_one_too(desk) {
        desk.user("echo first > a");
        desk.turn("--mode full", [read("a"), replace("a", "first", "edited"), command("echo commanded > a")]);
        desk.user("echo mine > a");
        let versions = desk.run("belay history ./a --json").exits(0).json();
        let told: Vec<_> = versions.iter().map(|it| format!("{} {} {}", it["origin"], it["size"], it["command"])).collect();
        assert_eq!(told, [r#""you" 5 null"#, r#""command" 10 "echo commanded > a""#, r#""edit" 7 null"#, r#""you" 6 null"#]);
        says(&desk.user("belay history"), "a  by chat \"Go.\": echo commanded > a");

        assert_eq!(desk.user(&format!("belay restore a --version {}; cat a", version(desk, "a", 3))), "restored a\nfirst\n");
        desk.user(&format!("belay restore a --version {}", version(desk, "a", 1)));
        assert_eq!(desk.read("a").unwrap(), "mine\n");
        says(&desk.run("belay restore a --version 0123456789ab").exits(1).err, "has no version");
        says(&desk.run("belay history typo").exits(1).err, "no version of typo");
    }

    fn a_deleted_file_is_restored_with_its_folder_and_its_mode(desk) {
        desk.user("mkdir d; echo precious > d/x; chmod 700 d/x");
        desk.agent(&["mv d e", "rm -r e"]);
        desk.user(&format!("belay restore e/x --version {}", version(desk, "e/x", 0)));
        assert_eq!(desk.user("cat e/x; stat -c %a e/x"), "precious\n700\n");
    }

    fn what_a_redo_overwrote_comes_back_with_undo(desk) {
        desk.user("echo old > a");
        desk.agent(&["echo agent > a"]);
        desk.user("belay undo; echo afternoon > a");
        says(&desk.run("belay redo").exits(1).err, "--overwrite a");
        assert_eq!(desk.user("belay redo --overwrite a >&2; cat a; belay undo >&2; cat a"), "agent\nafternoon\n");
    }

    fn one_conflict_blocks_no_earlier_redo(desk) {
        desk.user("echo old | tee a > b");
        desk.agent(&["echo agent > a"]);
        desk.turn("--mode full --continue", [command("echo agent > b")]);
        desk.user("echo mine > b; belay undo --overwrite b; belay undo --turn 1; echo mine too > a");
        desk.run("belay redo").exits(1);
        assert_eq!(desk.user("belay redo; cat a b"), "restored b\nmine too\nmine\n");
    }

    fn an_undo_that_did_nothing_forgets_nothing(desk) {
        desk.user("echo 1 > a; git init -qb main; git add a; git commit -qm a; git checkout -qb feature");
        desk.agent(&["echo 2 > a"]);
        says(&desk.run("git commit -qam b; git checkout -q main; belay undo").exits(0).err, "nothing to undo");
        assert_eq!(desk.user("git checkout -q feature; belay undo; cat a"), "restored a\n1\n");
    }

    fn a_moved_workspace_says_where_its_chats_are_and_takes_them_over(desk) {
        desk.user("echo 1 > a");
        desk.agent(&["rm a"]);
        let old = desk.user("pwd -P");
        says(&desk.run("cd ..; mv work renamed; cd renamed; belay undo || (mkdir ../work; false)").exits(1).err, old.trim());
        assert_eq!(desk.user(&format!("cd ../renamed; rmdir ../work; belay relink {old} belay undo")), "restored a\n");
    }
}
