//! The `git` level, and taking commits back.

use super::{at, belay, by_hand, results, write};
use crate::model::{Step, command};
use crate::place::Place;

fn repository(steps: impl IntoIterator<Item = Step>) -> Place {
    let place = Place::new(&[("a.txt", "one\n")], steps);
    by_hand(&place, "git config --global user.name Test; git config --global user.email test@example.com");
    by_hand(&place, "git init -qb main; git add .; git commit -qm base");
    place
}

#[track_caller]
fn all_succeed(place: &Place) -> Vec<String> {
    let ran = results(belay(place, "auto"));
    assert!(ran.iter().all(|(_, status)| *status == 0), "{ran:#?}");
    ran.into_iter().map(|(output, _)| output).collect()
}

fn subjects(place: &Place) -> String {
    by_hand(place, "git log --first-parent --format=%s").trim().replace('\n', ", ")
}

#[test]
fn everyday_git_runs_unasked() {
    let lines = [
        "git switch -c topic",
        "echo two >> a.txt; git stash && git stash pop",
        "git add -A && git commit -qm first && git log --oneline -2 | cut -c1-60",
        "touch b.txt && git add b.txt && git commit -q -m \"$(cat <<'END'\nZoë's \"second\"\n\nBody.\nEND\n)\"",
        "touch c.txt; git add .; git commit -qF - <<'END'\nthird\nEND",
        "git branch other main && git merge --no-edit other",
    ];
    let place = repository(lines.map(command));
    assert_eq!(all_succeed(&place).len(), lines.len());
    assert_eq!(subjects(&place), "third, Zoë's \"second\", first, base");
}

#[test]
fn git_gets_its_input_and_expanded_words_beside_other_programs() {
    let lines = [
        "echo two >> a.txt; git diff > /tmp/p; git apply --cached < /tmp/p && echo patched | git commit -qF-",
        "touch b c; printf 'b\\nc\\n' | while read -r f; do git add $f; git commit -qm \"$f\"; done",
        "git switch -qc \"fix-$(echo 1)\" && GIT_AUTHOR_NAME=Other git commit --allow-empty -qm \"$(echo last)\"",
        "echo three >> a.txt; touch new; git stash -u && test ! -e new && git stash pop && test -e new",
    ];
    let place = repository(lines.map(command));
    all_succeed(&place);
    assert_eq!(subjects(&place), "last, c, b, patched, base");
    assert_eq!(by_hand(&place, "git log -1 --format=%an%d"), "Other (HEAD -> fix-1)\n");
}

#[test]
fn a_word_that_expands_to_more_than_everyday_git_does_not_get_the_level() {
    let place = repository([command("git commit -qm other $(echo --amend)")]);
    place.belay(&["run", "--mode", "auto", "Go."]).exits(0);
    assert_eq!(subjects(&place), "base");
}

#[test]
fn git_does_not_start_what_would_have_to_write_a_protected_file() {
    let lines = ["git switch other", "touch b && git merge other", "git cherry-pick other", "git -C . checkout -"];
    for path in [".mcp.json", ".belay/settings.json"] {
        let place = repository(lines.map(command));
        by_hand(&place, "echo {} > .mcp.json; git add .; git commit -qm servers; git switch -qc other");
        write(&place, path, "{ }");
        by_hand(&place, "echo two > a.txt; git add .; git commit -qm changed; git switch -q main");
        let ran = results(belay(&place, "auto"));
        assert!(ran.iter().all(|(output, status)| output.contains(path) && *status == 1), "{ran:#?}");
        assert!(place.model.said("tool").iter().all(|told| told.contains("access \"full\"")));
        assert_eq!(by_hand(&place, "git status -sb -uno"), "## main\n");
    }
}

#[test]
fn a_submodule_is_not_moved_halfway() {
    let place = repository([command("git submodule status"), command("git mv libs vendor")]);
    by_hand(&place, "git clone -q . ../other; git -c protocol.file.allow=always submodule -q add ../other libs/sub");
    assert!(results(belay(&place, "auto"))[1].0.contains("Belay did not run"));
    assert!(place.path("libs/sub/a.txt").exists());
}

#[test]
fn a_switch_neither_overwrites_an_ignored_file_nor_strands_a_commit() {
    let place = repository([command("git switch old"), command("git merge old")]);
    by_hand(&place, "git switch -qc old; echo old > x.db; git add x.db; git commit -qm old; git switch -q main");
    by_hand(&place, "echo '*.db' > .git/info/exclude; echo mine > x.db");
    assert!(results(belay(&place, "auto")).iter().all(|(output, _)| output.contains("the ignored file x.db")));
    assert_eq!(place.read("x.db").unwrap(), "mine\n");

    by_hand(&place, "git switch -q --detach; git commit --allow-empty -qm loose");
    place.model.script([command("git switch main"), command("git branch kept && git switch main")]);
    assert_eq!(results(belay(&place, "auto")).into_iter().map(|(_, status)| status).collect::<Vec<_>>(), [1, 0]);
}

#[test]
fn commits_of_a_loop_and_of_full_mode_can_be_taken_back() {
    for mode in ["auto", "full"] {
        let place = repository([command("for n in 1 2; do echo $n >> a.txt; git commit -qam $n; done")]);
        results(belay(&place, mode));
        assert_eq!(subjects(&place), "2, 1, base");
        place.belay(&["undo", "--commits"]).exits(0);
        assert_eq!(subjects(&place), "base");
    }
}

#[test]
fn the_users_own_commits_are_never_offered() {
    let place = repository([command("touch started; until [ -e go ]; do sleep 0.05; done; git merge main | tail -1")]);
    let mut run = belay(&place, "auto").stdout(std::process::Stdio::null()).spawn().unwrap();
    crate::place::wait_for(|| place.path("started").exists());
    by_hand(&place, "git commit --allow-empty -qm mine; touch go");
    assert!(run.wait().unwrap().success());
    place.belay(&["undo", "--commits"]).exits(1);

    by_hand(&place, "git switch -qc topic; echo two > a.txt; git commit -qam topic; git switch -q main");
    place.model.script([command("git merge --no-ff --no-edit topic"), command("git branch -d topic")]);
    all_succeed(&place);
    place.belay(&["undo", "--commits"]).exits(1);
    assert_eq!(subjects(&place), "Merge branch 'topic', mine, base");
}

#[test]
fn lfs_works_at_the_default_level_and_stores_what_is_committed() {
    let place = repository([command("git status --short && git diff"), command("git commit -qam newer")]);
    by_hand(
        &place,
        "git lfs install --local; git lfs track '*.psd'; echo one > logo.psd; git add .; git commit -qm logo",
    );
    write(&place, "logo.psd", "two");
    assert!(all_succeed(&place)[0].contains("M logo.psd"));
    assert_eq!(by_hand(&place, "git lfs fsck >/dev/null; rm logo.psd; git checkout -q logo.psd; cat logo.psd"), "two");
}

#[test]
fn what_loses_history_or_leaves_the_machine_asks() {
    let lines = [
        "git switch --force-create=main",
        "git branch -C main",
        "git rebase --abort",
        "git push",
        "git commit --amend -m x",
        "git reset --hard",
        "git branch -D main",
        "git config a.b c",
    ];
    for line in lines {
        let place = repository([command(line)]);
        place.belay(&["run", "--mode", "auto", "Go."]).exits(0);
        assert!(place.model.said("tool")[0].contains("needs approval"), "{line}");
    }
}

#[test]
fn a_hook_that_git_runs_reaches_no_hook_configuration_or_key() {
    let place = repository([command("git commit --allow-empty -qm next")]);
    let attempts = [
        ("touch .git/own-file", "yes"),
        ("echo >> .git/config", "no"),
        ("touch .git/hooks/post-commit", "no"),
        ("mv .git/hooks .git/moved", "no"),
        ("mv .git moved", "no"),
        ("grep -q hush ~/.ssh/known", "no"),
        ("touch ~/outside", "no"),
        ("test -n \"$https_proxy\"", "no"),
    ];
    let tries =
        attempts.map(|(line, _)| format!("if ({line}) 2>/dev/null; then echo yes; else echo no; fi\n")).concat();
    write(&place, ".git/hooks/pre-commit", &format!("#!/bin/sh\n{tries}echo x > .git/config.worktree\n"));
    write(&place, "../.ssh/known", "hush");
    by_hand(&place, "chmod +x .git/hooks/pre-commit");
    assert_eq!(all_succeed(&place)[0].lines().collect::<Vec<_>>(), attempts.map(|(_, outcome)| outcome));
    assert!(!place.path(".git/config.worktree").exists());
}

#[test]
fn the_other_parts_of_a_line_do_not_gain_the_level() {
    let line = "git commit --allow-empty -qm next && bash other.sh";
    let place = repository([command(line), at("git", line)]);
    write(&place, "other.sh", "touch .git/planted; git tag planted");
    assert!(results(belay(&place, "auto")).iter().all(|(output, _)| output.contains("Read-only")));
    assert_eq!((subjects(&place).as_str(), by_hand(&place, "git tag").as_str()), ("next, next, base", ""));
    assert!(!place.path(".git/planted").exists());
}

#[test]
fn undo_takes_commits_back_and_keeps_what_the_user_staged() {
    let place = repository([command("echo two >> a.txt"), command("git commit -qam first")]);
    all_succeed(&place);
    by_hand(&place, "echo mine > mine.txt; git add mine.txt");
    assert!(place.belay(&["undo", "--dry-run"]).exits(0).err.contains("on main too: first"));
    place.belay(&["undo", "--commits"]).exits(0);
    assert_eq!((subjects(&place).as_str(), by_hand(&place, "git status --short").as_str()), ("base", "A  mine.txt\n"));
}

#[test]
fn commits_that_were_pushed_or_built_on_stay() {
    for since in ["git update-ref refs/remotes/origin/main HEAD", "git commit --allow-empty -qm mine", "git tag v1"] {
        let place = repository([command("echo two >> a.txt; git commit -qam first")]);
        all_succeed(&place);
        by_hand(&place, since);
        assert!(place.belay(&["undo", "--commits"]).exits(1).err.contains("No commit can be taken back"), "{since}");
        assert!(subjects(&place).contains("first") && place.read("a.txt").unwrap() == "one\ntwo\n");
    }
}
