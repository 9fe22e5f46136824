//! What must have a copy, and what stays because something else has none.

use serde_json::json;

use super::*;
use crate::model::{call, read, replace};

cases! {
    fn looking_and_undoing_prune_none_of_the_originals(desk) {
        desk.settings(r#"{"undoBudgetMb": 10}"#);
        desk.user("for n in $(seq 60); do head -c 100000 /dev/urandom > $n.jpg; done");
        let before = desk.tree();
        desk.agent(&["for f in *.jpg; do head -c 100000 /dev/urandom > ${f%.jpg}.png; rm $f; done"]);
        desk.user("belay changes; belay undo --dry-run; belay history; belay undo");
        assert_eq!(desk.tree(), before);
    }

    fn an_ignored_database_comes_back_after_a_backup_and_a_cut(desk) {
        desk.user("echo '*.db' > .gitignore; head -c 2000000 /dev/urandom > app.db");
        desk.undoes_exactly(&["cp app.db app.db.bak", "truncate -s 10 app.db"]);
    }

    fn what_a_command_names_is_covered_above_the_limit_for_a_file(desk) {
        desk.settings(r#"{"undoFileLimitMb": 1}"#);
        desk.user("echo '*.db' > .gitignore; head -c 2000000 /dev/urandom > app.db");
        desk.undoes_exactly(&["gzip app.db"]);
    }

    fn an_archive_stays_when_its_original_cannot_come_back(desk) {
        desk.settings(r#"{"undoBudgetMb": 1}"#);
        desk.user("head -c 3000000 /dev/zero > app.db");
        desk.agent(&["gzip app.db"]);
        says(&desk.run("belay undo").exits(1).err, "app.db.gz is untouched: it may hold the last copy of app.db");
        assert!(desk.has("app.db.gz"));
        assert_eq!(desk.run("belay undo --include app.db.gz").exits(1).out, "deleted app.db.gz\n");
    }

    fn an_old_archive_that_took_in_what_cannot_come_back_stays(desk) {
        desk.settings(r#"{"undoBudgetMb": 1}"#);
        desk.user("head -c 3000000 /dev/zero > app.db; echo old > notes; tar czf backup.tgz notes");
        desk.agent(&["tar czf backup.tgz app.db", "echo new >> notes", "rm app.db"]);
        says(&desk.run("belay undo").exits(1).err, "backup.tgz is untouched: it may hold the last copy of app.db");
        assert_eq!(desk.run("tar tzf backup.tgz").out, "app.db\n");
        assert_eq!(desk.read("notes").unwrap(), "old\n");
    }

    fn auto_mode_asks_before_it_destroys_what_cannot_be_copied(desk) {
        desk.settings(r#"{"undoBudgetMb": 1, "permissions": {"allow": ["truncate"]}}"#);
        desk.user("head -c 3000000 /dev/zero > big; echo small > small");
        let ran = desk.turn("--mode auto --json", [command("truncate -s 1 big"), command("truncate -s 1 small")]);
        let asked: Vec<_> = ran.json().into_iter().filter(|event| event["type"] == "approval").collect();
        assert_eq!((asked.len(), desk.read("big").unwrap().len(), desk.read("small").unwrap().len()), (1, 3_000_000, 1));
        says(&asked[0].to_string(), r#""atRisk":[{"#);
    }

    fn an_ignored_folder_comes_back_from_its_archive(desk) {
        desk.user("echo data/ > .gitignore; mkdir data; echo precious > data/x");
        desk.undoes_exactly(&["tar cf data.tar data && rm -r data"]);
    }

    fn a_file_that_left_an_ignored_folder_and_was_edited_goes_back(desk) {
        desk.user("echo data/ > .gitignore; mkdir data; echo precious > data/x.csv");
        desk.undoes_exactly(&["mv data/x.csv x.csv && sed -i '1i head' x.csv"]);
    }

    fn a_folder_that_was_ignored_and_then_cleaned_comes_back(desk) {
        desk.user("mkdir notes; echo precious > notes/x; git init -q");
        desk.undoes_exactly(&["echo notes/ >> .gitignore", "git clean -fdX"]);
    }

    fn what_git_tracks_is_covered_in_an_ignored_folder_and_in_a_cache(desk) {
        desk.user(
            "printf 'lib/\\nnode_modules/\\n' > .gitignore; mkdir -p web/lib node_modules/own
            echo one | tee web/lib/cart.js > node_modules/own/a.js; git init -q; git add -f .; git commit -qm a
            echo mine | tee -a web/lib/cart.js >> node_modules/own/a.js",
        );
        desk.undoes_exactly(&["find . -name '*.js' -exec sed -i s/mine/theirs/ {} +"]);
    }

    fn a_rename_while_a_job_runs_is_undone(desk) {
        desk.user("echo precious > a.js");
        let job = call("execute_command", json!({ "command": "sleep 600", "background": true }));
        let write = call("write_file", json!({ "path": "a.ts", "content": "precious\n" }));
        let stop = call("manage_job", json!({ "id": "1", "action": "stop" }));
        desk.turn("--mode full", [job, write, command("rm a.js"), stop]);
        assert_eq!(desk.user("belay undo"), "deleted a.ts\nrestored a.js\n");
    }

    fn a_file_tools_edit_above_the_limit_is_undone(desk) {
        desk.settings(r#"{"undoFileLimitMb": 1}"#);
        desk.user("(echo first; seq 300000) > big.txt");
        let before = desk.tree();
        desk.turn("--mode full", [read("big.txt"), replace("big.txt", "first", "second")]);
        assert_eq!((desk.user("belay undo"), desk.tree()), ("restored big.txt\n".into(), before));
    }

    fn a_small_file_comes_back_from_under_a_huge_one(desk) {
        desk.user("echo precious > notes.txt");
        desk.undoes_exactly(&["head -c 70000000 /dev/zero > notes.txt"]);
    }

    fn a_file_that_a_virtual_environment_replaced_is_listed(desk) {
        desk.user("echo .env > .gitignore; echo KEY=only > .env");
        desk.agent(&["rm .env && mkdir -p .env/bin && touch .env/pyvenv.cfg"]);
        says(&desk.user("belay changes"), "M .env");
        says(&desk.run("belay undo").exits(1).err, "something else is at .env");
        desk.user("rm -r .env; belay undo --overwrite .env");
        assert_eq!(desk.read(".env").unwrap(), "KEY=only\n");
    }

    fn a_folder_that_was_closed_to_its_owner_opens_again(desk) {
        desk.user("mkdir src; echo 1 > src/a; chmod 644 src/a");
        let before = desk.tree();
        desk.agent(&["chmod -R 644 src"]);
        desk.user("belay undo");
        assert_eq!(desk.tree(), before);
    }

    fn no_command_runs_uncovered_for_lack_of_descriptors(desk) {
        desk.user("deep=$(printf 'e/%.0s' $(seq 45)); for n in $(seq 10); do mkdir -p d$n/$deep; echo $n > d$n/$deep/f; done");
        let before = desk.tree();
        desk.place.model.script([command("rm -r d*"), say("Done.")]);
        // The first look may take the last descriptor before the model is even asked, and then nothing is tested.
        for _ in 0..5 {
            if desk.place.model.requests().is_empty() {
                desk.run("prlimit --nofile=56 $BELAY run --mode full Go.");
            }
        }
        desk.run("belay undo");
        assert_eq!((desk.tree(), desk.place.model.requests().len()), (before, 2));
    }

    fn a_large_file_that_only_a_loop_or_a_variable_names_is_covered(desk) {
        desk.settings(r#"{"undoFileLimitMb": 1}"#);
        for line in ["for f in *.bin; do rm $f; done", "rm \"$PWD/big.bin\"", "find . -size +1000k -delete", "ls | xargs rm"] {
            desk.user("head -c 1200000 /dev/urandom > big.bin");
            desk.undoes_exactly(&[line]);
        }
    }

    fn a_folder_stays_covered_when_a_virtual_environment_is_made_in_it(desk) {
        desk.user("mkdir app; echo precious > app/x.py");
        desk.agent(&["cd app; mkdir -p bin lib/site-packages; touch pyvenv.cfg"]);
        desk.undoes_exactly(&["find app -name x.py -exec sed -i d {} +"]);
    }

    fn a_budget_that_was_lowered_in_the_file_drops_nothing_until_it_is_accepted(desk) {
        desk.user("head -c 3000000 /dev/urandom > doc");
        desk.agent(&["rm doc"]);
        desk.settings(r#"{"undoBudgetMb": 1}"#);
        says(&desk.turn("--mode full", [command("echo 1 > n")]).err, "the old limit holds until you accept");
        says(&desk.user("belay history doc; belay budget --accept"), "go for good: 1 (3.0 MB)");
        desk.agent(&["echo 2 > n"]);
        desk.run("belay history doc").exits(1);
    }

    fn what_a_build_remakes_is_one_row_at_most(desk) {
        desk.user("printf 'dist/\\nnode_modules/\\n' > .gitignore");
        desk.agent(&["mkdir -p dist node_modules/x; touch dist/{a,b} node_modules/x/c; echo 1 > own"]);
        let listed = desk.user("belay changes");
        assert!(listed.starts_with("A own") && listed.ends_with("a build made: 2\n") && listed.lines().count() == 2, "{listed}");
    }
}
