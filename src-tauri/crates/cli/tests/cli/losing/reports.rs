//! Whose change it was, and that all that is said of it is true.

use serde_json::json;

use super::*;
use crate::model::{Model, call};
use crate::place::wait_for;

cases! {
    fn the_doctor_leaves_the_folder_as_it_is_and_runs_nothing_of_its_own(desk) {
        desk.user(r#"git init -q; git config core.fsmonitor 'touch ran'; echo 'x = 1' > a.py
            printf '#!/bin/sh\ntouch ran' > server; chmod +x server; mkdir .belay
            echo '{"languageServers":{"own":{"command":"./server","extensions":["py"]}}}' > .belay/settings.json"#);
        let before = desk.tree();
        let said = desk.user("belay doctor");
        for subject in ["settings", "shell", "git", "sandbox", "watches"] {
            says(&said, &format!("ok   {subject}: "));
        }
        says(&said, "language server (Python)");
        assert!(!said.contains("./server"), "{said}");
        assert_eq!(desk.tree(), before);
    }

    fn another_branch_is_a_warning(desk) {
        desk.user(
            "echo 1 | tee a > legacy.py; git init -qb main; git add .; git commit -qm a
            git checkout -qb release; git rm -q legacy.py; git commit -qm drop; git checkout -q main",
        );
        desk.agent(&["rm legacy.py"]);
        let ran = desk.run("git commit -qam agent; git checkout -q release; belay undo --dry-run").exits(0);
        says(&ran.err, "on the branch main, and git is now on release");
    }

    fn a_path_is_obeyed_in_each_form_and_one_that_matches_nothing_is_refused(desk) {
        desk.user("mkdir docs; echo 1 | tee docs/notes.txt > a");
        desk.agent(&["echo 2 | tee -a docs/notes.txt >> a"]);
        for form in ["./docs/notes.txt", "docs", "docs/", "$PWD/docs/notes.txt", "docs/../docs"] {
            assert!(desk.user(&format!("belay undo --dry-run --leave {form}")).starts_with("M a +1 -0  by echo 2 | tee"));
            assert_eq!(desk.user(&format!("belay undo --dry-run --leave {form} | wc -l")), "1\n");
            let ran = desk.run(&format!("belay undo --leave {form}; belay redo; belay undo {form}; belay redo")).exits(0);
            assert_eq!(ran.out, "restored a\nrestored a\nrestored docs/notes.txt\nrestored docs/notes.txt\n");
            says(&ran.err, "docs/notes.txt is untouched");
        }
        let before = desk.tree();
        for option in ["--leave docs/typo.txt", "--include typo", "--overwrite ../a", "a typo"] {
            desk.run(&format!("belay undo {option}")).exits(1);
        }
        assert_eq!(desk.tree(), before);
    }

    fn a_deleted_file_is_not_called_restored(desk) {
        desk.agent(&["echo 1 > new"]);
        assert_eq!(desk.user("belay undo; belay redo"), "deleted new\nrestored new\n");
    }

    fn a_closed_terminal_stops_the_turn_unless_under_nohup(desk) {
        for (start, status, text) in [("", 130, "2\n"), ("nohup", 0, "3\n")] {
            desk.user("echo 1 > a; rm -f mine ../go ../on");
            desk.place.model.script([command("echo 2 > a; touch ../go; until [ -e ../on ]; do sleep .05; done; echo 3 > a")]);
            let let_go = if start.is_empty() { "" } else { "sleep .3; touch ../on" };
            let script = format!("{start} $BELAY run --mode full Go. & until [ -e ../go ]; do sleep .05; done; kill -HUP $!\n{let_go}\nwait $!");
            desk.run(&script).exits(status);
            assert_eq!(desk.user("cat a; echo later > mine; belay undo"), format!("{text}restored a\n"));
        }
    }

    fn a_chat_in_a_child_folder_is_not_the_parents_command(desk) {
        desk.user("mkdir sub; echo 1 > sub/a");
        desk.place.model.script([command("touch ../go; until [ -e ../on ]; do sleep .05; done")]);
        let parent = desk.shell("belay run --mode full Go.").spawn().unwrap();
        wait_for(|| desk.has("../go"));
        let other = Model::start();
        other.script([call("write_file", json!({ "path": "new", "content": "the other chat's\n" }))]);
        desk.user(&format!("(cd sub; belay run --workspace . --base-url {} --mode full Go.); touch ../on", other.url));
        Ran::from(parent.wait_with_output().unwrap()).exits(0);
        says(&desk.run("belay undo").exits(0).err, "sub/new is untouched: uncertain");
        assert!(desk.has("sub/new"));
    }

    fn a_closed_standard_error_is_no_panic(desk) {
        desk.user("echo 1 > a; mkdir .git; touch .git/HEAD");
        desk.agent(&["echo 2 > a"]);
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = desk.shell("belay undo").stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!((status.code(), desk.read("a").unwrap()), (Some(0), "1\n".into()));
    }

    fn a_lost_answer_is_no_success(desk) {
        for _ in 0..5 {
            desk.place.model.script([say("The answer.")]);
            says(&desk.run("belay run Go. > /dev/full").exits(1).err, "Standard output");
        }
    }

    fn names_neither_steer_the_terminal_nor_forge_rows(desk) {
        let ran = desk.run("mkdir $'w\\e[2J'; cd w*; belay chats").exits(0);
        assert!(ran.err.contains("2J") && !ran.err.contains('\u{1b}'), "{}", ran.err);
        desk.turn("--mode full", [call("write_file", json!({ "path": "n\nD other.txt", "content": "x" }))]);
        for step in ["changes", "history", "undo"] {
            assert_eq!(desk.user(&format!("belay {step}")).lines().count(), 1, "{step}");
        }
    }

    fn finishing_an_interrupted_undo_lists_its_folder_a_few_times_only(desk) {
        desk.user("mkdir d; for n in $(seq 400); do echo $n > d/$n; done");
        let before = desk.tree();
        desk.agent(&["rm d/*"]);
        desk.user("strace -fo/dev/null -etrace=?renameat,?renameat2 -einject=?renameat,?renameat2:signal=KILL:when=200 $BELAY undo || true");
        assert!((1..400).contains(&fs::read_dir(desk.place.path("d")).unwrap().count()));
        let listings = desk.user("strace -fo../calls -etrace=getdents64 $BELAY changes; grep -c getdents64 ../calls");
        assert!(listings.trim().parse::<usize>().unwrap() < 100, "{listings}");
        assert_eq!(desk.tree(), before);
    }
}
