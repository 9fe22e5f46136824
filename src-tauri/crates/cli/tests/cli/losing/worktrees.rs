//! Chats in worktrees: what they start from, bringing their work over, and removing them.

use serde_json::{Value, json};

use super::{Desk, says};
use crate::model::{Step, command, read, replace};

pub const COMMIT: &str = "git init -qb main; git add .; git commit -qm Start";

pub struct Apart {
    pub chat: String,
    pub path: String,
}

impl Desk {
    /// A new chat in a worktree, which takes these steps.
    pub fn apart(&self, steps: impl IntoIterator<Item = Step>) -> Apart {
        self.turn("--worktree --mode full", steps);
        let last = self.worktrees().pop().unwrap();
        Apart { chat: last["chatId"].as_str().unwrap().into(), path: last["path"].as_str().unwrap().into() }
    }

    pub fn worktrees(&self) -> Vec<Value> {
        self.run("belay worktrees --json").exits(0).json()
    }

    /// The contents of all versions of a file, each restored in turn.
    pub fn versions(&self, path: &str) -> Vec<String> {
        let listed = self.run(&format!("belay history --json {path}")).exits(0).json();
        let restore =
            |it: &Value| self.user(&format!("belay restore {path} --version {} >&2; cat {path}", it["version"]));
        listed.iter().map(restore).collect()
    }

    fn more(&self, apart: &Apart, steps: impl IntoIterator<Item = Step>) {
        self.turn(&format!("--mode full --chat {}", apart.chat), steps);
    }
}

fn three_chats_and_the_user(desk: &Desk, set_up: &str) {
    desk.user(&format!("seq 30 | sed 's/$/;\\r/' > rows; {set_up}; sed -i 's/^1;/uncommitted;/' rows"));
    let chats = [("5;", "first;"), ("15;", "second;"), ("25;", "third;")]
        .map(|(old, new)| desk.apart([read("rows"), replace("rows", &format!("\n{old}"), &format!("\n{new}"))]));
    desk.user("sed -i 's/^10;/mine;/; s/^25;/mine too;/' rows");
    let users = desk.files();

    for apart in &chats[..2] {
        says(&desk.user(&format!("belay merge --chat {}", apart.chat)), "M rows +1 -1  (merged with your changes)");
    }
    let (before_third, merge) = (desk.files(), format!("belay merge --chat {}", chats[2].chat));
    says(&desk.run(&merge).exits(1).out, "you changed the same lines");
    desk.user(&format!("{merge} --settle"));
    says(&desk.run(&merge).exits(1).out, "it still has conflict markers");
    assert_eq!(desk.files(), before_third);
    let both = "<<<<<<< the user's folder\nmine too;\n=======\nthird;\n>>>>>>> this worktree";
    desk.more(&chats[2], [read("rows"), replace("rows", both, "mine and third;")]);
    says(&desk.place.model.said("user").concat(), "between conflict markers");
    desk.user(&merge);
    let rows = desk.read("rows").unwrap();
    let words: String = rows.split_inclusive("\r\n").filter(|row| !row.starts_with(char::is_numeric)).collect();
    assert_eq!(
        (rows.lines().count(), &*words),
        (30, "uncommitted;\r\nfirst;\r\nmine;\r\nsecond;\r\nmine and third;\r\n")
    );

    desk.user("belay undo; belay undo; belay undo");
    assert_eq!(desk.files(), users);
}

cases! {
    fn a_merge_of_only_an_empty_folder_is_the_one_that_undo_takes_back(desk) {
        desk.user("echo one > a");
        let apart = desk.apart([command("echo two > a")]);
        desk.user("belay merge");
        desk.more(&apart, [command("mkdir -p uploads/new")]);
        assert_eq!(desk.user("belay merge >&2; belay undo >&2; ls; cat a"), "a\ntwo\n");
        assert_eq!(desk.user(&format!("ls {}/uploads", apart.path)), "new\n");
    }

    fn three_chats_and_the_user_change_one_file_in_a_repository(desk) {
        three_chats_and_the_user(desk, COMMIT);
        assert_eq!(desk.user("git status --short; git branch --list 'belay-*' | wc -l"), " M rows\n3\n");
    }

    fn three_chats_and_the_user_change_one_file_without_git(desk) {
        three_chats_and_the_user(desk, "true");
    }

    fn a_worktree_starts_from_the_folder_as_it_is(desk) {
        desk.user(&format!(
            "printf '.env\\nnode_modules/\\ndist/\\ndata/\\n*.big\\n' > .gitignore; echo data/seed.big > .worktreeinclude
             echo a > a; echo gone > gone; mkdir empty; {COMMIT}; echo b >> a; rm gone; echo n > new; ln -s a link
             echo KEY=1 > .env; chmod 600 .env; mkdir -p node_modules/x dist data; touch node_modules/x/i.js dist/out
             head -c 2M /dev/zero | tee huge.big data/other.big > data/seed.big"
        ));
        desk.settings(r#"{ "worktreeSetup": "echo PORT=2 >> .env; test -d \"$BELAY_PROJECT/dist\"" }"#);
        let apart = desk.apart([]);
        let there = desk.user(&format!("cd {}; git status --short; ls -A . data; stat -c %a .env; cat .env", apart.path));
        let wanted = " M a\n D gone\n?? link\n?? new\n.:\n.env\n.git\n.gitignore\n.worktreeinclude\na\ndata\nempty\nlink\nnew\n\n\
                      data:\nseed.big\n600\nKEY=1\nPORT=2\n";
        assert_eq!(there, wanted);
        says(&desk.place.model.said("user")[0], r#"Not copied: "data/", "dist/", "huge.big", "node_modules/"."#);
        says(&desk.run("belay merge").exits(0).err, "nothing to bring over");
    }

    fn a_set_up_that_fails_leaves_nothing(desk) {
        desk.user(&format!("echo a > a; {COMMIT}"));
        desk.settings(r#"{ "worktreeSetup": "echo no such package; false" }"#);
        says(&desk.run("belay run --worktree Go.").exits(1).err, "no such package");
        assert_eq!(desk.user("git branch; git worktree list | wc -l; ls ../home-worktrees; belay chats"), "* main\n1\n");
    }

    fn all_kinds_of_change_are_brought_over_and_undone_as_one(desk) {
        desk.user("mkdir -p d/e f; echo 1 > d/e/x; echo 2 > f/y; echo 3 > file; echo 4 > run; ln -s run link; printf '\\0a' > bin");
        let before = desk.files();
        let line = "mv d moved; rm -r f file link; echo now > f; mkdir -p file/in bare; echo 5 > file/in/z; chmod +x run; \
                    ln -s f link; printf '\\0b' > bin; echo odd > $'caf\\xe9'";
        let apart = desk.apart([command(line)]);
        let theirs = desk.user(&format!("cd {}; find . -printf '%p %m %l\\n' | sort | cat -v", apart.path));
        desk.user("belay merge");
        assert_eq!(desk.user("find . -printf '%p %m %l\\n' | sort | cat -v"), theirs);
        desk.user("belay undo");
        assert_eq!(desk.files(), before);
        desk.user("belay redo");
        says(&desk.run("belay merge").exits(0).err, "nothing to bring over");
        desk.user("belay undo; belay merge");
        assert_eq!(desk.read("file/in/z").unwrap(), "5\n");
    }

    fn a_second_merge_brings_only_what_is_new(desk) {
        desk.user("seq 9 > rows");
        let apart = desk.apart([command("sed -i s/2/two/ rows; echo draft > extra")]);
        desk.user("belay merge; sed -i s/two/Two/ rows; rm extra");
        desk.more(&apart, [command("sed -i s/8/eight/ rows")]);
        desk.user("belay merge");
        assert_eq!((desk.user("paste -s rows"), desk.has("extra")), ("1\tTwo\t3\t4\t5\t6\t7\teight\t9\n".into(), false));
    }

    fn a_conflict_holds_all_back_until_a_side_is_chosen(desk) {
        desk.user("printf '\\0a' > bin; echo 1 > edited; echo 2 > removed; mkdir d; echo 3 > d/old");
        desk.apart([command("printf '\\0b' > bin; echo more >> edited; rm -r removed d; echo n > new")]);
        desk.user("printf '\\0c' > bin; rm edited; echo mine >> removed; echo mine > d/mine");
        let users = desk.files();
        assert_eq!(desk.run("belay merge").exits(1).out.matches("(conflict").count(), 3);
        assert_eq!(desk.files(), users);
        desk.user("belay merge --overwrite bin --overwrite edited --leave removed");
        assert_eq!(desk.user("cat bin edited removed new d/*"), "\0b1\nmore\n2\nmine\nn\nmine\n");
        desk.user("belay undo");
        assert_eq!(desk.files(), users);
    }

    fn git_in_the_worktree_takes_no_uncommitted_work_from_the_user(desk) {
        desk.user(&format!("seq 9 > rows; seq 3 > other; echo x > gone; {COMMIT}; sed -i s/2/mine/ rows other; rm gone; echo n > notes"));
        let apart = desk.apart([command("git stash -u"), command("sed -i s/8/eight/ rows")]);
        says(&desk.run("belay merge").exits(0).err, "In your folder it stays: gone, notes, other, rows");
        assert_eq!(desk.user("cat rows other notes | paste -sd,; ls"), "1,mine,3,4,5,6,7,eight,9,1,mine,3,n\nnotes\nother\nrows\n");
        desk.more(&apart, [command("sed -i s/eight/Eight/ rows")]);
        desk.user("belay merge; grep -q mine rows; grep -q Eight rows");
    }

    fn nor_does_it_through_a_script_from_a_rename_or_from_ignored_files(desk) {
        desk.user(&format!("seq 9 > rows; echo log > old; echo .env > .gitignore; echo 'git checkout -q .; git clean -qfdx' > reset; {COMMIT}"));
        desk.user("mv old renamed; echo mine >> rows; echo KEY=1 > .env; echo note > new");
        let users = desk.files();
        for line in ["sh reset", "git stash -qa"] {
            desk.apart([command(line)]);
            desk.user("belay merge");
            assert_eq!(desk.files(), users, "{line}");
        }
    }

    fn a_stash_that_was_popped_changes_nothing_in_a_merge(desk) {
        desk.user(&format!("seq 9 > rows; {COMMIT}; sed -i '2a mine\\nmine too' rows"));
        let apart = desk.apart(["git stash -q", "git stash pop -q", "sed -i '/mine/d; $a mine' rows"].map(command));
        desk.user(&format!("belay merge; cmp rows {}/rows", apart.path));
        assert_eq!(desk.user("grep -c mine rows"), "1\n");
    }

    fn a_move_after_a_stash_is_a_conflict_and_a_stash_after_a_merge_takes_nothing(desk) {
        desk.user(&format!("seq 9 > rows; {COMMIT}; echo mine >> rows"));
        desk.apart(["git stash -q", "git mv rows moved"].map(command));
        says(&desk.run("belay merge").exits(1).out, "you changed it, and it would be deleted");

        let apart = desk.apart([command("echo new > new")]);
        desk.user("belay merge");
        desk.more(&apart, [command("git stash -qu")]);
        assert_eq!(desk.user("belay merge >&2; cat new; tail -1 rows"), "new\nmine\n");
    }

    fn work_that_was_moved_and_then_stashed_stays(desk) {
        desk.user(&format!("seq 9 > rows; {COMMIT}; echo mine >> rows; echo note > notes"));
        let users = desk.files();
        desk.apart(["mv notes moved; sed -i /mine/d rows; echo mine > other", "git stash -qu"].map(command));
        desk.user("belay merge");
        assert_eq!(desk.files(), users);
    }

    fn a_merge_between_a_stash_and_its_pop_doubles_nothing(desk) {
        desk.user(&format!("seq 9 > rows; {COMMIT}; sed -i '2a mine' rows"));
        let apart = desk.apart(["sed -i -e /mine/d -e '7a mine' rows", "git stash -q"].map(command));
        desk.user("belay merge");
        desk.more(&apart, [command("git stash pop -q")]);
        desk.user(&format!("belay merge; cmp rows {}/rows", apart.path));
    }

    fn gits_own_conflict_markers_are_a_conflict(desk) {
        desk.user(&format!("seq 9 > rows; {COMMIT}; sed -i '5a mine' rows"));
        desk.apart(["git stash -q", "sed -i '5a other' rows; git commit -qam Next", "git stash pop || true"].map(command));
        says(&desk.run("belay merge").exits(1).out, "conflict markers");
    }

    fn what_a_script_removed_stays_until_it_is_chosen(desk) {
        desk.user(&format!("echo 'rm n*w' > clear; {COMMIT}; echo new > new"));
        desk.apart([command("sh clear")]);
        desk.user("belay merge; test -e new; belay merge --overwrite new; test ! -e new");
    }

    fn merges_are_undone_and_redone_across_chats_and_after_a_later_turn(desk) {
        let chats = ["a", "b"].map(|name| desk.apart([command(&format!("touch {name}"))]));
        chats.iter().for_each(|apart| drop(desk.user(&format!("belay merge --chat {}", apart.chat))));
        assert_eq!(desk.user("(belay undo; belay undo; belay redo; belay redo) >&2; ls"), "a\nb\n");
        desk.more(&chats[1], []);
        assert_eq!(desk.user("belay undo --merge >&2; ls"), "a\n");
    }

    fn a_formatters_change_to_uncommitted_lines_is_no_conflict(desk) {
        desk.user(&format!("seq 9 > rows; echo 'sed -i s/mine/MINE/ r*s' > format; {COMMIT}; echo mine >> rows"));
        desk.apart([command("sh format")]);
        assert_eq!(desk.user("belay merge >&2; tail -1 rows"), "MINE\n");
    }

    fn its_index_is_fresh_and_a_sparse_checkout_deletes_nothing(desk) {
        desk.user(&format!("mkdir a b; echo 1 > a/x; echo 2 > b/y; touch -d yesterday a/x b/y; {COMMIT}"));
        let apart = desk.apart([]);
        desk.user(&format!("cd {}; git diff-index --quiet HEAD && git sparse-checkout set a && test ! -e b/y", apart.path));
        assert_eq!(desk.user("belay merge >&2; cat b/y"), "2\n");
    }

    fn a_move_into_a_read_only_folder_keeps_its_source(desk) {
        desk.user("mkdir d; echo 1 > a");
        desk.apart([command("mv a d/a; git init -q inner; chmod 555 inner")]);
        desk.user("chmod 555 d; belay merge || true; chmod 755 d; belay discard");
        // Root can write there.
        assert!(desk.has("a") != desk.has("d/a"));
        assert_eq!(desk.worktrees(), [Value::Null; 0]);
    }

    fn a_merge_does_what_its_preview_showed_or_nothing(desk) {
        desk.user("echo 1 > a; echo 2 > b");
        let apart = desk.apart([command("echo more >> a")]);
        let mut client = desk.serve("");
        let mut preview = || client.ask("merge_preview", json!({ "chatId": apart.chat }))["version"].clone();
        let (first, _, second) = (preview(), desk.user(&format!("rm {}/b", apart.path)), preview());
        assert_eq!(client.fails("merge_apply", json!({ "chatId": apart.chat, "version": first }))["code"], "stale_file");
        assert_eq!((desk.read("a").unwrap(), desk.has("b")), ("1\n".into(), true));
        desk.user(&format!("echo as a log does >> {}/a", apart.path));
        client.ask("merge_apply", json!({ "chatId": apart.chat, "version": second }));
        assert!(!desk.has("b"));
    }

    fn the_models_own_changes_to_uncommitted_work_are_brought_over(desk) {
        desk.user(&format!("seq 9 > rows; {COMMIT}; sed -i s/2/typo/ rows; echo n > junk; mkdir d; echo m > d/m"));
        desk.apart([read("rows"), replace("rows", "typo", "2"), command("rm junk"), command("mv d e")]);
        desk.user("belay merge");
        assert_eq!(desk.user("git status --short"), "?? e/\n");
    }

    fn a_removed_worktree_leaves_its_files_in_the_history_and_its_commits_in_git(desk) {
        desk.user(&format!("echo .env > .gitignore; echo a > a; {COMMIT}"));
        let apart = desk.apart([
            command("echo draft > a; git commit -qam 'On the branch'"),
            command("git checkout -q --detach; echo loose > b; git add b; git commit -qm Loose; git checkout -q -"),
            command("echo staged > c; git add c; echo last > c; echo final > a; echo KEY=2 > .env; ln -s a link"),
            command("git init -q inner; git -C inner commit -q --allow-empty -m Inner"),
        ]);
        let said = desk.user("belay discard");
        assert_eq!((desk.worktrees().len(), desk.user(&format!("test ! -e {}; git worktree list | wc -l", apart.path))), (0, "1\n".into()));
        assert_eq!(desk.user("git gc -q --prune=now; git log --all --format=%s | sort"), "Loose\nOn the branch\nStart\n");
        assert_eq!(desk.user("git show $(git for-each-ref --format='%(refname)' 'refs/belay/*/staged*'):c"), "staged\n");
        let kept = said.lines().last().unwrap().split_once("moved to ").unwrap().1;
        assert_eq!(desk.user(&format!("git -C {kept}/inner log --format=%s; readlink {kept}/link")), "Inner\na\n");
        assert_eq!((desk.versions("a"), desk.versions(".env")), (["final\n", "draft\n", "a\n"].map(String::from).into(), vec!["KEY=2\n".into()]));

        desk.turn(&format!("--mode full --chat {}", apart.chat), [command("touch here")]);
        assert!(desk.has("here"));
    }

    fn work_can_stay_as_a_branch_and_a_branch_with_none_goes(desk) {
        desk.user(&format!("echo a > a; {COMMIT}"));
        desk.apart([]);
        assert_eq!(desk.user("belay discard >&2; git branch"), "* main\n");
        desk.apart([command("echo b > b")]);
        desk.user("belay discard --as-branch");
        assert_eq!(desk.user("git show $(git branch --list 'belay-*'):b; git status --short"), "b\n");
    }

    fn a_worktree_in_use_is_not_removed(desk) {
        desk.user("echo a > a");
        let apart = desk.apart([]);
        let script = format!("cd {}; sleep 60 & cd - >/dev/null; belay discard || status=$?; kill $!; exit $status", apart.path);
        says(&desk.run(&script).exits(1).err, "in use by");
        assert_eq!(desk.user(&format!("cat {}/a", apart.path)), "a\n");
    }

    fn a_worktree_that_was_deleted_by_hand_still_gives_up_its_history_and_commits(desk) {
        desk.user(&format!("echo a > a; {COMMIT}"));
        let apart = desk.apart([command("git checkout -q --detach; echo b > a; git commit -qam Loose; echo n > new")]);
        desk.user(&format!("rm -r {}", apart.path));
        says(&desk.run("belay merge").exits(1).err, "is gone");
        desk.user("belay discard");
        assert_eq!((desk.user("git log --all --format=%s"), desk.versions("new")), ("Loose\nStart\n".into(), vec!["n\n".into()]));
    }

    fn a_folder_of_a_repository_gets_the_rest_as_it_was_committed(desk) {
        desk.user(&format!("mkdir app; echo a > app/a; echo lib > lib; {COMMIT}; echo mine >> app/a"));
        desk.turn("--workspace app --worktree --mode full", [command("cat ../lib >> a; echo outside >> ../lib")]);
        desk.user("belay merge --workspace app");
        let said = desk.user("belay discard --workspace app");
        let kept = said.lines().last().unwrap().split_once("moved to ").unwrap().1;
        assert_eq!(desk.user(&format!("cat app/a lib {kept}/lib")), "a\nmine\nlib\nlib\nlib\noutside\n");
    }
}
