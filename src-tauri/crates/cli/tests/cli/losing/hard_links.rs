//! One file with two names in the workspace.

use super::{Desk, says};
use crate::model::{command, read, replace};

const TWINS: &str = "seq 3 > a; ln a b; echo other > c";

cases! {
    fn whatever_a_turn_does_through_either_name_is_undone_and_redone(desk) {
        let edit = |path, line| vec![read(path), replace(path, line, "edited")];
        let turns = [
            [edit("a", "1"), edit("b", "3")],
            [edit("a", "1"), vec![command("echo more >> b")]],
            [edit("a", "1"), vec![command("cp c b")]],
            [edit("a", "1"), vec![command("rm a")]],
            [edit("a", "1"), vec![command("sed -i s/3/three/ a")]],
            [vec![command("echo one >> a")], vec![command("echo two >> b")]],
            [vec![command("ln -f a c")], edit("a", "1")],
            [vec![command("ln a d")], vec![command("echo more >> a")]],
        ];
        for (case, steps) in turns.into_iter().enumerate() {
            desk.user(&format!("rm -f a b c d; {TWINS}"));
            let before = desk.user("tail *");
            desk.turn("--mode full", steps.into_iter().flatten());
            let after = desk.user("tail *");
            assert_eq!(desk.user("belay undo >&2; tail *"), before, "{case}");
            assert_eq!(desk.user("belay redo >&2; tail *"), after, "{case}");
        }
    }

    fn an_edit_is_listed_under_both_names_and_its_undo_keeps_the_link(desk) {
        desk.user(TWINS);
        desk.turn("--mode full", [read("a"), replace("a", "1", "one")]);
        says(&desk.user("belay changes"), "M b +1 -1");
        assert_eq!(desk.user("belay undo >&2; cat b; stat -c %h a"), "1\n2\n3\n2\n");
    }

    fn a_name_that_an_undo_leaves_or_never_knew_keeps_the_edit(desk) {
        for (undo, name) in [("belay undo --leave b", "b"), ("belay undo a", "b"), ("ln a d; belay undo", "d")] {
            desk.user(&format!("rm -f a b; {TWINS}"));
            desk.turn("--mode full", [read("a"), replace("a", "1", "one")]);
            desk.run(undo);
            assert_eq!(desk.user(&format!("head -qn1 a {name}")), "1\none\n", "{undo}");
        }
    }

    fn of_two_files_with_the_same_edits_neither_is_the_others_last_copy(desk) {
        desk.user("seq 3 | tee a b");
        desk.agent(&["sed -i s/1/one/ a b", "echo four | tee -a a b"]);
        assert_eq!(desk.user("belay undo a >&2; head -qn1 a b"), "1\none\n");

        desk.user("rm a b; seq 3 > a; ln a b");
        desk.turn("--mode full", [read("a"), replace("a", "1", "one"), replace("a", "3", "three")]);
        assert_eq!(desk.user("belay undo a >&2; head -qn1 a b"), "1\none\n");
    }

    fn a_restore_changes_only_the_name_that_it_is_given(desk) {
        desk.user("echo old > a");
        desk.agent(&["echo new > a"]);
        desk.user("ln a b");
        let oldest = desk.run("belay history --json a").exits(0).json().pop().unwrap();
        assert_eq!(desk.user(&format!("belay restore a --version {} >&2; cat a b", oldest["version"])), "old\nnew\n");
    }

    fn a_merge_of_a_mode_changes_no_other_name(desk) {
        desk.user(&format!("{TWINS}; chmod 644 a"));
        desk.apart([command("chmod 755 a")]);
        assert_eq!(desk.user("belay merge >&2; stat -c %a a b"), "755\n644\n");
    }

    fn a_merge_gives_each_name_what_it_has_in_the_worktree(desk) {
        for (script, links) in [("echo new > a", 1), ("echo A >> a; echo B >> b", 1), ("echo x | tee -a a b", 2)] {
            desk.user(&format!("rm -f a b; {TWINS}"));
            let apart = desk.apart([command(script)]);
            let theirs = desk.user(&format!("cd {}; tail a b", apart.path));
            assert_eq!(desk.user("belay merge >&2; tail a b; stat -c %h a"), format!("{theirs}{links}\n"), "{script}");
        }
    }
}
